// Any bytes as source. A byte 1 starts another file, and every include is the last of them. The
// result must not depend on how the bytes are cut or on how often the arena's buffers move.
#include "apps/asm/asm.h"
#include "apps/machines/machines.h"
#include "apps/program/formula_inline.h"
#include "kernel/lib/bytes.h"
#include "kernel/sandbox.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPEN = 32, ROOMY = 1 << 20, TIGHT = 24 << 10 };

static const char *included, *positions[MOST_OPEN], *end;
static unsigned open_files, errors, polls;
static bool gave_up;

static int32_t open_file(const char *path, FileMode mode) {
    (void)mode;
    if (strchr(path, '?'))
        return FILE_MISSING;
    assert(open_files < MOST_OPEN);
    positions[open_files] = included;
    return (int32_t)open_files++;
}

static int32_t read_file(int32_t handle, void *bytes, size_t size) {
    size = MIN_OF(MIN_OF(size, 100), (size_t)(end - positions[handle]));
    memcpy(bytes, positions[handle], size);
    positions[handle] += size;
    return (int32_t)size;
}

static int32_t seek_file(int32_t handle, int32_t offset, int whence) {
    assert(whence == SEEK_SET);
    positions[handle] = included + MIN_OF(offset, end - included);
    return offset;
}

static int32_t close_file(int32_t handle) {
    assert((unsigned)handle == open_files - 1);
    open_files--;
    return 0;
}

// The float parser and the Jim map bring in code for guests, of which none runs here.
intptr_t sandbox_request(uintptr_t request, uintptr_t a, uintptr_t b, uintptr_t c) {
    (void)request;
    (void)a;
    (void)b;
    (void)c;
    abort();
}

const char *file_error_text(int32_t error) {
    return error ? "failed" : "";
}

static void report(const Diagnostic *diagnostic) {
    char text[2048];
    FILE *out = fmemopen(text, sizeof text, "w");
    diagnostic_print(out, diagnostic);
    fclose(out);
    errors += diagnostic->severity == SEVERITY_ERROR;
    gave_up |= strstr(diagnostic->message, "out of memory") != NULL;
}

static bool interrupted(void) {
    return gave_up |= ++polls > 3;
}

static uint32_t checksum(const Program *program) {
    uint32_t sum = crc32_update(program->entry, program->text.bytes, program->text.size);
    Chunk chunk;
    for (uint32_t cursor = 0; program_next_chunk(program, &cursor, &chunk);)
        sum = crc32_update(sum + chunk.address, chunk.bytes, chunk.size);
    SourceLine line;
    uint32_t address, first = program->entry;
    if (program_line_at(program, first, &line))
        assert(program_address_of(program, line, &address));
    return sum | 1;
}

static bool choose(const Program *draft, const Clues *clues, const Machine **machine) {
    (void)draft;
    size_t count = 1;
    while (machines[count])
        count++;
    *machine = clues->named ? clues->named : machines[(size_t)(end - included) % count];
    return true;
}

// Each name of one letter is a variable, whose value is its code.
static bool variable(void *user, const char *name, size_t length, uint32_t *id) {
    (void)user;
    if (length == 1)
        *id = (uint8_t)*name;
    return length == 1;
}

static uint32_t value_of(void *user, uint32_t id) {
    (void)user;
    return id;
}

static bool load(void *user, uint32_t address, uint32_t *value) {
    (void)user;
    *value = address * 3;
    return address % 5 != 0;
}

static void compare_with_formula(const AsmContext *context, const char *text) {
    FormulaStep steps[32];
    uint32_t direct = 0, compiled = 0;
    bool evaluated = asm_evaluate(context, text, &direct);
    if (asm_compile(context, text, steps, COUNT_OF(steps))) {
        assert(evaluated ==
               formula_evaluate(steps, &(FormulaInputs){value_of, load, NULL}, &compiled));
        assert(!evaluated || direct == compiled);
    }
}

static void use_as_debugger(const Program *program) {
    char *text = strndup(included, (size_t)(end - included));
    AsmContext context = {.program = program,
                          .pc = 0x400000,
                          .lookup = variable,
                          .variable = variable,
                          .load = load,
                          .report = report};
    uint32_t words[ASM_MAX_EXPANSION];
    compare_with_formula(&context, text);
    asm_instruction(&context, text, words);
    free(text);
}

static void feed_files(Assembler *as, const char *next, size_t piece) {
    while (next < end) {
        const char *file_end = memchr(next, 1, (size_t)(end - next));
        file_end = file_end ? file_end : end;
        asm_begin_file(as, (end - included) % 2 ? "a.s" : "a.S");
        for (size_t size; (size = MIN_OF(piece, (size_t)(file_end - next))); next += size)
            asm_feed(as, next, size);
        next++;
    }
}

// 0 after errors.
static uint32_t assemble(const char *source, const AsmOptions *options, size_t size, size_t piece) {
    void *memory = malloc(size);
    Assembler *as = asm_begin(arena_create(memory, size), options);
    errors = polls = 0;
    feed_files(as, source, piece);
    const Program *draft, *program = asm_finish(as, &draft);
    assert(!open_files && (gave_up || !program == (errors > 0)));
    uint32_t sum = program ? checksum(program) : 0;
    use_as_debugger(program);
    free(memory);
    return sum;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const FileSystem files = {
        .open = open_file, .read = read_file, .seek = seek_file, .close = close_file};
    const char *source = (const char *)bytes, *last = size ? memrchr(source, 1, size) : NULL;
    AsmOptions options = {.dialect = size % 2 ? size / 2 % 5 : DIALECT_STANDARD,
                          .choose = size % 4 ? NULL : choose,
                          .defines = size % 5 ? NULL : "N=3;#HOOK=li a0 N",
                          .machine = &machine_rars,
                          .machines = machines,
                          .map = machine_rars.maps[size % 7 ? 0 : 1],
                          .libc = size % 3 == 0,
                          .files = &files,
                          .report = report,
                          .interrupted = interrupted};
    end = source + size;
    included = last ? last + 1 : source;
    gave_up = false;
    uint32_t roomy = assemble(source, &options, ROOMY, SIZE_MAX);
    uint32_t tight = assemble(source, &options, TIGHT, 3);
    assert(gave_up || roomy == tight);
    return 0;
}
