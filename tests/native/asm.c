// Assembles files on this machine and prints the program.
//
//   asm [--DIALECT] [--def LIST] [--libc] [--no-pseudo] [--driver] [--choose] [--arena BYTES]
//   [--feed BYTES]
//   [--starve] FILE...
//   [-- FILE...]
//
// Each group of files between -- is one program. Its output is lines of `text HEX`, `data ADDRESS
// HEX`, `symbol NAME VALUE`, `line ADDRESS FILE LINE` `c ADDRESS FILE LINE` and `entry ADDRESS`, or
// its diagnostics, and then `end`. --starve tries every smaller arena too, and checks each outcome.
#include "apps/asm/asm.h"
#include "apps/machines/machines.h"
#include "apps/program/c_lines.h"
#include "kernel/sandbox.h"

#include <assert.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int open_files, errors;
static bool silent, ran_out;
static size_t feed_size;
static uint32_t failed_line;

static int32_t host_open(const char *path, FileMode mode) {
    assert(mode == FILE_SOURCE);
    int handle = open(path, O_RDONLY);
    open_files += handle >= 0;
    return handle < 0 ? FILE_MISSING : handle;
}

static int32_t host_read(int32_t handle, void *bytes, size_t size) {
    return (int32_t)read(handle, bytes, size);
}

static int32_t host_seek(int32_t handle, int32_t offset, int whence) {
    return (int32_t)lseek(handle, offset, whence);
}

static int32_t host_close(int32_t handle) {
    open_files--;
    return close(handle);
}

const char *file_error_text(int32_t error) {
    return error == FILE_MISSING ? "no such file" : "failed";
}

// The float parser and the Jim map bring in code for guests, of which none runs here.
intptr_t sandbox_request(uintptr_t request, uintptr_t a, uintptr_t b, uintptr_t c) {
    (void)request;
    (void)a;
    (void)b;
    (void)c;
    abort();
}

static void report(const Diagnostic *diagnostic) {
    errors += diagnostic->severity == SEVERITY_ERROR;
    failed_line = diagnostic->line;
    ran_out |= strstr(diagnostic->message, "out of memory") != NULL;
    if (!silent)
        diagnostic_print(stdout, diagnostic);
}

// With this, messages are held until the link, as they are when the user names no machine.
static bool choose_named(const Program *draft, const Clues *clues, const Machine **machine) {
    (void)draft;
    if (clues->named)
        *machine = clues->named;
    return true;
}

static void feed_file(Assembler *as, const char *path) {
    FILE *file = fopen(path, "rb");
    char *block = malloc(feed_size);
    assert(file && block);
    asm_begin_file(as, path);
    for (size_t size; (size = fread(block, 1, feed_size, file));)
        asm_feed(as, block, size);
    free(block);
    fclose(file);
}

static Program *assemble(void *memory, size_t size, const AsmOptions *options, char **paths) {
    errors = 0;
    Assembler *as = asm_begin(arena_create(memory, size), options);
    ran_out = !as;
    if (!as)
        return NULL;
    for (; *paths; paths++)
        if (feed_size)
            feed_file(as, *paths);
        else if (asm_add_file(as, *paths) < 0)
            abort();
    const Program *draft;
    Program *program = asm_finish(as, &draft);
    assert(!open_files && !program == (errors > 0));
    return program;
}

static void print_hex(FILE *out, const uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        fprintf(out, "%02x", bytes[i]);
    fputc('\n', out);
}

static void print_program(FILE *out, const Program *program) {
    fputs("text ", out);
    print_hex(out, program->text.bytes, program->text.size);
    Chunk chunk;
    for (uint32_t cursor = 0; program_next_chunk(program, &cursor, &chunk);) {
        fprintf(out, "data %x ", chunk.address);
        print_hex(out, chunk.bytes, chunk.size);
    }
    SymbolInfo symbol;
    for (const Symbol *cursor = NULL; program_next_symbol(program, &cursor, &symbol);)
        fprintf(out, "symbol %.*s %x\n", (int)symbol.length, symbol.name, symbol.value);
    SourceLine line;
    for (uint32_t offset = 0; offset < program->text.size; offset += 4)
        if (program_line_at(program, program->map->text + offset, &line))
            fprintf(out, "line %x %u %u\n", program->map->text + offset, line.file, line.line);
    CLine c_line;
    for (uint32_t at = program->map->text; at - program->map->text < program->text.size; at += 4)
        if (program_c_line_at(program, at, &c_line))
            fprintf(out, "c %x %s %u\n", at, c_line.file, c_line.line);
    fprintf(out, "entry %x\n", program->entry);
}

static char *describe(const Program *program) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    print_program(out, program);
    fclose(out);
    return text;
}

// An arena either gives the same program or says that it is too small.
static void starve(const char *expected, const AsmOptions *options, char **paths) {
    enum { FITS_IN_A_ROW = 32 };
    silent = true;
    for (size_t size = 128, fits = 0, stuck = 0; fits < FITS_IN_A_ROW; size += 8 << stuck / 16) {
        uint32_t line = failed_line;
        void *memory = malloc(size);
        Program *program = assemble(memory, size, options, paths);
        char *text = program ? describe(program) : NULL;
        assert(text ? !strcmp(text, expected) : ran_out);
        fits = text ? fits + 1 : 0;
        stuck = !text && line == failed_line ? stuck + (stuck < 80) : 0; // on one large block
        free(text);
        free(memory);
    }
    silent = false;
}

static void run(size_t size, bool starving, const AsmOptions *options, char **paths) {
    void *memory = malloc(size);
    Program *program = assemble(memory, size, options, paths);
    if (program) {
        char *text = describe(program);
        fputs(text, stdout);
        if (starving)
            starve(text, options, paths);
        free(text);
    }
    puts("end");
    free(memory);
}

int main(int count, char **words) {
    static const FileSystem files = {
        .open = host_open, .read = host_read, .seek = host_seek, .close = host_close};
    AsmOptions options = {.machine = &machine_rars,
                          .machines = machines,
                          .map = machine_rars.maps[0],
                          .files = &files,
                          .report = report};
    size_t size = 4 << 20;
    bool starving = false;
    int next = 1;
    for (; next < count && !strncmp(words[next], "--", 2); next++) {
        if (asm_find_dialect(words[next] + 2) >= 0)
            options.dialect = asm_find_dialect(words[next] + 2);
        options.libc |= !strcmp(words[next], "--libc");
        options.no_pseudo |= !strcmp(words[next], "--no-pseudo");
        options.driver_files |= !strcmp(words[next], "--driver");
        if (!strcmp(words[next], "--choose"))
            options.choose = choose_named;
        starving |= !strcmp(words[next], "--starve");
        if (!strcmp(words[next], "--arena"))
            size = strtoul(words[++next], NULL, 0);
        else if (!strcmp(words[next], "--def"))
            options.defines = words[++next];
        else if (!strcmp(words[next], "--feed"))
            feed_size = strtoul(words[++next], NULL, 0);
    }
    for (int first = next; first < count; first = ++next) {
        while (next < count && strcmp(words[next], "--") != 0)
            next++;
        words[next] = NULL;
        run(size, starving, &options, words + first);
    }
    return 0;
}
