// Writes .debug_line: a header with the files' names, then a little program whose every `copy` adds
// a row of address, file and line to the table.
#include "tools/export/dwarf.h"

enum { LNS_COPY = 1, LNS_ADVANCE_PC, LNS_ADVANCE_LINE, LNS_SET_FILE };
enum { LNE_END_SEQUENCE = 1, LNE_SET_ADDRESS };

// The registers of the machine that reads the program.
typedef struct LineState {
    uint32_t address, line, file;
    bool in_sequence;
} LineState;

static void add_extended(Text *out, uint8_t opcode, uint32_t operand, unsigned size) {
    text_add(out, (uint8_t[]){0, 1 + size, opcode}, 3);
    dwarf_fixed(out, operand, size);
}

static void advance(Text *out, LineState *state, uint32_t address) {
    dwarf_fixed(out, LNS_ADVANCE_PC, 1);
    dwarf_unsigned(out, address - state->address);
    state->address = address;
}

static void end_sequence(Text *out, LineState *state, uint32_t address) {
    if (!state->in_sequence)
        return;
    advance(out, state, address);
    add_extended(out, LNE_END_SEQUENCE, 0, 0);
    state->in_sequence = false;
}

static void add_row(Text *out, LineState *state, uint32_t address, uint32_t file, uint32_t line) {
    if (state->in_sequence) {
        advance(out, state, address);
    } else {
        add_extended(out, LNE_SET_ADDRESS, address, 4);
        *state = (LineState){address, 1, 1, true};
    }
    if (file != state->file) {
        dwarf_fixed(out, LNS_SET_FILE, 1);
        dwarf_unsigned(out, state->file = file);
    }
    dwarf_fixed(out, LNS_ADVANCE_LINE, 1);
    dwarf_signed(out, (int32_t)(line - state->line));
    state->line = line;
    dwarf_fixed(out, LNS_COPY, 1);
}

static void make_program(Text *out, Strings *files, const Image *image, const cJSON *rows) {
    LineState state = {0};
    uint32_t file = 0;
    const cJSON *row;
    cJSON_ArrayForEach(row, rows) {
        uint32_t address = json_element(row, 0), line = json_element(row, 1);
        const char *name = cJSON_GetStringValue(cJSON_GetArrayItem(row, 2));
        if (name)
            file = *name ? strings_intern(files, name) + 1 : 0; // they are numbered from 1
        if (line && file)
            add_row(out, &state, address, file, line);
        else
            end_sequence(out, &state, address);
    }
    end_sequence(out, &state, image->text.address + image->text.size);
}

void dwarf_lines(Text *out, const Image *image, const cJSON *rows) {
    // Bytes an instruction, operations an instruction, is_stmt, line base and range, the first
    // special opcode, the operand count of each standard one, and an empty list of folders.
    static const uint8_t settings[] = {1, 1, 1, 0, 1, 13, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1, 0};
    Text program = {0};
    Strings files = {0};
    make_program(&program, &files, image, rows);
    size_t unit = dwarf_begin_length(out);
    dwarf_fixed(out, 4, 2);
    size_t header = dwarf_begin_length(out);
    text_add(out, settings, sizeof settings);
    for (size_t i = 0; i < files.count; i++) {
        dwarf_string(out, files.items[i]);
        dwarf_fixed(out, 0, 3); // no folder, time or size
    }
    dwarf_fixed(out, 0, 1);
    dwarf_end_length(out, header);
    text_add(out, program.bytes, program.size);
    dwarf_end_length(out, unit);
    text_free(&program);
    strings_free(&files);
}
