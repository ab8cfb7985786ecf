// The view's panes of values, in the chosen format: registers, the stack and data.
#include "apps/ui/debug/show.h"
#include "apps/ui/view/panes.h"
#include "kernel/lib/bytes.h"

#include <ctype.h>
#include <string.h>

enum { REGISTER_COLUMNS = 15, LABEL_COLUMNS = 10, MOST_WORDS_IN_ROW = 4 };

// A value of `size` bytes. Characters are in the order of memory, with a dot for any other byte.
static ValueText formatted(ViewFormat format, uint32_t value, unsigned size) {
    ValueText result = {""};
    unsigned unused = 32 - 8 * size;
    value &= UINT32_MAX >> unused;
    if (format == FORMAT_HEX)
        snprintf(result.text, sizeof result.text, "%0*x", 2 * (int)size, value);
    else if (format == FORMAT_SIGNED)
        snprintf(result.text, sizeof result.text, "%d", (int32_t)(value << unused) >> unused);
    else if (format == FORMAT_UNSIGNED)
        snprintf(result.text, sizeof result.text, "%u", value);
    for (unsigned i = 0; format == FORMAT_CHARACTERS && i < size; i++, value >>= 8)
        result.text[i] = (uint8_t)value < 128 && isprint((uint8_t)value) ? (char)value : '.';
    return result;
}

// That of the longest word.
static unsigned format_width(ViewFormat format, unsigned size) {
    return (unsigned)strlen(
        formatted(format, format == FORMAT_SIGNED ? 1u << (8 * size - 1) : UINT32_MAX, size).text);
}

// At the right of `width` columns.
static void put_value(Row *row, Style style, const char *text, unsigned width) {
    row->x += width - MIN_OF(strlen(text), width);
    row_put(row, style, text, strlen(text));
}

// A number that is too long loses the end of its digits, not its exponent.
static void put_float(Row *row, Style style, const char *text, int width) {
    const char *exponent = text + strcspn(text, "E");
    int digits = MIN_OF((int)(exponent - text), width - (int)strlen(exponent));
    row_print(row, style, "%.*s%s", digits, text, exponent);
}

// A register that holds one character shows just that.
static ValueText register_value(ViewFormat format, const Terms *terms, uint32_t value) {
    ValueText result = formatted(format, value, terms->word_bytes);
    if (format == FORMAT_CHARACTERS && value == '\n')
        return (ValueText){"'\\n'"};
    if (format == FORMAT_CHARACTERS && value < 128 && isprint((int)value))
        snprintf(result.text, sizeof result.text, "'%c'", (char)value);
    return result;
}

// Where there is room, hex is followed by the signed value, and any other format by hex.
static void put_register(Canvas *canvas, unsigned index, unsigned width) {
    const Guest *guest = canvas->guest;
    const Terms *terms = terms_of(guest->program);
    ViewFormat format = canvas->view->format;
    unsigned reg = view_register(canvas->view, terms, index);
    Style style = canvas->view->changed >> index & 1 ? STYLE_CHANGED : STYLE_PLAIN;
    Row *row = &canvas->row;
    row_print(row, STYLE_PLAIN, "%4s", terms->register_names[reg]);
    if (reg >= REG_F0) {
        row->x++;
        put_float(row, style, register_text(guest->program, reg, register_bits(guest, reg)).text,
                  (int)width - 5);
        return;
    }
    unsigned columns = MIN_OF(format_width(format, terms->word_bytes) + 1, REGISTER_COLUMNS - 4u);
    put_value(row, style, register_value(format, terms, guest->x[reg]).text, MAX_OF(columns, 5u));
    ViewFormat other = format == FORMAT_HEX ? FORMAT_SIGNED : FORMAT_HEX;
    if (width > REGISTER_COLUMNS + 1)
        row_print(row, STYLE_PLAIN, " %s", formatted(other, guest->x[reg], terms->word_bytes).text);
}

static bool was_just_stored(uint32_t address, unsigned size) {
    LastStep step;
    Changed changed;
    for (bool any = debug_last_step(&step); any && debug_next_change(&step, &changed);)
        if (changed.place.kind == PLACE_MEMORY && changed.place.where < address + size &&
            address < changed.place.where + changed.place.size)
            return true;
    return false;
}

