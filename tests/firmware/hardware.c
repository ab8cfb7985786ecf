// A firmware of the hardware layer alone, for tests/boards/test_boards.py. It reads one-letter
// commands and answers each with a line.
#include "kernel/board.h"
#include "kernel/console.h"
#include "kernel/cpu.h"
#include "kernel/cpu/hart.h"
#include "kernel/cpu/layout.h"
#include "kernel/peripheral.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const SerialPort *port; // the last to receive anything
static uint8_t ring[256];
static volatile uint8_t ring_in, ring_out;
static bool lost;
static Sandbox sandbox;
static uint32_t kernel_word;

static void receive(const SerialPort *from) {
    while ((uint8_t)(ring_in + 1) != ring_out && from->read(from, &ring[ring_in], 1, &lost)) {
        ring_in++;
        port = from;
    }
    from->listen(from, (uint8_t)(ring_in + 1) != ring_out);
}

void console_interrupt(void) {
    for (const SerialPort *const *from = board.ports; *from; from++)
        receive(*from);
}

static uint8_t get(void) {
    while (ring_in == ring_out) {
        cpu_disable_interrupts();
        console_interrupt();
        if (ring_in == ring_out)
            cpu_idle(CONSOLE_FOREVER);
        cpu_restore_interrupts(true);
    }
    return ring[ring_out++];
}

static uint32_t get_word(void) {
    uint32_t word = 0;
    for (unsigned shift = 0; shift < 32; shift += 8)
        word |= (uint32_t)get() << shift;
    return word;
}

static int put(char character, FILE *file) {
    (void)file;
    for (size_t sent = 0; !sent;) {
        cpu_disable_interrupts();
        sent = port->write(port, (const uint8_t *)&character, 1);
        cpu_restore_interrupts(true);
    }
    return 0;
}

static FILE output = FDEV_SETUP_STREAM(put, NULL, NULL, _FDEV_SETUP_WRITE); // NOLINT
FILE *const stdout = &output;

static void describe(void) {
    printf("board=%s port=%s holds_sender=%d enforced=%d timer_hz=%u blocks=%u memory=%zu\n",
           board.name, port->name, port->holds_sender, sandbox_enforced(), timer_hz(),
           board.flash ? board.flash->block_count : 0, sandbox.size);
}

static void store(void *address) {
    *(volatile uint32_t *)address = 1;
}

static void load(void *address) {
    (void)*(volatile uint32_t *)address;
}

static void attempt(const char *name, void (*access)(void *), const void *address) {
    bool allowed = sandbox_call(&sandbox, access, (void *)address);
    printf("%s=%d ", name, allowed ? 0 : (int)sandbox.cause);
}

static void try_walls(void) {
    Sandbox whole = sandbox;
    sandbox_fit(&sandbox, whole.base + 4096, whole.base + whole.size - 4096);
    attempt("first_word", store, sandbox.base);
    attempt("last_word", store, sandbox.base + sandbox.size - 4);
    attempt("own_stack", store, stack_bottom + 64);
    attempt("read_code", load, rom_start);
    attempt("below", store, sandbox.base - 4);
    attempt("above", store, sandbox.base + sandbox.size);
    attempt("kernel", store, &kernel_word);
    attempt("read_kernel", load, &kernel_word);
    attempt("kernel_stack", store, sandbox_stack_top);
    attempt("write_code", store, rom_start);
    attempt("uart", store, (void *)board.ports[0]->base);
    attempt("timer", store, (void *)board_hart.mtimecmp);
    uint8_t *former = sandbox.base;
    sandbox_fit(&sandbox, whole.base, former);
    attempt("former_range", store, former);
    sandbox = whole;
    printf("kernel_word=%u\n", kernel_word);
}

typedef struct Shared {
    volatile bool preempt;
    uint32_t sum, scrambled;
} Shared;

static intptr_t serve(Sandbox *from, uintptr_t request, uintptr_t a, uintptr_t b, uintptr_t c) {
    (void)from;
    errno = EINVAL;
    return request + a * b + c;
}

// Makes requests across two slices, then waits out a third with rubbish in sp, gp and tp.
static void work(void *argument) {
    Shared *shared = argument;
    errno = ERANGE;
    for (int slice = 0; slice < 2; slice++) {
        for (shared->preempt = false; !shared->preempt;)
            shared->sum = sandbox_request(1, 2, 3, 4);
    }
    shared->preempt = false;
    __asm__ volatile("mv t1, sp; mv t2, tp; li sp, 1; li gp, 2; li tp, 4\n"
                     "1: lbu t0, (%1); beqz t0, 1b\n"
                     "add %0, sp, gp; add %0, %0, tp; mv sp, t1; mv tp, t2"
                     : "=&r"(shared->scrambled)
                     : "r"(&shared->preempt)
                     : "t0", "t1", "t2", "memory");
    shared->sum += errno == ERANGE ? 0 : 100;
}

