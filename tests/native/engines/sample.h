// A random program for tests/native/engines.c, with the machine and the start state that it needs.
#pragma once

#include "apps/machines/machines.h"
#include "apps/vm/platform.h"

// A long program overfills the block cache of a hifive1, and the trace cache of any board's test.
enum { LONG_WORDS = BY_RAM(300, 3000, 3000), MOST_WORDS = LONG_WORDS + 96 };

#define SAMPLE_TEXT 0x00400000u
#define SAMPLE_DATA 0x10010000u

typedef struct Sample {
    uint32_t words[MOST_WORDS], count, handler;
    uint32_t x[32];
    uint8_t pointers[4]; // registers that mostly hold addresses
    unsigned register_limit;
    unsigned wildness; // one thing in so many is done in a way that may fault
    bool smc, compressed, floats, near_edges;
    bool is_long;    // and without inner loops, so that all of it gets hot
    bool flat;       // misaligned accesses work, and there is a transparent frame buffer
    bool devices;    // it uses devices, CSRs and services
    bool interrupts; // from the timer
    bool user_mode;  // it runs under PMP
    bool followed;   // calls, tallies and breaks are kept
} Sample;

extern Sample sample;

void make_sample(uint32_t seed);

// RARS's machine, changed as the sample needs.
const Machine *sample_machine(const Machine *rars);

// The next of the sample's random numbers.
uint32_t below(uint32_t limit);
bool one_in(uint32_t n);
