#include "apps/analysis/debug/machine.h"

#include "apps/asm/dialects/wisc/layout.h"
#include "apps/machines/devices/devices.h"

static const Terms riscv = {
    .register_count = 32,
    .register_names = isa_register_names,
    .find_register = isa_find_register,
    .word_bytes = 4,
    .native = true,
};

static const Terms wisc = {
    .register_count = WISC_REGISTERS,
    .register_numbers = wisc_registers,
    .register_names = wisc_register_names,
    .find_register = wisc_find_register,
    .word_bytes = 2,
    .address_shift = 1,
    .code_shift = WISC_SLOT_SHIFT,
    .code_base = WISC_TEXT,
};

static const Terms *const terms_by_machine[] = {
    [MACHINE_RARS] = &riscv,
    [MACHINE_JIM] = &riscv,
    [MACHINE_WISC] = &wisc,
};

const Terms *terms_of(const Program *program) {
    return terms_by_machine[program->map->machine];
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