static void put_address(Canvas *canvas, uint32_t address) {
    const Terms *terms = terms_of(canvas->guest->program);
    row_print(&canvas->row, STYLE_PLAIN, " %0*x:", terms_digits(terms),
              terms_from_guest(terms, address));
}

// `size` may be less than a word, before a label. Gives the value.
static uint32_t put_word(Canvas *canvas, uint32_t address, unsigned size) {
    ViewFormat format = canvas->view->format;
    uint32_t word = 0;
    bool mapped = peek_anywhere(canvas->guest, address, &word, size);
    unsigned width = format_width(format, terms_of(canvas->guest->program)->word_bytes);
    canvas->row.x++;
    if (mapped)
        put_value(&canvas->row, was_just_stored(address, size) ? STYLE_CHANGED : STYLE_PLAIN,
                  formatted(format, word, size).text, format == FORMAT_CHARACTERS ? 0 : width);
    else
        row_fill(&canvas->row, STYLE_PLAIN, '-', canvas->row.x + width);
    return word;
}

static void put_stack_word(Canvas *canvas, unsigned index) {
    const Program *program = canvas->guest->program;
    const Terms *terms = terms_of(program);
    uint32_t address = terms_to_guest(terms, canvas->guest->x[REG_SP]) + index * terms->word_bytes;
    if (address - program->map->sp < 4u * LIMIT_VIEW_ROWS && index > 0)
        return;
    put_address(canvas, address);
    uint32_t word = put_word(canvas, address, terms->word_bytes);
    if (terms->native && word >= 256)
        row_print(&canvas->row, STYLE_PLAIN, " %s", label_text(program, word).text);
}

void put_side(Canvas *canvas) {
    Row *row = &canvas->row;
    unsigned index = canvas->y - 1, rows = terms_of(canvas->guest->program)->register_count / 2;
    row->x = canvas->left_width;
    row->end = view_screen(canvas->view)->columns;
    row_print(row, STYLE_HEADING, "|");
    unsigned first = row->x, width = (row->end - first) / 2;
    if (index < rows) {
        put_register(canvas, index, width);
        row->x = first + width;
        put_register(canvas, rows + index, width);
    } else if (index == rows) {
        put_heading(row, "stack, from sp");
    } else {
        put_stack_word(canvas, index - rows - 1);
    }
}

// A label starts a new row, so that it can be named there.
static uint32_t data_row_end(const Program *program, uint32_t start, uint32_t end) {
    SymbolInfo label;
    while (program_label_at(program, end - 1, &label) && label.value - start - 1 < end - start - 1)
        end = label.value;
    return end;
}

// Gives the address that the next row starts at.
static uint32_t draw_data_row(Canvas *canvas, uint32_t start) {
    const Guest *guest = canvas->guest;
    unsigned size = terms_of(guest->program)->word_bytes;
    unsigned width = format_width(canvas->view->format, size) + 1;
    put_address(canvas, start);
    unsigned words = MIN_OF((canvas->left_width - canvas->row.x - LABEL_COLUMNS - 1) / width,
                            (unsigned)MOST_WORDS_IN_ROW);
    if (register_name_text(guest, start).text[0])
        words = 1;
    unsigned label_x = canvas->row.x + words * width + 1;
    uint32_t end = data_row_end(guest->program, start, start + words * size);
    for (uint32_t offset = 0; offset < end - start; offset += size)
        put_word(canvas, start + offset, MIN_OF(size, end - start - offset));
    canvas->row.x = label_x;
    row_print(&canvas->row, STYLE_HEADING, "%s", data_name_text(guest, start).text);
    canvas_end_row(canvas);
    return end;
}

void draw_data(Canvas *canvas, unsigned rows) {
    static const char *const headings[FORMAT_COUNT] = {"data", "data, signed", "data, unsigned",
                                                       "data, characters"};
    uint32_t address = canvas->view->data;
    draw_heading(canvas, headings[canvas->view->format]);
    for (; rows > 0; rows--)
        address = draw_data_row(canvas, address);
    canvas->view->data_bytes = (uint16_t)(address - canvas->view->data);
}
