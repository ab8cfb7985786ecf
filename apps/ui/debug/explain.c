// The explain command: how an instruction is encoded.
#include "apps/analysis/debug/expression.h"
#include "apps/analysis/debug/machine.h"
#include "apps/session/session.h"
#include "apps/ui/shell.h"
#include "kernel/lib/bytes.h"

#include <stdlib.h>
#include <string.h>

typedef enum {
    ROLE_CODE,
    ROLE_RD,
    ROLE_RS1,
    ROLE_RS2,
    ROLE_RS3,
    ROLE_IMMEDIATE,
    ROLE_ROUNDING,
    ROLE_CSR,
    ROLE_NUMBER
} Role;

typedef struct Field {
    const char *name;
    uint8_t high, low;
    uint8_t role;
    uint8_t from; // the lowest bit of the immediate that it holds
} Field;

// Each list runs from bit 31 down, and ends with the opcode.
// clang-format off
#define OPCODE {"opcode", 6, 0, ROLE_CODE, 0}
#define RD     {"rd", 11, 7, ROLE_RD, 0}
#define FUNCT3 {"funct3", 14, 12, ROLE_CODE, 0}
#define RS1    {"rs1", 19, 15, ROLE_RS1, 0}
#define RS2    {"rs2", 24, 20, ROLE_RS2, 0}
#define FUNCT7 {"funct7", 31, 25, ROLE_CODE, 0}
#define RM     {"rm", 14, 12, ROLE_ROUNDING, 0}
#define CSR    {"csr", 31, 20, ROLE_CSR, 0}
#define CODE(name, high, low)      {name, high, low, ROLE_CODE, 0}
#define NUMBER(name, high, low)    {name, high, low, ROLE_NUMBER, 0}
#define IMM(name, high, low, from) {name, high, low, ROLE_IMMEDIATE, from}

static const Field r_type[] = {FUNCT7, RS2, RS1, FUNCT3, RD, OPCODE};
static const Field rounding[] = {FUNCT7, RS2, RS1, RM, RD, OPCODE};
static const Field r4_type[] = {{"rs3", 31, 27, ROLE_RS3, 0}, CODE("fmt", 26, 25), RS2, RS1, RM, RD, OPCODE};
static const Field atomic[] = {CODE("funct5", 31, 27), NUMBER("aq", 26, 26), NUMBER("rl", 25, 25), RS2, RS1, FUNCT3, RD, OPCODE};
static const Field i_type[] = {IMM("imm[11:0]", 31, 20, 0), RS1, FUNCT3, RD, OPCODE};
static const Field shift[] = {FUNCT7, NUMBER("shamt", 24, 20), RS1, FUNCT3, RD, OPCODE};
static const Field bare[] = {CODE("funct12", 31, 20), RS1, FUNCT3, RD, OPCODE};
static const Field fence[] = {CODE("fm", 31, 28), CODE("pred", 27, 24), CODE("succ", 23, 20), RS1, FUNCT3, RD, OPCODE};
static const Field csr[] = {CSR, RS1, FUNCT3, RD, OPCODE};
static const Field csr_immediate[] = {CSR, NUMBER("uimm", 19, 15), FUNCT3, RD, OPCODE};
static const Field s_type[] = {IMM("imm[11:5]", 31, 25, 5), RS2, RS1, FUNCT3, IMM("imm[4:0]", 11, 7, 0), OPCODE};
static const Field b_type[] = {IMM("imm[12]", 31, 31, 12), IMM("imm[10:5]", 30, 25, 5), RS2, RS1, FUNCT3,
                               IMM("imm[4:1]", 11, 8, 1), IMM("imm[11]", 7, 7, 11), OPCODE};
static const Field u_type[] = {IMM("imm[31:12]", 31, 12, 12), RD, OPCODE};
static const Field j_type[] = {IMM("imm[20]", 31, 31, 20), IMM("imm[10:1]", 30, 21, 1), IMM("imm[11]", 20, 20, 11),
                               IMM("imm[19:12]", 19, 12, 12), RD, OPCODE};

static const Field *const fields_by_form[FORM_COUNT] = {
    [FORM_NONE] = bare,     [FORM_REG] = r_type,    [FORM_IMM] = i_type,    [FORM_SHIFT] = shift,
    [FORM_LOAD] = i_type,   [FORM_STORE] = s_type,  [FORM_BRANCH] = b_type, [FORM_UPPER] = u_type,
    [FORM_JUMP] = j_type,   [FORM_FENCE] = fence,   [FORM_CSR] = csr,       [FORM_CSRI] = csr_immediate,
    [FORM_LR] = atomic,     [FORM_AMO] = atomic,    [FORM_FLOAD] = i_type,  [FORM_FSTORE] = s_type,
    [FORM_FFFFM] = r4_type, [FORM_FFFM] = rounding, [FORM_FFF] = r_type,    [FORM_FFM] = rounding,
    [FORM_XFF] = r_type,    [FORM_XFM] = rounding,  [FORM_XF] = r_type,     [FORM_FXM] = rounding,
    [FORM_FX] = r_type,
};
// clang-format on

