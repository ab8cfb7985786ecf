// Dispatches interrupts, and reports a fault in the kernel itself. entry.S calls both.
#include "kernel/board.h"
#include "kernel/cpu.h"
#include "kernel/cpu/hart.h"
#include "kernel/cpu/layout.h"
#include "kernel/cpu/riscv.h"

#include <stdio.h>

#define REPORT_PATIENCE_US 1000000 // for a port to take another byte

bool cpu_disable_interrupts(void) {
    uint32_t status;
    __asm__ volatile("csrrc %0, mstatus, %1" : "=r"(status) : "K"(MSTATUS_MIE) : "memory");
    return status & MSTATUS_MIE;
}

void cpu_restore_interrupts(bool were_on) {
    if (were_on)
        CSR_SET(mstatus, MSTATUS_MIE);
}

// Returns false to abandon a sandbox that has ignored the end of its slice for too long.
bool trap_interrupt(bool from_sandbox) {
    bool slice_ended = CSR_READ(mcause) == CAUSE_TIMER_INTERRUPT;
    if (slice_ended)
        timer_arm(TIME_SLICE_US);
    else
        board_interrupt();
    if (stack_top[0] != STACK_PAINT)
        cpu_panic("stack overflow in an interrupt", CSR_READ(mepc), (uintptr_t)stack_top);
    return sandbox_interrupt(slice_ended, from_sandbox);
}

const char *cpu_cause_name(uint32_t cause) {
    static const char *const names[] = {
        "misaligned jump", "fetch access fault", "illegal instruction", "breakpoint",
        "misaligned load", "load access fault",  "misaligned store",    "store access fault",
    };
    if (cause == CAUSE_TIMER_INTERRUPT)
        return "time slice ignored";
    return cause < sizeof names / sizeof *names ? names[cause] : "stray ecall";
}

// Writes straight to the port, because the console's own state may be what is broken.
static void report(const SerialPort *port, const char *text, size_t size) {
    uint64_t progress_us = timer_now_us();
    for (size_t sent = 0; sent < size && timer_now_us() - progress_us < REPORT_PATIENCE_US;) {
        size_t count = port->write(port, (const uint8_t *)text + sent, size - sent);
        sent += count;
        if (count != 0)
            progress_us = timer_now_us();
    }
}

_Noreturn void cpu_panic(const char *what, uint32_t pc, uint32_t address) {
    char text[128];
    cpu_disable_interrupts();
    int size = sprintf(text, "\r\nrvbox: kernel fault: %.40s at pc 0x%08x, ", what, pc);
    // Hazard3's mtval is always 0, so that value says nothing.
    size += sprintf(text + size,
                    address ? "address 0x%08x; restarting\r\n" : "address unknown; restarting\r\n",
                    address);
    for (const SerialPort *const *port = board.ports; port && *port; port++)
        report(*port, text, size);
    // The restart resets the UARTs, which are still sending.
    for (uint64_t sent = timer_now_us() + TIME_SLICE_US; timer_now_us() < sent;) {
    }
    _start();
}

_Noreturn void trap_kernel_fault(uintptr_t sp) {
    bool overflowed = sp < (uintptr_t)stack_bottom;
    cpu_panic(overflowed ? "stack overflow" : cpu_cause_name(CSR_READ(mcause)), CSR_READ(mepc),
              CSR_READ(mtval));
}
