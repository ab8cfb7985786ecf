// Runs a function in U-mode behind PMP. It may execute and read the firmware's code and constants,
// and use one range of RAM and a stack of its own. It cannot touch a global variable or a device.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Sandbox {
    uint8_t *base; // readable, writable and executable; placed by sandbox_fit
    size_t size;
    volatile bool *preempt; // set by the timer when the slice ends, and by a receive interrupt
    // Serves sandbox_request in M-mode with interrupts on. The arguments are untrusted. It has
    // only the stack above the sandbox's part, and cannot use sandbox_call.
    intptr_t (*serve)(struct Sandbox *sandbox, uintptr_t request, uintptr_t a, uintptr_t b,
                      uintptr_t c);
    uint32_t cause, pc, value; // mcause, mepc and mtval, when sandbox_call returns false
} Sandbox;

// Sets base and size to the largest range inside [start, end) that this board's PMP can describe.
void sandbox_fit(Sandbox *sandbox, uint8_t *start, uint8_t *end);

// Calls function(argument). False means that PMP or a trap stopped it, or that it ignored *preempt
// for seconds: a bug in an engine. The function may use every register, and errno.
bool sandbox_call(Sandbox *sandbox, void (*function)(void *), void *argument);

// From inside the sandbox: asks its `serve` function for something.
intptr_t sandbox_request(uintptr_t request, uintptr_t a, uintptr_t b, uintptr_t c);

// Requests from this number up never reach `serve`: the kernel answers them itself.
enum { SANDBOX_PERIPHERAL_ACCESS = 0x100, SANDBOX_PERIPHERAL_INTERRUPTS };

// For `serve`: whether the sandbox itself could write, or read, these bytes.
bool sandbox_can_write(const Sandbox *sandbox, uintptr_t address, size_t size);
bool sandbox_can_read(const Sandbox *sandbox, uintptr_t address, size_t size);

// Whether, at boot, PMP really stopped a U-mode write to the kernel. If not, sandbox_call still
// works, with the engines' own checks as the only wall.
bool sandbox_enforced(void);
