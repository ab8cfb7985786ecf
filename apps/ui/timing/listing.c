// `timing lines`: the cycles and stalls of each source line.
#include "apps/ui/shell.h"
#include "apps/ui/timing/report.h"
#include "kernel/console.h"

#include <ctype.h>

typedef unsigned long long Count;

static void print_code(const Guest *guest, uint32_t pc, SourceLine line) {
    size_t length;
    const char *source = line.line ? program_line_text(guest->program, line, &length) : NULL;
    if (source) {
        for (; length && isspace((unsigned char)*source); length--)
            source++;
        printf("%.*s\n", (int)length, source);
        return;
    }
    char text[ISA_TEXT_SIZE];
    report_disassemble(text, pc);
    puts(text);
}

static void print_culprit(const Guest *guest, Reason reason, SourceLine here) {
    char text[ISA_TEXT_SIZE];
    SourceLine line = {0};
    program_line_at(guest->program, reason.culprit, &line);
    report_disassemble(text, reason.culprit);
    if (reason.cause == STALL_RESULT || reason.cause == STALL_LOAD_USE)
        printf(": waits for %s from `%s`", isa_register_names[reason.reg], text);
    else
        printf(": waits for `%s`", text);
    if (!line.line)
        printf(" at 0x%08x", reason.culprit);
    else if (line.file == here.file)
        printf(", line %u", line.line);
    else
        printf(", %s:%u", program_file_name(guest->program, line.file), line.line);
}

static void print_stalls(const Sites *sites, const Guest *guest, const TimedLine *timed) {
    for (uint32_t pc = timed->start; pc != timed->end; pc += 1u << sites->shift)
        for (const Stall *stall = sites_stall(sites, sites_at(sites, pc)->stalls); stall;
             stall = sites_stall(sites, stall->next)) {
            printf("%43s^ %llu %s", "", (Count)stall->cycles, report_cause(stall->reason.cause));
            if (stall->reason.cause <= STALL_UNIT)
                print_culprit(guest, stall->reason, timed->line);
            putchar('\n');
        }
}

static void print_heading(const Guest *guest, const TimedLine *timed, uint32_t *file) {
    SymbolInfo label;
    if (timed->line.line && timed->line.file != *file) {
        *file = timed->line.file;
        if (program_file_name(guest->program, 1))
            printf("%s:\n", program_file_name(guest->program, *file));
    } else if (!timed->line.line && program_label_at(guest->program, timed->start, &label) &&
               label.value == timed->start) {
        printf("%.*s:\n", (int)label.length, label.name);
    }
}

static void print_timed_line(const Sites *sites, const Guest *guest, const TimedLine *timed) {
    if (timed->line.line)
        printf("%8u", timed->line.line);
    else
        printf("%08x", timed->start);
    printf(" %10llu %10llu %10llu  ", (Count)timed->runs, (Count)timed->cycles,
           (Count)timed->stalls);
    print_code(guest, timed->start, timed->line);
    print_stalls(sites, guest, timed);
}

int report_lines(const Pipeline *pipeline) {
    const Guest *guest = session_current_guest();
    const Sites *sites = &pipeline->sites;
    if (!sites->buffer.bytes)
        return shell_fail("the listing needs more RAM than this program leaves; try --board virt");
    uint64_t unlisted = pipeline_cycles(pipeline) - pipeline_fill(pipeline);
    uint32_t file = UINT32_MAX;
    printf("%8s %10s %10s %10s\n", "line", "runs", "cycles", "stalls");
    for (TimedLine timed = {0}; sites_next_line(sites, guest->program, &timed);) {
        if (console_interrupted())
            return 0;
        print_heading(guest, &timed, &file);
        print_timed_line(sites, guest, &timed);
        unlisted -= timed.cycles;
    }
    if (unlisted)
        printf("%19s %10llu  outside the text, or beyond the listing's RAM\n", "", (Count)unlisted);
    return 0;
}
