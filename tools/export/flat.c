// The formats that hold bytes and nothing else.
#include "tools/export/image.h"

#include "kernel/lib/bytes.h"
#include "tools/system.h"

bool format_bin(Text *out, const Segment *segments, size_t count) {
    size_t start = out->size;
    for (size_t i = 0; i < count; i++) {
        size_t offset = segments[i].address - segments[0].address;
        if (offset > LIMIT_HOST_FILE_BYTES)
            return false;
        text_pad(out, start + offset);
        text_add(out, segments[i].bytes, segments[i].size);
    }
    return true;
}

static bool hex_words(Text *out, const Segment *segments, size_t count, size_t word_size) {
    Text flat = {0};
    bool fits = format_bin(&flat, segments, count);
    text_add(&flat, "\0\0\0", -flat.size % word_size);
    for (size_t offset = 0; offset < flat.size; offset += word_size) {
        const uint8_t *word = (const uint8_t *)flat.bytes + offset;
        text_print(out, "%0*x\n", 2 * (int)word_size,
                   word_size == 4 ? get_le32(word) : get_le16(word));
    }
    text_free(&flat);
    return fits;
}

bool format_hex(Text *out, const Segment *segments, size_t count) {
    return hex_words(out, segments, count, 4);
}

bool format_short_hex(Text *out, const Segment *segments, size_t count) {
    return hex_words(out, segments, count, 2);
}

void ihex_record(Text *out, uint8_t type, uint16_t address, const uint8_t *bytes, uint8_t size) {
    uint8_t sum = size + (address >> 8) + address + type;
    text_print(out, ":%02X%04X%02X", size, address, type);
    for (size_t i = 0; i < size; i++) {
        text_print(out, "%02X", bytes[i]);
        sum += bytes[i];
    }
    text_print(out, "%02X\n", (uint8_t)-sum);
}

// Records are aligned, so that none crosses a 64 KiB boundary.
static void add_ihex_segment(Text *out, const Segment *segment) {
    enum { RECORD_BYTES = 16 };
    for (uint32_t offset = 0, size; offset < segment->size; offset += size) {
        uint32_t address = segment->address + offset;
        size = MIN_OF(RECORD_BYTES - address % RECORD_BYTES, segment->size - offset);
        if (offset == 0 || (uint16_t)address == 0)
            ihex_record(out, IHEX_UPPER_ADDRESS, 0, (uint8_t[]){address >> 24, address >> 16}, 2);
        ihex_record(out, IHEX_DATA, address, segment->bytes + offset, size);
    }
}

bool format_ihex(Text *out, const Segment *segments, size_t count) {
    for (size_t i = 0; i < count; i++)
        add_ihex_segment(out, &segments[i]);
    ihex_record(out, IHEX_END, 0, NULL, 0);
    return true;
}
