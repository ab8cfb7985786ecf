// An assembled program, as the board exports it, and the file formats that are made from it.
#pragma once

#include "tools/link/link.h"

typedef struct Segment {
    uint32_t address, size;
    uint8_t *bytes;
} Segment;

typedef struct Image {
    uint32_t entry;
    bool compressed;
    bool short_words; // the machine's words have 16 bits
    Segment text;
    Segment *data; // by address; data that lies far apart makes several
    size_t data_count;
} Image;

// Returns 0 or an ExitStatus.
int image_fetch(Link *link, Image *image);
void image_free(Image *image);

// Gaps between segments become zeros. False if they are too large for that.
bool format_bin(Text *out, const Segment *segments, size_t count);
bool format_hex(Text *out, const Segment *segments, size_t count);
bool format_short_hex(Text *out, const Segment *segments, size_t count);
bool format_ihex(Text *out, const Segment *segments, size_t count);

// The board's program as an ELF file, with symbols and DWARF. Returns 0 or an ExitStatus.
int elf_fetch(Link *link, Text *out);

enum { IHEX_DATA = 0, IHEX_END = 1, IHEX_UPPER_ADDRESS = 4 };
void ihex_record(Text *out, uint8_t type, uint16_t address, const uint8_t *bytes, uint8_t size);
