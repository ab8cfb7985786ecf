// An interpreter with no cache: it takes each instruction apart in registers as it comes. It runs
// the code that the block cache has no room for, and the last few instructions of some fuel.
#include "apps/vm/engine.h"
#include "apps/vm/windows.h"
#include "kernel/facts.h"
#include "kernel/lib/bytes.h"

#define ISA_MATCH(id, mnemonic, match, ...) MATCH_##id = (int32_t)(match),
enum { ISA_TABLE(ISA_MATCH) };

// The fields that tell instructions apart. They apply to a word, and to a MATCH_ of the table.
#define OPCODE(word) ((uint32_t)(word)&0x7f)
#define FUNCT3(word) ((uint32_t)(word) >> 12 & 7)
#define FUNCT7(word) ((uint32_t)(word) >> 25)
#define FUNCTIONS(word) (FUNCT7(word) << 3 | FUNCT3(word))

// The loop's state, which the compiler keeps in registers. It walks the code by a host pointer.
typedef struct Direct {
    Guest *guest;
    Windows windows;
    const uint8_t *next; // just past this instruction
    uint32_t word, size;
    uintptr_t offset; // a host address less the guest's
    uint32_t target;  // of a jump
} Direct;

typedef enum { DONE, JUMPS, NOT_DONE } Outcome;

INLINE uint32_t next_pc(const Direct *direct) {
    return (uint32_t)((uintptr_t)direct->next - direct->offset);
}

INLINE uint32_t pc_of(const Direct *direct) {
    return next_pc(direct) - direct->size;
}

// A register by the position of its field. Shifting by two less gives its offset in bytes.
INLINE uint32_t *field_register(const Direct *direct, unsigned position) {
    return (uint32_t *)((char *)direct->guest->x + (direct->word >> (position - 2) & 31 * 4));
}

// clang-format off
#define RD field_register(direct, 7)
#define RS1 field_register(direct, 15)
#define RS2 field_register(direct, 20)

#define REGISTER_CASE(op, result) case FUNCTIONS(MATCH_##op): *RD = (result); return DONE;
#define REGISTER_FORM(op, immediate_op, result) REGISTER_CASE(op, result)
// In a shift, the top of the immediate is a funct7. Shifts to the right share a funct3.
#define IS_SHIFT(op) (FUNCT3(MATCH_##op) % 4 == 1)
#define IMMEDIATE_KEY(op) (IS_SHIFT(op) ? FUNCTIONS(MATCH_##op) : FUNCT3(MATCH_##op))
#define IMMEDIATE_FORM(op, immediate_op, result) case IMMEDIATE_KEY(immediate_op): *RD = (result); return DONE;
#define BRANCH_CASE(op, condition) case FUNCT3(MATCH_##op): taken = (condition); break;
#define LOAD_CASE(op, type, extended) case FUNCT3(MATCH_##op): *RD = LOADED(type, extended, bytes); return DONE;
#define STORE_CASE(op, type) case FUNCT3(MATCH_##op): *(type *)bytes = (type)*RS2; return DONE;
// clang-format on

INLINE Outcome with_functions(Direct *direct, uint32_t functions) {
    uint32_t a = *RS1, b = *RS2;
    switch (functions) {
        PAIRED_OPS(REGISTER_FORM)
        REGISTER_OPS(REGISTER_CASE)
    default: return NOT_DONE;
    }
}

// The compiler makes a short search for the commonest, which have a funct7 of 0.
INLINE Outcome with_registers(Direct *direct) {
    if (FUNCT7(direct->word) == 0)
        return FUNCT3(direct->word) == 0 ? with_functions(direct, 0)
                                         : with_functions(direct, FUNCT3(direct->word));
    if (FUNCTIONS(direct->word) == FUNCTIONS(MATCH_SUB))
        return with_functions(direct, FUNCTIONS(MATCH_SUB));
    return with_functions(direct, FUNCTIONS(direct->word));
}

INLINE Outcome with_immediate(Direct *direct) {
    uint32_t a = *RS1, b = (uint32_t)isa_immediate('I', direct->word), key = FUNCT3(direct->word);
    if (LIKELY(key == FUNCT3(MATCH_ADDI))) {
        *RD = a + b;
        return DONE;
    }
    switch (key % 4 == 1 ? FUNCTIONS(direct->word) : key) {
        PAIRED_OPS(IMMEDIATE_FORM)
    default: return NOT_DONE;
    }
}

// The low two bits of funct3 give the size of an access.
INLINE bool locate(Direct *direct, char format, uint8_t **bytes) {
    uint32_t address = *RS1 + (uint32_t)isa_immediate(format, direct->word);
    return (LIKELY(address % 4 == 0) || !(address & ((1u << FUNCT3(direct->word) % 4) - 1))) &&
           windows_find(direct->guest, &direct->windows, address, false, format == 'S', bytes);
}

INLINE Outcome load(Direct *direct) {
    uint8_t *bytes;
    if (!locate(direct, 'I', &bytes))
        return NOT_DONE;
    switch (__builtin_expect(FUNCT3(direct->word), FUNCT3(MATCH_LW))) {
        LOAD_OPS(LOAD_CASE)
    default: return NOT_DONE;
    }
}

INLINE Outcome store(Direct *direct) {
    uint8_t *bytes;
    if (!locate(direct, 'S', &bytes))
        return NOT_DONE;
    switch (__builtin_expect(FUNCT3(direct->word), FUNCT3(MATCH_SW))) {
        STORE_OPS(STORE_CASE)
    default: return NOT_DONE;
    }
}

