// An ELF file that is being loaded, read through a small window, and the first error met in it.
// Private to the ELF loader.
#pragma once

#include "apps/load/elf_format.h"
#include "apps/load/layout.h"
#include "kernel/files.h"

#define ELF_COPY_HELP "link or copy it again"

typedef struct ElfFile {
    const FileSystem *files;
    int32_t handle;
    uint32_t size;
    const char *error, *help;
    Elf32_Ehdr header;
    AddressRange window; // the part of the file that `bytes` holds
    uint8_t bytes[LIMIT_ELF_WINDOW_BYTES];
} ElfFile;

// elf_file.c. A function that gives false or NULL has set the error.
bool elf_refuse(ElfFile *file, const char *error, const char *help);
bool elf_holds(ElfFile *file, uint64_t offset, uint64_t size);
bool elf_read(ElfFile *file, uint64_t offset, void *bytes, uint32_t size);
bool elf_read_section(ElfFile *file, uint32_t index, Elf32_Shdr *section);

// Up to a window of the file, valid until the next read.
const uint8_t *elf_view(ElfFile *file, uint64_t offset, uint32_t size);

// The same for one byte, which is usually in the window already.
static inline const uint8_t *elf_byte(ElfFile *file, uint32_t offset) {
    uint32_t start = (uint32_t)file->window.start;
    bool held = offset - start < (uint32_t)file->window.end - start;
    return held ? &file->bytes[offset - start] : elf_view(file, offset, 1);
}

// Reads the header, and checks that it is an RV32 executable's.
bool elf_read_header(ElfFile *file);

// Symbols and lines are a convenience, so they give way when the guest would be left short of RAM.
static inline bool elf_has_room_for_extras(const Arena *arena, uint32_t size) {
    return arena_room(arena) > (uint64_t)size + arena_size(arena) / 2;
}

// What the symbols say about how the program starts.
typedef struct ElfStart {
    bool at_main, at_start; // the names of the entry point
    bool has_gp;
    uint32_t gp;
} ElfStart;

// elf_symbols.c
bool elf_load_symbols(ElfFile *file, const Elf32_Shdr *symbols, Program *program, ElfStart *start);

// dwarf.c. A table that is damaged or too large is left out: the program runs without it.
void elf_load_lines(ElfFile *file, Program *program);
