// Runs seeded random programs by single steps, in the interpreter and in the translator, and
// compares the guests at random step limits. It is also built for RISC-V, where the translator
// runs. usage: engines FIRST_SEED COUNT
#include "apps/machines/machines.h"
#include "apps/vm/memory.h"

#include "apps/vm/trap.h"
#include "kernel/lib/bytes.h"
#include "kernel/sandbox.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ARENA_BYTES = BY_RAM(8 << 10, 256 << 10, 3 << 20), PAUSES = 6 };
enum { LONG_WORDS = BY_RAM(300, 1200, 1500), MOST_WORDS = LONG_WORDS + 32 };
enum { STEPPED, INTERPRETED, TRANSLATED, RUNNERS };
enum { CSR_FRM = 0x002, CSR_MTVEC = 0x305, CSR_MEPC = 0x341, CSR_INSTRET = 0xc02 };

// Past the translator's warm-up, so that a short run is translated.
#define FIRST_COUNT 0xfffff800u

typedef struct Sample {
    uint32_t words[MOST_WORDS], count, handler;
    uint32_t x[32];
    uint8_t pointers[4];
    unsigned register_limit, wildness;
    bool smc, compressed, floats, near_edges;
    bool is_long; // and without inner loops, so that all of it gets hot
} Sample;

static Sample sample;
static uint64_t seed;
static uint64_t memories[RUNNERS][ARENA_BYTES / 8];

static uint32_t random_word(void) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(seed >> 32);
}

static uint32_t below(uint32_t limit) {
    return (uint32_t)((uint64_t)random_word() * limit >> 32);
}

static int32_t between(int32_t low, int32_t high) {
    return low + (int32_t)below((uint32_t)(high - low + 1));
}

