// The bus: makes a guest's devices from its machine's table, and takes each access to its device.
#include "apps/machines/devices/device.h"

#include "kernel/lib/bytes.h"

#include <string.h>

static const DeviceTable no_devices = {.rows = (const Device[]){{0}}};

static const DeviceTable *table_of(const Machine *machine) {
    return machine->devices ? machine->devices : &no_devices;
}

const Parts *bench_parts(const Machine *machine) {
    return &table_of(machine)->parts;
}

// State

static uint32_t padded_state_size(const Device *row) {
    return (row->model->state_size + 7) & ~7u;
}

// One block holds the Devices, which end in the bench, then each unit's state, then the two lists.
bool devices_create(Guest *guest) {
    if (guest->devices)
        return true;
    const DeviceTable *table = table_of(guest->program->machine);
    uint32_t count = 0, states = 0, updated = 0;
    for (; table->rows[count].model; count++) {
        states += padded_state_size(&table->rows[count]);
        if (table->rows[count].model->update)
            updated++;
    }
    Devices *devices = arena_alloc(guest->arena, sizeof *devices + states + count * sizeof(Unit) +
                                                     (updated + 1) * sizeof(Unit *));
    if (!devices)
        return false;
    uint8_t *state = (uint8_t *)(devices + 1);
    devices->table = table;
    devices->state_size = sizeof(Bench) + states;
    devices->units = (Unit *)(state + states);
    devices->to_update = (const Unit **)(devices->units + count);
    for (uint32_t i = 0; i < count; i++) {
        devices->units[i] = (Unit){&table->rows[i], state};
        state += padded_state_size(&table->rows[i]);
    }
    guest->devices = devices;
    devices_reset(guest);
    return true;
}

// The caller may put back an earlier state, in which a recent device had not yet been touched.
void *devices_state(const Guest *guest) {
    for (unsigned i = 0; i < LIMIT_RECENT_REGISTERS; i++)
        guest->devices->recent[i].size = 0;
    guest->devices->must_relist = true;
    return bench_of(guest);
}

size_t devices_state_size(const Guest *guest) {
    return guest->devices->state_size;
}

void devices_reset(Guest *guest) {
    memset(devices_state(guest), 0, devices_state_size(guest));
    bench_of(guest)->keypad = KEYPAD_NONE;
    const Unit *unit = guest->devices->units;
    for (const Device *row = guest->devices->table->rows; row->model; row++, unit++)
        if (row->model->reset)
            row->model->reset(guest, unit);
}

bool devices_fork(Guest *child, const Guest *parent) {
    if (!parent->devices)
        return true;
    if (!devices_create(child))
        return false;
    memcpy(devices_state(child), devices_state(parent), devices_state_size(parent));
    bench_of(child)->script_position = 0; // the script stays with the parent
    return true;
}

void *device_state(const Guest *guest, const Device *row) {
    return guest->devices->units[row - guest->devices->table->rows].state;
}

void *device_state_of(const Guest *guest, const DeviceModel *model) {
    for (const Device *row = guest->devices->table->rows; row->model; row++)
        if (row->model == model)
            return device_state(guest, row);
    return NULL;
}

bool devices_follow_clock(const Guest *guest) {
    const Devices *devices = guest->devices;
    return devices && !guest->csr.clock.by_steps &&
           (devices->bench.used & (USES_MTIME | USES_TIMER) || devices->script.size);
}

bool devices_repeatable(const Guest *guest) {
    const Devices *devices = guest->devices;
    if (!devices)
        return true;
    uint16_t used = devices->bench.used;
    bool typed = used & USES_KEYBOARD && guest->csr.live_inputs & LIVE_PERSON;
    return !devices->disturbed && !(used & USES_REAL_PERIPHERALS) && !typed &&
           !devices_follow_clock(guest);
}

bool devices_use_hardware(const Guest *guest) {
    const Devices *devices = guest->devices;
    return devices && (devices->bench.used & USES_REAL_PERIPHERALS ||
                       (devices->disturbed && guest->csr.live_inputs & LIVE_PINS));
}

// Accesses

// Sets access->device and access->offset from access->address. False if no device is there.
static inline bool find_row(const DeviceTable *table, const MemoryMap *map, Access *access) {
    uint32_t word = access->address & ~3u;
    for (const Device *row = table->rows; row->model; row++) {
        uint32_t offset =
            (word - row->base - (row->in_segment ? map->devices : 0)) & ~row->alias_bits;
        if (offset < row->size) {
            access->device = row;
            access->offset = offset;
            return true;
        }
    }
    return false;
}

static inline bool find_device(const Guest *guest, Access *access) {
    return find_row(table_of(guest->program->machine), guest->program->map, access);
}

// Translated code has already decided which of its accesses go to a device.
void devices_hide_segment(Guest *guest, bool hidden) {
    if (bench_of(guest)->all_memory == hidden)
        return;
    bench_of(guest)->all_memory = hidden;
    forget_polls(guest);
    guest_forget_code(guest);
}

bool device_is_at(const Guest *guest, uint32_t address) {
    return !(guest->devices && bench_of(guest)->all_memory) &&
           find_device(guest, &(Access){.address = address});
}

