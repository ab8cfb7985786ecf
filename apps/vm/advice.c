// Guesses at the mistake behind a fault, from the registers and the program's text. A plain run
// keeps no record of the path that it took, so each guess looks for a pattern that a right program
// lacks.
#include "apps/vm/advice.h"

#include "apps/vm/memory.h"
#include "kernel/lib/bytes.h"

// No search of the text goes further than this many bytes.
enum { FARTHEST = 1 << 20 };
enum { EPILOGUE_BYTES = 64, EXIT_SERVICE = 10, EXIT_WITH_CODE_SERVICE = 93 };

static bool is_in_text(const Guest *guest, uint32_t address) {
    return address - guest->program->map->text < guest->program->text.size;
}

static bool is_return(const Insn *insn) {
    return insn->op == OP_JALR && insn->rd == REG_ZERO && insn->rs1 == REG_RA;
}

static bool is_plain_jump(const Insn *insn) {
    return insn->op == OP_JAL && insn->rd == REG_ZERO;
}

// Whether a value is the first word of some variable, give or take an offset that was added to it.
static bool is_contents_of_variable(const Guest *guest, uint32_t value) {
    const Symbol *cursor = NULL;
    uint32_t word;
    for (SymbolInfo symbol; program_next_symbol(guest->program, &cursor, &symbol);)
        if (symbol.kind == SYMBOL_LABEL && !is_in_text(guest, symbol.value) &&
            guest_peek(guest, symbol.value, &word, sizeof word) && value - word < 64)
            return true;
    return false;
}

const char *advice_on_address(const Guest *guest, uint32_t address) {
    if (is_small_number(address))
        return "the register holds a small number, not an address; la loads a label's address";
    if (is_contents_of_variable(guest, address))
        return "this is the value stored at a label, which lw loads; la loads the label's address";
    return NULL;
}

const char *advice_on_protection(const Guest *guest) {
    return platform_of(guest)->has_pmp ? "pmpcfg0 and pmpaddr0 must open memory to U-mode, and a "
                                         "locked entry binds M-mode too"
                                       : NULL;
}

// Whether the instruction at pc is `li a7, 10` or `li a7, 93`, and an ecall follows.
static bool begins_exit(const Guest *guest, const Insn *insn, uint32_t pc) {
    return insn->op == OP_ADDI && insn->rd == REG_A7 && insn->rs1 == REG_ZERO &&
           (insn->imm == EXIT_SERVICE || insn->imm == EXIT_WITH_CODE_SERVICE) &&
           guest_instruction_at(guest, pc + insn->size).op == OP_ECALL;
}

// Where the code that holds `pc` starts: after the last exit before it, or else at the entry.
static uint32_t start_of_code(const Guest *guest, uint32_t pc) {
    uint32_t start =
        guest->program->entry <= pc ? guest->program->entry : guest->program->map->text;
    Insn insn;
    for (uint32_t at = start; at < pc && pc - at < FARTHEST; at += insn.size) {
        insn = guest_instruction_at(guest, at);
        if (begins_exit(guest, &insn, at))
            start = at + insn.size + 4;
    }
    return start;
}

static bool has_label(const Guest *guest, uint32_t address) {
    SymbolInfo label;
    return program_label_at(guest->program, address, &label) && label.value == address;
}

// Whether the code that returns at `pc` was entered by a jump that was meant as a call. Either the
// jump comes from the other side of an exit, or only a return could reach the line after it.
static bool was_jumped_to(const Guest *guest, uint32_t pc) {
    const Program *program = guest->program;
    uint32_t start = start_of_code(guest, pc), text = program->map->text;
    Insn insn;
    for (uint32_t at = text; is_in_text(guest, at) && at - text < FARTHEST; at += insn.size) {
        insn = guest_instruction_at(guest, at);
        uint32_t target = at + (uint32_t)insn.imm, after = at + insn.size;
        if ((!is_plain_jump(&insn) && insn.kind != CLASS_BRANCH) || target < start || target > pc)
            continue;
        bool from_outside =
            start != program->entry && (at < start || (at > pc && program->entry > pc));
        bool strands = is_plain_jump(&insn) && is_in_text(guest, after) && !has_label(guest, after);
        if (from_outside || strands)
            return true;
    }
    return false;
}

