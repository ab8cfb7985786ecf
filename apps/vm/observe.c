// The cache of decoded instructions behind observe.h, and the loop for any number of observers.
#include "apps/vm/observe.h"

#include "kernel/lib/bytes.h"

enum { FEWEST_ENTRIES = 4 };

static void run_uncached(Guest *guest, uint32_t fuel) {
    for (Insn insn;
         step_observed(guest, memory_fetch(guest, guest->pc, &insn) ? &insn : NULL) && --fuel;) {
    }
}

bool observe_open(Guest *guest, DecodeCache *cache, uint32_t fuel) {
    uint32_t wanted =
        MIN_OF(2 * cache_code_estimate(guest) + 8, (uint32_t)LIMIT_OBSERVED_INSTRUCTIONS);
    CacheState state = cache_refresh(guest, &guest->steps, FEWEST_ENTRIES * sizeof(Decoded),
                                     power_of_two_below(wanted) * sizeof(Decoded));
    const Buffer *buffer = &guest->steps.buffer;
    if (state == CACHE_NONE) {
        run_uncached(guest, fuel);
        return false;
    }
    *cache = (DecodeCache){(Decoded *)buffer->bytes,
                           power_of_two_below(buffer->size / sizeof(Decoded)) - 1,
                           guest->program->compressed ? 1 : 2, memory_stamp(guest)};
    guest->memory.recent = (Windows){0};
    guest->memory.found = (Window){0};
    for (uint32_t i = 0; state != CACHE_VALID && i <= cache->mask; i++)
        cache->entries[i] = (Decoded){.way = WAY_UNDECODED,
                                      .lane = LANE_BY_WAY,
                                      .key = i << cache->shift,
                                      .pc = i << cache->shift};
    return true;
}

static void undecode(Decoded *entry) {
    entry->way = WAY_UNDECODED;
    entry->lane = LANE_BY_WAY;
}

// In compressed code, either of the two entries before this one may have it as its `next`.
void observe_claim(const DecodeCache *cache, Decoded *entry, uint32_t key) {
    for (uint32_t back = 1; back <= 2; back++) {
        Decoded *earlier =
            &cache->entries[((uint32_t)(entry - cache->entries) - back) & cache->mask];
        if (earlier->next == entry)
            undecode(earlier);
    }
    entry->key = key;
    entry->pc = key & ~1u;
    undecode(entry);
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

static void fill_operands(Guest *guest, const DecodeCache *cache, Decoded *entry) {
    const Insn *insn = &entry->insn;
    bool has_rs2 = insn->rs2 || insn->kind == CLASS_BRANCH || insn->kind == CLASS_STORE;
    entry->a = &guest->x[insn->rs1 % 32];
    entry->b = has_rs2 ? &guest->x[insn->rs2 % 32] : &entry->constant;
    entry->rd = insn->rd ? &guest->x[insn->rd % 32] : &guest->discard;
    entry->link = entry->pc + insn->size;
    entry->followed = is_followed(guest, insn);
    if (insn->access) {
        entry->constant = alignment_mask(insn->access);
        entry->window = &guest->memory.recent.data;
    } else if (insn->op == OP_JALR) {
        entry->constant = pc_alignment_mask(guest);
    } else if (insn->kind == CLASS_BRANCH || insn->op == OP_JAL) {
        entry->constant = entry->key + (uint32_t)insn->imm;
        entry->target = &cache->entries[entry->constant >> cache->shift & cache->mask];
    } else {
        entry->constant = (uint32_t)insn->imm + (insn->op == OP_AUIPC ? entry->pc : 0);
    }
}

void observe_decode(Guest *guest, const DecodeCache *cache, Decoded *entry) {
    uint32_t narrowings = guest->memory.narrowings;
    entry->way = WAY_NO_CODE;
    if (!memory_fetch(guest, entry->pc, &entry->insn))
        return;
    if (narrowings != guest->memory.narrowings)
        guest->memory.recent = (Windows){0};
    entry->next = observe_look_up(cache, entry->key + entry->insn.size);
    entry->way = is_ordinary(guest, &entry->insn) ? way_for(&entry->insn) : WAY_STEP;
    fill_operands(guest, cache, entry);
}

uint8_t *observe_locate(Guest *guest, Decoded *entry, uint32_t address) {
    Memory *memory = &guest->memory;
    bool store = entry->way == WAY_STORE || entry->way == WAY_FLOAT_STORE;
    uint8_t *bytes;
    if (!windows_find(guest, &memory->recent, address, entry->insn.access == 8, store, &bytes))
        return NULL;
    if (window_holds(memory->recent.data, address))
        entry->window = &memory->recent.data;
    else
        entry->window =
            window_holds(memory->recent.stack, address) ? &memory->recent.stack : &memory->found;
    return bytes;
}

bool observe_step(Guest *guest, const DecodeCache *cache, const Decoded *entry) {
    return step_observed(guest, entry->way == WAY_NO_CODE ? NULL : &entry->insn) &&
           cache->stamp == memory_stamp(guest);
}

void observe_all(Guest *guest, uint32_t fuel) {
    DecodeCache cache;
    for (bool go_on = observe_open(guest, &cache, fuel); go_on && fuel; fuel--) {
        Decoded *entry = observe_look_up(&cache, cache_key(guest, guest->pc));
        if (entry->way == WAY_UNDECODED)
            observe_decode(guest, &cache, entry);
        go_on = observe_step(guest, &cache, entry);
    }
}
