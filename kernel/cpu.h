// Interrupts, sleep and the machine timer.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// The timer interrupts this often while the sandbox runs, and ends the guest's time slice.
#define TIME_SLICE_US 10000

// Returns whether interrupts were on, for cpu_restore_interrupts.
bool cpu_disable_interrupts(void);
void cpu_restore_interrupts(bool were_on);

// Call with interrupts off, after finding nothing to do. Sleeps in wfi until an interrupt is
// pending or timer_now_us reaches `deadline_us`. The interrupt is served when they are restored.
void cpu_idle(uint64_t deadline_us);

// On a board without interrupts, looks for input now and then. It is cheap enough to call often.
void cpu_poll(void);

// The instructions that the firmware has run, from minstret, or 0 on the native port.
uint64_t cpu_instructions(void);

// An mcause in words.
const char *cpu_cause_name(uint32_t cause);

// Reports a fault of the kernel on every port, and restarts.
_Noreturn void cpu_panic(const char *what, uint32_t pc, uint32_t address);

uint64_t timer_now_us(void);
uint32_t timer_hz(void);
