// Errors that teach: what was probably meant, and which other machine the source is for.
#include "apps/asm/encode/instruction.h"
#include "kernel/lib/bytes.h"

static const char mips_mnemonics[] =
    "syscall addu addiu subu mult multu mfhi mflo mthi mtlo nor sllv srlv srav movn movz bgezal "
    "bltzal lwl lwr swl swr mfc0 mtc0 mfc1 mtc1 lwc1 swc1 ldc1 sdc1 l.s s.s l.d s.d add.s sub.s "
    "mul.s div.s add.d sub.d mul.d div.d mov.s mov.d cvt.s.w cvt.w.s c.eq.s c.lt.s c.le.s bc1t "
    "bc1f "
    "eret";

static const char rv64_mnemonics[] =
    "ld sd lwu addw addiw subw sllw slliw srlw srliw sraw sraiw mulw divw divuw remw remuw negw "
    "sext.w zext.w lr.d sc.d amoswap.d amoadd.d amoxor.d amoand.d amoor.d amomin.d amomax.d "
    "amominu.d amomaxu.d fmv.x.d fmv.d.x fcvt.l.s fcvt.lu.s fcvt.s.l fcvt.s.lu fcvt.l.d fcvt.lu.d "
    "fcvt.d.l fcvt.d.lu";

static bool suggest_mnemonic(Parser *parser, Span name) {
    if (word_is_listed(name, "int void char unsigned static struct typedef return"))
        return parser_help(parser, "this looks like C: compile it with gcc -S first");
    if (span_is(name, "subi"))
        return parser_help(parser, "use addi with the negative number");
    if (parser->token.kind == TOKEN_NAME &&
        (*parser->token.text.start == '.' || mnemonic_exists(mnemonic_find(parser->token.text))))
        return parser_help(parser, "a label needs a colon: '%.*s:'", SPAN(name));
    Spelling spelling = {.word = name.start, .length = name.length};
    bool alone = parser->token.kind == TOKEN_END; // then `main` is no slip for `min`
    for (unsigned op = OP_ILLEGAL + 1; op < OP_COUNT; op++)
        if (!alone || isa_ops[op].form == FORM_NONE)
            spelling_consider(&spelling, isa_ops[op].mnemonic, strlen(isa_ops[op].mnemonic));
    for (const Pseudo *row = pseudos; row->meaning; row++)
        if (!alone || !row->operands[0])
            spelling_consider(&spelling, row->mnemonic.text, strlen(row->mnemonic.text));
    if (!parser_suggest(parser, &spelling) && alone)
        parser_help(parser, "a label needs a colon: '%.*s:'", SPAN(name));
    return false;
}

static bool has_part(Span name, const char *part) {
    for (uint32_t at = 0, length = strlen(part); at + length <= name.length; at++)
        if (span_is((Span){name.start + at, length}, part) &&
            (at + length == name.length || name.start[at + length] == '.'))
            return true;
    return false;
}

// The standard extensions that compilers may use and rvbox lacks.
static const char *extension_of(Span name) {
    bool has_dot = memchr(name.start, '.', name.length);
    if (*name.start == 'v' && (has_dot || word_is_listed(name, "vsetvl vsetvli vsetivli")))
        return "V";
    if (word_is_listed(name, "flh fsh") || (*name.start == 'f' && has_part(name, ".h")))
        return "Zfh";
    if (word_is_listed(name, "clmul clmulh clmulr"))
        return "Zbc";
    if (word_is_listed(name, "pack packh brev8 zip unzip"))
        return "Zbkb";
    if (word_is_listed(name, "czero.eqz czero.nez"))
        return "Zicond";
    return word_is_listed(name, "cm.push cm.pop cm.popret cm.popretz cm.mvsa01 cm.mva01s") ? "Zcmp"
                                                                                           : NULL;
}

