// The 16550 UART.
#pragma once

#include "drivers/serial.h"

void ns16550_init(const SerialPort *port, uint32_t clock_hz);
size_t ns16550_read(const SerialPort *port, uint8_t *bytes, size_t room, bool *lost);
size_t ns16550_write(const SerialPort *port, const uint8_t *bytes, size_t size);
void ns16550_listen(const SerialPort *port, bool on);
