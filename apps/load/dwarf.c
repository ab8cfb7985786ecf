// Reads the line table of DWARF 2 to 5, the section .debug_line, into the program's C lines.
//
// The section has one unit for each compiled file. A unit's header lists its source files. Then
// comes a small program for a machine with an address, a file and a line: running it gives the rows
// of the table. See section 6.2 of the DWARF 5 standard.
#include "apps/load/elf_file.h"
#include "apps/program/c_lines.h"
#include "kernel/lib/bytes.h"

#include <string.h>

enum { OP_EXTENDED, OP_COPY, OP_ADVANCE_PC, OP_ADVANCE_LINE, OP_SET_FILE };
enum { OP_CONST_ADD_PC = 8, OP_FIXED_ADVANCE_PC, OP_END_SEQUENCE = 1, OP_SET_ADDRESS };
enum { FORM_DATA2 = 5, FORM_DATA4, FORM_DATA8, FORM_STRING, FORM_BLOCK, FORM_DATA1 = 0xb };
enum { FORM_STRP = 0xe, FORM_UDATA, FORM_DATA16 = 0x1e, FORM_LINE_STRP };
enum { CONTENT_PATH = 1, MOST_COLUMNS = 8 };

typedef struct DwarfReader {
    ElfFile *file;
    Program *program;
    uint32_t at, end; // offsets into the file
    bool failed;      // every read then gives 0
    Elf32_Shdr strings, line_strings;
    Buffer line_string_copy; // names are read from here, so that the window stays on the table
    Buffer files;            // the program's number for each of the unit's files
} DwarfReader;

typedef struct Unit {
    uint8_t step, line_range, opcode_base;
    int8_t line_base;
    uint8_t operand_counts[256]; // of each standard opcode
} Unit;

typedef struct LineState {
    uint32_t address, file, line;
    bool is_dropped; // the linker dropped this sequence's function, and left its address 0
} LineState;

// Numbers and strings

static void skip(DwarfReader *reader, uint32_t size) {
    if (size > reader->end - reader->at)
        reader->failed = true;
    else
        reader->at += size;
}

static inline uint32_t read_byte(DwarfReader *reader) {
    const uint8_t *byte =
        reader->failed || reader->at >= reader->end ? NULL : elf_byte(reader->file, reader->at++);
    reader->failed = !byte;
    return byte ? *byte : 0;
}

// Little-endian, of at most four bytes.
static uint32_t read_fixed(DwarfReader *reader, unsigned size) {
    uint32_t value = 0;
    for (unsigned i = 0; i < size; i++)
        value |= read_byte(reader) << 8 * i;
    return reader->failed ? 0 : value;
}

// LEB128: seven bits a byte, lowest first. The top bit says that another byte follows.
static uint32_t read_variable(DwarfReader *reader, bool is_signed) {
    uint32_t value = 0, byte, shift = 0;
    do {
        byte = read_byte(reader);
        value |= shift < 32 ? (byte & 0x7f) << shift : 0;
        shift = MIN_OF(shift + 7, 32);
    } while (byte & 0x80);
    return is_signed && byte & 0x40 && shift < 32 ? value | UINT32_MAX << shift : value;
}

// A name that is too long loses its beginning, since its end says the most.
static void read_string(DwarfReader *reader, char name[LIMIT_PATH_BYTES]) {
    size_t length = 0;
    for (char next; (next = (char)read_byte(reader)); name[length++] = next)
        if (length == LIMIT_PATH_BYTES - 1)
            memmove(name, name + 1, --length);
    name[length] = '\0';
}

static void read_string_in(DwarfReader *reader, const Elf32_Shdr *section,
                           char name[LIMIT_PATH_BYTES]) {
    uint32_t offset = read_fixed(reader, 4);
    const Buffer *copy = &reader->line_string_copy;
    if (section == &reader->line_strings && offset < copy->size) {
        const char *start = (const char *)copy->bytes + offset;
        size_t length = strnlen(start, copy->size - offset);
        size_t kept = MIN_OF(length, LIMIT_PATH_BYTES - 1);
        memcpy(name, start + length - kept, kept);
        name[kept] = '\0';
        return;
    }
    DwarfReader other = {.file = reader->file, .at = section->sh_offset};
    other.end = section->sh_offset + section->sh_size;
    skip(&other, offset);
    read_string(&other, name);
    reader->failed |= other.failed;
}

// The header

