// Makes random programs that loop for ever, and that fault often enough to try the engines' guards.
#include "tests/native/engines/sample.h"

#include "kernel/facts.h"
#include "kernel/lib/bytes.h"

#include <string.h>

enum {
    CSR_FFLAGS = 0x001,
    CSR_FRM = 0x002,
    CSR_MSCRATCH = 0x340,
    CSR_MEPC = 0x341,
    CSR_MCAUSE = 0x342
};
enum { CSR_TIME = 0xc01, CSR_INSTRET = 0xc02 };

#define FRAME_BUFFER 0xff000000u
#define MTIMECMP 0x02004000u
#define MTIME 0x0200bff8u

Sample sample;
static uint64_t seed;

static uint32_t random_word(void) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(seed >> 32);
}

uint32_t below(uint32_t limit) {
    return (uint32_t)((uint64_t)random_word() * limit >> 32);
}

static int32_t between(int32_t low, int32_t high) {
    return low + (int32_t)below((uint32_t)(high - low + 1));
}

bool one_in(uint32_t n) {
    return below(n) == 0;
}

static bool rarely(void) {
    return one_in(sample.wildness);
}

static Op op_between(Op first, Op last) {
    return (Op)between((int32_t)first, (int32_t)last);
}

static unsigned any_register(void) {
    return below(sample.register_limit);
}

static unsigned pointer(void) {
    return sample.pointers[below(COUNT_OF(sample.pointers))];
}

static unsigned scratch(void) {
    unsigned number = any_register();
    return memchr(sample.pointers, (int)number, sizeof sample.pointers) ? scratch() : number;
}

// One that keeps an address for a few instructions, and is not `other`.
static unsigned holder(unsigned other) {
    unsigned number = scratch();
    return number == 0 || number == other ? holder(other) : number;
}

static uint32_t any_address(void) {
    static const uint32_t usual[] = {0x10010000, 0x10010400, 0x10040000, 0x7fffe000, 0x7fffef00};
    static const uint32_t edges[] = {0x10000180, 0x103ffe40, 0x7fc00180,
                                     0x7ffffe40, 0x00400040, 0xffffffc0};
    if (sample.flat && one_in(3))
        return FRAME_BUFFER + 0x400 + below(64);
    if (sample.devices && one_in(8))
        return 0xffff0060 + 4 * below(16); // either side of the end of the registers
    return (sample.near_edges || rarely() ? edges : usual)[below(COUNT_OF(usual))] + 4 * below(16);
}

static uint32_t any_value(void) {
    static const uint32_t edges[] = {0, 1, UINT32_MAX, 0x80000000, 0x7fffffff, 31, 32};
    return one_in(3) ? edges[below(COUNT_OF(edges))] : random_word() >> below(32);
}

static void put(Op op, unsigned rd, unsigned rs1, unsigned rs2, int32_t imm) {
    sample.words[sample.count++] = isa_encode(op, rd, rs1, rs2, imm);
}

static void put_constant(unsigned rd, uint32_t value) {
    put(OP_LUI, rd, 0, 0, (int32_t)(value + 0x800));
    put(OP_ADDI, rd, rd, 0, (int32_t)(value & 0xfff));
}

static void put_arithmetic(void) {
    Op op = one_in(4) ? op_between(OP_SH1ADD, OP_BSETI) : op_between(OP_SLTI, OP_ADD);
    if (one_in(8))
        put(op_between(OP_LUI, OP_AUIPC), scratch(), 0, 0, (int32_t)random_word());
    else if (one_in(8))
        put_constant(scratch(), any_value());
    else
        put(op, scratch(), any_register(), any_register(), (int32_t)any_value());
}

