// UTF-8 as RFC 3629 has it: no overlong forms, no surrogates, nothing above U+10FFFF.
#include "kernel/lib/utf8.h"

static size_t encoded_size(uint32_t code) {
    if (code < 0x800)
        return code < 0x80 ? 1 : 2;
    return code < 0x10000 ? 3 : 4;
}

size_t utf8_size(uint8_t first) {
    if (first < 0xc2 || first > 0xf4)
        return 1;
    if (first < 0xe0)
        return 2;
    return first < 0xf0 ? 3 : 4;
}

size_t utf8_decode(const void *bytes, size_t size, uint32_t *code) {
    const uint8_t *byte = bytes;
    size_t wanted = utf8_size(byte[0]), taken = 1;
    uint32_t point = byte[0] & 0x7f >> wanted;
    for (; taken < wanted && taken < size && utf8_continues(byte[taken]); taken++)
        point = point << 6 | (byte[taken] & 0x3f);
    bool is_character = point <= 0x10ffff && (point < 0xd800 || point > 0xdfff);
    bool valid = wanted > 1 && taken == wanted && encoded_size(point) == wanted && is_character;
    *code = valid ? point : byte[0];
    return valid ? wanted : 1;
}

size_t utf8_encode(uint32_t code, void *bytes) {
    static const uint8_t first_marks[] = {[1] = 0, [2] = 0xc0, [3] = 0xe0, [4] = 0xf0};
    uint8_t *byte = bytes;
    size_t size = encoded_size(code);
    for (size_t i = size - 1; i > 0; i--, code >>= 6)
        byte[i] = 0x80 | (code & 0x3f);
    byte[0] = (uint8_t)(first_marks[size] | code);
    return size;
}
