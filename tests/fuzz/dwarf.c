// Any bytes as the line table of a sound ELF file: the program always loads, and whatever lines it
// has can be looked up both ways.
#include "apps/load/elf.h"
#include "apps/load/elf_format.h"
#include "apps/machines/machines.h"
#include "apps/program/c_lines.h"
#include "kernel/lib/bytes.h"

#include <assert.h>
#include <string.h>

#define NAMES "\0.debug_line\0.debug_line_str\0.debug_str"

enum { TEXT = 0x400000, MOST_BYTES = 8192 };

static struct Image {
    Elf32_Ehdr header;
    Elf32_Phdr segment;
    Elf32_Shdr sections[4];
    char names[sizeof NAMES];
    uint8_t table[MOST_BYTES];
} image = {
    .header = {ELFMAG "\1\1", ET_EXEC, EM_RISCV, 1, TEXT, offsetof(struct Image, segment),
               offsetof(struct Image, sections), 0, sizeof(Elf32_Ehdr), sizeof(Elf32_Phdr), 1,
               sizeof(Elf32_Shdr), 4, 0},
    .segment = {PT_LOAD, 0, TEXT, TEXT, 16, 16, PF_X, 4},
    .sections = {{.sh_offset = offsetof(struct Image, names), .sh_size = sizeof NAMES},
                 {.sh_name = 1},
                 {.sh_name = 13},
                 {.sh_name = 29}},
    .names = NAMES,
};
static size_t position;

static int32_t read_file(int32_t handle, void *bytes, size_t size) {
    (void)handle;
    size = MIN_OF(size, sizeof image - position);
    memcpy(bytes, (const uint8_t *)&image + position, size);
    position += size;
    return (int32_t)size;
}

static int32_t seek_file(int32_t handle, int32_t offset, int whence) {
    (void)handle;
    position = (whence == SEEK_END ? sizeof image : 0) + offset;
    assert(position <= sizeof image);
    return (int32_t)position;
}

static void fail(const Diagnostic *diagnostic) {
    assert(!diagnostic);
}

static void check_line(const Program *program, uint32_t address) {
    CLine line;
    uint32_t first = 0;
    if (!program_c_line_at(program, address, &line) || !*line.file)
        return;
    assert(program_c_address_of(program, line.file, strlen(line.file), line.line, &first));
    assert(first <= address);
}

// The same bytes serve as the two string sections.
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const FileSystem files = {.read = read_file, .seek = seek_file};
    static uint8_t memory[1 << 19];
    size = MIN_OF(size, MOST_BYTES);
    memcpy(image.table, bytes, size);
    for (int i = 1; i < 4; i++) {
        image.sections[i].sh_offset = offsetof(struct Image, table);
        image.sections[i].sh_size = size;
    }
    Program *program =
        elf_load(arena_create(memory, sizeof memory), &machine_rars, &files, 0, "a", fail);
    for (uint32_t address = TEXT; address < TEXT + 64; address += 4)
        check_line(program, address);
    check_line(program, UINT32_MAX);
    return 0;
}
