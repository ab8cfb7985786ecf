// The bus between the guest and its machine's table of devices, and the passing of their time.
#include "apps/machines/devices/device.h"
#include "apps/machines/machines.h"

#include "apps/vm/port.h"
#include "kernel/lib/bytes.h"

#include <string.h>

// The real clock costs a trip out of the sandbox, so a running guest looks at it about this often.
enum { LOOK_US = 100, MIN_STRIDE = 64, MAX_STRIDE = 1 << 18 };

// How long wfi sleeps between looks at inputs that cannot wake it.
enum { PERSON_NAP_US = 10000, PINS_NAP_US = 1000 };

static bool is_jim(const Guest *guest) {
    return guest->program->machine == &machine_jim;
}

static const DeviceTable *table_of(const Guest *guest) {
    return guest->program->machine->devices;
}

size_t devices_state_size(void) {
    return sizeof(Registers);
}

void devices_reset(Guest *guest) {
    Registers *registers = registers_of(guest);
    memset(registers, 0, sizeof *registers);
    registers->keypad = KEYPAD_NONE;
    if (is_jim(guest)) {
        registers->mtime.compare = UINT64_MAX;
        lcd_reset(&registers->lcd);
    }
}

bool devices_create(Guest *guest) {
    if (guest->devices)
        return true;
    guest->devices = arena_alloc(guest->arena, sizeof(Devices));
    if (!guest->devices)
        return false;
    guest->devices->stride = MIN_STRIDE;
    devices_reset(guest);
    return true;
}

bool devices_repeatable(const Guest *guest) {
    const Devices *devices = guest->devices;
    if (!devices)
        return true;
    uint16_t used = devices->registers.used;
    bool timed = used & (USES_MTIME | USES_TIMER) || devices->script.size;
    bool typed = used & USES_KEYBOARD && guest->csr.live_inputs & LIVE_PERSON;
    return !devices->disturbed && !typed && (!timed || guest->csr.clock.by_steps);
}

// RARS's device segment runs to the end of a 32 KiB or 4 GiB address space.
static bool in_segment(const Guest *guest, uint32_t address) {
    uint32_t base = guest->program->map->devices;
    return guest->program->machine == &machine_rars && address >= base &&
           address <= (base | (base - 1));
}

// The device at an address, with access->offset set; or NULL.
static const Device *find_device(const Guest *guest, uint32_t address, Access *access) {
    const MemoryMap *map = guest->program->map;
    if (!table_of(guest) || (is_jim(guest) && guest->csr.user_mode))
        return NULL;
    if (guest->devices && guest->devices->all_memory && in_segment(guest, address))
        return NULL;
    for (const Device *const *entry = table_of(guest)->devices; *entry; entry++) {
        const Device *device = *entry;
        access->offset = (address & ~3u) - device->base - (device->in_segment ? map->devices : 0);
        if (access->offset < device->size)
            return device;
    }
    return NULL;
}

static uint32_t segment_word(const Guest *guest, uint32_t address) {
    uint32_t offset = (address & ~3u) - guest->program->map->devices;
    const Devices *devices = guest->devices;
    return devices && offset < devices->memory.size ? get_le32(devices->memory.bytes + offset) : 0;
}

static bool store_in_segment(Guest *guest, uint32_t address, const Access *access) {
    uint32_t offset = (address & ~3u) - guest->program->map->devices;
    Buffer *memory = &guest->devices->memory;
    if (offset >= memory->size) {
        size_t growth = offset + 4 - memory->size;
        void *added = buffer_extend(guest->arena, memory, growth);
        if (!added)
            return guest_raise(guest, CAUSE_NO_MEMORY, address, NULL);
        memset(added, 0, growth);
    }
    put_le32(memory->bytes + offset, merged(segment_word(guest, address), access));
    return true;
}

// Readies an access. *device is NULL for the segment's plain memory. False as device_load is.
static bool begin_access(Guest *guest, uint32_t address, Cause refusal, Access *access,
                         const Device **device) {
    *device = find_device(guest, address, access);
    if (!*device && !in_segment(guest, address))
        return guest_raise(guest, refusal, address, NULL);
    if (!devices_create(guest))
        return guest_raise(guest, CAUSE_NO_MEMORY, address, NULL);
    if (*device)
        registers_of(guest)->used |= (*device)->uses;
    return true;
}

// Devices that a program only polls catch up when it looks, so the engine need not stop for them.
static bool end_access(Guest *guest) {
    const Registers *registers = registers_of(guest);
    guest->resync |= guest->csr.machine.enabled || guest->csr.user.enabled ||
                     registers->terminal.key_interrupts || registers->terminal.display_interrupts ||
                     (is_jim(guest) ? registers->controller.by_edge : registers->lab.counter);
    return guest->stop == STOP_NONE;
}

static uint32_t lane_shift(uint32_t address) {
    return 8 * (address & 3);
}

static uint32_t lane_mask(uint32_t address, unsigned size) {
    return UINT32_MAX >> (32 - 8 * size) << lane_shift(address);
}

bool device_load(Guest *guest, uint32_t address, unsigned size, uint32_t *value) {
    Access access = {.mask = lane_mask(address, size)};
    const Device *device;
    if (!begin_access(guest, address, CAUSE_LOAD_ACCESS, &access, &device))
        return false;
    if (device && device->prepare_load)
        device->prepare_load(guest, &access);
    uint32_t word = device ? device->peek(guest, access.offset) : segment_word(guest, address);
    *value = (word & access.mask) >> lane_shift(address);
    return end_access(guest);
}

