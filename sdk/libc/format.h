// What printf and scanf share: the size of an argument, as in %hhd, %ld and %Lf.
#pragma once

#include <stdint.h>

// SIZE_LONG is a double to scanf, and the same as SIZE_INT everywhere else.
typedef enum { SIZE_CHAR, SIZE_SHORT, SIZE_INT, SIZE_LONG, SIZE_LONG_LONG } Size;

static inline Size read_size(const char **format) {
    for (Size size = SIZE_INT;; ++*format) {
        char letter = **format;
        if (letter == 'h')
            size = size == SIZE_INT ? SIZE_SHORT : SIZE_CHAR;
        else if (letter == 'l')
            size = size == SIZE_INT ? SIZE_LONG : SIZE_LONG_LONG;
        else if (letter == 'j' || letter == 'L' || letter == 'q')
            size = SIZE_LONG_LONG;
        else if (letter != 'z' && letter != 't')
            return size;
    }
}

static inline int read_count(const char **format) {
    unsigned count = 0;
    for (; **format >= '0' && **format <= '9'; ++*format)
        count = count * 10 + **format - '0';
    return count & INT32_MAX;
}

static inline void store_integer(void *place, Size size, uint64_t value) {
    if (size == SIZE_CHAR)
        *(uint8_t *)place = value;
    else if (size == SIZE_SHORT)
        *(uint16_t *)place = value;
    else if (size == SIZE_LONG_LONG)
        *(uint64_t *)place = value;
    else
        *(uint32_t *)place = value;
}

// The body of a function whose variable arguments follow `format`.
#define RETURN_WITH_ARGUMENTS(call)                                                                \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    int result = call;                                                                             \
    va_end(arguments);                                                                             \
    return result
