// The prompt's program, while its source is still arriving.
#pragma once

#include "apps/session/session.h"

// Throws the program away, with its guest.
void source_discard(void);

// Source from the console. The first after a finished assembly starts a new program.
void source_feed(const char *bytes, size_t size);

// The same from a file. Returns 0 or an ExitStatus.
int source_add_file(const char *path);

// Bytes were lost here, so the program must not run.
void source_mark_lost(void);

bool source_is_open(void);

// Whether an open program has errors that are waiting for the paste to end.
bool source_has_errors(void);

// Whether the open program has a macro or label of that name, which hides a command.
bool source_defines_word(const char *word, size_t length);

// The same, or a mnemonic. Slow.
bool source_claims_word(const char *word, size_t length);

// Where the assembler's diagnostics go.
void source_report(const Diagnostic *diagnostic);
