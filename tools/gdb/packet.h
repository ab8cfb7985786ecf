// The packets of GDB's remote protocol, "$payload#checksum", and their hexadecimal fields.
#pragma once

#include "tools/text.h"

#include <stdint.h>

enum { PACKET_MAX_BYTES = 0x4000 };

typedef enum {
    PACKET_PENDING,
    PACKET_COMPLETE,  // `payload` holds it, with its escapes undone
    PACKET_DAMAGED,   // its checksum is wrong
    PACKET_TOO_LONG,  // sound, but over PACKET_MAX_BYTES
    PACKET_INTERRUPT, // Ctrl-C, between packets
    PACKET_RESEND,    // "-": ours arrived damaged
} PacketResult;

// Zeroed, it is between packets.
typedef struct PacketReader {
    Text payload;
    enum { BETWEEN_PACKETS, IN_PAYLOAD, AFTER_ESCAPE, AT_FIRST_DIGIT, AT_SECOND_DIGIT } state;
    uint8_t sum;
    char first_digit;
} PacketReader;

PacketResult packet_read(PacketReader *reader, uint8_t byte);

// Adds a whole packet, with escapes where the payload needs them.
void packet_write(Text *out, const void *payload, size_t size);

// Reads a hexadecimal number and then the character `end`, which may be NUL for the payload's end.
bool packet_number(const char **cursor, char end, uint32_t *number);

// Two digits a byte. The second gives false unless all of `digits` are such pairs.
void hex_encode(Text *out, const void *bytes, size_t size);
bool hex_decode(Text *out, const char *digits);
