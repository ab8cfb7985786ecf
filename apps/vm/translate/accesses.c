// Loads and stores. Each is guarded to fall in the window that it fell in when it was recorded.
//
// The guard leaves a host pointer in a register. Later accesses through the same guest register
// form a group with the first, and use that pointer with no guard of their own: a function that
// saves five registers on its stack has one check, for the range of all five.
#include "apps/vm/translate/emit.h"

#include "kernel/lib/bytes.h"

// Accesses that share a check lie this close to the first, so every offset fits an immediate.
enum { REACH = 880 };
_Static_assert(WINDOW_MARGIN + 2 * REACH + 8 < 2048, "from an anchor to the end of its group");

// Where an access is in the host's memory.
typedef struct Place {
    unsigned base;
    int32_t offset;
} Place;

// The accesses that share a check. The addresses are those that were recorded.
typedef struct Group {
    uint8_t members[LONGEST_TRACE]; // their steps
    unsigned count;
    uint32_t low, last; // its first and last bytes; the last may be the top of memory
    unsigned mask;      // the strictest alignment_mask
} Group;

static void add_member(const Guest *guest, Group *group, unsigned index, const Step *step) {
    group->members[group->count++] = (uint8_t)index;
    group->low = MIN_OF(group->low, step->address);
    group->last = MAX_OF(group->last, step->address + step->insn.access - 1);
    if (!BOARD_HAS_MISALIGNED || !platform_of(guest)->allows_misaligned)
        group->mask |= alignment_mask(step->insn.access);
}

// Updates the set of registers that differ from the group's base register by a constant.
static uint32_t follow(uint32_t aliases, const Insn *insn) {
    bool copies = insn->op == OP_ADDI || (insn->op == OP_ADD && (!insn->rs1 || !insn->rs2));
    if (insn->rd == 0 || insn->rd >= REG_F0)
        return aliases;
    if (copies && has_bit(aliases, insn->rs1 | insn->rs2))
        return aliases | 1u << insn->rd;
    return aliases & ~(1u << insn->rd);
}

// Looks ahead as far as the next call of C, which may change any pointer register.
static void find_group(const Translator *translator, unsigned first, Window window, Group *group) {
    const Trace *trace = &translator->trace;
    const Step *leader = &trace->steps[first].step;
    uint32_t aliases = 1u << leader->insn.rs1;
    group->low = leader->address;
    group->count = group->last = group->mask = 0;
    for (unsigned i = first; i < trace->count && aliases; i++) {
        const Step *step = &trace->steps[i].step;
        if (i != first && calls_c(&trace->steps[i]))
            break;
        if (step->insn.access && has_bit(aliases, step->insn.rs1) && !trace->steps[i].pointer &&
            step->address - leader->address + REACH < 2 * REACH &&
            trace->steps[i].window.bytes == window.bytes &&
            trace->steps[i].window.size == window.size)
            add_member(translator->guest, group, i, step);
        aliases = follow(aliases, &step->insn) &
                  ~(trace->steps[i].treatment == AS_SKIP ? trace->steps[i].skipped_writes : 0);
    }
}

// The pointer register, other than `kept`, that the fewest steps to come rely on. They lose it.
static unsigned claim_pointer(Translator *translator, unsigned index, unsigned kept) {
    Trace *trace = &translator->trace;
    uint8_t users[32] = {0};
    unsigned best = kept == REG_A0 ? REG_A1 : REG_A0;
    for (unsigned i = index; i < trace->count; i++)
        users[trace->steps[i].pointer]++;
    for (unsigned host = 1; host < 32 && users[best]; host++)
        if (has_bit(translator->registers.unused, host) && host != kept &&
            users[host] < users[best])
            best = host;
    for (unsigned i = index; i < trace->count; i++)
        if (trace->steps[i].pointer == best)
            trace->steps[i].pointer = 0;
    return best;
}

static unsigned low_operand(Translator *translator, Window window) {
    unsigned host = window_host(translator, window, WINDOW_LOW);
    if (!host)
        emit_constant(translator, TEMP1, window.low);
    return host ? host : TEMP1;
}