static void put_access_through(unsigned base) {
    Op op = sample.floats && one_in(3) ? op_between(OP_FLW, OP_FSD) : op_between(OP_LB, OP_SW);
    int32_t offset = !sample.near_edges && one_in(8) ? between(-512, 511) * 4 : between(-8, 8) * 4;
    if (op == OP_LB || op == OP_SB || rarely() || (sample.flat && one_in(3)))
        offset += between(0, 3);
    put(op, scratch(), base, any_register(), offset);
}

static void put_access(void) {
    unsigned base = pointer();
    for (unsigned count = 1 + below(3); count--;)
        put_access_through(base);
    if (one_in(sample.near_edges ? 2 : 8))
        put(OP_ADDI, base, base, 0, 4 * between(-2, 3));
}

// Accesses on both sides of the first, about as far from it as one check can cover.
static void put_spread_accesses(void) {
    unsigned base = pointer();
    int32_t first = 4 * between(200, 330), step = 4 * between(200, 260);
    put(OP_LW, scratch(), base, 0, first);
    put(OP_SW, 0, base, any_register(), first - 4 * between(200, 260));
    put(OP_ADDI, base, base, 0, step);
    put(OP_SW, 0, base, any_register(), first);
    put(OP_ADDI, base, base, 0, -step);
}

static void put_indexed_access(void) {
    unsigned address = holder(0);
    put(OP_ANDI, address, any_register(), 0, one_in(4) ? between(0x7d, 0x7f) : 0x7c);
    if (one_in(2))
        put(OP_SLLI, address, address, 0, between(0, one_in(2) ? 2 : 6));
    put(one_in(2) ? OP_ADD : op_between(OP_SH1ADD, OP_SH3ADD), address, address, pointer(), 0);
    put_access_through(address);
}

static void put_pointer_change(void) {
    unsigned a = pointer(), b = pointer();
    if (one_in(4)) {
        put_constant(a, any_address());
    } else if (one_in(3) && a != b) {
        put(OP_XOR, a, a, b, 0);
        put(OP_XOR, b, a, b, 0);
        put(OP_XOR, a, a, b, 0);
    } else {
        put(OP_ADDI, a, a, 0, rarely() ? between(-99, 99) : 4 * between(-6, 6));
    }
}

static int32_t any_distance(void) {
    int32_t words =
        !sample.is_long && one_in(8) ? -(int32_t)below(MIN_OF(sample.count, 12u) + rarely()) : 0;
    return 4 * (words ? words : between(!rarely(), 6)) + 2 * one_in(8 * sample.wildness);
}

// Keeps a forward jump out of the middle of what follows, where a long program would get lost.
static void put_landing(void) {
    for (uint32_t end = sample.count + 8; sample.is_long && sample.count < end;)
        put_arithmetic();
}

static void put_branch(void) {
    if (one_in(6))
        put(OP_JAL, scratch(), 0, 0, 4 * between(1, 4));
    else
        put(op_between(OP_BEQ, OP_BGEU), 0, any_register(), any_register(), any_distance());
    put_landing();
}

static void put_switch(void) {
    unsigned index = holder(0), base = holder(index);
    put(OP_ANDI, index, any_register(), 0, rarely() ? 0x1f : 0x1c);
    put(OP_AUIPC, base, 0, 0, 0);
    put(OP_ADD, base, base, index, 0);
    put(OP_JALR, scratch(), base, 0, 12);
    put_landing();
}

// Two calls of one function that keeps its return address in memory.
static void put_calls(void) {
    bool ra_is_free = !memchr(sample.pointers, REG_RA, sizeof sample.pointers);
    unsigned link = ra_is_free && one_in(2) ? REG_RA : holder(0), frame = pointer();
    put(OP_JAL, link, 0, 0, 12);
    put(OP_JAL, link, 0, 0, 8);
    put(OP_JAL, 0, 0, 0, 20);
    put(OP_SW, 0, frame, link, 8);
    put(OP_XOR, link, link, any_register(), 0);
    put(OP_LW, link, frame, 0, 8);
    put(OP_JALR, 0, link, 0, 0);
}

