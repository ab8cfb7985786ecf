// What the native port needs from the system under it. posix.c and wasm.c each provide it.
#pragma once

#include "drivers/serial.h"

#define SYSTEM_FOREVER UINT32_MAX

// One line for `info`.
extern const char system_description[];

// A steady clock, from any starting point.
uint64_t system_now_us(void);

// Sleeps for up to `delay_us`, and says whether input is ready. With `for_input`, input ends the
// sleep. A delay of 0 only looks.
bool system_wait(uint32_t delay_us, bool for_input);

// Takes input that system_wait has found ready.
size_t system_read(uint8_t *bytes, size_t room);

// Gives the number of bytes that were taken.
size_t system_write(const uint8_t *bytes, size_t size);

// The port's entry, in board.c. `disk` is NATIVE_DISK_BYTES of memory to keep files in, or NULL.
#define NATIVE_DISK_BYTES (32u << 20)
void native_boot(uint8_t *disk);

// The one serial port, in cpu.c.
extern const SerialPort native_port;
