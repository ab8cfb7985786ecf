// What a device gives the bus in devices.c, and what the devices share.
#pragma once

#include "apps/machines/devices/state.h"
#include "apps/machines/services/services.h"
#include "apps/vm/clock.h"

// An access, widened to the word that holds it.
typedef struct Access {
    uint32_t offset; // of the word, from the device's base
    uint32_t mask;   // the bytes concerned
    uint32_t value;  // of a store, in place
} Access;

typedef struct Device {
    uint32_t base, size;
    bool in_segment; // `base` counts from the map's device segment
    uint16_t uses;   // what touching it brings into use
    // The register as it stands. No side effect, and no port.
    uint32_t (*peek)(const Guest *guest, uint32_t offset);
    // May be NULL. What a load does first; it may set guest->stop to try again.
    void (*prepare_load)(Guest *guest, const Access *access);
    void (*store)(Guest *guest, const Access *access);
} Device;

typedef struct DeviceTable {
    const Device *const *devices; // NULL ends the list
    // Lets time pass for the devices in use. Returns whether the external interrupt line is high.
    bool (*update)(Guest *guest, Outlook *outlook);
} DeviceTable;

extern const DeviceTable rars_devices, jim_devices;

static inline Registers *registers_of(const Guest *guest) {
    return &guest->devices->registers;
}

static inline uint32_t merged(uint32_t old, const Access *access) {
    return (old & ~access->mask) | access->value;
}

// A 64-bit register at an offset that is a multiple of 8.
static inline uint32_t half_at(uint64_t value, uint32_t offset) {
    return (uint32_t)(offset & 4 ? value >> 32 : value);
}

static inline uint64_t merged_half(uint64_t old, const Access *access) {
    uint64_t half = merged(half_at(old, access->offset), access);
    return access->offset & 4 ? half << 32 | (uint32_t)old : old >> 32 << 32 | half;
}

// devices.c
void devices_halt(Guest *guest); // ends the program normally
void expect_step(Outlook *outlook, uint64_t step);
void expect_after(const Guest *guest, Outlook *outlook, uint64_t ticks); // from clock_peek
void read_clock(Guest *guest, const Access *access);                     // a prepare_load

// signals.c
void script_update(Guest *guest, Outlook *outlook);
void log_output(Guest *guest, SignalKind kind, uint32_t value);

// mtime.c
extern const Device clint_software, clint_compare, clint_time, jim_time, jim_compare;
void mtime_update(Guest *guest, Outlook *outlook);

// terminal.c
extern const Device rars_keyboard, rars_display, jim_uart;
void terminal_update(Guest *guest, Outlook *outlook);
void terminal_set_key_interrupts(Guest *guest, bool on);

// pins.c
extern const Device rars_gpio, jim_pio;
void pins_update(Guest *guest, Outlook *outlook);
void pins_settle(Guest *guest); // after any change to what decides the levels

// rars.c: a RARS interrupt waits to be taken, and any other of its kind is lost meanwhile.
enum { UTVAL_TIMER_TOOL = 0x10, UTVAL_KEYBOARD = 0x40, UTVAL_DISPLAY = 0x80 };
enum { UTVAL_COUNTER = 0x100, UTVAL_KEYPAD = 0x200, UTVAL_GPIO = 0x400 };
void hold_interrupt(Guest *guest, uint16_t utval);

// digital_lab.c
extern const Device digital_lab;
void digital_lab_update(Guest *guest, Outlook *outlook);
void digital_lab_key_changed(Guest *guest);

// lcd.c
extern const Device jim_lcd;
void lcd_reset(Lcd *lcd);

// jim_timer.c
extern const Device jim_timer;
bool jim_timer_update(Guest *guest, Outlook *outlook); // whether it asks for an interrupt
