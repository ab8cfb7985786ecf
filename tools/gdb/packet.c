// Reads and writes GDB's packets, a byte at a time.
#include "tools/gdb/packet.h"

#include "kernel/lib/numbers.h"

#include <string.h>

enum { ESCAPE = '}', ESCAPE_FLIP = 0x20, CTRL_C = 3 };

static PacketResult between_packets(PacketReader *reader, uint8_t byte) {
    if (byte == '$') {
        text_clear(&reader->payload);
        reader->sum = 0;
        reader->state = IN_PAYLOAD;
    }
    if (byte == CTRL_C)
        return PACKET_INTERRUPT;
    return byte == '-' ? PACKET_RESEND : PACKET_PENDING;
}

static void take_payload(PacketReader *reader, uint8_t byte) {
    bool escaped = reader->state == AFTER_ESCAPE;
    reader->sum += byte;
    reader->state = byte == ESCAPE && !escaped ? AFTER_ESCAPE : IN_PAYLOAD;
    if (escaped)
        byte ^= ESCAPE_FLIP;
    if (reader->state == IN_PAYLOAD && reader->payload.size <= PACKET_MAX_BYTES)
        text_add(&reader->payload, &byte, 1);
}

static PacketResult end_packet(PacketReader *reader, uint8_t second_digit) {
    uint64_t sum;
    reader->state = BETWEEN_PACKETS;
    if (!number_from_digits((char[]){reader->first_digit, (char)second_digit}, 2, 16, &sum) ||
        sum != reader->sum)
        return PACKET_DAMAGED;
    return reader->payload.size > PACKET_MAX_BYTES ? PACKET_TOO_LONG : PACKET_COMPLETE;
}

// A "$" always starts afresh, so a packet that was cut short costs only itself.
PacketResult packet_read(PacketReader *reader, uint8_t byte) {
    if (reader->state == BETWEEN_PACKETS || byte == '$')
        return between_packets(reader, byte);
    if (reader->state == AT_SECOND_DIGIT)
        return end_packet(reader, byte);
    if (reader->state == AT_FIRST_DIGIT) {
        reader->first_digit = (char)byte;
        reader->state = AT_SECOND_DIGIT;
    } else if (byte == '#') {
        reader->state = AT_FIRST_DIGIT;
    } else {
        take_payload(reader, byte);
    }
    return PACKET_PENDING;
}

void packet_write(Text *out, const void *payload, size_t size) {
    text_add(out, "$", 1);
    size_t start = out->size;
    for (const char *byte = payload, *end = byte + size; byte < end; byte++) {
        if (*byte && strchr("$#}*", *byte))
            text_add(out, (char[]){ESCAPE, (char)(*byte ^ ESCAPE_FLIP)}, 2);
        else
            text_add(out, byte, 1);
    }
    uint8_t sum = 0;
    for (size_t i = start; i < out->size; i++)
        sum += out->bytes[i];
    text_print(out, "#%02x", sum);
}

bool packet_number(const char **cursor, char end, uint32_t *number) {
    const char *stop = strchr(*cursor, end);
    uint64_t wide;
    if (!stop || !number_from_digits(*cursor, stop - *cursor, 16, &wide) || wide > UINT32_MAX)
        return false;
    *number = (uint32_t)wide;
    *cursor = end ? stop + 1 : stop;
    return true;
}

void hex_encode(Text *out, const void *bytes, size_t size) {
    static const char digits[] = "0123456789abcdef";
    for (const uint8_t *byte = bytes; size; size--, byte++)
        text_add(out, (char[]){digits[*byte >> 4], digits[*byte & 15]}, 2);
}

bool hex_decode(Text *out, const char *digits) {
    for (uint64_t byte; *digits; digits += 2) {
        if (!digits[1] || !number_from_digits(digits, 2, 16, &byte))
            return false;
        text_add(out, &(uint8_t){byte}, 1);
    }
    return true;
}