INLINE Outcome jump(Direct *direct, uint32_t target, bool links) {
    direct->target = target;
    if (target == pc_of(direct) || (target % 4 && !direct->guest->program->compressed))
        return NOT_DONE;
    if (links) {
        direct->guest->jump_from = pc_of(direct);
        direct->guest->jump_to = target;
        *RD = next_pc(direct);
    }
    return JUMPS;
}

INLINE Outcome branch(Direct *direct) {
    uint32_t a = *RS1, b = *RS2;
    bool taken;
    switch (FUNCT3(direct->word)) {
        BRANCH_OPS(BRANCH_CASE)
    default: return NOT_DONE;
    }
    return taken ? jump(direct, pc_of(direct) + (uint32_t)isa_immediate('B', direct->word), false)
                 : DONE;
}

// NOT_DONE leaves the instruction to step.c.
INLINE Outcome execute(Direct *direct) {
    uint32_t word = direct->word, opcode = OPCODE(word);
    if (LIKELY(opcode == OPCODE(MATCH_ADDI)))
        return with_immediate(direct);
    if (LIKELY(opcode == OPCODE(MATCH_ADD)))
        return with_registers(direct);
    if (LIKELY(opcode == OPCODE(MATCH_LW)))
        return load(direct);
    switch (opcode) {
    case OPCODE(MATCH_SW): return store(direct);
    case OPCODE(MATCH_BEQ): return branch(direct);
    case OPCODE(MATCH_LUI): *RD = (uint32_t)isa_immediate('U', word); return DONE;
    case OPCODE(MATCH_AUIPC): *RD = pc_of(direct) + (uint32_t)isa_immediate('U', word); return DONE;
    case OPCODE(MATCH_JAL):
        return jump(direct, pc_of(direct) + (uint32_t)isa_immediate('J', word), true);
    case OPCODE(MATCH_JALR):
        return FUNCT3(word) ? NOT_DONE
                            : jump(direct, (*RS1 + (uint32_t)isa_immediate('I', word)) & ~1u, true);
    default: return NOT_DONE;
    }
}

// The code around pc that may be run from here. Empty if each instruction must be stepped.
INLINE Window code_window(const Guest *guest) {
    const Program *program = guest->program;
    if (guest->breaks || guest->tallies || guest->calls.top || protection_applies(guest) ||
        guest->pc & pc_alignment_mask(guest))
        return (Window){0};
    if (guest->memory.text_in_place && guest->pc - program->map->text < program->text.size)
        return (Window){program->map->text, program->text.size, program->text.bytes};
    return memory_allows(guest, memory_region(guest, guest->pc), REGION_EXECUTE)
               ? memory_window(guest, guest->pc, false)
               : (Window){0};
}

INLINE void fetch(Direct *direct, bool compressed) {
    const Half *halves = (const Half *)direct->next;
    direct->size = compressed && halves[0] % 4 != 3 ? 2 : 4;
    if (!compressed)
        direct->word = *(const Word *)direct->next;
    else
        direct->word =
            direct->size == 2 ? isa_expand(halves[0]) : halves[0] | (uint32_t)halves[1] << 16;
    direct->next += direct->size;
}

// Runs up to the next jump. Without compressed instructions the distance gives their number, so the
// loop has only its end to test.
INLINE Outcome run_straight(Direct *direct, uint32_t *fuel, uint32_t room, bool compressed) {
    const uint8_t *start = direct->next,
                  *end = start + 4 * (compressed ? 1 : MIN_OF(*fuel, room / 4));
    Outcome outcome;
    do {
        fetch(direct, compressed);
        outcome = execute(direct);
        direct->guest->x[REG_ZERO] = 0;
    } while (LIKELY(outcome == DONE) && !compressed && direct->next != end);
    if (outcome == NOT_DONE)
        direct->next -= direct->size;
    *fuel -= compressed ? outcome != NOT_DONE : (uint32_t)(direct->next - start) / 4;
    return outcome;
}

// Whether the jump that has just run is a branch or a plain `j`, and went backwards.
INLINE bool closes_loop(Direct *direct) {
    uint32_t opcode = OPCODE(direct->word);
    return direct->target < next_pc(direct) &&
           (opcode == OPCODE(MATCH_BEQ) || (opcode == OPCODE(MATCH_JAL) && RD == direct->guest->x));
}

INLINE Ending run(Guest *guest, uint32_t fuel, bool compressed) {
    const Window code = code_window(guest);
    Direct direct = {.guest = guest, .offset = (uintptr_t)code.bytes - code.low};
    Ending ending = ENDS_OUT_OF_FUEL;
    uint32_t pc = guest->pc, left = fuel;
    while (left && ending == ENDS_OUT_OF_FUEL) {
        if (!window_holds(code, pc) || code.size - (pc - code.low) < 4) {
            ending = ENDS_AT_STEP;
            break;
        }
        direct.next = code.bytes + (pc - code.low);
        Outcome outcome = run_straight(&direct, &left, code.size - (pc - code.low), compressed);
        pc = outcome == JUMPS ? direct.target : next_pc(&direct);
        if (outcome == NOT_DONE)
            ending = ENDS_AT_STEP;
        else if (outcome == JUMPS && closes_loop(&direct))
            ending = ENDS_AT_LOOP;
    }
    guest->pc = pc;
    guest->instructions += fuel - left;
    return ending;
}

__attribute__((noinline, aligned(BOARD_CODE_PAGE_BYTES))) static Ending run_plain(Guest *guest,
                                                                                  uint32_t fuel) {
    return run(guest, fuel, false);
}

__attribute__((noinline)) static Ending run_compressed(Guest *guest, uint32_t fuel) {
    return run(guest, fuel, true);
}

Ending interpret_directly(Guest *guest, uint32_t fuel) {
    return guest->program->compressed ? run_compressed(guest, fuel) : run_plain(guest, fuel);
}
