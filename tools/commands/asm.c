// rvbox asm: assembles on the board, and writes the program in one of several formats.
#include "kernel/lib/bytes.h"
#include "tools/export/image.h"
#include "tools/outputs.h"
#include "tools/remote.h"
#include "tools/subcommands.h"
#include "tools/system.h"

#include <string.h>

typedef struct Format {
    const char *name;   // also listed in the row of --format
    const char *suffix; // of an output file that asks for it
    int (*make)(Link *link, const struct Format *format, const Settings *settings, Text *out);
    bool (*flat)(Text *out, const Segment *segments, size_t count);
} Format;

static int make_flat(Link *link, const Format *format, const Settings *settings, Text *out) {
    Image image;
    int status = image_fetch(link, &image);
    bool of_data = settings->section && !strcmp(settings->section, "data");
    bool (*write)(Text *, const Segment *, size_t) = format->flat;
    if (of_data && image.short_words && write == format_hex)
        write = format_short_hex;
    if (!status &&
        !(of_data ? write(out, image.data, image.data_count) : write(out, &image.text, 1)))
        status = complain("the data lies too far apart for %s; use ihex or elf", format->name);
    image_free(&image);
    return status;
}

static int make_elf(Link *link, const Format *format, const Settings *settings, Text *out) {
    (void)format, (void)settings;
    return elf_fetch(link, out);
}

// The board prints these itself: see apps/ui/host/export.c.
static int make_printed(Link *link, const Format *format, const Settings *settings, Text *out) {
    (void)settings;
    return remote_capture(link, out, "export %s", format->name);
}

static const Format formats[] = {
    {"hex", ".hex", make_flat, format_hex},    {"bin", ".bin", make_flat, format_bin},
    {"ihex", ".ihex", make_flat, format_ihex}, {"elf", ".elf", make_elf, NULL},
    {"listing", ".lst", make_printed, NULL},   {"map", ".map", make_printed, NULL},
    {"kmd", ".kmd", make_printed, NULL},
};

static const Format *choose_format(const char *name, const char *output) {
    for (const Format *format = formats; format < formats + COUNT_OF(formats); format++)
        if (name ? !strcmp(name, format->name) : string_ends_with(output, format->suffix))
            return format;
    return formats;
}

int subcommand_asm(Settings *settings) {
    const char *output = settings->output ? settings->output : "-";
    const Format *format = choose_format(settings->format, output);
    if (!settings->operands.count)
        die("asm needs a source file; see `rvbox asm --help`");
    if (settings->section && !format->flat)
        die("--section goes with hex, bin and ihex; %s holds the whole program", format->name);
    if (!strcmp(format->name, "kmd"))
        strings_add(&settings->setup, "option listing on");

    Text out = {0};
    Link *link = remote_create();
    int status = remote_open(link, settings, &settings->operands);
    if (!status)
        status = remote_load(link, settings, &settings->operands);
    if (!status)
        status = format->make(link, format, settings, &out);
    if (!status)
        status = output_save(output, &out);
    text_free(&out);
    return remote_close(link, settings, status);
}
