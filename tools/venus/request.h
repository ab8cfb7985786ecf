// The command line of Venus's jar.
#pragma once

#include "tools/options.h"

enum { VENUS_FAILED = 255 }; // the jar's exit status after any error

typedef struct VenusRequest {
    Strings files; // the program, then its libraries
    const char *libraries, *defines, *width, *steps, *folder, *coverage, *json_coverage;
    int32_t max_steps; // negative for no limit
    bool dump, unset_registers, count, immutable_text, allow_gap, convention, memcheck,
        only_ecall_exits;
} VenusRequest;

// Also adds to the settings' commands and arguments. False after the jar's complaint.
bool venus_parse(VenusRequest *request, Settings *settings);
