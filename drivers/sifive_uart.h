// SiFive's UART.
#pragma once

#include "drivers/serial.h"

void sifive_uart_init(const SerialPort *port, uint32_t clock_hz);
size_t sifive_uart_read(const SerialPort *port, uint8_t *bytes, size_t room, bool *lost);
size_t sifive_uart_write(const SerialPort *port, const uint8_t *bytes, size_t size);
void sifive_uart_listen(const SerialPort *port, bool on);
