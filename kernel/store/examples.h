// The files of examples/, built into the image.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define EXAMPLES_FOLDER "examples/"

typedef struct Example {
    const char *name; // without the folder; NULL ends the table
    size_t size;
    const uint8_t *packed;
} Example;

extern const Example examples[];

// Copies text that the example is known to have.
void example_read(const Example *example, size_t position, uint8_t *bytes, size_t size);