bool refuse_mnemonic(Parser *parser, Span name) {
    if (word_is_listed(name, mips_mnemonics)) {
        parser_fail(parser, name, "'%.*s' is a MIPS instruction; this is RISC-V", SPAN(name));
        return span_is(name, "syscall") && parser_help(parser, "use ecall, with the service in a7");
    }
    if (word_is_listed(name, rv64_mnemonics)) {
        parser_fail(parser, name, "'%.*s' is an RV64 instruction; this is RV32", SPAN(name));
        return parser_help(parser, "registers hold 32 bits: use lw, sw, add and so on");
    }
    if (compressed_exists(name)) {
        parser_fail(parser, name, "'%.*s' is a compressed instruction, which is not taken here",
                    SPAN(name));
        return parser_help(parser, "write the full-size instruction");
    }
    const char *extension = BOARD_FAVOURS_SIZE ? NULL : extension_of(name);
    if (extension) {
        parser_fail(parser, name, "'%.*s' needs the %s extension, which is not here", SPAN(name),
                    extension);
        return parser_help(parser, "compile with -march=rv32imafd_zba_zbb_zbs, or less");
    }
    parser_fail(parser, name, "unknown instruction '%.*s'", SPAN(name));
    return suggest_mnemonic(parser, name);
}

// For names such as t7, a8 and x32: says which numbers there are.
static bool explain_register_family(Parser *parser, Span name) {
    Span family = {name.start, strcspn(name.start, "0123456789")};
    if (family.length > 2 || family.length >= name.length || name.length > family.length + 2)
        return false;
    char candidate[8];
    int count = 0;
    while (isa_find_register(candidate, snprintf(candidate, sizeof candidate, "%.*s%u",
                                                 (int)family.length, family.start, count & 63)) >=
           0)
        count++;
    if (count)
        parser_help(parser, "the registers go from %.*s0 to %.*s%d", SPAN(family), SPAN(family),
                    count - 1);
    return count != 0;
}

static bool suggest_register(Parser *parser, Span name) {
    if (explain_register_family(parser, name))
        return true;
    Spelling spelling = {.word = name.start, .length = name.length};
    for (unsigned number = 0; number < REG_COUNT; number++)
        spelling_consider(&spelling, isa_register_names[number],
                          strlen(isa_register_names[number]));
    return parser_suggest(parser, &spelling);
}

// How many operands fit, doubled, plus one if there are as many as the form takes.
static int closeness(Parser *parser, const Forms *form, const Operands *operands) {
    int fitting = 0, wanted = strlen(form->operands);
    while (fitting < MIN_OF(operands->count, wanted) &&
           operand_fits(parser, form->operands[fitting], &operands->list[fitting], false))
        fitting++;
    return 2 * fitting + (wanted == operands->count);
}

static bool list_forms(Parser *parser, Mnemonic mnemonic) {
    char text[FORM_TEXT_SIZE];
    const char *lead = "the forms are: ";
    for (Forms form = {.mnemonic = mnemonic}; forms_next(&form);) {
        form_text(text, &form);
        const char *help = parser->problem.help;
        if ((form.pseudo && form.pseudo->needs) || strchr(form.operands, 'x') ||
            strstr(help, text) || strlen(help) + strlen(text) + 6 > ASM_MESSAGE_BYTES)
            continue;
        parser_help(parser, "%s%s", lead, text);
        lead = "  |  ";
    }
    return false;
}

