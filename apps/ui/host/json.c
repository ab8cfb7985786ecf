// Collects JSON text in a small buffer, and sends a frame whenever that is full.
#include "apps/ui/host/json.h"

#include "kernel/console.h"
#include "kernel/limits.h"
#include "kernel/link.h"

#include <stdio.h>
#include <string.h>

static struct {
    char bytes[LIMIT_JSON_FRAME_BYTES];
    uint16_t size;
    uint8_t type; // FrameType
    bool needs_comma;
} out;

static void flush(void) {
    link_stream(out.type, out.bytes, out.size);
    out.size = 0;
}

static void put(char byte) {
    if (out.size == sizeof out.bytes)
        flush();
    out.bytes[out.size++] = byte;
}

static void put_all(const char *text) {
    while (*text)
        put(*text++);
}

static void put_hex(uint8_t byte) {
    static const char digits[] = "0123456789abcdef";
    put(digits[byte >> 4]);
    put(digits[byte & 15]);
}

static void begin_value(const char *name) {
    if (out.needs_comma)
        put(',');
    out.needs_comma = true;
    if (name) {
        put('"');
        put_all(name);
        put_all("\":");
    }
}

void json_begin(FrameType type) {
    console_end_message();
    out.type = type;
    out.needs_comma = false;
}

void json_end(void) {
    put('\n');
    flush();
}

void json_open(const char *name, char bracket) {
    begin_value(name);
    put(bracket);
    out.needs_comma = false;
}

void json_close(char bracket) {
    put(bracket);
    out.needs_comma = true;
}

void json_number(const char *name, int64_t value) {
    char digits[24];
    snprintf(digits, sizeof digits, "%lld", (long long)value);
    begin_value(name);
    put_all(digits);
}

void json_bool(const char *name, bool value) {
    begin_value(name);
    put_all(value ? "true" : "false");
}

void json_text(const char *name, const char *bytes, size_t size) {
    begin_value(name);
    put('"');
    for (const char *end = bytes + size; bytes < end; bytes++) {
        if ((uint8_t)*bytes < ' ' || *bytes == '"' || *bytes == '\\') {
            put_all("\\u00");
            put_hex(*bytes);
        } else {
            put(*bytes);
        }
    }
    put('"');
}

void json_string(const char *name, const char *string) {
    if (string) {
        json_text(name, string, strlen(string));
    } else {
        begin_value(name);
        put_all("null");
    }
}

void json_bytes(const char *name, const void *bytes, size_t size) {
    begin_value(name);
    put('"');
    for (size_t i = 0; i < size; i++)
        put_hex(((const uint8_t *)bytes)[i]);
    put('"');
}

void json_bits(const char *name, uint64_t bits) {
    begin_value(name);
    put('"');
    for (int shift = 56; shift >= 0; shift -= 8)
        put_hex((uint8_t)(bits >> shift));
    put('"');
}
