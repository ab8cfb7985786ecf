// Port 1 of a virtio console (virtio 1.0, memory-mapped). Port 0 would need no control queue, but
// QEMU drops its output when the reader is slow. There can be one such device.
#pragma once

#include "drivers/serial.h"

// False if no console is at port->base.
bool virtio_console_init(const SerialPort *port);
void virtio_console_acknowledge(const SerialPort *port);

size_t virtio_console_read(const SerialPort *port, uint8_t *bytes, size_t room, bool *lost);
size_t virtio_console_write(const SerialPort *port, const uint8_t *bytes, size_t size);
void virtio_console_listen(const SerialPort *port, bool on);
