// The data directives of GNU as whose formats no other tool has.
#include "apps/asm/dialects/standard/standard.h"

// Seven bits a byte, the lowest first; the top bit says that another byte follows.
bool leb128_directive(Assembler *as, int is_signed) {
    for (int64_t rest; lex_more(&as->parser);) {
        if (!parse_constant(&as->parser, INT64_MIN, INT64_MAX, &rest))
            return false;
        for (bool more = true; more;) {
            uint8_t byte = rest & 0x7f;
            rest = is_signed ? rest >> 7 : (int64_t)((uint64_t)rest >> 7);
            more = rest != (is_signed && byte & 0x40 ? -1 : 0);
            if (!section_put(as, &(uint8_t){more ? byte | 0x80 : byte}, 1))
                return false;
        }
    }
    return true;
}

// Sixteen bytes. Only a plain hexadecimal number can have more than 64 bits.
bool octa_directive(Assembler *as, int unused) {
    (void)unused;
    enum { DIGITS = 16 };
    Parser *parser = &as->parser;
    for (uint64_t halves[2]; lex_more(parser);) {
        Span text = parser->token.text;
        if (text.length > DIGITS + 2 && span_is((Span){text.start, 2}, "0x") &&
            span_digits((Span){span_end(text) - DIGITS, DIGITS}, 16, &halves[0]) &&
            span_digits(span_between(text.start + 2, span_end(text) - DIGITS), 16, &halves[1]))
            lex_next(parser);
        else if (parse_constant(parser, INT64_MIN, INT64_MAX, (int64_t *)&halves[0]))
            halves[1] = *text.start == '-' && halves[0] ? UINT64_MAX : 0;
        else
            return false;
        if (!section_put(as, halves, sizeof halves))
            return false;
    }
    return true;
}

// Rounds a double to the nearest 16-bit float with that many bits of exponent, a tie to even.
static uint16_t narrow(uint64_t bits, int exponent_bits) {
    enum { FRACTION_BITS = 52, BIAS = 1023 };
    int kept = 15 - exponent_bits, top = (1 << exponent_bits) - 1;
    int exponent = (int)(bits >> FRACTION_BITS & 0x7ff) - BIAS + top / 2;
    uint64_t fraction = bits & ((1ull << FRACTION_BITS) - 1);
    uint16_t sign = bits >> 48 & 0x8000;
    if (exponent >= top)
        return sign | top << kept | (bits << 1 > 0x7ffull << 53 ? (1 << kept) - 1 : 0); // or a NaN
    int dropped = FRACTION_BITS - kept + (exponent < 1 ? 1 - exponent : 0);
    if (dropped > FRACTION_BITS + 1)
        return sign;
    uint64_t whole = (uint64_t)(exponent < 1 ? 1 : exponent) << FRACTION_BITS | fraction;
    return sign | (whole + (1ull << (dropped - 1)) - 1 + (whole >> dropped & 1)) >> dropped;
}

bool float16_directive(Assembler *as, int exponent_bits) {
    for (uint64_t bits; lex_more(&as->parser);)
        if (!parse_float(&as->parser, true, false, &bits) ||
            !section_put(as, &(uint16_t){narrow(bits, exponent_bits)}, 2))
            return false;
    return true;
}