static void add_file(DwarfReader *reader, const char *name) {
    uint32_t file;
    reader->failed = reader->failed ||
                     !program_add_c_file(reader->program, name, strlen(name), &file) ||
                     !buffer_append(reader->program->arena, &reader->files, &file, sizeof file);
}

// Before version 5: directories, then files with three numbers each. An empty name ends each list.
static void read_old_files(DwarfReader *reader) {
    char name[LIMIT_PATH_BYTES];
    do
        read_string(reader, name);
    while (*name);
    add_file(reader, ""); // files count from 1
    for (read_string(reader, name); *name; read_string(reader, name)) {
        add_file(reader, name);
        for (int i = 0; i < 3; i++)
            read_variable(reader, false);
    }
}

// Reads a string into `name` if that is not NULL, and passes over anything else.
static void read_form(DwarfReader *reader, uint32_t form, char *name) {
    char unused[LIMIT_PATH_BYTES];
    const Elf32_Shdr *strings = form == FORM_STRP ? &reader->strings : &reader->line_strings;
    switch (form) {
    case FORM_STRING: return read_string(reader, name ? name : unused);
    case FORM_STRP:
    case FORM_LINE_STRP: return name ? read_string_in(reader, strings, name) : skip(reader, 4);
    case FORM_UDATA: read_variable(reader, false); return;
    case FORM_BLOCK: return skip(reader, read_variable(reader, false));
    case FORM_DATA1: return skip(reader, 1);
    case FORM_DATA2: return skip(reader, 2);
    case FORM_DATA4: return skip(reader, 4);
    case FORM_DATA8: return skip(reader, 8);
    case FORM_DATA16: return skip(reader, 16);
    default: reader->failed = true;
    }
}

// From version 5: the content and form of each column, then the rows.
static void read_table(DwarfReader *reader, bool lists_files) {
    uint32_t contents[MOST_COLUMNS] = {0}, forms[MOST_COLUMNS] = {0};
    uint32_t columns = read_byte(reader);
    reader->failed |= columns > MOST_COLUMNS;
    for (uint32_t i = 0; i < columns && !reader->failed; i++) {
        contents[i] = read_variable(reader, false);
        forms[i] = read_variable(reader, false);
    }
    for (uint32_t rows = read_variable(reader, false); rows && columns && !reader->failed; rows--) {
        char name[LIMIT_PATH_BYTES] = "";
        for (uint32_t i = 0; i < columns; i++)
            read_form(reader, forms[i], lists_files && contents[i] == CONTENT_PATH ? name : NULL);
        if (lists_files)
            add_file(reader, name);
    }
}

static bool read_header(DwarfReader *reader, Unit *unit) {
    uint32_t version = read_fixed(reader, 2);
    skip(reader, version >= 5 ? 2 : 0); // the sizes of an address and a segment selector
    uint32_t length = read_fixed(reader, 4), start = reader->at;
    unit->step = read_byte(reader);
    skip(reader, version >= 4 ? 2 : 1); // operations in an instruction, and default_is_stmt
    unit->line_base = (int8_t)read_byte(reader);
    unit->line_range = read_byte(reader);
    unit->opcode_base = read_byte(reader);
    if (version < 2 || version > 5 || !unit->line_range) {
        reader->failed = true;
        return false;
    }
    for (unsigned opcode = 1; opcode < unit->opcode_base; opcode++)
        unit->operand_counts[opcode] = read_byte(reader);
    reader->files.size = 0;
    if (version >= 5) {
        read_table(reader, false);
        read_table(reader, true);
    } else {
        read_old_files(reader);
    }
    skip(reader, length - (reader->at - start));
    return !reader->failed;
}

// The line program

static void add_row(DwarfReader *reader, const LineState *state, uint32_t line) {
    if (state->is_dropped || reader->failed)
        return;
    Program *program = reader->program;
    const uint32_t *files = (const uint32_t *)reader->files.bytes;
    bool has_file = state->file < reader->files.size / sizeof *files;
    reader->failed = !program_add_c_line(program, 0, state->address,
                                         has_file ? files[state->file] : 0, has_file ? line : 0);
}

static void run_extended(DwarfReader *reader, LineState *state) {
    uint32_t length = read_variable(reader, false), start = reader->at;
    uint32_t opcode = read_byte(reader);
    if (opcode == OP_END_SEQUENCE) {
        add_row(reader, state, 0);
        *state = (LineState){.file = 1, .line = 1};
    } else if (opcode == OP_SET_ADDRESS) {
        state->address = read_fixed(reader, 4);
        state->is_dropped = !state->address && reader->program->map->text;
    }
    skip(reader, length - (reader->at - start));
}

