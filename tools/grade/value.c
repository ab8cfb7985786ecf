// Parses, compares and shows the integers, floats, strings and arrays of a case.
#include "tools/grade/value.h"

#include "kernel/lib/bytes.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NAN_BOX 0xffffffff00000000u

enum { MAX_SPACE = 1 << 20, SHOWN_ELEMENTS = 24, SHOWN_BYTES = 160 };

static const char SEPARATORS[] = " \t,";

static const char *parse_character(const char **cursor, char *byte) {
    static const char names[] = "nrt0\\\"'", bytes[] = "\n\r\t\0\\\"'";
    const char *at = *cursor, *name;
    if (!*at)
        return "a closing quote is missing";
    if (*at != '\\') {
        *byte = *(*cursor)++;
    } else if (at[1] == 'x' && isxdigit((uint8_t)at[2]) && isxdigit((uint8_t)at[3])) {
        *byte = (char)strtoul((char[]){at[2], at[3], '\0'}, NULL, 16);
        *cursor += 4;
    } else if (at[1] && (name = strchr(names, at[1]))) {
        *byte = bytes[name - names];
        *cursor += 2;
    } else {
        return "the escapes are \\n \\r \\t \\0 \\\\ \\\" \\' and \\xHH";
    }
    return NULL;
}

static const char *parse_string(const char **cursor, Value *value) {
    value->kind = VALUE_STRING;
    for (++*cursor; **cursor != '"';) {
        char byte;
        const char *error = parse_character(cursor, &byte);
        if (error)
            return error;
        text_add(&value->bytes, &byte, 1);
    }
    ++*cursor;
    text_add(&value->bytes, "", 1);
    return NULL;
}

static const char *parse_quoted_character(const char **cursor, Value *value) {
    char byte = 0;
    ++*cursor;
    const char *error = parse_character(cursor, &byte);
    if (!error && *(*cursor)++ != '\'')
        error = "single quotes hold one byte";
    value->integer = (uint8_t)byte;
    return error;
}

// An integer, a float (a single if it ends in f), or else an expression.
static const char *parse_scalar(const char **cursor, Value *value) {
    if (**cursor == '\'')
        return parse_quoted_character(cursor, value);
    const char *word = *cursor, *digits = word + (*word == '-'), *stop;
    *cursor = stop = word + strcspn(word, " \t,]");
    if (stop == word)
        return "a value is missing";
    if ((uint8_t)*word == 0xe2)
        return "use straight quotes and a plain minus sign";
    char *end;
    long long integer = strtoll(word, &end, strncasecmp(digits, "0x", 2) ? 10 : 16);
    value->integer = (uint32_t)integer;
    value->real = (double)integer;
    if (end == stop)
        return integer < INT32_MIN || integer > UINT32_MAX ? "a number must fit 32 bits" : NULL;
    value->real = strtod(word, &end);
    value->width = *end == 'f' ? 4 : 8;
    bool is_float = isdigit((uint8_t)*digits) && end + (*end == 'f') == stop;
    value->kind = is_float ? VALUE_FLOAT : VALUE_EXPRESSION;
    if (!is_float)
        text_add(&value->bytes, word, stop - word);
    return NULL;
}

static void add_number(Text *bytes, const Value *number, unsigned width, bool as_float) {
    if (!as_float)
        text_add(bytes, &number->integer, width);
    else if (width == 4)
        text_add(bytes, &(float){(float)number->real}, width);
    else
        text_add(bytes, &number->real, width);
}

static const char *parse_element(const char **cursor, Value *array) {
    Value element = {0};
    const char *error = parse_scalar(cursor, &element);
    text_free(&element.bytes);
    if (error)
        return error;
    if (element.kind != VALUE_INTEGER && !(element.kind == VALUE_FLOAT && array->of_floats))
        return "an array holds integers, or is float[...] or double[...]";
    int32_t above = array->width < 4 ? (int32_t)element.integer >> (8 * array->width - 1) : 0;
    if (above < -1 || above > 1)
        return "an element does not fit";
    add_number(&array->bytes, &element, array->width, array->of_floats);
    return NULL;
}

static const char *parse_elements(const char **cursor, Value *array) {
    for (;;) {
        *cursor += strspn(*cursor, SEPARATORS);
        if (!**cursor)
            return "a closing ] is missing";
        if (**cursor == ']')
            break;
        const char *error = parse_element(cursor, array);
        if (error)
            return error;
    }
    ++*cursor;
    return NULL;
}

