// How a feature joins the shell. Commands register themselves, each in its own file.
#pragma once

#include "apps/session/session.h"

typedef enum {
    GROUP_PROGRAM,
    GROUP_RUN,
    GROUP_INSPECT,
    GROUP_DEVICES,
    GROUP_FILES,
    GROUP_SETTINGS,
    GROUP_HOST, // for the host command; left out of help, and needs its colon at the prompt
} CommandGroup;

typedef struct Command {
    const char *name;      // never a mnemonic
    const char *arguments; // for help, as in "[N]"
    const char *summary;
    // `arguments` is the rest of the line, trimmed, and may be written to. Returns 0 or an
    // ExitStatus.
    int (*run)(char *arguments);
    CommandGroup group;
    bool repeats; // an empty line runs it again
} Command;

#ifdef __APPLE__
#define SHELL_SECTION "__DATA,shell_commands"
#else
#define SHELL_SECTION "shell_commands"
#endif

// SHELL_COMMAND(step) = {"step", "[N]", "execute N lines", command_step, GROUP_RUN, true};
#define SHELL_COMMAND(id)                                                                          \
    static const Command command_entry_##id                                                        \
        __attribute__((used, section(SHELL_SECTION), aligned(sizeof(void *))))

// Splits off the next word, or NULL. Double quotes group, and \" \\ \n work inside them.
char *shell_word(char **arguments);

// The index of `word` in a list that ends with NULL; otherwise says what was expected, and gives
// -1.
int shell_choice(const char *word, const char *const *choices);

// Prints "error: ..." and returns STATUS_FAILED.
int shell_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

// One row of a table of help, wrapped to fit 80 columns.
void shell_help_row(const char *name, const char *arguments, const char *meaning);

// Ends a command that ran the guest: session_stopped, and then the host's report. Returns 0 or an
// ExitStatus.
int shell_report(Guest *guest, RunResult result);

// While set, the guest's output and the echo of its input go here instead of to the console.
void shell_capture_output(void (*capture)(const uint8_t *bytes, size_t size));

// Prints a diagnostic and passes it to the host's report.
void shell_diagnose(const Diagnostic *diagnostic);

// One member of the host's JSON report; nothing at a terminal. A dot in the name nests
// ("registers.a0"). The value is a number if it reads as one, else a string.
void shell_value(const char *name, const char *format, ...) __attribute__((format(printf, 2, 3)));

// A command's binary result, for the host; nothing at a terminal.
void shell_data(const void *bytes, size_t size);

// The next key, with any line end as '\n' and escape sequences decoded, or a negative CONSOLE_
// value.
enum { KEY_UP = 256, KEY_DOWN, KEY_RIGHT, KEY_LEFT, KEY_HOME, KEY_END, KEY_DELETE };
enum { KEY_PAGE_UP = 264, KEY_PAGE_DOWN, KEY_PASTE_BEGIN, KEY_PASTE_END, KEY_ESCAPE, KEY_UNKNOWN };
int shell_key(uint64_t deadline_us);

// What was held down with the last key above UINT8_MAX.
enum { WITH_SHIFT = 1, WITH_ALT = 2, WITH_CONTROL = 4 };
unsigned shell_key_modifiers(void);

// The bytes that the last key above UINT8_MAX came as, for when they turn out to be text. Take them
// before asking for another key.
const char *shell_key_bytes(size_t *size);

// What shell_key has to give by the deadline, or whether it has anything. The key is left for it.
int shell_peek_key(uint64_t deadline_us);
bool shell_key_waiting(uint64_t deadline_us);
void shell_drop_key(void);

// As console_get_text. Call it straight after an ordinary key.
size_t shell_text(char *text, size_t room, bool echo);

// Asks the terminal for its size; 80 by 24 if it does not answer.
void shell_terminal_size(unsigned *columns, unsigned *rows);
