#include "apps/analysis/debug/machine.h"

#include "apps/machines/devices/devices.h"

bool fetch_instruction(const Guest *guest, uint32_t address, Insn *insn) {
    uint32_t bits = 0;
    if (!guest_peek(guest, address, &bits, 4) && !guest_peek(guest, address, &bits, 2))
        return false;
    *insn = isa_decode(bits);
    if (!guest->program->compressed && insn->size == 2)
        *insn = (Insn){.word = bits, .op = OP_ILLEGAL, .kind = CLASS_SYSTEM, .size = 4};
    return true;
}

bool peek_anywhere(const Guest *guest, uint32_t address, void *bytes, size_t size) {
    if (guest_peek(guest, address, bytes, size))
        return true;
    for (size_t i = 0; i < size; i++)
        if (!device_peek(guest, address + (uint32_t)i, (uint8_t *)bytes + i))
            return false;
    return true;
}

bool starts_line(const Program *program, uint32_t address) {
    SourceLine line, previous;
    return !program_line_at(program, address, &line) ||
           !program_line_at(program, address - 4, &previous) || line.line != previous.line ||
           line.file != previous.file;
}
