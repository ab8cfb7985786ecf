#include "tests/fuzz/board/board.h"

#include "apps/ui/prompt/prompt.h"
#include "kernel/board.h"
#include "kernel/console.h"
#include "kernel/cpu.h"
#include "kernel/frame.h"
#include "kernel/lib/bytes.h"
#include "kernel/sandbox.h"

#include <assert.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { PATIENCE = 6, OUTPUT_PER_STEP = 20000, CLOCK_READS_PER_STEP = 20000, BLOCKS = 16 };

static const char farewell[] = "\x03q\x03\x03"; // leaves the link, a paste, a run or the view
static const uint8_t *script, *script_end;
static const uint8_t *arriving, *arriving_end;
static size_t farewell_sent, busy_steps, output_bytes, clock_reads;
static uint64_t now_us;
static bool interrupts_on = true;
static jmp_buf finished;
static Sandbox *current;
static volatile bool *volatile preempt;
static char last_output[sizeof PROMPT - 1];
static uint8_t disk[BLOCKS][4096];

static void deliver(const void *bytes, size_t size) {
    arriving = bytes;
    arriving_end = arriving + size;
    busy_steps = 0;
    console_interrupt();
}

static void stay_busy(void) {
    if (++busy_steps > PATIENCE && interrupts_on)
        deliver(farewell, 1);
}

static size_t uart_read(const SerialPort *port, uint8_t *bytes, size_t room, bool *lost) {
    (void)port, (void)lost;
    size_t count = arriving ? MIN_OF(room, (size_t)(arriving_end - arriving)) : 0;
    for (size_t i = 0; i < count; i++)
        bytes[i] = *arriving++;
    return count;
}

static size_t uart_write(const SerialPort *port, const uint8_t *bytes, size_t size) {
    (void)port;
    size_t kept = MIN_OF(size, sizeof last_output);
    memmove(last_output, last_output + kept, sizeof last_output - kept);
    memcpy(last_output + sizeof last_output - kept, bytes + size - kept, kept);
    output_bytes += size;
    return size;
}

static bool erase(const Flash *flash, uint32_t block) {
    memset(disk[block], 0xff, flash->block_size);
    return true;
}

static bool program(const Flash *flash, uint32_t offset, const void *bytes, size_t size) {
    assert(offset + size <= flash->block_size * flash->block_count);
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)disk)[offset + i] &= ((const uint8_t *)bytes)[i];
    return true;
}

static const SerialPort uart = {.name = "fuzzer", .read = uart_read, .write = uart_write};
static const Flash flash = {(const uint8_t *)disk, sizeof disk[0], BLOCKS, erase, program};
Board board = {"native", "this machine", (const SerialPort *const[]){&uart, NULL}, .flash = &flash};

void board_free_memory(uint8_t **start, uint8_t **end) {
    static _Alignas(16 << 10) uint8_t memory[BOARD_RAM_KIB << 10];
    *start = memory;
    *end = memory + sizeof memory;
}

size_t board_stack_peak(void) {
    return 0;
}

size_t board_stack_size(void) {
    return 0;
}

uint32_t board_pins(uint32_t outputs, uint32_t levels) {
    return outputs & levels;
}

void board_power_off(void) {
}

bool cpu_disable_interrupts(void) {
    bool were_on = interrupts_on;
    interrupts_on = false;
    return were_on;
}

void cpu_restore_interrupts(bool were_on) {
    interrupts_on = were_on;
    if (were_on && output_bytes > OUTPUT_PER_STEP) {
        output_bytes = 0;
        stay_busy();
    }
}

void cpu_idle(uint64_t deadline_us) {
    now_us = MAX_OF(now_us, MIN_OF(deadline_us, now_us + 1000000));
    if (deadline_us != CONSOLE_FOREVER && ++busy_steps < PATIENCE)
        return; // as if typed: silence comes first
    const uint8_t *line = script;
    while (script < script_end && script - line < 256 && *script != '\n' && *script != FRAME_END)
        script++;
    script += script < script_end;
    if (script != line) {
        deliver(line, (size_t)(script - line));
    } else if (farewell_sent < 4 || memcmp(last_output, PROMPT, sizeof last_output) != 0) {
        assert(farewell_sent < 40 && "the prompt must come back");
        deliver(&farewell[farewell_sent++ % 4], 1);
    } else {
        longjmp(finished, 1);
    }
}

void cpu_poll(void) {
}

uint64_t cpu_instructions(void) {
    return now_us;
}

uint64_t timer_now_us(void) {
    if (++clock_reads % CLOCK_READS_PER_STEP == 0)
        stay_busy();
    return now_us += 10;
}

uint32_t timer_hz(void) {
    return 1000000;
}

void sandbox_fit(Sandbox *sandbox, uint8_t *start, uint8_t *end) {
    sandbox->base = start;
    sandbox->size = (size_t)(end - start);
}

bool sandbox_call(Sandbox *sandbox, void (*function)(void *), void *argument) {
    current = sandbox;
    preempt = sandbox->preempt;
    function(argument);
    preempt = NULL;
    now_us += TIME_SLICE_US;
    stay_busy();
    return true;
}

intptr_t sandbox_request(uintptr_t request, uintptr_t a, uintptr_t b, uintptr_t c) {
    return current->serve(current, request, a, b, c);
}

bool sandbox_can_read(const Sandbox *sandbox, uintptr_t address, size_t size) {
    return sandbox_can_write(sandbox, address, size);
}

// AddressSanitizer is the wall here.
bool sandbox_can_write(const Sandbox *sandbox, uintptr_t address, size_t size) {
    (void)sandbox, (void)address, (void)size;
    return true;
}

bool sandbox_enforced(void) {
    return false;
}

static ssize_t write_console(void *cookie, const char *bytes, size_t size) {
    (void)cookie;
    for (size_t i = 0; i < size; i++)
        console_put(bytes[i]);
    return (ssize_t)size;
}

static void end_slice(int number) {
    (void)number;
    if (preempt)
        *preempt = true;
}

// SIGALRM is libFuzzer's own.
static void power_on(void) {
    stdout = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_console});
    setbuf(stdout, NULL);
    timer_t timer;
    sigaction(SIGURG, &(struct sigaction){.sa_handler = end_slice, .sa_flags = SA_RESTART}, NULL);
    timer_create(CLOCK_MONOTONIC,
                 &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGURG}, &timer);
    timer_settime(timer, 0, &(struct itimerspec){{0, 1000000}, {0, 1000000}}, NULL);
}

void board_play(const uint8_t *bytes, size_t size) {
    if (now_us == 0)
        power_on();
    script = bytes;
    script_end = bytes + size;
    farewell_sent = busy_steps = 0;
    interrupts_on = true;
    if (setjmp(finished) == 0)
        shell_main();
}
