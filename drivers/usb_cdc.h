// A USB serial port (CDC ACM), which Linux, macOS and Windows 10 drive without installing anything.
// It works through drivers/rp2_usb.h.
#pragma once

#include "drivers/serial.h"

// Call before the controller is started. `id` becomes the serial number, by which a computer tells
// two boards apart. `reboot` serves `picotool -f`, and must leave a few milliseconds for the
// answer.
void usb_cdc_init(uint64_t id, void (*reboot)(bool to_boot_loader));

// Answers the host's requests. Call it on the controller's interrupt.
void usb_cdc_serve(void);

size_t usb_cdc_read(const SerialPort *port, uint8_t *bytes, size_t room, bool *lost);
size_t usb_cdc_write(const SerialPort *port, const uint8_t *bytes, size_t size);
void usb_cdc_listen(const SerialPort *port, bool on);
