// Device registers.
#pragma once

#include <stdint.h>

#define REG8(address) (*(volatile uint8_t *)(uintptr_t)(address))
#define REG16(address) (*(volatile uint16_t *)(uintptr_t)(address))
#define REG32(address) (*(volatile uint32_t *)(uintptr_t)(address))

// Orders memory that a device reads or writes against its registers.
static inline void mmio_fence(void) {
    __asm__ volatile("fence" ::: "memory");
}

static inline void mmio_wait_for(uintptr_t address, uint32_t bits) {
    while ((REG32(address) & bits) != bits) {
    }
}