#define EACH_FIELD(field, fields)                                                                  \
    for (const Field *(field) = (fields); (field); (field) = (field)->low ? (field) + 1 : NULL)

typedef enum { ROW_POSITION, ROW_RULE, ROW_NAME, ROW_BITS, ROW_WIDTH, ROW_VALUE, ROW_MEANING } Row;

enum { CELL_SIZE = 24 };

static unsigned width_of(const Field *field) {
    return field->high - field->low + 1u;
}

static uint32_t value_of(const Field *field, uint32_t word) {
    return word >> field->low & ((1u << width_of(field)) - 1);
}

static const char *binary(char *text, uint32_t value, unsigned width) {
    for (unsigned i = 0; i < width; i++)
        text[i] = (char)('0' + (value >> (width - 1 - i) & 1));
    text[width] = '\0';
    return text;
}

// A register field that the instruction does not use is part of its name instead.
static const char *register_meaning(const Insn *insn, unsigned reg, const char *letters) {
    const char *operands = isa_forms[isa_ops[insn->op].form].operands;
    return strpbrk(operands, letters) ? isa_register_names[reg] : "";
}

static const char *meaning_of(const Field *field, const Insn *insn) {
    uint32_t value = value_of(field, insn->word);
    const char *name = NULL;
    switch (field->role) {
    case ROLE_RD: return register_meaning(insn, insn->rd, "dD");
    case ROLE_RS1: return register_meaning(insn, insn->rs1, "sSlwa");
    case ROLE_RS2: return register_meaning(insn, insn->rs2, "tT");
    case ROLE_RS3: return register_meaning(insn, insn->rs3, "R");
    case ROLE_ROUNDING: name = isa_rounding_names[value]; break;
    case ROLE_CSR: name = isa_csr_name(value); break;
    default: break;
    }
    return name ? name : "";
}

static const char *cell_text(char text[CELL_SIZE], Row row, const Field *field, const Insn *insn) {
    uint32_t value = value_of(field, insn->word);
    bool whole = field->role == ROLE_IMMEDIATE && width_of(field) == 12;
    bool hex = field->role == ROLE_CODE || field->role == ROLE_CSR || width_of(field) == 20;
    switch (row) {
    case ROW_NAME: return field->name;
    case ROW_BITS: return binary(text, value, width_of(field));
    case ROW_MEANING: return meaning_of(field, insn);
    case ROW_WIDTH:
        snprintf(text, CELL_SIZE, "%u bit%s", width_of(field), width_of(field) == 1 ? "" : "s");
        break;
    default:
        snprintf(text, CELL_SIZE, hex ? "0x%x" : "%d", whole ? insn->imm : (int32_t)value);
        break;
    }
    return text;
}

static void print_cell(Row row, const Field *field, const Insn *insn) {
    int width = (int)MAX_OF(MAX_OF(strlen(field->name), width_of(field)), 5u) + 2;
    if (row == ROW_RULE) {
        while (width-- > 0)
            putchar('-');
    } else if (row == ROW_POSITION && field->high != field->low) {
        printf("%-*u%2u", width - 2, field->high, field->low);
    } else {
        char buffer[CELL_SIZE];
        snprintf(buffer, sizeof buffer, "%u", field->high);
        const char *text = row == ROW_POSITION ? buffer : cell_text(buffer, row, field, insn);
        int left = (width - (int)strlen(text) + 1) / 2;
        printf("%*s%-*s", left, "", width - left, text);
    }
}

static void print_diagram(const Field *fields, const Insn *insn) {
    static const Row rows[] = {ROW_POSITION, ROW_RULE,  ROW_NAME,    ROW_BITS, ROW_RULE,
                               ROW_WIDTH,    ROW_VALUE, ROW_MEANING, ROW_RULE};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *edge = rows[i] == ROW_POSITION ? " " : rows[i] == ROW_RULE ? "+" : "|";
        EACH_FIELD(field, fields) {
            fputs(edge, stdout);
            print_cell(rows[i], field, insn);
        }
        puts(rows[i] == ROW_POSITION ? "" : edge);
    }
}

