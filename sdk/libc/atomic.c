// What compilers call for atomic operations when the program was built without the A extension. A
// guest has one thread, so these are plain reads and writes. The memory-order arguments are
// ignored.
#include <stdbool.h>
#include <stdint.h>

// Compilers reserve the real names, so each function gets its own by a label.
#define FUNCTION(Result, name, size, ...)                                                          \
    Result name##size(__VA_ARGS__) __asm__("__atomic_" #name "_" #size);                           \
    Result name##size(__VA_ARGS__)

#define UPDATE(name, size, result)                                                                 \
    FUNCTION(Value##size, name, size, Value##size *place, Value##size operand) {                   \
        Value##size old = *place;                                                                  \
        *place = (result);                                                                         \
        return old;                                                                                \
    }

#define ATOMICS(size, Type)                                                                        \
    typedef Type Value##size;                                                                      \
    FUNCTION(Value##size, load, size, const Value##size *place) {                                  \
        return *place;                                                                             \
    }                                                                                              \
    FUNCTION(bool, compare_exchange, size, Value##size *place, Value##size *expected,              \
             Value##size wanted) {                                                                 \
        bool matches = *place == *expected;                                                        \
        *expected = *place;                                                                        \
        if (matches)                                                                               \
            *place = wanted;                                                                       \
        return matches;                                                                            \
    }                                                                                              \
    UPDATE(store, size, operand)                                                                   \
    UPDATE(exchange, size, operand)                                                                \
    UPDATE(fetch_add, size, old + operand)                                                         \
    UPDATE(fetch_sub, size, old - operand)                                                         \
    UPDATE(fetch_and, size, (old & operand))                                                       \
    UPDATE(fetch_or, size, old | operand)                                                          \
    UPDATE(fetch_xor, size, old ^ operand)

ATOMICS(1, uint8_t)
ATOMICS(2, uint16_t)
ATOMICS(4, uint32_t)
ATOMICS(8, uint64_t)
