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
    [FINDING_SINGLE_AS_DOUBLE] =
        {"convert it with fcvt.d.s, or use the instruction or service for singles",
         "it was last written here"},
    [FINDING_DOUBLE_AS_SINGLE] =
        {"convert it with fcvt.s.d, or use the instruction or service for doubles",
         "it was last written here"},
    [FINDING_OUTSIDE_BLOCK] = {"ask for more bytes, or check the index: a word takes 4 of them, "
                               "and a string 1 more than its length",
                               "the block was allocated here"},
    [FINDING_FREED_BLOCK] = {"free a block only when nothing will use it again",
                             "the block was freed here"},
    [FINDING_DOUBLE_FREE] = {"free each block once", "the block was freed here"},
    [FINDING_WILD_FREE] = {"pass the very address that malloc returned",
                           "the block was allocated here"},
    [FINDING_LEAK] = {"free each block when the program has finished with it", NULL},
    [FINDING_UNSAVED_WRITE] = {"save it on the stack with sw first, and load it again before ret",
                               NULL},
    [FINDING_UNSET_READ] = {"only the a registers go into a call, and only a0, sp and the s "
                            "registers are left after it",
                            NULL},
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

static void describe_block(char *text, size_t size, const Finding *finding) {
    uint32_t address = (uint32_t)finding->found, offset = address - (uint32_t)finding->expected;
    const char *bytes = plural(finding->size);
    if (finding->kind == FINDING_DOUBLE_FREE)
        snprintf(text, size, "double free: the block at 0x%08x was freed already", address);
    else if (finding->kind == FINDING_FREED_BLOCK)
        snprintf(text, size, "use after free: 0x%08x is in a block of %u byte%s that was freed",
                 address, finding->size, bytes);
    else if (finding->kind == FINDING_WILD_FREE)
        snprintf(text, size, "invalid free: 0x%08x is not the start of a block from malloc",
                 address);
    else if (finding->kind == FINDING_LEAK)
        snprintf(text, size, "leak: %u byte%s in %u block%s allocated here %s never freed",
                 finding->size, bytes, address, plural(address),
                 finding->size == 1 ? "was" : "were");
    else
        snprintf(text, size, "heap overflow: 0x%08x is at offset %d of a block of %u byte%s",
                 address, (int32_t)offset, finding->size, bytes);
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
    case FINDING_SINGLE_AS_DOUBLE:
        snprintf(text, size, "%s holds a single, and is read as a double", reg);
        break;
    case FINDING_DOUBLE_AS_SINGLE:
        snprintf(text, size, "%s holds a double, and is read as a single", reg);
        break;
    case FINDING_UNSAVED_WRITE:
        snprintf(text, size, "%s is written, but has not been saved", reg);
        break;
    case FINDING_UNSET_READ: snprintf(text, size, "%s is read, but is not set here", reg); break;
    case FINDING_SAVED_REGISTER:
    case FINDING_STACK_POINTER:
    case FINDING_RETURN_LOST:
    case FINDING_RETURN_WILD: describe_return(text, size, finding, program); break;
    default: describe_block(text, size, finding); break;
    }
}

static void diagnose(const Program *program, const Finding *finding) {
    const Wording *wording = &wordings[finding->kind];
    Severity severity = finding->is_advice ? SEVERITY_WARNING : SEVERITY_ERROR;
    char text[MESSAGE_SIZE + 20];
    describe(text, sizeof text, finding, program);
    event_diagnose_at(program, finding->pc,
                      (Diagnostic){severity, .message = text, .help = wording->help});
    if (wording->cause && (finding->kind != FINDING_WILD_FREE || finding->expected))
        event_diagnose_at(program, finding->cause,
                          (Diagnostic){SEVERITY_NOTE, .message = wording->cause});
}

void show_finding(const Guest *guest, const Finding *finding) {
    console_fresh_line();
    if (finding->kind == FINDING_NO_ROOM)
        shell_fail("check needs more RAM to follow this program any further");
    else if (finding->kind == FINDING_TOO_MANY)
        puts("check stopped the program; mend these first");
    else
        diagnose(guest->program, finding);
}

static int check_call(void) {
    Guest *guest = session_guest();
    if (!guest)
        return session_failure();
    return check_begin_call(guest) ? 0 : STATUS_FAILED;
}

// `memory` and `venus` each choose a narrower set of rules, and may be given together.
static int command_check(char *arguments) {
    enum { CHOICE_CALL = CHECK_LIST + 1, CHOICE_MEMORY, CHOICE_VENUS };
    static const char *const choices[] = {"off", "on", "all", "call", "memory", "venus", NULL};
    CheckMode mode = CHECK_STOP;
    unsigned rules = 0;
    if (!*arguments)
        puts("check is on: the program will stop at each finding");
    for (const char *word; (word = shell_word(&arguments));) {
        int choice = shell_choice(word, choices);
        if (choice < 0 || choice == CHOICE_CALL)
            return choice < 0 ? STATUS_FAILED : check_call();
        if (choice == CHOICE_MEMORY || choice == CHOICE_VENUS) {
            rules |= choice == CHOICE_MEMORY ? RULE_BLOCKS : RULE_VENUS;
            choice = CHECK_LIST;
        }
        mode = (CheckMode)choice;
    }
    return check_set_mode(mode, rules ? rules : RULES_USUAL) ? 0 : STATUS_FAILED;
}

SHELL_COMMAND(check) = {"check",
                        "[on|all|call|memory|venus|off]",
                        "stop at, or list, broken conventions and bad uses of memory",
                        command_check,
                        GROUP_RUN,
                        false};
