// The models of the RP2350's peripherals, and what they share.
#pragma once

#include "apps/machines/peripherals/block.h"

// The firmware runs a real Pico 2 at this rate, whatever a guest asks of the PLL. So do the models.
enum { RP2350_MHZ = 150 };

enum { RP2350_PINS = 30, FIRST_ADC_PIN = 26 };
enum { IO_BANK0_BASE = 0x40028000, PADS_BANK0_BASE = 0x40038000 };

// The values of a pin's FUNCSEL.
enum { FUNCTION_SPI = 1, FUNCTION_UART, FUNCTION_I2C, FUNCTION_PWM, FUNCTION_SIO };
enum { FUNCTION_UART_AUX = 11 };

extern const Block rp2350_io, rp2350_pads, rp2350_sio, rp2350_timer, rp2350_pwm, rp2350_adc;
extern const Block rp2350_uart, rp2350_spi, rp2350_i2c, rp2350_pio;
extern const Block rp2350_resets, rp2350_clocks, rp2350_xosc, rp2350_pll, rp2350_ticks;
extern const Block rp2350_watchdog, rp2350_usb_control, rp2350_boot_locks;

// The places in the machine's table of the rows whose state other models need.
enum { ROW_RESETS, ROW_PWM, ROW_IO, ROW_PADS, ROW_CONTROLLER };

static inline void *state_of_row(const Guest *guest, unsigned row) {
    return guest->devices->units[row].state;
}

// pins.c: the way from a peripheral, through a pin's function and its pad, to the bench.

// What a peripheral would like its pins to do. Only those with its function follow.
void rp2350_pins_from_sio(Guest *guest, uint32_t outputs, uint32_t levels);
void rp2350_pins_from_pwm(Guest *guest, uint32_t levels);

void rp2350_pins_rewire(Guest *guest); // after a reset of any block

uint32_t rp2350_pins_with(const Guest *guest, unsigned function);
uint32_t rp2350_pins_in(const Guest *guest);               // the levels that the peripherals see
void rp2350_pins_look(Guest *guest, const Access *access); // before a load of those levels

// When the program has ended: gives a note if it tried to use a pin that is cut off from it.
void rp2350_pins_explain(Guest *guest);

// Gives a note unless one of `pins` has the function, without which a real chip does nothing.
void rp2350_pins_expect(Guest *guest, const Access *access, uint32_t pins, unsigned function);

// resets.c: false, after a note, if the block that the access is for is held in reset.
bool rp2350_is_released(Guest *guest, const Access *access);

// rom.c: a few instructions that end where the ROM's entry does, and the registers that they use.
enum { ROM_CODE_BYTES = 40, ROM_CODE = 0x7e00 - ROM_CODE_BYTES, ROM_HELPER = 0x7c00 };
extern const Chunk rp2350_rom_code;
extern const DeviceModel rp2350_rom_helper;

// extensions.c: a Platform.left_out.
const char *hazard3_left_out(uint32_t word);

// interrupts.c: Hazard3's interrupt controller. It has no address: programs reach it through CSRs.
extern const DeviceModel hazard3_controller;
bool hazard3_interrupts(Guest *guest, Outlook *outlook);
const char *hazard3_why_unheard(const Guest *guest, unsigned line); // for devices_explain_wait
bool hazard3_peek_csr(const Guest *guest, uint32_t number, uint32_t operand, uint32_t *value);
void hazard3_write_csr(Guest *guest, uint32_t number, uint32_t operand, uint32_t value);
void hazard3_entered_trap(Guest *guest, uint32_t mcause);
void hazard3_left_trap(Guest *guest);
