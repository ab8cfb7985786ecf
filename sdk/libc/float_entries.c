// The entries of the functions that take or give floating point. The library passes such values in
// floating-point registers (ilp32d), but a program may pass doubles (ilp32f), or floats too
// (ilp32), in integer registers. So a program's call of `sin` is linked to `entry_sin`, which goes
// straight on to `sin`, or through `soft_sin`, which moves the values across.
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

// Two bytes, which apps/asm/libc/convention.c sets: whether the program passes floats, and doubles,
// in floating-point registers. They lie among the code, where a stray store cannot change them.
__asm__(".pushsection .text.__float_registers, \"ax\"\n"
        ".globl __float_registers\n"
        "__float_registers: .byte 1, 1, 0, 0\n"
        ".popsection");

#define FLAG_OF_float "__float_registers"
#define FLAG_OF_double "__float_registers + 1"

// C cannot pass on arguments without knowing where they are, so this much is assembly.
#define ENTRY(name, Real)                                                                          \
    __asm__(".pushsection .text.entry_" #name ", \"ax\"\n"                                         \
            ".globl entry_" #name "\n"                                                             \
            "entry_" #name ": lbu t1, " FLAG_OF_##Real "\n"                                        \
                                                       "beqz t1, 1f\n"                             \
                                                       "tail " #name "\n"                          \
                                                       "1: tail soft_" #name "\n"                  \
                                                       ".popsection");

// The calling convention treats a union as an integer.
typedef union {
    float value;
    uint32_t bits;
} soft_float;

typedef union {
    double value;
    uint64_t bits;
} soft_double;

// `parameters` and `arguments` are lists in brackets.
#define GIVES_REAL(name, Real, parameters, arguments)                                              \
    ENTRY(name, Real)                                                                              \
    soft_##Real soft_##name parameters {                                                           \
        return (soft_##Real){(name)arguments}; /* NOLINT(bugprone-macro-parentheses) */            \
    }

#define GIVES(Result, name, Real)                                                                  \
    ENTRY(name, Real)                                                                              \
    Result(name)(Real);                                                                            \
    Result soft_##name(soft_##Real a) {                                                            \
        return (name)(a.value);                                                                    \
    }

#define TAKES(Argument, name, Real)                                                                \
    Real name(Argument);                                                                           \
    GIVES_REAL(name, Real, (Argument a), (a))

#define ONE(name, Real) GIVES_REAL(name, Real, (soft_##Real a), (a.value))
#define TWO(name, Real) GIVES_REAL(name, Real, (soft_##Real a, soft_##Real b), (a.value, b.value))
#define THREE(name, Real)                                                                          \
    GIVES_REAL(name, Real, (soft_##Real a, soft_##Real b, soft_##Real c),                          \
               (a.value, b.value, c.value))
#define WITH_INT(name, Real) GIVES_REAL(name, Real, (soft_##Real a, int b), (a.value, b))
#define WITH_POINTER(name, Real) GIVES_REAL(name, Real, (soft_##Real a, void *b), (a.value, b))
#define REMQUO(name, Real)                                                                         \
    GIVES_REAL(name, Real, (soft_##Real a, soft_##Real b, int *c), (a.value, b.value, c))
#define TO_INT(name, Real) GIVES(int, name, Real)
#define TO_LONG(name, Real) GIVES(long, name, Real)
#define TO_LONG_LONG(name, Real) GIVES(long long, name, Real)
#define SINE_AND_COSINE(name, Real)                                                                \
    ENTRY(name, Real)                                                                              \
    void soft_##name(soft_##Real a, void *sine, void *cosine) {                                    \
        name(a.value, sine, cosine);                                                               \
    }

// sin and sinf, for example.
#define BOTH(SHAPE, name) SHAPE(name, double) SHAPE(name##f, float)

// clang-format off
BOTH(ONE, sin) BOTH(ONE, cos) BOTH(ONE, tan) BOTH(ONE, asin) BOTH(ONE, acos) BOTH(ONE, atan)
BOTH(ONE, sinh) BOTH(ONE, cosh) BOTH(ONE, tanh) BOTH(ONE, asinh) BOTH(ONE, acosh) BOTH(ONE, atanh)
BOTH(ONE, exp) BOTH(ONE, exp2) BOTH(ONE, expm1) BOTH(ONE, sqrt) BOTH(ONE, cbrt)
BOTH(ONE, log) BOTH(ONE, log2) BOTH(ONE, log10) BOTH(ONE, log1p) BOTH(ONE, logb)
BOTH(ONE, floor) BOTH(ONE, ceil) BOTH(ONE, round) BOTH(ONE, trunc) BOTH(ONE, rint)
BOTH(ONE, nearbyint) BOTH(ONE, fabs) BOTH(ONE, erf) BOTH(ONE, erfc) BOTH(ONE, tgamma)
BOTH(ONE, lgamma)
BOTH(TWO, pow) BOTH(TWO, atan2) BOTH(TWO, hypot) BOTH(TWO, fmod) BOTH(TWO, remainder)
BOTH(TWO, fmin) BOTH(TWO, fmax) BOTH(TWO, fdim) BOTH(TWO, copysign) BOTH(TWO, nextafter)
BOTH(THREE, fma) BOTH(WITH_INT, ldexp) BOTH(WITH_INT, scalbn) BOTH(WITH_INT, scalbln)
BOTH(WITH_POINTER, frexp) BOTH(WITH_POINTER, modf) BOTH(SINE_AND_COSINE, sincos)
BOTH(TO_INT, ilogb) BOTH(TO_INT, isnan) BOTH(TO_INT, isinf) BOTH(TO_INT, finite)
BOTH(TO_LONG, lround) BOTH(TO_LONG, lrint) BOTH(TO_LONG_LONG, llround) BOTH(TO_LONG_LONG, llrint)
BOTH(REMQUO, remquo) BOTH(TO_INT, __issignaling)
TO_INT(__fpclassifyd, double) TO_INT(__fpclassifyf, float)

GIVES_REAL(strtod, double, (const char *text, char **end), (text, end))
GIVES_REAL(strtof, float, (const char *text, char **end), (text, end))
GIVES_REAL(atof, double, (const char *text), (text))
GIVES_REAL(difftime, double, (time_t a, time_t b), (a, b))
GIVES_REAL(drand48, double, (void), ())
TAKES(const char *, nan, double)

// SysY
float getfloat(void);
void putfloat(float value);
GIVES_REAL(getfloat, float, (void), ())
ENTRY(putfloat, float)
void soft_putfloat(soft_float a) { putfloat(a.value); }

// libgcc
TO_LONG_LONG(__fixdfdi, double) TO_LONG_LONG(__fixunsdfdi, double)
TO_LONG_LONG(__fixsfdi, float) TO_LONG_LONG(__fixunssfdi, float)
TAKES(int64_t, __floatdidf, double) TAKES(uint64_t, __floatundidf, double)
TAKES(int64_t, __floatdisf, float) TAKES(uint64_t, __floatundisf, float)
TAKES(long double, __trunctfdf2, double) TAKES(long double, __trunctfsf2, float)
GIVES(long double, __extenddftf2, double) GIVES(long double, __extendsftf2, float)
GIVES(uint64_t, __extendsfdf2, float) TAKES(uint64_t, __truncdfsf2, float)
double __powidf2(double a, int b);
float __powisf2(float a, int b);
WITH_INT(__powidf2, double) WITH_INT(__powisf2, float)
    // clang-format on
