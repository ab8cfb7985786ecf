// Loads a KMD listing. Its source column becomes the program's source, row for row, so a line
// number means the same in the debugger as in the file.
#include "apps/load/kmd.h"

#include "apps/asm/read/parser.h"
#include "apps/program/terms.h"
#include "kernel/lib/bytes.h"
#include "kernel/lib/utf8.h"

typedef struct KmdReader {
    Program *program;
    const Machine *const *machines;
    SourceFile *file;
    const char *problem;
    LineWriter lines;
    uint32_t line;           // of the row being read
    uint32_t statement_line; // of the row on which the current source line began
    uint32_t chunk;          // the offset of the image's last chunk
    uint32_t lowest;         // address with a byte, which is the entry unless a note gives one
    bool has_machine, has_entry, in_symbols, after_cr;
    bool source_goes_on; // the last row's source filled its column, so the next continues it
    uint16_t length;
    char row[LIMIT_KMD_ROW_BYTES];
} KmdReader;

static bool fail(KmdReader *reader, const char *problem) {
    reader->problem = problem;
    return false;
}

static bool out_of_memory(KmdReader *reader) {
    return fail(reader, "out of memory: the program does not fit this board");
}

static Span next_word(const char **cursor) {
    const char *start = skip_blanks(*cursor);
    *cursor = start + strcspn(start, " \t;");
    return span_between(start, *cursor);
}

static bool hex_word(Span digits, uint32_t *number) {
    uint64_t wide = 0;
    bool read = digits.length <= 8 && span_digits(digits, 16, &wide);
    *number = wide;
    return read;
}

// Room for one byte outside the text: in the last chunk if it follows on, else in a new one.
static uint8_t *extend_image(KmdReader *reader, uint32_t address) {
    Program *program = reader->program;
    Buffer *image = &program->image;
    const ChunkHeader *last = image->size ? (ChunkHeader *)(image->bytes + reader->chunk) : NULL;
    if (!last || last->address + last->size != address || last->size == UINT16_MAX) {
        reader->chunk = image->size;
        ChunkHeader header = {.address = address};
        if (!buffer_append(program->arena, image, &header, sizeof header))
            return NULL;
    }
    uint8_t *place = buffer_extend(program->arena, image, 1);
    if (place)
        ((ChunkHeader *)(image->bytes + reader->chunk))->size++;
    return place;
}

static bool belongs_in_text(const Program *program, const Region *region, uint32_t address) {
    const MemoryMap *map = program->map;
    return address >= map->text && region == map_region_at(map, map->text) &&
           (!map->mixed || address <= program->text.size + LONGEST_TEXT_GAP);
}

static bool store_byte(KmdReader *reader, uint32_t address, uint8_t byte) {
    Program *program = reader->program;
    const Region *region = map_region_at(program->map, address);
    if (!region)
        return fail(reader, "the machine has no memory at this address");
    uint32_t offset = address - program->map->text;
    bool in_text = belongs_in_text(program, region, address);
    uint8_t *place =
        in_text ? program_text_at(program, offset & ~3u, 4) : extend_image(reader, address);
    if (!place)
        return out_of_memory(reader);
    place[in_text ? offset & 3 : 0] = byte;
    reader->lowest = MIN_OF(reader->lowest, address);
    return true;
}

// A listing does not say which words are instructions, so every word in executable memory gets a
// source line.
static bool note_line(KmdReader *reader, uint32_t address) {
    Program *program = reader->program;
    return !(map_region_at(program->map, address)->access & REGION_EXECUTE) ||
           program_add_line(program, &reader->lines, 0, address,
                            (SourceLine){0, reader->statement_line}) ||
           out_of_memory(reader);
}