static const char *expand_space(Value *array) {
    uint32_t size = array->bytes.size == 4 ? get_le32((uint8_t *)array->bytes.bytes) : UINT32_MAX;
    if (size > MAX_SPACE)
        return "space[N] takes one size, of at most 1 MiB";
    array->width = 1;
    text_clear(&array->bytes);
    text_pad(&array->bytes, size);
    return NULL;
}

static const char *parse_array(const char **cursor, size_t length, Value *array) {
    static const struct {
        const char *opening;
        unsigned width;
        bool of_floats;
    } types[] = {{"[", 4, false},     {"word[", 4, false},  {"half[", 2, false},
                 {"byte[", 1, false}, {"space[", 4, false}, {"float[", 4, true},
                 {"double[", 8, true}};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (strncmp(*cursor, types[i].opening, length) != 0)
            continue;
        *array = (Value){VALUE_ARRAY, .width = types[i].width, .of_floats = types[i].of_floats};
        *cursor += length;
        const char *error = parse_elements(cursor, array);
        return error || types[i].opening[0] != 's' ? error : expand_space(array);
    }
    return "the arrays are word, half, byte, float, double and space";
}

const char *value_parse(const char **cursor, Value *value) {
    *value = (Value){0};
    size_t type_length = strspn(*cursor, "abcdefghijklmnopqrstuvwxyz");
    const char *error;
    if (**cursor == '"')
        error = parse_string(cursor, value);
    else if ((*cursor)[type_length] == '[')
        error = parse_array(cursor, type_length + 1, value);
    else
        error = parse_scalar(cursor, value);
    if (error)
        return error;
    if (value->kind == VALUE_INTEGER || value->kind == VALUE_FLOAT) {
        value->of_floats = value->kind == VALUE_FLOAT;
        value->width = value->of_floats ? value->width : 4;
        add_number(&value->bytes, value, value->width, value->of_floats);
    }
    *cursor += strspn(*cursor, SEPARATORS);
    if (value->of_floats && !strncmp(*cursor, "+-", 2))
        value->tolerance = strtod(*cursor + 2, (char **)cursor);
    return NULL;
}

uint64_t value_float_bits(const Value *value) {
    uint64_t bits = NAN_BOX;
    memcpy(&bits, value->bytes.bytes, value->width);
    return bits;
}

static double float_at(const void *bytes, unsigned width) {
    union {
        float narrow;
        double wide;
    } number;
    memcpy(&number, bytes, width);
    return width == 4 ? number.narrow : number.wide;
}

double value_of_float_bits(uint64_t bits) {
    return float_at(&bits, bits >= NAN_BOX ? 4 : 8);
}

bool value_is_near(const Value *expected, double actual, bool single) {
    double rounded = single ? (float)expected->real : expected->real;
    return actual == rounded || fabs(actual - expected->real) <= expected->tolerance;
}

bool value_matches(const Value *expected, const Text *memory) {
    if (memory->size != expected->bytes.size)
        return false;
    if (!expected->of_floats)
        return !memcmp(text_string(memory), text_string(&expected->bytes), memory->size);
    for (size_t at = 0; at < memory->size; at += expected->width) {
        double wanted = float_at(expected->bytes.bytes + at, expected->width);
        double actual = float_at(memory->bytes + at, expected->width);
        if (actual != wanted && !(fabs(actual - wanted) <= expected->tolerance))
            return false;
    }
    return true;
}

static void show_element(Text *out, const Value *like, const char *bytes) {
    int32_t integer = 0;
    if (like->of_floats) {
        text_print(out, "%.*g", like->width == 4 ? 9 : 17, float_at(bytes, like->width));
    } else {
        memcpy(&integer, bytes, like->width);
        text_print(out, "%d", integer);
    }
}

void value_show(Text *out, const Value *like, const Text *memory) {
    if (like->kind == VALUE_STRING) {
        size_t length = strlen(text_string(memory));
        text_print(out, "\"");
        text_add_visible(out, memory->bytes, MIN_OF(length, SHOWN_BYTES));
        text_print(out, length > SHOWN_BYTES || length == memory->size ? "\"..." : "\"");
        return;
    }
    size_t count = memory->size / like->width;
    text_print(out, "%s", like->kind == VALUE_ARRAY ? "[" : "");
    for (size_t i = 0; i < MIN_OF(count, SHOWN_ELEMENTS); i++) {
        text_print(out, "%s", i ? ", " : "");
        show_element(out, like, memory->bytes + i * like->width);
    }
    text_print(out, "%s%s", count > SHOWN_ELEMENTS ? ", ..." : "",
               like->kind == VALUE_ARRAY ? "]" : "");
}
