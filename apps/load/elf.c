// Loads an ELF executable: checks its headers, then copies its segments and symbols.
#include "apps/load/elf.h"

#include "apps/load/elf_format.h"
#include "apps/load/layout.h"
#include "kernel/lib/bytes.h"
#include "kernel/limits.h"

#include <string.h>

#define BUILD_HELP "build with -march=rv32imac -mabi=ilp32"
#define COPY_HELP "link or copy it again"

typedef struct Loader {
    const Machine *machine;
    const FileSystem *files;
    int32_t handle;
    uint32_t file_size;
    const char *error, *help;
    Elf32_Ehdr header;
    Elf32_Shdr symbols; // sh_size is 0 in a stripped file
    SegmentList layout;
    MemoryMap *map;
    Program *program;
    bool enters_main, enters_start; // the names of the entry point
    Buffer names;
    AddressRange window; // the part of the file that `bytes` holds
    uint8_t bytes[LIMIT_ELF_WINDOW_BYTES];
} Loader;

bool elf_recognise(const uint8_t *first_bytes, size_t size) {
    return size >= SELFMAG && memcmp(first_bytes, ELFMAG, SELFMAG) == 0;
}

static bool refuse(Loader *loader, const char *error, const char *help) {
    loader->error = error;
    loader->help = help;
    return false;
}

static bool out_of_memory(Loader *loader) {
    return refuse(loader, "the program does not fit this board's RAM", "try --board virt");
}

// Reading

static bool is_in_file(Loader *loader, uint64_t offset, uint64_t size) {
    return offset + size <= loader->file_size ||
           refuse(loader, "the ELF file is cut short or damaged: a part of it lies past its end",
                  COPY_HELP);
}

// Up to LIMIT_ELF_WINDOW_BYTES of the file, valid until the next call; NULL after an error.
static const uint8_t *view(Loader *loader, uint64_t offset, uint32_t size) {
    if (!is_in_file(loader, offset, size))
        return NULL;
    if (offset < loader->window.start || offset + size > loader->window.end) {
        loader->window = (AddressRange){offset, offset};
        int32_t result = loader->files->seek(loader->handle, (int32_t)offset, SEEK_SET);
        for (uint32_t held = 0; result >= 0 && held < size; held += result) {
            result = loader->files->read(loader->handle, loader->bytes + held,
                                         LIMIT_ELF_WINDOW_BYTES - held);
            result = result ? result : FILE_FAILED;
            loader->window.end += MAX_OF(result, 0);
        }
        if (result < 0) {
            refuse(loader, file_error_text(result), NULL);
            return NULL;
        }
    }
    return loader->bytes + (offset - loader->window.start);
}

static bool read_at(Loader *loader, uint64_t offset, void *bytes, uint32_t size) {
    for (uint32_t done = 0, part; done < size; done += part) {
        part = MIN_OF(size - done, LIMIT_ELF_WINDOW_BYTES);
        const uint8_t *source = view(loader, offset + done, part);
        if (!source)
            return false;
        memcpy((uint8_t *)bytes + done, source, part);
    }
    return true;
}

static bool read_section(Loader *loader, uint32_t index, Elf32_Shdr *section) {
    uint64_t offset = loader->header.e_shoff + (uint64_t)index * sizeof *section;
    return read_at(loader, offset, section, sizeof *section);
}

// Headers

static bool check_processor(Loader *loader) {
    const Elf32_Ehdr *header = &loader->header;
    if (!elf_recognise(header->e_ident, EI_NIDENT))
        return refuse(loader, "this is not an ELF file", NULL);
    if (header->e_ident[EI_DATA] != ELFDATA2LSB)
        return refuse(loader, "this ELF file is not little-endian", BUILD_HELP);
    if (header->e_machine != EM_RISCV)
        return refuse(loader, "this ELF file is for another processor, not RISC-V",
                      "build it with riscv64-unknown-elf-gcc");
    if (header->e_ident[EI_CLASS] == ELFCLASS64)
        return refuse(loader, "this ELF file is for RV64, and rvbox runs RV32", BUILD_HELP);
    return true;
}

static bool check_kind(Loader *loader) {
    const Elf32_Ehdr *header = &loader->header;
    if (header->e_type == ET_REL)
        return refuse(loader, "this is an object file, not an executable", "link it: leave out -c");
    if (header->e_type != ET_EXEC)
        return refuse(loader, "this ELF file is not an executable at a fixed address",
                      "link it with -static -no-pie");
    if (header->e_ident[EI_CLASS] != ELFCLASS32 || header->e_phentsize != sizeof(Elf32_Phdr) ||
        (header->e_shnum && header->e_shentsize != sizeof(Elf32_Shdr)))
        return refuse(loader, "the ELF header is damaged", COPY_HELP);
    return true;
}

