// The ring of received bytes. The interrupt adds at `head` and the shell takes from `tail`.
//
// When the ring fills, a port that can hold its sender back (USB, an emulator) is no longer read. A
// real UART cannot, so the board sends XOFF at half full, and marks the place if bytes are lost
// anyway. Ctrl-C never waits in the ring: it is noticed at once, and cancels all input before it.
#include "kernel/receive.h"

#include "kernel/board.h"
#include "kernel/console.h"
#include "kernel/cpu.h"
#include "kernel/lib/bytes.h"
#include "kernel/lib/scan.h"
#include "kernel/limits.h"
#include "kernel/link.h"

#include <string.h>

enum { CAPACITY = LIMIT_RECEIVE_BYTES, XON = 0x11, XOFF = 0x13, PATIENCE_MS = 1000 };

static uint8_t ring[CAPACITY];
static volatile uint32_t head, tail; // bytes ever written by the interrupt, and ever read
static volatile uint8_t active_port;

static volatile bool break_pending; // Ctrl-C has come, and receive_take_break has not yet seen it
static volatile bool break_dropped; // there was unread input before it
static volatile uint32_t break_at;  // `head` when it came

static volatile bool holding;  // the ring is full, so the ports that can wait are not being read
static uint32_t held_at_ms;    // when that was first noticed with nothing read since, or 0
static volatile bool dropping; // they are read and their bytes thrown away, to reach a Ctrl-C

static bool sender_paused; // by XOFF
static uint8_t flow_control;

const SerialPort *receive_port(void) {
    return board.ports[active_port];
}

size_t receive_backlog(void) {
    return head - tail;
}

// One place is kept for the mark of a loss.
static size_t room(void) {
    return receive_backlog() < CAPACITY ? CAPACITY - 1 - receive_backlog() : 0;
}

static uint32_t now_ms(void) {
    return (uint32_t)(timer_now_us() / 1000);
}

static void mark_loss(void) {
    if (receive_backlog() < CAPACITY)
        ring[head++ % CAPACITY] = RECEIVE_LOSS;
}

// Ctrl-C cancels the input before it. Keeps what follows the last one, and gives its length.
static size_t keep_after_break(uint8_t *bytes, size_t count) {
    const ByteClass ctrl_c = {LINK_BREAK, 0};
    for (const uint8_t *found;
         (found = scan_for(bytes, bytes + count, ctrl_c, ctrl_c)) < bytes + count;) {
        break_dropped |= found != bytes || head != tail;
        count -= (size_t)(found - bytes) + 1;
        memmove(bytes, found + 1, count);
        break_at = head;
        break_pending = true;
    }
    return count;
}

// Reads straight into the ring; when that is full, into a scrap buffer that is only searched for
// Ctrl-C.
static size_t read_port(const SerialPort *port) {
    uint8_t overflow[16];
    size_t space = MIN_OF(room(), CAPACITY - head % CAPACITY);
    uint8_t *bytes = space ? &ring[head % CAPACITY] : overflow;
    bool lost = false;
    size_t count = port->read(port, bytes, space ? space : sizeof overflow, &lost);
    size_t kept = keep_after_break(bytes, count);
    head += space ? kept : 0;
    if (lost || (!space && kept))
        mark_loss();
    return count;
}

static void listen(bool on) {
    holding = !on;
    for (const SerialPort *const *port = board.ports; *port; port++)
        if ((*port)->holds_sender)
            (*port)->listen(*port, on);
}

static void drain_port(uint8_t index) {
    const SerialPort *port = board.ports[index];
    while (room() || !port->holds_sender || (dropping && !break_pending)) {
        if (read_port(port) == 0)
            return;
        active_port = index;
    }
    listen(false);
}

void console_interrupt(void) {
    for (uint8_t index = 0; board.ports[index]; index++)
        drain_port(index);
    receive_signal_flow();
}

void receive_set_flow(FlowControl flow) {
    flow_control = flow;
}

void receive_signal_flow(void) {
    const SerialPort *port = receive_port();
    size_t threshold = sender_paused ? CAPACITY / 8 : CAPACITY / 2;
    bool in_use = flow_control == FLOW_AUTO ? !port->holds_sender : flow_control == FLOW_ON;
    bool pause = receive_backlog() > threshold && in_use && !link_attached();
    if (pause != sender_paused && port->write(port, (uint8_t[]){pause ? XOFF : XON}, 1))
        sender_paused = pause;
}

// Lets a sender that was held back or paused go on.
static void release_sender(bool drop) {
    bool were_on = cpu_disable_interrupts();
    dropping = drop;
    if (holding)
        listen(true);
    console_interrupt();
    cpu_restore_interrupts(were_on);
}

size_t receive_peek(const uint8_t **bytes) {
    *bytes = &ring[tail % CAPACITY];
    size_t backlog = receive_backlog();
    return break_pending ? 0 : MIN_OF(backlog, CAPACITY - tail % CAPACITY);
}

void receive_skip(size_t count) {
    tail += count;
    dropping = false;
    held_at_ms = 0;
    if (holding ? receive_backlog() <= CAPACITY / 2 : sender_paused)
        release_sender(false);
}

bool receive_take_break(bool *dropped) {
    if (!BOARD_HAS_INTERRUPTS)
        cpu_poll();
    if (!break_pending)
        return false;
    bool were_on = cpu_disable_interrupts();
    *dropped = break_dropped;
    tail = break_at;
    held_at_ms = 0;
    break_pending = break_dropped = false;
    release_sender(false);
    cpu_restore_interrupts(were_on);
    return true;
}

void receive_look_for_break(void) {
    if (!holding)
        return;
    if (held_at_ms == 0)
        held_at_ms = now_ms();
    if (now_ms() - held_at_ms > PATIENCE_MS)
        release_sender(true);
}

void receive_wait(size_t backlog, uint64_t deadline_us) {
    bool were_on = cpu_disable_interrupts();
    if (holding)
        deadline_us = MIN_OF(deadline_us, timer_now_us() + PATIENCE_MS * 100);
    if (receive_backlog() <= backlog && !break_pending)
        cpu_idle(deadline_us);
    cpu_restore_interrupts(were_on);
}
