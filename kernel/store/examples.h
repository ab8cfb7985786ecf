// The files of examples/, built into the image.
#pragma once

#include <stddef.h>

#define EXAMPLES_FOLDER "examples/"

typedef struct Example {
    const char *name; // without the folder; NULL ends the table
    size_t size;
    const unsigned char *bytes;
} Example;

extern const Example examples[];
