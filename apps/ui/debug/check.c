// The check command, and its findings in words.
#include "apps/analysis/check/check.h"

#include "apps/ui/debug/show.h"
#include "apps/ui/shell.h"
#include "kernel/console.h"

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

static void describe_return(char *text, size_t size, const Finding *finding,
                            const Program *program) {
    PlaceText function = name_text(program, finding->function);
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

void show_finding(const Guest *guest, const Finding *finding) {
    console_fresh_line();
    if (finding->kind == FINDING_NO_ROOM) {
        shell_fail("check needs more RAM to follow this program any further");
    } else if (finding->kind == FINDING_TOO_MANY) {
        puts("check stopped the program; mend these first");
    } else {
        const Wording *wording = &wordings[finding->kind];
        char text[MESSAGE_SIZE + 20];
        describe(text, sizeof text, finding, guest->program);
        event_diagnose_at(guest->program, finding->pc,
                          (Diagnostic){.message = text, .help = wording->help});
        event_diagnose_at(guest->program, finding->cause,
                          (Diagnostic){SEVERITY_NOTE, .message = wording->cause});
    }
}

static int check_call(void) {
    Guest *guest = session_guest();
    if (!guest)
        return session_failure();
    return check_begin_call(guest) ? 0 : STATUS_FAILED;
}

static int command_check(char *arguments) {
    enum { CHOICE_CALL = CHECK_LIST + 1 };
    static const char *const choices[] = {[CHECK_OFF] = "off",
                                          [CHECK_STOP] = "on",
                                          [CHECK_LIST] = "all",
                                          [CHOICE_CALL] = "call",
                                          NULL};
    int choice = *arguments ? shell_choice(arguments, choices) : CHECK_STOP;
    if (choice == CHOICE_CALL)
        return check_call();
    if (!*arguments)
        puts("check is on: the program will stop at each finding");
    return choice >= 0 && check_set_mode((CheckMode)choice) ? 0 : STATUS_FAILED;
}

SHELL_COMMAND(check) = {
    "check",       "[on|all|call|off]", "stop at, or list all, broken conventions and bad reads",
    command_check, GROUP_RUN,           false};
