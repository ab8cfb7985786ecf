// Loads an ELF file and prints the C line of each even address of its text, as addr2line would.
//
//   dwarf FILE
#include "apps/load/elf.h"
#include "apps/program/c_lines.h"

#include <fcntl.h>
#include <unistd.h>

static int32_t read_file(int32_t handle, void *bytes, size_t size) {
    return (int32_t)read(handle, bytes, size);
}

static int32_t seek_file(int32_t handle, int32_t offset, int whence) {
    return (int32_t)lseek(handle, offset, whence);
}

static void report(const Diagnostic *diagnostic) {
    fprintf(stderr, "%s\n", diagnostic->message);
}

int main(int count, char **words) {
    static const FileSystem files = {.read = read_file, .seek = seek_file};
    static const MemoryMap map = {.regions = {{0x80000000, 1 << 20, "RAM", REGION_RAM}},
                                  .mixed = true};
    const Machine machine = {.name = "test", .maps = (const MemoryMap *const[]){&map, NULL}};
    static uint8_t memory[1 << 23];
    const char *path = words[count - 1];
    Program *program = elf_load(arena_create(memory, sizeof memory), &machine, &files,
                                open(path, O_RDONLY), path, report);
    for (uint32_t offset = 0; program && offset < program->text.size; offset += 2) {
        CLine line = {"??", 0};
        program_c_line_at(program, program->map->text + offset, &line);
        printf("%x %s:%u\n", program->map->text + offset, line.file, line.line);
    }
    return !program;
}
