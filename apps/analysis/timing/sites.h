// Cycles and stalls for each instruction of the text, which is called its site. The table is a
// spare buffer: a guest that needs the RAM takes it, and only the listing is lost.
#pragma once

#include "apps/analysis/timing/issue.h"

typedef struct Reason {
    uint32_t culprit; // the address of the instruction waited for, or else of the one stalled
    uint8_t cause;    // StallCause
    uint8_t reg;      // the register waited for, or 0
} Reason;

typedef struct Site {
    uint64_t runs;
    uint64_t paired; // runs that shared the cycle of the instruction before
    uint32_t stalls; // the first of a list, as an offset into the buffer; 0 ends it
} Site;

typedef struct Stall {
    uint64_t cycles;
    Reason reason;
    uint32_t next;
} Stall;

typedef struct Sites {
    Buffer buffer; // a Site for each possible instruction, then Stalls
    uint32_t text, count, shift;
} Sites;

void sites_init(Sites *sites, const Program *program);
void sites_clear(Sites *sites);

// NULL outside the text, or without the memory.
static inline Site *sites_at(const Sites *sites, uint32_t pc) {
    uint32_t index = (pc - sites->text) >> sites->shift;
    Site *first = (Site *)sites->buffer.bytes;
    return index < sites->count && first ? first + index : NULL;
}

static inline Stall *sites_stall(const Sites *sites, uint32_t offset) {
    return offset ? (Stall *)(sites->buffer.bytes + offset) : NULL;
}

void sites_charge(Sites *sites, Site *site, Reason reason, uint64_t cycles);

// The instructions of one source line; or one instruction, where there is no source.
typedef struct TimedLine {
    uint32_t start, end;
    SourceLine line; // line 0: no source
    uint64_t runs, cycles, stalls;
} TimedLine;

// Walks the lines that ran, in the order of their addresses. Start with a zeroed one.
bool sites_next_line(const Sites *sites, const Program *program, TimedLine *timed);
