// Finds a mnemonic among the real and the pseudo-instructions, and walks its forms.
#include "apps/asm/encode/instruction.h"

// The index of the first row of a table that starts with the keyword, or `count`. Nearly every row
// differs in its first four letters, so those are compared first.
static inline size_t search(const void *rows, size_t size, size_t count, const Keyword *keyword) {
    const uint32_t start = keyword->parts[0];
    const char *row = rows, *end = row + count * size;
#if !BOARD_FAVOURS_SIZE
#pragma GCC unroll 8
#endif
    for (; row != end; row += size)
        if (__builtin_expect(((const Keyword *)row)->parts[0] == start, false) &&
            keyword_is((const Keyword *)row, keyword))
            return (size_t)(row - (const char *)rows) / size;
    return count;
}

Mnemonic mnemonic_search(const Keyword *keyword) {
    size_t op = search(isa_ops, sizeof *isa_ops, OP_COUNT, keyword);
    size_t row = search(pseudos, sizeof *pseudos, pseudo_count, keyword);
    return (Mnemonic){op < OP_COUNT ? op : OP_ILLEGAL, row < pseudo_count ? row + 1 : 0};
}

Mnemonic mnemonic_find(Span name) {
    Keyword keyword;
    keyword_from(&keyword, name);
    return mnemonic_search(&keyword);
}

static const Pseudo *first_pseudo(Mnemonic mnemonic) {
    return mnemonic.pseudo ? &pseudos[mnemonic.pseudo - 1]
                           : pseudos_of_class(isa_ops[mnemonic.op].kind);
}

static const Pseudo *next_pseudo(const Pseudo *row) {
    return row[1].meaning && keyword_is(&row->mnemonic, &row[1].mnemonic) ? row + 1 : NULL;
}

bool forms_next_pseudo(Forms *forms) {
    forms->pseudo = forms->pseudo ? next_pseudo(forms->pseudo) : first_pseudo(forms->mnemonic);
    if (!forms->pseudo)
        return false;
    forms->operands = forms->pseudo->operands;
    forms->op = forms->pseudo->op ? forms->pseudo->op : forms->mnemonic.op;
    return true;
}

static bool starts_new_name(unsigned row) {
    return !(row && next_pseudo(&pseudos[row - 1])) && !mnemonic_search(&pseudos[row].mnemonic).op;
}

const char *asm_next_mnemonic(size_t *cursor) {
    if (++*cursor < OP_COUNT)
        return isa_ops[*cursor].mnemonic;
    for (; pseudos[*cursor - OP_COUNT].meaning; ++*cursor)
        if (starts_new_name(*cursor - OP_COUNT))
            return pseudos[*cursor - OP_COUNT].mnemonic.text;
    --*cursor;
    return NULL;
}

bool asm_is_mnemonic(const char *word, size_t length) {
    return mnemonic_exists(mnemonic_find((Span){word, length})) ||
           compressed_exists((Span){word, length});
}
