// Copies an ELF file's symbols into the program, for the debugger.
#include "apps/load/elf_file.h"
#include "kernel/lib/bytes.h"

#include <string.h>

typedef struct NameTable {
    Elf32_Shdr section;
    Buffer copy; // of all of it, if there is room: reading a name then leaves the window alone
} NameTable;

// A name that is too long to keep comes back empty.
static bool read_name(ElfFile *file, const NameTable *names, uint32_t offset, char *name) {
    if (offset >= names->section.sh_size)
        return elf_refuse(file, "the ELF file's symbol table is damaged", ELF_COPY_HELP);
    uint32_t size = MIN_OF(names->section.sh_size - offset, LIMIT_ELF_NAME_BYTES);
    if (names->copy.size)
        memcpy(name, names->copy.bytes + offset, size);
    else if (!elf_read(file, (uint64_t)names->section.sh_offset + offset, name, size))
        return false;
    if (!memchr(name, '\0', size))
        name[0] = '\0';
    return true;
}

static bool is_global(const Elf32_Sym *symbol) {
    return ELF32_ST_BIND(symbol->st_info) != STB_LOCAL;
}

static void note_start(ElfStart *start, uint32_t entry, const Elf32_Sym *symbol, const char *name) {
    if (strcmp(name, "__global_pointer$") == 0) {
        start->has_gp = true;
        start->gp = symbol->st_value;
    }
    if (symbol->st_value == entry) {
        start->at_main |= strcmp(name, "main") == 0 && is_global(symbol);
        start->at_start |= strcmp(name, "_start") == 0;
    }
}

// Leaves out the names of files and sections, and the assembler's own marks such as $x and .L1.
static void add_symbol(Program *program, const Elf32_Sym *symbol, const char *name) {
    bool is_mark = name[0] == '$' || strncmp(name, ".L", 2) == 0;
    if (!name[0] || is_mark || ELF32_ST_TYPE(symbol->st_info) > STT_FUNC ||
        symbol->st_shndx == SHN_UNDEF || !elf_has_room_for_extras(program->arena, 0))
        return;
    SymbolKind kind = symbol->st_shndx == SHN_ABS ? SYMBOL_CONSTANT : SYMBOL_LABEL;
    program_add_symbol(
        program, &(SymbolInfo){name, strlen(name), symbol->st_value, kind, is_global(symbol)});
}

static bool open_names(ElfFile *file, uint32_t index, Arena *arena, NameTable *names) {
    const Elf32_Shdr *section = &names->section;
    if (!elf_read_section(file, index, &names->section) ||
        !elf_holds(file, section->sh_offset, section->sh_size))
        return false;
    bool is_copied = section->sh_size && elf_has_room_for_extras(arena, section->sh_size) &&
                     buffer_extend(arena, &names->copy, section->sh_size);
    return !is_copied || elf_read(file, section->sh_offset, names->copy.bytes, section->sh_size);
}

bool elf_load_symbols(ElfFile *file, const Elf32_Shdr *symbols, Program *program, ElfStart *start) {
    NameTable names = {0};
    if (!symbols->sh_size)
        return true;
    bool sound = open_names(file, symbols->sh_link, program->arena, &names);
    for (uint64_t i = 1; sound && i < symbols->sh_size / sizeof(Elf32_Sym); i++) {
        Elf32_Sym symbol = {0};
        char name[LIMIT_ELF_NAME_BYTES] = "";
        sound = elf_read(file, symbols->sh_offset + i * sizeof symbol, &symbol, sizeof symbol) &&
                read_name(file, &names, symbol.st_name, name);
        if (sound) {
            note_start(start, file->header.e_entry, &symbol, name);
            add_symbol(program, &symbol, name);
        }
    }
    buffer_free(program->arena, &names.copy);
    program_index_labels(program);
    return sound;
}
