// Fetches the display from the board, and reads, writes and compares pictures.
#include "tools/export/bitmap.h"

#include "kernel/lib/bytes.h"
#include "tools/outputs.h"
#include "tools/remote.h"
#include "tools/system.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER_SIZE = 16, MAX_SIDE = 4096 };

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

static Picture draw(const Grid *grid) {
    Picture picture = {grid->columns * grid->unit_width, grid->rows * grid->unit_height, NULL};
    uint8_t *next = allocated(malloc((size_t)picture.width * picture.height * PIXEL_SIZE));
    picture.pixels = next;
    for (uint32_t y = 0; y < picture.height; y++)
        for (uint32_t x = 0; x < picture.width; x++, next += PIXEL_SIZE) {
            size_t unit = y / grid->unit_height * grid->columns + x / grid->unit_width;
            memcpy(next, grid->units + unit * PIXEL_SIZE, PIXEL_SIZE);
        }
    return picture;
}

int bitmap_fetch(Link *link, Picture *picture) {
    Text reply = {0};
    Grid grid;
    *picture = (Picture){0};
    int status = remote_fetch(link, &reply, "bitmap data");
    if (!status && decode(&reply, &grid))
        *picture = draw(&grid);
    else if (!status)
        status = complain("the board sent a malformed bitmap");
    text_free(&reply);
    return status;
}

static int write_png(const Picture *picture, const char *path) {
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = picture->width,
                       .height = picture->height,
                       .format = PNG_FORMAT_RGB};
    Text file = {0};
    text_pad(&file, PNG_IMAGE_PNG_SIZE_MAX(image));
    int status =
        png_image_write_to_memory(&image, file.bytes, &file.size, 0, picture->pixels, 0, NULL)
            ? output_save(path, &file)
            : complain("cannot make %s: %s", path, image.message);
    text_free(&file);
    return status;
}

int bitmap_save(Link *link, const char *path) {
    Picture picture;
    int status = bitmap_fetch(link, &picture);
    if (!status)
        status = write_png(&picture, path);
    free(picture.pixels);
    return status;
}

const char *picture_from_png(Picture *picture, const Text *file) {
    png_image image = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_memory(&image, file->bytes, file->size))
        return "not a PNG picture";
    if (image.width > MAX_SIDE || image.height > MAX_SIDE) {
        png_image_free(&image);
        return "a picture's side is past the limit of 4096 pixels";
    }
    image.format = PNG_FORMAT_RGB;
    *picture = (Picture){image.width, image.height, allocated(calloc(1, PNG_IMAGE_SIZE(image)))};
    return png_image_finish_read(&image, NULL, picture->pixels, 0, NULL) ? NULL
                                                                         : "a damaged PNG picture";
}

static uint32_t colour_at(const Picture *picture, size_t index) {
    const uint8_t *pixel = picture->pixels + index * PIXEL_SIZE;
    return pixel[0] << 16 | pixel[1] << 8 | pixel[2];
}

bool pictures_differ(const Picture *expected, const Picture *actual, Text *out) {
    if (expected->width != actual->width || expected->height != actual->height) {
        text_print(out, "the picture is %ux%u, expected %ux%u", actual->width, actual->height,
                   expected->width, expected->height);
        return true;
    }
    size_t first = 0, count = 0;
    for (size_t i = 0; i < (size_t)actual->width * actual->height; i++)
        if (colour_at(expected, i) != colour_at(actual, i) && count++ == 0)
            first = i;
    if (count)
        text_print(
            out,
            "the picture differs in %zu pixel%s; at x %zu, y %zu it is 0x%06x, expected 0x%06x",
            count, count == 1 ? "" : "s", first % actual->width, first / actual->width,
            colour_at(actual, first), colour_at(expected, first));
    return count;
}
