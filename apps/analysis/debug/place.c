// Reads a guest's registers, memory and instructions for the debugger.
#include "apps/analysis/debug/place.h"

#include "apps/machines/devices/devices.h"
#include "apps/vm/trap.h"

bool place_read(const Guest *guest, Place place, uint64_t *bits) {
    uint32_t csr = 0;
    *bits = 0;
    switch (place.kind) {
    case PLACE_REGISTER: *bits = register_bits(guest, place.where); return true;
    case PLACE_PC: *bits = guest->pc; return true;
    case PLACE_MEMORY: return peek_anywhere(guest, place.where, bits, place.size);
    default: break;
    }
    bool exists = csr_peek(guest, place.where, &csr);
    *bits = csr;
    return exists;
}

bool peek_anywhere(const Guest *guest, uint32_t address, void *bytes, size_t size) {
    if (guest_peek(guest, address, bytes, size))
        return true;
    for (size_t i = 0; i < size; i++)
        if (!device_peek(guest, address + (uint32_t)i, (uint8_t *)bytes + i))
            return false;
    return true;
}

bool fetch_instruction(const Guest *guest, uint32_t address, Insn *insn) {
    uint32_t bits = 0;
    if (!guest_peek(guest, address, &bits, 4) && !guest_peek(guest, address, &bits, 2))
        return false;
    *insn = isa_decode(bits);
    if (!guest->program->compressed && insn->size == 2)
        *insn = (Insn){.word = bits, .op = OP_ILLEGAL, .kind = CLASS_SYSTEM, .size = 4};
    return true;
}

bool is_of_line(const Program *program, uint32_t address, SourceLine line) {
    SourceLine found;
    return program_line_at(program, address, &found) && found.file == line.file &&
           found.line == line.line;
}

bool starts_line(const Program *program, uint32_t address) {
    SourceLine line;
    return !program_line_at(program, address, &line) || !is_of_line(program, address - 2, line);
}
