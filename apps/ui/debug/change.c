// The commands that change a guest: set and do.
#include "apps/analysis/debug/points.h"
#include "apps/ui/debug/arguments.h"
#include "apps/ui/debug/show.h"
#include "apps/vm/fpu.h"

#include <string.h>

// Cuts the text at its "=", or else after its first word, and gives the rest.
static char *split_value(char *text) {
    char *equals = strchr(text, '=');
    bool assigns = equals && equals > text && equals[1] != '=' && !strchr("<>!'", equals[-1]);
    char *cut = assigns ? equals : text + strcspn(text, " \t");
    char *value = *cut ? cut + 1 + strspn(cut + 1, " \t") : cut;
    while (cut > text && strchr(" \t", cut[-1]))
        cut--;
    *cut = '\0';
    return value;
}

static bool parse_real(const char *text, unsigned size, uint64_t *bits) {
    uint32_t single;
    if (size == sizeof(double) ? fpu_parse_double(text, strlen(text), bits)
                               : fpu_parse_single(text, strlen(text), &single)) {
        *bits = size == sizeof(double) ? *bits : single | ~0ull << 32;
        return true;
    }
    return REFUSE("expected a number such as 1.5, not '%s'", text);
}

static bool parse_value(const Guest *guest, Place place, char *text, uint64_t *bits) {
    uint32_t value = 0;
    bool valid = place.kind == PLACE_PC ? parse_code_address(guest, text, &value)
                                        : expression_evaluate(guest, text, &value);
    *bits = value;
    return valid;
}

static void show_edit(const Guest *guest, uint32_t old_pc) {
    show_changes(guest);
    if (guest->pc != old_pc)
        show_position(guest);
}

static int command_set(char *arguments) {
    static const char *const real[] = {"float", NULL};
    char *value = split_value(arguments);
    if (!*value)
        return shell_fail("set what to what? For example: set a0 5, or set *(sp+4) = label");
    const Guest *guest = session_guest();
    if (!guest)
        return session_failure();
    bool is_real = split_keyword(value, real) == 0;
    unsigned size = split_width(guest, value);
    Place place;
    uint64_t bits;
    if (!parse_place(guest, arguments, size, &place))
        return STATUS_FAILED;
    if (place.kind == PLACE_REGISTER && place.where == REG_ZERO)
        return shell_fail("%s is always 0", arguments);
    is_real |= size == sizeof(double) || (place.kind == PLACE_REGISTER && place.where >= REG_F0);
    if (!(is_real ? parse_real(value, size, &bits) : parse_value(guest, place, value, &bits)))
        return STATUS_FAILED;
    uint32_t old_pc = guest->pc;
    DebugError error = debug_set(place, bits);
    if (!error)
        show_edit(guest, old_pc);
    return error == DEBUG_UNMAPPED ? fail_unmapped(guest, place.where) : debug_fail(error);
}

// A fault in a typed instruction is the user's slip, not the program's end.
static int refuse_fault(const Guest *guest) {
    char text[MESSAGE_SIZE];
    guest_explain_fault(guest, text, sizeof text);
    return shell_fail("%s", text);
}

static int command_do(char *arguments) {
    if (!*arguments)
        return shell_fail("do what? For example: do addi a0, a0, 1");
    Guest *guest = session_guest();
    if (!guest)
        return session_failure();
    if (!terms_of(guest->program)->native)
        return shell_fail("do takes RISC-V instructions, and this program is not RISC-V");
    uint32_t words[ASM_MAX_EXPANSION], old_pc = guest->pc;
    AsmContext context = instruction_context(guest);
    int count = asm_instruction(&context, arguments, words);
    if (count == 0)
        return STATUS_ASSEMBLY_ERROR;
    RunResult run;
    bool faulted;
    DebugError error = debug_execute(words, (unsigned)count, &run, &faulted);
    if (error || run == RUN_BROKEN)
        return error ? debug_fail(error) : shell_report(guest, run);
    int status = faulted ? refuse_fault(guest) : 0;
    show_edit(guest, old_pc);
    return guest->stop == STOP_EXIT ? shell_report(guest, run) : status;
}

SHELL_COMMAND(set) = {"set",
                      "REGISTER|*ADDRESS VALUE [WIDTH]",
                      "change a register, pc, a CSR or memory",
                      command_set,
                      GROUP_INSPECT,
                      false};
SHELL_COMMAND(do) = {"do",       "INSTRUCTION", "execute one instruction now",
                     command_do, GROUP_INSPECT, false};
