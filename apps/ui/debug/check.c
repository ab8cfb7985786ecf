// The check command, and its findings in words.
#include "apps/ui/debug/check.h"

#include "apps/analysis/check/checker.h"
#include "apps/analysis/debug/expression.h"
#include "apps/session/session.h"
#include "apps/ui/debug/show.h"
#include "apps/ui/shell.h"
#include "kernel/console.h"
#include "kernel/limits.h"

typedef enum { CHECK_OFF, CHECK_ON, CHECK_ALL, CHECK_CALL } CheckMode;

typedef struct Wording {
    const char *help, *cause;
} Wording;

static const Wording wordings[] = {
    [FINDING_SAVED_REGISTER] = {"a function saves the s registers that it uses on the stack, and "
                                "loads them again before it returns",
                                "it was last changed here"},
    [FINDING_STACK_POINTER] = {"add back to sp exactly what the function subtracted, on every way "
                               "out of it",
                               "sp was last changed here"},
    [FINDING_RETURN_LOST] = {"save ra on the stack before the call, and load it again before ret",
                             "this call overwrote ra"},
    [FINDING_RETURN_WILD] =
        {"load ra from the place where it was saved, and let nothing else write "
         "there",
         "ra was last changed here"},
    [FINDING_TEMPORARY] = {"a call may change every t and a register: keep the value in an s "
                           "register, or on the stack; results come back in a0 and a1",
                           "this is the call"},
    [FINDING_UNWRITTEN_REGISTER] =
        {"give it a value first; real hardware does not start with zeros",
         "the program started here without setting it"},
    [FINDING_UNWRITTEN_STACK] = {"store a value there first, or check the offset",
                                 "this stack space was made here"},
    [FINDING_UNWRITTEN_HEAP] = {"store a value there first: new memory may hold anything",
                                "the memory was allocated here"},
    [FINDING_PAST_HEAP] = {"ask for more bytes, or check the index: a word takes 4 of them",
                           "the heap last grew here"},
    [FINDING_BELOW_SP] =
        {"lower sp before using the space, and raise it only afterwards: a call or "
         "an interrupt overwrites what is below it",
         "sp has had that value since here"},
};

static Checker *checker;
static uint8_t mode;   // CheckMode
static uint8_t status; // of the findings since the guest was last reported on

bool check_stops(void) {
    return mode == CHECK_ON;
}

static bool is_checking(void) {
    return checker && checker->observer.before;
}

void check_forget_past(Guest *guest) {
    if (is_checking())
        checker_begin(checker, guest, true);
}

static void describe_return(char *text, size_t size, const Finding *finding,
                            const Program *program) {
    PlaceText function = name_text(program, checker->frame.entry);
    if (finding->kind == FINDING_RETURN_LOST)
        snprintf(text, size, "%s has lost ra: it returns to itself, not to its caller",
                 function.text);
    else if (finding->kind == FINDING_RETURN_WILD)
        snprintf(text, size, "%s has lost ra: it returns to 0x%08x, not to 0x%08x", function.text,
                 (uint32_t)finding->found, (uint32_t)finding->expected);
    else
        snprintf(text, size,
                 "%s is not restored: %.30s was called with %.24s in it, and returns with %.24s",
                 isa_register_names[finding->reg], function.text,
                 register_text(program, finding->reg, finding->expected).text,
                 register_text(program, finding->reg, finding->found).text);
}

static void describe(char *text, size_t size, const Finding *finding, const Program *program) {
    const char *reg = isa_register_names[finding->reg];
    uint32_t address = (uint32_t)finding->found, limit = (uint32_t)finding->expected;
    switch (finding->kind) {
    case FINDING_TEMPORARY:
        snprintf(text, size, "%s is a temporary, and is read after a call", reg);
        break;
    case FINDING_UNWRITTEN_REGISTER:
        snprintf(text, size, "%s is read, but was never written", reg);
        break;
    case FINDING_UNWRITTEN_STACK:
    case FINDING_UNWRITTEN_HEAP:
        snprintf(text, size, "%s memory at 0x%08x is read, but was never written",
                 finding->kind == FINDING_UNWRITTEN_HEAP ? "heap" : "stack", address);
        break;
    case FINDING_PAST_HEAP:
        snprintf(text, size, "0x%08x is past the end of the heap, 0x%08x", address, limit);
        break;
    case FINDING_BELOW_SP:
        snprintf(text, size, "0x%08x is %u byte%s below sp", address, limit - address,
                 plural(limit - address));
        break;
    default: describe_return(text, size, finding, program); break;
    }
}

