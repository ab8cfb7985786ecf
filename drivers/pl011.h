// Arm's PL011 UART.
#pragma once

#include "drivers/serial.h"

void pl011_init(const SerialPort *port, uint32_t clock_hz);
size_t pl011_read(const SerialPort *port, uint8_t *bytes, size_t room, bool *lost);
size_t pl011_write(const SerialPort *port, const uint8_t *bytes, size_t size);
void pl011_listen(const SerialPort *port, bool on);
