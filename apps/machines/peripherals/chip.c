// Passes a guest's accesses on to the real peripherals of the board's own chip.
#include "apps/machines/peripherals/chip.h"

#include "apps/machines/peripherals/block.h"
#include "apps/machines/peripherals/serial.h"
#include "kernel/peripheral.h"

#include <string.h>

static bool has_used_chip(const Guest *guest) {
    return BOARD_HAS_PERIPHERALS && bench_of(guest)->used & USES_REAL_PERIPHERALS;
}

// An input script stands for the world outside, so it is played to the models on every board.
static bool on_its_chip(const Guest *guest) {
    if (has_used_chip(guest))
        return true;
    return BOARD_HAS_PERIPHERALS && !guest->devices->script.size &&
           !strcmp(guest->program->machine->name, BOARD_CHIP);
}

static unsigned lane_shift(const Access *access) {
    return (unsigned)__builtin_ctz(access->mask);
}

static PeripheralAccess request_for(const Access *access) {
    return (PeripheralAccess){.address = (access->address & ~3u) + lane_shift(access) / 8,
                              .value = access->value >> lane_shift(access),
                              .size = (uint8_t)(__builtin_popcount(access->mask) / 8),
                              .store = access->is_store};
}

// The bits that the kernel keeps for itself, such as the console's pins, come from the model.
static uint32_t loaded_word(const Access *access, const PeripheralAccess *answer,
                            uint32_t modelled) {
    unsigned shift = lane_shift(access);
    return answer->value << shift | (modelled & answer->kept_bits << shift);
}

bool chip_gate(Guest *guest, Access *access, bool shadowed) {
    if (access->not_lent || !on_its_chip(guest))
        return true;
    PeripheralAccess request = request_for(access);
    peripheral_access(&request);
    if (request.verdict == PERIPHERAL_MODELLED) {
        access->not_lent = !request.reason || access->device->model != &device_unmodelled;
        if (!access->not_lent)
            device_note_because(guest, access, "is not lent to programs", request.reason);
        return access->not_lent;
    }
    if (request.verdict == PERIPHERAL_REFUSED) {
        access->refusal = request.reason;
        return false;
    }
    guest->devices->disturbed = true;
    bench_of(guest)->used |= USES_REAL_PERIPHERALS;
    guest_note_outside(guest);
    access->kept = request.kept_bits << lane_shift(access);
    if (access->is_store)
        return shadowed;
    uint32_t modelled = request.kept_bits ? block_modelled_word(guest, access) : 0;
    access->value = loaded_word(access, &request, modelled);
    return false;
}

uint32_t chip_peek(const Guest *guest, const Access *access, uint32_t modelled) {
    if (!has_used_chip(guest))
        return modelled;
    Access word = {.address = access->address & ~3u, .mask = UINT32_MAX};
    PeripheralAccess request = request_for(&word);
    peripheral_serve_access(&request);
    return request.verdict == PERIPHERAL_PERFORMED ? loaded_word(&word, &request, modelled)
                                                   : modelled;
}

static uint64_t console_line(const Guest *guest) {
    const Device *row = guest->devices->table->rows;
    while (!serial_is_console(row))
        row++;
    return UINT64_C(1) << row->line;
}

uint64_t chip_lines(Guest *guest, Outlook *outlook) {
    uint64_t lines = bench_of(guest)->lines;
    if (!has_used_chip(guest))
        return lines;
    outlook->live |= LIVE_PINS; // nothing announces a real interrupt, so keep looking
    return (lines & console_line(guest)) | peripheral_interrupts();
}
