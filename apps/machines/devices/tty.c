// Standard input and output for UARTs, keyboards and character displays. Keys come at a pace
// counted in instructions, so that a run with piped input repeats exactly. Each waits for the one
// before it to be read, so that none is lost.
#include "apps/machines/devices/device.h"

#include "apps/machines/services/services.h"
#include "apps/vm/journal.h"
#include "apps/vm/port.h"

enum {
    KEY_STEPS = 10000,           // from one key to the next
    IGNORED_KEY_STEPS = 1000000, // the same, if a RARS handler leaves the key unread
    SEND_STEPS = 5,
    LOOKS_FOR_KEY = 3,
    POLLS_SPARED = 16,
    PATIENCE_US = 200000, // for a pipe that is open, and has sent nothing
};

static Tty *tty_of(const Guest *guest) {
    return &bench_of(guest)->tty;
}

// With the guest stopped to wait for a pipe: lets it sleep a moment, or else run on. The wait keeps
// a run with piped input the same each time; its end lets one with an idle pipe run at all.
static bool gives_up_waiting(Guest *guest) {
    Devices *devices = guest->devices;
    if (guest->stop != STOP_INPUT || devices->table->waits_for_keys || guest->csr.clock.by_steps)
        return false;
    guest_note_outside(guest);
    if (!devices->patient_until_us)
        devices->patient_until_us = port_time_us() + PATIENCE_US;
    bool gives_up = tty_of(guest)->idle || port_time_us() >= devices->patient_until_us;
    guest->stop = gives_up ? STOP_NONE : STOP_SLEEP;
    guest->wake_at_us = devices->patient_until_us;
    guest->wake_on_input = true;
    return gives_up;
}

// When a key comes is up to the person. It ends the stretch that a journal covers, so a replay from
// a journal has no keys.
static int32_t poll_key(Guest *guest) {
    if (!(guest->csr.live_inputs & LIVE_PERSON))
        return services_poll_key(guest);
    int32_t key = journal_replays(guest) ? PORT_NO_KEY : services_poll_key(guest);
    if (key == PORT_NO_KEY)
        journal_note_use(guest);
    else
        guest_note_outside(guest);
    return key;
}

static void try_key(Guest *guest) {
    Tty *tty = tty_of(guest);
    if (tty->input_ended)
        return;
    int32_t key = poll_key(guest);
    if (key == PORT_WAIT && gives_up_waiting(guest))
        key = PORT_NO_KEY;
    if (key != PORT_WAIT) {
        tty->idle = key == PORT_NO_KEY;
        guest->devices->patient_until_us = 0;
    }
    if (key >= 0) {
        forget_polls(guest);
        tty->key = (uint8_t)key;
        tty->key_ready = true;
        tty->key_due = clock_steps(guest) + IGNORED_KEY_STEPS;
        if (tty->listening && guest->devices->table->key_came)
            guest->devices->table->key_came(guest);
    } else if (key == PORT_NO_KEY && !guest->csr.waiting) {
        tty->key_due = clock_steps(guest) + KEY_STEPS;
    } else if (key == KEYS_ENDED) {
        tty->input_ended = true;
    }
}

// A RARS handler need not read the key, but would miss one that came while another interrupt waits.
static bool can_take_key(const Guest *guest) {
    const Csrs *csr = &guest->csr;
    return csr->user.enabled & UIP_EXTERNAL ? !csr->held_external : !tty_of(guest)->key_ready;
}

void tty_update(Guest *guest, Outlook *outlook) {
    const Tty *tty = tty_of(guest);
    if (can_take_key(guest) && tty->key_due <= clock_steps(guest))
        try_key(guest);
    if (tty->input_ended)
        return;
    if (tty->key_due > clock_steps(guest))
        expect_step(outlook, tty->key_due);
    else
        outlook->key = can_take_key(guest);
}

void tty_listen(Guest *guest, bool on) {
    Bench *bench = bench_of(guest);
    if (on && !bench->tty.listening) {
        bench->tty.key_due = clock_steps(guest) + KEY_STEPS;
        bench->used |= USES_KEYBOARD;
        bench->eager = true;
    }
    bench->tty.listening = on;
}

// A key comes at every other poll, so that a loop which drains the keyboard ends.
void tty_poll(Guest *guest) {
    Tty *tty = tty_of(guest);
    bench_of(guest)->used |= USES_KEYBOARD;
    if (tty->input_ended && !tty->key_ready) // the engines answer most such polls by themselves
        guest->services->reads_past_end += POLLS_SPARED;
    if (tty->listening)
        return;
    if (tty->found_empty && !tty->key_ready && !(tty->idle && clock_steps(guest) < tty->key_due))
        try_key(guest);
    tty->found_empty = !tty->key_ready;
}

// A program that only wants to send must not be made to wait for input. It is taken to want a key
// once it has looked several times, and sent nothing.
void tty_look(Guest *guest) {
    if (tty_of(guest)->idle_looks == LOOKS_FOR_KEY)
        tty_poll(guest);
    else if (tty_can_send(guest))
        tty_of(guest)->idle_looks++;
    if (tty_of(guest)->idle_looks == LOOKS_FOR_KEY && tty_is_quiet(guest) && tty_can_send(guest))
        device_expect_same(guest);
}

// Some games never poll: they read the data register alone, and compare it with the last key.
uint8_t tty_take(Guest *guest) {
    Tty *tty = tty_of(guest);
    if (!tty->listening && !tty->key_ready && tty->key_due <= clock_steps(guest))
        try_key(guest);
    if (tty->key_ready)
        tty->key_due = clock_steps(guest) + KEY_STEPS;
    tty->key_ready = false;
    tty->idle_looks = 0;
    return tty->key;
}

bool tty_is_quiet(const Guest *guest) {
    const Tty *tty = tty_of(guest);
    return (tty->input_ended || tty->idle) && !tty->key_ready && !tty->listening;
}

bool tty_can_send(const Guest *guest) {
    return tty_of(guest)->sent_due <= clock_steps(guest);
}

void tty_send(Guest *guest, const void *bytes, size_t size) {
    services_put(guest, bytes, size);
    tty_of(guest)->sent_due = clock_steps(guest) + SEND_STEPS;
    tty_of(guest)->idle_looks = 0;
}
