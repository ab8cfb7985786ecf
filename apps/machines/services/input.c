// Standard input as lines, characters and bytes. Nothing is taken from it until a service is sure
// to complete, so one that must wait can simply run again.
#include "apps/machines/services/handlers.h"

#include "kernel/lib/utf8.h"

#include <string.h>

enum { REFILL_BYTES = LIMIT_INPUT_BLOCK_BYTES, PIECE_BYTES = 64, PAUSE_US = 50000 };

static uint32_t unread_size(const Services *services) {
    return services->input.size - services->state.input_position;
}

static const uint8_t *unread(const Services *services) {
    return services->input.bytes + services->state.input_position;
}

static void advance(Services *services, uint32_t count) {
    services->state.input_position += count;
    services->state.input_searched = 0;
}

static void discard_read_bytes(Services *services) {
    if (!services->state.input_position)
        return;
    memmove(services->input.bytes, unread(services), unread_size(services));
    services->input.size = unread_size(services);
    services->state.input_position = 0;
}

// Asks the port once. Gives what port_read does; PORT_WAIT also after a fault.
static int32_t refill(Guest *guest, InputMode mode) {
    Services *services = guest->services;
    Buffer *input = &services->input;
    if (services->input_ended) {
        if (mode != INPUT_POLL)
            services->reads_past_end++;
        return 0;
    }
    if (!service_can_keep(guest, input, REFILL_BYTES))
        discard_read_bytes(services);
    if (!buffer_reserve(guest->arena, input, input->size + REFILL_BYTES)) {
        service_out_of_memory(guest);
        return PORT_WAIT;
    }
    services_flush(guest); // a prompt comes before the echo of its answer
    int32_t count = port_read(input->bytes + input->size, REFILL_BYTES, mode);
    if (count == PORT_WAIT)
        guest->stop = STOP_INPUT;
    input->size += (uint32_t)MAX_OF(count, 0);
    services->input_ended = count == 0 && !services->terminal; // typing goes on after a Ctrl-D
    return count;
}

// Refills until `size` bytes are unread, and then gives a positive number; otherwise it gives what
// refill did. The LF of a CRLF whose CR ended the last line is dropped on the way.
static int32_t await(Guest *guest, uint32_t size, InputMode mode) {
    Services *services = guest->services;
    for (;;) {
        if (services->state.after_return && unread_size(services)) {
            services->state.after_return = false;
            advance(services, *unread(services) == '\n');
        }
        int32_t count = 1;
        if (unread_size(services) >= size || (count = refill(guest, mode)) <= 0)
            return count;
    }
}

// Leaves the length of the line in input_searched, which also spares a long line a second search.
static bool find_line_end(Services *services) {
    const uint8_t *text = unread(services);
    uint32_t at = services->state.input_searched, size = unread_size(services);
    while (at < size && text[at] != '\n' && text[at] != '\r')
        at++;
    services->state.input_searched = at;
    return at < size;
}

static bool await_line(Guest *guest, Line *line) {
    static const char byte_order_mark[] = {'\xef', '\xbb', '\xbf'};
    Services *services = guest->services;
    int32_t count;
    do
        count = await(guest, services->state.input_searched + 1, INPUT_LINE);
    while (count > 0 && !find_line_end(services));
    *line = (Line){services->state.input_position, services->state.input_searched,
                   .missing = !unread_size(services)};
    if (line->length >= 3 && !memcmp(unread(services), byte_order_mark, 3))
        *line = (Line){line->start + 3, line->length - 3, .missing = false};
    return count >= 0;
}

void input_consume(Guest *guest, const Line *line) {
    Services *services = guest->services;
    advance(services, line->start + line->length - services->state.input_position);
    if (unread_size(services)) {
        services->state.after_return = *unread(services) == '\r';
        advance(services, 1);
    }
}

// The Enter that a person types after answering ReadChar is not an empty line for the next read.
bool input_line(Guest *guest, Line *line) {
    bool *after_key = &guest->services->state.after_key;
    if (!await_line(guest, line))
        return false;
    bool skip = *after_key && !line->length && !line->missing;
    *after_key = false;
    if (skip)
        input_consume(guest, line);
    return !skip || await_line(guest, line);
}

// Through the stack, because the input may move as the guest's memory grows.
bool input_store(Guest *guest, uint32_t address, uint32_t start, uint32_t size) {
    for (uint32_t done = 0; done < size; done += PIECE_BYTES) {
        uint8_t piece[PIECE_BYTES];
        uint32_t count = MIN_OF(size - done, PIECE_BYTES);
        memcpy(piece, guest->services->input.bytes + start + done, count);
        if (!service_store(guest, address + done, piece, count))
            return false;
    }
    return true;
}

