// The arithmetic of expressions, for callers that need no speed.
#include "apps/program/formula_inline.h"

bool calc_apply(Calc operation, bool wraps, int64_t *left, int64_t right) {
    return calc_apply_inline(operation, wraps, left, right);
}
