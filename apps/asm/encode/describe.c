// Describes the forms of a mnemonic, for help and for errors.
#include "apps/asm/encode/instruction.h"

// A pseudo-instruction's first source is shown as rs1, even if it goes into the other field.
static char shown_letter(const Forms *forms, char letter) {
    const char *first = strpbrk(forms->operands, "sStT");
    if (!forms->pseudo || !forms->pseudo->op || !first || (*first | 0x20) != 't')
        return letter;
    if ((letter | 0x20) == 't')
        return 's';
    return (letter | 0x20) == 's' ? 't' : letter;
}

void form_text(char text[FORM_TEXT_SIZE], const Forms *forms) {
    int used = snprintf(text, FORM_TEXT_SIZE, "%s", mnemonic_name(forms->mnemonic));
    for (const char *letter = forms->operands; *letter; letter++)
        used += snprintf(text + used, FORM_TEXT_SIZE - used, "%s %s",
                         letter == forms->operands ? "" : ",",
                         isa_operand(shown_letter(forms, *letter))->name);
}

static void write_expansion(FormHelp *help, const Forms *forms) {
    static const char *const around[][2] = {
        [EXTRA_NOTHING] = {"", ""},           [EXTRA_LUI] = {"lui + ", ""},
        [EXTRA_AUIPC] = {"auipc + ", ""},     [EXTRA_LUI_IF_LARGE] = {"addi, or lui + ", ""},
        [EXTRA_SHIFT_LEFT] = {"slli + ", ""}, [EXTRA_THEN_NOT] = {"", " + xori"},
        [EXTRA_THEN_ZERO] = {"", " + sltiu"}, [EXTRA_THEN_NONZERO] = {"", " + sltu"},
    };
    const char *const *extra = around[forms->pseudo->extra];
    snprintf(help->expansion, sizeof help->expansion, "%s%s%s", extra[0],
             isa_ops[forms->op].mnemonic, extra[1]);
}

bool asm_describe(const char *name, size_t index, FormHelp *help) {
    Forms forms = {.mnemonic = mnemonic_find(text_span(name))};
    while (mnemonic_exists(forms.mnemonic) && forms_next(&forms)) {
        if ((forms.pseudo && forms.pseudo->needs) || index-- != 0)
            continue;
        *help =
            (FormHelp){.meaning = forms.pseudo ? forms.pseudo->meaning : isa_ops[forms.op].meaning};
        form_text(help->text, &forms);
        if (forms.pseudo && forms.op != OP_ECALL)
            write_expansion(help, &forms);
        return true;
    }
    return false;
}
