// The devices of the rars machine, and the way that RARS interrupts a program.
#pragma once

#include "apps/machines/devices/device.h"

extern const DeviceTable rars_devices;
extern const DeviceModel rars_keyboard, rars_display, rars_digital_lab, rars_gpio;

// What a RARS handler finds in utval.
enum {
    UTVAL_TIMER_TOOL = 0x10,
    UTVAL_KEYBOARD = 0x40,
    UTVAL_DISPLAY = 0x80,
    UTVAL_COUNTER = 0x100,
    UTVAL_KEYPAD = 0x200,
    UTVAL_GPIO = 0x400,
};

// The lines that make M-mode's external interrupt.
enum { LINE_KEYBOARD, LINE_DISPLAY, LINE_KEYPAD, LINE_GPIO };

// A RARS interrupt waits to be taken, and any other of its kind is lost meanwhile.
void rars_interrupt(Guest *guest, uint16_t utval);

void digital_lab_key_changed(Guest *guest);
