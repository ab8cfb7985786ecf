// Loads an ELF executable. On a bare-metal machine, one whose map is `mixed`, the segments go where
// a flash tool or QEMU would put them. Any other machine gets a map that is fitted around them.
#include "apps/load/elf.h"

#include "apps/load/elf_file.h"
#include "apps/program/terms.h"
#include "kernel/lib/bytes.h"

#include <stdio.h>

enum { LINKER_PAGE_BYTES = 4096 };

typedef struct Loader {
    const Machine *machine;
    const MemoryMap *usual; // the machine's
    SegmentList layout;
    Elf32_Shdr symbols; // sh_size is 0 in a stripped file
    bool has_constructors;
    MemoryMap *map;
    Program *program;
    char message[80];
    ElfFile file;
} Loader;

static bool refuse(Loader *loader, const char *error, const char *help) {
    return elf_refuse(&loader->file, error, help);
}

static bool out_of_memory(Loader *loader) {
    return refuse(loader, "the program does not fit this board's RAM", "try --board virt");
}

// Segments

static bool is_below_devices(const Loader *loader, uint32_t address, uint32_t size) {
    return (uint64_t)address + size <= layout_ceiling(loader->usual);
}

static uint8_t access_of(const Elf32_Phdr *header) {
    return (header->p_flags & PF_W ? REGION_WRITE : 0) |
           (header->p_flags & PF_X ? REGION_EXECUTE : 0);
}

static Segment segment_of(const Elf32_Phdr *header, uint32_t address, uint32_t size) {
    return (Segment){{address, address + size}, header->p_offset, header->p_filesz, 0};
}

static bool add_segment(Loader *loader, const Elf32_Phdr *header, uint32_t address, uint32_t size) {
    if (!loader->usual->mixed && !is_below_devices(loader, address, size))
        return refuse(loader, "a segment reaches the devices at 0xffff0000", "link it lower");
    Segment segment = segment_of(header, address, size);
    segment.access = access_of(header);
    return layout_add(&loader->layout, segment) ||
           refuse(loader, "the ELF file's segments overlap, or there are more than 12", NULL);
}

static bool add_at_run_address(Loader *loader, const Elf32_Phdr *header) {
    return add_segment(loader, header, header->p_vaddr, header->p_memsz);
}

// Start-up code written for a board copies its data from a second address, its place in ROM.
static bool add_rom_copy(Loader *loader, const Elf32_Phdr *header) {
    if (header->p_filesz && header->p_flags & PF_W &&
        is_below_devices(loader, header->p_paddr, header->p_filesz))
        layout_add(&loader->layout, // which refuses it if both addresses are the same
                   segment_of(header, header->p_paddr, header->p_filesz));
    return true;
}

static bool check_memory(Loader *loader, uint32_t address, uint32_t size) {
    for (uint64_t next = address; next < (uint64_t)address + size;) {
        const Region *region = next >> 32 ? NULL : map_region_at(loader->usual, next);
        if (!region) {
            snprintf(loader->message, sizeof loader->message,
                     "the file uses 0x%08x, where the %s machine has no memory", (uint32_t)next,
                     loader->machine->name);
            return refuse(loader, loader->message, "check the linker script, or try --machine");
        }
        next = (uint64_t)region->base + region->size;
    }
    return true;
}

// Linking with -Ttext puts the file's own headers just before the code, where there is no memory.
static void leave_out_headers(const MemoryMap *map, Elf32_Phdr *header) {
    if (header->p_offset || map_region_at(map, header->p_paddr))
        return;
    for (const Region *region = map->regions; region < map->regions + MAP_REGIONS; region++) {
        uint32_t lead = region->base - header->p_paddr;
        if (region->size && lead <= LINKER_PAGE_BYTES && lead < header->p_filesz) {
            header->p_offset = lead;
            header->p_paddr += lead;
            header->p_filesz -= lead;
            return;
        }
    }
}

