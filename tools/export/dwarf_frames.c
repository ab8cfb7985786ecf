// Writes .debug_frame, which tells GDB at each instruction where the caller's sp and ra are.
// Without it `backtrace`, `next` and `finish` go wrong, because hand-written code has no regular
// prologue.
//
// A function starts wherever a call leads. From there its branches are followed, counting what is
// added to sp, and noting where ra and the saved registers are stored on the stack.
#include "tools/export/dwarf.h"

#include "apps/isa/isa.h"
#include "kernel/lib/bytes.h"

#include <stdlib.h>
#include <string.h>

enum { CFA_NOP = 0, CFA_ADVANCE4 = 0x04, CFA_UNDEFINED = 0x07, CFA_SAME_VALUE = 0x08 };
enum { CFA_DEFINE = 0x0c, CFA_OFFSET = 0x80 };

#define SAVED_REGISTERS 0x0ffc0302u // ra, and s0 to s11

// The state before an instruction. The CFA is sp as it was at the call.
typedef struct StackState {
    uint32_t depth;    // how far sp is below the CFA
    uint16_t slot[28]; // how far below the CFA each register is saved; 0 if it is not
    bool reached, starts_function, is_called;
} StackState;

typedef struct Walk {
    const Image *image;
    StackState *states; // one for each halfword of the text
    uint32_t *pending;  // addresses that were reached, and not yet followed
    size_t pending_count;
} Walk;

// NULL outside the text.
static StackState *state_at(const Walk *walk, uint32_t address) {
    uint32_t offset = address - walk->image->text.address;
    return offset < walk->image->text.size ? &walk->states[offset / 2] : NULL;
}

static Insn insn_at(const Image *image, uint32_t address) {
    uint8_t bytes[4] = {0};
    uint32_t offset = address - image->text.address;
    memcpy(bytes, image->text.bytes + offset, MIN_OF(sizeof bytes, image->text.size - offset));
    if (!image->compressed && (bytes[0] & 3) != 3)
        return (Insn){.op = OP_ILLEGAL, .size = 4};
    return isa_decode(get_le32(bytes));
}

static void mark_function(Walk *walk, uint32_t address, bool is_called) {
    StackState *state = state_at(walk, address);
    if (state) {
        state->starts_function = true;
        state->is_called |= is_called;
    }
}

static void find_functions(Walk *walk, const cJSON *symbols) {
    const Image *image = walk->image;
    Insn last = {0};
    for (uint32_t pc = image->text.address; state_at(walk, pc); pc += last.size) {
        Insn insn = insn_at(image, pc);
        if (insn.op == OP_JAL && insn.rd == REG_RA)
            mark_function(walk, pc + insn.imm, true);
        if (insn.op == OP_JALR && insn.rd == REG_RA && last.op == OP_AUIPC && last.rd == insn.rs1)
            mark_function(walk, pc - last.size + last.imm + insn.imm, true);
        last = insn;
    }
    const cJSON *symbol;
    cJSON_ArrayForEach(symbol, symbols) {
        uint32_t address = (uint32_t)json_number(symbol, "value");
        if (cJSON_IsTrue(cJSON_GetObjectItem(symbol, "global")) &&
            !strcmp(json_string(symbol, "kind"), "text"))
            mark_function(walk, address, address != image->entry);
    }
    mark_function(walk, image->entry, false);
    mark_function(walk, image->text.address, image->text.address != image->entry);
}

static void apply(StackState *state, const Insn *insn) {
    uint32_t below = state->depth - insn->imm;
    if (insn->op == OP_SW && insn->rs1 == REG_SP && SAVED_REGISTERS >> insn->rs2 & 1 &&
        !state->slot[insn->rs2] && below <= UINT16_MAX && below % 4 == 0)
        state->slot[insn->rs2] = below;
    if (insn->op != OP_ADDI || insn->rd != REG_SP || insn->rs1 != REG_SP)
        return;
    state->depth = (int32_t)below < 0 ? 0 : below;
    for (size_t i = 0; i < COUNT_OF(state->slot); i++)
        if (state->slot[i] > state->depth)
            state->slot[i] = 0; // popped, so the register holds the value again
}

// The first way that is found to an instruction decides its state.
static void reach(Walk *walk, uint32_t address, const StackState *from) {
    StackState *state = state_at(walk, address);
    if (!state || state->reached || state->starts_function)
        return;
    *state = *from;
    state->starts_function = state->is_called = false;
    walk->pending[walk->pending_count++] = address;
}

