// Reads parts of an ELF file, and checks its header.
#include "apps/load/elf_file.h"

#include "apps/load/elf.h"
#include "kernel/lib/bytes.h"

#include <string.h>

#define BUILD_HELP "build with -march=rv32imac -mabi=ilp32"

bool elf_recognise(const uint8_t *first_bytes, size_t size) {
    return size >= SELFMAG && memcmp(first_bytes, ELFMAG, SELFMAG) == 0;
}

bool elf_refuse(ElfFile *file, const char *error, const char *help) {
    file->error = error;
    file->help = help;
    return false;
}

bool elf_holds(ElfFile *file, uint64_t offset, uint64_t size) {
    return offset + size <= file->size ||
           elf_refuse(file, "the ELF file is cut short or damaged: a part of it lies past its end",
                      ELF_COPY_HELP);
}

const uint8_t *elf_view(ElfFile *file, uint64_t offset, uint32_t size) {
    if (!elf_holds(file, offset, size))
        return NULL;
    if (offset < file->window.start || offset + size > file->window.end) {
        file->window = (AddressRange){offset, offset};
        int32_t result = file->files->seek(file->handle, (int32_t)offset, SEEK_SET);
        for (uint32_t held = 0; result >= 0 && held < size; held += result) {
            result =
                file->files->read(file->handle, file->bytes + held, LIMIT_ELF_WINDOW_BYTES - held);
            result = result ? result : FILE_FAILED;
            file->window.end += MAX_OF(result, 0);
        }
        if (result < 0) {
            elf_refuse(file, file_error_text(result), NULL);
            return NULL;
        }
    }
    return file->bytes + (offset - file->window.start);
}

bool elf_read(ElfFile *file, uint64_t offset, void *bytes, uint32_t size) {
    for (uint32_t done = 0, part; done < size; done += part) {
        part = MIN_OF(size - done, LIMIT_ELF_WINDOW_BYTES);
        const uint8_t *source = elf_view(file, offset + done, part);
        if (!source)
            return false;
        memcpy((uint8_t *)bytes + done, source, part);
    }
    return true;
}

bool elf_read_section(ElfFile *file, uint32_t index, Elf32_Shdr *section) {
    uint64_t offset = file->header.e_shoff + (uint64_t)index * sizeof *section;
    return elf_read(file, offset, section, sizeof *section);
}

static bool check_processor(ElfFile *file) {
    const Elf32_Ehdr *header = &file->header;
    if (!elf_recognise(header->e_ident, EI_NIDENT))
        return elf_refuse(file, "this is not an ELF file", NULL);
    if (header->e_ident[EI_DATA] != ELFDATA2LSB)
        return elf_refuse(file, "this ELF file is not little-endian", BUILD_HELP);
    if (header->e_machine != EM_RISCV)
        return elf_refuse(file, "this ELF file is for another processor, not RISC-V",
                          "build it with riscv64-unknown-elf-gcc");
    if (header->e_ident[EI_CLASS] == ELFCLASS64)
        return elf_refuse(file, "this ELF file is for RV64, and rvbox runs RV32", BUILD_HELP);
    return true;
}

static bool check_kind(ElfFile *file) {
    const Elf32_Ehdr *header = &file->header;
    if (header->e_type == ET_REL)
        return elf_refuse(file, "this is an object file, not an executable",
                          "link it: leave out -c");
    if (header->e_type != ET_EXEC)
        return elf_refuse(file, "this ELF file is not an executable at a fixed address",
                          "link it with -static -no-pie");
    if (header->e_ident[EI_CLASS] != ELFCLASS32 || header->e_phentsize != sizeof(Elf32_Phdr) ||
        (header->e_shnum && header->e_shentsize != sizeof(Elf32_Shdr)))
        return elf_refuse(file, "the ELF header is damaged", ELF_COPY_HELP);
    return true;
}

bool elf_read_header(ElfFile *file) {
    int32_t size = file->files->seek(file->handle, 0, SEEK_END);
    if (size < 0)
        return elf_refuse(file, file_error_text(size), NULL);
    file->size = size;
    return elf_read(file, 0, &file->header, sizeof file->header) && check_processor(file) &&
           check_kind(file);
}
