// A pipeline's totals, as the prompt's summary and as members of the JSON report.
#include "apps/ui/timing/report.h"

#include "apps/analysis/debug/place.h"
#include "apps/analysis/timing/timing.h"
#include "apps/ui/shell.h"

typedef unsigned long long Count;

static const struct {
    const char *key, *name;
} causes[STALL_COUNT] = {
    [STALL_LOAD_USE] = {"load_use", "load-use"},
    [STALL_RESULT] = {"result", "result not ready"},
    [STALL_OVERWRITE] = {"write_after_write", "write after write"},
    [STALL_UNIT] = {"unit_busy", "unit busy"},
    [STALL_EXECUTE] = {"multi_cycle", "multi-cycle"},
    [STALL_BRANCH] = {"branch", "mispredicted branch"},
    [STALL_JUMP] = {"jump", "jump"},
    [STALL_TRAP] = {"trap", "trap entry"},
    [STALL_FETCH] = {"split_fetch", "split fetch"},
    [STALL_ICACHE] = {"icache", "instruction cache"},
    [STALL_DCACHE] = {"dcache", "data cache"},
};

const char *report_cause(StallCause cause) {
    return causes[cause].name;
}

void report_disassemble(char text[ISA_TEXT_SIZE], uint32_t pc) {
    Insn insn = {0};
    fetch_instruction(session_current_guest(), pc, &insn);
    isa_disassemble(text, &insn, pc);
}

typedef struct Ratio {
    uint64_t part, whole;
} Ratio;

typedef struct Decimal {
    char text[32];
} Decimal;

static Ratio ratio(uint64_t part, uint64_t whole) {
    return whole ? (Ratio){part, whole} : (Ratio){0, 1};
}

// Long division, because a small board has no room for printf's floating point. A tie goes to the
// even digit.
static Decimal decimal(Ratio value, int places) {
    uint64_t scaled = value.part / value.whole, left = value.part % value.whole;
    unsigned unit = 1;
    for (int i = 0; i < places; i++, unit *= 10) {
        scaled = 10 * scaled + 10 * left / value.whole;
        left = 10 * left % value.whole;
    }
    if (2 * left + scaled % 2 > value.whole)
        scaled++;
    Decimal result;
    snprintf(result.text, sizeof result.text, "%llu.%0*u", (Count)(scaled / unit), places,
             (unsigned)(scaled % unit));
    return result;
}

static Decimal percent(Ratio value) {
    return decimal((Ratio){100 * value.part, value.whole}, 1);
}

// Of the cycles in which anything issued, those in which two instructions did.
static Ratio dual_issue_rate(const Pipeline *pipeline) {
    return ratio(pipeline->total.paired, pipeline->total.instructions - pipeline->total.paired);
}

static Ratio accuracy(const Predictor *predictor) {
    return ratio(count_of(predictor->branches) - count_of(predictor->mispredicted),
                 count_of(predictor->branches));
}

static Ratio hit_rate(const CacheModel *cache) {
    return ratio(count_of(cache->accesses) - cache->misses, count_of(cache->accesses));
}

void report_predictor(const PredictorSettings *settings) {
    printf("%s", prediction_names[settings->kind]);
    if (settings->kind == PREDICT_ONE_BIT || settings->kind == PREDICT_TWO_BIT)
        printf(" entries=%u", settings->entries);
    if (settings->kind != PREDICT_OFF)
        printf(" penalty=%u", settings->penalty);
    putchar('\n');
}

void report_cache(const CacheSettings *settings, bool writable) {
    if (!settings->size_bits) {
        printf("off\n");
        return;
    }
    printf("size=%u line=%u ways=%u replace=%s", 1u << settings->size_bits,
           1u << settings->line_bits, 1u << settings->way_bits,
           replacement_names[settings->replacement]);
    if (writable)
        printf(" write=%s allocate=%s", settings->write_through ? "through" : "back",
               settings->write_allocate ? "on" : "off");
    printf(" penalty=%u\n", settings->penalty);
}

static void summarise_cache(const char *name, const CacheModel *cache, bool writable) {
    if (!cache->tags)
        return;
    printf("  %s: ", name);
    report_cache(&cache->settings, writable);
    printf("    %llu accesses, %llu misses, %s%% hits", (Count)count_of(cache->accesses),
           (Count)cache->misses, percent(hit_rate(cache)).text);
    if (writable)
        printf(", %llu writes to memory", (Count)cache->memory_writes);
    putchar('\n');
}

