// The services that read numbers and text from the console.
#include "apps/machines/services/handlers.h"

bool service_parse_int(const char *text, size_t length, uint32_t *value) {
    bool negative = length && text[0] == '-';
    size_t first = length && (negative || text[0] == '+');
    uint32_t magnitude = 0, largest = (uint32_t)INT32_MAX + negative;
    for (size_t i = first; i < length; i++) {
        uint32_t digit = (uint32_t)(text[i] - '0');
        if (digit > 9 || magnitude > (largest - digit) / 10)
            return false;
        magnitude = magnitude * 10 + digit;
    }
    if (length > first)
        *value = negative ? -magnitude : magnitude;
    return length > first;
}

bool input_int(const Guest *guest, const Line *line, uint32_t *value) {
    size_t length;
    const char *text = input_trimmed(guest, line, &length);
    return service_parse_int(text, length, value);
}

bool input_float(const Guest *guest, const Line *line, uint64_t *boxed) {
    size_t length;
    uint32_t bits;
    const char *text = input_trimmed(guest, line, &length);
    if (!fpu_parse_single(text, length, &bits))
        return false;
    *boxed = fpu_box(bits);
    return true;
}

bool input_double(const Guest *guest, const Line *line, uint64_t *bits) {
    size_t length;
    const char *text = input_trimmed(guest, line, &length);
    return fpu_parse_double(text, length, bits);
}

static bool accept_number(Guest *guest, const Line *line, bool valid, const char *complaint) {
    if (!valid)
        return service_refuse(guest, line->missing ? "the input ended where a number was expected"
                                                   : complaint);
    input_consume(guest, line);
    return true;
}

bool serve_read_int(Guest *guest, const uint32_t *arg UNUSED) {
    Line line;
    return input_line(guest, &line) &&
           accept_number(guest, &line, input_int(guest, &line, &guest->x[REG_A0]),
                         "invalid integer input: the line must hold one decimal integer, from "
                         "-2147483648 to 2147483647");
}

static const char not_a_float[] =
    "invalid float input: the line must hold one number, such as 2.5 or -1e-3";

bool serve_read_float(Guest *guest, const uint32_t *arg UNUSED) {
    Line line;
    return input_line(guest, &line) &&
           accept_number(guest, &line, input_float(guest, &line, service_float(guest, REG_FA0)),
                         not_a_float);
}

bool serve_read_double(Guest *guest, const uint32_t *arg UNUSED) {
    Line line;
    return input_line(guest, &line) &&
           accept_number(guest, &line, input_double(guest, &line, service_float(guest, REG_FA0)),
                         not_a_float);
}

bool serve_read_string(Guest *guest, const uint32_t *arg) {
    Line line;
    if (!input_line(guest, &line) || !input_store_line(guest, &line, arg[0], (int32_t)arg[1]))
        return false;
    input_consume(guest, &line);
    return true;
}

bool serve_read_char(Guest *guest, const uint32_t *arg UNUSED) {
    int32_t code;
    if (!input_character(guest, &code))
        return false;
    if (code < 0)
        return service_refuse(
            guest, "invalid char input: the line is empty, or the input ended. From a pipe or a "
                   "file, each ReadChar takes a whole line; service 63 reads single bytes");
    return service_result(guest, (uint32_t)code);
}
