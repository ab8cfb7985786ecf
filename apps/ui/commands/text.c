// The commands that change the kept text a line at a time: edit, insert, remove, undo and redo.
#include "apps/ui/commands/text.h"

#include "apps/session/source.h"
#include "apps/ui/editor/editor.h"
#include "apps/ui/prompt/line.h"
#include "apps/ui/shell.h"
#include "kernel/console.h"
#include "kernel/lib/numbers.h"

#include <string.h>

enum { WHOLE_LINES = 200, WINDOW_LINES = 20, MOST_REMOVED_SHOWN = 5 };

typedef struct Lines {
    int file;
    uint32_t first, last;
} Lines;

static void show_lines(Lines lines, const char *marker) {
    const TextFile *file = text_file(lines.file);
    uint32_t offset = file ? text_find_line(file, lines.first) : 0;
    for (uint32_t line = lines.first;
         file && line <= lines.last && offset < file->size && !console_interrupted(); line++) {
        if (lines.file != 0)
            printf("%-3s%s:%u | ", marker, file->name, line);
        else
            printf("%-3s%4u | ", marker, line);
        for (uint32_t at = offset, end = text_line_end(file, offset); at < end; at++)
            line_echo(text_bytes(file)[at]);
        putchar('\n');
        offset = text_next_line(file, offset);
    }
}

static bool parse_line_number(const char *digits, size_t length, uint32_t *line) {
    uint64_t number = 0;
    bool valid =
        number_from_digits(digits, length, 10, &number) && number != 0 && number < 1u << 30;
    *line = (uint32_t)number;
    return valid;
}

// Reads "[FILE:]LINE", or if `last` is wanted "[FILE:]LINE[-LINE]". `past_end` allows the line
// after the file's last. False after saying what is wrong.
static bool parse_lines(char *word, bool is_range, bool past_end, const char *example,
                        Lines *lines) {
    char *colon = strrchr(word, ':'), *digits = colon ? colon + 1 : word;
    const char *dash = is_range ? strchr(digits, '-') : NULL, *last = dash ? dash + 1 : digits;
    if (!parse_line_number(digits, dash ? (size_t)(dash - digits) : strlen(digits),
                           &lines->first) ||
        !parse_line_number(last, strlen(last), &lines->last) || lines->last < lines->first)
        return !shell_fail("which line? For example: %s", example);
    if (colon)
        *colon = '\0';
    if ((lines->file = source_find_file(colon ? word : NULL)) < 0)
        return false;
    const TextFile *file = text_file(lines->file);
    uint32_t count = text_count_lines(file);
    if (lines->last > count + past_end)
        return !shell_fail("there is no line %u: %s has %u", lines->last, file->name, count);
    return true;
}

// Cuts the first word off, and gives what follows one blank: more blanks are the line's
// indentation.
static char *split_text(char *arguments) {
    char *text = arguments + strcspn(arguments, " \t");
    if (*text)
        *text++ = '\0';
    return text;
}

// The change has been made, so errors elsewhere in the text are news and not a failure.
static int assemble_changed_text(void) {
    if (!source_assembles() && session.source.state == SOURCE_FAILED)
        printf("%u error%s to mend\n", session.source.errors,
               session.source.errors == 1 ? "" : "s");
    return 0;
}

static int put_line(Lines lines, const Splice *splice) {
    int status = source_change(splice, lines.first);
    if (status == STATUS_ASSEMBLY_ERROR)
        puts("the text was left as it was");
    if (status != 0)
        return status;
    show_lines(lines, "");
    return assemble_changed_text();
}

static int command_edit(char *arguments) {
    bool names_line =
        strchr(arguments, ':') || strspn(arguments, "0123456789") == strcspn(arguments, " \t");
    if (*arguments == '\0' || (!names_line && !strpbrk(arguments, " \t")))
        return editor_command(shell_word(&arguments));
    char *text = split_text(arguments);
    Lines lines = {0};
    if (!parse_lines(arguments, false, false, "edit 12 addi sp, sp, -8", &lines))
        return STATUS_FAILED;
    if (*text == '\0') {
        show_lines(lines, "");
        puts("give the new text after the number; remove takes a line away");
        return 0;
    }
    const TextFile *file = text_file(lines.file);
    uint32_t start = text_find_line(file, lines.first);
    return put_line(lines, &(Splice){lines.file, start, text_line_end(file, start) - start,
                                     .bytes = text, .size = strlen(text)});
}

