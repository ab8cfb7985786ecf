// The encodings that all of DWARF's sections share.
#include "tools/export/dwarf.h"

#include "kernel/lib/bytes.h"

#include <string.h>

void dwarf_fixed(Text *out, uint32_t value, unsigned size) {
    uint8_t bytes[4];
    put_le32(bytes, value);
    text_add(out, bytes, size);
}

// LEB128 has seven bits a byte, the lowest first. The top bit says that more follow.
void dwarf_unsigned(Text *out, uint32_t value) {
    for (; value > 0x7f; value >>= 7)
        dwarf_fixed(out, value | 0x80, 1);
    dwarf_fixed(out, value, 1);
}

void dwarf_signed(Text *out, int32_t value) {
    for (; value < -0x40 || value > 0x3f; value >>= 7)
        dwarf_fixed(out, value | 0x80, 1);
    dwarf_fixed(out, value & 0x7f, 1);
}

void dwarf_string(Text *out, const char *string) {
    text_add(out, string, strlen(string) + 1);
}

size_t dwarf_begin_length(Text *out) {
    dwarf_fixed(out, 0, 4);
    return out->size;
}

void dwarf_end_length(Text *out, size_t at) {
    put_le32((uint8_t *)out->bytes + at - 4, out->size - at);
}
