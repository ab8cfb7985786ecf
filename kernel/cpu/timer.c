// The machine timer: the time, the end of a time slice, and sleep. Also the instruction counter.
#include "drivers/mmio.h"
#include "kernel/cpu.h"
#include "kernel/cpu/hart.h"
#include "kernel/cpu/riscv.h"

#define US_PER_SECOND 1000000u

static uint32_t rate;
// Microseconds a tick, as a whole part and a 32-bit fraction: reading the time divides nothing.
static uint32_t tick_whole, tick_fraction;

void timer_init(uint32_t hz) {
    rate = hz;
    tick_whole = US_PER_SECOND / hz;
    tick_fraction = (((uint64_t)(US_PER_SECOND % hz) << 32) + hz - 1) / hz;
}

uint32_t timer_hz(void) {
    return rate;
}

static uint64_t read_ticks(void) {
    uint32_t high, low;
    do {
        high = REG32(board_hart.mtime + 4);
        low = REG32(board_hart.mtime);
    } while (high != REG32(board_hart.mtime + 4));
    return (uint64_t)high << 32 | low;
}

uint64_t timer_now_us(void) {
    uint64_t ticks = read_ticks();
    return ticks * tick_whole + (ticks >> 32) * tick_fraction +
           ((ticks & UINT32_MAX) * tick_fraction >> 32);
}

// Interrupts are off, so a half-written deadline does no harm.
void timer_arm(uint32_t delay_us) {
    uint64_t deadline = read_ticks() + (uint64_t)delay_us * rate / US_PER_SECOND + 1;
    if (REG32(board_hart.mtimecmp + 4) != deadline >> 32)
        REG32(board_hart.mtimecmp + 4) = deadline >> 32;
    REG32(board_hart.mtimecmp) = (uint32_t)deadline;
    CSR_SET(mie, MIE_TIMER);
}

void timer_disarm(void) {
    CSR_CLEAR(mie, MIE_TIMER);
}

static uint64_t read_minstret(void) {
    uint32_t high, low;
    do {
        high = CSR_READ(minstreth);
        low = CSR_READ(minstret);
    } while (high != CSR_READ(minstreth));
    return (uint64_t)high << 32 | low;
}

// QEMU's minstret goes on counting during wfi, by however long the host takes.
static uint64_t counted_asleep;

uint64_t cpu_instructions(void) {
    return read_minstret() - counted_asleep;
}

static void wait_for_interrupt(void) {
    counted_asleep -= read_minstret();
    __asm__ volatile("wfi" ::: "memory");
    counted_asleep += read_minstret();
}

// If the kernel is serving the sandbox, the timer is already set for the end of the slice, and is
// changed only for a deadline that comes sooner.
void cpu_idle(uint64_t deadline_us) {
    uint64_t now = timer_now_us();
    if (now >= deadline_us)
        return;
    uint64_t delay = deadline_us - now;
    bool slicing = CSR_READ(mie) & MIE_TIMER;
    if (slicing ? delay < TIME_SLICE_US : deadline_us != UINT64_MAX)
        timer_arm(delay < UINT32_MAX ? delay : UINT32_MAX);
    wait_for_interrupt();
    if (!slicing)
        timer_disarm();
}
