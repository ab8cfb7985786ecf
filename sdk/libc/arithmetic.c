// What compilers call for arithmetic that the program's processor lacks. A guest always has the M,
// F and D extensions, so each is an instruction or two. The rest come from libgcc.
#include "sdk/libc/system.h"

// Code that calls these was compiled without the instruction, so it has the values in integer
// registers.
#define SOFT_FLOAT(mode, Real, Bits)                                                               \
    static inline Real real_##mode(Bits bits) {                                                    \
        return ((union {                                                                           \
                   Bits bits;                                                                      \
                   Real real;                                                                      \
               }){bits})                                                                           \
            .real;                                                                                 \
    }                                                                                              \
    static inline Bits bits_##mode(Real real) {                                                    \
        return ((union {                                                                           \
                   Real real;                                                                      \
                   Bits bits;                                                                      \
               }){real})                                                                           \
            .bits;                                                                                 \
    }                                                                                              \
    OPERATION(add, +, mode, Bits)                                                                  \
    OPERATION(sub, -, mode, Bits)                                                                  \
    OPERATION(mul, *, mode, Bits)                                                                  \
    OPERATION(div, /, mode, Bits)                                                                  \
    /* The result compares with 0 as a does with b, and a NaN makes the comparison false. */       \
    int __le##mode##2(Bits a, Bits b) {                                                            \
        return !(real_##mode(a) <= real_##mode(b)) - (real_##mode(a) < real_##mode(b));            \
    }                                                                                              \
    int __ge##mode##2(Bits a, Bits b) {                                                            \
        return -__le##mode##2(b, a);                                                               \
    }                                                                                              \
    int __unord##mode##2(Bits a, Bits b) {                                                         \
        return __builtin_isunordered(real_##mode(a), real_##mode(b));                              \
    }                                                                                              \
    Bits __neg##mode##2(Bits a) {                                                                  \
        return bits_##mode(-real_##mode(a));                                                       \
    }                                                                                              \
    Bits __floatsi##mode(int32_t a) {                                                              \
        return bits_##mode(a);                                                                     \
    }                                                                                              \
    Bits __floatunsi##mode(uint32_t a) {                                                           \
        return bits_##mode(a);                                                                     \
    }                                                                                              \
    int32_t __fix##mode##si(Bits a) {                                                              \
        return (int32_t)real_##mode(a);                                                            \
    }                                                                                              \
    uint32_t __fixuns##mode##si(Bits a) {                                                          \
        return (uint32_t)real_##mode(a);                                                           \
    }                                                                                              \
    ALIAS(__lt##mode##2, __le##mode##2);                                                           \
    ALIAS(__eq##mode##2, __le##mode##2);                                                           \
    ALIAS(__ne##mode##2, __le##mode##2);                                                           \
    ALIAS(__gt##mode##2, __ge##mode##2)

#define OPERATION(name, operator, mode, Bits)                                                      \
    Bits __##name##mode##3(Bits a, Bits b) {                                                       \
        return bits_##mode(real_##mode(a) operator real_##mode(b));                                \
    }

SOFT_FLOAT(sf, float, uint32_t);
SOFT_FLOAT(df, double, uint64_t);

uint64_t __extendsfdf2(float a) {
    return bits_df(a);
}

float __truncdfsf2(uint64_t a) {
    return (float)real_df(a);
}

// The library is built not to set errno in mathematics, so these are one instruction.
double sqrt(double a) {
    return __builtin_sqrt(a);
}

float sqrtf(float a) {
    return __builtin_sqrtf(a);
}

uint32_t __mulsi3(uint32_t a, uint32_t b) {
    return a * b;
}

uint64_t __muldi3(uint64_t a, uint64_t b) {
    return a * b;
}

int32_t __divsi3(int32_t a, int32_t b) {
    return a / b;
}

uint32_t __udivsi3(uint32_t a, uint32_t b) {
    return a / b;
}

int32_t __modsi3(int32_t a, int32_t b) {
    return a % b;
}

uint32_t __umodsi3(uint32_t a, uint32_t b) {
    return a % b;
}

// libgcc's 64-bit divisions take a kilobyte each, which the smallest board cannot spare four times.
uint64_t __udivdi3(uint64_t a, uint64_t b);

uint64_t __umoddi3(uint64_t a, uint64_t b) {
    return a - __udivdi3(a, b) * b;
}

static uint64_t magnitude(int64_t a) {
    return a < 0 ? -(uint64_t)a : (uint64_t)a;
}

uint64_t __divdi3(int64_t a, int64_t b) {
    uint64_t quotient = __udivdi3(magnitude(a), magnitude(b));
    return (a ^ b) < 0 ? -quotient : quotient;
}

uint64_t __moddi3(int64_t a, int64_t b) {
    return a - __divdi3(a, b) * b;
}
