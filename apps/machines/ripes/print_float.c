// Ripes's PrintFloat, which is C's %g of the float whose bits are in a0. It is made from the exact
// digits that apps/vm/fpu gives, so that no board needs printf's code for doubles.
#include "apps/machines/services/handlers.h"

#include <stdlib.h>
#include <string.h>

enum { DIGITS = 6, LOWEST_PLAIN_EXPONENT = -4 };

#define SIGN_BIT 0x80000000u
#define INFINITE 0x7f800000u

// The value is digits[0].digits[1]... times ten to the exponent.
typedef struct Decimal {
    char digits[FPU_TEXT_SIZE];
    int count, exponent;
} Decimal;

// A finite single that is above 0, as a double.
static uint64_t widen(uint32_t single) {
    enum { FRACTION_BITS = 23, REBIAS = 1023 - 127 };
    int shift = MAX_OF(__builtin_clz(single) - (31 - FRACTION_BITS), 0); // if it is subnormal
    return ((uint64_t)single << shift << (52 - FRACTION_BITS)) + ((uint64_t)(REBIAS - shift) << 52);
}

// From "0.0125", "125.0" or "1.25E-7".
static Decimal decimal_of(const char *text) {
    Decimal decimal = {.exponent = (int)strcspn(text, ".") - 1};
    for (; *text && *text != 'E'; text++) {
        if (*text == '0' && decimal.count == 0)
            decimal.exponent--;
        else if (*text != '.')
            decimal.digits[decimal.count++] = *text;
    }
    if (*text)
        decimal.exponent += (int)strtol(text + 1, NULL, 10);
    return decimal;
}

static void trim_zeros(Decimal *decimal) {
    while (decimal->digits[decimal->count - 1] == '0')
        decimal->count--;
}

// To nearest, and a tie to even.
static void round_off(Decimal *decimal) {
    trim_zeros(decimal);
    if (decimal->count <= DIGITS)
        return;
    char next = decimal->digits[DIGITS];
    bool is_tie = next == '5' && decimal->count == DIGITS + 1;
    bool up = is_tie ? decimal->digits[DIGITS - 1] % 2 : next >= '5';
    decimal->count = DIGITS;
    while (up && decimal->count && decimal->digits[decimal->count - 1] == '9')
        decimal->count--;
    if (decimal->count == 0)
        *decimal = (Decimal){"1", 1, decimal->exponent + 1};
    else if (up)
        decimal->digits[decimal->count - 1]++;
    trim_zeros(decimal);
}

// `whole` digits come before the point; it may be 0 or less.
static void print_digits(Guest *guest, const Decimal *decimal, int whole) {
    for (int i = MIN_OF(whole - 1, 0); i < MAX_OF(decimal->count, whole); i++) {
        if (i == whole)
            output_text(guest, ".");
        services_put(guest, i >= 0 && i < decimal->count ? &decimal->digits[i] : "0", 1);
    }
}

static void print_magnitude(Guest *guest, uint32_t magnitude) {
    char text[FPU_TEXT_SIZE + 1];
    text[fpu_format_double(text, widen(magnitude))] = '\0';
    Decimal decimal = decimal_of(text);
    round_off(&decimal);
    bool is_plain = decimal.exponent >= LOWEST_PLAIN_EXPONENT && decimal.exponent < DIGITS;
    print_digits(guest, &decimal, is_plain ? decimal.exponent + 1 : 1);
    if (!is_plain)
        output_in_base(guest, decimal.exponent < 0 ? "e-" : "e+", (uint32_t)abs(decimal.exponent),
                       "0123456789", 2);
}

bool serve_ripes_print_float(Guest *guest, const uint32_t *arg) {
    uint32_t magnitude = arg[0] & ~SIGN_BIT;
    if (arg[0] & SIGN_BIT && magnitude <= INFINITE)
        output_text(guest, "-");
    if (magnitude >= INFINITE)
        output_text(guest, magnitude == INFINITE ? "inf" : "nan");
    else if (magnitude == 0)
        output_text(guest, "0");
    else
        print_magnitude(guest, magnitude);
    return true;
}
