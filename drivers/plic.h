// The platform-level interrupt controller, for hart 0 in M-mode.
#pragma once

#include <stdint.h>

// Turns off sources 1 to `last_source`, whatever a boot loader left.
void plic_init(uintptr_t base, unsigned last_source);
void plic_enable(uintptr_t base, unsigned source);

// Claims one pending source, if there is any, and completes it after calling `handler`.
void plic_serve(uintptr_t base, void (*handler)(void));
