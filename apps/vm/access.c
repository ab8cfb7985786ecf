// Reading and writing a guest's memory with every check: for services, for the debugger, and for
// the accesses that an engine's quick path leaves.
#include "apps/vm/journal.h"
#include "apps/vm/memory.h"
#include "apps/vm/semantics.h"
#include "kernel/facts.h"
#include "kernel/lib/bytes.h"

#include <string.h>

// How far it is from an address that has no RAM behind it to the next that may have.
static uint32_t zeros_from(const Guest *guest, uint32_t address) {
    uint32_t beyond = guest->program->map->text - address - 1;
    for (unsigned i = 0; i < guest->memory.count; i++)
        beyond = MIN_OF(beyond, guest->memory.extents[i].base - address - 1);
    return MIN_OF(beyond, UINT32_MAX - 1) + 1;
}

// Copies out the bytes that lie in one place, and says how many those were.
static uint32_t read_some(const Guest *guest, uint32_t address, uint8_t *bytes, uint32_t size) {
    const Extent *extent = memory_extent(guest, address);
    const Buffer *buffer = extent ? &extent->bytes : &guest->program->text;
    uint32_t offset = address - (extent ? extent->base : guest->program->map->text);
    if ((extent || guest->memory.text_in_place) && offset < buffer->size) {
        size = MIN_OF(size, buffer->size - offset);
        memcpy(bytes, buffer->bytes + offset, size);
        return size;
    }
    size = MIN_OF(size, zeros_from(guest, address));
    memset(bytes, 0, size);
    return size;
}

static void read_mapped(const Guest *guest, uint32_t address, void *bytes, size_t size) {
    for (uint32_t done = 0; done < size;)
        done += read_some(guest, address + done, (uint8_t *)bytes + done, (uint32_t)size - done);
}

static bool copy_text(Guest *guest);

// The same for writing; 0 if the arena is full. `bytes` is an offset into `source`, if there is
// one, because growing may move that.
static uint32_t write_some(Guest *guest, uint32_t address, const Buffer *source, uintptr_t bytes,
                           uint32_t size) {
    if (memory_is_text_in_place(guest, address) && !copy_text(guest))
        return 0;
    const Region *region = memory_region(guest, address);
    Extent *extent = region ? memory_back(guest, region, address, size) : NULL;
    if (!extent)
        return 0;
    uint32_t offset = address - extent->base;
    size = MIN_OF(size, extent->bytes.size - offset);
    memcpy(extent->bytes.bytes + offset, source ? source->bytes + bytes : (uint8_t *)bytes, size);
    if (memory_may_be_cached(guest, extent, address, size))
        guest->memory.changes++;
    return size;
}

static bool write_from(Guest *guest, uint32_t address, const Buffer *source, uintptr_t bytes,
                       uint32_t size) {
    for (uint32_t done = 0, some; done < size; done += some)
        if (!(some = write_some(guest, address + done, source, bytes + done, size - done)))
            return false;
    return true;
}

static bool write_mapped(Guest *guest, uint32_t address, const void *bytes, size_t size) {
    return write_from(guest, address, NULL, (uintptr_t)bytes, (uint32_t)size);
}

// How many bytes from the address on allow an access.
static size_t accessible(const Guest *guest, uint32_t address, size_t size, unsigned access) {
    size_t done = 0;
    while (done < size) {
        uint32_t next = address + (uint32_t)done;
        const Region *region = memory_region(guest, next);
        if (!memory_allows(guest, region, access))
            return done;
        done += MIN_OF(size - done, memory_region_size(guest, region) - (next - region->base));
    }
    return size;
}

static bool check_access(Guest *guest, uint32_t address, size_t size, bool store) {
    size_t good = accessible(guest, address, size, store ? REGION_WRITE : REGION_READ);
    return good == size || guest_raise(guest, store ? CAUSE_STORE_ACCESS : CAUSE_LOAD_ACCESS,
                                       address + (uint32_t)good, NULL);
}

static bool copy_text(Guest *guest) {
    const Program *program = guest->program;
    guest->memory.text_in_place = false;
    guest->memory.changes++;
    if (!write_from(guest, program->map->text, &program->text, 0, program->text.size))
        guest->memory.text_in_place = true;
    return !guest->memory.text_in_place;
}

