// Weighs the evidence that each machine lists against what a program has, and says what it chose.
#include "apps/machines/choose/choose.h"

#include "apps/machines/choose/scan.h"
#include "apps/machines/machines.h"
#include "apps/program/event.h"
#include "kernel/lib/bytes.h"
#include "kernel/limits.h"

#include <stdio.h>
#include <string.h>

enum { MOST_MACHINES = 16 }; // and a machine has at most 32 rows of Evidence

enum { MESSAGE_BYTES = 160 };

// Forms that the default machine refuses, and that are seldom a slip.
#define REFUSED_FORMS (1u << CLUE_DEFINE | 1u << CLUE_RAW_WORD | 1u << CLUE_WIDE_MASK)

static bool matches(const Evidence *row, EvidenceKind kind, uint32_t value) {
    return row->kind == kind && value >= row->low && (value <= row->high || value == row->low);
}

typedef struct Case {
    const Program *draft;
    const Clues *clues;
    const Machine *machines[MOST_MACHINES]; // the real ones, then the absent; NULL ends them
    EvidenceKind service_kind;              // which register its ecalls use
    uint32_t found[MOST_MACHINES];          // a bit for each row of evidence that the scan met
    bool has_rivals;
    // A long program has many signs, so these two spare most of them a search of every row.
    uint32_t top_bytes[256 / 32]; // a bit for the top byte of each number that some row looks for
    struct {
        uint32_t value;
        uint8_t kind;
    } recent[8];
} Case;

static void note_top_bytes(Case *the_case) {
    for (const Machine *const *machine = the_case->machines; *machine; machine++) {
        for (const Evidence *row = (*machine)->evidence; row && row->kind; row++) {
            if (row->kind == EVIDENCE_SERVICE || row->kind == EVIDENCE_A0_SERVICE)
                continue; // any number may be wanted, but the usual ones are small
            for (uint32_t top = row->low >> 24; top <= MAX_OF(row->low, row->high) >> 24; top++)
                the_case->top_bytes[top / 32] |= 1u << top % 32;
        }
    }
}

static void mark_rows(void *user, EvidenceKind kind, uint32_t value, uint32_t pc UNUSED) {
    Case *the_case = user;
    unsigned top = value >> 24, slot = (value + value / 4096 + kind) % COUNT_OF(the_case->recent);
    if (!(the_case->top_bytes[top / 32] >> top % 32 & 1) ||
        (the_case->recent[slot].value == value && the_case->recent[slot].kind == kind))
        return;
    the_case->recent[slot].value = value;
    the_case->recent[slot].kind = kind;
    for (unsigned i = 0; the_case->machines[i]; i++)
        for (const Evidence *row = the_case->machines[i]->evidence; row && row->kind; row++)
            if (matches(row, kind, value))
                the_case->found[i] |= 1u << (row - the_case->machines[i]->evidence);
}

static bool holds(const Case *the_case, unsigned index, const Evidence *row) {
    const Machine *machine = the_case->machines[index];
    bool scanned = the_case->found[index] >> (row - machine->evidence) & 1;
    SymbolInfo symbol;
    switch (row->kind) {
    case EVIDENCE_ENTRY: return matches(row, EVIDENCE_ENTRY, the_case->draft->entry);
    case EVIDENCE_SYMBOL:
        return program_find_symbol(the_case->draft, row->name, strlen(row->name), &symbol);
    case EVIDENCE_CLUE:
        return clue_seen(the_case->clues, row->low) &&
               (row->low != CLUE_MACHINE_SYMBOL || the_case->clues->symbol_of == machine);
    case EVIDENCE_SERVICE:
    case EVIDENCE_A0_SERVICE: return scanned && row->kind == the_case->service_kind;
    case EVIDENCE_RIVAL: return the_case->has_rivals;
    default: return scanned;
    }
}

// The weightiest evidence for a machine, or NULL if the machine is no candidate.
static const Evidence *weigh(const Case *the_case, unsigned index) {
    const Evidence *best = NULL;
    int total = 0;
    for (const Evidence *row = the_case->machines[index]->evidence; row && row->kind; row++) {
        if (!holds(the_case, index, row))
            continue;
        total += row->weight;
        if (!best || row->weight > best->weight)
            best = row;
    }
    return total >= WEIGHT_SURE ? best : NULL;
}

// Returns how many candidates there are, and makes *last the index of the last.
static unsigned weigh_all(const Case *the_case, const Evidence **reasons, unsigned *last) {
    unsigned candidates = 0;
    for (unsigned i = 0; the_case->machines[i]; i++) {
        reasons[i] = weigh(the_case, i);
        if (reasons[i]) {
            *last = i;
            candidates++;
        }
    }
    return candidates;
}

typedef struct Search {
    const Evidence *row;
    uint32_t pc;
    bool found;
} Search;

static void find_row(void *user, EvidenceKind kind, uint32_t value, uint32_t pc) {
    Search *search = user;
    if (!search->found && matches(search->row, kind, value))
        *search = (Search){search->row, pc, true};
}

