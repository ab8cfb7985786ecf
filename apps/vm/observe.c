// The cache of decoded instructions behind observe.h, and the loop for any number of observers.
#include "apps/vm/observe.h"

#include "kernel/lib/bytes.h"

void observe_open(Guest *guest, DecodeCache *cache) {
    uint32_t wanted =
        MIN_OF(2 * cache_code_estimate(guest) + 8, (uint32_t)LIMIT_OBSERVED_INSTRUCTIONS);
    CacheState state = cache_refresh(guest, &guest->steps, 4 * sizeof(Decoded),
                                     power_of_two_below(wanted) * sizeof(Decoded));
    const Buffer *buffer = &guest->steps.buffer;
    cache->entries = state == CACHE_NONE ? &cache->own : (Decoded *)buffer->bytes;
    cache->mask = state == CACHE_NONE ? 0 : power_of_two_below(buffer->size / sizeof(Decoded)) - 1;
    cache->shift = guest->program->compressed ? 1 : 2;
    cache->stamp = memory_stamp(guest);
    // An empty entry says that there is no code at the last address, which is true.
    for (uint32_t i = 0; state != CACHE_VALID && i <= cache->mask; i++) {
        cache->entries[i].key = UINT32_MAX;
        cache->entries[i].pc = UINT32_MAX - 1;
        cache->entries[i].way = WAY_NO_CODE;
    }
}

static Way way_for(const Insn *insn) {
    switch (insn->kind) {
    case CLASS_UPPER:
    case CLASS_FENCE: return WAY_ADD;
    case CLASS_BRANCH: return WAY_BRANCH;
    case CLASS_JUMP: return WAY_JUMP;
    case CLASS_LOAD: return WAY_LOAD;
    case CLASS_STORE: return WAY_STORE;
    case CLASS_FLOAD: return WAY_FLOAT_LOAD;
    case CLASS_FSTORE: return WAY_FLOAT_STORE;
    default: break;
    }
    if (insn->kind >= CLASS_FADD)
        return WAY_FLOAT;
    return insn->op == OP_ADD || insn->op == OP_ADDI ? WAY_ADD : WAY_COMPUTE;
}

// `constant` is the second operand of an instruction that has no rs2, or an access's alignment
// mask.
static void fill_operands(Guest *guest, Decoded *entry) {
    const Insn *insn = &entry->insn;
    bool from_pc = insn->op == OP_AUIPC || insn->op == OP_JAL;
    entry->constant = insn->access ? alignment_mask(insn->access)
                                   : (uint32_t)insn->imm + (from_pc ? entry->pc : 0);
    entry->a = &guest->x[insn->rs1 % 32];
    bool has_rs2 = insn->rs2 || entry->way == WAY_BRANCH || entry->way == WAY_STORE;
    entry->b = has_rs2 ? &guest->x[insn->rs2 % 32] : &entry->constant;
    entry->rd = insn->rd ? &guest->x[insn->rd % 32] : &guest->discard;
}

void observe_decode(Guest *guest, DecodeCache *cache, Decoded *entry, uint32_t key) {
    entry->key = key;
    entry->pc = key & ~1u;
    entry->way = WAY_NO_CODE;
    if (!memory_fetch(guest, entry->pc, &entry->insn))
        return;
    entry->way = is_ordinary(guest, &entry->insn) ? way_for(&entry->insn) : WAY_STEP;
    entry->next = &cache->entries[(key + entry->insn.size) >> cache->shift & cache->mask];
    fill_operands(guest, entry);
}

bool observe_step(Guest *guest, const DecodeCache *cache, const Decoded *entry) {
    return step_observed(guest, entry->way == WAY_NO_CODE ? NULL : &entry->insn) &&
           cache->stamp == memory_stamp(guest);
}

void observe_all(Guest *guest, uint32_t fuel) {
    DecodeCache cache;
    observe_open(guest, &cache);
    Observed run = {.guest = guest};
    do
        run.key = cache_key(guest, guest->pc);
    while (observe_step(guest, &cache, observed_entry(&run, &cache, NULL)) && --fuel);
}