static void follow(Walk *walk, uint32_t start) {
    state_at(walk, start)->reached = true;
    walk->pending[walk->pending_count++] = start;
    while (walk->pending_count > 0) {
        uint32_t pc = walk->pending[--walk->pending_count];
        StackState after = *state_at(walk, pc);
        Insn insn = insn_at(walk->image, pc);
        bool only_jumps = insn.kind == CLASS_JUMP && insn.rd == REG_ZERO;
        apply(&after, &insn);
        if (insn.kind == CLASS_BRANCH || (only_jumps && insn.op == OP_JAL))
            reach(walk, pc + insn.imm, &after);
        if (!only_jumps)
            reach(walk, pc + insn.size, &after);
    }
}

static void end_entry(Text *out, size_t length_at) {
    while (out->size % 4 != 0)
        dwarf_fixed(out, CFA_NOP, 1);
    dwarf_end_length(out, length_at);
}

static void define_cfa(Text *out, uint32_t depth) {
    text_add(out, (uint8_t[]){CFA_DEFINE, REG_SP}, 2);
    dwarf_unsigned(out, depth);
}

// The entry that all functions share: version 1, no augmentation, steps of a byte, slots of -4.
static void add_common_entry(Text *out) {
    size_t length_at = dwarf_begin_length(out);
    dwarf_fixed(out, UINT32_MAX, 4);
    text_add(out, (uint8_t[]){1, 0, 1, 0x7c, REG_RA}, 5);
    define_cfa(out, 0);
    end_entry(out, length_at);
}

static void add_changes(Text *out, const StackState *before, const StackState *now) {
    if (now->depth != before->depth)
        define_cfa(out, now->depth);
    for (unsigned i = 0; i < COUNT_OF(now->slot); i++) {
        if (now->slot[i] == before->slot[i])
            continue;
        dwarf_fixed(out, now->slot[i] ? CFA_OFFSET | i : CFA_SAME_VALUE, 1);
        dwarf_unsigned(out, now->slot[i] ? now->slot[i] / 4u : i);
    }
}

// Code that no branch reaches, such as the cases of a jump table, keeps the state before it.
static void add_rows(Text *out, const Walk *walk, uint32_t start, uint32_t end) {
    const StackState *last = state_at(walk, start);
    uint32_t last_pc = start;
    for (uint32_t pc = start; pc - start < end - start; pc += 2) {
        const StackState *state = state_at(walk, pc);
        if (!state->reached ||
            (state->depth == last->depth && !memcmp(state->slot, last->slot, sizeof last->slot)))
            continue;
        dwarf_fixed(out, CFA_ADVANCE4, 1);
        dwarf_fixed(out, pc - last_pc, 4);
        add_changes(out, last, state);
        last = state;
        last_pc = pc;
    }
}

static void add_function(Text *out, const Walk *walk, uint32_t start, uint32_t end) {
    size_t length_at = dwarf_begin_length(out);
    dwarf_fixed(out, 0, 4); // the offset of the common entry
    dwarf_fixed(out, start, 4);
    dwarf_fixed(out, end - start, 4);
    if (state_at(walk, start)->is_called)
        add_rows(out, walk, start, end);
    else // nothing called it, so a backtrace ends here
        text_add(out, (uint8_t[]){CFA_UNDEFINED, REG_RA}, 2);
    end_entry(out, length_at);
}

void dwarf_frames(Text *out, const Image *image, const cJSON *symbols, Functions *functions) {
    size_t halfwords = image->text.size / 2 + 1;
    Walk walk = {image, allocated(calloc(halfwords, sizeof *walk.states)),
                 allocated(calloc(halfwords, sizeof *walk.pending)), 0};
    *functions = (Functions){0};
    find_functions(&walk, symbols);
    for (uint32_t pc = image->text.address; state_at(&walk, pc); pc += 2) {
        if (!state_at(&walk, pc)->starts_function)
            continue;
        *ARRAY_ADD(functions->starts, functions->count) = pc;
        follow(&walk, pc);
    }
    add_common_entry(out);
    for (size_t i = 0; i < functions->count; i++)
        add_function(out, &walk, functions->starts[i], function_end(functions, image, i));
    free(walk.states);
    free(walk.pending);
}
