// The steps that the subcommands share. Those that give an int give 0 or an ExitStatus.
#pragma once

#include "tools/link/link.h"
#include "tools/options.h"

// A link that is not yet open, on the process's own streams, with a report.
Link *remote_create(void);

// Opens the wire and takes the board over. The files in `sources` and the folders that the
// settings allow are put within the board's reach first, so that a missing one costs no boot.
int remote_open(Link *link, const Settings *settings, const Strings *sources);

// What they print is passed on only if one fails.
int remote_send(Link *link, const Strings *commands);

// Sends "COMMAND WORD", with the word in quotes; for one word, or for each.
int remote_send_word(Link *link, const char *command, const char *word);
int remote_send_each(Link *link, const char *command, const Strings *words);

// Sends the settings' commands, the sources and the guest's arguments, and assembles.
int remote_load(Link *link, const Settings *settings, const Strings *sources);

// Runs a command, and puts its binary result in `data` in place of what was there.
int remote_fetch(Link *link, Text *data, const char *format, ...) PRINTF_LIKE(3);

// Sends "query ..." and gives its answer, which the caller deletes; NULL if that failed.
cJSON *remote_query(Link *link, const char *format, ...) PRINTF_LIKE(2);

// Runs a command, and puts what it prints in `text`; or passes that on, if the command fails.
int remote_capture(Link *link, Text *text, const char *format, ...) PRINTF_LIKE(3);

// Says why the link was lost, if it was, writes the report if asked, and frees the link.
// Returns the exit status.
int remote_close(Link *link, const Settings *settings, int status);