// Emits one line, placed where the evidence is; `format` takes the machine's name and what the
// evidence means. It is an error if it comes with `help`, and otherwise a note. The scan is
// repeated to find the place, so that it need not remember one for every row.
static void tell(const Case *the_case, const Machine *machine, const Evidence *row,
                 const char *format, const char *help) {
    const Program *draft = the_case->draft;
    Search search = {.row = row, .pc = draft->entry};
    SourceLine line = {0};
    if (row->kind == EVIDENCE_CLUE) {
        line = the_case->clues->first[row->low];
    } else {
        scan_program(draft, find_row, &search);
        program_line_at(draft, search.pc, &line);
    }
    char message[MESSAGE_BYTES];
    snprintf(message, sizeof message, format, machine->name, row->means);
    size_t used = strlen(message);
    SymbolInfo label;
    if (!line.line && search.found &&
        program_label_at(draft, search.pc, &label)) // data has no lines
        snprintf(message + used, sizeof message - used, ", at %.*s", (int)label.length, label.name);
    event_diagnose(&(Diagnostic){.severity = help ? SEVERITY_ERROR : SEVERITY_NOTE,
                                 .message = message,
                                 .help = help,
                                 .file = line.line ? program_file_name(draft, line.file) : NULL,
                                 .line = line.line});
}

static void announce(const Case *the_case, const Machine *machine, const Evidence *row,
                     const char *format) {
    tell(the_case, machine, row, format, NULL);
}

OUT_OF_LINE static void name_candidates(const Case *the_case, const Evidence *const *reasons) {
    char message[128] = "the program may be for ";
    for (unsigned i = 0, count = 0; the_case->machines[i]; i++) {
        size_t length = strlen(message);
        if (reasons[i])
            snprintf(message + length, sizeof message - length, "%s%s", count++ ? " or " : "",
                     the_case->machines[i]->name);
    }
    event_diagnose(&(Diagnostic){
        .severity = SEVERITY_ERROR,
        .message = message,
        .help = "say which with --machine NAME, or with a line such as `# rvbox: machine rars`"});
}

static void report_conflict(const Case *the_case, const Evidence *const *reasons) {
    name_candidates(the_case, reasons);
    for (unsigned i = 0; the_case->machines[i]; i++)
        if (reasons[i])
            announce(the_case, the_case->machines[i], reasons[i], "for %s, because it %s");
}

// The draft has errors, and no machine is sure. One that accepts what was refused is worth a try.
static void name_lenient_machines(const Case *the_case) {
    for (unsigned i = 0; the_case->machines[i]; i++) {
        for (const Evidence *row = the_case->machines[i]->evidence; row && row->kind; row++) {
            bool is_refused = row->kind == EVIDENCE_CLUE && REFUSED_FORMS >> row->low & 1;
            if (is_refused && row->weight > 0 && holds(the_case, i, row))
                announce(the_case, the_case->machines[i], row,
                         "--machine %s may suit the program, because it %s");
        }
    }
}

static void list_machines(Case *the_case) {
    const Machine **end = the_case->machines;
    for (const Machine *const *machine = machines; *machine; machine++)
        *end++ = *machine;
    for (unsigned i = 0; BOARD_HAS_OTHER_CHIPS && i < ABSENT_MACHINES; i++)
        *end++ = &absent_machines[i];
}

static bool refuse_absent(const Case *the_case, const Machine *machine, const Evidence *row) {
    tell(the_case, machine, row,
         "rvbox has no machine for %s, and the program seems to be for that: it %s",
         "--machine NAME tries it on another machine");
    return false;
}

bool machine_choose(const Program *draft, const Clues *clues, const Machine **machine) {
    if (clues->named || (draft->machine != machines[0] && !draft->machine->evidence)) {
        *machine = clues->named ? clues->named : draft->machine; // a dialect may have its own
        return true;
    }
    Case the_case = {.draft = draft, .clues = clues};
    list_machines(&the_case);
    note_top_bytes(&the_case);
    the_case.service_kind = scan_program(draft, mark_rows, &the_case);
    const Evidence *reasons[MOST_MACHINES] = {0};
    unsigned chosen = 0, candidates = weigh_all(&the_case, reasons, &chosen);
    if (candidates && !the_case.machines[chosen]->maps)
        return refuse_absent(&the_case, the_case.machines[chosen], reasons[chosen]);
    if (candidates > 1) {
        the_case.has_rivals = true;
        candidates = weigh_all(&the_case, reasons, &chosen);
    }
    if (candidates > 1) {
        report_conflict(&the_case, reasons);
        return false;
    }
    if (candidates)
        announce(&the_case, machines[chosen], reasons[chosen],
                 "running on the %s machine, because the program %s");
    else if (clues->failed)
        name_lenient_machines(&the_case);
    *machine = machines[chosen];
    return true;
}
