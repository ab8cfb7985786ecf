// Finding and running commands, and reading their arguments.
#include "apps/ui/commands.h"

#include "kernel/console.h"
#include "kernel/limits.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char BLANKS[] = " \t";

size_t command_word_length(const char *line) {
    return strcspn(line, BLANKS);
}

const Command *command_find(const char *word, size_t length) {
    int first = tolower((unsigned char)word[0]); // every unindented line of a paste comes here
    EACH_COMMAND(command) {
        if (command->name[0] == first && strncasecmp(command->name, word, length) == 0 &&
            command->name[length] == '\0')
            return command;
    }
    return NULL;
}

// One letter wrong, missing or extra, or two swapped.
static bool one_slip_apart(const char *word, size_t length, const char *name) {
    for (; length != 0 && *word == *name; length--) {
        word++;
        name++;
    }
    size_t rest = strlen(name);
    if (length == rest + 1)
        return memcmp(word + 1, name, rest) == 0;
    if (length + 1 == rest)
        return memcmp(word, name + 1, length) == 0;
    if (length != rest || length == 0)
        return false;
    size_t skip = length > 1 && word[0] == name[1] && word[1] == name[0] ? 2 : 1;
    return memcmp(word + skip, name + skip, length - skip) == 0;
}

const Command *command_near(const char *word, size_t length) {
    EACH_COMMAND(command) {
        if (command->group != GROUP_HOST && one_slip_apart(word, length, command->name))
            return command;
    }
    return NULL;
}

static char *trim(char *text) {
    text += strspn(text, BLANKS);
    for (char *end = text + strlen(text); end > text && strchr(BLANKS, end[-1]);)
        *--end = '\0';
    return text;
}

int command_execute(char *line) {
    line += line[0] == ':';
    size_t length = command_word_length(line);
    const Command *command = command_find(line, length);
    if (command)
        return command->run(trim(line + length));
    command = command_near(line, length);
    if (command)
        return shell_fail("unknown command '%.*s'; did you mean %s?", (int)length, line,
                          command->name);
    return shell_fail("unknown command '%.*s'; help lists them", (int)length, line);
}

int command_refuse_too_long(const char *start) {
    if (strncmp(start, "args ", 5) == 0)
        return options_refuse_arguments();
    return shell_fail("a command may have at most %d bytes", LIMIT_COMMAND_BYTES);
}

int shell_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    console_fresh_line();
    fputs("error: ", stdout);
    vprintf(format, arguments);
    putchar('\n');
    va_end(arguments);
    return STATUS_FAILED;
}

char *shell_word(char **arguments) {
    char *next = *arguments + strspn(*arguments, BLANKS);
    if (*next == '\0')
        return NULL;
    char *word = next, *end = next;
    for (bool quoted = false; *next && (quoted || !strchr(BLANKS, *next)); next++) {
        if (*next == '"') {
            quoted = !quoted;
        } else if (quoted && *next == '\\' && next[1]) {
            next++;
            *end++ = *next == 'n' ? '\n' : *next;
        } else {
            *end++ = *next;
        }
    }
    *arguments = next + strspn(next, BLANKS);
    *end = '\0';
    return word;
}

bool shell_number(const char *word, uint64_t *value) {
    if (!word || !isdigit((unsigned char)word[0]))
        return false;
    char *end;
    errno = 0;
    *value = strtoull(word, &end, tolower((unsigned char)word[1]) == 'x' ? 16 : 10);
    return *end == '\0' && errno == 0;
}

int shell_choice(const char *word, const char *const *choices) {
    for (int i = 0; word && choices[i]; i++)
        if (strcasecmp(word, choices[i]) == 0)
            return i;
    fputs("error: expected ", stdout);
    for (int i = 0; choices[i]; i++)
        printf("%s%s", i == 0 ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
    putchar('\n');
    return -1;
}
