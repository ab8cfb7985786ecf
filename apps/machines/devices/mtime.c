// The machine timer and software interrupt: mtime, mtimecmp and msip, as a CLINT has them.
#include "apps/machines/devices/device.h"

#include "kernel/lib/bytes.h"

static uint32_t clock_hz(const Guest *guest) {
    return clock_ticks_per_us(guest) * 1000000;
}

// 0 if mtime counts the clock's own ticks.
static uint32_t mtime_hz(const Guest *guest) {
    const DeviceTable *table = guest->program->machine->devices;
    return table ? table->mtime_hz : 0;
}

// count * to_hz / from_hz, without overflow on the way. A 64-bit division is slow here.
static __attribute__((noinline)) uint64_t convert(uint64_t count, uint32_t from_hz,
                                                  uint32_t to_hz) {
    if (to_hz % from_hz == 0)
        return count * (to_hz / from_hz);
    if (count <= UINT32_MAX)
        return count * to_hz / from_hz;
    return count / from_hz * to_hz + count % from_hz * to_hz / from_hz;
}

static __attribute__((noinline)) uint64_t counted(const Guest *guest) {
    uint32_t hz = mtime_hz(guest);
    return hz ? convert(clock_peek(guest), clock_hz(guest), hz) : clock_peek(guest);
}

// How many ticks of the clock it takes an mtime with a rate of its own to count so much further.
static __attribute__((noinline)) uint64_t ticks_until(const Guest *guest, uint64_t counts) {
    uint32_t hz = guest->devices->table->mtime_hz;
    if (!hz || counts >> 52)
        return counts;
    uint64_t target = counted(guest) + counts, due = convert(target, hz, clock_hz(guest));
    if (convert(due, clock_hz(guest), hz) < target)
        due++;
    return due - clock_peek(guest);
}

// Only for a guest that has devices.
static inline uint64_t mtime_of(const Guest *guest) {
    uint64_t count = guest->devices->table->mtime_hz ? counted(guest) : clock_peek(guest);
    return count + bench_of(guest)->mtime_offset;
}

static inline void read_clock(Guest *guest) {
    if (!guest->csr.clock.by_steps)
        clock_now(guest);
}

uint64_t devices_mtime(const Guest *guest) {
    return guest->devices ? mtime_of(guest) : counted(guest);
}

bool devices_have_mtime(const Guest *guest) {
    return platform_of(guest)->time_is_mtime ||
           (guest->devices && bench_of(guest)->used & USES_MTIME);
}

static void set_pending(Guest *guest, uint32_t bit, bool pending) {
    uint32_t *mip = &guest->csr.machine.pending;
    *mip = pending ? *mip | bit : *mip & ~bit;
}

static uint32_t peek_software(const Guest *guest, const Access *access UNUSED) {
    return guest->csr.machine.pending & MIP_SOFTWARE ? 1 : 0;
}

static void store_software(Guest *guest, Access *access) {
    set_pending(guest, MIP_SOFTWARE, merged(peek_software(guest, access), access) & 1);
}

const DeviceModel device_msip = {.peek = peek_software, .store = store_software};

static void reset_compare(Guest *guest UNUSED, const Unit *unit) {
    if (unit->device->config)
        *(uint64_t *)unit->state = *(const uint64_t *)unit->device->config;
}

static uint32_t peek_compare(const Guest *guest UNUSED, const Access *access) {
    return half_at(*(const uint64_t *)access->state, access->offset);
}

static void store_compare(Guest *guest, Access *access) {
    uint64_t *compare = access->state;
    *compare = merged_half(*compare, access);
    set_pending(guest, MIP_TIMER, false); // until the next update has read the clock
}

// Returns how far mtime has yet to count until it interrupts; 0 if it will not.
static inline uint64_t compare_with(Guest *guest, const Unit *unit, uint64_t now) {
    uint64_t compare = *(const uint64_t *)unit->state;
    set_pending(guest, MIP_TIMER, now >= compare);
    return now < compare && guest->csr.machine.enabled & MIP_TIMER ? compare - now : 0;
}

static __attribute__((noinline)) void update_at_any_rate(Guest *guest, const Unit *unit,
                                                         Outlook *outlook) {
    if (!(guest->csr.machine.pending & MIP_TIMER))
        read_clock(guest);
    uint64_t left = compare_with(guest, unit, mtime_of(guest));
    if (left)
        expect_after(guest, outlook,
                     guest->devices->table->mtime_hz ? ticks_until(guest, left) : left);
}

// It runs twice for each interrupt, so the case of an mtime that counts steps makes no call.
static void update_compare(Guest *guest, const Unit *unit, Outlook *outlook) {
    if (!guest->csr.clock.by_steps || guest->devices->table->mtime_hz) {
        update_at_any_rate(guest, unit, outlook);
        return;
    }
    uint64_t left = compare_with(guest, unit, clock_steps(guest) + bench_of(guest)->mtime_offset);
    if (left)
        expect_after(guest, outlook, left);
}

static const RegisterName halves[] = {{0, .name = "LOW"}, {4, .name = "HIGH"}, {0}};

const DeviceModel device_mtimecmp = {
    .state_size = sizeof(uint64_t),
    .uses = USES_MTIME,
    .reset = reset_compare,
    .peek = peek_compare,
    .store = store_compare,
    .patient_stores = true,
    .update = update_compare,
    .names = DEVICE_NAMES(halves),
};

static uint32_t peek_time(const Guest *guest, const Access *access) {
    return half_at(mtime_of(guest), access->offset);
}

static __attribute__((noinline)) uint32_t load_at_any_rate(Guest *guest, const Access *access) {
    read_clock(guest);
    expect_same_until_tick(guest);
    return peek_time(guest, access);
}

static uint32_t load_time(Guest *guest, Access *access) {
    if (!guest->csr.clock.by_steps || guest->devices->table->mtime_hz)
        return load_at_any_rate(guest, access);
    return half_at(clock_steps(guest) + bench_of(guest)->mtime_offset, access->offset);
}

static void store_time(Guest *guest, Access *access) {
    read_clock(guest);
    bench_of(guest)->mtime_offset = merged_half(mtime_of(guest), access) - counted(guest);
}

const DeviceModel device_mtime = {
    .uses = USES_MTIME,
    .peek = peek_time,
    .quiet_loads = true,
    .load = load_time,
    .store = store_time,
    .names = DEVICE_NAMES(halves),
};