// data = address ":" {2, 4 or 8 hex digits}
static bool read_data(KmdReader *reader, const char *next) {
    Span digits = span_between(next, skip_name(next));
    uint32_t address, value;
    if (!hex_word(digits, &address) || *span_end(digits) != ':')
        return fail(reader, "expected an address of eight hex digits, and a colon");
    for (next = span_end(digits) + 1; (digits = next_word(&next)).length;) {
        uint32_t size = digits.length / 2;
        if (!hex_word(digits, &value) || digits.length % 2 || size == 3)
            return fail(reader, "expected a value of 2, 4 or 8 hex digits");
        for (uint32_t i = 0; i < size; i++)
            if (!store_byte(reader, address + i, value >> 8 * i))
                return false;
        if (size == 4 && !note_line(reader, address))
            return false;
        address += size;
    }
    return true;
}

// symbol = ":" name value kind
static bool read_symbol(KmdReader *reader, const char *next) {
    Span mark = next_word(&next), name = next_word(&next), digits = next_word(&next);
    Span kind = next_word(&next);
    SymbolInfo symbol = {.name = name.start, .length = name.length};
    if (!span_equals(mark, ":") || !hex_word(digits, &symbol.value))
        return fail(reader, "expected a symbol: a colon, its name, its value in hex and its kind");
    symbol.global = span_is(kind, "global");
    symbol.kind = symbol.global || span_is(kind, "label") ? SYMBOL_LABEL : SYMBOL_CONSTANT;
    return program_add_symbol(reader->program, &symbol) || out_of_memory(reader);
}

static void use_map(Program *program, const MemoryMap *map) {
    program->map = map;
    program->data_start = program->data_end = map->data;
    program->heap = map->heap;
}

static bool choose_machine(KmdReader *reader, Span word) {
    char name[16];
    snprintf(name, sizeof name, "%.*s", SPAN(word));
    const Machine *machine = machine_named(reader->machines, name);
    if (!machine || !machine->terms->native)
        return false;
    reader->program->machine = machine;
    reader->has_machine = true;
    use_map(reader->program, machine->maps[0]);
    return true;
}

static bool choose_map(KmdReader *reader, Span word) {
    char name[16];
    snprintf(name, sizeof name, "%.*s", SPAN(word));
    const Machine *owner;
    const MemoryMap *map = machine_map_named(reader->machines, name, &owner);
    if (!map)
        return false;
    if (!reader->has_machine)
        reader->program->machine = owner;
    use_map(reader->program, map);
    return true;
}

// note = ["machine" name]
//        {"map" name | "entry" hex | "end" hex | "heap" hex | "returns" | "compiled" | "rvc"}
static bool read_note(KmdReader *reader, const char *next) {
    Program *program = reader->program;
    for (Span key; (key = next_word(&next)).length;) {
        bool read = true;
        if (span_equals(key, "machine"))
            read = choose_machine(reader, next_word(&next));
        else if (span_equals(key, "map"))
            read = choose_map(reader, next_word(&next));
        else if (span_equals(key, "entry"))
            read = reader->has_entry = hex_word(next_word(&next), &program->entry);
        else if (span_equals(key, "end"))
            read = hex_word(next_word(&next), &program->data_end);
        else if (span_equals(key, "heap"))
            read = hex_word(next_word(&next), &program->heap);
        program->entry_is_function |= span_equals(key, "returns");
        program->compressed |= span_equals(key, "rvc");
        reader->file->compiled |= span_equals(key, "compiled");
        if (!read)
            return fail(reader, "this note names an unknown machine or map, or a bad address");
    }
    return true;
}

// Keeps the row's source column as one line of the program's text, if the board has room.
static void keep_source(KmdReader *reader, const char *source) {
    size_t length = strlen(source), characters = 0;
    uint8_t *kept = program_extend_source(reader->program, reader->file, length + 1);
    if (kept) {
        memcpy(kept, source, length + 1);
        kept[length] = '\n';
    }
    if (kept && reader->line % LINES_PER_START == 0)
        program_mark_line(reader->program, reader->file, reader->file->text.size);
    if (length && !reader->source_goes_on)
        reader->statement_line = reader->line;
    for (size_t i = 0; i < length; i++)
        characters += !utf8_continues(source[i]);
    reader->source_goes_on = characters == KMD_SOURCE_WIDTH;
}

