// Reads and writes the guest's registers and memory through the board's host commands.
#include "tools/guest.h"

#include "kernel/lib/bytes.h"
#include "tools/link/report.h"
#include "tools/remote.h"

#include <inttypes.h>
#include <string.h>

bool guest_value(Link *link, const char *expression, uint64_t *value, Text *as_float) {
    cJSON *answer = remote_query(link, "value %s", expression);
    const char *bits = json_string(answer, "bits");
    *value = 0;
    bool known = number_from_digits(bits, strlen(bits), 16, value);
    if (as_float)
        text_print(as_float, "%s", json_string(answer, "single"));
    cJSON_Delete(answer);
    return known;
}

bool guest_set_register(Link *link, const char *name, uint64_t value) {
    return link_command(link, "preset %s 0x%" PRIx64, name, value) == 0;
}

bool guest_get_memory(Link *link, uint32_t address, uint32_t size, Text *bytes) {
    return remote_fetch(link, bytes, "peek 0x%x %u", address, size) == 0;
}

bool guest_write(Link *link, const char *command, uint32_t address, const Text *bytes) {
    enum { COMMAND_OVERHEAD = 24, LONGEST_COMMAND = 1024 };
    size_t step = (MIN_OF(link->max_payload, LONGEST_COMMAND) - COMMAND_OVERHEAD) / 2;
    Text hex = {0};
    int status = 0;
    for (size_t offset = 0; offset < bytes->size && !status; offset += step) {
        text_clear(&hex);
        for (size_t i = offset; i < MIN_OF(offset + step, bytes->size); i++)
            text_print(&hex, "%02x", (uint8_t)bytes->bytes[i]);
        status = link_command(link, "%s 0x%x %s", command, (uint32_t)(address + offset), hex.bytes);
    }
    text_free(&hex);
    return status == 0;
}