static void run_slices(void) {
    Shared *shared = (Shared *)sandbox.base;
    sandbox.preempt = &shared->preempt;
    sandbox.serve = serve;
    uint64_t start = timer_now_us();
    bool returned = sandbox_call(&sandbox, work, shared);
    printf("returned=%d sum=%u scrambled=%u us=%llu\n", returned, shared->sum, shared->scrambled,
           timer_now_us() - start);
}

static void spin(void *unused) {
    (void)unused;
    for (;;) {
    }
}

static void run_away(void) {
    bool returned = sandbox_call(&sandbox, spin, NULL);
    printf("returned=%d %s\n", returned, cpu_cause_name(sandbox.cause));
}

static void sleep_us(uint32_t delay) {
    uint64_t start = timer_now_us();
    unsigned wakes = 0;
    for (; timer_now_us() < start + delay; wakes++) {
        cpu_disable_interrupts();
        cpu_idle(start + delay);
        cpu_restore_interrupts(true);
    }
    printf("us=%llu wakes=%u\n", timer_now_us() - start, wakes);
}

// Pretends that the timer has another rate, and has run for a long time.
static void convert_time(uint32_t hz) {
    volatile uint32_t *mtime = (volatile uint32_t *)board_hart.mtime;
    timer_init(hz);
    mtime[1] = get_word();
    uint32_t before = mtime[0];
    uint64_t us = timer_now_us();
    printf("before=%u us=%llu after=%u\n", before, us, mtime[0]);
}

static void echo(uint32_t size) {
    while (size--)
        putchar(get());
    printf("lost=%d\n", lost);
}

// Erases the last block, and writes there what follows from an offset that crosses a page.
static void write_flash(uint32_t size) {
    const Flash *flash = board.flash;
    for (uint32_t i = 0; i < size; i++)
        sandbox.base[i + 1] = get();
    uint32_t block = flash->block_count - 1;
    bool erased = flash->erase(flash, block);
    bool written = flash->program(flash, block * flash->block_size + 252, sandbox.base + 1, size);
    printf("erased=%d written=%d\n", erased, written);
}

static void read_flash(uint32_t size) {
    const Flash *flash = board.flash;
    for (uint32_t i = 0; i < size; i++)
        printf("%02x", flash->bytes[(flash->block_count - 1) * flash->block_size + i]);
    putchar('\n');
}

static void set_pins(uint32_t outputs) {
    uint32_t levels = board_pins(outputs, get_word());
    printf("levels=%u safe=%u leds=%u\n", levels, board.safe_pins, board.led_pins);
}

typedef struct Probe {
    PeripheralAccess access;
    uint64_t lines;
} Probe;

static void probe_peripheral(void *argument) {
    Probe *probe = argument;
    peripheral_access(&probe->access);
    probe->lines = peripheral_interrupts();
}

static void access_peripheral(uint32_t address) {
    Probe *probe = (Probe *)sandbox.base;
    PeripheralAccess *access = &probe->access;
    *access = (PeripheralAccess){.address = address, .size = get_word()};
    access->store = get_word();
    access->value = get_word();
    sandbox_call(&sandbox, probe_peripheral, probe);
    printf("verdict=%u value=%u kept=%u lines=%llu reason=%d\n", access->verdict, access->value,
           access->kept_bits, probe->lines, access->reason != NULL);
}

static uint32_t recurse(uint32_t depth) {
    volatile uint32_t frame[16] = {depth};
    return depth ? recurse(depth - 1) + frame[0] : 0;
}

static void obey(uint8_t command) {
    switch (command) {
    case 'd': describe(); break;
    case 'w': try_walls(); break;
    case 's': run_slices(); break;
    case 'a': run_away(); break;
    case 'z': sleep_us(get_word()); break;
    case 't': convert_time(get_word()); break;
    case 'e': echo(get_word()); break;
    case 'F': write_flash(get_word()); break;
    case 'f': read_flash(get_word()); break;
    case 'p': set_pins(get_word()); break;
    case 'x': access_peripheral(get_word()); break;
    case 'X': peripheral_release(); break;
    case 'r':
        recurse(get_word());
        printf("peak=%zu size=%zu\n", board_stack_peak(), board_stack_size());
        break;
    case 'k': __builtin_trap();
    case 'q': board_power_off(); break;
    default: break;
    }
}

int main(void) {
    uint8_t *start, *end;
    board_free_memory(&start, &end);
    sandbox_fit(&sandbox, start, end);
    for (;;)
        obey(get());
}