// As much as fits, then a newline if that fits too, then a NUL.
bool input_store_line(Guest *guest, const Line *line, uint32_t address, int32_t room) {
    if (room < 1)
        return true;
    uint32_t length = MIN_OF(line->length, (uint32_t)room - 1);
    bool newline = length < (uint32_t)room - 1;
    return input_store(guest, address, line->start, length) &&
           service_store(guest, address + length, newline ? "\n" : "", 1 + newline);
}

// Whether a read that waits for more should make do with the whole lines that it has. A file's next
// piece comes within moments; a partner in a dialogue sends nothing until it is answered.
static bool pipe_has_paused(Guest *guest) {
    Services *services = guest->services;
    if (guest->stop != STOP_INPUT || !unread_size(services) ||
        services->input.bytes[services->input.size - 1] != '\n')
        return false;
    uint64_t now = port_time_us();
    if (services->paused_at_size != unread_size(services)) {
        services->paused_at_size = unread_size(services);
        guest->wake_at_us = now + PAUSE_US;
    }
    bool paused = now >= guest->wake_at_us;
    guest->stop = paused ? STOP_NONE : STOP_SLEEP;
    guest->wake_on_input = true;
    if (paused)
        guest_note_outside(guest);
    return paused;
}

// A terminal gives one line. A pipe fills the request, however the link cut its bytes up.
static bool await_bytes(Guest *guest, uint32_t *size, bool one_line) {
    Services *services = guest->services;
    Line line;
    if (one_line && *size && !await_line(guest, &line))
        return false;
    one_line |= services->terminal;
    if (await(guest, one_line ? *size > 0 : *size, INPUT_LINE) < 0 && !pipe_has_paused(guest))
        return false;
    services->paused_at_size = 0;
    *size = MIN_OF(*size, unread_size(services));
    if (one_line && *size && find_line_end(services))
        *size = MIN_OF(*size, services->state.input_searched + 1);
    return true;
}

bool input_bytes(Guest *guest, uint32_t address, uint32_t *size, bool one_line) {
    if (!await_bytes(guest, size, one_line) ||
        !input_store(guest, address, guest->services->state.input_position, *size))
        return false;
    advance(guest->services, *size);
    return true;
}

bool input_byte_at_once(Guest *guest, uint32_t address) {
    Services *services = guest->services;
    uint8_t *place = guest->observers ? NULL : memory_at(guest, address, true);
    if (!place || !unread_size(services) || services->state.after_return)
        return false;
    *place = *unread(services);
    advance(services, 1);
    return true;
}

static int32_t first_character(const uint8_t *text, uint32_t length) {
    uint32_t code;
    utf8_decode(text, length, &code);
    return (int32_t)code;
}

static bool typed_character(Guest *guest, int32_t *code) {
    Services *services = guest->services;
    int32_t count = await(guest, 1, INPUT_KEY);
    uint32_t size = count > 0 ? utf8_size(*unread(services)) : 0;
    if (count < 0 || await(guest, size, INPUT_KEY) < 0)
        return false;
    size = MIN_OF(size, unread_size(services));
    *code = size ? first_character(unread(services), size) : -1;
    services->state.after_key = *code > 0 && *code != '\n';
    advance(services, size);
    return true;
}

// As in RARS: one key at a terminal, otherwise the start of a whole line.
bool input_character(Guest *guest, int32_t *code) {
    Line line;
    if (guest->services->terminal)
        return typed_character(guest, code);
    if (!input_line(guest, &line))
        return false;
    *code = -1;
    if (line.length) {
        *code = first_character(guest->services->input.bytes + line.start, line.length);
        input_consume(guest, &line);
    }
    return true;
}

int32_t services_poll_key(Guest *guest) {
    int32_t count = await(guest, 1, INPUT_POLL);
    if (count <= 0)
        return count ? count : KEYS_ENDED;
    int32_t key = *unread(guest->services);
    advance(guest->services, 1);
    return key;
}

const char *input_trimmed(const Guest *guest, const Line *line, size_t *length) {
    *length = 0;
    if (!line->length)
        return "";
    const uint8_t *first = guest->services->input.bytes + line->start, *end = first + line->length;
    while (first < end && *first <= ' ')
        first++;
    while (first < end && end[-1] <= ' ')
        end--;
    *length = (size_t)(end - first);
    return (const char *)first;
}
