// Which of the host's files a board may reach, and how one is opened without escaping those rules.
#pragma once

#include "tools/text.h"

typedef enum { ACCESS_NONE, ACCESS_SOURCE, ACCESS_READ, ACCESS_WRITE } Access; // each adds a right

typedef struct Rule {
    char *path; // resolved; covers all that is below it
    Access access;
} Rule;

// Zeroed, they allow nothing. The longest path decides, and of two equal ones the later.
typedef struct Rules {
    Rule *items;
    size_t count;
} Rules;

// The path need not exist yet. NULL is ignored.
void rules_add(Rules *rules, const char *path, Access access);
void rules_truncate(Rules *rules, size_t count);

// `resolved` comes from resolve_path, here and below.
bool rules_allow(const Rules *rules, const char *resolved, Access needed);

// Opens a regular file. No link is followed, so one made since the path was checked leads nowhere.
// Returns a descriptor, or -1 with errno set.
int confined_open(const char *resolved, int flags);

// Replaces a file in one step, so that a failure leaves the old one. False with errno set.
bool confined_replace(const char *resolved, const Text *bytes);

// Renames a regular file, or removes it if `to` is NULL. Whatever is lost must be a file that could
// be written, and the result is never executable: so this gains nothing over writing. False with
// errno set.
bool confined_rename(const char *resolved, const char *to);
