// The display as a picture: from the board, and to and from a PNG file.
#pragma once

#include "tools/link/link.h"

enum { PIXEL_SIZE = 3 };

typedef struct Picture {
    uint32_t width, height;
    uint8_t *pixels; // red, green and blue, row by row from the top; the caller frees them
} Picture;

// These two return 0 or an ExitStatus.
int bitmap_fetch(Link *link, Picture *picture);
int bitmap_save(Link *link, const char *path);

// Returns NULL, or what is wrong with the file.
const char *picture_from_png(Picture *picture, const Text *file);

// False if they are the same. Otherwise adds a sentence that says how they differ to `out`.
bool pictures_differ(const Picture *expected, const Picture *actual, Text *out);
