// Any bytes as an ELF file: the loader gives a program that keeps to its map, or exactly one error.
#include "apps/load/elf.h"
#include "apps/machines/machines.h"
#include "kernel/lib/bytes.h"

#include <assert.h>
#include <string.h>

static const uint8_t *file;
static size_t file_size, position;
static unsigned errors;

// Short reads, as over the link.
static int32_t read_file(int32_t handle, void *bytes, size_t size) {
    (void)handle;
    size = MIN_OF(MIN_OF(size, 1000), file_size - position);
    memcpy(bytes, file + position, size);
    position += size;
    return (int32_t)size;
}

static int32_t seek_file(int32_t handle, int32_t offset, int whence) {
    (void)handle;
    position = (whence == SEEK_END ? file_size : 0) + offset;
    assert(position <= file_size);
    return (int32_t)position;
}

static void count_error(const Diagnostic *diagnostic) {
    assert(diagnostic->message && diagnostic->severity == SEVERITY_ERROR);
    errors++;
}

static void check_program(const Program *program) {
    const MemoryMap *map = program->map;
    for (const Region *region = map->regions; region < map->regions + MAP_REGIONS; region++) {
        assert(region->base % 4 == 0 && region->size % 4 == 0);
        assert((uint64_t)region->base + region->size <= 1ull << 32);
        for (const Region *other = map->regions; region->size && other < region; other++)
            assert(region->base - other->base >= other->size &&
                   other->base - region->base >= region->size);
    }
    assert(program->entry - map->text < program->text.size && map_region_at(map, map->sp));
    Chunk chunk;
    for (uint32_t cursor = 0; program_next_chunk(program, &cursor, &chunk);)
        assert(map_region_at(map, chunk.address) &&
               map_region_at(map, chunk.address + chunk.size - 1));
}

// Flash and RAM, for the path that a bare-metal file takes.
static const MemoryMap bare_map = {
    .regions = {{0x10000, 1 << 20, "flash", REGION_READ | REGION_EXECUTE},
                {0x80000000, 1 << 20, "RAM", REGION_RAM}},
    .sp = 0x80001000,
    .mixed = true,
};
static const Machine bare = {.name = "bare", .maps = (const MemoryMap *const[]){&bare_map, NULL}};

static void load(const Machine *machine) {
    static const FileSystem files = {.read = read_file, .seek = seek_file};
    static uint8_t memory[1 << 17];
    errors = 0;
    Program *program =
        elf_load(arena_create(memory, sizeof memory), machine, &files, 0, "a", count_error);
    assert(errors == !program);
    if (program)
        check_program(program);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    file = bytes;
    file_size = size;
    load(&machine_rars);
    load(&bare);
    return 0;
}