static void put_float(void) {
    for (unsigned count = sample.floats ? 1 + below(3) : 0; count--;) {
        Op op = op_between(OP_FMADD_S, OP_COUNT - 1);
        put(op, scratch(), any_register(), any_register(), 0);
        uint32_t rounding = one_in(2) ? 7 : below(rarely() ? 7 : 5), rs3 = any_register();
        sample.words[sample.count - 1] |= (rounding << 12 | rs3 << 27) & ~isa_ops[op].mask;
    }
}

// Makes the addi that follows add something else.
static void put_code_change(void) {
    unsigned address = holder(0);
    put(OP_AUIPC, address, 0, 0, 0);
    put(OP_SB, 0, address, any_register(), 11);
    put(OP_ADDI, scratch(), any_register(), 0, 1);
}

static void put_rare(void) {
    switch (below(7)) {
    case 0: put(op_between(OP_LR_W, OP_AMOMAXU_W), scratch(), pointer(), any_register(), 0); break;
    case 1: put(OP_CSRRS, scratch(), 0, 0, CSR_INSTRET); break;
    case 2: put(OP_CSRRWI, 0, below(rarely() ? 8 : 5), 0, CSR_FRM); break;
    case 3: put(OP_FENCE_I, 0, 0, 0, 0); break;
    case 4: sample.words[sample.count++] = random_word() & ~0x20u; break; // no SYSTEM instruction
    case 5: put_access_through(any_register()); break;
    default: put(OP_JALR, scratch(), any_register(), 0, 0); break;
    }
}

static void put_service(void) {
    static const uint8_t numbers[] = {9, 11, 42,
                                      43}; // sbrk, a character, two kinds of random number
    put(OP_ANDI, REG_A0, any_register(), 0, one_in(2) ? 0 : 1);
    put(OP_ADDI, REG_A1, 0, 0, 100);
    if (one_in(2)) {
        put(OP_ADDI, REG_A7, 0, 0, numbers[below(COUNT_OF(numbers))]);
    } else {
        put(OP_ANDI, REG_A7, any_register(), 0, 1);
        put(OP_ADDI, REG_A7, REG_A7, 0, 42);
    }
    put(OP_ECALL, 0, 0, 0, 0);
}

static void put_device_access(void) {
    static const uint32_t registers[] = {MTIME, MTIME + 4, MTIMECMP, 0xffff0008, 0xffff0018};
    unsigned base = holder(0);
    put_constant(base, registers[below(COUNT_OF(registers))]);
    put(op_between(OP_LB, OP_LW), scratch(), base, 0, 0);
    if (one_in(2)) {
        put_constant(base, 0xffff0010); // the digits
        put(OP_SB, 0, base, any_register(), between(0, 1));
    }
}

static void put_csr(void) {
    static const uint16_t readable[] = {CSR_TIME, CSR_INSTRET, CSR_MEPC, CSR_FFLAGS, CSR_MSCRATCH};
    if (one_in(2))
        put(OP_CSRRS, scratch(), 0, 0, readable[below(COUNT_OF(readable))]);
    else
        put(op_between(OP_CSRRW, OP_CSRRCI), scratch(), any_register(), 0,
            one_in(2) ? CSR_MSCRATCH : CSR_FFLAGS);
}

static void put_outside(void) {
    static void (*const kinds[])(void) = {put_service, put_device_access, put_csr};
    kinds[below(COUNT_OF(kinds))]();
}

static void put_compressed(void) {
    uint32_t c_addi = 0x0001 | scratch() << 7 | below(32) << 2;
    uint32_t c_add = 0x9002 | scratch() << 7 | (1 + below(31)) << 2;
    sample.words[sample.count++] = c_addi | c_add << 16;
}

