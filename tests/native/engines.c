// Runs seeded random programs by single steps and in each quicker engine, and compares the guests
// at random step limits. It is also built for RISC-V, where the translator runs. usage: engines
// FIRST_SEED COUNT
#include "apps/machines/services/services.h"
#include "apps/vm/calls.h"
#include "apps/vm/observe.h"
#include "apps/vm/tallies.h"
#include "apps/vm/translate/translator.h"
#include "apps/vm/trap.h"
#include "kernel/lib/bytes.h"
#include "kernel/sandbox.h"

#include "tests/native/engines/sample.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ARENA_BYTES = BY_RAM(24 << 10, 448 << 10, 3 << 20), PAUSES = 6, BREAKS = 3 };
enum { STEPPED, OBSERVED, INTERPRETED, TRANSLATED, RUNNERS };
enum {
    CSR_MSTATUS = 0x300,
    CSR_MIE = 0x304,
    CSR_MTVEC = 0x305,
    CSR_PMPCFG0 = 0x3a0,
    CSR_PMPADDR0 = 0x3b0
};

// Past the translator's warm-up, so that a short run is translated. The count soon passes 2^32.
#define FIRST_COUNT 0xfffff800u

// What one engine's run has seen of its breaks. The stepped run also counts each instruction, to
// compare the tallies with.
typedef struct Witness {
    Observer observer;
    Breaks breaks;
    uint32_t addresses[BREAKS];
    uint64_t last_count;
    uint32_t hits, digest;
} Witness;

static uint64_t memories[RUNNERS][ARENA_BYTES / 8];
static Witness witnesses[RUNNERS];
static bool was_full; // the trace cache, at some pause
static uint32_t runs[2 * MOST_WORDS];

// A break may be asked about twice, so only the first asking at a count is noted.
static void note_break(Witness *witness, const Guest *guest) {
    if (witness->last_count == guest->instructions)
        return;
    witness->last_count = guest->instructions;
    witness->hits++;
    witness->digest = crc32_update(witness->digest ^ guest->pc, guest->x, sizeof guest->x) +
                      (uint32_t)guest->instructions;
}

static bool reached(Breaks *breaks, Guest *guest) {
    note_break((Witness *)((char *)breaks - offsetof(Witness, breaks)), guest);
    return true;
}

static bool is_break(const Witness *witness, uint32_t pc) {
    for (unsigned i = 0; sample.followed && i < BREAKS; i++)
        if (witness->addresses[i] == pc)
            return true;
    return false;
}

static bool before(Observer *self, Guest *guest, const Step *step) {
    if (is_break((Witness *)self, step->pc))
        note_break((Witness *)self, guest);
    return true;
}

static bool count_run(Observer *self, Guest *guest, const Step *step) {
    (void)self, (void)guest;
    if ((step->pc - SAMPLE_TEXT) / 2 < COUNT_OF(runs))
        runs[(step->pc - SAMPLE_TEXT) / 2]++;
    return true;
}

static void plan(Observer *self, Guest *guest, Decoded *entry) {
    (void)guest;
    if (is_break((Witness *)self, entry->pc))
        entry->way = WAY_STEP;
}

static void run_quickly(Observer *self, Guest *guest, uint32_t fuel) {
    observe_run(guest, fuel, self, plan, NULL, NULL);
}

static void follow(Guest *guest, Witness *witness, const uint32_t *breaks) {
    uint32_t shift = sample.compressed ? 1 : 2, slots = 4 * sample.count >> shift;
    guest->tallies = arena_alloc(guest->arena, sizeof(Tallies) + slots * sizeof(Tally));
    if (guest->tallies)
        *guest->tallies = (Tallies){
            .base = SAMPLE_TEXT, .slots = slots, .shift = shift, .settled_at = FIRST_COUNT};
    calls_begin(&guest->calls, arena_alloc(guest->arena, CALLS_STORAGE * sizeof(Call)), false);
    memcpy(witness->addresses, breaks, sizeof witness->addresses);
    witness->breaks = (Breaks){reached, witness->addresses, BREAKS};
    guest->breaks = &witness->breaks;
}

// U-mode may use everything but a piece of the data, which it may only read.
static void enter_user_mode(Guest *guest) {
    csr_poke(guest, CSR_PMPADDR0, (SAMPLE_DATA + 0x420) >> 2 | 3);
    csr_poke(guest, CSR_PMPADDR0 + 1, UINT32_MAX);
    csr_poke(guest, CSR_PMPCFG0, 0x1f19);
    guest->csr.user_mode = true;
}