static bool read_header(Loader *loader) {
    int32_t size = loader->files->seek(loader->handle, 0, SEEK_END);
    if (size < 0)
        return refuse(loader, file_error_text(size), NULL);
    loader->file_size = size;
    return read_at(loader, 0, &loader->header, sizeof loader->header) && check_processor(loader) &&
           check_kind(loader);
}

static bool is_below_devices(const Loader *loader, uint32_t address, uint32_t size) {
    return (uint64_t)address + size <= loader->machine->maps[0]->devices;
}

static bool add_segment(Loader *loader, const Elf32_Phdr *header) {
    if (header->p_filesz > header->p_memsz)
        return refuse(loader, "the ELF file is damaged: a segment's sizes disagree", COPY_HELP);
    if (!is_below_devices(loader, header->p_vaddr, header->p_memsz))
        return refuse(loader, "a segment reaches the devices at 0xffff0000", "link it lower");
    if (header->p_filesz && !is_in_file(loader, header->p_offset, header->p_filesz))
        return false;
    Segment segment = {{header->p_vaddr, header->p_vaddr + header->p_memsz},
                       header->p_offset,
                       header->p_filesz,
                       (header->p_flags & PF_W ? REGION_WRITE : 0) |
                           (header->p_flags & PF_X ? REGION_EXECUTE : 0)};
    return layout_add(&loader->layout, segment) ||
           refuse(loader, "the ELF file's segments overlap, or there are more than 12", NULL);
}

// Start-up code written for a board copies its data from this second address, its place in ROM.
static bool add_load_image(Loader *loader, const Elf32_Phdr *header) {
    Segment image = {{header->p_paddr, header->p_paddr + header->p_filesz},
                     header->p_offset,
                     header->p_filesz,
                     0};
    if (header->p_filesz && header->p_flags & PF_W &&
        is_below_devices(loader, header->p_paddr, header->p_filesz))
        layout_add(&loader->layout, image); // refused when both addresses are the same
    return true;
}

static bool each_segment(Loader *loader, bool (*add)(Loader *, const Elf32_Phdr *)) {
    for (uint64_t i = 0; i < loader->header.e_phnum; i++) {
        Elf32_Phdr header;
        if (!read_at(loader, loader->header.e_phoff + i * sizeof header, &header, sizeof header))
            return false;
        if (header.p_type == PT_INTERP || header.p_type == PT_DYNAMIC)
            return refuse(loader, "this executable needs shared libraries", "link it with -static");
        if (header.p_type == PT_LOAD && header.p_memsz && !add(loader, &header))
            return false;
    }
    return true;
}

static const Segment *segment_at(const SegmentList *layout, uint32_t address) {
    for (const Segment *at = layout->segments; at < layout->segments + layout->count; at++)
        if (address - at->range.start < at->file_size)
            return at;
    return NULL;
}

static bool find_entry(Loader *loader) {
    uint32_t entry = loader->header.e_entry;
    const Segment *home = segment_at(&loader->layout, entry);
    if (!home || !(home->access & REGION_EXECUTE) || entry % 2)
        return refuse(loader, "the entry point is not in the program's code",
                      "define _start, and make it .globl");
    loader->layout.text = (AddressRange){home->range.start, home->range.start + home->file_size};
    return true;
}

// Narrows the text to its executable sections, since a segment may hold data beside its code.
static bool read_sections(Loader *loader) {
    AddressRange *text = &loader->layout.text, code = {UINT32_MAX, 0};
    for (uint32_t i = 0; i < loader->header.e_shnum; i++) {
        Elf32_Shdr section = {0};
        if (!read_section(loader, i, &section))
            return false;
        if (section.sh_type == SHT_SYMTAB)
            loader->symbols = section;
        if (section.sh_flags & SHF_EXECINSTR && range_holds(*text, section.sh_addr) &&
            section.sh_size <= text->end - section.sh_addr) {
            code.start = MIN_OF(code.start, section.sh_addr);
            code.end = MAX_OF(code.end, section.sh_addr + section.sh_size);
        }
    }
    *text = range_in_words(range_holds(code, loader->header.e_entry) ? code : *text);
    return true;
}

// Contents

static bool create_program(Loader *loader, Arena *arena) {
    loader->map = arena_alloc(arena, sizeof *loader->map);
    if (!loader->map)
        return out_of_memory(loader);
    if (!layout_map(&loader->layout, loader->machine->maps[0], loader->map))
        return refuse(loader, "the program's segments lie in too many separate places",
                      "link it with sdk/rvbox.ld");
    Program *program = loader->program = program_create(arena, loader->machine, loader->map);
    if (!program)
        return out_of_memory(loader);
    program->entry = loader->header.e_entry;
    program->data_end = layout_data_end(&loader->layout);
    program->heap = loader->map->heap;
    program->compressed = loader->header.e_flags & EF_RISCV_RVC;
    return true;
}

