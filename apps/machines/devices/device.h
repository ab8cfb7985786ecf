// How a device is written, and how a machine lists its devices. A machine has a table of Device
// rows. Each row places a DeviceModel at an address, and gets its own copy of the model's state.
// What a person sees and touches is shared by all of them: see bench.h.
//
// Every function of a model runs in the sandbox, so it uses no global variable.
#pragma once

#include "apps/machines/devices/bench.h"
#include "apps/machines/machines.h"
#include "apps/vm/clock.h"
#include "kernel/facts.h"
#include "kernel/lib/bytes.h"

typedef struct DeviceModel DeviceModel;

// A row of a machine's table.
typedef struct Device {
    const char *name; // as the datasheet has it: "UART0"
    uint32_t base, size;
    const DeviceModel *model;
    const void *config;  // constants of this instance, for the model
    uint8_t line;        // its first interrupt line, for device_set_line
    bool in_segment;     // `base` counts from the memory map's `devices`
    uint32_t alias_bits; // address bits that do not choose the register; `size` leaves them out
} Device;

// A device of one guest.
typedef struct Unit {
    const Device *device;
    void *state; // the model's state_size bytes. Plain data: `back` and fork copy it.
} Unit;

// The name of a register, or of `count` of them `stride` bytes apart: then %u is the index.
typedef struct RegisterName {
    uint32_t offset;
    const char *name;
    uint16_t count, stride;
} RegisterName;