static void set_state(Guest *guest) {
    memcpy(guest->x, sample.x, sizeof sample.x);
    for (unsigned i = 0; i < 32; i++)
        guest->f[i] =
            (uint64_t)(i % 4 ? UINT32_MAX : sample.x[i]) << 32 | (sample.x[i] ^ 0x40490000);
    guest->csr.clock.by_steps = true;
    guest->csr.clock.skipped = -(uint64_t)FIRST_COUNT; // so that mtime starts at 0
    guest->stop_at = guest->instructions = FIRST_COUNT;
    csr_poke(guest, CSR_MTVEC, sample.handler);
    csr_poke(guest, CSR_MIE, sample.interrupts ? MIP_TIMER : 0);
    csr_poke(guest, CSR_MSTATUS, sample.interrupts ? MSTATUS_MIE : 0);
    if (sample.user_mode)
        enter_user_mode(guest);
}

static Guest *make_guest(unsigned runner, const uint32_t *breaks) {
    const Machine *machine = sample_machine(&machine_rars);
    Arena *arena = arena_create(memories[runner], ARENA_BYTES);
    Program *program = program_create(arena, machine, machine->maps[0]);
    buffer_append(arena, &program->text, sample.words, 4 * sample.count);
    program_add_bytes(program, SAMPLE_DATA, sample.words, 4 * sample.count);
    program->entry = SAMPLE_TEXT;
    program->heap = machine->maps[0]->heap;
    program->compressed = sample.compressed;
    Guest *guest = guest_create(program, sample.smc);
    set_state(guest);
    guest->engine = runner == TRANSLATED ? ENGINE_TRANSLATE : ENGINE_INTERPRET;
    Witness *witness = &witnesses[runner];
    *witness = (Witness){.observer = {.before = before,
                                      .after = runner == STEPPED ? count_run : NULL,
                                      .run = runner == OBSERVED ? run_quickly : NULL}};
    if (sample.followed)
        follow(guest, witness, breaks);
    if (runner <= OBSERVED)
        guest_observe(guest, &witness->observer);
    return guest;
}

static bool holds_memory_of(const Guest *guest, const Guest *other) {
    for (unsigned i = 0; i < other->memory.count; i++) {
        const Extent *extent = &other->memory.extents[i];
        uint32_t copy[64], wanted[64]; // by peeking, since registers may lie over an extent
        for (uint32_t done = 0, size; done < extent->bytes.size; done += size) {
            size = MIN_OF(extent->bytes.size - done, (uint32_t)sizeof copy);
            if (!guest_peek(guest, extent->base + done, copy, size) ||
                !guest_peek(other, extent->base + done, wanted, size) ||
                memcmp(copy, wanted, size) != 0)
                return false;
        }
    }
    return true;
}

static bool calls_agree(const Calls *a, const Calls *b) {
    return calls_depth(a) == calls_depth(b) && calls_known(a) == calls_known(b) &&
           memcmp(a->first, b->first, calls_known(a) * sizeof(Call)) == 0;
}

// Code that changes, or is entered in the middle of an instruction, has no one count for a place.
static bool tallies_are_right(Guest *guest) {
    if (!guest->tallies || sample.smc || sample.compressed)
        return true;
    tallies_settle(guest);
    for (uint32_t slot = 0; slot < guest->tallies->slots; slot++)
        if (guest->tallies->each[slot].runs != runs[2 * slot])
            return false;
    return true;
}

static bool call_counts_agree(const Tallies *a, const Tallies *b) {
    for (uint32_t slot = 0; a && b && !sample.smc && !sample.compressed && slot < a->slots; slot++)
        if (a->each[slot].calls != b->each[slot].calls)
            return false;
    return true;
}

static const char *following_difference(Guest *a, Guest *b, unsigned runner) {
    if (!calls_agree(&a->calls, &b->calls))
        return "calls";
    if (!tallies_are_right(a) || !tallies_are_right(b) ||
        !call_counts_agree(a->tallies, b->tallies))
        return "tallies";
    return witnesses[STEPPED].digest == witnesses[runner].digest ? NULL : "breaks";
}

static const char *difference(Guest *guests[RUNNERS], unsigned runner, bool with_memory) {
    Guest *a = guests[STEPPED], *b = guests[runner];
    if (a->stop != b->stop || a->pc != b->pc || a->instructions != b->instructions)
        return "stop, pc or count";
    if (memcmp(a->x, b->x, sizeof a->x) != 0 || memcmp(a->f, b->f, sizeof a->f) != 0)
        return "registers";
    // mip is only brought up to date when it is read or matters.
    if (a->csr.fflags != b->csr.fflags || a->csr.user_mode != b->csr.user_mode ||
        memcmp(&a->csr.machine, &b->csr.machine, offsetof(TrapCsrs, pending)) != 0)
        return "CSRs";
    if (a->stop == STOP_FAULT &&
        (a->fault.cause != b->fault.cause || a->fault.value != b->fault.value))
        return "fault";
    if (with_memory && !(holds_memory_of(a, b) && holds_memory_of(b, a)))
        return "memory";
    return sample.followed ? following_difference(a, b, runner) : NULL;
}

