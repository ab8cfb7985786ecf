// Bytes on their way to the active port. They are gathered first, because a write costs USB and
// virtio the same however short it is.
#pragma once

#include <stddef.h>
#include <stdint.h>

// These block while the port is busy; reception goes on by interrupt meanwhile.
void transmit_byte(uint8_t byte);
void transmit_bytes(const uint8_t *bytes, size_t size);
void transmit_flush(void);
