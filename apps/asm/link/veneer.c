// GCC counts on the assembler to lengthen a conditional branch that is out of reach. One that goes
// backwards becomes the opposite branch over a jump, as in GNU as. One that goes forwards has been
// emitted by the time its length is known, so just before it runs out of reach it is pointed at a
// veneer: a jump to its label, which the code around jumps over.
//
//         beqz a0, far            beqz a0, 1f
//         (4 KiB of code)         (nearly 4 KiB of code)
//                                 j 2f
//                             1:  j far
//                             2:  (the rest)
#include "apps/asm/assembler.h"
#include "kernel/lib/bytes.h"

enum { BRANCH_REACH = 4096, OPPOSITE = 1 << 12 };

// A veneer must be placed by DUE bytes past its branch. Others that are NEARLY_DUE go with it.
enum { DUE = BRANCH_REACH - 16, NEARLY_DUE = DUE - 128 };

static bool emit_jump(Assembler *as, int32_t distance) {
    Code jump = {.words = {isa_encode(OP_JAL, REG_ZERO, 0, 0, distance)}, .count = 1};
    return emit_code(as, &jump, true);
}

// The branch is finished, and its fix-up passes to the jump.
static bool add_veneer(Assembler *as, uint32_t offset, Fixup *fixup) {
    uint32_t pc = as->section.pc;
    fixup_patch(as, fixup, pc - fixup->pc);
    if (!emit_jump(as, 0))
        return false;
    fixup->kind = FIX_JUMP;
    fixup->pc = pc;
    fixup->at = fixup->in_image ? as->program->image.size - 4 : pc - as->program->map->text;
    fixup_store(as, offset, fixup);
    return true;
}

static bool is_open_branch(const Assembler *as, const Fixup *fixup) {
    Value target = {.symbol = fixup->symbol, .section = fixup->target_section};
    return fixup->kind == FIX_BRANCH && fixup->section == here(as).section &&
           fixup->in_image != as->section.flat &&
           (!value_resolve(as, &target, false) || target.section != fixup->section);
}

// Counts the veneers for branches before `horizon`, and adds them if asked. Each veneer moves the
// code after it on by a word, and so the horizon too: any number of branches may be waiting.
static int visit_branches(Assembler *as, uint32_t horizon, bool add) {
    int count = 0;
    uint32_t offset = as->fixups.first_branch;
    as->section.veneers_due = UINT32_MAX;
    for (bool all_closed = true; offset < as->fixups.list.size;) {
        Fixup fixup;
        uint32_t next = fixup_load(as, offset, &fixup);
        bool open = is_open_branch(as, &fixup);
        all_closed &= fixup.kind != FIX_BRANCH || (!open && fixup.section == here(as).section);
        if (all_closed)
            as->fixups.first_branch = next;
        if (open && (int32_t)(fixup.pc - horizon) >= 4 * count) {
            as->section.veneers_due = fixup.pc + DUE;
            break;
        }
        if (open && add && !add_veneer(as, offset, &fixup))
            return -1;
        count += open;
        offset = next;
    }
    return count;
}

// Nothing is added unless a branch is really due, so shorter ones stay as GNU as makes them.
static bool add_due_veneers(Assembler *as) {
    uint32_t pc = as->section.pc;
    if (!visit_branches(as, pc - DUE + 1, false))
        return true;
    int count = visit_branches(as, pc - NEARLY_DUE, false);
    return emit_jump(as, 4 * (count + 1)) && visit_branches(as, pc - NEARLY_DUE, true) >= 0;
}

static bool is_out_of_reach(const Assembler *as, const Value *target) {
    return !target->symbol &&
           (target->section != here(as).section ||
            (uint32_t)target->number - as->section.pc + BRANCH_REACH >= 2 * BRANCH_REACH);
}

bool veneer_prepare(Assembler *as, Code *code) {
    if (as->section.pc >= as->section.veneers_due && !add_due_veneers(as))
        return false;
    if (code->fix != FIX_BRANCH)
        return true;
    if (code->value.symbol)
        as->section.veneers_due = MIN_OF(as->section.veneers_due, as->section.pc + DUE);
    if (!is_out_of_reach(as, &code->value))
        return true;
    Code over = {.words = {(code->words[0] ^ OPPOSITE) | isa_place_immediate('B', 8)}, .count = 1};
    code->words[0] = isa_ops[OP_JAL].match;
    code->fix = FIX_JUMP;
    return emit_code(as, &over, true);
}
