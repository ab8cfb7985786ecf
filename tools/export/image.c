// Fetches an assembled program's bytes, and joins its scattered data into segments.
#include "tools/export/image.h"

#include "kernel/lib/bytes.h"
#include "tools/remote.h"
#include "tools/system.h"

#include <stdlib.h>
#include <string.h>

enum { HEADER_SIZE = 16, CHUNK_HEADER_SIZE = 8, LARGEST_GAP = 1 << 16 };

static uint64_t end_of(const Segment *segment) {
    return (uint64_t)segment->address + segment->size;
}

static int by_address(const void *a, const void *b) {
    uint32_t first = ((const Segment *)a)->address, second = ((const Segment *)b)->address;
    return (first > second) - (first < second);
}

// The chunk's bytes stay in the reply.
static bool next_chunk(const Text *reply, size_t *offset, Segment *chunk) {
    if (reply->size < *offset + CHUNK_HEADER_SIZE)
        return false;
    uint8_t *header = (uint8_t *)reply->bytes + *offset;
    *chunk = (Segment){get_le32(header), get_le32(header + 4), header + CHUNK_HEADER_SIZE};
    *offset += CHUNK_HEADER_SIZE + (size_t)chunk->size;
    return *offset <= reply->size;
}

// Joins neighbouring ranges, and gives each of the rest zeroed bytes.
static void lay_out_data(Image *image) {
    size_t ranges = image->data_count;
    if (ranges)
        qsort(image->data, ranges, sizeof *image->data, by_address);
    image->data_count = 0;
    for (size_t i = 0; i < ranges; i++) {
        Segment *last = image->data_count ? &image->data[image->data_count - 1] : NULL;
        if (last && image->data[i].address < end_of(last) + LARGEST_GAP)
            last->size = MAX_OF(end_of(last), end_of(&image->data[i])) - last->address;
        else
            image->data[image->data_count++] = image->data[i];
    }
    for (size_t i = 0; i < image->data_count; i++)
        image->data[i].bytes = allocated(calloc(1, image->data[i].size + 1ul));
}

static void place_chunk(Image *image, const Segment *chunk) {
    for (const Segment *data = image->data; data < image->data + image->data_count; data++)
        if (chunk->address >= data->address && end_of(chunk) <= end_of(data))
            memcpy(data->bytes + (chunk->address - data->address), chunk->bytes, chunk->size);
}

static bool decode(const Text *reply, Image *image) {
    size_t data_offset = HEADER_SIZE;
    Segment chunk;
    if (!next_chunk(reply, &data_offset, &chunk))
        return false;
    const uint8_t *header = (const uint8_t *)reply->bytes;
    image->entry = get_le32(header);
    image->compressed = header[4] & 1;
    image->short_words = header[4] & 2;
    image->text = (Segment){chunk.address, chunk.size, allocated(malloc(chunk.size + 1ul))};
    memcpy(image->text.bytes, chunk.bytes, chunk.size);

    uint32_t start = get_le32(header + 8), end = get_le32(header + 12);
    if (end > start)
        *ARRAY_ADD(image->data, image->data_count) = (Segment){start, end - start, NULL};
    for (size_t offset = data_offset; next_chunk(reply, &offset, &chunk);)
        *ARRAY_ADD(image->data, image->data_count) = chunk;
    lay_out_data(image);
    for (size_t offset = data_offset; next_chunk(reply, &offset, &chunk);)
        place_chunk(image, &chunk);
    return true;
}

int image_fetch(Link *link, Image *image) {
    Text reply = {0};
    *image = (Image){0};
    int status = remote_fetch(link, &reply, "export image");
    if (!status && !decode(&reply, image))
        status = complain("the board sent a malformed program");
    text_free(&reply);
    return status;
}

void image_free(Image *image) {
    for (size_t i = 0; i < image->data_count; i++)
        free(image->data[i].bytes);
    free(image->data);
    free(image->text.bytes);
}
