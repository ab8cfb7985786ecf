// This machine as one more board, so that a fuzzer can drive the whole firmware through its UART.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Boots the shell and sends it these bytes, a line or a frame at a time, with Ctrl-C whenever it
// stays busy. Returns once the shell waits at its prompt again.
void board_play(const uint8_t *bytes, size_t size);
