// Writes .debug_info: the functions, and each data label as a variable. Assembly has no types, so a
// label's type is guessed from the bytes up to the next: an int, an array of ints, or of chars.
#include "tools/export/dwarf.h"

#include "kernel/lib/bytes.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The specification's DW_TAG_, DW_AT_ and DW_FORM_ constants, and a few others.
enum { TAG_ARRAY = 0x01, TAG_UNIT = 0x11, TAG_SUBRANGE = 0x21, TAG_BASE_TYPE = 0x24 };
enum { TAG_SUBPROGRAM = 0x2e, TAG_VARIABLE = 0x34 };
enum { AT_LOCATION = 0x02, AT_NAME = 0x03, AT_BYTE_SIZE = 0x0b, AT_STMT_LIST = 0x10 };
enum { AT_LOW_PC = 0x11, AT_HIGH_PC = 0x12, AT_LANGUAGE = 0x13, AT_COMP_DIR = 0x1b };
enum { AT_COUNT = 0x37, AT_ENCODING = 0x3e, AT_EXTERNAL = 0x3f, AT_TYPE = 0x49 };
enum { AS_ADDR = 0x01, AS_DATA2 = 0x05, AS_DATA4 = 0x06, AS_STRING = 0x08, AS_DATA1 = 0x0b };
enum { AS_REF4 = 0x13, AS_OFFSET = 0x17, AS_EXPRESSION = 0x18, AS_PRESENT = 0x19 };
enum { LANGUAGE_ASSEMBLY = 0x8001, ATE_SIGNED = 5, ATE_SIGNED_CHAR = 6, OP_ADDRESS = 3 };

enum { ENTRY_UNIT = 1, ENTRY_TYPE, ENTRY_ARRAY, ENTRY_COUNT, ENTRY_VARIABLE, ENTRY_FUNCTION };

// Each kind of entry: its number, its tag, whether it has children, and pairs of attribute and
// form.
// clang-format off
static const uint8_t abbreviations[] = {
    ENTRY_UNIT, TAG_UNIT, 1, AT_NAME, AS_STRING, AT_COMP_DIR, AS_STRING, AT_LANGUAGE, AS_DATA2,
        AT_STMT_LIST, AS_OFFSET, AT_LOW_PC, AS_ADDR, AT_HIGH_PC, AS_DATA4, 0, 0,
    ENTRY_TYPE, TAG_BASE_TYPE, 0, AT_NAME, AS_STRING, AT_BYTE_SIZE, AS_DATA1, AT_ENCODING, AS_DATA1, 0, 0,
    ENTRY_ARRAY, TAG_ARRAY, 1, AT_TYPE, AS_REF4, 0, 0,
    ENTRY_COUNT, TAG_SUBRANGE, 0, AT_COUNT, AS_DATA4, 0, 0,
    ENTRY_VARIABLE, TAG_VARIABLE, 0, AT_NAME, AS_STRING, AT_TYPE, AS_REF4, AT_EXTERNAL, AS_PRESENT,
        AT_LOCATION, AS_EXPRESSION, 0, 0,
    ENTRY_FUNCTION, TAG_SUBPROGRAM, 0, AT_NAME, AS_STRING, AT_EXTERNAL, AS_PRESENT,
        AT_LOW_PC, AS_ADDR, AT_HIGH_PC, AS_DATA4, 0, 0,
    0};
// clang-format on

typedef struct Label {
    const char *name;
    uint32_t address;
    size_t order; // of definition
} Label;

typedef struct Labels {
    Label *items; // by address
    size_t count;
} Labels;

void dwarf_abbreviations(Text *out) {
    text_add(out, abbreviations, sizeof abbreviations);
}

