// Errors that teach: what was probably meant, and which other machine the source is for.
#include "apps/asm/instruction.h"
#include "kernel/lib/bytes.h"

enum { LONGEST_COMPARED = 32 };

static bool same_letter(char a, char b) {
    return a == b || ((a ^ b) == 0x20 && (a | 0x20) >= 'a' && (a | 0x20) <= 'z');
}

// Edits that turn one word into the other: a letter added, lost or changed, or two swapped.
static unsigned edit_distance(Span a, Span b) {
    uint8_t rows[3][LONGEST_COMPARED + 1];
    for (unsigned i = 0; i <= a.length; i++) {
        uint8_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *older = rows[(i + 1) % 3];
        for (unsigned j = 0; j <= b.length; j++) {
            if (!i || !j) {
                row[j] = i + j;
                continue;
            }
            unsigned changed = above[j - 1] + !same_letter(a.start[i - 1], b.start[j - 1]);
            row[j] = MIN_OF(changed, MIN_OF(above[j], row[j - 1]) + 1u);
            if (i > 1 && j > 1 && a.start[i - 1] == b.start[j - 2] &&
                a.start[i - 2] == b.start[j - 1])
                row[j] = MIN_OF(row[j], older[j - 2] + 1);
        }
    }
    return rows[a.length % 3][b.length];
}

static unsigned letters_missing(Span word, Span from) {
    unsigned missing = 0;
    for (unsigned i = 0; i < word.length; i++)
        missing += !memchr(from.start, word.start[i], from.length) &&
                   !memchr(from.start, word.start[i] ^ 0x20, from.length);
    return missing;
}

// Of two equally near candidates, the one that keeps more of the letters typed wins.
void suggestion_consider(Suggestion *suggestion, Span candidate) {
    Span word = suggestion->word;
    unsigned allowed = word.length < 6 ? 1 : 2;
    if (word.length > LONGEST_COMPARED || candidate.length > LONGEST_COMPARED ||
        candidate.length + allowed - word.length > 2 * allowed ||
        letters_missing(word, candidate) > allowed)
        return;
    unsigned edits = edit_distance(word, candidate);
    unsigned distance =
        8 * edits + letters_missing(word, candidate) + letters_missing(candidate, word);
    if (edits <= allowed && edits < word.length &&
        (!suggestion->best.start || distance < suggestion->distance))
        *suggestion = (Suggestion){word, candidate, distance};
}

bool suggestion_offer(Parser *parser, const Suggestion *suggestion) {
    if (suggestion->best.start)
        parser_help(parser, "did you mean '%.*s'?", SPAN(suggestion->best));
    return suggestion->best.start != NULL;
}

static bool is_listed(Span name, const char *list) {
    Keyword wanted, listed;
    keyword_from(&wanted, name);
    for (const char *end; *list; list = skip_blanks(end)) {
        end = skip_name(list);
        keyword_from(&listed, span_between(list, end));
        if (keyword_is(&listed, &wanted))
            return true;
    }
    return false;
}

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
    if (is_listed(name, "int void char unsigned static struct typedef return"))
        return parser_help(parser, "this looks like C: compile it with gcc -S first");
    if (span_is(name, "subi"))
        return parser_help(parser, "use addi with the negative number");
    if (parser->token.kind == TOKEN_NAME &&
        (*parser->token.text.start == '.' || mnemonic_exists(mnemonic_find(parser->token.text))))
        return parser_help(parser, "a label needs a colon: '%.*s:'", SPAN(name));
    Suggestion suggestion = {.word = name};
    bool alone = parser->token.kind == TOKEN_END; // then `main` is no slip for `min`
    for (unsigned op = OP_ILLEGAL + 1; op < OP_COUNT; op++)
        if (!alone || isa_ops[op].form == FORM_NONE)
            suggestion_consider(&suggestion, text_span(isa_ops[op].mnemonic));
    for (const Pseudo *row = pseudos; row->meaning; row++)
        if (!alone || !row->operands[0])
            suggestion_consider(&suggestion, text_span(row->mnemonic.text));
    if (!suggestion_offer(parser, &suggestion) && alone)
        parser_help(parser, "a label needs a colon: '%.*s:'", SPAN(name));
    return false;
}

