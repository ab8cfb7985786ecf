// The commonest arithmetic on the host's own floating-point unit, where rvbox runs as a program.
//
// C gives the same results as RISC-V for ordinary numbers rounded to nearest, but not the flags.
// An ordinary result can raise only one flag, inexact. Nearly every program raises that at once and
// never clears it, so there is then nothing to find out. Until it does, exactness is checked where
// that is cheap, and the rest is left to the software.
#include "apps/vm/fpu/decode.h"

#include <float.h>
#include <math.h>
#include <string.h>

FPU_INLINE float single_at(const Guest *guest, uint32_t word, Field field) {
    uint32_t bits = (uint32_t)operand(SINGLE, guest, word, field);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

FPU_INLINE double double_at(const Guest *guest, uint32_t word, Field field) {
    double value;
    memcpy(&value, &guest->f[field_of(word, field)], sizeof value);
    return value;
}

// The smallest normal number is left out, since it may have been rounded up from below.
FPU_INLINE bool single_result(Guest *guest, uint32_t word, float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return fabsf(value) > FLT_MIN && fabsf(value) <= FLT_MAX
               ? float_result(SINGLE, guest, word, bits)
               : fpu_execute_soft(guest, word);
}

FPU_INLINE bool double_result(Guest *guest, uint32_t word, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return fabs(value) > DBL_MIN && fabs(value) <= DBL_MAX ? float_result(DOUBLE, guest, word, bits)
                                                           : fpu_execute_soft(guest, word);
}

// If a sum was rounded, taking the larger operand from it does not give the other one.
FPU_INLINE bool is_exact_sum(double a, double b, double sum) {
    return sum - a == b && sum - b == a;
}

// A product of two singles is exact as a double, so a single's a * b + c is a sum of two doubles.
// Rounding that twice is only wrong if the first rounding ends halfway between two singles.
FPU_INLINE bool single_from_sum(Guest *guest, uint32_t word, double a, double b) {
    enum { EXTRA_BITS = DBL_MANT_DIG - FLT_MANT_DIG };
    double sum = a + b;
    uint64_t bits;
    memcpy(&bits, &sum, sizeof bits);
    uint32_t extra = bits & ((1u << EXTRA_BITS) - 1);
    bool is_known = guest->csr.fflags & FLAG_INEXACT ? extra != 1u << (EXTRA_BITS - 1)
                                                     : extra == 0 && is_exact_sum(a, b, sum);
    return is_known && fabs(sum) <= FLT_MAX ? single_result(guest, word, (float)sum)
                                            : fpu_execute_soft(guest, word);
}

FPU_INLINE double signed_by(uint32_t negates, double value) {
    return negates ? -value : value;
}

FPU_INLINE bool execute_single(Guest *guest, uint32_t word) {
    float a = single_at(guest, word, FIELD_RS1), b = single_at(guest, word, FIELD_RS2);
    bool inexact = guest->csr.fflags & FLAG_INEXACT;
    if (!(word & WORD_NOT_FUSED))
        return single_from_sum(
            guest, word, signed_by(word & WORD_NEGATE_PRODUCT, (double)a * b),
            signed_by(word & WORD_NEGATE_ADDEND, single_at(guest, word, FIELD_RS3)));
    Function function = word >> 27;
    if (function == FUNCTION_MULTIPLY && inexact)
        return single_result(guest, word, a * b);
    if (function <= FUNCTION_SUBTRACT && inexact)
        return single_result(guest, word, function == FUNCTION_ADD ? a + b : a - b);
    if (function <= FUNCTION_SUBTRACT)
        return single_from_sum(guest, word, a, signed_by(function, b));
    if (function == FUNCTION_MULTIPLY)
        return single_from_sum(guest, word, (double)a * b, 0);
    if (function == FUNCTION_DIVIDE && inexact && b != 0)
        return single_result(guest, word, a / b);
    if (function == FUNCTION_ROOT && inexact && a > 0)
        return single_result(guest, word, sqrtf(a));
    return fpu_execute_soft(guest, word);
}

FPU_INLINE bool execute_double(Guest *guest, uint32_t word) {
    double a = double_at(guest, word, FIELD_RS1), b = double_at(guest, word, FIELD_RS2);
    bool inexact = guest->csr.fflags & FLAG_INEXACT, is_fused = !(word & WORD_NOT_FUSED);
    Function function = word >> 27;
    if (!is_fused && function <= FUNCTION_SUBTRACT) {
        b = signed_by(function, b);
        if (inexact || is_exact_sum(a, b, a + b))
            return double_result(guest, word, a + b);
    } else if (inexact) {
        if (is_fused)
            return double_result(
                guest, word,
                fma(signed_by(word & WORD_NEGATE_PRODUCT, a), b,
                    signed_by(word & WORD_NEGATE_ADDEND, double_at(guest, word, FIELD_RS3))));
        if (function == FUNCTION_MULTIPLY)
            return double_result(guest, word, a * b);
        if (function == FUNCTION_DIVIDE && b != 0)
            return double_result(guest, word, a / b);
        if (function == FUNCTION_ROOT && a > 0)
            return double_result(guest, word, sqrt(a));
    }
    return fpu_execute_soft(guest, word);
}

// A processor that works with more precision than it stores would round twice.
bool fpu_execute_on_host(Guest *guest, uint32_t word) {
    if (FLT_EVAL_METHOD != 0 || rounding_of(guest, word) != ROUND_EVEN)
        return fpu_execute_soft(guest, word);
    return word & WORD_DOUBLE ? execute_double(guest, word) : execute_single(guest, word);
}