static bool refuse_operand(Parser *parser, Mnemonic mnemonic, char letter, const Operand *operand) {
    Span text = operand->text;
    const OperandInfo *wanted = isa_operand(letter);
    bool wants_register = wanted->takes == TAKES_REGISTER || wanted->takes == TAKES_FLOAT_REGISTER;
    bool is_name = operand->shape == SHAPE_NAME;
    if (is_name && *text.start == '$') {
        parser_fail(parser, text, "'%.*s' is a MIPS register; this is RISC-V", SPAN(text));
        return parser_help(parser, MIPS_HELP);
    }
    if (is_name && operand->reg < 0 && wants_register) {
        parser_fail(parser, text, "expected %s, but '%.*s' is no register", wanted->expected,
                    SPAN(text));
        return !suggest_register(parser, text) && list_forms(parser, mnemonic);
    }
    if (operand->shape == SHAPE_MEMORY)
        parser_fail(parser, text, "expected %s, not an address based on %s", wanted->expected,
                    isa_register_names[operand->reg]);
    else
        parser_fail(parser, text, "expected %s, not %s'%.*s'", wanted->expected,
                    operand->reg >= 0 ? "the register " : "", SPAN(text));
    if (operand->shape == SHAPE_MEMORY &&
        (wanted->takes == TAKES_VALUE || wanted->takes == TAKES_CONSTANT))
        return parser_help(parser, "lw loads the word there; addi computes the address");
    return list_forms(parser, mnemonic);
}

// `4(t9)` was read as two operands, since t9 is no register.
static bool refuse_base(Parser *parser, const Operand *operand) {
    const char *start = skip_blanks(operand->text.start + 1);
    Operand base = {.text = span_between(start, skip_name(start)), .shape = SHAPE_NAME, .reg = -1};
    return refuse_operand(parser, (Mnemonic){.op = OP_LW}, 's', &base);
}

static bool is_bad_base(const Operand *operand) {
    return operand->shape == SHAPE_VALUE && *operand->text.start == '(' && operand->value.symbol &&
           operand->value.symbol->length + 2u == operand->text.length &&
           operand->value.symbol->length <= 4;
}

static bool refuse_without_scratch(Parser *parser, Span name, const Operands *operands) {
    const Operand *list = operands->list;
    parser_fail(parser, name, "too few operands: with a label, %.*s needs a register to spare",
                SPAN(name));
    return parser_help(parser, "write %.*s %.*s, %.*s, %s", SPAN(name), SPAN(list[0].text),
                       SPAN(list[1].text), list[0].reg == REG_T0 ? "t1" : "t0");
}

bool refuse_operands(Parser *parser, Span name, Mnemonic mnemonic, const Operands *operands) {
    const char *letters = "";
    int best = -1;
    for (Forms form = {.mnemonic = mnemonic}; forms_next(&form);) {
        int score = closeness(parser, &form, operands);
        if (score > best) {
            best = score;
            letters = form.operands;
        }
    }
    const Operand *culprit = &operands->list[best / 2];
    if (best / 2 == operands->count && operands->count == 2 && letters[1] == 'A')
        return refuse_without_scratch(parser, name, operands);
    if (best / 2 == operands->count)
        parser_fail(parser, name, "too few operands for %s", mnemonic_name(mnemonic));
    else if (is_bad_base(culprit))
        return refuse_base(parser, culprit);
    else if (!letters[best / 2])
        parser_fail(parser, culprit->text, "too many operands for %s", mnemonic_name(mnemonic));
    else
        return refuse_operand(parser, mnemonic, letters[best / 2], culprit);
    return list_forms(parser, mnemonic);
}

bool refuse_undefined(Parser *parser, const Program *program, Span name, Span where) {
    if (isa_find_register(name.start, name.length) >= 0) {
        parser_fail(parser, where, "expected a label, not the register '%.*s'", SPAN(name));
        return parser_help(parser, "for the address in it, write 0(%.*s), or jump with jr %.*s",
                           SPAN(name), SPAN(name));
    }
    parser_fail(parser, where, "'%.*s' is not defined", SPAN(name));
    Spelling spelling = {.word = name.start, .length = name.length};
    SymbolInfo symbol;
    for (const Symbol *cursor = NULL; program && program_next_symbol(program, &cursor, &symbol);) {
        if (symbol.length == name.length && !memcmp(symbol.name, name.start, name.length))
            return parser_help(parser, "another file defines it; add '.globl %.*s' there",
                               SPAN(name));
        spelling_consider(&spelling, symbol.name, symbol.length);
    }
    if (!parser_suggest(parser, &spelling))
        suggest_register(parser, name);
    return false;
}
