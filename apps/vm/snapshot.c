// Saving and restoring a guest's memory. A snapshot is a Header, then each extent's bytes.
#include "apps/vm/snapshot.h"

#include "apps/vm/memory.h"

#include <string.h>

typedef struct Header {
    struct {
        uint32_t base, size;
    } extents[LIMIT_EXTENTS];
    uint32_t text_in_place;
} Header;

size_t memory_saved_size(const Guest *guest) {
    size_t size = sizeof(Header);
    for (unsigned i = 0; i < guest->memory.count; i++)
        size += guest->memory.extents[i].bytes.size;
    return size;
}

void memory_save(const Guest *guest, void *to) {
    Header *header = to;
    uint8_t *next = (uint8_t *)(header + 1);
    *header = (Header){.text_in_place = guest->memory.text_in_place};
    for (unsigned i = 0; i < guest->memory.count; i++) {
        const Extent *extent = &guest->memory.extents[i];
        header->extents[i].base = extent->base;
        header->extents[i].size = extent->bytes.size;
        if (extent->bytes.size)
            memcpy(next, extent->bytes.bytes, extent->bytes.size);
        next += extent->bytes.size;
    }
}

void memory_restore(Guest *guest, const void *from) {
    const Header *header = from;
    const Program *program = guest->program;
    for (unsigned i = 0; i < guest->memory.count; i++)
        if (guest->memory.extents[i].bytes.size)
            memset(guest->memory.extents[i].bytes.bytes, 0, guest->memory.extents[i].bytes.size);
    if (header->text_in_place && !guest->memory.text_in_place)
        guest_poke(guest, program->map->text, program->text.bytes, program->text.size);
    const uint8_t *next = (const uint8_t *)(header + 1);
    for (unsigned i = 0; i < LIMIT_EXTENTS; next += header->extents[i++].size)
        guest_poke(guest, header->extents[i].base, next, header->extents[i].size);
    guest_forget_code(guest);
}
