// The explain command: how an instruction is encoded.
#include "apps/analysis/debug/encoding.h"
#include "apps/ui/debug/arguments.h"
#include "apps/ui/shell.h"
#include "kernel/lib/bytes.h"

#include <stdlib.h>
#include <string.h>

typedef enum { ROW_POSITION, ROW_RULE, ROW_NAME, ROW_BITS, ROW_WIDTH, ROW_VALUE, ROW_MEANING } Row;

enum { CELL_SIZE = 24 };

static const char *binary(char *text, uint32_t value, unsigned width) {
    for (unsigned i = 0; i < width; i++)
        text[i] = (char)('0' + (value >> (width - 1 - i) & 1));
    text[width] = '\0';
    return text;
}

static const char *cell_text(char text[CELL_SIZE], Row row, const Field *field, const Insn *insn) {
    uint32_t value = field_value(field, insn->word);
    bool whole = field->role == ROLE_IMMEDIATE && field_width(field) == 12;
    bool hex = field->role == ROLE_CODE || field->role == ROLE_CSR || field_width(field) == 20;
    switch (row) {
    case ROW_NAME: return field->name;
    case ROW_BITS: return binary(text, value, field_width(field));
    case ROW_MEANING: return field_meaning(field, insn);
    case ROW_WIDTH:
        snprintf(text, CELL_SIZE, "%u bit%s", field_width(field),
                 field_width(field) == 1 ? "" : "s");
        break;
    default:
        snprintf(text, CELL_SIZE, hex ? "0x%x" : "%d", whole ? insn->imm : (int32_t)value);
        break;
    }
    return text;
}

static void print_cell(Row row, const Field *field, const Insn *insn) {
    int width = (int)MAX_OF(MAX_OF(strlen(field->name), field_width(field)), 5u) + 2;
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
            printf(" %s", names ? field->name
                                : binary(bits, field_value(field, word), field_width(field)));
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
    print_diagram(encoding_fields(&insn), &insn);
    print_immediate(encoding_fields(&insn), &insn, isa_forms[form].format);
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
