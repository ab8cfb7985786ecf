// Calls one function as a caller would, and tells the host where it broke the calling convention.
#include "apps/analysis/check/check.h"
#include "apps/ui/host/attempt.h"
#include "apps/ui/host/probe.h"
#include "apps/ui/shell.h"
#include "kernel/lib/numbers.h"

#include <string.h>

// No memory map has anything here, so returning stops the guest with a fetch fault.
#define RETURN_ADDRESS 0xca11ed00u

// Bit n is xn, or fn.
#define TEMPORARIES 0xf00000e0u // t0 to t6
#define SAVED 0x0ffc0300u       // s0 to s11, and fs0 to fs11
#define POINTERS 0x0000001cu    // sp, gp and tp

enum { FRAME_WORDS = 4 }; // of the caller's stack, just above sp

typedef struct Caller {
    uint64_t given; // bit n: the case has set register n, which then gets no marker
    uint32_t x[32];
    uint32_t frame[FRAME_WORDS];
} Caller;

// The junk that a register starts with. It is an odd address where no map has anything, so using
// the register before setting it faults at once, and any change to it is easy to see.
static uint32_t marker(unsigned index) {
    return 0xbad00001u + 0x100 * index;
}

static uint64_t float_marker(unsigned index) {
    return (uint64_t)marker(index) << 32 | marker(REG_F0 + index);
}

static bool is_marked_float(const Caller *caller, unsigned index) {
    return (SAVED & ~(uint32_t)(caller->given >> REG_F0)) >> index & 1;
}

static bool enter(Guest *guest, uint32_t function, Caller *caller) {
    for (unsigned i = 0; i < 32; i++) {
        if (((TEMPORARIES | SAVED) & ~(uint32_t)caller->given) >> i & 1)
            guest->x[i] = marker(i);
        if (is_marked_float(caller, i))
            guest->f[i] = float_marker(i);
    }
    for (unsigned i = 0; i < FRAME_WORDS; i++)
        caller->frame[i] = marker(REG_COUNT + i);
    guest->x[REG_SP] = (guest->x[REG_SP] & ~15u) - sizeof caller->frame;
    guest->x[REG_RA] = RETURN_ADDRESS;
    guest->pc = function;
    memcpy(caller->x, guest->x, sizeof caller->x);
    return guest_poke(guest, guest->x[REG_SP], caller->frame, sizeof caller->frame);
}

static void report_changed(unsigned number) {
    char name[24];
    snprintf(name, sizeof name, "call.changed.%.4s", isa_register_names[number]);
    shell_value(name, "1");
}

static void report_return(const Guest *guest, const Caller *caller) {
    shell_value("call.returned", "1");
    for (unsigned i = 0; i < 32; i++) {
        if ((SAVED | POINTERS) >> i & 1 && guest->x[i] != caller->x[i])
            report_changed(i);
        if (is_marked_float(caller, i) && guest->f[i] != float_marker(i))
            report_changed(REG_F0 + i);
    }
    uint32_t frame[FRAME_WORDS];
    if (guest_peek(guest, caller->x[REG_SP], frame, sizeof frame) &&
        memcmp(frame, caller->frame, sizeof frame) != 0)
        shell_value("call.overwrote_caller", "1");
}

static bool has_returned(const Guest *guest) {
    return guest->stop == STOP_FAULT && guest->fault.cause == CAUSE_FETCH_ACCESS &&
           guest->fault.value == RETURN_ADDRESS;
}

static int command_invoke(char *arguments) {
    Guest *guest = session_guest();
    if (!guest)
        return session_failure();
    uint32_t function;
    Caller caller;
    if (!number_from_word(shell_word(&arguments), &caller.given))
        return shell_fail("invoke takes the set of given registers, and a label");
    if (!probe_evaluate(guest, arguments, &function))
        return STATUS_ASSEMBLY_ERROR;
    if (!enter(guest, function, &caller))
        return shell_fail("there is no room for the caller's stack");
    if (check_mode() == CHECK_STOP && !check_begin_call(guest))
        return STATUS_FAILED;
    RunResult result = attempt_run(guest);
    if (result != RUN_BROKEN && has_returned(guest)) {
        result = RUN_STOPPED;
        guest->stop = STOP_EXIT;
        report_return(guest, &caller);
    }
    return attempt_report(guest, result);
}

SHELL_COMMAND(invoke) = {"invoke",       "GIVEN LABEL", "call a function for the host",
                         command_invoke, GROUP_HOST,    false};