// The line end is written after the text, where the command's line has room for it.
// At the end of a file that has no last line end, it goes in front, over the line's number.
static int command_insert(char *arguments) {
    char *text = split_text(arguments);
    Lines lines = {0};
    if (session.source.state == SOURCE_EMPTY && strcmp(arguments, "1") == 0)
        source_feed("", 0);
    if (!parse_lines(arguments, false, true, "insert 12 sw ra, 4(sp)", &lines))
        return STATUS_FAILED;
    const TextFile *file = text_file(lines.file);
    const char *newline = text_newline(file);
    uint32_t start = text_find_line(file, lines.first), size = strlen(text),
             end_size = strlen(newline);
    memcpy(text + size, newline, end_size + 1);
    if (text_line_start(file, start) != start) {
        text -= end_size;
        memcpy(text, text + end_size + size, end_size);
        size += end_size;
    }
    return put_line(lines, &(Splice){lines.file, start, .bytes = text, .size = size + end_size});
}

static int command_remove(char *arguments) {
    Lines lines = {0};
    if (!parse_lines(arguments, true, false, "remove 12, or remove 12-15", &lines))
        return STATUS_FAILED;
    uint32_t count = lines.last - lines.first + 1;
    if (count <= MOST_REMOVED_SHOWN)
        show_lines(lines, "-");
    const TextFile *file = text_file(lines.file);
    uint32_t start = text_find_line(file, lines.first), end = text_find_line(file, lines.last + 1);
    int status = source_change(&(Splice){lines.file, start, .removed = end - start}, 0);
    if (status != 0)
        return status;
    printf("removed %u line%s\n", count, count == 1 ? "" : "s");
    return assemble_changed_text();
}

static int undo_or_redo(bool redo) {
    TextPlace place;
    if (!source_undo(redo, &place))
        return STATUS_FAILED;
    const TextFile *file = text_file(place.file == TEXT_ALL_FILES ? 0 : place.file);
    fputs(redo ? "redone: " : "undone: ", stdout);
    if (!file)
        puts("there is no program now");
    else if (place.file == TEXT_ALL_FILES)
        printf("the program is %s again, with %u lines\n", file->name, text_count_lines(file));
    else
        printf("a change at %s:%u\n", file->name,
               1 + text_count_ends(text_bytes(file), place.offset));
    return session.source.by_hand && place.offset == (file ? file->size : 0)
               ? 0
               : assemble_changed_text();
}

static int command_undo(char *arguments) {
    return *arguments ? shell_fail("undo takes nothing; back undoes steps of a run")
                      : undo_or_redo(false);
}

static int command_redo(char *arguments) {
    return *arguments ? shell_fail("redo takes nothing") : undo_or_redo(true);
}

int text_command_list(char *arguments) {
    char *place = shell_word(&arguments);
    uint64_t count = place ? WINDOW_LINES : WHOLE_LINES;
    Lines lines = {.first = 1};
    if (*arguments && !number_from_word(arguments, &count))
        return shell_fail("list takes a line and a count");
    if (place ? !parse_lines(place, false, false, "list 12; labels work once the text assembles",
                             &lines)
              : source_find_file(NULL) < 0)
        return STATUS_FAILED;
    lines.last = count < 1u << 30 ? lines.first + (uint32_t)count - 1 : UINT32_MAX;
    show_lines(lines, "");
    uint32_t total = text_count_lines(text_file(lines.file));
    if (!place && total > lines.last)
        printf("(%u lines in all; list %u shows more)\n", total, lines.last + 1);
    return 0;
}

SHELL_COMMAND(edit) = {
    "edit",       "[[FILE:]LINE TEXT]", "replace a line; alone or with a file, open the editor",
    command_edit, GROUP_PROGRAM,        false};
SHELL_COMMAND(insert) = {"insert",       "[FILE:]LINE TEXT", "add a line before that one",
                         command_insert, GROUP_PROGRAM,      false};
SHELL_COMMAND(remove) = {"remove",       "[FILE:]LINE[-LINE]", "take lines away",
                         command_remove, GROUP_PROGRAM,        false};
SHELL_COMMAND(undo) = {
    "undo",        "",   "take back the last change, paste, load or new", command_undo,
    GROUP_PROGRAM, false};
SHELL_COMMAND(redo) = {"redo",        "",   "make again what undo took back", command_redo,
                       GROUP_PROGRAM, false};
