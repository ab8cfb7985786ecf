// Finds a mnemonic among the real and the pseudo-instructions, and walks its forms.
#include "apps/asm/instruction.h"

static bool is_named(Span name, const char *mnemonic) {
    return (*name.start | 0x20) == *mnemonic && span_is(name, mnemonic);
}

Mnemonic mnemonic_find(Span name) {
    Mnemonic found = {0};
    for (unsigned op = OP_ILLEGAL + 1; op < OP_COUNT && !found.op; op++)
        if (is_named(name, isa_ops[op].mnemonic))
            found.op = op;
    for (unsigned row = 0; pseudos[row].meaning && !found.pseudo; row++)
        if (is_named(name, pseudos[row].mnemonic))
            found.pseudo = row + 1;
    return found;
}

const char *mnemonic_name(Mnemonic mnemonic) {
    return mnemonic.op ? isa_ops[mnemonic.op].mnemonic : pseudos[mnemonic.pseudo - 1].mnemonic;
}

enum { AT_START, AT_REAL, AT_PSEUDO };

static const Pseudo *first_pseudo(Mnemonic mnemonic) {
    return mnemonic.pseudo ? &pseudos[mnemonic.pseudo - 1]
                           : pseudos_of_class(isa_ops[mnemonic.op].kind);
}

static const Pseudo *next_pseudo(const Pseudo *row) {
    bool same = row[1].meaning && (!row->mnemonic || !strcmp(row->mnemonic, row[1].mnemonic));
    return same ? row + 1 : NULL;
}

bool forms_next(Forms *forms) {
    forms->op = forms->mnemonic.op;
    if (forms->stage == AT_START && forms->op) {
        forms->stage = AT_REAL;
        forms->operands =
            forms->op == OP_FENCE ? "pq" : isa_forms[isa_ops[forms->op].form].operands;
        return true;
    }
    forms->pseudo =
        forms->stage == AT_PSEUDO ? next_pseudo(forms->pseudo) : first_pseudo(forms->mnemonic);
    forms->stage = AT_PSEUDO;
    if (!forms->pseudo)
        return false;
    forms->operands = forms->pseudo->operands;
    if (forms->pseudo->op)
        forms->op = forms->pseudo->op;
    return true;
}

static bool starts_new_name(unsigned row) {
    const char *name = pseudos[row].mnemonic;
    return !(row && next_pseudo(&pseudos[row - 1])) &&
           !mnemonic_find((Span){name, strlen(name)}).op;
}

const char *asm_mnemonic(size_t index) {
    if (index + 1 < OP_COUNT)
        return isa_ops[index + 1].mnemonic;
    index -= OP_COUNT - 1;
    for (unsigned row = 0; pseudos[row].meaning; row++)
        if (starts_new_name(row) && !index--)
            return pseudos[row].mnemonic;
    return NULL;
}
