// The list and symbols commands.
#include "apps/analysis/debug/points.h"
#include "apps/session/source.h"
#include "apps/ui/commands/text.h"
#include "apps/ui/debug/arguments.h"
#include "apps/ui/debug/show.h"
#include "apps/ui/shell.h"
#include "kernel/console.h"

#include <string.h>

enum { WHOLE_LINES = 200, WINDOW_LINES = 20, LINES_BEFORE = 5, CODE_WIDTH = 20 };

// The address and, where that means anything, the word.
static void print_code_columns(const Guest *guest, uint32_t address, const Insn *insn) {
    const Terms *terms = terms_of(guest->program);
    uint32_t bits = 0;
    guest_peek(guest, address, &bits, insn->size);
    int width = printf("0x%0*x ", terms_digits(terms), terms_from_guest(terms, address));
    if (terms->native)
        width += printf("%0*x", 2 * insn->size, bits);
    printf("%*s", CODE_WIDTH - width, "");
}

static const char *marker_at(const Guest *guest, uint32_t address) {
    if (address == guest->pc)
        return breakpoint_at(address) ? "*=>" : "=>";
    return breakpoint_at(address) ? "*" : "";
}

// A line that made one instruction has its code beside it; any more stand below.
static bool list_line(const Guest *guest, SourceLine line) {
    const Program *program = guest->program;
    size_t length;
    uint32_t address;
    Insn insn;
    if (!program_line_text(program, line, &length))
        return false;
    bool code = program_address_of(program, line, &address) && is_of_line(program, address, line) &&
                fetch_instruction(guest, address, &insn);
    bool expands =
        code && terms_of(program)->native && is_of_line(program, address + insn.size, line);
    if (code && !expands)
        print_code_columns(guest, address, &insn);
    else
        printf("%*s", CODE_WIDTH, "");
    show_line(program, line, code ? marker_at(guest, address) : "");
    for (; expands && is_of_line(program, address, line) && !console_interrupted() &&
           fetch_instruction(guest, address, &insn);
         address += insn.size) {
        print_code_columns(guest, address, &insn);
        printf("%-7s |           %s\n",
               starts_line(program, address) ? "" : marker_at(guest, address),
               instruction_text(guest, address).text);
    }
    return true;
}

static void list_lines(const Guest *guest, SourceLine line, uint32_t count) {
    for (; count > 0 && !console_interrupted() && list_line(guest, line); count--)
        line.line++;
}

// For code whose source was never there, or was not kept.
void list_instructions(const Guest *guest, uint32_t address, uint32_t count) {
    const Program *program = guest->program;
    uint32_t end = program->map->text + program->text.size;
    for (Insn insn; count > 0 && address != end && !console_interrupted() &&
                    fetch_instruction(guest, address, &insn);
         count--, address += insn.size) {
        SymbolInfo label;
        SourceLine line;
        if (program_label_at(program, address, &label) && label.value == address)
            printf("%.*s:\n", (int)label.length, label.name);
        print_code_columns(guest, address, &insn);
        printf("%-3s", marker_at(guest, address));
        if (program_line_at(program, address, &line))
            printf("%4u | ", line.line);
        puts(instruction_text(guest, address).text);
    }
}

static bool has_text(const Program *program, SourceLine line) {
    size_t length;
    return program_line_text(program, line, &length) != NULL;
}

static void list_from(const Guest *guest, uint32_t address, uint32_t count, uint32_t before) {
    SourceLine line;
    if (!program_line_at(guest->program, address, &line) || !has_text(guest->program, line)) {
        list_instructions(guest, address, count);
        return;
    }
    line.line = line.line > before ? line.line - before : 1;
    list_lines(guest, line, count);
}

// The whole of a short file, or else the lines round the pc.
static void list_here(const Guest *guest) {
    const Program *program = guest->program;
    SourceLine line = {0};
    bool inside = program_line_at(program, guest->pc, &line);
    if (has_text(program, (SourceLine){line.file, 1}) &&
        !has_text(program, (SourceLine){line.file, WHOLE_LINES + 1}))
        list_lines(guest, (SourceLine){line.file, 1}, WHOLE_LINES);
    else
        list_from(guest, inside || !guest_has_ended(guest) ? guest->pc : program->entry,
                  WINDOW_LINES, LINES_BEFORE);
}

static int command_list(char *arguments) {
    if (!source_assembles())
        return text_command_list(arguments);
    const Guest *guest = session_guest();
    if (!guest)
        return session_failure();
    char *place = shell_word(&arguments);
    if (!place) {
        list_here(guest);
        return 0;
    }
    uint32_t count, address;
    SourceLine line;
    if (!parse_count(arguments + strspn(arguments, " \t"), WINDOW_LINES, &count))
        return STATUS_FAILED;
    if (parse_line(guest->program, place, &line) && has_text(guest->program, line))
        list_lines(guest, line, count);
    else if (parse_code_address(guest, place, &address))
        list_from(guest, address, count, 1);
    else
        return STATUS_FAILED;
    return 0;
}

static void print_symbol(const Program *program, const SymbolInfo *symbol) {
    const Terms *terms = terms_of(program);
    const Region *region = map_region_at(program->map, symbol->value);
    bool label = symbol->kind == SYMBOL_LABEL;
    uint32_t value = label ? terms_from_guest(terms, symbol->value) : symbol->value;
    printf("0x%0*x  %-8s %-6s  %.*s\n", terms_digits(terms), terms_unsigned(terms, value),
           !label   ? "constant"
           : region ? region->name
                    : "",
           symbol->global ? "global" : "", (int)symbol->length, symbol->name);
}

static int command_symbols(char *arguments) {
    const Program *program = session_program();
    if (!program)
        return session_failure();
    SymbolInfo symbol;
    bool any = false;
    for (const Symbol *cursor = NULL;
         !console_interrupted() && program_next_symbol(program, &cursor, &symbol);) {
        if (*arguments && !memmem(symbol.name, symbol.length, arguments, strlen(arguments)))
            continue;
        print_symbol(program, &symbol);
        any = true;
    }
    if (!any)
        printf(*arguments ? "no symbol has '%s' in its name\n" : "the program has no symbols\n",
               arguments);
    return 0;
}

SHELL_COMMAND(list) = {"list",
                       "[LABEL|LINE|ADDRESS [N]]",
                       "show the source with its addresses and words",
                       command_list,
                       GROUP_INSPECT,
                       false};
SHELL_COMMAND(symbols) = {"symbols",       "[TEXT]",      "show labels and constants",
                          command_symbols, GROUP_INSPECT, false};