// The pieces in the immediate's own order, by name or by their bits. Gives the lowest bit held.
static unsigned print_pieces(const Field *fields, uint32_t word, bool names) {
    unsigned lowest = 32;
    char bits[CELL_SIZE];
    for (unsigned from = 32; from-- > 0;) {
        EACH_FIELD(field, fields) {
            if (field->role != ROLE_IMMEDIATE || field->from != from)
                continue;
            printf(" %s",
                   names ? field->name : binary(bits, value_of(field, word), width_of(field)));
            lowest = from;
        }
    }
    if (lowest != 0)
        printf(" %s", binary(bits, 0, lowest));
    return lowest;
}

static void print_immediate(const Field *fields, const Insn *insn, char format) {
    if (fields[0].role != ROLE_IMMEDIATE)
        return;
    fputs("imm  =", stdout);
    print_pieces(fields, insn->word, true);
    fputs("\n     =", stdout);
    print_pieces(fields, insn->word, false);
    if (format == 'U')
        printf("\n     = 0x%08x\n", (uint32_t)insn->imm);
    else
        printf("\n     = %d, sign-extended%s\n", insn->imm,
               format == 'B' || format == 'J' ? ": bytes from this instruction to its target" : "");
}

// A target is shown as an offset, which is all that the word holds.
static void print_heading(const Insn *insn, char format) {
    char text[ISA_TEXT_SIZE];
    isa_disassemble(text, insn, 0);
    if (format == 'B' || format == 'J')
        printf("%.*s %d", (int)(strrchr(text, ' ') - text), text, insn->imm);
    else
        fputs(text, stdout);
    printf("\n%s%c-type: %s\n", format == '4' ? "R" : "", format, isa_ops[insn->op].meaning);
}

static int explain_word(uint32_t bits) {
    Insn insn = isa_decode(bits);
    if (insn.op == OP_ILLEGAL || (insn.size == 2 && bits > UINT16_MAX))
        return shell_fail("0x%08x is not an instruction of RV32IMAFDC", bits);
    if (insn.size == 2)
        printf("0x%04x is a compressed instruction, which stands for:\n", bits);
    Form form = isa_ops[insn.op].form;
    char text[33];
    print_heading(&insn, isa_forms[form].format);
    print_diagram(fields_by_form[form], &insn);
    print_immediate(fields_by_form[form], &insn, isa_forms[form].format);
    printf("word = 0x%08x = 0b%s\n", insn.word, binary(text, insn.word, 32));
    return 0;
}

// Hex, or binary with 0b or of 32 digits. A few letters alone (add) are a mnemonic.
static bool parse_word(const char *text, uint32_t *word) {
    bool prefixed = text[0] == '0' && text[1] && strchr("xXbB", text[1]) && strlen(text) != 8;
    prefixed |= text[0] == '0' && (text[1] | 0x20) == 'x';
    const char *digits = prefixed ? text + 2 : text;
    size_t length = strlen(digits);
    bool is_binary = prefixed ? (text[1] | 0x20) == 'b' : length == 32;
    if (length == 0 || length > (is_binary ? 32 : 8) ||
        (length != 8 && !strpbrk(text, "0123456789")) ||
        strspn(digits, is_binary ? "01" : "0123456789abcdefABCDEF") != length)
        return false;
    *word = (uint32_t)strtoul(digits, NULL, is_binary ? 2 : 16);
    return true;
}

static int explain_next(void) {
    const Guest *guest = session_current_guest();
    Insn insn;
    if (!guest || !terms_of(guest->program)->native || !fetch_instruction(guest, guest->pc, &insn))
        return shell_fail(
            "explain what? For example: explain addi a0, a1, -5, or explain 0x00b50533");
    return explain_word(insn.word);
}

static int command_explain(char *arguments) {
    uint32_t words[ASM_MAX_EXPANSION];
    if (!*arguments)
        return explain_next();
    if (parse_word(arguments, &words[0]))
        return explain_word(words[0]);
    AsmContext context = instruction_context(session_current_program() ? session_guest() : NULL);
    int count = asm_instruction(&context, arguments, words), status = STATUS_ASSEMBLY_ERROR;
    if (count > 1)
        printf("a pseudo-instruction, which makes %d instructions:\n", count);
    for (int i = 0; i < count; i++) {
        if (count > 1)
            putchar('\n');
        status = explain_word(words[i]);
    }
    return status;
}

SHELL_COMMAND(explain) = {
    "explain",       "[INSTRUCTION|WORD]", "show how an instruction is encoded",
    command_explain, GROUP_INSPECT,        false};