// A program's own trap handler would hide the reason, so that gets a note too.
static bool refuse(Guest *guest, const Access *access) {
    if (access->refusal && guest->csr.machine.vector)
        device_note_because(guest, access, "refused an access", access->refusal);
    return guest_raise(guest, access->is_store ? CAUSE_STORE_ACCESS : CAUSE_LOAD_ACCESS,
                       access->address, access->refusal);
}

static uint32_t lane_shift(uint32_t address) {
    return 8 * (address & 3);
}

static uint32_t lane_mask(uint32_t address, unsigned size) {
    return UINT32_MAX >> (32 - 8 * size) << lane_shift(address);
}

static RecentAccess *recent_slot(Devices *devices, uint32_t address) {
    return &devices->recent[address / 4 % LIMIT_RECENT_REGISTERS];
}

// Where a register goes when its own slot is taken. Many lie a power of two apart.
static RecentAccess *second_slot(Devices *devices, uint32_t address) {
    return &devices->recent[(address * 0x9e3779b1u >> 24) % LIMIT_RECENT_REGISTERS];
}

static bool is_for(const RecentAccess *recent, uint32_t address, unsigned size) {
    return recent->access.address == address && recent->size == size;
}

static inline RecentAccess *find_recent(Devices *devices, uint32_t address, unsigned size) {
    RecentAccess *recent = recent_slot(devices, address);
    if (is_for(recent, address, size))
        return recent;
    recent = second_slot(devices, address);
    return LIMIT_RECENT_REGISTERS > 1 && is_for(recent, address, size) ? recent : NULL;
}

// Finds a register in the table, and marks its device as touched. NULL after guest_raise.
static __attribute__((noinline)) RecentAccess *look_up(Guest *guest, uint32_t address,
                                                       unsigned size, bool is_store) {
    Access access = {.address = address, .is_store = is_store};
    if (!find_device(guest, &access)) {
        refuse(guest, &access);
        return NULL;
    }
    if (!devices_create(guest)) {
        guest_raise(guest, CAUSE_NO_MEMORY, address, NULL);
        return NULL;
    }
    Devices *devices = guest->devices;
    unsigned row = (unsigned)(access.device - devices->table->rows);
    access.state = devices->units[row].state;
    device_touch(guest, row);
    devices->bench.used |= access.device->model->uses;
    RecentAccess *recent = recent_slot(devices, address);
    if (recent->size)
        recent = second_slot(devices, address);
    *recent = (RecentAccess){access, access.device->model, lane_mask(address, size), (uint8_t)size};
    return recent;
}

// The value is left for the caller to set.
static inline RecentAccess *begin_access(Guest *guest, uint32_t address, unsigned size,
                                         bool is_store) {
    RecentAccess *recent = guest->devices ? find_recent(guest->devices, address, size) : NULL;
    if (!recent && !(recent = look_up(guest, address, size, is_store)))
        return NULL;
    recent->access.mask = recent->mask;
    recent->access.is_store = is_store;
    recent->access.refusal = NULL;
    return recent;
}

static inline bool passes_gate(Guest *guest, Access *access) {
    const DeviceTable *table = guest->devices->table;
    return !table->gate || table->gate(guest, access);
}

// A device that is only polled catches up when it is read, so the engine need not stop for it.
static inline void update_if_interrupts_matter(Guest *guest) {
    if (guest->csr.machine.enabled | guest->csr.user.enabled | bench_of(guest)->eager)
        guest->resync = true;
}

static inline bool finish(Guest *guest, const Access *access) {
    return access->refusal ? refuse(guest, access) : guest->stop == STOP_NONE;
}

bool device_load(Guest *guest, uint32_t address, unsigned size, uint32_t *value) {
    RecentAccess *recent = begin_access(guest, address, size, false);
    if (!recent)
        return false;
    Access *access = &recent->access;
    uint32_t word = access->value = 0;
    if (!passes_gate(guest, access)) {
        word = access->value;
        update_if_interrupts_matter(guest);
    } else if (recent->model->load) {
        word = recent->model->load(guest, access);
        if (!recent->model->quiet_loads)
            update_if_interrupts_matter(guest);
    } else if (recent->model->peek) {
        word = recent->model->peek(guest, access);
    }
    *value = (word & recent->mask) >> lane_shift(access->address);
    return finish(guest, access);
}

bool device_store(Guest *guest, uint32_t address, unsigned size, uint32_t value) {
    RecentAccess *recent = begin_access(guest, address, size, true);
    if (!recent)
        return false;
    Access *access = &recent->access;
    access->value = value << lane_shift(address) & recent->mask;
    if (passes_gate(guest, access) && recent->model->store)
        recent->model->store(guest, access);
    if (recent->model->patient_stores)
        devices_changed(guest);
    else
        update_if_interrupts_matter(guest);
    return finish(guest, access);
}

// Showing a register's power-on value takes the RAM for the devices, and changes nothing else.
bool device_peek(const Guest *guest, uint32_t address, uint8_t *byte) {
    Access access = {.address = address, .mask = lane_mask(address, 1)};
    if (!find_device(guest, &access) || !devices_create((Guest *)guest) ||
        (access.device->in_segment && bench_of(guest)->all_memory))
        return false;
    const DeviceModel *model = access.device->model;
    access.state = device_state(guest, access.device);
    *byte = model->peek ? (uint8_t)(model->peek(guest, &access) >> lane_shift(address)) : 0;
    return true;
}

bool device_find(const Machine *machine, const MemoryMap *map, Access *access) {
    return find_row(table_of(machine), map, access);
}
