// RARS's command line, and what `rvbox rars` prints for it.
#pragma once

#include "tools/link/link.h"
#include "tools/options.h"

typedef enum { NOTATION_HEX, NOTATION_DECIMAL, NOTATION_ASCII } Notation;

typedef struct Range {
    uint32_t first, last;
} Range;

// The addresses of one of RARS's memory configurations.
typedef struct Configuration {
    const char *name, *map; // to RARS, and to the board
    Range text, data;
    uint32_t devices;
} Configuration;

typedef struct Dump {
    const char *segment, *format, *path;
} Dump;

typedef struct Request {
    FILE *out; // for all but the program's own output
    const Configuration *layout;
    Strings files, registers;
    Range *ranges;
    Dump *dumps;
    size_t range_count, dump_count;
    Notation notation;
    int32_t max_steps, assembly_status, simulation_status;
    bool assemble_only, project, brief, count, warnings_are_errors;
} Request;

// Also adds to the settings' commands and arguments. False, after printing RARS's complaint, if
// there is nothing more to do.
bool request_parse(Request *request, Settings *settings);

// "FIRST-LAST", both word-aligned and in order.
bool parse_range(const char *text, Range *range);

void print_word(Text *out, uint32_t word, Notation notation);

// The count, registers and memory that were asked for.
void print_state(Link *link, const Request *request, double instructions);

// Returns 0 or an ExitStatus.
int write_dumps(Link *link, const Request *request);

// The guest's memory, fetched a block at a time.
typedef struct MemoryView {
    Link *link;
    const Configuration *layout;
    uint32_t last; // nothing past this word will be asked for
    uint32_t cache_address;
    Text cache;
} MemoryView;

// False if RARS has no such address.
bool view_word(MemoryView *view, uint32_t address, uint32_t *word);
