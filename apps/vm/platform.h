// What the engines know of the machine around the processor: a few constants, and the functions for
// services and devices that apps/machines supplies.
#pragma once

#include "apps/vm/guest.h"

typedef struct Platform {
    uint32_t ticks_per_us; // the rate of mtime
    uint32_t user_floor;   // U-mode faults below this address
    uint32_t first_mip;
    uint8_t first_mcounteren;
    bool handler_takes_ecall; // once mtvec is set, an ecall goes there and not to a service
    bool time_is_mtime;       // otherwise the time CSR is the calendar until mtime has been used
    bool allows_misaligned;   // loads and stores of memory, but not of devices, work at any address
    bool end_exits_with_a0;   // running off the end of the text exits with a0, and not with 0
    bool has_pmp;             // U-mode may use only what pmpcfg and pmpaddr open to it
    uint32_t local_interrupts; // the bits of mie, from 16 up, that exist; devices set them in mip
    // The chip gives the encodings of c.fsdsp to Zcmp. So that they are not run as that, a program
    // with compressed instructions starts with floats off.
    bool has_zcmp;

    // The rest may be NULL.
    // The machine's own CSRs, asked before the standard ones: false if it has none of that number.
    // `operand` is the instruction's rs1 or immediate (0 for the debugger), and `value` is the
    // CSR's new value. write_csr is called only for a CSR that peek_csr knows.
    bool (*peek_csr)(const Guest *guest, uint32_t number, uint32_t operand, uint32_t *value);
    void (*write_csr)(Guest *guest, uint32_t number, uint32_t operand, uint32_t value);
    // After the entry into an M-mode handler, and after mret. Devices are updated after either.
    void (*entered_trap)(Guest *guest, uint32_t mcause);
    void (*left_trap)(Guest *guest);
    // Code that the chip has before any program is loaded. It lies in a region of the map.
    const struct Chunk *rom;
    // For an illegal instruction that the real machine would run: a sentence that says so, or NULL.
    // The run then ends, since the program's own trap handler does not expect it.
    const char *(*left_out)(uint32_t word);
    // Needed if the map has a REGION_UNDER_DEVICES: whether a register is at this address of it.
    bool (*is_device)(const Guest *guest, uint32_t address);
} Platform;

static inline const Platform *platform_of(const Guest *guest) {
    return guest->program->machine->platform;
}

// Services

// Makes guest->services, for a new guest or for a copy of `parent`, which starts with no unread
// input and no open file. False if memory is full.
bool services_create(Guest *guest);
bool services_fork(Guest *child, const Guest *parent);

// Performs the ecall at guest->pc. True if it completed and is to be counted. Either way it may
// have set guest->stop.
bool service_call(Guest *guest);

// For the ecall about to run: true if, whenever x[number_register] has its present value,
// service_call comes down to handler(guest, &guest->x[first_argument]).
typedef struct BoundService {
    bool (*handler)(Guest *guest, const uint32_t *arguments);
    uint8_t number_register, first_argument;
} BoundService;

bool service_bind(Guest *guest, BoundService *bound);

// The registers that the ecall about to run reads and writes: bit n is register n of isa.h.
void service_registers(const Guest *guest, uint64_t *reads, uint64_t *writes);

// Sends the standard output that is buffered.
void services_flush(Guest *guest);

// Devices

// Gives a copy of a guest what it needs of its parent's devices. False if memory is full.
bool devices_fork(Guest *child, const Guest *parent);

// An aligned access of 1, 2 or 4 bytes that lies in no region, with guest->instructions up to date.
// False after guest_raise (no device is there either) or with guest->stop set (try again).
bool device_load(Guest *guest, uint32_t address, unsigned size, uint32_t *value);
bool device_store(Guest *guest, uint32_t address, unsigned size, uint32_t value);

// For a device to call during a load: the register will read the same, and reading it will do
// nothing, for the next DEVICE_SAME_STEPS instructions, unless a device is used in some other way.
// A loop that only polls it then skips the bus.
enum { DEVICE_SAME_STEPS = 256 };
static inline void device_expect_same(Guest *guest) {
    guest->polls.stays = true;
}

// For a device to call when an access may have changed mip or the outlook. Inside an M-mode handler
// no interrupt can be taken, so the update is put off until one can.
static inline void devices_changed(Guest *guest) {
    const Csrs *csr = &guest->csr;
    if (csr->user.enabled ||
        (csr->machine.enabled && (csr->user_mode || csr->machine.status & MSTATUS_MIE)))
        guest->resync = true;
    else
        guest->update_owed = true;
}

// Writes the name of the register at an address, for a message. False if no device is there.
bool device_register_name(const Guest *guest, uint32_t address, char *text, size_t size);

// What the devices expect to happen next.
typedef struct Outlook {
    uint64_t step; // on clock_steps, or CLOCK_NEVER
    uint64_t tick; // on the real clock, or CLOCK_NEVER
    uint8_t live;  // the live inputs (csr.live_inputs) that could raise an interrupt
    bool key;      // so could a key
} Outlook;

// Brings the devices and mip up to date, and fills in the outlook. May set guest->stop.
void devices_update(Guest *guest, Outlook *outlook);

// Whether what the devices do depends on the real clock.
bool devices_follow_clock(const Guest *guest);

// How many instructions may run before the next update.
uint32_t devices_budget(Guest *guest, const Outlook *outlook);

// For wfi: skips to the next event, or sets guest->stop to sleep, or to exit if none can come.
void devices_wait(Guest *guest, const Outlook *outlook);

// mtime at clock_peek, and whether the program has shown that it knows of that register.
uint64_t devices_mtime(const Guest *guest);
bool devices_have_mtime(const Guest *guest);