// The program's own start-up code moves the segment to where it runs, and clears the rest.
static bool add_at_load_address(Loader *loader, const Elf32_Phdr *given) {
    Elf32_Phdr header = *given;
    leave_out_headers(loader->usual, &header);
    return !header.p_filesz || (check_memory(loader, header.p_paddr, header.p_filesz) &&
                                add_segment(loader, &header, header.p_paddr, header.p_filesz));
}

static bool check_segment(Loader *loader, const Elf32_Phdr *header) {
    if (header->p_filesz > header->p_memsz)
        return refuse(loader, "the ELF file is damaged: a segment's sizes disagree", ELF_COPY_HELP);
    return !header->p_filesz || elf_holds(&loader->file, header->p_offset, header->p_filesz);
}

static bool each_segment(Loader *loader, bool (*add)(Loader *, const Elf32_Phdr *)) {
    ElfFile *file = &loader->file;
    for (uint64_t i = 0; i < file->header.e_phnum; i++) {
        Elf32_Phdr header = {0};
        if (!elf_read(file, file->header.e_phoff + i * sizeof header, &header, sizeof header))
            return false;
        if (header.p_type == PT_INTERP || header.p_type == PT_DYNAMIC)
            return refuse(loader, "this executable needs shared libraries", "link it with -static");
        if (header.p_type == PT_LOAD && header.p_memsz &&
            !(check_segment(loader, &header) && add(loader, &header)))
            return false;
    }
    return true;
}

static bool read_segments(Loader *loader) {
    if (loader->usual->mixed)
        return each_segment(loader, add_at_load_address);
    return each_segment(loader, add_at_run_address) && each_segment(loader, add_rom_copy);
}

static const Segment *segment_at(const SegmentList *layout, uint32_t address) {
    for (const Segment *at = layout->segments; at < layout->segments + layout->count; at++)
        if (address - at->range.start < at->file_size)
            return at;
    return NULL;
}

// The segment that holds the entry point is the text.
static bool find_entry(Loader *loader) {
    uint32_t entry = loader->file.header.e_entry;
    const Segment *home = segment_at(&loader->layout, entry);
    if (!home || !(home->access & REGION_EXECUTE) || entry % 2)
        return refuse(loader, "the entry point is not in the program's code",
                      "define _start, and make it .globl");
    loader->layout.text = (AddressRange){home->range.start, home->range.start + home->file_size};
    return true;
}

// Sections

static bool lists_functions(const Elf32_Shdr *section) {
    return section->sh_size && section->sh_type >= SHT_INIT_ARRAY &&
           section->sh_type <= SHT_PREINIT_ARRAY;
}

// Also narrows the text to its executable sections, since a segment may hold data beside its code.
static bool read_sections(Loader *loader) {
    ElfFile *file = &loader->file;
    AddressRange *text = &loader->layout.text, code = {UINT32_MAX, 0};
    for (uint32_t i = 0; i < file->header.e_shnum; i++) {
        Elf32_Shdr section = {0};
        if (!elf_read_section(file, i, &section))
            return false;
        if (section.sh_type == SHT_SYMTAB)
            loader->symbols = section;
        loader->has_constructors |= lists_functions(&section);
        if (section.sh_flags & SHF_EXECINSTR && range_holds(*text, section.sh_addr) &&
            section.sh_size <= text->end - section.sh_addr) {
            code.start = MIN_OF(code.start, section.sh_addr);
            code.end = MAX_OF(code.end, section.sh_addr + section.sh_size);
        }
    }
    *text = range_in_words(range_holds(code, file->header.e_entry) ? code : *text);
    return true;
}

// The program

static bool make_map(Loader *loader) {
    if (loader->usual->mixed) {
        *loader->map = *loader->usual;
        loader->map->name = NULL;
        loader->map->text = loader->layout.text.start;
        return true;
    }
    return layout_map(&loader->layout, loader->usual, loader->map) ||
           refuse(loader, "the program's segments lie in too many separate places",
                  "link it with sdk/rvbox.ld");
}

