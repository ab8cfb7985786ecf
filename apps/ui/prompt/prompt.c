// The prompt: tells commands from source, and keeps up with a paste.
#include "apps/ui/prompt/prompt.h"

#include "apps/session/process/scheduler.h"
#include "apps/session/session.h"
#include "apps/session/source.h"
#include "apps/ui/commands.h"
#include "kernel/board.h"
#include "kernel/console.h"
#include "kernel/cpu.h"
#include "kernel/link.h"

#include <string.h>

enum { END_OF_PASTE = 0x04 };
enum {
    NEXT_BYTE_US = 2000, // in a paste the next byte comes sooner than this
    TYPED_US = 40000,    // a key with nothing after it for this long was typed
    PAUSE_US = 150000,   // a paste does not stop for this long
    PASTE_OVER_US = 500000,
};

Editor prompt_editor;
static Editor *const editor = &prompt_editor;

static struct {
    uint16_t unechoed_lines;
    uint16_t pasted_length; // of the line, if a paste stopped in it
    uint8_t status;         // of the first command that failed
    bool in_paste;          // the line began straight after the one before
    bool overlong;          // the start of this line has gone to the assembler already
    bool too_long;          // this command did not fit
    bool repeats, leaving;
    uint8_t blank_lines; // before a program's first line; they count, but start no program
} prompt;

// Faults and limits are what a debugging script is about; its own mistakes are not.
static void note_status(int status) {
    if (prompt.status == 0 && (status == STATUS_FAILED || status == STATUS_ASSEMBLY_ERROR))
        prompt.status = (uint8_t)status;
}

static bool more_comes_within(uint32_t us) {
    return shell_key_waiting(0) || shell_key_waiting(timer_now_us() + us);
}

// Echo is the first thing to go when input gets ahead.
static bool can_echo(void) {
    return console_is_terminal() && console_can_print(LIMIT_RECEIVE_BYTES / 2);
}

static void resume_echo(void) {
    if (editor->echo || !console_is_terminal())
        return;
    printf("(%d more lines received)\n" PROMPT "%s", prompt.unechoed_lines, editor->line);
    prompt.unechoed_lines = 0;
    editor->echo = true;
}

// A terminal may have been attached at any time, so it is asked for bracketed paste often.
static void show_prompt(void) {
    editor_clear(editor);
    prompt.in_paste = false;
    prompt.pasted_length = 0;
    editor->echo = console_is_terminal();
    if (!editor->echo)
        return;
    console_fresh_line();
    fputs("\033[?2004h" PROMPT, stdout);
}

static void end_paste_with_errors(void) {
    session_program();
    show_prompt();
}

static void cancel(void) {
    bool dropped_input = console_clear_interrupt();
    shell_drop_key();
    puts("^C");
    if ((dropped_input || prompt.overlong) && source_is_open()) {
        source_discard();
        puts("the unfinished paste was thrown away");
    }
    unsigned killed = processes_kill_runaways();
    if (killed != 0)
        printf("ended %u processes that had reached the limit\n", killed);
    prompt.overlong = prompt.too_long = prompt.repeats = false;
    prompt.unechoed_lines = 0;
    show_prompt();
}

static void spill_line(void) {
    source_feed(editor->line, editor->length);
    editor_clear(editor);
    prompt.overlong = true;
}

static void take_escape_as_text(void) {
    size_t size;
    const char *bytes = shell_key_bytes(&size);
    spill_line();
    source_feed(bytes, size);
}

// All up to Ctrl-D or the closing bracket is source.
static int take_paste(void) {
    unsigned lines = 0;
    bool echo = can_echo(), line_open = editor->length != 0;
    int key;
    while ((key = shell_key(CONSOLE_FOREVER)) != END_OF_PASTE && key != KEY_PASTE_END &&
           key != CONSOLE_END && key != CONSOLE_INTERRUPTED) {
        if (key == CONSOLE_LOST)
            source_mark_lost();
        if (key > UINT8_MAX) {
            take_escape_as_text();
            line_open = true;
        }
        if (key < 0 || key > UINT8_MAX)
            continue;
        editor->line[editor->length++] = (char)key;
        if (echo)
            editor_echo((char)key);
        line_open = key != '\n';
        editor->cursor = editor->length;
        if (line_open && editor->length < LIMIT_COMMAND_BYTES)
            editor_take_text(editor, echo);
        if (!line_open || editor->length >= LIMIT_COMMAND_BYTES)
            spill_line();
        lines += !line_open;
        echo = echo && (line_open || can_echo());
    }
    if (key == CONSOLE_INTERRUPTED)
        return 0;
    if (line_open) {
        spill_line();
        source_feed("\n", 1);
    }
    prompt.overlong = prompt.repeats = false;
    lines += line_open;
    console_fresh_line();
    if (console_is_terminal())
        printf("(%u line%s pasted)\n", lines, lines == 1 ? "" : "s");
    return source_has_errors() && !session_program() ? session_failure() : 0;
}

