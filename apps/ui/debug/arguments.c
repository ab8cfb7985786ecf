// Reads the arguments of the debugger's commands.
#include "apps/ui/debug/arguments.h"

#include "apps/program/c_lines.h"
#include "kernel/lib/numbers.h"

#include <string.h>

// Turns "8(sp)" into "8+sp ", which the evaluator reads.
static void rewrite_memory_operand(const Terms *terms, char *text) {
    char *open = strrchr(text, '('), *close = strrchr(text, ')');
    if (!open || open == text || close < open || close[1] != '\0' ||
        strchr("+-*/%&|^~<>( ", open[-1]) ||
        terms->find_register(open + 1, (size_t)(close - open - 1)) < 0)
        return;
    *open = '+';
    *close = '\0';
}

bool parse_address(const Guest *guest, char *text, uint32_t *address) {
    const Terms *terms = terms_of(guest->program);
    rewrite_memory_operand(terms, text);
    if (!expression_evaluate(guest, text, address))
        return false;
    *address = terms_to_guest(terms, *address);
    return true;
}

// Its whole name, or its name without the folders.
static bool names_file(const char *path, const char *name, size_t length) {
    size_t size = strlen(path);
    return size >= length && memcmp(path + size - length, name, length) == 0 &&
           (size == length || path[size - length - 1] == '/');
}

bool parse_line(const Program *program, const char *text, SourceLine *line) {
    const char *colon = strrchr(text, ':'), *digits = colon ? colon + 1 : text;
    uint64_t number;
    if (strlen(digits) > 9 || !number_from_digits(digits, strlen(digits), 10, &number))
        return false;
    *line = (SourceLine){.line = (uint32_t)number};
    for (const char *path; colon && (path = program_file_name(program, line->file)); line->file++)
        if (names_file(path, text, (size_t)(colon - text)))
            return true;
    return !colon;
}

static bool parse_c_line(const Program *program, const char *text, uint32_t *address) {
    const char *colon = strrchr(text, ':');
    uint64_t line;
    return number_from_word(colon + 1, &line) && line <= UINT32_MAX &&
           program_c_address_of(program, text, (size_t)(colon - text), (uint32_t)line, address);
}

bool parse_code_address(const Guest *guest, char *text, uint32_t *address) {
    const Program *program = guest->program;
    SourceLine line;
    if (parse_line(program, text, &line))
        return program_address_of(program, line, address) ||
               REFUSE("there is no instruction on or after line %u", line.line);
    if (strchr(text, ':'))
        return parse_c_line(program, text, address) ||
               REFUSE("%s is no line of a file of this program", text);
    if (!expression_evaluate(guest, text + (*text == '*'), address))
        return false;
    *address = terms_to_code(terms_of(program), *address);
    const Region *region = map_region_at(program->map, *address);
    if (!region || !(region->access & REGION_EXECUTE) || *address % (program->compressed ? 2 : 4))
        return REFUSE("%s is not the address of an instruction; `watch` follows data", text);
    return true;
}

bool parse_place(const Guest *guest, char *text, unsigned size, Place *place) {
    if (expression_names_place(guest, text, strlen(text), place))
        return true;
    *place = (Place){0, PLACE_MEMORY, (uint8_t)size};
    return parse_address(guest, text + (*text == '*'), &place->where);
}

int split_keyword(char *text, const char *const *keywords) {
    char *space = strrchr(text, ' ');
    for (int i = 0; space && keywords[i]; i++) {
        if (strcmp(space + 1, keywords[i]) != 0)
            continue;
        while (space > text && space[-1] == ' ')
            space--;
        *space = '\0';
        return i;
    }
    return -1;
}

unsigned split_width(const Guest *guest, char *text) {
    static const char *const widths[] = {"byte", "half", "word", "double", NULL};
    int index = split_keyword(text, widths);
    return index < 0 || index == 2 ? terms_of(guest->program)->word_bytes : 1u << index;
}

bool parse_count(const char *text, uint32_t fallback, uint32_t *count) {
    uint64_t number = fallback;
    if (*text && (!number_from_word(text, &number) || number == 0 || number > UINT32_MAX))
        return REFUSE("expected a count from 1 to %u, not '%s'", UINT32_MAX, text);
    *count = (uint32_t)number;
    return true;
}
