// Unpacks the built-in examples. mk/examples.py packs them, and generates `examples` and `pairs`:
// a packed byte stands for the two in its row of `pairs`, or for itself if that row is zero.
#include "kernel/store/examples.h"

#include "build/examples.inc"

typedef struct Reader {
    size_t skip; // bytes still to pass over
    uint8_t *next, *end;
} Reader;

static void unpack(Reader *reader, uint8_t code) {
    for (; pairs[code][0] != 0; code = pairs[code][1])
        unpack(reader, pairs[code][0]);
    if (reader->skip != 0)
        reader->skip--;
    else if (reader->next < reader->end)
        *reader->next++ = code;
}

void example_read(const Example *example, size_t position, uint8_t *bytes, size_t size) {
    Reader reader = {position, bytes, bytes + size};
    for (const uint8_t *code = example->packed; reader.next < reader.end; code++)
        unpack(&reader, *code);
}