static int command_paste(char *arguments) {
    (void)arguments;
    if (console_is_terminal())
        puts("everything up to Ctrl-D is source");
    editor_clear(editor);
    return take_paste();
}

SHELL_COMMAND(paste) = {
    "paste", "", "take everything up to Ctrl-D as source", command_paste, GROUP_PROGRAM, false};

// What follows the word shows that `run : nop` and `list = 4` define it.
static bool defines_first_word(const char *line, size_t length) {
    const char *next = line + length + strspn(line + length, " \t");
    return (*next == ':' && (next[1] == '\0' || next[1] == ' ' || next[1] == '\t')) || *next == '=';
}

// After an error, such as an .include that failed, these are likelier to be the program's macros.
static bool may_be_lost_macro(const Command *command) {
    return source_has_errors() &&
           (strcmp(command->name, "exit") == 0 || strcmp(command->name, "print") == 0);
}

static bool is_command(const char *line) {
    if (prompt.overlong || line[0] == ':')
        return !prompt.overlong;
    size_t length = command_word_length(line);
    const Command *command = length ? command_find(line, length) : NULL;
    if (!command || command->group == GROUP_HOST || defines_first_word(line, length) ||
        may_be_lost_macro(command))
        return false;
    if (!source_defines_word(line, length))
        return true;
    if (editor->echo && !more_comes_within(TYPED_US))
        printf("note: the program defines %s, so this line is source; :%s is the command\n",
               command->name, command->name);
    return false;
}

// A slip such as `stpe` would otherwise start a new program, and so throw this one away.
static bool is_mistyped_command(const char *line) {
    size_t length = command_word_length(line);
    return editor->echo && !prompt.overlong && length > 2 && !shell_key_waiting(0) &&
           line[0] != '.' && !strpbrk(line, ":,#") && command_near(line, length) &&
           !source_claims_word(line, length) && !more_comes_within(TYPED_US);
}

// An answer typed when the program is not asking would do the same.
static bool is_stray_number(const char *line) {
    line += line[0] == '-';
    return editor->echo && !prompt.overlong && session_current_program() && line[0] != '\0' &&
           line[strspn(line, "0123456789")] == '\0';
}

static void take_command(void) {
    const char *name = editor->line + (editor->line[0] == ':');
    const Command *command = command_find(name, command_word_length(name));
    editor_remember(editor);
    prompt.repeats = command && command->repeats && editor->length < LIMIT_RECALL_BYTES;
    int status = prompt.too_long ? command_refuse_too_long(name) : command_execute(editor->line);
    prompt.too_long = false;
    prompt.blank_lines = 0;
    if (prompt.overlong || prompt.leaving)
        return; // Ctrl-C cut a paste short, and `cancel` comes next
    note_status(status);
    if (link_stopped())
        shell_drop_key();
    console_clear_interrupt();
    show_prompt();
}

static void take_source_line(void) {
    bool blank = !prompt.overlong && editor->line[strspn(editor->line, " \t")] == '\0';
    bool in_paste = more_comes_within(editor->echo ? NEXT_BYTE_US : 0);
    if (!in_paste)
        editor_remember(editor);
    editor->line[editor->length] = '\n';
    if (blank && !source_is_open()) {
        prompt.blank_lines = in_paste ? prompt.blank_lines + 1 : 0;
    } else {
        for (; prompt.blank_lines != 0; prompt.blank_lines--)
            source_feed("\n", 1);
        source_feed(editor->line, editor->length + 1u);
    }
    prompt.overlong = prompt.repeats = false;
    prompt.unechoed_lines += !editor->echo;
    prompt.in_paste = in_paste;
    prompt.pasted_length = 0;
    editor_clear(editor);
    if (editor->echo && !in_paste)
        show_prompt();
    else
        editor->echo = editor->echo && can_echo();
}

// A file with no final newline leaves its last line open, and `run` is then typed onto its end.
static void split_off_typed_command(void) {
    size_t pasted = prompt.pasted_length;
    if (pasted == 0 || pasted >= editor->length || !is_command(editor->line + pasted))
        return;
    if (strchr(" \t,", editor->line[pasted - 1]))
        return; // the paste only stalled, in the middle of `j exit`
    source_feed(editor->line, pasted);
    source_feed("\n", 1);
    editor->cursor = editor->length -= pasted;
    memmove(editor->line, editor->line + pasted, editor->length + 1u);
}

static void take_line(void) {
    if (editor->echo)
        putchar('\n');
    split_off_typed_command();
    if (editor->length == 0 && prompt.repeats)
        editor_recall_last(editor);
    if (is_stray_number(editor->line)) {
        shell_fail("the program is not reading input now");
        show_prompt();
        return;
    }
    if (!is_command(editor->line) && !is_mistyped_command(editor->line)) {
        take_source_line();
        return;
    }
    if (!editor->echo && console_is_terminal()) {
        resume_echo();
        putchar('\n');
    }
    take_command();
}

