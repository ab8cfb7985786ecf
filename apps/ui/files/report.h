// How the file commands explain a failure.
#pragma once

#include <stdint.h>

// 0 for a result that is not negative; otherwise says "cannot VERB NAME: why" and gives a status.
int files_check(int32_t result, const char *verb, const char *name);

// Says what is wrong with the disk, if anything is, and gives a status.
int files_check_disk(void);

// Splits `arguments` into exactly that many names, or says how the command is used.
int files_take_names(char *arguments, const char **names, int count, const char *usage);
