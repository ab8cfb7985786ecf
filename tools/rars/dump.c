// RARS's `dump SEGMENT FORMAT FILE`.
#include "kernel/lib/bytes.h"
#include "tools/export/image.h"
#include "tools/outputs.h"
#include "tools/rars/request.h"
#include "tools/remote.h"
#include "tools/system.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK = 4096, WINDOW_WORDS = 8 }; // RARS's memory is made of blocks of that size

typedef struct Words {
    Link *link;
    const Image *image;
    Segment segment;
    bool are_text;
} Words;

static uint32_t word_at(const Words *words, size_t offset) {
    return get_le32(words->segment.bytes + offset);
}

static void dump_hex_text(Text *out, const Words *words) {
    format_hex(out, &words->segment, 1);
}

static void dump_binary(Text *out, const Words *words) {
    format_bin(out, &words->segment, 1);
}

static void dump_binary_text(Text *out, const Words *words) {
    for (size_t offset = 0; offset < words->segment.size; offset += 4) {
        for (int bit = 31; bit >= 0; bit--)
            text_add(out, word_at(words, offset) >> bit & 1 ? "1" : "0", 1);
        text_add(out, "\n", 1);
    }
}

static void dump_ascii_text(Text *out, const Words *words) {
    for (size_t offset = 0; offset < words->segment.size; offset += 4) {
        print_word(out, word_at(words, offset), NOTATION_ASCII);
        text_add(out, "\n", 1);
    }
}

// One big-endian word a record, at addresses from 0.
static void dump_intel_hex(Text *out, const Words *words) {
    for (size_t offset = 0; offset < words->segment.size; offset += 4) {
        const uint8_t *bytes = words->segment.bytes + offset;
        ihex_record(out, IHEX_DATA, offset, (uint8_t[]){bytes[3], bytes[2], bytes[1], bytes[0]}, 4);
    }
    ihex_record(out, IHEX_END, 0, NULL, 0);
}

static void dump_text_window(Text *out, const Words *words) {
    Text lines = {0};
    remote_capture(words->link, &lines, "window 0x%x %u", words->segment.address,
                   words->segment.size);
    text_print(out, "Address     Code        Basic                        Line Source\n\n");
    text_add(out, lines.bytes, lines.size);
    text_free(&lines);
}

// As in RARS, a last row that is not full is left out.
static void dump_window(Text *out, const Words *words) {
    enum { ROW = 4 * WINDOW_WORDS };
    if (words->are_text)
        dump_text_window(out, words);
    for (uint32_t row = 0; !words->are_text && row + ROW <= words->segment.size; row += ROW) {
        text_print(out, "0x%08x    ", words->segment.address + row);
        for (size_t offset = row; offset < row + ROW; offset += 4)
            text_print(out, "0x%08x ", word_at(words, offset));
        text_add(out, "\n", 1);
    }
}

static const struct {
    const char *name;
    void (*write)(Text *out, const Words *words);
} formats[] = {{"HexText", dump_hex_text},     {"BinaryText", dump_binary_text},
               {"AsciiText", dump_ascii_text}, {"Binary", dump_binary},
               {"HEX", dump_intel_hex},        {"SegmentWindow", dump_window}};

// RARS dumps up to the first block that was never written. Here a block counts as written if the
// program declares data in it, or if it is not all zeros.
static bool is_written(const Image *image, MemoryView *view, uint32_t block) {
    for (const Segment *data = image->data; data < image->data + image->data_count; data++)
        if (data->address < block + BLOCK && block < data->address + data->size)
            return true;
    uint32_t word = 0;
    for (uint32_t offset = 0; offset < BLOCK && word == 0; offset += 4)
        if (!view_word(view, block + offset, &word))
            break;
    return word != 0;
}

// The range's last address is not included.
static void gather(const Words *words, const Configuration *layout, Range range, Text *bytes) {
    MemoryView view = {.link = words->link, .layout = layout, .last = range.last | (BLOCK - 1)};
    const Segment *text = &words->image->text;
    for (uint32_t address = range.first, word; address < range.last; address += 4) {
        bool starts_block = address == range.first || address % BLOCK == 0;
        if (words->are_text ? address - text->address >= text->size
                            : starts_block && !is_written(words->image, &view, address & -BLOCK))
            break;
        view_word(&view, address, &word);
        text_add(bytes, &word, sizeof word);
    }
    text_free(&view.cache);
}

static bool find_range(const Request *request, const char *segment, Range *range) {
    bool is_text = !strcmp(segment, ".text");
    *range = is_text ? request->layout->text : request->layout->data;
    return is_text || !strcmp(segment, ".data") || parse_range(segment, range);
}

// RARS only remarks on a missing folder. Any other failure to write is ours, with its status.
static int save_dump(Words *words, const Request *request, Range range, size_t format,
                     const char *path) {
    Text bytes = {0}, out = {0};
    const Range *text = &request->layout->text;
    words->are_text = range.first >= text->first && range.first < text->last;
    gather(words, request->layout, range, &bytes);
    words->segment = (Segment){range.first, bytes.size, (uint8_t *)bytes.bytes};
    formats[format].write(&out, words);
    char *folder = folder_of(path);
    int status = 0;
    if (words->link->error)
        status = STATUS_FAILED;
    else if (!bytes.size)
        fputs("This segment has not been written to, there is nothing to dump.\n", request->out);
    else if (!is_folder(folder))
        fprintf(request->out, "Error while attempting to save dump, file %s was not found!\n",
                path);
    else
        status = output_save(path, &out);
    free(folder);
    text_free(&bytes);
    text_free(&out);
    return status;
}

static int write_dump(Words *words, const Request *request, const Dump *dump) {
    Range range;
    size_t format = 0;
    int status = 0;
    while (format < COUNT_OF(formats) && strcmp(formats[format].name, dump->format) != 0)
        format++;
    if (!find_range(request, dump->segment, &range))
        fprintf(request->out,
                "Error while attempting to save dump, segment/address-range %s is invalid!\n",
                dump->segment);
    else if (format == COUNT_OF(formats))
        fprintf(request->out, "Error while attempting to save dump, format %s was not found!\n",
                dump->format);
    else
        status = save_dump(words, request, range, format, dump->path);
    fflush(request->out);
    return status;
}

int write_dumps(Link *link, const Request *request) {
    if (!request->dump_count)
        return 0;
    Image image;
    int status = image_fetch(link, &image);
    for (size_t i = 0; i < request->dump_count && !status; i++)
        status = write_dump(&(Words){.link = link, .image = &image}, request, &request->dumps[i]);
    image_free(&image);
    return status;
}
