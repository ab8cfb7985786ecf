// Fetches the display from the board, and saves it with libpng.
#include "tools/export/bitmap.h"

#include "kernel/lib/bytes.h"
#include "tools/outputs.h"
#include "tools/remote.h"
#include "tools/system.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER_SIZE = 16, PIXEL_SIZE = 3, MAX_SIDE = 4096 };

// What `bitmap data` sends: a grid of units, each drawn as a block of pixels.
typedef struct Grid {
    uint64_t columns, rows, unit_width, unit_height;
    const uint8_t *units;
} Grid;

static bool decode(const Text *reply, Grid *grid) {
    const uint8_t *bytes = (const uint8_t *)reply->bytes;
    if (reply->size < HEADER_SIZE)
        return false;
    *grid = (Grid){get_le32(bytes), get_le32(bytes + 4), get_le32(bytes + 8), get_le32(bytes + 12),
                   bytes + HEADER_SIZE};
    return grid->columns * grid->unit_width - 1 < MAX_SIDE &&
           grid->rows * grid->unit_height - 1 < MAX_SIDE &&
           reply->size == HEADER_SIZE + grid->columns * grid->rows * PIXEL_SIZE;
}

static int write_png(const Grid *grid, const char *path) {
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = grid->columns * grid->unit_width,
                       .height = grid->rows * grid->unit_height,
                       .format = PNG_FORMAT_RGB};
    Text pixels = {0};
    for (uint32_t y = 0; y < image.height; y++)
        for (uint32_t x = 0; x < image.width; x++) {
            size_t unit = y / grid->unit_height * grid->columns + x / grid->unit_width;
            text_add(&pixels, grid->units + unit * PIXEL_SIZE, PIXEL_SIZE);
        }
    Text file = {.size = PNG_IMAGE_PNG_SIZE_MAX(image)};
    file.bytes = allocated(malloc(file.size));
    int status = png_image_write_to_memory(&image, file.bytes, &file.size, 0, pixels.bytes, 0, NULL)
                     ? output_save(path, &file)
                     : complain("cannot make %s: %s", path, image.message);
    text_free(&pixels);
    text_free(&file);
    return status;
}

int bitmap_save(Link *link, const char *path) {
    Text reply = {0};
    Grid grid;
    int status = remote_fetch(link, &reply, "bitmap data");
    if (!status)
        status = decode(&reply, &grid) ? write_png(&grid, path)
                                       : complain("the board sent a malformed bitmap");
    text_free(&reply);
    return status;
}