static void take_byte_alone(char byte) {
    if (editor_insert(editor, byte))
        return;
    if (is_command(editor->line)) {
        prompt.too_long = true;
        return;
    }
    spill_line();
    editor_insert(editor, byte);
}

static void take_byte(char byte) {
    take_byte_alone(byte);
    editor_take_text(editor, editor->echo);
}

static bool completes(void) {
    return editor->echo && !prompt.overlong && editor->length != 0 &&
           !more_comes_within(TYPED_US) && editor_complete(editor);
}

static bool is_in_string(const char *line) {
    bool inside = false;
    for (; *line; line++) {
        if (*line == '"')
            inside = !inside;
        else if (inside && *line == '\\' && line[1])
            line++;
    }
    return inside;
}

// A control character or an escape sequence edits the line if a person pressed it. In a pipe or in
// the midst of a paste it is text, such as the colour codes in a string.
static bool take_as_text(int key) {
    char bytes[16] = {(char)key};
    size_t size = 1;
    if (key > UINT8_MAX) {
        const char *sequence = shell_key_bytes(&size);
        memcpy(bytes, sequence, size);
    }
    bool is_quoted = is_in_string(editor->line) && key != 0x7f && key != '\b';
    if (console_is_terminal() &&
        !(editor->cursor == editor->length && (prompt.in_paste || is_quoted) &&
          (key == KEY_UNKNOWN || more_comes_within(NEXT_BYTE_US))))
        return false;
    for (size_t i = 0; i < size; i++)
        take_byte_alone(bytes[i]);
    return true;
}

static void take_key(int key) {
    if (key == '\n') {
        take_line();
    } else if ((key >= ' ' && key <= UINT8_MAX && key != 0x7f) || (key == '\t' && !completes())) {
        take_byte((char)key);
    } else if (key == KEY_PASTE_BEGIN) {
        note_status(take_paste());
        if (!console_interrupted())
            show_prompt();
    } else if (key == CONSOLE_LOST) {
        source_mark_lost();
        spill_line();
    } else if (key == CONSOLE_INTERRUPTED) {
        cancel();
    } else if (key == END_OF_PASTE && editor->length == 0 && link_attached()) {
        prompt.leaving = true;
    } else if (!take_as_text(key)) {
        editor_edit(editor, key);
    }
}

// How long to wait for a key before taking the paste to be over.
static uint64_t patience(void) {
    if (!console_is_terminal() || shell_key_waiting(0))
        return CONSOLE_FOREVER;
    if (!editor->echo || (prompt.in_paste && editor->length != 0))
        return timer_now_us() + PAUSE_US;
    return editor->length == 0 && source_has_errors() ? timer_now_us() + PASTE_OVER_US
                                                      : CONSOLE_FOREVER;
}

static void take_silence(void) {
    if (prompt.in_paste)
        prompt.pasted_length = editor->length;
    prompt.in_paste = false;
    if (!editor->echo)
        resume_echo();
    else if (editor->length == 0)
        end_paste_with_errors();
}

// If that byte was noise and not a host, what was taken for a frame is missing from the source.
static void take_frame(void) {
    if (!link_accept() && source_is_open())
        source_mark_lost();
}

// As shell_key, with background processes running while it waits.
static int key_while_jobs_run(uint64_t deadline_us) {
    int key;
    while ((key = shell_key(0)) == CONSOLE_NONE && scheduler_is_busy() &&
           timer_now_us() < deadline_us) {
        console_flush();
        scheduler_turn(deadline_us);
    }
    return key == CONSOLE_NONE ? shell_key(deadline_us) : key;
}

int prompt_loop(void) {
    bool hosted = link_attached();
    memset(&prompt, 0, sizeof prompt);
    session.at_prompt = true;
    show_prompt();
    while (!prompt.leaving && link_attached() == hosted) {
        int key = shell_key(0);
        if (key == CONSOLE_NONE)
            key = key_while_jobs_run(patience());
        if (key == CONSOLE_NONE)
            take_silence();
        else if (key == FRAME_START && !hosted)
            take_frame();
        else if (key != CONSOLE_END)
            take_key(key);
        else if (editor->length != 0)
            take_line();
        else
            break;
    }
    session.at_prompt = false;
    return prompt.status;
}

static int command_exit(char *arguments) {
    (void)arguments;
    prompt.leaving = link_attached();
    if (prompt.leaving)
        return 0;
    fputs("\033[?2004l", stdout);
    console_flush();
    board_power_off();
    return shell_fail("this board cannot turn itself off; close the terminal program");
}

SHELL_COMMAND(exit) = {"exit",         "",   "leave the emulator or rvbox console", command_exit,
                       GROUP_SETTINGS, false};
SHELL_COMMAND(quit) = {"quit", "", "the same as exit", command_exit, GROUP_SETTINGS, false};
