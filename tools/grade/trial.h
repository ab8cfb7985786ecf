// One case, run on a program that the board has assembled.
#pragma once

#include "tools/grade/class.h"
#include "tools/link/link.h"

// Fills in the result, which means nothing if the link was lost. The link's messages must go to a
// Text, and its scratch folder must hold the case's files and no others.
void trial_run(Link *link, const Case *test, Result *result);

// Gives the board the case's input script, if it has one. False if the board refuses it.
bool trial_send_script(Link *link, const Case *test);

// Sets a verdict unless there is one, and adds a line to the details.
void result_note(Result *result, const char *verdict, const char *format, ...) PRINTF_LIKE(3);

// The same for the first lines of what the board said.
void result_quote(Result *result, const char *verdict, const Text *messages);