// The anchor is the guest address that the group's pointer stands for. It is the base register's
// own if that will do, which saves an addition.
static uint32_t choose_anchor(const Step *leader, const Group *group, Window window) {
    uint32_t base = leader->address - (uint32_t)leader->insn.imm;
    if (group->low - base <= WINDOW_MARGIN && !(base & group->mask) && window_holds(window, base))
        return base;
    return group->low & ~group->mask;
}

// The units in which the anchor's offset in the window is checked: 1 << this many bytes.
static unsigned choose_shift(const Translator *translator, const Insn *insn, const Group *group,
                             Window window) {
    unsigned shift = (group->mask + 1) / 2;
    bool needs_no_rotation = has_bit(translator->facts.aligned, insn->rs1) &&
                             (window_host(translator, window, WINDOW_LIMIT) ||
                              !window_host(translator, window, WINDOW_LIMIT + shift));
    return needs_no_rotation ? 0 : shift;
}

// A limit that is in a register serves every group that is small and not at the window's very end.
static unsigned limit_operand(Translator *translator, Window window, uint32_t anchor,
                              const Group *group, unsigned shift) {
    unsigned host = window_host(translator, window, WINDOW_LIMIT + shift);
    uint32_t size = group->last - anchor + 1;
    if (host && size <= WINDOW_MARGIN &&
        anchor - window.low < window_constant(window, WINDOW_LIMIT))
        return host;
    uint32_t exact = ((window.size - size) >> shift) + 1, round = exact & ~0xfffu;
    emit_constant(translator, TEMP1, (anchor - window.low) >> shift < round / 2 ? round : exact);
    return TEMP1;
}

// Sets `pointer` to the anchor's place. Rotating its offset takes any misaligned bits to the top,
// which makes it too large, so one branch checks both range and alignment.
static void emit_check(Translator *translator, unsigned index, const Group *group, Window window,
                       unsigned pointer) {
    static const Op scaled_adds[] = {OP_ADD, OP_SH1ADD, OP_SH2ADD};
    const Step *step = &translator->trace.steps[index].step;
    uint32_t anchor = choose_anchor(step, group, window);
    int32_t offset = (int32_t)(anchor - step->address) + step->insn.imm;
    emit_settle(translator);
    unsigned shift = choose_shift(translator, &step->insn, group, window);
    unsigned base = emit_source(translator, step->insn.rs1, TEMP0);
    emit(translator, OP_SUB, TEMP0, base, low_operand(translator, window), 0);
    for (int32_t part; offset; offset -= part) {
        part = MAX_OF(MIN_OF(offset, 2047), -2048);
        emit(translator, OP_ADDI, TEMP0, TEMP0, 0, part);
    }
    if (shift)
        emit(translator, OP_RORI, TEMP0, TEMP0, 0, (int32_t)shift);
    emit_guard(translator, OP_BGEU, TEMP0, limit_operand(translator, window, anchor, group, shift),
               guard_retry(translator, index));
    translator->facts.aligned |= (uint32_t)(shift == 2) << step->insn.rs1;
    unsigned bytes = window_host(translator, window, WINDOW_BYTES);
    int32_t rest = bytes ? 0 : emit_upper(translator, TEMP1, address_of(window.bytes));
    if (rest + (int32_t)(group->last - anchor) > 2047) { // too much to leave to the accesses
        emit(translator, OP_ADDI, TEMP1, TEMP1, 0, rest);
        rest = 0;
    }
    emit(translator, scaled_adds[shift], pointer, TEMP0, bytes ? bytes : TEMP1, 0);
    translator->facts.anchor[pointer] = anchor - (uint32_t)rest;
}

static void check_group(Translator *translator, unsigned index, Window window) {
    Trace *trace = &translator->trace;
    Group group;
    find_group(translator, index, window, &group);
    bool alone = group.count == 1 && trace->steps[index].treatment != AS_PAINT;
    unsigned pointer = alone ? TEMP0 : claim_pointer(translator, index, 0);
    emit_check(translator, index, &group, window, pointer);
    for (unsigned i = 0; i < group.count; i++)
        trace->steps[group.members[i]].pointer = (uint8_t)pointer;
}

