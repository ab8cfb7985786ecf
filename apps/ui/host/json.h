// Writes JSON to the host, straight into frames, so a value of any size needs no memory.
//
//     json_begin(FRAME_DATA);
//     json_open(NULL, '{');
//     json_number("pc", 4194304);
//     json_close('}');
//     json_end();
//
// `name` is the member's name inside an object, and NULL elsewhere. Commas are added as needed.
// Nothing may emit an event between json_begin and json_end.
#pragma once

#include "kernel/protocol.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void json_begin(FrameType type);
void json_end(void); // adds a line end

void json_open(const char *name, char bracket);
void json_close(char bracket);

void json_number(const char *name, int64_t value);
void json_bool(const char *name, bool value);

// Bytes over 127 are sent as they are, even if they are not UTF-8. A NULL string gives null.
void json_string(const char *name, const char *string);
void json_text(const char *name, const char *bytes, size_t size);

// Strings of hexadecimal digits: bytes in their order, or a number that a double cannot hold.
void json_bytes(const char *name, const void *bytes, size_t size);
void json_bits(const char *name, uint64_t bits);