bool memory_create(Guest *guest) {
    const Program *program = guest->program;
    guest->memory.text_in_place = true;
    guest->memory.open_mib = program->map->first_mib;
    memory_open_heap(guest, MAX_OF(program->heap, program->data_end));
    if (!memory_create_marks(guest))
        return false;
    const Chunk *rom = BOARD_HAS_OTHER_CHIPS ? platform_of(guest)->rom : NULL;
    if (rom && map_region_at(program->map, rom->address) &&
        !write_mapped(guest, rom->address, rom->bytes, rom->size))
        return false;
    Chunk chunk;
    for (uint32_t cursor = 0; program_next_chunk(program, &cursor, &chunk);)
        if (!write_from(guest, chunk.address, &program->image,
                        (uintptr_t)(chunk.bytes - program->image.bytes), chunk.size))
            return false;
    return true;
}

// A multiple of every board's granule.
enum { TRIM_BYTES = 1024 };

static bool is_zero(const uint8_t *bytes) {
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, TRIM_BYTES - 1) == 0;
}

// The parent's slack is left behind: a child's arena may be much the smaller.
static bool copy_extent(Arena *arena, Extent *to, const Extent *from) {
    const uint8_t *bytes = from->bytes.bytes;
    uint32_t start = 0, end = from->bytes.size;
    while (from->quick & REGION_WRITE && end - start > TRIM_BYTES && is_zero(bytes + start))
        start += TRIM_BYTES;
    while (from->quick & REGION_WRITE && end - start > TRIM_BYTES &&
           is_zero(bytes + end - TRIM_BYTES))
        end -= TRIM_BYTES;
    *to = (Extent){.base = from->base + start, .quick = from->quick};
    return end == 0 || buffer_append(arena, &to->bytes, bytes + start, end - start);
}

bool memory_copy(Guest *guest, const Guest *parent) {
    guest->memory = (Memory){.count = parent->memory.count, .open_mib = parent->memory.open_mib};
    for (unsigned i = 0; i < parent->memory.count; i++)
        if (!copy_extent(guest->arena, &guest->memory.extents[i], &parent->memory.extents[i]))
            return false;
    guest->memory.text_in_place = parent->memory.text_in_place;
    return memory_create_marks(guest);
}

bool guest_peek(const Guest *guest, uint32_t address, void *bytes, size_t size) {
    if (accessible(guest, address, size, 0) < size)
        return false;
    read_mapped(guest, address, bytes, size);
    return true;
}

Insn guest_instruction_at(const Guest *guest, uint32_t address) {
    uint32_t bits = 0;
    if (!guest_peek(guest, address, &bits, 4))
        guest_peek(guest, address, &bits, 2);
    Insn insn = isa_decode(bits);
    if (insn.size == 2 && !guest->program->compressed)
        return (Insn){.word = bits, .op = OP_ILLEGAL, .kind = CLASS_SYSTEM, .size = 4};
    return insn;
}

bool guest_poke(Guest *guest, uint32_t address, const void *bytes, size_t size) {
    if (accessible(guest, address, size, 0) < size)
        return false;
    return write_mapped(guest, address, bytes, size);
}

bool guest_read(Guest *guest, uint32_t address, void *bytes, size_t size) {
    if (!check_access(guest, address, size, false))
        return false;
    read_mapped(guest, address, bytes, size);
    return true;
}

static bool paint(Guest *guest, uint32_t address, const uint8_t *bytes, size_t size) {
    for (uint32_t i = 0; i < size; i++)
        if (bytes[i] != guest->program->map->transparent &&
            !write_mapped(guest, address + i, &bytes[i], 1))
            return false;
    return true;
}

static bool write_or_raise(Guest *guest, uint32_t address, const void *bytes, size_t size) {
    const Region *region = memory_region(guest, address);
    bool paints = BOARD_HAS_FRAME_BUFFERS && region && region->access & REGION_TRANSPARENT;
    return (paints ? paint(guest, address, bytes, size)
                   : write_mapped(guest, address, bytes, size)) ||
           guest_raise(guest, CAUSE_NO_MEMORY, address, NULL);
}

bool guest_write(Guest *guest, uint32_t address, const void *bytes, size_t size) {
    if (!check_access(guest, address, size, true))
        return false;
    for (Observer *observer = guest->observers; observer; observer = observer->next)
        if (observer->write)
            observer->write(observer, guest, address, (uint32_t)size);
    if (journal_of(guest) && guest->journal->takes_writes)
        journal_add_write(guest, address, bytes, size);
    return write_or_raise(guest, address, bytes, size);
}