// For a register whose offset is a constant of the same name.
#define NAMED(constant)                                                                            \
    { constant, .name = #constant }

#define DEVICE_NAMES(list) (BOARD_HAS_REGISTER_NAMES ? (list) : NULL)

// Any function may be NULL.
struct DeviceModel {
    uint32_t state_size;
    uint16_t uses;       // the USES_ bits of bench.h that any access sets
    bool quiet_loads;    // `load` changes no interrupt, and nothing that `update` expects
    bool patient_stores; // a store matters only to interrupts: see devices_changed
    // Gives the state, which is all zeros, its power-on values. It may run outside the sandbox.
    void (*reset)(Guest *guest, const Unit *unit);
    // The whole word as it stands, with no side effect. The debugger calls it outside the sandbox,
    // so it reads the time with clock_peek.
    uint32_t (*peek)(const Guest *guest, const Access *access);
    // The whole word, where loading it has an effect. Without this, a load is a peek. If it sets
    // guest->stop, the instruction runs again later.
    uint32_t (*load)(Guest *guest, Access *access);
    void (*store)(Guest *guest, Access *access);
    // Lets time pass, sets interrupt lines, and says when it must run again: see expect_after. It
    // runs between instructions, in the table's order, once the device has been touched. While any
    // interrupt is enabled it also runs after every store and `load`; otherwise a store that needs
    // it sets guest->resync.
    void (*update)(Guest *guest, const Unit *unit, Outlook *outlook);
    const RegisterName *names; // DEVICE_NAMES(a list that ends in {0})
};

enum { MAX_DEVICES = 64 };

typedef struct DeviceTable {
    const Device *rows; // the first that holds an address serves it; {0} ends the list
    Parts parts;        // what its bench has
    // A look for a key waits until piped input comes, as it does on every machine under `clock
    // steps`. Otherwise, after a moment, the program goes on without.
    bool waits_for_keys;
    uint32_t mtime_hz; // 0 if mtime counts the ticks of the guest's clock
    // May be NULL. Sees every access first, and may change its value and mask. False keeps it from
    // the model: a load then gives access->value, unless there is a refusal.
    bool (*gate)(Guest *guest, Access *access);
    // The interrupt controller, or NULL. It runs after every update of the devices, reads
    // bench->lines, and returns whether the processor's external interrupt is pending.
    // Without one, it is pending while any line is high.
    bool (*interrupts)(Guest *guest, Outlook *outlook);
    // May be NULL. Called when pins change level, even outside the sandbox. Pins.rose and Pins.fell
    // remember edges, so few models need it.
    void (*pins_changed)(Guest *guest, uint32_t changed);
    // May be NULL. Called when a key arrives while tty_listen is on, or the keypad changes.
    void (*key_came)(Guest *guest);
    void (*keypad_changed)(Guest *guest);
    // May be NULL. A last chance to leave a note, outside the sandbox, when the guest has ended.
    void (*ended)(Guest *guest);
} DeviceTable;

// The state of one of the machine's rows, or of its first row of that model (NULL if it has none).
void *device_state(const Guest *guest, const Device *row);
void *device_state_of(const Guest *guest, const DeviceModel *model);

// Marks a row of the table as accessed, so that its `update` runs from now on.
static inline void device_touch(Guest *guest, unsigned row) {
    guest->devices->must_relist |= !(bench_of(guest)->touched >> row & 1);
    bench_of(guest)->touched |= UINT64_C(1) << row;
}

// A Platform.is_device, for a machine whose registers lie over memory.
bool device_is_at(const Guest *guest, uint32_t address);

// Tells the user once for each register, after its name: "UART0.UARTILPR is not modelled". `text`
// is a constant. device_note_block tells once for the whole device.
void device_note(Guest *guest, const Access *access, const char *text);
void device_note_block(Guest *guest, const Access *access, const char *text);
void device_note_at(Guest *guest, uint32_t address, const char *text); // of another register
void device_note_because(Guest *guest, const Access *access, const char *text, const char *reason);

// For DeviceTable.ended. If the program ended at a wfi, and was never interrupted, a note says why.
// `why` gives the reason when a device does ask, on that line.
void devices_explain_wait(Guest *guest, const char *(*why)(const Guest *guest, unsigned line));

void devices_add_note(Guest *guest, DeviceNote note); // what all of those do

// A block that only has a name: loads give 0, stores are dropped, and either gives a note.
extern const DeviceModel device_unmodelled;

// Words that hold what was stored, and start at 0. The row's size is at most this.
enum { SCRATCH_BYTES = 128 };
extern const DeviceModel device_scratch;

// Sets access->device and access->offset from access->address. False if no device is there.
bool device_find(const Machine *machine, const MemoryMap *map, Access *access);

// Raises or lowers one of the 64 lines to the machine's interrupt controller.
static inline void device_set_line(Guest *guest, unsigned line, bool high) {
    uint64_t *lines = &bench_of(guest)->lines, bit = UINT64_C(1) << line;
    *lines = high ? *lines | bit : *lines & ~bit;
}

// For `update`: asks to run again so many ticks after clock_peek, or at a count of clock_steps.
static inline void expect_after(const Guest *guest, Outlook *outlook, uint64_t ticks) {
    if (ticks >> 52) // years away: the program means never
        return;
    uint64_t *earliest = guest->csr.clock.by_steps ? &outlook->step : &outlook->tick;
    *earliest = MIN_OF(*earliest, clock_peek(guest) + ticks);
}

static inline void expect_step(Outlook *outlook, uint64_t step) {
    outlook->step = MIN_OF(outlook->step, step);
}

// For a load: says whether the register will read the same for a while, as device_expect_same does.
// A store to any device, an input, a key or a new reading of the real clock ends that while.
static inline void expect_same_if(Guest *guest, bool same) {
    if (!BOARD_FAVOURS_SIZE)
        guest->polls.stays = same;
}

// For a load that depends on the time. Under `clock steps` that moves with each instruction, and
// the debugger must hear of each reading.
static inline void expect_same_until_tick(Guest *guest) {
    expect_same_if(guest, !guest->csr.clock.by_steps && !guest->observers && !guest->breaks);
}

// After an input has changed, so that no load gives what it gave before.
static inline void forget_polls(Guest *guest) {
    if (!BOARD_FAVOURS_SIZE)
        guest->polls.valid = 0;
}

// Ends the program, as a machine's power-off register does.
void devices_halt(Guest *guest, int32_t exit_code);

// A register's value after a store to some of its bytes.
static inline uint32_t merged(uint32_t old, const Access *access) {
    return (old & ~access->mask) | access->value;
}

// The same two for a 64-bit register, at an offset that is a multiple of 8.
static inline uint32_t half_at(uint64_t value, uint32_t offset) {
    return (uint32_t)(offset & 4 ? value >> 32 : value);
}

static inline uint64_t merged_half(uint64_t old, const Access *access) {
    uint64_t half = merged(half_at(old, access->offset), access);
    return access->offset & 4 ? half << 32 | (uint32_t)old : old >> 32 << 32 | half;
}

// mtime.c: the three registers of a CLINT, each a row of its own. They drive mip themselves. The
// config of mtimecmp may point to its power-on value, a uint64_t.
extern const DeviceModel device_msip, device_mtimecmp, device_mtime;

// signals.c, pins.c and tty.c: what the bus calls to let the bench's own time pass.
void script_update(Guest *guest, Outlook *outlook);
void pins_update(Guest *guest, Outlook *outlook);
void tty_update(Guest *guest, Outlook *outlook);
void pins_settle(Guest *guest); // after any change to what decides the levels
void log_levels(Guest *guest);
void log_output(Guest *guest, SignalKind kind, unsigned index, uint32_t value);
