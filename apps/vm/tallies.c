// Turning the counts of jumps into counts of instructions.
#include "apps/vm/tallies.h"

static void spread_taken(const Guest *guest, uint32_t pc, uint32_t taken) {
    Tallies *tallies = guest->tallies;
    Insn insn = guest_instruction_at(guest, pc);
    tallies_flow(tallies, pc + insn.size, (int32_t)-taken);
    // Generated code counts the arrival of a jalr itself, since the target varies.
    Tally *target = insn.op == OP_JALR ? NULL : tally_at(tallies, pc + (uint32_t)insn.imm);
    if (target) {
        target->change += taken;
        target->calls += insn.rd ? taken : 0;
    }
}

void tallies_settle(Guest *guest) {
    Tallies *tallies = guest->tallies;
    for (uint32_t slot = 0; slot < tallies->slots; slot++)
        if (tallies->each[slot].taken)
            spread_taken(guest, tallies->base + (slot << tallies->shift),
                         tallies->each[slot].taken);
    uint32_t runs = 0;
    for (Tally *tally = tallies->each; tally < tallies->each + tallies->slots; tally++) {
        runs += tally->change;
        tally->runs += runs;
        tally->change = tally->taken = 0;
    }
    tallies->settled_at = (uint32_t)guest->instructions;
}
