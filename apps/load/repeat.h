// Sets aside what another pass of the assembler needs, see apps/asm/passes.h.
#pragma once

#include "apps/asm/passes.h"

// It is followed by the numbers that the last pass found, and then by its files.
typedef struct Script {
    uint32_t known_count, file_count;
    uint32_t known[];
} Script;

// It is followed by the file's name, a NUL, and its text.
typedef struct ScriptFile {
    uint32_t size;
    bool typed, has_text; // without its text, the file is read again
    char name[];
} ScriptFile;

// Ends the draft, and leaves an empty arena in its place. The script lies between that and `end`,
// where the first pass's arena ended. NULL if there is no room, or typed source was not kept.
const Script *script_set_aside(Program *draft, const Passes *passes, uint8_t *end);

const ScriptFile *script_next_file(const Script *script, const ScriptFile *previous);
const char *script_file_text(const ScriptFile *file);
