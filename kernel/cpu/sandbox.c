// Enters and leaves the sandbox: opens its memory in PMP, times its slice and serves its requests.
// entry.S does the switch between M-mode and U-mode.
#include "kernel/sandbox.h"

#include "kernel/cpu.h"
#include "kernel/cpu/hart.h"
#include "kernel/cpu/layout.h"
#include "kernel/cpu/riscv.h"
#include "kernel/peripheral.h"

#define OVERDUE_SLICES (5000000 / TIME_SLICE_US)
// What entry.S needs between sandbox_call's frame and the sandbox's part of the stack.
#define KERNEL_HEADROOM 224

bool sandbox_enter(void *argument, void (*function)(void *), uint32_t resume_bits);

static Sandbox *running;
static PmpRange opened;         // the memory that PMP now opens
static uint16_t ignored_slices; // time slices that have ended since it last made a request
static bool enforced, stays_in_machine_mode;

static PmpRange range_of(const void *start, const void *end) {
    return (PmpRange){(uintptr_t)start, (uintptr_t)end};
}

void sandbox_fit(Sandbox *sandbox, uint8_t *start, uint8_t *end) {
    PmpRange range = pmp_fit(&board_hart.pmp, range_of(start, end));
    sandbox->base = (uint8_t *)range.start;
    sandbox->size = range.end - range.start;
}

// Out of line, to keep the table off the stack while the sandbox runs.
__attribute__((noinline)) static void open_memory(PmpRange memory) {
    PmpTable table;
    pmp_plan(&table, &board_hart.pmp, range_of(rom_start, rom_end),
             range_of(stack_bottom, sandbox_stack_top), memory);
    CSR_WRITE(pmpaddr0, table.address[0]);
    CSR_WRITE(pmpaddr1, table.address[1]);
    CSR_WRITE(pmpaddr2, table.address[2]);
    CSR_WRITE(pmpaddr3, table.address[3]);
    CSR_WRITE(pmpaddr4, table.address[4]);
    CSR_WRITE(pmpaddr5, table.address[5]);
    CSR_WRITE(pmpaddr6, table.address[6]);
    CSR_WRITE(pmpaddr7, table.address[7]);
    CSR_WRITE(pmpcfg0, table.config_words[0]);
    CSR_WRITE(pmpcfg1, table.config_words[1]);
    opened = memory;
}

// The kernel's stack grows down towards the sandbox's. The word between them holds STACK_PAINT, and
// any other value means that the two have met.
static void check_stacks_apart(void) {
    if (sandbox_stack_top[0] != STACK_PAINT)
        cpu_panic("stack overflow beside the sandbox", CSR_READ(mepc),
                  (uintptr_t)sandbox_stack_top);
}

static bool run(Sandbox *sandbox, void (*function)(void *), void *argument) {
    running = sandbox;
    ignored_slices = 0;
    timer_arm(TIME_SLICE_US);
    bool returned =
        sandbox_enter(argument, function, MSTATUS_MPIE | (stays_in_machine_mode ? MSTATUS_MPP : 0));
    timer_disarm();
    running = NULL;
    if (!returned) {
        sandbox->cause = CSR_READ(mcause);
        sandbox->pc = CSR_READ(mepc);
        sandbox->value = CSR_READ(mtval);
    }
    return returned;
}

bool sandbox_call(Sandbox *sandbox, void (*function)(void *), void *argument) {
    uintptr_t sp = (uintptr_t)__builtin_frame_address(0);
    if (running || sp < (uintptr_t)sandbox_stack_top + KERNEL_HEADROOM)
        cpu_panic("no stack left for the sandbox", (uintptr_t)__builtin_return_address(0), sp);
    sandbox_stack_top[0] = STACK_PAINT;

    PmpRange memory = range_of(sandbox->base, sandbox->base + sandbox->size);
    if (memory.start != opened.start || memory.end != opened.end)
        open_memory(memory);

    bool were_on = cpu_disable_interrupts();
    bool returned = run(sandbox, function, argument);
    check_stacks_apart();
    cpu_restore_interrupts(were_on);
    return returned;
}

static bool is_writable_and_aligned(uintptr_t address, size_t size) {
    return address % 4 == 0 && sandbox_can_write(running, address, size);
}

static intptr_t serve_peripheral(uintptr_t request, uintptr_t argument) {
    if (request == SANDBOX_PERIPHERAL_ACCESS &&
        is_writable_and_aligned(argument, sizeof(PeripheralAccess)))
        peripheral_serve_access((PeripheralAccess *)argument);
    if (request == SANDBOX_PERIPHERAL_INTERRUPTS &&
        is_writable_and_aligned(argument, sizeof(uint64_t)))
        *(uint64_t *)argument = peripheral_serve_interrupts();
    return 0;
}

// Called by entry.S, and returns to it, with interrupts off.
intptr_t sandbox_serve(uintptr_t request, uintptr_t a, uintptr_t b, uintptr_t c) {
    ignored_slices = 0;
    CSR_SET(mstatus, MSTATUS_MIE);
    intptr_t result = BOARD_HAS_PERIPHERALS && request >= SANDBOX_PERIPHERAL_ACCESS
                          ? serve_peripheral(request, a)
                          : running->serve(running, request, a, b, c);
    CSR_CLEAR(mstatus, MSTATUS_MIE);
    check_stacks_apart();
    return result;
}

bool sandbox_interrupt(bool slice_ended, bool was_inside) {
    if (running && running->preempt)
        *running->preempt = true;
    return !(slice_ended && was_inside && ++ignored_slices > OVERDUE_SLICES);
}

static bool within(PmpRange range, uintptr_t address, size_t size) {
    return address >= range.start && address <= range.end && size <= range.end - address;
}

bool sandbox_can_write(const Sandbox *sandbox, uintptr_t address, size_t size) {
    return within(range_of(sandbox->base, sandbox->base + sandbox->size), address, size) ||
           within(range_of(stack_bottom, sandbox_stack_top), address, size);
}

bool sandbox_can_read(const Sandbox *sandbox, uintptr_t address, size_t size) {
    return sandbox_can_write(sandbox, address, size) ||
           within(range_of(rom_start, rom_end), address, size);
}

// Run in the sandbox at boot, to see whether PMP stops its write to a kernel variable.
static void trespass(void *flag) {
    *(volatile bool *)flag = false;
}

void sandbox_probe(void) {
    Sandbox probe = {.base = ram_end};
    enforced = true;
    if (!sandbox_call(&probe, trespass, &enforced) && probe.cause != CAUSE_STORE_ACCESS) {
        // U-mode could not even fetch the firmware, as has been reported of an FE310.
        enforced = false;
        stays_in_machine_mode = true;
    }
    // QEMU is slow on a page that PMP splits, so nothing stays open until it is needed.
    CSR_WRITE(pmpcfg0, 0);
    CSR_WRITE(pmpcfg1, 0);
    opened = (PmpRange){0, 0};
}

bool sandbox_enforced(void) {
    return enforced;
}