static bool load_segment(Loader *loader, const Segment *segment) {
    for (uint32_t done = 0, part; done < segment->file_size; done += part) {
        part = MIN_OF(segment->file_size - done, LIMIT_ELF_WINDOW_BYTES);
        const uint8_t *bytes = view(loader, segment->file_offset + done, part);
        if (!bytes)
            return false;
        if (!program_add_bytes(loader->program, segment->range.start + done, bytes, part))
            return out_of_memory(loader);
    }
    return true;
}

static bool load_segments(Loader *loader) {
    for (unsigned i = 0; i < loader->layout.count; i++)
        if (!load_segment(loader, &loader->layout.segments[i]))
            return false;
    return true;
}

// Symbols are a convenience, so they give way when the guest would be left short of RAM.
static bool has_room_for_symbols(const Arena *arena, uint32_t size) {
    return arena_room(arena) > (uint64_t)size + arena_size(arena) / 2;
}

static void add_symbol(Loader *loader, const Elf32_Sym *symbol, const char *name) {
    bool is_global = ELF32_ST_BIND(symbol->st_info) != STB_LOCAL;
    if (strcmp(name, "__global_pointer$") == 0)
        loader->map->gp = symbol->st_value; // the linker counts on it, even without start-up code
    if (symbol->st_value == loader->header.e_entry) {
        loader->enters_main |= strcmp(name, "main") == 0 && is_global;
        loader->enters_start |= strcmp(name, "_start") == 0;
    }
    unsigned type = ELF32_ST_TYPE(symbol->st_info);
    bool is_marker = name[0] == '$' || strncmp(name, ".L", 2) == 0;
    if (!name[0] || is_marker || type > STT_FUNC || symbol->st_shndx == SHN_UNDEF ||
        !has_room_for_symbols(loader->program->arena, 0))
        return;
    SymbolInfo info = {name, strlen(name), symbol->st_value,
                       symbol->st_shndx == SHN_ABS ? SYMBOL_CONSTANT : SYMBOL_LABEL, is_global};
    program_add_symbol(loader->program, &info);
}

static bool read_name(Loader *loader, const Elf32_Shdr *table, uint32_t offset, char *name) {
    if (offset >= table->sh_size)
        return refuse(loader, "the ELF file's symbol table is damaged", COPY_HELP);
    uint32_t size = MIN_OF(table->sh_size - offset, LIMIT_ELF_NAME_BYTES);
    if (loader->names.size)
        memcpy(name, loader->names.bytes + offset, size);
    else if (!read_at(loader, (uint64_t)table->sh_offset + offset, name, size))
        return false;
    if (!memchr(name, '\0', size))
        name[0] = '\0';
    return true;
}

static bool load_symbols(Loader *loader, Arena *arena) {
    Elf32_Shdr table;
    if (!loader->symbols.sh_size)
        return true;
    if (!read_section(loader, loader->symbols.sh_link, &table) ||
        !is_in_file(loader, table.sh_offset, table.sh_size))
        return false;
    if (table.sh_size && has_room_for_symbols(arena, table.sh_size) &&
        buffer_extend(arena, &loader->names, table.sh_size) &&
        !read_at(loader, table.sh_offset, loader->names.bytes, table.sh_size))
        return false;
    for (uint64_t i = 1; i < loader->symbols.sh_size / sizeof(Elf32_Sym); i++) {
        Elf32_Sym symbol = {0};
        char name[LIMIT_ELF_NAME_BYTES] = "";
        if (!read_at(loader, loader->symbols.sh_offset + i * sizeof symbol, &symbol,
                     sizeof symbol) ||
            !read_name(loader, &table, symbol.st_name, name))
            return false;
        add_symbol(loader, &symbol, name);
    }
    loader->program->entry_is_function = loader->enters_main && !loader->enters_start;
    buffer_free(arena, &loader->names);
    program_index_labels(loader->program);
    return true;
}

static bool load(Loader *loader, Arena *arena) {
    return read_header(loader) && each_segment(loader, add_segment) &&
           each_segment(loader, add_load_image) && find_entry(loader) && read_sections(loader) &&
           create_program(loader, arena) && load_segments(loader) && load_symbols(loader, arena);
}

Program *elf_load(Arena *arena, const Machine *machine, const FileSystem *files, int32_t handle,
                  const char *name, void (*report)(const Diagnostic *diagnostic)) {
    Diagnostic failure = {.file = name, .message = "there is no RAM left to load it"};
    Program *program = NULL;
    Loader *loader = arena_scratch(arena, sizeof *loader);
    if (loader) {
        loader->machine = machine;
        loader->files = files;
        loader->handle = handle;
        program = load(loader, arena) ? loader->program : NULL;
        failure.message = loader->error;
        failure.help = loader->help;
        arena_free_scratch(arena);
    }
    if (!program)
        report(&failure);
    return program;
}
