// Shows the forms of a mnemonic, for help and for errors.
#include "apps/asm/instruction.h"

static const char *operand_text(char letter) {
    static const struct {
        char letters[4];
        const char *text;
    } names[] = {
        {"dDe", "rd"},    {"sSB", "rs1"},   {"tT", "rs2"},  {"R", "rs3"},
        {"iuz", "imm"},   {"h", "shamt"},   {"a", "(rs1)"}, {"lw", "offset(rs1)"},
        {"bjA", "label"}, {"vkK", "value"}, {"c", "csr"},   {"m", "[rounding]"},
        {"x", "unused"},  {"p", "before"},  {"q", "after"},
    };
    size_t i = 0;
    while (!strchr(names[i].letters, letter))
        i++;
    return names[i].text;
}

// A pseudo-instruction's first source is shown as rs1, even if it goes into the other field.
static char shown_letter(const Forms *forms, char letter) {
    const char *first = strpbrk(forms->operands, "sStT");
    if (!forms->pseudo || !forms->pseudo->op || !first || (*first | 0x20) != 't')
        return letter;
    return (letter | 0x20) == 't' ? 's' : (letter | 0x20) == 's' ? 't' : letter;
}

void form_text(char text[FORM_TEXT_SIZE], const Forms *forms) {
    int used = snprintf(text, FORM_TEXT_SIZE, "%s", mnemonic_name(forms->mnemonic));
    for (const char *letter = forms->operands; *letter; letter++)
        used += snprintf(text + used, FORM_TEXT_SIZE - used, "%s %s",
                         letter == forms->operands ? "" : ",",
                         operand_text(shown_letter(forms, *letter)));
}

static void print_expansion(FILE *out, const Forms *forms) {
    static const char *const around[][2] = {
        [EXTRA_NOTHING] = {"", ""},           [EXTRA_LUI] = {"lui + ", ""},
        [EXTRA_AUIPC] = {"auipc + ", ""},     [EXTRA_LUI_IF_LARGE] = {"addi, or lui + ", ""},
        [EXTRA_SHIFT_LEFT] = {"slli + ", ""}, [EXTRA_THEN_NOT] = {"", " + xori"},
        [EXTRA_THEN_ZERO] = {"", " + sltiu"}, [EXTRA_THEN_NONZERO] = {"", " + sltu"},
    };
    const char *const *extra = around[forms->pseudo->extra];
    fprintf(out, " (pseudo: %s%s%s)", extra[0], isa_ops[forms->op].mnemonic, extra[1]);
}

bool asm_describe(FILE *out, const char *name) {
    Mnemonic mnemonic = mnemonic_find(text_span(name));
    if (!mnemonic_exists(mnemonic))
        return false;
    for (Forms forms = {.mnemonic = mnemonic}; forms_next(&forms);) {
        if (forms.pseudo && forms.pseudo->only == ONLY_GNU)
            continue;
        char text[FORM_TEXT_SIZE];
        form_text(text, &forms);
        fprintf(out, "%-26s %s", text,
                forms.pseudo ? forms.pseudo->meaning : isa_ops[forms.op].meaning);
        if (forms.pseudo && forms.op != OP_ECALL)
            print_expansion(out, &forms);
        fputc('\n', out);
    }
    return true;
}