bool refuse_mnemonic(Parser *parser, Span name) {
    if (is_listed(name, mips_mnemonics)) {
        parser_fail(parser, name, "'%.*s' is a MIPS instruction; this is RISC-V", SPAN(name));
        return span_is(name, "syscall") && parser_help(parser, "use ecall, with the service in a7");
    }
    if (is_listed(name, rv64_mnemonics)) {
        parser_fail(parser, name, "'%.*s' is an RV64 instruction; this is RV32", SPAN(name));
        return parser_help(parser, "registers hold 32 bits: use lw, sw, add and so on");
    }
    if (name.length > 2 && span_is((Span){name.start, 2}, "c.")) {
        parser_fail(parser, name, "'%.*s' is a compressed instruction, which is not assembled",
                    SPAN(name));
        return parser_help(parser, "write the full-size instruction");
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
    Suggestion suggestion = {.word = name};
    for (unsigned number = 0; number < REG_COUNT; number++)
        suggestion_consider(&suggestion, text_span(isa_register_names[number]));
    return suggestion_offer(parser, &suggestion);
}

static const char *expectation(char letter) {
    return strchr("dstex", letter)   ? "an integer register"
           : strchr("DSTRB", letter) ? "a float register"
           : strchr("lw", letter)    ? "offset(register)"
           : strchr("bjA", letter)   ? "a label"
           : letter == 'a'           ? "(register)"
           : letter == 'c'           ? "a CSR"
           : letter == 'm'           ? "a rounding mode"
                                     : "a number";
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
        if ((form.pseudo && form.pseudo->only == ONLY_GNU) || strchr(form.operands, 'x') ||
            strlen(help) + strlen(text) + 6 > PROBLEM_BYTES)
            continue;
        parser_help(parser, "%s%s", lead, text);
        lead = "  |  ";
    }
    return false;
}

static bool refuse_operand(Parser *parser, Mnemonic mnemonic, char letter, const Operand *operand) {
    Span text = operand->text;
    bool is_name = operand->shape == SHAPE_NAME;
    if (is_name && *text.start == '$') {
        parser_fail(parser, text, "'%.*s' is a MIPS register; this is RISC-V", SPAN(text));
        return parser_help(parser, MIPS_HELP);
    }
    if (is_name && operand->reg < 0 && strchr("dsteDSTRB", letter)) {
        parser_fail(parser, text, "expected %s, but '%.*s' is no register", expectation(letter),
                    SPAN(text));
        return !suggest_register(parser, text) && list_forms(parser, mnemonic);
    }
    if (operand->shape == SHAPE_MEMORY)
        parser_fail(parser, text, "expected %s, not an address based on %s", expectation(letter),
                    isa_register_names[operand->reg]);
    else
        parser_fail(parser, text, "expected %s, not %s'%.*s'", expectation(letter),
                    operand->reg >= 0 ? "the register " : "", SPAN(text));
    if (operand->shape == SHAPE_MEMORY && strchr("vK", letter))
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
    Suggestion suggestion = {.word = name};
    SymbolInfo symbol;
    for (const Symbol *cursor = NULL; program && program_next_symbol(program, &cursor, &symbol);) {
        Span candidate = {symbol.name, symbol.length};
        if (candidate.length == name.length && !memcmp(symbol.name, name.start, name.length))
            return parser_help(parser, "another file defines it; add '.globl %.*s' there",
                               SPAN(name));
        suggestion_consider(&suggestion, candidate);
    }
    if (!suggestion_offer(parser, &suggestion))
        suggest_register(parser, name);
    return false;
}
