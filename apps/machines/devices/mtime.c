// mtime, mtimecmp and msip: in a CLINT, and in the Jim machine's system block.
#include "apps/machines/devices/device.h"

uint64_t devices_mtime(const Guest *guest) {
    return clock_peek(guest) + (guest->devices ? registers_of(guest)->mtime.offset : 0);
}

bool devices_have_mtime(const Guest *guest) {
    return platform_of(guest)->time_is_mtime ||
           (guest->devices && registers_of(guest)->used & USES_MTIME);
}

void mtime_update(Guest *guest, Outlook *outlook) {
    const Registers *registers = registers_of(guest);
    TrapCsrs *machine = &guest->csr.machine;
    if (!(registers->used & USES_MTIME))
        return;
    if (!(machine->pending & MIP_TIMER))
        clock_now(guest);
    uint64_t now = devices_mtime(guest), compare = registers->mtime.compare;
    machine->pending = (machine->pending & ~MIP_TIMER) | (now >= compare ? MIP_TIMER : 0);
    if (now < compare && machine->enabled & MIP_TIMER)
        expect_after(guest, outlook, compare - now);
}

static uint32_t peek_software(const Guest *guest, uint32_t offset) {
    (void)offset;
    return guest->csr.machine.pending & MIP_SOFTWARE ? 1 : 0;
}

static void store_software(Guest *guest, const Access *access) {
    uint32_t *mip = &guest->csr.machine.pending;
    bool raised = merged(peek_software(guest, 0), access) & 1;
    *mip = (*mip & ~MIP_SOFTWARE) | (raised ? MIP_SOFTWARE : 0);
}

static uint32_t peek_compare(const Guest *guest, uint32_t offset) {
    return half_at(registers_of(guest)->mtime.compare, offset);
}

static void store_compare(Guest *guest, const Access *access) {
    MachineTimer *timer = &registers_of(guest)->mtime;
    timer->compare = merged_half(timer->compare, access);
    guest->csr.machine.pending &= ~MIP_TIMER; // until the next update has read the clock
}

static uint32_t peek_time(const Guest *guest, uint32_t offset) {
    return half_at(devices_mtime(guest), offset);
}

static void store_time(Guest *guest, const Access *access) {
    uint64_t now = clock_now(guest);
    registers_of(guest)->mtime.offset = merged_half(devices_mtime(guest), access) - now;
}

const Device clint_software = {0x02000000, 4, .peek = peek_software, .store = store_software};
const Device clint_compare = {0x02004000, 8, false, USES_MTIME, peek_compare, NULL, store_compare};
const Device clint_time = {0x0200bff8, 8, false, USES_MTIME, peek_time, read_clock, store_time};
const Device jim_time = {0x10710, 8, false, USES_MTIME, peek_time, read_clock, store_time};
const Device jim_compare = {0x10718, 8, false, USES_MTIME, peek_compare, NULL, store_compare};