bool device_store(Guest *guest, uint32_t address, unsigned size, uint32_t value) {
    Access access = {.mask = lane_mask(address, size)};
    access.value = value << lane_shift(address) & access.mask;
    const Device *device;
    if (!begin_access(guest, address, CAUSE_STORE_ACCESS, &access, &device))
        return false;
    if (!device)
        return store_in_segment(guest, address, &access);
    device->store(guest, &access);
    return end_access(guest);
}

bool device_peek(const Guest *guest, uint32_t address, uint8_t *byte) {
    Access access;
    const Device *device = guest->devices ? find_device(guest, address, &access) : NULL;
    if (!device && !in_segment(guest, address))
        return false;
    uint32_t word = device ? device->peek(guest, access.offset) : segment_word(guest, address);
    *byte = (uint8_t)(word >> lane_shift(address));
    return true;
}

bool device_memory_peek(const Guest *guest, uint32_t address, uint32_t *word) {
    if (!in_segment(guest, address) || find_device(guest, address, &(Access){0}))
        return false;
    *word = segment_word(guest, address);
    return true;
}

bool device_memory_poke(Guest *guest, uint32_t address, uint32_t word) {
    uint32_t old;
    return guest->devices && device_memory_peek(guest, address, &old) &&
           (old == word ||
            store_in_segment(guest, address, &(Access){.mask = UINT32_MAX, .value = word}));
}

void read_clock(Guest *guest, const Access *access) {
    (void)access;
    clock_now(guest);
}

void devices_halt(Guest *guest) {
    guest->stop = STOP_EXIT;
    guest->ran_off_end = true;
}

void expect_step(Outlook *outlook, uint64_t step) {
    outlook->step = MIN_OF(outlook->step, step);
}

void expect_after(const Guest *guest, Outlook *outlook, uint64_t ticks) {
    if (ticks >> 52) // years away: the program means never
        return;
    uint64_t *earliest = guest->csr.clock.by_steps ? &outlook->step : &outlook->tick;
    *earliest = MIN_OF(*earliest, clock_peek(guest) + ticks);
}

Outlook devices_update(Guest *guest) {
    Outlook outlook = {.step = CLOCK_NEVER, .tick = CLOCK_NEVER};
    if (!guest->devices)
        return outlook;
    script_update(guest, &outlook);
    mtime_update(guest, &outlook);
    terminal_update(guest, &outlook);
    pins_update(guest, &outlook);
    uint32_t *mip = &guest->csr.machine.pending;
    bool external = table_of(guest) && table_of(guest)->update(guest, &outlook);
    *mip = (*mip & ~MIP_EXTERNAL) | (external ? MIP_EXTERNAL : 0);
    outlook.live &= guest->csr.live_inputs;
    return outlook;
}

// Engines and boards differ in speed a thousandfold, so the stride is learnt.
static uint32_t real_clock_stride(Guest *guest) {
    Devices *devices = guest->devices;
    if (guest->instructions - devices->looked_at_step >= devices->stride) {
        uint64_t elapsed = clock_peek(guest) - devices->looked_at_tick;
        uint32_t wanted = LOOK_US * clock_ticks_per_us(guest);
        if (elapsed < wanted / 2 && devices->stride < MAX_STRIDE)
            devices->stride *= 2;
        else if (elapsed > 2 * wanted && devices->stride > MIN_STRIDE)
            devices->stride /= 2;
    }
    devices->looked_at_step = guest->instructions;
    devices->looked_at_tick = clock_peek(guest);
    return devices->stride;
}

uint32_t devices_budget(Guest *guest, const Outlook *outlook) {
    uint64_t budget = MIN_OF(outlook->step - clock_steps(guest), UINT32_MAX);
    if (outlook->tick != CLOCK_NEVER || outlook->live & LIVE_PINS) {
        clock_now(guest);
        uint32_t stride = real_clock_stride(guest);
        budget = MIN_OF(budget, stride);
    }
    return budget ? (uint32_t)budget : 1;
}

static uint64_t sleep_length_us(const Guest *guest, const Outlook *outlook) {
    uint64_t length = outlook->live & LIVE_PINS ? PINS_NAP_US
                      : outlook->live           ? PERSON_NAP_US
                                                : CLOCK_NEVER;
    if (outlook->tick == CLOCK_NEVER)
        return length;
    uint64_t ticks = outlook->tick - MIN_OF(outlook->tick, clock_peek(guest));
    return MIN_OF(length, ticks / clock_ticks_per_us(guest));
}

void devices_wait(Guest *guest, const Outlook *outlook) {
    if (outlook->step != CLOCK_NEVER) {
        guest->csr.clock.skipped += outlook->step - clock_steps(guest);
        return;
    }
    uint64_t length = sleep_length_us(guest, outlook);
    if (length == CLOCK_NEVER && !outlook->key) {
        devices_halt(guest);
        return;
    }
    guest->wake_at_us = length == CLOCK_NEVER ? CLOCK_NEVER : port_time_us() + length;
    guest->wake_on_input = outlook->key;
    guest->stop = STOP_SLEEP;
}