// Whether a return follows a load of ra, in code that some jal calls. An ra of 0 then came from the
// wrong place on the stack.
static bool is_in_called_function(const Guest *guest, uint32_t pc) {
    uint32_t text = guest->program->map->text, start = start_of_code(guest, pc), called = 0;
    bool loads_ra = false;
    for (uint32_t at = pc - 4; is_in_text(guest, at) && pc - at <= EPILOGUE_BYTES; at -= 4)
        loads_ra |= guest_instruction_at(guest, at).op == OP_LW &&
                    guest_instruction_at(guest, at).rd == REG_RA;
    Insn insn;
    for (uint32_t at = text; loads_ra && is_in_text(guest, at) && at - text < FARTHEST;
         at += insn.size) {
        insn = guest_instruction_at(guest, at);
        uint32_t target = at + (uint32_t)insn.imm;
        if (insn.op == OP_JALR && guest_instruction_at(guest, at - 4).op == OP_AUIPC) // `call`
            target += (uint32_t)guest_instruction_at(guest, at - 4).imm - 4;
        called += insn.kind == CLASS_JUMP && insn.rd == REG_RA && target >= start && target <= pc;
    }
    return called != 0;
}

// For a return with ra still 0.
static const char *advice_on_first_return(const Guest *guest, uint32_t pc) {
    const Program *program = guest->program;
    SymbolInfo main;
    if (program_find_symbol(program, "main", 4, &main) && program->entry <= pc && pc < main.value)
        return "the program started at its first instruction, above main: add .globl main, or move "
               "main to the top";
    if (was_jumped_to(guest, pc))
        return "j and branches do not set ra, so there is nowhere to return to: call a function "
               "with jal";
    return "nothing called this code, so ra is 0: end the program with li a7, 10 and ecall";
}

uint32_t advice_find_jump_to(const Guest *guest, uint32_t target) {
    uint32_t text = guest->program->map->text, found = target;
    if (is_in_text(guest, target))
        return target;
    Insn insn;
    for (uint32_t at = text; is_in_text(guest, at) && at - text < FARTHEST; at += insn.size) {
        insn = guest_instruction_at(guest, at);
        if ((insn.op != OP_JAL && insn.kind != CLASS_BRANCH) || at + (uint32_t)insn.imm != target)
            continue;
        if (found != target)
            return target;
        found = at;
    }
    return found;
}

const char *advice_on_illegal(const Guest *guest) {
    const Program *program = guest->program;
    uint16_t now;
    bool is_changed = is_in_text(guest, guest->pc) && is_in_text(guest, guest->pc + 1) &&
                      guest_peek(guest, guest->pc, &now, sizeof now) &&
                      now != get_le16(program->text.bytes + (guest->pc - program->map->text));
    return is_changed
               ? "a store has overwritten this instruction: watch its address to find which"
               : "the program may have run into data: put that after .data, or jump around it";
}

const char *advice_on_jump(const Guest *guest, uint32_t pc, uint32_t target) {
    Insn jump = guest_instruction_at(guest, pc);
    if (jump.op != OP_JALR)
        return NULL;
    if (!is_return(&jump))
        return is_small_number(target) ? advice_on_address(guest, target) : NULL;
    return target == 0 && !is_in_called_function(guest, pc)
               ? advice_on_first_return(guest, pc)
               : "ra was overwritten, or restored from the wrong place";
}

// A function that makes a call without saving ra returns to the line after that call, again and
// again. That is so if pc lies between there and a ret, with nothing on the way that sets ra.
const char *guest_advise_on_loop(const Guest *guest) {
    uint32_t link = guest->x[REG_RA];
    Insn insn = guest_instruction_at(guest, link - 4);
    if (insn.kind != CLASS_JUMP || insn.rd != REG_RA || guest->pc - link >= FARTHEST)
        return NULL;
    for (uint32_t at = link; is_in_text(guest, at) && at - link < FARTHEST; at += insn.size) {
        insn = guest_instruction_at(guest, at);
        if (insn.rd == REG_RA || is_plain_jump(&insn) || begins_exit(guest, &insn, at))
            return NULL;
        if (is_return(&insn))
            return at < guest->pc ? NULL
                                  : "ret goes back to the line after the last call, which "
                                    "overwrote ra: a function that calls must save ra on the "
                                    "stack, and the main program must end with an exit";
    }
    return NULL;
}
