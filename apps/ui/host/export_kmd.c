// Writes a program's listing as KMD, column for column as rva does.
#include "apps/load/kmd.h"
#include "apps/machines/machines.h"
#include "apps/program/build.h"
#include "apps/program/listing.h"
#include "apps/program/terms.h"
#include "apps/ui/host/export.h"
#include "kernel/lib/bytes.h"
#include "kernel/lib/utf8.h"

enum { ROW_BYTES = 4, TAB_STOP = 8, NAME_WIDTH = 32 };

typedef struct Writer {
    FILE *out;
    const Program *program;
    Chunk chunk; // the last that was used; the next byte is nearly always in it or the one after
    uint32_t cursor;
    const char *source, *source_end; // what is left to write of the line
    uint32_t column;
} Writer;

static uint8_t byte_at(Writer *writer, uint32_t address) {
    const Program *program = writer->program;
    if (address - program->map->text < program->text.size)
        return program->text.bytes[address - program->map->text];
    for (int laps = 0; address - writer->chunk.address >= writer->chunk.size;) {
        if (program_next_chunk(program, &writer->cursor, &writer->chunk))
            continue;
        if (laps++)
            return 0;
        writer->cursor = 0;
    }
    return writer->chunk.bytes[address - writer->chunk.address];
}

static bool has_source(const Writer *writer) {
    return writer->source != writer->source_end;
}

// Ends a row, of which `used` columns are written, with as much of the source as fits.
static void write_source(Writer *writer, int used) {
    fprintf(writer->out, "%*s; ", KMD_COMMENT_COLUMN - used, "");
    for (uint32_t end = writer->column + KMD_SOURCE_WIDTH; has_source(writer);) {
        char character = *writer->source;
        bool takes_column = !utf8_continues(character);
        if (takes_column && writer->column == end)
            break;
        writer->column += takes_column;
        fputc(character == '\t' ? ' ' : character, writer->out);
        writer->source += character != '\t' || writer->column % TAB_STOP == 0;
    }
    fputc('\n', writer->out);
}

static void write_data(Writer *writer, uint32_t address, uint32_t size, uint32_t group) {
    int used = fprintf(writer->out, "%08X:", address);
    for (uint32_t offset = 0; offset < size; offset += group) {
        used += fprintf(writer->out, "%*s", KMD_DATA_COLUMN + 3 * (int)offset - used, "");
        for (uint32_t i = group; i--;)
            used += fprintf(writer->out, "%02X", byte_at(writer, address + offset + i));
    }
    write_source(writer, used);
}

static void begin_line(Writer *writer, const ListingRow *row) {
    size_t length = 0;
    const char *text =
        program_line_text(writer->program, (SourceLine){row->file, row->line}, &length);
    writer->source = text;
    writer->source_end = text ? text + length : NULL;
    writer->column = 0;
}

static bool share_line(const ListingRow *a, const ListingRow *b) {
    return a->line == b->line && a->file == b->file;
}

// A line without bytes is left out if its text was not kept, as the C library's never is.
static void write_rows(Writer *writer) {
    const Listing *listing = writer->program->listing;
    const ListingRow *first = listing_rows(listing), *end = first + listing_count(listing);
    for (const ListingRow *row = first; row < end; row++) {
        if (row == first || !share_line(row - 1, row))
            begin_line(writer, row);
        if (!row->size && writer->source)
            write_data(writer, row->address, 0, 1);
        for (uint32_t done = 0; done < row->size; done += ROW_BYTES)
            write_data(writer, row->address + done, MIN_OF(row->size - done, (uint32_t)ROW_BYTES),
                       row->group);
        while (has_source(writer) && (row + 1 == end || !share_line(row, row + 1)))
            write_source(writer, 0);
    }
    write_data(writer, end[-1].address + end[-1].size, 0, 1);
}

static const char *kind_of(const Symbol *symbol) {
    static const char *const flavours[] = {NULL, "Value", "Constant", "Offset"};
    if (symbol->flavour)
        return flavours[symbol->flavour];
    if (symbol->kind != KIND_LABEL)
        return flavours[FLAVOUR_VALUE];
    return symbol->global ? "Global" : "Label";
}

static void write_symbols(FILE *out, const Program *program) {
    const char *heading = "\nSymbol Table: Labels\n";
    SymbolInfo info;
    for (const Symbol *symbol = NULL; program_next_symbol(program, &symbol, &info); heading = "")
        fprintf(out, "%s: %-*.*s  %08X  %s\n", heading, NAME_WIDTH,
                (int)MIN_OF(info.length, (size_t)NAME_WIDTH), info.name, info.value,
                kind_of(symbol));
}

// Whether the map's name says which machine the program is for.
static bool map_names_machine(const Program *program) {
    const Machine *owner = NULL;
    return program->map->name && machine_map_named(machines, program->map->name, &owner) &&
           owner == program->machine;
}

static void write_note(FILE *out, const Program *program) {
    const MemoryMap *map = program->map;
    bool compiled = program_align_sp(program, 1) != 1;
    if (map_names_machine(program) && map->mixed && !program->entry &&
        !program->entry_is_function && program->data_end == map->data && !compiled &&
        !program->compressed)
        return;
    fprintf(out, "%*s; " KMD_NOTE, KMD_COMMENT_COLUMN, "");
    if (!map_names_machine(program))
        fprintf(out, " machine %s", program->machine->name);
    if (map->name)
        fprintf(out, " map %s", map->name);
    fprintf(out, " entry %08X end %08X heap %08X%s%s%s\n", program->entry, program->data_end,
            program->heap, program->entry_is_function ? " returns" : "",
            compiled ? " compiled" : "", program->compressed ? " rvc" : "");
}

const char *kmd_obstacle(const Program *program) {
    if (!terms_of(program)->native)
        return "KMD is for the RISC-V dialects; WISC has --format map";
    if (!program->listing || !listing_count(program->listing))
        return "KMD lists a program's source, so it needs source files";
    return NULL;
}

void kmd_write(FILE *out, const Program *program) {
    fputs("KMD\n", out);
    write_note(out, program);
    write_rows(&(Writer){.out = out, .program = program});
    write_symbols(out, program);
}
