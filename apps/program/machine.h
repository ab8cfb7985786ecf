// A machine: all that a guest sees of the computer it runs on, as constant data. The instances are
// in apps/machines. Each layer defines the part that it reads, so that none has to name a machine.
#pragma once

#include "apps/program/map.h"

typedef enum {
    PIXELS_RGB888, // a word, 0x00RRGGBB
    PIXELS_RGB565, // a halfword, red in the top five bits
    PIXELS_BGR233, // a byte, BBGGGRRR
} PixelFormat;

// A picture that lies in a region of the memory map, row by row from the top.
typedef struct Display {
    uint32_t base;
    uint16_t width, height;
    uint16_t stride; // bytes from one row to the next
    uint8_t format;  // PixelFormat
    uint8_t scale;   // a saved picture shows each pixel as a square of this side
    // More rows that lie elsewhere, and show below the others once the program uses them.
    uint16_t more_height;
    uint32_t more_base;
} Display;

// Where a program starts.
typedef enum {
    ENTRY_AS_RARS,     // at the first instruction, or at a global main that only functions precede
    ENTRY_GLOBAL_MAIN, // at a global main, else at the first instruction
    ENTRY_FIRST,       // at the first instruction
    ENTRY_AS_LD,       // at _start, else by calling a global main, else at the first instruction
} EntryRule;

// What is looked for in a program. "In range" is from `low` to `high`, both included.
typedef enum {
    EVIDENCE_END,
    EVIDENCE_ADDRESS,       // its code builds a number in range, which is not one of its own labels
    EVIDENCE_LOAD,          // it loads from such a number
    EVIDENCE_STORE,         // it stores to one
    EVIDENCE_INDEXED_STORE, // it adds something to one above 0x80000000, and stores there
    EVIDENCE_DATA,          // a word of its data is in range, which must be above 0x80000000
    EVIDENCE_ENTRY,         // its entry is in range, as an ELF file's may be
    EVIDENCE_CSR,           // it uses a CSR whose number is in range
    EVIDENCE_INSTRUCTION,   // it has the instruction word `low`, such as mret
    EVIDENCE_SERVICE,       // its ecalls have their number in a7, and one of them is in range
    EVIDENCE_A0_SERVICE,    // they have it in a0, as for Venus, and one is in range
    EVIDENCE_BARE_ECALL,    // it has an ecall before any instruction that writes a7
    EVIDENCE_SYMBOL,        // it defines a symbol named `name`
    EVIDENCE_CLUE,          // the assembler met the Clue `low` of apps/program/clues.h
    EVIDENCE_RIVAL,         // another machine is a candidate too
} EvidenceKind;

enum { WEIGHT_HINT = 1, WEIGHT_LIKELY = 2, WEIGHT_SURE = 4, WEIGHT_AGAINST = -16 };

// A sign that a program was written for a machine. Each counts once, and a machine is a candidate
// when their weights add up to WEIGHT_SURE. A weight may be negative.
typedef struct Evidence {
    uint8_t kind; // EvidenceKind
    int8_t weight;
    uint32_t low, high;
    const char *means; // completes "because it ...": "uses the address of the UART"
    const char *name;
} Evidence;

// The CSRs that give a program a trap handler of its own.
enum { NUMBER_OF_UTVEC = 0x005, NUMBER_OF_MTVEC = 0x305 };

// Rows of a list of Evidence.
#define SIGN(kind, weight, low, high, means)                                                       \
    { EVIDENCE_##kind, weight, low, high, means, NULL }
#define CLUE_SIGN(clue, weight, means) SIGN(CLUE, weight, CLUE_##clue, CLUE_##clue, means)

// A name that a machine's programs may use without defining it.
typedef struct Predefined {
    const char *name;
    uint32_t value;
} Predefined;

typedef struct Machine {
    const char *name;             // as in --machine
    const char *summary;          // one line for `help`
    const char *dialect;          // the source language that its programs are in, as in --dialect
    const MemoryMap *const *maps; // the usual one first; NULL ends the list
    const struct Platform *platform;     // for the engines: apps/vm/platform.h
    const struct DeviceTable *devices;   // apps/machines/devices/device.h; NULL if it has none
    const struct ServiceTable *services; // apps/machines/services/table.h; NULL for RARS's
    const struct Terms *terms;           // for the debugger: apps/program/terms.h
    const Display *display;              // or NULL
    const Predefined *symbols;           // {0} ends the list; or NULL
    const Evidence *evidence;            // the same
    EntryRule entry;
} Machine;

// These search a list that ends in NULL, and give NULL if nothing has that name.
const Machine *machine_named(const Machine *const *machines, const char *name);
const MemoryMap *machine_map_named(const Machine *const *machines, const char *name,
                                   const Machine **owner);
