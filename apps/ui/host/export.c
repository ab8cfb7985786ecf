// `export PART` gives the host command an assembled program: its bytes as data, the rest as text.
#include "apps/ui/host/export.h"

#include "apps/program/terms.h"
#include "apps/session/session.h"
#include "apps/ui/shell.h"
#include "kernel/lib/bytes.h"

#include <string.h>

static void send_pair(uint32_t first, uint32_t second) {
    uint8_t bytes[8];
    put_le32(bytes, first);
    put_le32(bytes + 4, second);
    shell_data(bytes, sizeof bytes);
}

// Sends pairs of 32-bit numbers: the entry and flags (1: compressed, 2: 16-bit words); the start
// and end of the declared data; then an address and a size before the bytes of the text, and of
// each chunk of data. A machine that is not RISC-V keeps its data just past its own instructions.
static void export_image(const Program *program) {
    const Terms *terms = terms_of(program);
    uint32_t own_end = terms_from_guest(terms, program->map->text + program->text.size);
    send_pair(program->entry, (program->compressed ? 1 : 0) | (terms->word_bytes == 2 ? 2 : 0));
    send_pair(terms->native ? program->data_start : own_end << terms->address_shift,
              program->data_end);
    send_pair(program->map->text, program->text.size);
    shell_data(program->text.bytes, program->text.size);
    Chunk chunk;
    for (uint32_t cursor = 0; program_next_chunk(program, &cursor, &chunk);) {
        send_pair(chunk.address, chunk.size);
        shell_data(chunk.bytes, chunk.size);
    }
}

const char *export_symbol_kind(const Program *program, const SymbolInfo *symbol) {
    if (symbol->kind == SYMBOL_CONSTANT)
        return "const";
    uint32_t offset = symbol->value - program->map->text;
    bool ends_text = offset == program->text.size && symbol->value != program->data_start;
    return offset < program->text.size || ends_text ? "text" : "data";
}

static void export_symbols(const Program *program) {
    static const char *const kinds[] = {"text", "data", "const"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        SymbolInfo symbol;
        for (const Symbol *cursor = NULL; program_next_symbol(program, &cursor, &symbol);)
            if (!strcmp(export_symbol_kind(program, &symbol), kinds[i]))
                printf("0x%08x  %-5s  %-6s  %.*s\n", symbol.value, kinds[i],
                       symbol.global ? "global" : "local", (int)symbol.length, symbol.name);
    }
}

Insn export_instruction(const Program *program, uint32_t address, uint32_t *bits) {
    uint32_t offset = address - program->map->text;
    uint8_t bytes[4] = {0};
    memcpy(bytes, program->text.bytes + offset, MIN_OF(sizeof bytes, program->text.size - offset));
    *bits = get_le32(bytes);
    if ((*bits & 3) == 3)
        return isa_decode(*bits);
    if (!program->compressed)
        return (Insn){.op = OP_ILLEGAL, .size = 4};
    *bits &= UINT16_MAX;
    return isa_decode(*bits);
}

static uint32_t size_at(const Program *program, uint32_t offset) {
    return export_instruction(program, program->map->text + offset, &(uint32_t){0}).size;
}

// For a machine that is not RISC-V: each variable, then each instruction, at its own addresses.
static void export_own_map(const Program *program) {
    const Terms *terms = terms_of(program);
    uint32_t text = program->map->text;
    puts("# variables");
    SymbolInfo symbol;
    for (const Symbol *cursor = NULL; program_next_symbol(program, &cursor, &symbol);)
        if (symbol.kind == SYMBOL_LABEL && symbol.value < text)
            printf("0x%04x  %.*s\n", terms_from_guest(terms, symbol.value), (int)symbol.length,
                   symbol.name);
    puts("\n# lines");
    for (uint32_t at = text; at - text < program->text.size; at += 1u << terms->code_shift) {
        SourceLine line;
        if (program_line_at(program, at, &line))
            printf("0x%04x  %s:%u\n", terms_from_guest(terms, at),
                   program_file_name(program, line.file), line.line);
    }
}

static void export_map(const Program *program) {
    if (!terms_of(program)->native) {
        export_own_map(program);
        return;
    }
    printf("# entry\n0x%08x\n\n# symbols\n", program->entry);
    export_symbols(program);
    printf("\n# lines\n");
    for (uint32_t offset = 0; offset < program->text.size; offset += size_at(program, offset)) {
        SourceLine line;
        uint32_t address = program->map->text + offset;
        if (program_line_at(program, address, &line))
            printf("0x%08x  %s:%u\n", address, program_file_name(program, line.file), line.line);
    }
}

static void list_source(const Program *program, SourceLine line, int width) {
    enum { SOURCE_COLUMN = 54 };
    size_t length = 0;
    const char *text = program_line_text(program, line, &length);
    printf("%*s%5u%s", MAX_OF(SOURCE_COLUMN - width, 1), "", line.line, text ? "  " : "");
    if (text)
        fwrite(text, 1, length, stdout);
}

static int list_instruction(const Program *program, uint32_t offset) {
    uint32_t address = program->map->text + offset, bits;
    char text[ISA_TEXT_SIZE];
    Insn insn = export_instruction(program, address, &bits);
    isa_disassemble(text, &insn, address);
    if (insn.size == 2)
        return printf("0x%08x  0x%04x      %s", address, bits, text);
    return printf("0x%08x  0x%08x  %s", address, bits, insn.op == OP_ILLEGAL ? "(data)" : text);
}

static void export_listing(const Program *program) {
    SourceLine last = {UINT32_MAX, 0};
    for (uint32_t offset = 0; offset < program->text.size; offset += size_at(program, offset)) {
        SourceLine line = last;
        program_line_at(program, program->map->text + offset, &line);
        if (line.file != last.file)
            printf("# %s\n", program_file_name(program, line.file));
        int width = list_instruction(program, offset);
        if (line.file != last.file || line.line != last.line)
            list_source(program, line, width);
        putchar('\n');
        last = line;
    }
    printf("\n# symbols\n");
    export_symbols(program);
}

static void export_kmd(const Program *program) {
    kmd_write(stdout, program);
}

static int command_export(char *arguments) {
    static const char *const parts[] = {"image", "map", "listing", "kmd", NULL};
    static void (*const writers[])(const Program *) = {export_image, export_map, export_listing,
                                                       export_kmd};
    int part = shell_choice(shell_word(&arguments), parts);
    if (part < 0)
        return STATUS_FAILED;
    const Program *program = session_program();
    if (!program)
        return session_failure();
    if (writers[part] == export_kmd && kmd_obstacle(program))
        return shell_fail("%s", kmd_obstacle(program));
    writers[part](program);
    return 0;
}

SHELL_COMMAND(export) = {"export",       "PART",     "send the program to the host command",
                         command_export, GROUP_HOST, false};