static bool create_program(Loader *loader, Arena *arena) {
    loader->map = arena_alloc(arena, sizeof *loader->map);
    if (!loader->map)
        return out_of_memory(loader);
    if (!make_map(loader))
        return false;
    Program *program = loader->program = program_create(arena, loader->machine, loader->map);
    if (!program)
        return out_of_memory(loader);
    program->entry = loader->file.header.e_entry;
    if (loader->usual->data == loader->usual->text)
        program->data_start = (uint32_t)loader->layout.text.end;
    program->data_end = layout_data_end(&loader->layout);
    program->heap = loader->map->heap;
    program->compressed = loader->file.header.e_flags & EF_RISCV_RVC;
    return true;
}

static bool load_segment(Loader *loader, const Segment *segment) {
    for (uint32_t done = 0, part; done < segment->file_size; done += part) {
        part = MIN_OF(segment->file_size - done, LIMIT_ELF_WINDOW_BYTES);
        const uint8_t *bytes = elf_view(&loader->file, segment->file_offset + done, part);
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

// A file without start-up code gets gp set, which the linker counts on, and a main that can return.
static bool prepare_start(Loader *loader, const ElfStart *start) {
    if (loader->usual->mixed)
        return true;
    if (start->has_gp)
        loader->map->gp = start->gp;
    loader->program->entry_is_function = start->at_main && !start->at_start;
    if (loader->program->entry_is_function && loader->has_constructors)
        return refuse(loader, "this file starts at main, so nothing would run its constructors",
                      "link it with start-up code, as rvbox-cc does");
    return true;
}

static bool load(Loader *loader, Arena *arena) {
    ElfStart start = {0};
    if (!elf_read_header(&loader->file) || !read_segments(loader) || !find_entry(loader) ||
        !read_sections(loader) || !create_program(loader, arena) || !load_segments(loader) ||
        !elf_load_symbols(&loader->file, &loader->symbols, loader->program, &start) ||
        !prepare_start(loader, &start))
        return false;
    if (BOARD_HAS_DEBUG_INFO)
        elf_load_lines(&loader->file, loader->program);
    return true;
}

Program *elf_load(Arena *arena, const Machine *machine, const FileSystem *files, int32_t handle,
                  const char *name, void (*report)(const Diagnostic *diagnostic)) {
    Loader *loader = arena_scratch(arena, sizeof *loader);
    if (!loader) {
        report(&(Diagnostic){.file = name, .message = "there is no RAM left to load it"});
        return NULL;
    }
    loader->machine = machine;
    loader->usual = machine->maps[0];
    ElfFile *file = &loader->file;
    file->files = files;
    file->handle = handle;
    Program *program = load(loader, arena) ? loader->program : NULL;
    if (!program)
        report(&(Diagnostic){.file = name, .message = file->error, .help = file->help});
    arena_free_scratch(arena);
    return program;
}

// The machine that rvbox assembled the file for, or NULL.
static const Machine *machine_recorded(const Program *program, const Machine *const *machines) {
    for (; *machines; machines++) {
        char name[LIMIT_ELF_NAME_BYTES];
        int length = snprintf(name, sizeof name, ELF_MACHINE_SYMBOL "%s", (*machines)->name);
        if ((*machines)->terms->native &&
            program_find_symbol(program, name, length, &(SymbolInfo){0}))
            return *machines;
    }
    return NULL;
}

Program *elf_load_chosen(Arena *arena, const AsmOptions *options, int32_t handle,
                         const char *name) {
    const Machine *asked =
        options->machine->terms->native ? options->machine : options->machines[0];
    const Machine *chosen = asked;
    uint8_t *mark = arena_mark(arena);
    Program *draft = elf_load(arena, asked, options->files, handle, name, options->report);
    if (!draft || !options->choose)
        return draft;
    Clues clues = {.named = machine_recorded(draft, options->machines)};
    if (!options->choose(draft, &clues, &chosen))
        return NULL;
    if (chosen == asked)
        return draft;
    arena_release(arena, mark);
    return elf_load(arena, chosen, options->files, handle, name, options->report);
}