static void summarise_predictor(const Predictor *predictor) {
    if (!count_of(predictor->branches))
        return;
    printf("  predictor: ");
    report_predictor(&predictor->settings);
    printf("    %llu branches, %llu mispredicted, %s%% right\n",
           (Count)count_of(predictor->branches), (Count)count_of(predictor->mispredicted),
           percent(accuracy(predictor)).text);
}

static void print_share(const Pipeline *pipeline, const char *name, uint64_t cycles) {
    if (cycles)
        printf("  %12llu %5s%%  %s\n", (Count)cycles,
               percent(ratio(cycles, pipeline_cycles(pipeline))).text, name);
}

void report_summary(const Pipeline *pipeline) {
    uint64_t cycles = pipeline_cycles(pipeline), instructions = pipeline->total.instructions;
    printf("%s: %llu cycles, %llu instructions, IPC %s, CPI %s", pipeline->model->name,
           (Count)cycles, (Count)instructions, decimal(ratio(instructions, cycles), 2).text,
           decimal(ratio(cycles, instructions), 2).text);
    if (pipeline->model->dual_issue)
        printf(", dual issue %s%%", percent(dual_issue_rate(pipeline)).text);
    putchar('\n');
    print_share(pipeline, "issuing", instructions - pipeline->total.paired);
    print_share(pipeline, "filling the pipeline", pipeline_fill(pipeline));
    for (unsigned cause = 0; cause < STALL_COUNT; cause++) {
        char name[32];
        snprintf(name, sizeof name, "stalled: %s", causes[cause].name);
        print_share(pipeline, name, pipeline->total.stalls[cause]);
    }
    summarise_predictor(&pipeline->predictor);
    summarise_cache("icache", &pipeline->icache, false);
    summarise_cache("dcache", &pipeline->dcache, true);
    if (pipeline->total.foreign)
        printf("  this core has no FPU: %llu floating-point instructions took a cycle each\n",
               (Count)pipeline->total.foreign);
}

typedef struct Key {
    char text[40];
} Key;

static const char *key_of(Key *key, const char *group, const char *name) {
    snprintf(key->text, sizeof key->text, "timing.%s%s", group, name);
    return key->text;
}

static void send_count(const char *group, const char *name, uint64_t count) {
    shell_value(key_of(&(Key){0}, group, name), "%llu", (Count)count);
}

static void send_rate(const char *group, const char *name, Ratio rate) {
    shell_value(key_of(&(Key){0}, group, name), "%s", decimal(rate, 4).text);
}

static void send_cache(const char *group, const CacheModel *cache) {
    if (!cache->tags)
        return;
    send_count(group, "accesses", count_of(cache->accesses));
    send_count(group, "misses", cache->misses);
    send_count(group, "memory_writes", cache->memory_writes);
    send_rate(group, "hit_rate", hit_rate(cache));
}

static void send_predictor(const char *group, const Predictor *predictor) {
    if (predictor->settings.kind == PREDICT_OFF)
        return;
    shell_value(key_of(&(Key){0}, group, "kind"), "%s", prediction_names[predictor->settings.kind]);
    send_count(group, "branches", count_of(predictor->branches));
    send_count(group, "mispredicted", count_of(predictor->mispredicted));
    send_rate(group, "accuracy", accuracy(predictor));
}

static void send_values(const Pipeline *pipeline) {
    shell_value("cycles", "%llu", (Count)pipeline_cycles(pipeline));
    shell_value("timing.model", "%s", pipeline->model->name);
    send_rate("", "ipc", ratio(pipeline->total.instructions, pipeline_cycles(pipeline)));
    send_rate("", "dual_issue_rate", dual_issue_rate(pipeline));
    send_count("", "dual_issue_cycles", pipeline->total.paired);
    send_count("", "fill_cycles", pipeline_fill(pipeline));
    send_count("", "stall_cycles", pipeline_stalls(pipeline));
    for (unsigned cause = 0; cause < STALL_COUNT; cause++)
        send_count("stalls.", causes[cause].key, pipeline->total.stalls[cause]);
    send_predictor("predictor.", &pipeline->predictor);
    send_cache("icache.", &pipeline->icache);
    send_cache("dcache.", &pipeline->dcache);
}

void report_timed_run(const Guest *guest) {
    const Pipeline *pipeline = timing_pipeline();
    if (pipeline && (guest_has_ended(guest) || session_at_limit()))
        report_summary(pipeline);
    if (pipeline)
        send_values(pipeline);
}