static int by_address(const void *first, const void *second) {
    const Label *a = first, *b = second;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

static Labels labels_of(const cJSON *symbols, const char *kind) {
    Labels labels = {0};
    const cJSON *each;
    cJSON_ArrayForEach(each, symbols) {
        Label label = {json_string(each, "name"), (uint32_t)json_number(each, "value"),
                       labels.count};
        if (!strcmp(json_string(each, "kind"), kind) && *label.name != '.')
            *ARRAY_ADD(labels.items, labels.count) = label;
    }
    if (labels.count)
        qsort(labels.items, labels.count, sizeof *labels.items, by_address);
    return labels;
}

// These two return the entry's offset, by which others refer to it.
static uint32_t add_type(Text *out, const char *name, uint8_t size, uint8_t encoding) {
    uint32_t offset = out->size;
    dwarf_unsigned(out, ENTRY_TYPE);
    dwarf_string(out, name);
    text_add(out, (uint8_t[]){size, encoding}, 2);
    return offset;
}

static uint32_t add_array(Text *out, uint32_t element, uint32_t count) {
    if (count == 1)
        return element;
    uint32_t offset = out->size;
    dwarf_unsigned(out, ENTRY_ARRAY);
    dwarf_fixed(out, element, 4);
    dwarf_unsigned(out, ENTRY_COUNT);
    dwarf_fixed(out, count, 4);
    dwarf_unsigned(out, 0);
    return offset;
}

static bool starts_like_text(const uint8_t *bytes, uint32_t size) {
    return size >= 3 && isprint(bytes[0]) && (isprint(bytes[1]) || bytes[1] == '\n') &&
           (size > 4 || bytes[2] != 0) && memchr(bytes, 0, size);
}

static void add_variable(Text *out, const Label *label, uint32_t type) {
    dwarf_unsigned(out, ENTRY_VARIABLE);
    dwarf_string(out, label->name);
    dwarf_fixed(out, type, 4);
    text_add(out, (uint8_t[]){5, OP_ADDRESS}, 2);
    dwarf_fixed(out, label->address, 4);
}

static void add_variables(Text *out, const Image *image, const Labels *labels) {
    uint32_t int_type = add_type(out, "int", 4, ATE_SIGNED);
    uint32_t char_type = add_type(out, "char", 1, ATE_SIGNED_CHAR);
    const Label *end = labels->items + labels->count, *next = labels->items;
    for (const Label *label = labels->items; label < end; label++) {
        while (next < end && next->address <= label->address)
            next++;
        for (const Segment *data = image->data; data < image->data + image->data_count; data++) {
            uint32_t offset = label->address - data->address;
            if (offset >= data->size)
                continue;
            uint32_t size = MIN_OF(data->size - offset,
                                   next < end ? next->address - label->address : UINT32_MAX);
            bool words =
                (label->address | size) % 4 == 0 && !starts_like_text(data->bytes + offset, size);
            add_variable(out, label,
                         words ? add_array(out, int_type, size / 4)
                               : add_array(out, char_type, size));
        }
    }
}

// Of several labels on one address, the last stands nearest to the function's code.
static void add_functions(Text *out, const Image *image, const Labels *labels,
                          const Functions *functions) {
    const Label *label = labels->items, *end = labels->items + labels->count;
    for (size_t i = 0; i < functions->count; i++) {
        uint32_t start = functions->starts[i];
        const char *name = NULL;
        for (; label < end && label->address <= start; label++)
            name = label->address == start ? label->name : NULL;
        dwarf_unsigned(out, ENTRY_FUNCTION);
        dwarf_string(out, name ? name : "start");
        dwarf_fixed(out, start, 4);
        dwarf_fixed(out, function_end(functions, image, i) - start, 4);
    }
}

void dwarf_info(Text *out, const Image *image, const cJSON *symbols, const Functions *functions,
                const char *source) {
    Labels code = labels_of(symbols, "text"), data = labels_of(symbols, "data");
    char *folder = getcwd(NULL, 0);
    size_t unit = dwarf_begin_length(out);
    dwarf_fixed(out, 4, 2); // the version, the abbreviations' offset, and the size of an address
    dwarf_fixed(out, 0, 4);
    dwarf_fixed(out, 4, 1);
    dwarf_unsigned(out, ENTRY_UNIT);
    dwarf_string(out, source);
    dwarf_string(out, folder ? folder : ".");
    dwarf_fixed(out, LANGUAGE_ASSEMBLY, 2);
    dwarf_fixed(out, 0, 4);
    dwarf_fixed(out, image->text.address, 4);
    dwarf_fixed(out, image->text.size, 4);
    add_variables(out, image, &data);
    add_functions(out, image, &code, functions);
    dwarf_unsigned(out, 0);
    dwarf_end_length(out, unit);
    free(folder);
    free(code.items);
    free(data.items);
}
