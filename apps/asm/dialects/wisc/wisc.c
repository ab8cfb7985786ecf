// The WISC dialect: its statements, and the layout of a program.
#include "apps/asm/dialects/wisc/operand.h"
#include "kernel/lib/bytes.h"

enum { TEMPORARY = 6, LINK = 7, SWAPPED = 8 };

// arithmetic = register register (register | number)
static bool arithmetic(Assembler *as, int op) {
    int rd, rs;
    WiscSource source;
    return wisc_register(&as->parser, &rd) && wisc_register(&as->parser, &rs) &&
           wisc_source(&as->parser, &source) && lower_arithmetic(as, op, rd, rs, source);
}

static bool move(Assembler *as, int op) {
    int rd, rs;
    return wisc_register(&as->parser, &rd) && wisc_register(&as->parser, &rs) &&
           lower_arithmetic(as, op, rd, rs, (WiscSource){.reg = -1});
}

static bool load_constant(Assembler *as, int is_address) {
    int rd;
    int32_t number = 0;
    WiscTarget constant = {0};
    if (!wisc_register(&as->parser, &rd) ||
        !(is_address ? wisc_variable(as, &constant) : wisc_word(&as->parser, &number)))
        return false;
    constant.value.number += number;
    return lower_load_constant(as, rd, &constant);
}

// address = register [register] | [number] "(" register ")"
static bool address(Parser *parser, bool may_index, int *base, WiscSource *offset) {
    *offset = (WiscSource){.reg = -1};
    if (wisc_at_register(parser))
        return wisc_register(parser, base) &&
               (!may_index || !lex_more(parser) || wisc_register(parser, &offset->reg));
    return (parser->token.kind == '(' || wisc_source(parser, offset)) &&
           parser_expect(parser, '(') && wisc_register(parser, base) && parser_expect(parser, ')');
}

// memory = ["+"] register (address | variable)
static bool memory(Assembler *as, int op) {
    Parser *parser = &as->parser;
    bool increments = op == OP_LHU && lex_accept(parser, '+');
    int data, base;
    WiscSource offset = {.reg = -1};
    if (!wisc_register(parser, &data))
        return false;
    if (increments || wisc_at_register(parser) || parser->token.kind != TOKEN_NAME)
        return address(parser, !increments, &base, &offset) &&
               lower_memory(as, op, data, base, offset, increments);
    WiscTarget variable;
    base = op == OP_LHU ? data : wisc_registers[TEMPORARY];
    if (op == OP_SH && data == base)
        parser_warn(parser, parser->token.text, "the address overwrites $6 before it is stored");
    return wisc_variable(as, &variable) && lower_load_constant(as, base, &variable) &&
           lower_memory(as, op, data, base, offset, false);
}

static bool branch(Assembler *as, int when) {
    int rs;
    WiscTarget target;
    return wisc_register(&as->parser, &rs) && wisc_code_label(as, &target) &&
           lower_branch(as, when, rs, &target);
}

static bool compare(Assembler *as, int when) {
    int operands[2], difference = wisc_registers[TEMPORARY], first = when & SWAPPED ? 1 : 0;
    WiscTarget target;
    return wisc_register(&as->parser, &operands[0]) && wisc_register(&as->parser, &operands[1]) &&
           wisc_code_label(as, &target) &&
           lower_arithmetic(as, OP_SUB, difference, operands[first],
                            (WiscSource){.reg = operands[!first]}) &&
           lower_branch(as, when & ~SWAPPED, difference, &target);
}

static bool jump(Assembler *as, int links) {
    WiscTarget target;
    return wisc_code_label(as, &target) && (links ? lower_call : lower_jump)(as, &target);
}

static bool leave(Assembler *as, int is_trap) {
    return (!is_trap || lower_load_high(as, wisc_registers[LINK], &(WiscTarget){0})) &&
           lower_return(as);
}

static bool print(Assembler *as, int is_byte) {
    int rs;
    return wisc_register(&as->parser, &rs) &&
           (is_byte ? lower_print_byte : lower_print_number)(as, rs);
}

static bool choose_section(Assembler *as, int is_data) {
    // Data follows the last instruction, so it stays unplaced until the end.
    return is_data ? section_select(as, (Span){".data", 5}, RANK_NAMED_DATA) : select_text(as);
}

static bool put_word(Assembler *as, int32_t number) {
    return section_put(as, (uint8_t[]){(uint8_t)number, (uint8_t)(number >> 8)}, 2);
}

static bool words(Assembler *as, int unused) {
    (void)unused;
    int32_t number;
    do {
        if (!wisc_word(&as->parser, &number) || !put_word(as, number))
            return false;
    } while (lex_more(&as->parser));
    return true;
}

static bool space(Assembler *as, int unused) {
    (void)unused;
    int32_t count;
    Span where = as->parser.token.text;
    return wisc_decimal(&as->parser, 0, WISC_WORDS - 1, &count) &&
           section_skip(as, where, 2 * (uint64_t)count);
}

static bool string(Assembler *as, int unused) {
    (void)unused;
    Parser *parser = &as->parser;
    if (parser->token.kind != TOKEN_STRING)
        return parser_expected(parser, "a string in double quotes");
    for (const char *next = parser->token.text.start + 1; *next != '"';) {
        if (!*next || (*next == '\\' && !next[1]))
            return parser_fail(parser, parser->token.text, "the string has no closing quote");
        uint8_t bytes[3] = {(uint8_t)*next++};
        int count = bytes[0] == '\\' ? decode_escape(parser, &next, false, bytes) : 1;
        for (int i = 0; i < count; i++)
            put_word(as, bytes[i]);
        if (parser_failed(parser))
            return false;
    }
    lex_next(parser);
    return put_word(as, 0);
}