static void show(const Guest *a, const Guest *b) {
    char text[ISA_TEXT_SIZE];
    for (uint32_t i = 0, pc = SAMPLE_TEXT; i < sample.count; i++, pc += 4) {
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

// Counts of samples, but for the last three.
typedef struct Totals {
    uint32_t translated, filled, faulted, trapped, interrupted, with_devices, with_floats;
    uint32_t breaks, most_words, instructions;
} Totals;

static bool has_full_cache(const Guest *guest) {
    return BOARD_HAS_TRANSLATOR && code_current(guest) && code_is_full(code_current(guest));
}

static bool compare_runs(Guest *guests[RUNNERS], uint32_t number) {
    for (unsigned pause = 1; pause <= PAUSES; pause++) {
        uint32_t steps = 1 + below(one_in(4) ? 100 : 30 * sample.count);
        for (unsigned runner = 0; runner < RUNNERS; runner++) {
            guests[runner]->stop_at += steps;
            do
                guest_run(guests[runner]);
            while (guests[runner]->stop == STOP_SLICE || guests[runner]->stop == STOP_OBSERVER);
            was_full |= has_full_cache(guests[runner]);
            const char *what = runner ? difference(guests, runner, pause == PAUSES) : NULL;
            if (what) {
                show(guests[STEPPED], guests[runner]);
                printf("seed %u: engine %u differs in %s\n", number, runner, what);
                return false;
            }
        }
    }
    return true;
}

static void add_to_totals(Totals *totals, const Guest *guest) {
    totals->translated += guest->generated != NULL;
    totals->filled += was_full;
    totals->faulted += guest->stop == STOP_FAULT;
    totals->trapped += guest->csr.machine.epc != 0;
    totals->interrupted += guest->csr.machine.cause >> 31;
    totals->with_devices += guest->devices != NULL;
    totals->with_floats += guest->csr.fflags != 0;
    totals->breaks += witnesses[TRANSLATED].hits;
    totals->most_words = MAX_OF(totals->most_words, guest->generated_words);
    totals->instructions += (uint32_t)(guest->instructions - FIRST_COUNT);
}

// A long sample gets the smallest trace cache that there can be, so that it fills.
static void shrink_trace_cache(Guest *guest) {
    size_t size = sizeof(Translator) + (12 << 10) + 8 * BOARD_CODE_PAGE_BYTES + 8;
    cache_refresh(guest, &guest->traces, size & ~7u, size);
    memset(guest->traces.buffer.bytes, 0, sizeof(Translator));
    ((Translator *)guest->traces.buffer.bytes)->guest = guest;
    guest->traces.stamp--;
}

static bool try_seed(uint32_t number, Totals *totals) {
    Guest *guests[RUNNERS];
    uint32_t breaks[BREAKS];
    make_sample(number);
    was_full = false;
    memset(runs, 0, 2 * sample.count * sizeof *runs);
    for (unsigned i = 0; i < BREAKS; i++)
        breaks[i] = SAMPLE_TEXT + 4 * below(sample.count);
    for (unsigned runner = 0; runner < RUNNERS; runner++)
        guests[runner] = make_guest(runner, breaks);
    if (BOARD_HAS_TRANSLATOR && sample.is_long && one_in(2))
        shrink_trace_cache(guests[TRANSLATED]);
    bool same = compare_runs(guests, number);
    add_to_totals(totals, guests[TRANSLATED]);
    guest_discard(guests[TRANSLATED]);
    return same;
}

int main(int argc, char **argv) {
    Totals totals = {0};
    if (argc < 3)
        return EXIT_FAILURE;
#if defined(__riscv) && BOARD_HAS_FPU
    __asm__ volatile("csrs mstatus, %0" : : "r"(MSTATUS_FS));
#endif
    uint32_t first = strtoul(argv[argc - 2], NULL, 10), count = strtoul(argv[argc - 1], NULL, 10);
    for (uint32_t number = first; number < first + count; number++)
        if (!try_seed(number, &totals))
            return EXIT_FAILURE;
    printf("agreed=%u translated=%u filled=%u faulted=%u trapped=%u interrupted=%u devices=%u "
           "floats=%u breaks=%u most_words=%u instructions=%u\n",
           count, totals.translated, totals.filled, totals.faulted, totals.trapped,
           totals.interrupted, totals.with_devices, totals.with_floats, totals.breaks,
           totals.most_words, totals.instructions);
    return EXIT_SUCCESS;
}

// The port of apps/session asks this for everything. These guests have no world outside.
intptr_t sandbox_request(uintptr_t request, uintptr_t a, uintptr_t b, uintptr_t c) {
    (void)request, (void)a, (void)b, (void)c;
    return 0;
}