static void print_finding(const Finding *finding, const Program *program) {
    char text[MESSAGE_SIZE + 20];
    describe(text, sizeof text, finding, program);
    console_fresh_line();
    shell_diagnose_at(finding->pc, SEVERITY_ERROR, text, wordings[finding->kind].help);
    shell_diagnose_at(finding->cause, SEVERITY_NOTE, wordings[finding->kind].cause, NULL);
    status = STATUS_FAULT;
}

static void stop_checking(Guest *guest) {
    guest_unobserve(guest, &checker->observer);
    buffer_free(guest->arena, &checker->stack);
    buffer_free(guest->arena, &checker->shadow.stack);
    buffer_free(guest->arena, &checker->shadow.heap);
    buffer_free(guest->arena, &checker->shadow.allocations);
    checker->observer.before = NULL;
}

static bool start_checking(Guest *guest) {
    if (is_checking())
        return true;
    if (!terms_of(guest->program)->native)
        return REFUSE("the checks are of RISC-V's conventions, and this program is not RISC-V");
    if (!checker && !(checker = arena_alloc(guest->arena, sizeof *checker)))
        return REFUSE("check needs more RAM than this program leaves");
    checker->deadline = UINT64_MAX;
    checker_begin(checker, guest, guest->instructions != 0);
    guest_observe(guest, &checker->observer);
    return true;
}

static bool start(Guest *guest) {
    status = 0;
    return mode == CHECK_OFF || start_checking(guest);
}

bool check_begin_call(Guest *guest) {
    if (!start_checking(guest))
        return false;
    checker_begin(checker, guest, true);
    checker->frame.returns = true;
    checker->shortened = false;
    return true;
}

// Whether `check all` goes on after a stop. Nothing that follows a lost ra means anything.
static bool goes_on(const Guest *guest, FindingKind kind) {
    checker->wary = true;
    if (checker->deadline == UINT64_MAX)
        checker->deadline = guest->instructions + LIMIT_STEPS_AFTER_FINDING;
    if (kind != FINDING_RETURN_LOST && checker->findings % LIMIT_ERRORS != 0 &&
        guest->instructions < checker->deadline)
        return true;
    checker->deadline = UINT64_MAX;
    console_fresh_line();
    puts("check stopped the program; mend these first");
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
        console_fresh_line();
        shell_fail("check needs more RAM to follow this program any further");
        status = status ? status : STATUS_FAILED;
        return false;
    }
    if (guest->muted)
        return true;
    if (finding.kind != FINDING_NONE)
        print_finding(&finding, guest->program);
    return mode == CHECK_ALL && goes_on(guest, finding.kind);
}

static int stopped(Guest *guest) {
    (void)guest;
    int result = status;
    status = 0;
    return result;
}

static void detach(void) {
    checker = NULL;
}

static void defaults(void) {
    mode = CHECK_OFF;
}

static int command_check(char *arguments) {
    static const char *const modes[] = {"off", "on", "all", "call", NULL};
    int choice = *arguments ? shell_choice(arguments, modes) : CHECK_ON;
    if (choice < 0)
        return STATUS_FAILED;
    if (choice == CHECK_CALL)
        return !session_guest()                    ? session_failure()
               : check_begin_call(session_guest()) ? 0
                                                   : STATUS_FAILED;
    mode = (uint8_t)choice;
    if (!*arguments)
        puts("check is on: the program will stop at each finding");
    Guest *guest = session_current_guest();
    if (guest && mode != CHECK_OFF)
        return start_checking(guest) ? 0 : STATUS_FAILED;
    if (guest && is_checking())
        stop_checking(guest);
    return 0;
}

SHELL_TOOL(check) = {
    .defaults = defaults, .detach = detach, .start = start, .resume = resume, .stopped = stopped};
SHELL_COMMAND(check) = {
    "check",       "[on|all|call|off]", "stop at, or list all, broken conventions and bad reads",
    command_check, GROUP_RUN,           false};
