// Finding and running commands, and reading their arguments.
#include "apps/ui/commands.h"

#include "kernel/console.h"
#include "kernel/lib/bytes.h"
#include "kernel/lib/spelling.h"
#include "kernel/limits.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>
#include <strings.h>

static const char BLANKS[] = " \t";

// GDB's, less those that are mnemonics, such as b.
static const struct {
    char word[4];
    const char *name;
} short_forms[] = {{"s", "step"},   {"n", "next"},     {"c", "continue"},   {"si", "stepi"},
                   {"ni", "nexti"}, {"fin", "finish"}, {"bt", "backtrace"}, {"p", "print"},
                   {"x", "mem"},    {"l", "list"},     {"r", "run"}};

// A format may follow with no blank, as in x/4w.
size_t command_word_length(const char *line) {
    return strcspn(line, " \t/");
}

static bool is_word(const char *name, const char *word, size_t length) {
    return strncasecmp(name, word, length) == 0 && name[length] == '\0';
}

// Every unindented line of a paste comes here, so first letters are compared before anything else.
const Command *command_find(const char *word, size_t length) {
    int first = tolower((unsigned char)word[0]);
    for (size_t i = 0; length < sizeof short_forms[0].word && i < COUNT_OF(short_forms); i++) {
        if (short_forms[i].word[0] == first && is_word(short_forms[i].word, word, length)) {
            word = short_forms[i].name;
            length = strlen(word);
            first = (unsigned char)word[0];
        }
    }
    EACH_COMMAND(command) {
        if (command->name[0] == first && is_word(command->name, word, length))
            return command;
    }
    return NULL;
}

const Command *command_near(const char *word, size_t length) {
    Spelling spelling = {.word = word, .length = length};
    const Command *nearest = NULL;
    EACH_COMMAND(command) {
        if (command->group != GROUP_HOST &&
            spelling_consider(&spelling, command->name, strlen(command->name)))
            nearest = command;
    }
    return nearest;
}

static char *trim(char *text) {
    text += strspn(text, BLANKS);
    for (char *end = text + strlen(text); end > text && strchr(BLANKS, end[-1]);)
        *--end = '\0';
    return text;
}

OUT_OF_LINE static int refuse_unknown(const char *line, size_t length) {
    const Command *command = command_near(line, length);
    if (command)
        return shell_fail("unknown command '%.*s'; did you mean %s?", (int)length, line,
                          command->name);
    return shell_fail("unknown command '%.*s'; help lists them", (int)length, line);
}

int command_execute(char *line) {
    line += line[0] == ':';
    size_t length = command_word_length(line);
    const Command *command = command_find(line, length);
    return command ? command->run(trim(line + length)) : refuse_unknown(line, length);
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
