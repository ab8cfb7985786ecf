// The host's end of the link against a board that says anything. A fuzzer cannot guess a CRC, so
// the input is a list of records (type, size, bytes) that become frames; type 0 is raw bytes.
#include "kernel/lib/bytes.h"
#include "tools/link/link.h"
#include "tools/link/report.h"

#include <assert.h>
#include <fcntl.h>
#include <locale.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void add_bytes(void *text, const uint8_t *bytes, size_t size) {
    text_add(text, bytes, size);
}

static int board_saying(const uint8_t *data, size_t size) {
    Text wire = {0};
    uint8_t sequence = 0;
    for (size_t at = 0, length; at + 2 <= size; at += 2 + length) {
        length = MIN_OF(data[at + 1], size - at - 2);
        if (data[at] == 0)
            text_add(&wire, data + at + 2, length);
        else
            frame_send(&(Frame){data[at], sequence++, data + at + 2, length}, NULL, 0, add_bytes,
                       &wire);
    }
    int descriptor = memfd_create("board", 0);
    ssize_t written = pwrite(descriptor, text_string(&wire), wire.size, 0);
    assert(written == (ssize_t)wire.size);
    text_free(&wire);
    return descriptor;
}

// No folder is allowed, so the only file within reach is the named source.
static void check_no_file_is_open(const FileServer *files) {
    for (size_t i = 0; i < FILES_OPEN_MAX; i++)
        assert(!files->open[i].name || files->open[i].memory);
}

static void check_report_is_utf8(const cJSON *report) {
    Text printed = {0};
    json_print(&printed, report);
    assert(mbstowcs(NULL, printed.bytes, 0) != (size_t)-1);
    text_free(&printed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static Link link;
    static int nowhere;
    if (!nowhere) {
        nowhere = open("/dev/null", O_WRONLY);
        setlocale(LC_CTYPE, "C.UTF-8");
    }
    Text output = {0};
    link = (Link){.wire = {board_saying(data, size), nowhere, .window = 256},
                  .streams = {.output.text = &output,
                              .data.text = &output,
                              .input = "some input\n",
                              .input_size = 11,
                              .report = report_create()},
                  .attached = size % 8 != 0,
                  .max_payload = 160,
                  .reader = {.buffer = link.frame, .capacity = 200}};
    memory_folder_put(&link.files.sources, "a", &(Text){"nop\n", 4, 0});
    while (!link.error)
        link_command(&link, "run");

    check_no_file_is_open(&link.files);
    check_report_is_utf8(link.streams.report);
    close(link.wire.from_board);
    cJSON_Delete(link.streams.report);
    files_free(&link.files);
    text_free(&link.outgoing);
    text_free(&output);
    return 0;
}
