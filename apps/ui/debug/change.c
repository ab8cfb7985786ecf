// The commands that change a guest or its program: set, do and edit.
#include "apps/analysis/debug/debugger.h"
#include "apps/analysis/debug/expression.h"
#include "apps/ui/debug/show.h"
#include "apps/ui/shell.h"
#include "apps/vm/fpu.h"
#include "apps/vm/trap.h"
#include "kernel/console.h"

#include <string.h>

typedef enum { TARGET_REGISTER, TARGET_PC, TARGET_CSR, TARGET_MEMORY } TargetKind;

typedef struct Target {
    TargetKind kind;
    uint32_t where;
    unsigned size; // in bytes
    bool real;     // the value is a float or a double
} Target;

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

static bool parse_target(const Guest *guest, char *text, Target *target) {
    SymbolInfo symbol;
    int reg = terms_of(guest->program)->find_register(text, strlen(text));
    int csr = isa_find_csr(text, strlen(text));
    if (reg == REG_ZERO)
        return REFUSE("%s is always 0", text);
    if (reg > 0) {
        target->kind = TARGET_REGISTER;
        target->where = (uint32_t)reg;
        target->real |= reg >= REG_F0;
    } else if (strcmp(text, "pc") == 0) {
        target->kind = TARGET_PC;
    } else if (csr >= 0 && !program_find_symbol(guest->program, text, strlen(text), &symbol)) {
        target->kind = TARGET_CSR;
        target->where = (uint32_t)csr;
    } else {
        target->kind = TARGET_MEMORY;
        return evaluate_address(guest, text + (*text == '*'), &target->where);
    }
    return true;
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

static bool parse_value(const Guest *guest, const Target *target, char *text, uint64_t *bits) {
    uint32_t value;
    if (target->real)
        return parse_real(text, target->size, bits);
    if (!(target->kind == TARGET_PC ? evaluate_code_address(guest, text, &value)
                                    : evaluate(guest, text, &value)))
        return false;
    *bits = value;
    return true;
}

// Whether the change can be made, so that a refused one leaves no step in the history.
static bool can_set(Guest *guest, const Target *target) {
    uint64_t bits;
    uint32_t value;
    if (target->kind == TARGET_CSR)
        return (csr_peek(guest, target->where, &value) && csr_poke(guest, target->where, value)) ||
               REFUSE("that CSR cannot be written");
    if (target->kind != TARGET_MEMORY)
        return true;
    if (!guest_peek(guest, target->where, &bits, target->size)) {
        fail_unmapped(guest, target->where);
        return false;
    }
    return guest_poke(guest, target->where, &bits, target->size) ||
           REFUSE("writing there needs more RAM");
}

static void assign(History *history, Guest *guest, const Target *target, uint64_t bits) {
    switch (target->kind) {
    case TARGET_PC: guest->pc = (uint32_t)bits; break;
    case TARGET_CSR: csr_poke(guest, target->where, (uint32_t)bits); break;
    case TARGET_MEMORY:
        history_save_memory(history, guest, target->where, target->size);
        guest_poke(guest, target->where, &bits, target->size);
        break;
    case TARGET_REGISTER:
        history_save_register(history, guest, target->where);
        if (target->where < REG_F0)
            guest->x[target->where] =
                (uint32_t)terms_signed(terms_of(guest->program), (uint32_t)bits);
        else
            guest->f[target->where - REG_F0] = bits;
        break;
    }
}

static void end_edit(Debugger *debugger, Guest *guest, uint32_t old_pc) {
    history_settle(&debugger->history, guest);
    show_changes(&debugger->history, guest);
    debugger_end_edit(debugger, guest);
    if (guest->pc != old_pc)
        show_position(guest);
}

static int command_set(char *arguments) {
    static const char *const real[] = {"float", NULL};
    char *value = split_value(arguments);
    if (!*value)
        return shell_fail("set what to what? For example: set a0 5, or set *(sp+4) = label");
    Guest *guest;
    Debugger *debugger;
    int status = debugger_open(&guest, &debugger);
    if (status != 0)
        return status;
    Target target = {.real = split_keyword(value, real) == 0, .size = split_width(guest, value)};
    target.real |= target.size == sizeof(double);
    uint64_t bits;
    if (!parse_target(guest, arguments, &target) || !parse_value(guest, &target, value, &bits) ||
        !can_set(guest, &target))
        return STATUS_FAILED;
    uint32_t old_pc = guest->pc;
    debugger_begin_edit(debugger, guest);
    assign(&debugger->history, guest, &target, bits);
    end_edit(debugger, guest, old_pc);
    return 0;
}

// In the sandbox.
static void execute_pending(void *argument) {
    Debugger *debugger = argument;
    guest_execute(debugger->pending.guest, debugger->pending.word);
}

// False if the engine broke. An instruction that waits for input is tried until it has some.
static bool execute(Debugger *debugger, Guest *guest, uint32_t word) {
    Insn insn = isa_decode(word);
    Step step = guest_step_at_pc(guest, &insn);
    history_save_effects(&debugger->history, guest, &step);
    debugger->pending.guest = guest;
    debugger->pending.word = word;
    for (;;) {
        if (!session_call(execute_pending, debugger))
            return false;
        if (guest->stop != STOP_INPUT || console_interrupted())
            return true;
        console_wait(CONSOLE_FOREVER);
    }
}

// A fault in a typed instruction is the user's slip, not the program's end.
static int refuse_fault(Guest *guest) {
    char text[MESSAGE_SIZE];
    guest_explain_fault(guest, text, sizeof text);
    guest->stop = STOP_STEPS;
    return shell_fail("%s", text);
}

static int command_do(char *arguments) {
    if (!*arguments)
        return shell_fail("do what? For example: do addi a0, a0, 1");
    Guest *guest;
    Debugger *debugger;
    int status = debugger_open(&guest, &debugger);
    if (status != 0)
        return status;
    if (!terms_of(guest->program)->native)
        return shell_fail("do takes RISC-V instructions, and this program is not RISC-V");
    uint32_t words[ASM_MAX_EXPANSION], old_pc = guest->pc;
    AsmContext context = instruction_context(guest);
    int count = asm_instruction(&context, arguments, words);
    if (count == 0)
        return STATUS_ASSEMBLY_ERROR;
    debugger_begin_edit(debugger, guest);
    for (int i = 0; i < count && !guest_has_ended(guest); i++)
        if (!execute(debugger, guest, words[i]))
            return session_report(guest, RUN_BROKEN);
    if (guest->stop == STOP_FAULT)
        status = refuse_fault(guest);
    if (guest->stop == STOP_EXIT && guest->ran_off_end) // a jump to pc, which is no endless loop
        guest->stop = STOP_STEPS;
    end_edit(debugger, guest, old_pc);
    if (guest->stop == STOP_EXIT)
        return session_report(guest, RUN_STOPPED);
    guest->stop = STOP_STEPS;
    return status;
}

static int command_edit(char *arguments) {
    const Program *program = session_program();
    if (!program)
        return session_failure();
    char *text = arguments + strcspn(arguments, " \t");
    if (*text)
        *text++ = '\0';
    SourceLine line;
    if (!parse_line(program, arguments, &line))
        return shell_fail("edit which line? For example: edit 12 addi sp, sp, -8");
    if (!*text && show_line(program, line, "")) {
        printf("type `edit %u` and the new text; `edit %u #` empties it\n", line.line, line.line);
        return 0;
    }
    int status = points_across_edit(program, line.line, text);
    if (status == 0)
        show_line(session_current_program(), line, "");
    return status;
}

SHELL_COMMAND(set) = {"set",
                      "REGISTER|*ADDRESS VALUE [WIDTH]",
                      "change a register, pc, a CSR or memory",
                      command_set,
                      GROUP_INSPECT,
                      false};
SHELL_COMMAND(do) = {"do",       "INSTRUCTION", "execute one instruction now",
                     command_do, GROUP_INSPECT, false};
SHELL_COMMAND(edit) = {"edit",       "LINE TEXT",   "replace a line, and assemble again",
                       command_edit, GROUP_PROGRAM, false};