static void run_standard(DwarfReader *reader, const Unit *unit, LineState *state, unsigned opcode) {
    switch (opcode) {
    case OP_EXTENDED: run_extended(reader, state); break;
    case OP_COPY: add_row(reader, state, state->line); break;
    case OP_ADVANCE_PC: state->address += unit->step * read_variable(reader, false); break;
    case OP_ADVANCE_LINE: state->line += read_variable(reader, true); break;
    case OP_SET_FILE: state->file = read_variable(reader, false); break;
    case OP_FIXED_ADVANCE_PC: state->address += read_fixed(reader, 2); break;
    case OP_CONST_ADD_PC:
        state->address += unit->step * ((255 - unit->opcode_base) / unit->line_range);
        break;
    default:
        for (unsigned i = 0; i < unit->operand_counts[opcode]; i++)
            read_variable(reader, false);
    }
}

// An opcode from opcode_base up moves both the address and the line, and adds a row.
static void run_unit(DwarfReader *reader) {
    Unit unit = {0};
    LineState state = {.file = 1, .line = 1};
    if (!read_header(reader, &unit))
        return;
    while (!reader->failed && reader->at < reader->end) {
        unsigned opcode = read_byte(reader), special = opcode - unit.opcode_base;
        if (opcode < unit.opcode_base) {
            run_standard(reader, &unit, &state, opcode);
            continue;
        }
        state.address += unit.step * (special / unit.line_range);
        state.line += unit.line_base + special % unit.line_range;
        add_row(reader, &state, state.line);
    }
}

static void run_units(DwarfReader *reader, const Elf32_Shdr *lines) {
    uint32_t section_end = lines->sh_offset + lines->sh_size;
    for (reader->at = lines->sh_offset; !reader->failed && reader->at < section_end;) {
        reader->end = section_end;
        uint32_t length = read_fixed(reader, 4);
        reader->failed |= length > section_end - reader->at;
        if (reader->failed)
            return;
        reader->end = reader->at + length;
        run_unit(reader);
        reader->failed |= !elf_has_room_for_extras(reader->program->arena, 0);
    }
}

// Sections

static bool find_sections(DwarfReader *reader, Elf32_Shdr *lines) {
    ElfFile *file = reader->file;
    Elf32_Shdr names = {0}, section = {0};
    if (!elf_read_section(file, file->header.e_shstrndx, &names))
        return false;
    for (uint32_t i = 0; i < file->header.e_shnum; i++) {
        char name[sizeof ".debug_line_str" + 1] = "";
        if (!elf_read_section(file, i, &section))
            return false;
        if (section.sh_flags & (SHF_ALLOC | SHF_COMPRESSED) || section.sh_name >= names.sh_size)
            continue;
        uint32_t size = MIN_OF(names.sh_size - section.sh_name, sizeof name - 1);
        if (!elf_read(file, (uint64_t)names.sh_offset + section.sh_name, name, size) ||
            !elf_holds(file, section.sh_offset, section.sh_size))
            return false;
        if (strcmp(name, ".debug_line") == 0)
            *lines = section;
        else if (strcmp(name, ".debug_line_str") == 0)
            reader->line_strings = section;
        else if (strcmp(name, ".debug_str") == 0)
            reader->strings = section;
    }
    return lines->sh_size != 0;
}

static void copy_line_strings(DwarfReader *reader) {
    Arena *arena = reader->program->arena;
    Buffer *copy = &reader->line_string_copy;
    uint32_t size = reader->line_strings.sh_size;
    if (size && elf_has_room_for_extras(arena, size) && buffer_extend(arena, copy, size))
        reader->failed = !elf_read(reader->file, reader->line_strings.sh_offset, copy->bytes, size);
}

void elf_load_lines(ElfFile *file, Program *program) {
    DwarfReader reader = {.file = file, .program = program};
    Elf32_Shdr lines = {0};
    if (!file->header.e_shnum || !find_sections(&reader, &lines))
        return;
    copy_line_strings(&reader);
    run_units(&reader, &lines);
    buffer_free(program->arena, &reader.line_string_copy);
    buffer_free(program->arena, &reader.files);
    if (reader.failed)
        program_drop_c_lines(program);
    program_place_c_lines(program, NULL, NULL);
}