// An address that is the same on every pass needs no check.
static Place fixed_place(Translator *translator, const uint8_t *bytes, unsigned size) {
    if (size <= 4 || BOARD_HAS_FPU)
        return (Place){TEMP0, emit_upper(translator, TEMP0, address_of(bytes))};
    emit_constant(translator, TEMP0, address_of(bytes));
    return (Place){TEMP0, 0};
}

static Place locate(Translator *translator, unsigned index) {
    const Recorded *recorded = &translator->trace.steps[index];
    const Step *step = &recorded->step;
    if (!recorded->pointer) {
        Window window = recorded->window;
        if (has_bit(translator->facts.known, step->insn.rs1) && recorded->treatment != AS_PAINT)
            return fixed_place(translator, window.bytes + (step->address - window.low),
                               step->insn.access);
        check_group(translator, index, window);
    }
    return (Place){recorded->pointer,
                   (int32_t)(step->address - translator->facts.anchor[recorded->pointer])};
}

static void emit_copy(Translator *translator, Place to, Place from, unsigned size) {
    for (int32_t done = 0; done < (int32_t)size; done += 4) {
        emit(translator, OP_LW, TEMP1, from.base, 0, from.offset + done);
        emit(translator, OP_SW, 0, to.base, TEMP1, to.offset + done);
    }
}

static Place float_register(unsigned number) {
    return (Place){STATE, (int32_t)(offsetof(Guest, f) + (number - REG_F0) * sizeof(uint64_t))};
}

static void emit_float_load(Translator *translator, const Insn *insn, Place place) {
    Place rd = float_register(insn->rd);
    emit_copy(translator, rd, place, insn->access);
    if (insn->access == 4) {
        emit_constant(translator, TEMP1, UINT32_MAX);
        emit(translator, OP_SW, 0, STATE, TEMP1, rd.offset + 4);
    }
}

// Stores the value's bytes, but keeps the old byte wherever the new one is transparent.
static void emit_paint(Translator *translator, unsigned index, Place place) {
    const Insn *insn = &translator->trace.steps[index].step.insn;
    unsigned mixed = claim_pointer(translator, index, place.base);
    unsigned value = emit_source(translator, insn->rs2, TEMP1);
    uint32_t transparent = translator->guest->program->map->transparent;
    emit_constant(translator, TEMP0, insn->access == 1 ? transparent : transparent * 0x01010101);
    emit(translator, OP_XOR, TEMP0, TEMP0, value, 0);
    emit(translator, OP_ORC_B, TEMP0, TEMP0, 0, 0); // ones in each byte that is not transparent
    emit(translator,
         insn->access == 4   ? OP_LW
         : insn->access == 2 ? OP_LH
                             : OP_LB,
         mixed, place.base, 0, place.offset);
    emit(translator, OP_XOR, mixed, mixed, value, 0);
    emit(translator, OP_ANDN, mixed, mixed, TEMP0, 0);
    emit(translator, OP_XOR, mixed, mixed, value, 0);
    emit(translator, insn->op, 0, place.base, mixed, place.offset);
}

void emit_access(Translator *translator, unsigned index) {
    const Insn *insn = &translator->trace.steps[index].step.insn;
    Place place = locate(translator, index);
    if (translator->trace.steps[index].treatment == AS_PAINT) {
        emit_paint(translator, index, place);
    } else if (BOARD_HAS_FPU && (insn->kind == CLASS_FLOAD || insn->kind == CLASS_FSTORE)) {
        emit(translator, insn->op, insn->rd, place.base, insn->rs2, place.offset);
    } else if (insn->kind == CLASS_FLOAD) {
        emit_float_load(translator, insn, place);
    } else if (insn->kind == CLASS_FSTORE) {
        emit_copy(translator, place, float_register(insn->rs2), insn->access);
    } else if (insn->kind == CLASS_STORE) {
        unsigned value = emit_source(translator, insn->rs2, TEMP1);
        emit(translator, insn->op, 0, place.base, value, place.offset);
    } else {
        emit(translator, insn->op, destination(translator, insn->rd), place.base, 0, place.offset);
        emit_result(translator, insn->rd);
    }
}