// After the first row, "KMD", come an optional note, the data rows and the symbol table.
static bool read_row(KmdReader *reader) {
    reader->row[reader->length] = '\0';
    reader->length = 0;
    const char *start = skip_blanks(reader->row), *comment = strchr(start, ';');
    const char *source = comment ? comment + 1 + (comment[1] == ' ') : "";
    reader->line++;
    keep_source(reader, source);
    if (reader->line == 1 || !*start)
        return true;
    if (start == comment)
        return reader->line > 2 || strncmp(source, KMD_NOTE, strlen(KMD_NOTE)) != 0 ||
               read_note(reader, source + strlen(KMD_NOTE));
    if (!strncmp(start, "Symbol Table", strlen("Symbol Table")))
        return reader->in_symbols = true;
    return reader->in_symbols ? read_symbol(reader, start) : read_data(reader, start);
}

// Collects a row, which may end in LF, CR or both. Only its source column may be cut short.
static bool take(KmdReader *reader, char character) {
    bool second_half = reader->after_cr && character == '\n';
    reader->after_cr = character == '\r';
    if (character == '\n' || character == '\r')
        return second_half || read_row(reader);
    if (reader->length < LIMIT_KMD_ROW_BYTES - 1) {
        reader->row[reader->length++] = character;
    } else if (!reader->in_symbols && !memchr(reader->row, ';', reader->length)) {
        reader->line++;
        return fail(reader, "this row is too long");
    }
    return true;
}

static bool read_rows(KmdReader *reader, const AsmOptions *options, int32_t handle, char *block,
                      size_t capacity) {
    int32_t count = (int32_t)capacity;
    for (size_t total = 0; count > 0; count = options->files->read(handle, block, capacity)) {
        if ((total += count) > LIMIT_SOURCE_BYTES)
            return fail(reader, "the file is past the limit of 32 MiB");
        if (options->interrupted && options->interrupted())
            return fail(reader, "interrupted");
        for (int32_t i = 0; i < count; i++)
            if (!take(reader, block[i]))
                return false;
    }
    return count < 0 ? fail(reader, file_error_text(count)) : !reader->length || read_row(reader);
}

static uint32_t no_base(const void *user, uint32_t section) {
    (void)user, (void)section;
    return 0;
}

static bool finish(KmdReader *reader, const char *entry) {
    Program *program = reader->program;
    SymbolInfo label;
    reader->line = 0;
    if (reader->lowest == UINT32_MAX)
        return fail(reader, "the listing holds no code or data");
    if (!reader->has_entry)
        program->entry = reader->lowest;
    if (entry && !program_find_symbol(program, entry, strlen(entry), &label))
        return fail(reader, "the entry label is not among the listing's symbols");
    if (entry) {
        program->entry_is_function &= label.value == program->entry;
        program->entry = label.value;
    }
    program_place_lines(program, no_base, NULL);
    buffer_trim(program->arena, &program->text);
    buffer_trim(program->arena, &program->image);
    program_index_labels(program);
    return true;
}

bool kmd_recognise(const char *first_bytes, size_t size) {
    size_t at = size >= 3 && !memcmp(first_bytes, "\xef\xbb\xbf", 3) ? 3 : 0;
    if (size < at + 4 || memcmp(first_bytes + at, "KMD", 3) != 0)
        return false;
    for (at += 3; at + 1 < size && char_is(first_bytes[at], CHAR_BLANK);)
        at++;
    return first_bytes[at] == '\n' || first_bytes[at] == '\r';
}

Program *kmd_load(Arena *arena, const AsmOptions *options, int32_t handle, const char *name,
                  char *block, size_t size) {
    const Machine *machine = machine_named(options->machines, "jim");
    KmdReader reader = {.program = program_create(arena, machine, machine->maps[0]),
                        .machines = options->machines,
                        .lowest = UINT32_MAX};
    reader.statement_line = 1;
    if (!reader.program || !(reader.file = program_add_file(reader.program, name)))
        out_of_memory(&reader);
    else if (read_rows(&reader, options, handle, block, size) && finish(&reader, options->entry))
        return reader.program;
    options->report(&(Diagnostic){.file = name, .line = reader.line, .message = reader.problem});
    return NULL;
}
