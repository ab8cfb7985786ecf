// The directives in which a compiler says who it is, what it compiled for, and from which lines.
#include "apps/asm/dialects/standard/standard.h"
#include "apps/program/c_lines.h"

// C lines are only a help, so a program for which they do not fit goes on without them.
static void give_up_c_lines(Assembler *as) {
    program_drop_c_lines(as->program);
    as->sections.lacks_c_lines = true;
}

// file = NUMBER [folder] name. The number is kept among the names of the file's sections.
static bool number_file(Assembler *as) {
    Parser *parser = &as->parser;
    Symbol *number = symbol_enter(as, parser->token.text, SPACE_SECTIONS);
    Span name = {0};
    for (lex_next(parser); parser->token.kind == TOKEN_STRING; lex_next(parser))
        name = parser->token.text;
    if (!number || name.length < 2)
        return number && parser_expected(parser, "a name in quotes");
    if (!as->sections.lacks_c_lines &&
        !program_add_c_file(as->program, name.start + 1, name.length - 2, &number->value))
        give_up_c_lines(as);
    return true;
}

static void add_c_line(Assembler *as, uint32_t file, uint32_t line) {
    as->file.in_c_line = line != 0;
    if (!as->sections.lacks_c_lines &&
        !program_add_c_line(as->program, here(as).section, as->section.pc, file, line))
        give_up_c_lines(as);
}

// loc = file line [column] {option}
bool loc_directive(Assembler *as, int unused) {
    Parser *parser = &as->parser;
    const Symbol *file = symbol_find(as, parser->token.text, SPACE_SECTIONS);
    uint64_t line;
    lex_next(parser);
    if (BOARD_HAS_DEBUG_INFO && file && span_digits(parser->token.text, 10, &line) && line)
        add_c_line(as, file->value, (uint32_t)line);
    return skip_rest(as, unused);
}

// A compiler writes this at the end of each function.
bool size_directive(Assembler *as, int unused) {
    if (BOARD_HAS_DEBUG_INFO && as->file.in_c_line && in_code(as))
        add_c_line(as, 0, 0);
    return skip_rest(as, unused);
}

static void note_compiler(Assembler *as) {
    note_clue(&as->parser, CLUE_COMPILED);
    as->file.compiled = true;
    program_file(as->program, as->names.scope)->compiled = true;
}

// Compilers open with the name of their source. Their output is in the GNU dialect.
bool file_directive(Assembler *as, int unused) {
    static const char endings[][7] = {".c\"",  ".cc\"",  ".cpp\"", ".cxx\"", ".i\"",
                                      ".ii\"", ".c++\"", ".ll\"",  "din>\""};
    Span name = as->parser.token.text;
    if (as->parser.token.kind == TOKEN_NUMBER)
        return (!BOARD_HAS_DEBUG_INFO || number_file(as)) && skip_rest(as, unused);
    for (size_t i = 0; i < sizeof endings / sizeof *endings && !as->file.compiled; i++) {
        uint32_t length = strlen(endings[i]);
        if (name.length > length && span_is((Span){span_end(name) - length, length}, endings[i])) {
            note_compiler(as);
            choice_expect_compiler(as);
            dialect_select(as, DIALECT_GNU);
        }
    }
    return skip_rest(as, unused);
}

// strstr, whose own stack frame is too large for the smallest board.
static const char *find_text(const char *text, const char *wanted) {
    while ((text = strchr(text, *wanted)) && strncmp(text, wanted, strlen(wanted)) != 0)
        text++;
    return text;
}

bool ident_directive(Assembler *as, int unused) {
    const char *text = as->parser.token.text.start;
    if (!strncmp(text, "\"GCC: ", 6) || find_text(text, "clang version"))
        note_compiler(as);
    return skip_rest(as, unused);
}

// Of .attribute and .option, only the architecture matters.
bool attribute_directive(Assembler *as, int unused) {
    Parser *parser = &as->parser;
    const char *text = parser->token.text.start, *rv64 = find_text(text, "rv64"),
               *rv32e = find_text(text, "rv32e");
    if (find_text(text, "-zbb"))
        parser->meanings &= ~MEANS_ZBB;
    else if (find_text(text, "zbb"))
        parser->meanings |= MEANS_ZBB;
    if (!rv64 && !rv32e)
        return skip_rest(as, unused);
    as->stopped = true;
    if (rv64)
        parser_fail(parser, (Span){rv64, 4}, "this is RV64 code; the machine is RV32");
    else
        parser_fail(parser, (Span){rv32e, 5},
                    "this is RV32E code, whose calling convention the C library does not have");
    return parser_help(parser, "compile with -march=rv32im -mabi=ilp32");
}
