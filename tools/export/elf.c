// An ELF executable: headers, the segments, DWARF, symbols, names, and last the section headers.
#include "tools/export/image.h"

#include "apps/load/elf_format.h"
#include "tools/export/dwarf.h"
#include "tools/remote.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "headers are written as they lie");

enum { PAGE = 0x1000, TEXT_SECTION = 1, FIRST_DATA_SECTION = 2 };

// The specification's constants that only a writer needs.
enum { EV_CURRENT = 1, PF_R = 4, SHT_PROGBITS = 1, SHT_STRTAB = 3, SHF_WRITE = 1 };
enum { STB_GLOBAL = 1 };

typedef struct ElfWriter {
    Text *file;
    Text programs, sections, names;
    const char *machine;
} ElfWriter;

static uint32_t add_name(ElfWriter *writer, const char *name) {
    uint32_t offset = writer->names.size;
    text_add(&writer->names, name, strlen(name) + 1);
    return offset;
}

// Pads until the size leaves that remainder. The modulus is a power of two.
static void pad(Text *file, uint32_t remainder, uint32_t modulus) {
    text_pad(file, file->size + (remainder - file->size) % modulus);
}

// `bytes` may be the names, which hold the section's own name by the time they are read.
static void add_section(ElfWriter *writer, const char *name, Elf32_Shdr header, const Text *bytes) {
    header.sh_name = add_name(writer, name);
    header.sh_offset = writer->file->size;
    header.sh_size = bytes->size;
    text_add(writer->file, bytes->bytes, bytes->size);
    text_add(&writer->sections, &header, sizeof header);
}

static void add_segment(ElfWriter *writer, const Segment *segment, bool is_text) {
    pad(writer->file, segment->address, PAGE);
    Elf32_Phdr load = {.p_type = PT_LOAD,
                       .p_offset = writer->file->size,
                       .p_vaddr = segment->address,
                       .p_paddr = segment->address,
                       .p_filesz = segment->size,
                       .p_memsz = segment->size,
                       .p_flags = PF_R | (is_text ? PF_X : PF_W),
                       .p_align = PAGE};
    text_add(&writer->programs, &load, sizeof load);
    Elf32_Shdr section = {.sh_type = SHT_PROGBITS,
                          .sh_flags = SHF_ALLOC | (is_text ? SHF_EXECINSTR : SHF_WRITE),
                          .sh_addr = segment->address,
                          .sh_addralign = segment->address % 4 ? 1 : 4};
    add_section(writer, is_text ? ".text" : ".data", section,
                &(Text){(char *)segment->bytes, segment->size, 0});
}

static uint16_t section_of(const Image *image, const char *kind, uint32_t value) {
    if (!strcmp(kind, "text"))
        return TEXT_SECTION;
    for (size_t i = 0; !strcmp(kind, "data") && i < image->data_count; i++)
        if (value - image->data[i].address <= image->data[i].size)
            return FIRST_DATA_SECTION + i;
    return SHN_ABS;
}

static void add_symbols(ElfWriter *writer, Text *table, const Image *image, const cJSON *symbols,
                        int binding) {
    const cJSON *each;
    cJSON_ArrayForEach(each, symbols) {
        if (cJSON_IsTrue(cJSON_GetObjectItem(each, "global")) != (binding == STB_GLOBAL))
            continue;
        Elf32_Sym symbol = {.st_name = add_name(writer, json_string(each, "name")),
                            .st_value = (uint32_t)json_number(each, "value"),
                            .st_info = binding << 4};
        symbol.st_shndx = section_of(image, json_string(each, "kind"), symbol.st_value);
        text_add(table, &symbol, sizeof symbol);
    }
}

// The default machine needs no mention.
static void add_machine_symbol(ElfWriter *writer, Text *table) {
    if (!strcmp(writer->machine, "rars"))
        return;
    char *name = string_of(ELF_MACHINE_SYMBOL "%s", writer->machine);
    Elf32_Sym symbol = {.st_name = add_name(writer, name), .st_shndx = SHN_ABS};
    text_add(table, &symbol, sizeof symbol);
    free(name);
}

