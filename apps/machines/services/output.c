// The buffer of standard output, and the services that print.
#include "apps/machines/services/handlers.h"

#include "kernel/lib/utf8.h"

#include <string.h>

enum { OUTPUT_BLOCK_BYTES = LIMIT_OUTPUT_BLOCK_BYTES };

static uint8_t *buffer_of(Services *services) {
    return services->output ? services->output : services->output_inline;
}

static size_t capacity_of(const Services *services) {
    return services->output ? OUTPUT_BLOCK_BYTES : OUTPUT_INLINE_BYTES;
}

static void send(Services *services, int descriptor) {
    if (!services->output_size)
        return;
    port_write(descriptor, buffer_of(services), services->output_size);
    services->wrote = true;
    services->output_size = 0;
}

// How many of `size` bytes can be added, at least one.
static size_t make_room(Guest *guest, int descriptor, size_t size) {
    Services *services = guest->services;
    if (services->output_size == capacity_of(services)) {
        uint8_t *block = OUTPUT_BLOCK_BYTES > 0 && !services->output
                             ? arena_alloc_small(guest->arena, OUTPUT_BLOCK_BYTES)
                             : NULL;
        if (block)
            services->output = memcpy(block, services->output_inline, OUTPUT_INLINE_BYTES);
        else
            send(services, descriptor);
    }
    return MIN_OF(size, capacity_of(services) - services->output_size);
}

void services_put(Guest *guest, const void *bytes, size_t size) {
    Services *services = guest->services;
    for (size_t done = 0, count; done < size && !guest->muted; done += count) {
        count = make_room(guest, 1, size - done);
        memcpy(buffer_of(services) + services->output_size, (const uint8_t *)bytes + done, count);
        services->output_size += count;
    }
}

void services_flush(Guest *guest) {
    send(guest->services, 1);
    files_flush(guest);
}

// The memory must be readable. Standard error borrows the buffer, and leaves it empty.
void output_memory(Guest *guest, int descriptor, uint32_t address, uint32_t size) {
    Services *services = guest->services;
    if (descriptor != 1)
        send(services, 1);
    for (uint32_t done = 0, count; done < size && !guest->muted; done += count) {
        count = make_room(guest, descriptor, size - done);
        guest_peek(guest, address + done, buffer_of(services) + services->output_size, count);
        services->output_size += count;
    }
    if (descriptor != 1)
        send(services, descriptor);
}

bool output_at_once(Guest *guest, uint32_t address, uint32_t size) {
    Services *services = guest->services;
    Window window = memory_window(guest, address, false);
    if (!window.size || size > window.size - (address - window.low) || guest->muted ||
        size > capacity_of(services) - services->output_size)
        return false;
    const uint8_t *from = window.bytes + (address - window.low);
    uint8_t *to = buffer_of(services) + services->output_size;
    services->output_size += size;
    if (size == 1)
        *to = *from;
    else
        memcpy(to, from, size);
    return true;
}

void output_text(Guest *guest, const char *text) {
    services_put(guest, text, strlen(text));
}

static const char DECIMAL[] = "0123456789";

// `digits` are those of the base, and `width` is the least number of them. This is not printf,
// which takes several times as long as all the rest of a service.
static inline bool output_digits(Guest *guest, const char *prefix, uint32_t value,
                                 const char *digits, int width) {
    unsigned base = strlen(digits);
    char text[sizeof "0b" + 32], *end = text + sizeof text, *first = end;
    for (; width > 0 || value; width--, value /= base)
        *--first = digits[value % base];
    for (size_t i = strlen(prefix); i--;)
        *--first = prefix[i];
    services_put(guest, first, (size_t)(end - first));
    return true;
}

bool output_in_base(Guest *guest, const char *prefix, uint32_t value, const char *digits,
                    int width) {
    return output_digits(guest, prefix, value, digits, width);
}

void output_int(Guest *guest, int32_t value) {
    output_digits(guest, value < 0 ? "-" : "", value < 0 ? -(uint32_t)value : (uint32_t)value,
                  DECIMAL, 1);
}

void output_float(Guest *guest, uint64_t boxed) {
    char text[FPU_TEXT_SIZE];
    services_put(guest, text, fpu_format_single(text, fpu_unbox(boxed)));
}

void output_double(Guest *guest, uint64_t bits) {
    char text[FPU_TEXT_SIZE];
    services_put(guest, text, fpu_format_double(text, bits));
}

bool serve_print_int(Guest *guest, const uint32_t *arg) {
    output_int(guest, (int32_t)arg[0]);
    return true;
}

bool serve_print_unsigned(Guest *guest, const uint32_t *arg) {
    return output_in_base(guest, "", arg[0], DECIMAL, 1);
}

bool serve_print_hex(Guest *guest, const uint32_t *arg) {
    return output_in_base(guest, "0x", arg[0], "0123456789abcdef", 8);
}

bool serve_print_binary(Guest *guest, const uint32_t *arg) {
    return output_in_base(guest, "", arg[0], "01", 32);
}

// The low byte is a Latin-1 character, and is written as UTF-8.
bool serve_print_char(Guest *guest, const uint32_t *arg) {
    Services *services = guest->services;
    uint8_t code = (uint8_t)arg[0], bytes[UTF8_LONGEST];
    if (code < 0x80 && services->output_size < capacity_of(services) && !guest->muted)
        buffer_of(services)[services->output_size++] = code;
    else
        services_put(guest, bytes, utf8_encode(code, bytes));
    return true;
}

bool serve_print_string(Guest *guest, const uint32_t *arg) {
    uint32_t length;
    if (!service_string_length(guest, arg[0], &length))
        return false;
    output_memory(guest, 1, arg[0], length);
    return true;
}

bool serve_print_float(Guest *guest, const uint32_t *arg UNUSED) {
    output_float(guest, *service_float(guest, REG_FA0));
    return true;
}

bool serve_print_double(Guest *guest, const uint32_t *arg UNUSED) {
    output_double(guest, *service_float(guest, REG_FA0));
    return true;
}
