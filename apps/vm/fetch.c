// Fetching instructions, and noticing when one that an engine may have cached is overwritten.
//
// Where code can be written, each fetch widens its extent's code range, in which no store is quick.
// It also sets a mark for the word. A store in the range empties the caches only if it hits a mark,
// so variables that lie between instructions can be changed at little cost.
#include "apps/vm/memory.h"
#include "apps/vm/semantics.h"
#include "kernel/lib/bytes.h"

static bool has_writable_code(const Guest *guest, const Region *region) {
    return region && region->size && memory_allows(guest, region, REGION_WRITE | REGION_EXECUTE);
}

bool memory_create_marks(Guest *guest) {
    const Region *regions = guest->program->map->regions;
    for (const Region *region = regions; region < regions + MAP_REGIONS; region++)
        if (has_writable_code(guest, region))
            return (guest->memory.code_marks = arena_alloc(guest->arena, LIMIT_CODE_MARK_BYTES)) !=
                   NULL;
    return true;
}

static uint8_t *mark_byte(const Memory *memory, uint32_t address) {
    return &memory->code_marks[address / 32 % LIMIT_CODE_MARK_BYTES];
}

static uint8_t mark_bit(uint32_t address) {
    return (uint8_t)(1u << (address / 4 % 8));
}

// Without marks, no fetch is noted: code is then read-only, and only the debugger writes to it.
bool memory_may_be_cached(const Guest *guest, const Extent *extent, uint32_t address,
                          uint32_t size) {
    const Memory *memory = &guest->memory;
    if (!memory->code_marks)
        return !(extent->quick & REGION_WRITE) &&
               memory_region(guest, address)->access & REGION_EXECUTE;
    if (address - extent->code_low >= extent->code_size && extent->code_low - address >= size)
        return false;
    for (uint32_t offset = 0; offset < size + address % 4; offset += 4)
        if (*mark_byte(memory, address + offset) & mark_bit(address + offset))
            return true;
    return false;
}

// From now on a store to this word takes the careful way, which empties the engines' caches.
static void note_fetch(Guest *guest, uint32_t address) {
    Memory *memory = &guest->memory;
    *mark_byte(memory, address) |= mark_bit(address);
    Extent *extent = memory_extent(guest, address);
    if (!extent || address - extent->code_low < extent->code_size)
        return;
    uint32_t low = extent->code_size ? MIN_OF(extent->code_low, address) : address;
    uint32_t last =
        extent->code_size ? MAX_OF(extent->code_low + extent->code_size - 4, address) : address;
    extent->code_low = low;
    extent->code_size = last - low + 4;
    memory->narrowings++;
}

static bool fetch_word(Guest *guest, uint32_t address, uint32_t *word) {
    if (!memory_allows(guest, memory_region(guest, address), REGION_EXECUTE))
        return false;
    if (guest->memory.code_marks)
        note_fetch(guest, address);
    const uint8_t *bytes = memory_at(guest, address, false);
    if (bytes)
        *word = *(const Word *)bytes;
    else
        guest_peek(guest, address, word, sizeof *word);
    return true;
}

// The bits of the instruction at pc, with zeros above a compressed one.
__attribute__((noinline)) static bool fetch_bits(Guest *guest, uint32_t pc, uint32_t *bits) {
    const Program *program = guest->program;
    uint32_t next = 0;
    if (!fetch_word(guest, pc & ~3u, bits))
        return false;
    *bits >>= pc % 4 * 8;
    if (*bits % 4 != 3 && program->compressed)
        *bits &= 0xffff;
    else if (pc % 4 && !fetch_word(guest, pc + 2, &next))
        return false;
    *bits |= next << 16;
    return true;
}

static inline void decode(Guest *guest, uint32_t bits, Insn *insn) {
    if (bits % 4 != 3 && !guest->program->compressed) {
        *insn = (Insn){.word = bits, .kind = CLASS_SYSTEM, .size = 4};
    } else if (bits % 4 != 3) {
        *insn = isa_decode(bits);
    } else { // the few instructions that are always stepped are decoded only once
        Insn *recent = &guest->decoded[(bits * 0x9e3779b1u >> 24) % COUNT_OF(guest->decoded)];
        if (recent->word != bits)
            *recent = isa_decode(bits);
        *insn = *recent;
    }
}

// Zeros past the end of the text are the lack of an instruction, and not an illegal one.
static bool is_past_text(const Program *program, uint32_t pc) {
    return is_end_of_text(program, pc) || (program->text.size && !program->map->mixed &&
                                           pc - program->map->text > program->text.size);
}

// The same for the usual case, which needs no marks: the text is still in place.
static inline bool fetch_in_place(const Guest *guest, uint32_t pc, uint32_t *bits) {
    const Program *program = guest->program;
    uint32_t offset = pc - program->map->text;
    if (!guest->memory.text_in_place || offset >= program->text.size ||
        offset + 4 > program->text.size)
        return false;
    const Half *halves = (const Half *)(program->text.bytes + offset);
    *bits = halves[0] % 4 != 3 && program->compressed ? halves[0]
                                                      : halves[0] | (uint32_t)halves[1] << 16;
    return true;
}

bool memory_fetch(Guest *guest, uint32_t pc, Insn *insn) {
    uint32_t bits;
    if ((pc & pc_alignment_mask(guest)) ||
        (protection_applies(guest) && protection_forbids(guest, pc, 2, REGION_EXECUTE)) ||
        !(fetch_in_place(guest, pc, &bits) || fetch_bits(guest, pc, &bits)) ||
        (bits == 0 && is_past_text(guest->program, pc)))
        return false;
    decode(guest, bits, insn);
    return true;
}
