// Tells source from commands, and takes it in: a paste as fast as it comes, with its errors held
// until it is over, and a typed line only once it is known to cost nothing.
#include "apps/session/source.h"
#include "apps/ui/commands.h"
#include "apps/ui/prompt/state.h"
#include "kernel/console.h"

#include <string.h>

static LineEditor *const editor = &prompt_line;

// What follows the word shows that `run : nop` and `list = 4` define it.
static bool defines_first_word(const char *line, size_t length) {
    const char *next = line + length + strspn(line + length, " \t");
    return *next == ':' || *next == '=';
}

// After an error, such as an .include that failed, these are likelier to be the program's macros.
static bool may_be_lost_macro(const Command *command) {
    return source_has_errors() &&
           (strcmp(command->name, "exit") == 0 || strcmp(command->name, "print") == 0);
}

bool intake_is_command(const char *line) {
    if (prompt.overlong || line[0] == ':')
        return !prompt.overlong;
    size_t length = command_word_length(line);
    const Command *command = length ? command_find(line, length) : NULL;
    if (!command || command->group == GROUP_HOST || defines_first_word(line, length) ||
        may_be_lost_macro(command))
        return false;
    if (!source_defines_word(line, length))
        return true;
    if (editor->echo && !prompt_more_comes_within(TYPED_US))
        printf("note: the program defines %.*s, so this line is source; :%s is the command\n",
               (int)length, line, command->name);
    return false;
}

// Echo is the first thing to go when input gets ahead.
static bool can_echo(void) {
    return console_is_terminal() && console_can_print(LIMIT_RECEIVE_BYTES / 2);
}

void intake_spill_line(void) {
    source_feed(editor->line, editor->length);
    line_clear(editor);
    prompt.overlong = true;
}

// Adds a key of a paste, and any text that is waiting behind it. True if that ended a line.
static bool take_pasted_key(int key, bool echo) {
    if (key > UINT8_MAX) {
        size_t size;
        const char *bytes = shell_key_bytes(&size);
        intake_spill_line();
        source_feed(bytes, size);
        return false;
    }
    bool ends_line = key == '\n';
    editor->line[editor->length++] = (char)key;
    editor->line[editor->length] = '\0';
    editor->cursor = editor->length;
    if (echo)
        line_echo((char)key);
    if (!ends_line && editor->length < LIMIT_COMMAND_BYTES)
        line_take_text(editor, echo);
    if (ends_line || editor->length >= LIMIT_COMMAND_BYTES)
        intake_spill_line();
    return ends_line;
}

static bool ends_paste(int key) {
    return key == END_OF_PASTE || key == KEY_PASTE_END || key == CONSOLE_END ||
           key == CONSOLE_INTERRUPTED;
}

int intake_paste(bool bracketed) {
    unsigned lines = 0;
    bool echo = can_echo(), line_open = editor->length != 0;
    int key;
    text_begin_step();
    prompt.rest = REST_NONE;
    while (!ends_paste(key = shell_key(CONSOLE_FOREVER))) {
        if (key == CONSOLE_LOST)
            source_mark_lost();
        if (key < 0)
            continue;
        line_open = !take_pasted_key(key, echo);
        lines += !line_open;
        echo = echo && (line_open || can_echo());
    }
    // Part of one line, such as a command copied from the tutorial, waits for Enter as if typed.
    if (bracketed && !prompt.overlong)
        prompt.pasted_length = editor->length;
    if (key == CONSOLE_INTERRUPTED || (bracketed && !prompt.overlong))
        return 0;
    if (line_open) {
        intake_spill_line();
        source_feed("\n", 1);
        lines++;
    }
    prompt.overlong = prompt.repeats = prompt.first_line_held = false;
    console_fresh_line();
    if (console_is_terminal())
        printf("(%u line%s pasted)\n", lines, lines == 1 ? "" : "s");
    return source_has_errors() && !session_program() ? session_failure() : 0;
}

static int command_paste(char *arguments) {
    (void)arguments;
    if (console_is_terminal())
        puts("everything up to Ctrl-D is source");
    line_clear(editor);
    return intake_paste(false);
}

SHELL_COMMAND(paste) = {
    "paste", "", "take everything up to Ctrl-D as source", command_paste, GROUP_PROGRAM, false};

// The held line is the newest in the history.
static void begin_with_held_line(void) {
    const char *held = line_last_remembered();
    source_feed(held, strlen(held));
    source_feed("\n", 1);
    prompt.first_line_held = false;
}

static void take_pasted_line(void) {
    for (; prompt.blank_lines != 0; prompt.blank_lines--)
        source_feed("\n", 1);
    source_feed(editor->line, editor->length + 1u);
}

// One typed line never replaces a program: it may be a slip. A second shows that it was meant, and
// so a paste with a long delay after each line works too.
static void take_typed_line(void) {
    bool joins = !source_is_open() && session.source.state != SOURCE_EMPTY;
    LineVerdict verdict = source_type_line(editor->line, editor->length + 1u);
    if (verdict == LINE_WOULD_REPLACE && prompt.first_line_held) {
        begin_with_held_line();
        verdict = source_add_line(editor->line, editor->length + 1u) ? LINE_TAKEN : LINE_REFUSED;
    } else if (verdict == LINE_TAKEN && joins) {
        printf("(added as line %u)\n", text_count_lines(text_file(text_last_file())));
    }
    if (verdict == LINE_REFUSED)
        puts("(that line was refused, and nothing changed)");
    if (verdict == LINE_WOULD_REPLACE)
        puts("(nothing changed yet: typing a second line begins a new program with this one.\n"
             " To keep the program, use insert to add a line, or do to execute one.)");
    if (verdict == LINE_REFUSED && prompt.first_line_held)
        return;
    prompt.first_line_held = verdict == LINE_WOULD_REPLACE && editor->length < LIMIT_RECALL_BYTES;
    editor->line[editor->length] = '\0';
    line_remember(editor);
}

// More is at stake while no program is open, so the next byte is given longer to show a paste.
bool intake_paste_goes_on(void) {
    if (!editor->echo)
        return prompt_more_comes_within(0);
    if (!prompt.in_paste && 2 * prompt.slow_keys > editor->length)
        return false;
    return prompt_more_comes_within(source_is_open() ? TYPED_US : PAUSE_US);
}

void intake_line(void) {
    bool blank = !prompt.overlong && editor->line[strspn(editor->line, " \t")] == '\0';
    bool goes_on = intake_paste_goes_on();
    bool typed = editor->echo && !goes_on && !prompt.in_paste && !prompt.overlong;
    prompt.first_line_held &= typed;
    editor->line[editor->length] = '\n';
    editor->line[editor->length + 1] = '\0';
    if (blank && !source_is_open())
        prompt.blank_lines = goes_on ? prompt.blank_lines + 1 : 0;
    else if (typed)
        take_typed_line();
    else
        take_pasted_line();
    prompt.overlong = prompt.repeats = false;
    prompt.unechoed_lines += !editor->echo;
    prompt.in_paste = goes_on;
    prompt.pasted_length = prompt.slow_keys = 0;
    line_clear(editor);
    if (editor->echo && !goes_on)
        prompt_show();
    else
        editor->echo = editor->echo && can_echo();
}