// Locals come first, and one string table serves symbols and sections.
static void add_symbol_table(ElfWriter *writer, const Image *image, const cJSON *symbols) {
    Text table = {0};
    text_add(&table, &(Elf32_Sym){0}, sizeof(Elf32_Sym));
    add_machine_symbol(writer, &table);
    add_symbols(writer, &table, image, symbols, STB_LOCAL);
    Elf32_Shdr header = {.sh_type = SHT_SYMTAB,
                         .sh_link = writer->sections.size / sizeof header + 1,
                         .sh_info = table.size / sizeof(Elf32_Sym),
                         .sh_addralign = 4,
                         .sh_entsize = sizeof(Elf32_Sym)};
    add_symbols(writer, &table, image, symbols, STB_GLOBAL);
    pad(writer->file, 0, 4);
    add_section(writer, ".symtab", header, &table);
    add_section(writer, ".strtab", (Elf32_Shdr){.sh_type = SHT_STRTAB}, &writer->names);
    text_free(&table);
}

static void add_debug_section(ElfWriter *writer, const char *name, Text *bytes) {
    add_section(writer, name, (Elf32_Shdr){.sh_type = SHT_PROGBITS, .sh_addralign = 1}, bytes);
    text_free(bytes);
}

static void add_dwarf(ElfWriter *writer, const Image *image, const cJSON *symbols,
                      const cJSON *lines) {
    const char *source = cJSON_GetStringValue(cJSON_GetArrayItem(cJSON_GetArrayItem(lines, 0), 2));
    if (!source)
        return;
    Text section = {0};
    Functions functions;
    dwarf_frames(&section, image, symbols, &functions);
    add_debug_section(writer, ".debug_frame", &section);
    dwarf_abbreviations(&section);
    add_debug_section(writer, ".debug_abbrev", &section);
    dwarf_info(&section, image, symbols, &functions, source);
    add_debug_section(writer, ".debug_info", &section);
    dwarf_lines(&section, image, lines);
    add_debug_section(writer, ".debug_line", &section);
    free(functions.starts);
}

static void finish(ElfWriter *writer, const Image *image) {
    pad(writer->file, 0, 4);
    size_t section_count = writer->sections.size / sizeof(Elf32_Shdr);
    Elf32_Ehdr header = {.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
                         .e_type = ET_EXEC,
                         .e_machine = EM_RISCV,
                         .e_version = EV_CURRENT,
                         .e_entry = image->entry,
                         .e_phoff = sizeof header,
                         .e_shoff = writer->file->size,
                         .e_flags = image->compressed ? EF_RISCV_RVC : 0,
                         .e_ehsize = sizeof header,
                         .e_phentsize = sizeof(Elf32_Phdr),
                         .e_phnum = 1 + image->data_count,
                         .e_shentsize = sizeof(Elf32_Shdr),
                         .e_shnum = section_count,
                         .e_shstrndx = section_count - 1};
    text_add(writer->file, writer->sections.bytes, writer->sections.size);
    memcpy(writer->file->bytes, &header, sizeof header);
    memcpy(writer->file->bytes + sizeof header, writer->programs.bytes, writer->programs.size);
}

static void format_elf(Text *out, const Image *image, const char *machine, const cJSON *symbols,
                       const cJSON *lines) {
    ElfWriter writer = {.file = out, .machine = machine};
    text_pad(out, sizeof(Elf32_Ehdr) + (1 + image->data_count) * sizeof(Elf32_Phdr));
    add_name(&writer, "");
    text_add(&writer.sections, &(Elf32_Shdr){0}, sizeof(Elf32_Shdr));
    add_segment(&writer, &image->text, true);
    for (size_t i = 0; i < image->data_count; i++)
        add_segment(&writer, &image->data[i], false);
    add_dwarf(&writer, image, symbols, lines);
    add_symbol_table(&writer, image, symbols);
    finish(&writer, image);
    text_free(&writer.programs);
    text_free(&writer.sections);
    text_free(&writer.names);
}

int elf_fetch(Link *link, Text *out) {
    Image image;
    int status = image_fetch(link, &image);
    cJSON *program = status ? NULL : remote_query(link, "program");
    cJSON *symbols = program ? remote_query(link, "symbols") : NULL;
    cJSON *lines = symbols ? remote_query(link, "lines") : NULL;
    if (lines)
        format_elf(out, &image, json_string(program, "machine"), symbols, lines);
    else if (!status)
        status = STATUS_FAILED;
    cJSON_Delete(program);
    cJSON_Delete(symbols);
    cJSON_Delete(lines);
    image_free(&image);
    return status;
}
