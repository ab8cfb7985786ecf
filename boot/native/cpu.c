// kernel/cpu.h and kernel/sandbox.h for a program that has no interrupts and no PMP.
//
// Nothing can interrupt a WebAssembly module, so both builds look for input instead: when the
// kernel sleeps, and at most once a millisecond when it asks whether Ctrl-C has come. An engine
// ends its own time slices (see BOARD_HAS_INTERRUPTS). The sandbox is a plain call, with no wall
// around it.
#include "kernel/cpu.h"

#include "boot/native/system.h"
#include "kernel/console.h"
#include "kernel/lib/bytes.h"
#include "kernel/sandbox.h"

enum { LOOK_EVERY_US = 1000 };

static bool interrupts_on = true, listening = true, input_ready;
static uint64_t last_look_us, slice_ends_us;
static Sandbox *running;

static size_t port_read(const SerialPort *port, uint8_t *bytes, size_t room, bool *lost) {
    (void)port, (void)lost;
    size_t count = input_ready ? system_read(bytes, room) : 0;
    input_ready = false;
    return count;
}

static size_t port_write(const SerialPort *port, const uint8_t *bytes, size_t size) {
    (void)port;
    return system_write(bytes, size);
}

static void port_listen(const SerialPort *port, bool on) {
    (void)port;
    listening = on;
}

const SerialPort native_port = {"stream", SERIAL_DRIVER(port), .holds_sender = true};

static void end_slice(void) {
    if (running && running->preempt)
        *running->preempt = true;
}

static void look_for_input(uint32_t delay_us) {
    input_ready = system_wait(delay_us, listening);
    last_look_us = timer_now_us();
    if (last_look_us >= slice_ends_us)
        end_slice();
}

bool cpu_disable_interrupts(void) {
    bool were_on = interrupts_on;
    interrupts_on = false;
    return were_on;
}

// Input that was found is "served" here, where a real CPU would take the pending interrupt.
void cpu_restore_interrupts(bool were_on) {
    if (were_on && input_ready && listening) {
        console_interrupt();
        end_slice();
    }
    interrupts_on = were_on;
}

void cpu_poll(void) {
    if (!interrupts_on || timer_now_us() - last_look_us < LOOK_EVERY_US)
        return;
    bool were_on = cpu_disable_interrupts();
    look_for_input(0);
    cpu_restore_interrupts(were_on);
}

void cpu_idle(uint64_t deadline_us) {
    uint64_t now_us = timer_now_us();
    uint64_t delay_us = MIN_OF(MAX_OF(deadline_us, now_us) - now_us, SYSTEM_FOREVER - 1);
    look_for_input(deadline_us == UINT64_MAX ? SYSTEM_FOREVER : (uint32_t)delay_us);
}

uint64_t cpu_instructions(void) {
    return 0;
}

uint64_t timer_now_us(void) {
    static uint64_t boot_us;
    uint64_t now_us = system_now_us();
    if (boot_us == 0)
        boot_us = now_us - 1;
    return now_us - boot_us;
}

uint32_t timer_hz(void) {
    return 1000000;
}

void sandbox_fit(Sandbox *sandbox, uint8_t *start, uint8_t *end) {
    sandbox->base = start;
    sandbox->size = (size_t)(end - start);
}

bool sandbox_call(Sandbox *sandbox, void (*function)(void *), void *argument) {
    running = sandbox;
    slice_ends_us = timer_now_us() + TIME_SLICE_US;
    function(argument);
    running = NULL;
    return true;
}

intptr_t sandbox_request(uintptr_t request, uintptr_t a, uintptr_t b, uintptr_t c) {
    return running->serve(running, request, a, b, c);
}

bool sandbox_can_write(const Sandbox *sandbox, uintptr_t address, size_t size) {
    (void)sandbox, (void)address, (void)size;
    return true;
}

bool sandbox_can_read(const Sandbox *sandbox, uintptr_t address, size_t size) {
    return sandbox_can_write(sandbox, address, size);
}

bool sandbox_enforced(void) {
    return false;
}