static bool one_in(uint32_t n) {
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
    static const uint32_t edges[] = {0x10000180, 0x103ffe40, 0x7fc00180, 0x7ffffe40, 0x00400040};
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
    Op op = op_between(OP_SLTI, OP_ADD);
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
    if (op == OP_LB || op == OP_SB || rarely())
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

static void put_indexed_access(void) {
    unsigned address = holder(0);
    put(OP_ANDI, address, any_register(), 0, one_in(4) ? between(0x7d, 0x7f) : 0x7c);
    if (one_in(2))
        put(OP_SLLI, address, address, 0, between(0, one_in(2) ? 2 : 6));
    put(OP_ADD, address, address, pointer(), 0);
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
    unsigned link = holder(0), frame = pointer();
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
        sample.words[sample.count - 1] |= (one_in(2) ? 0x7000 : 0) & ~isa_ops[op].mask;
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
    else if (sample.compressed && one_in(4))
        put_compressed();
    else
        usual[below(COUNT_OF(usual))]();
}

// An endless loop, then a trap handler that starts it again or skips the instruction.
static void make_code(void) {
    for (uint32_t length = sample.is_long ? LONG_WORDS : 4 + below(50); sample.count < length;)
        put_something();
    for (unsigned i = 0; i < 8; i++)
        put(OP_JAL, 0, 0, 0, -4 * (int32_t)sample.count);
    sample.handler = one_in(4) ? 0 : machine_rars.maps[0]->text + 4 * sample.count;
    unsigned address = 5 + below(2) * 26;
    put(OP_CSRRS, address, 0, 0, CSR_MEPC);
    put(OP_ADDI, address, address, 0, 4);
    if (!sample.is_long && one_in(2))
        put_constant(address, machine_rars.maps[0]->text);
    put(OP_CSRRW, 0, address, 0, CSR_MEPC);
    put(OP_MRET, 0, 0, 0, 0);
}

static void make_sample(void) {
    sample = (Sample){.register_limit = one_in(2) ? 32 : 12, .wildness = 8 << below(5)};
    sample.is_long = one_in(200);
    sample.wildness *= sample.is_long ? 1000 : 1;
    sample.near_edges = one_in(4);
    sample.smc = one_in(8);
    sample.compressed = one_in(4);
    sample.floats = one_in(4);
    for (unsigned i = 1; i < 32; i++)
        sample.x[i] = any_value();
    for (unsigned i = 0; i < COUNT_OF(sample.pointers); i++) {
        sample.pointers[i] = (uint8_t)(1 + below(sample.register_limit - 1));
        sample.x[sample.pointers[i]] = any_address();
    }
    make_code();
}

static Guest *make_guest(unsigned runner) {
    static Observer blind;
    Arena *arena = arena_create(memories[runner], ARENA_BYTES);
    Program *program = program_create(arena, &machine_rars, machine_rars.maps[0]);
    buffer_append(arena, &program->text, sample.words, 4 * sample.count);
    program_add_bytes(program, machine_rars.maps[0]->data, sample.words, 4 * sample.count);
    program->entry = machine_rars.maps[0]->text;
    program->compressed = sample.compressed;
    Guest *guest = guest_create(program, sample.smc);
    memcpy(guest->x, sample.x, sizeof sample.x);
    for (unsigned i = 0; i < 32; i++)
        guest->f[i] = (uint64_t)(i % 2 ? UINT32_MAX : sample.x[i]) << 32 | sample.words[i];
    if (sample.handler)
        csr_poke(guest, CSR_MTVEC, sample.handler);
    guest->stop_at = guest->instructions = FIRST_COUNT;
    guest->engine = runner == TRANSLATED ? ENGINE_TRANSLATE : ENGINE_INTERPRET;
    if (runner == STEPPED)
        guest_observe(guest, &blind);
    return guest;
}

static bool holds_memory_of(const Guest *guest, const Guest *other) {
    for (unsigned i = 0; i < other->memory.count; i++) {
        const Extent *extent = &other->memory.extents[i];
        uint32_t copy[64];
        for (uint32_t done = 0, size; done < extent->bytes.size; done += size) {
            size = MIN_OF(extent->bytes.size - done, (uint32_t)sizeof copy);
            if (!guest_peek(guest, extent->base + done, copy, size) ||
                memcmp(copy, extent->bytes.bytes + done, size) != 0)
                return false;
        }
    }
    return true;
}

static const char *difference(const Guest *a, const Guest *b, bool with_memory) {
    if (a->stop != b->stop || a->pc != b->pc || a->instructions != b->instructions)
        return "stop, pc or count";
    if (memcmp(a->x, b->x, sizeof a->x) != 0 || memcmp(a->f, b->f, sizeof a->f) != 0)
        return "registers";
    if (a->csr.fflags != b->csr.fflags ||
        memcmp(&a->csr.machine, &b->csr.machine, sizeof a->csr.machine) != 0)
        return "CSRs";
    if (a->stop == STOP_FAULT &&
        (a->fault.cause != b->fault.cause || a->fault.value != b->fault.value))
        return "fault";
    return !with_memory || (holds_memory_of(a, b) && holds_memory_of(b, a)) ? NULL : "memory";
}

static void show(const Guest *a, const Guest *b) {
    char text[ISA_TEXT_SIZE];
    for (uint32_t i = 0, pc = machine_rars.maps[0]->text; i < sample.count; i++, pc += 4) {
        Insn insn = isa_decode(sample.words[i]);
        isa_disassemble(text, &insn, pc);
        printf("%08x %s\n", pc, text);
    }
    printf("pc %08x %08x, count %u %u, stop %d %d\n", a->pc, b->pc, (uint32_t)a->instructions,
           (uint32_t)b->instructions, a->stop, b->stop);
    for (unsigned i = 0; i < 32; i++)
        if (a->x[i] != b->x[i])
            printf("%s %08x %08x\n", isa_register_names[i], a->x[i], b->x[i]);
}

typedef struct Totals {
    uint32_t translated, most_words, faulted, trapped, instructions;
} Totals;

static bool compare_runs(Guest *guests[RUNNERS], uint32_t number) {
    for (unsigned pause = 1; pause <= PAUSES; pause++) {
        uint32_t steps = 1 + below(one_in(4) ? 100 : 30 * sample.count);
        for (unsigned runner = 0; runner < RUNNERS; runner++) {
            guests[runner]->stop_at += steps;
            guest_run(guests[runner]);
            const char *what =
                runner ? difference(guests[STEPPED], guests[runner], pause == PAUSES) : NULL;
            if (what) {
                show(guests[STEPPED], guests[runner]);
                printf("seed %u: engine %u differs in %s\n", number, runner, what);
                return false;
            }
        }
    }
    return true;
}

static bool try_seed(uint32_t number, Totals *totals) {
    Guest *guests[RUNNERS];
    seed = number * 0x9e3779b97f4a7c15u;
    make_sample();
    for (unsigned runner = 0; runner < RUNNERS; runner++)
        guests[runner] = make_guest(runner);
    bool same = compare_runs(guests, number);
    Guest *guest = guests[TRANSLATED];
    totals->translated += guest->generated != NULL;
    totals->most_words = MAX_OF(totals->most_words, guest->generated_words);
    totals->faulted += guest->stop == STOP_FAULT;
    totals->trapped += guest->csr.machine.epc != 0;
    totals->instructions += (uint32_t)(guest->instructions - FIRST_COUNT);
    guest_discard(guest);
    return same;
}

int main(int argc, char **argv) {
    Totals totals = {0};
    if (argc < 3)
        return EXIT_FAILURE;
    uint32_t first = strtoul(argv[argc - 2], NULL, 10), count = strtoul(argv[argc - 1], NULL, 10);
    for (uint32_t number = first; number < first + count; number++)
        if (!try_seed(number, &totals))
            return EXIT_FAILURE;
    printf("agreed=%u translated=%u most_words=%u faulted=%u trapped=%u instructions=%u\n", count,
           totals.translated, totals.most_words, totals.faulted, totals.trapped,
           totals.instructions);
    return EXIT_SUCCESS;
}

// The port of apps/process asks this for everything. These guests have no world outside.
intptr_t sandbox_request(uintptr_t request, uintptr_t a, uintptr_t b, uintptr_t c) {
    (void)request, (void)a, (void)b, (void)c;
    return 0;
}