static void put_something(void) {
    static void (*const usual[])(void) = {
        put_arithmetic, put_arithmetic, put_arithmetic,     put_arithmetic,     put_access,
        put_access,     put_branch,     put_branch,         put_pointer_change, put_float,
        put_switch,     put_calls,      put_indexed_access, put_arithmetic,     put_branch};
    if (rarely())
        put_rare();
    else if (sample.smc && one_in(20))
        put_code_change();
    else if (sample.devices && one_in(6))
        put_outside();
    else if (!sample.near_edges && one_in(40))
        put_spread_accesses();
    else if (sample.compressed && one_in(4))
        put_compressed();
    else
        usual[below(COUNT_OF(usual))]();
}

// The handler's start: an interrupt sets the timer again, and returns to where it came from.
static void put_timer_handler(unsigned a, unsigned b) {
    put(OP_CSRRS, a, 0, 0, CSR_MCAUSE);
    put(OP_BGE, 0, a, 0, 4 * 9);
    put_constant(b, MTIME);
    put(OP_LW, a, b, 0, 0);
    put(OP_ADDI, a, a, 0, between(20, 600));
    put_constant(b, MTIMECMP);
    put(OP_SW, 0, b, a, 0);
    put(OP_MRET, 0, 0, 0, 0);
}

// An endless loop, then a trap handler that starts it again or skips the instruction.
static void make_code(void) {
    for (uint32_t length = sample.is_long ? LONG_WORDS : 4 + below(50); sample.count < length;)
        put_something();
    for (unsigned i = 0; i < 8; i++)
        put(OP_JAL, 0, 0, 0, -4 * (int32_t)sample.count);
    sample.handler = one_in(4) && !sample.interrupts ? 0 : SAMPLE_TEXT + 4 * sample.count;
    unsigned address = 5 + below(2) * 26;
    if (sample.interrupts)
        put_timer_handler(address, 30);
    put(OP_CSRRS, address, 0, 0, CSR_MEPC);
    put(OP_ADDI, address, address, 0, 4);
    if (!sample.is_long && one_in(2))
        put_constant(address, SAMPLE_TEXT);
    put(OP_CSRRW, 0, address, 0, CSR_MEPC);
    put(OP_MRET, 0, 0, 0, 0);
}

void make_sample(uint32_t number) {
    seed = number * 0x9e3779b97f4a7c15u;
    sample = (Sample){.register_limit = one_in(2) ? 32 : 12, .wildness = 8 << below(5)};
    sample.is_long = one_in(60);
    sample.wildness *= sample.is_long ? 1000 : 1;
    sample.near_edges = one_in(4);
    sample.smc = one_in(8);
    sample.compressed = one_in(4);
    sample.floats = one_in(3);
    sample.flat = one_in(4);
    sample.devices = one_in(3);
    sample.interrupts = one_in(5);
    sample.user_mode = one_in(8);
    sample.followed = one_in(3);
    for (unsigned i = 1; i < 32; i++)
        sample.x[i] = any_value();
    for (unsigned i = 0; i < COUNT_OF(sample.pointers); i++) {
        sample.pointers[i] = (uint8_t)(1 + below(sample.register_limit - 1));
        sample.x[sample.pointers[i]] = any_address();
    }
    make_code();
}

const Machine *sample_machine(const Machine *rars) {
    static Machine machine;
    static Platform platform;
    static MemoryMap map;
    static const MemoryMap *maps[] = {&map, NULL};
    machine = *rars;
    platform = *machine.platform;
    map = *machine.maps[0];
    platform.has_pmp = sample.user_mode;
    platform.allows_misaligned = sample.flat;
    if (sample.flat) {
        uint8_t paints = BOARD_HAS_FRAME_BUFFERS ? REGION_TRANSPARENT : 0;
        map.regions[MAP_REGIONS - 1] =
            (Region){FRAME_BUFFER, 0x1000, "frame", REGION_READ | REGION_WRITE | paints};
        map.transparent = 0xff;
    }
    machine.platform = &platform;
    machine.maps = maps;
    return &machine;
}
