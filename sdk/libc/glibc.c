// What the macros in glibc's and newlib's headers call, so that code compiled against them links.
#include "sdk/libc/system.h"

#include <ctype.h>
#include <errno.h>

int *__errno_location(void) {
    return &errno;
}
ALIAS(__errno, __errno_location);

// glibc's tables are indexed from -128 to 255. They are filled on first use.
enum { BELOW_ZERO = 128, TABLE_SIZE = BELOW_ZERO + 256 };

const uint16_t **__ctype_b_loc(void) {
    // In the order of glibc's bits, which start at bit 8 and wrap round.
    static int (*const classes[])(int) = {isupper, islower, isalpha, isdigit, isxdigit, isspace,
                                          isprint, isgraph, isblank, iscntrl, ispunct,  isalnum};
    static uint16_t table[TABLE_SIZE];
    static const uint16_t *zero;
    for (int character = 0; !zero && character < 128; character++)
        for (unsigned bit = 0; bit < sizeof classes / sizeof *classes; bit++)
            if (classes[bit](character))
                table[BELOW_ZERO + character] |= 1 << (bit + 8) % 16;
    zero = table + BELOW_ZERO;
    return &zero;
}

static const int32_t **case_table(int32_t *table, const int32_t **zero, int (*convert)(int)) {
    for (int character = -BELOW_ZERO; !*zero && character < 256; character++)
        table[BELOW_ZERO + character] = character < 0 ? character : convert(character);
    *zero = table + BELOW_ZERO;
    return zero;
}

const int32_t **__ctype_toupper_loc(void) {
    static int32_t table[TABLE_SIZE];
    static const int32_t *zero;
    return case_table(table, &zero, toupper);
}

const int32_t **__ctype_tolower_loc(void) {
    static int32_t table[TABLE_SIZE];
    static const int32_t *zero;
    return case_table(table, &zero, tolower);
}