typedef enum { IN_TEXT, IN_DATA, ANYWHERE } Home;

static const struct {
    char name[9];
    uint8_t argument, home;
    bool (*run)(Assembler *as, int argument);
} operations[] = {
    {"add", OP_ADD, IN_TEXT, arithmetic},
    {"sub", OP_SUB, IN_TEXT, arithmetic},
    {"and", OP_AND, IN_TEXT, arithmetic},
    {"or", OP_OR, IN_TEXT, arithmetic},
    {"xor", OP_XOR, IN_TEXT, arithmetic},
    {"move", OP_ADD, IN_TEXT, move},
    {"li", false, IN_TEXT, load_constant},
    {"la", true, IN_TEXT, load_constant},
    {"ld", OP_LHU, IN_TEXT, memory},
    {"lw", OP_LHU, IN_TEXT, memory},
    {"st", OP_SH, IN_TEXT, memory},
    {"sw", OP_SH, IN_TEXT, memory},
    {"beqz", IF_ZERO, IN_TEXT, branch},
    {"bnez", IF_NOT_ZERO, IN_TEXT, branch},
    {"bltz", IF_NEGATIVE, IN_TEXT, branch},
    {"blez", IF_NOT_POSITIVE, IN_TEXT, branch},
    {"bdne", IF_LEFT_AFTER_DECREMENT, IN_TEXT, branch},
    {"beq", IF_ZERO, IN_TEXT, compare},
    {"bne", IF_NOT_ZERO, IN_TEXT, compare},
    {"blt", IF_NEGATIVE, IN_TEXT, compare},
    {"ble", IF_NOT_POSITIVE, IN_TEXT, compare},
    {"bgt", IF_NEGATIVE | SWAPPED, IN_TEXT, compare},
    {"bge", IF_NOT_POSITIVE | SWAPPED, IN_TEXT, compare},
    {"j", false, IN_TEXT, jump},
    {"jal", true, IN_TEXT, jump},
    {"ret", false, IN_TEXT, leave},
    {"trap", true, IN_TEXT, leave},
    {"wrint", false, IN_TEXT, print},
    {"wrch", true, IN_TEXT, print},
    {".word", 0, IN_DATA, words},
    {".space", 0, IN_DATA, space},
    {".asciiz", 0, IN_DATA, string},
    {".text", false, ANYWHERE, choose_section},
    {".data", true, ANYWHERE, choose_section},
    {".dialect", 0, ANYWHERE, dialect_directive},
};

static bool refuse_operation(Parser *parser, Span name) {
    parser_fail(parser, name, "WISC has no '%.*s'", SPAN(name));
    if (span_is(name, "bgtz") || span_is(name, "bgez"))
        return parser_help(parser, "branch the other way, with blez or bltz");
    Spelling spelling = {.word = name.start, .length = name.length};
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        spelling_consider(&spelling, operations[i].name, strlen(operations[i].name));
    parser_suggest(parser, &spelling);
    return false;
}

static bool operation(Assembler *as, Span name) {
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        if (operations[i].name[0] != (*name.start | 0x20) || !span_is(name, operations[i].name))
            continue;
        Home home = operations[i].home;
        if (home != ANYWHERE && in_code(as) != (home == IN_TEXT))
            return parser_fail(&as->parser, name, "%.*s belongs after %s", SPAN(name),
                               home == IN_TEXT ? ".text" : ".data");
        return operations[i].run(as, operations[i].argument) && parser_expect_end(&as->parser);
    }
    return refuse_operation(&as->parser, name);
}

// statement = {NAME ":"} [operation]
static void statement(Assembler *as) {
    Parser *parser = &as->parser;
    for (Span name; lex_more(parser) && parser_name(parser, &name);) {
        if (!lex_accept(parser, ':')) {
            operation(as, name);
            return;
        }
        if (!wisc_define_label(as, name))
            return;
    }
}

static void begin_file(Assembler *as) {
    if (as->section.pc == WISC_TEXT)
        lower_halt(as);
}

static void finish(Assembler *as) {
    SymbolInfo main;
    uint32_t instructions = wisc_address(section_at(as, SECTION_TEXT)->pc);
    section_switch(as, SECTION_DATA);
    section_skip(as, (Span){0}, 2 * (uint64_t)instructions);
    as->entry.is_set =
        program_find_symbol(as->program, "main", 4, &main) && main.value >= WISC_TEXT;
    if (as->entry.is_set)
        as->entry.address = main.value;
    else
        parser_fail(&as->parser, (Span){0}, "a WISC program must have a label main in its .text");
}

// MIPS has dollars too, but more registers than WISC: all of the line's must be ours.
static bool looks_like(const char *line) {
    const char *name = strchr(line, '$');
    for (const char *next = name; next; next = strchr(next + 1, '$'))
        if (wisc_find_register(next, (size_t)(skip_name(next) - next)) < 0)
            return false;
    return name != NULL;
}

const Syntax syntax_wisc = {
    .name = "wisc",
    .statement = statement,
    .operators = gnu_operators,
    .looks_like = looks_like,
    .begin_file = begin_file,
    .finish = finish,
    .machine = "wisc",
    .comment = '#',
};