static bool is_device(const Guest *guest, const Region *region, uint32_t address) {
    return !region ||
           (region->access & REGION_UNDER_DEVICES && platform_of(guest)->is_device(guest, address));
}

static bool is_misaligned(const Guest *guest, uint32_t address, unsigned size, bool device) {
    return address & alignment_mask(size) && (device || !platform_of(guest)->allows_misaligned);
}

bool memory_is_device(const Guest *guest, uint32_t address, unsigned size) {
    return is_device(guest, memory_region(guest, address), address) && !(address & (size - 1)) &&
           !protection_forbids(guest, address, size, REGION_READ) &&
           !protection_forbids(guest, address, size, REGION_WRITE);
}

static bool load_device(Guest *guest, uint32_t address, unsigned size, uint64_t *value) {
    const uint32_t *same = memory_polled(guest, address, size);
    uint32_t word = same ? *same : 0;
    bool done = same || memory_load_device(guest, address, size, &word);
    *value = word;
    return done;
}

bool memory_load(Guest *guest, uint32_t address, unsigned size, uint64_t *value) {
    const Region *region = memory_region(guest, address);
    bool device = is_device(guest, region, address);
    if (is_misaligned(guest, address, size, device))
        return guest_raise(guest, CAUSE_LOAD_MISALIGNED, address, NULL);
    if ((device && size > 4) || protection_forbids(guest, address, size, REGION_READ))
        return guest_raise(guest, CAUSE_LOAD_ACCESS, address, NULL);
    if (device)
        return load_device(guest, address, size, value);
    memory_back_if_cheap(guest, region, address);
    *value = 0;
    return guest_read(guest, address, value, size);
}

static bool is_untouched(const Guest *guest, uint32_t address) {
    return !memory_extent(guest, address) && !memory_is_text_in_place(guest, address);
}

bool memory_store(Guest *guest, uint32_t address, unsigned size, uint64_t value) {
    const Region *region = memory_region(guest, address);
    bool device = is_device(guest, region, address);
    if (is_misaligned(guest, address, size, device))
        return guest_raise(guest, CAUSE_STORE_MISALIGNED, address, NULL);
    if ((device && size > 4) || protection_forbids(guest, address, size, REGION_WRITE))
        return guest_raise(guest, CAUSE_STORE_ACCESS, address, NULL);
    if (device)
        return memory_store_device(guest, address, size, (uint32_t)value);
    if (!check_access(guest, address, size, true))
        return false;
    memory_back_if_cheap(guest, region, address);
    if (value == 0 && is_untouched(guest, address) && is_untouched(guest, address + size - 1))
        return true;
    return write_or_raise(guest, address, &value, size);
}

// The extent that holds all of an access which the guest may make without a device's say.
static const Extent *extent_for(const Guest *guest, uint32_t address, unsigned size) {
    const Extent *extent = memory_extent(guest, address);
    bool plain = extent && extent->quick && address - extent->base + size <= extent->bytes.size &&
                 !is_misaligned(guest, address, size, false) && !protection_applies(guest);
    return plain ? extent : NULL;
}

bool memory_try_load(const Guest *guest, uint32_t address, unsigned size, uint64_t *value) {
    const Extent *extent = extent_for(guest, address, size);
    if (!extent)
        return false;
    const uint8_t *bytes = extent->bytes.bytes + (address - extent->base);
    for (*value = 0; size--;)
        *value = *value << 8 | bytes[size];
    return true;
}

bool memory_try_store(Guest *guest, uint32_t address, unsigned size, uint64_t value) {
    const Extent *extent = extent_for(guest, address, size);
    if (!extent || !(extent->quick & (REGION_WRITE | REGION_TRANSPARENT)) ||
        (extent->code_size && memory_may_be_cached(guest, extent, address, size)))
        return false;
    uint8_t *bytes = extent->bytes.bytes + (address - extent->base);
    int skipped = extent->quick & REGION_TRANSPARENT ? guest->program->map->transparent : -1;
    for (unsigned i = 0; i < size; i++, value >>= 8)
        if ((uint8_t)value != skipped)
            bytes[i] = (uint8_t)value;
    return true;
}
