// The checks as a tool of the session: starts the checker, and emits what it finds.
#include "apps/analysis/check/checker.h"
#include "apps/program/terms.h"
#include "apps/session/session.h"

static Checker *checker;
static uint8_t mode; // CheckMode
static uint8_t rules = RULES_USUAL;
static uint8_t status; // that the findings since the last stop give the command

CheckMode check_mode(void) {
    return mode;
}

static bool is_checking(void) {
    return checker && checker->observer.before;
}

void check_forget_past(Guest *guest) {
    if (is_checking())
        checker_begin(checker, guest, true, false);
}

static void stop_checking(Guest *guest) {
    guest_unobserve(guest, &checker->observer);
    if (BOARD_HAS_HEAP_CHECKS)
        venus_detach(checker, guest);
    checker_release(checker, guest->arena);
    checker->observer.before = NULL;
}

static bool start_checking(Guest *guest) {
    if (is_checking())
        return true;
    if (!terms_of(guest->program)->native)
        return !event_fail(
            "the checks are of RISC-V's conventions, and this program is not RISC-V");
    bool midway = guest->instructions != 0;
    if ((!checker && !(checker = arena_alloc(guest->arena, sizeof *checker))) ||
        !checker_begin(checker, guest, midway, !midway && guest->program->entry_is_function))
        return !event_fail("check needs more RAM than this program leaves");
    checker->deadline = UINT64_MAX;
    checker->rules = rules;
    guest_observe(guest, &checker->observer);
    guest->services->keep_freed = true;
    if (BOARD_HAS_HEAP_CHECKS && rules & RULE_VENUS && !venus_attach(checker, guest))
        return !event_fail("check needs more RAM than this program leaves");
    return true;
}

bool check_set_mode(CheckMode wanted, unsigned wanted_rules) {
    Guest *guest = session_current_guest();
    if (!BOARD_HAS_HEAP_CHECKS && wanted_rules != RULES_USUAL)
        return !event_fail("this board has only the usual checks");
    mode = (uint8_t)wanted;
    if (is_checking() && (mode == CHECK_OFF || wanted_rules != rules))
        stop_checking(guest);
    rules = (uint8_t)wanted_rules;
    return !guest || mode == CHECK_OFF || start_checking(guest);
}

bool check_begin_call(Guest *guest) {
    return start_checking(guest) && checker_begin(checker, guest, true, true);
}

static bool start(Guest *guest) {
    status = 0;
    return mode == CHECK_OFF || start_checking(guest);
}

static void emit(const Guest *guest, Finding finding) {
    event_emit(&(Event){EVENT_FINDING, guest, .finding = &finding});
}

// Whether CHECK_LIST goes on after a finding. A broken convention can make a loop endless, and
// nothing that follows a lost ra means anything.
static bool goes_on(const Guest *guest, FindingKind kind) {
    if (checker->deadline == UINT64_MAX)
        checker->deadline = guest->instructions + LIMIT_STEPS_AFTER_FINDING;
    if (kind != FINDING_RETURN_LOST && checker->findings % LIMIT_ERRORS != 0 &&
        guest->instructions < checker->deadline)
        return true;
    checker->deadline = UINT64_MAX;
    emit(guest, (Finding){.kind = FINDING_TOO_MANY});
    return false;
}

static bool resume(Guest *guest) {
    if (!checker || !checker->refused)
        return false;
    Finding finding = checker->finding;
    checker->refused = false;
    checker->finding.kind = FINDING_NONE;
    if (finding.kind == FINDING_NO_ROOM) {
        stop_checking(guest);
        emit(guest, finding);
        status = status ? status : STATUS_FAILED;
        return false;
    }
    if (guest->muted)
        return true;
    if (finding.kind != FINDING_NONE) {
        if (rules == RULES_USUAL || checker->findings <= LIMIT_ERRORS)
            emit(guest, finding);
        status = STATUS_FAULT;
    }
    return mode == CHECK_LIST && (rules != RULES_USUAL || goes_on(guest, finding.kind));
}

static void report_leaks(const Guest *guest) {
    Finding leak;
    for (unsigned i = 0; i < LIMIT_ERRORS && heap_next_leak(&checker->heap, &leak); i++) {
        leak.is_advice = rules != RULES_USUAL;
        emit(guest, leak);
        if (!leak.is_advice)
            status = STATUS_FAULT;
    }
}

static void explain(Guest *guest, StoppedEvent *stopped) {
    if (BOARD_HAS_HEAP_CHECKS && is_checking() && rules & RULE_BLOCKS &&
        stopped->reason == REASON_EXIT)
        report_leaks(guest);
    if (status && stopped->reason == REASON_DONE)
        stopped->reason = REASON_CHECK;
    if (stopped->status == 0)
        stopped->status = status;
    status = 0;
}

static void detach(void) {
    checker = NULL;
}

static void defaults(void) {
    mode = CHECK_OFF;
    rules = RULES_USUAL;
}

const Tool tool_check = {
    .defaults = defaults, .detach = detach, .start = start, .resume = resume, .explain = explain};
