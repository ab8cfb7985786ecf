// The prompt: reads keys into lines, runs those that are commands, and passes on the others.
#include "apps/session/process/scheduler.h"
#include "apps/session/session.h"
#include "apps/session/source.h"
#include "apps/ui/commands.h"
#include "apps/ui/host/events.h"
#include "apps/ui/prompt/state.h"
#include "apps/ui/terminal.h"
#include "kernel/board.h"
#include "kernel/console.h"
#include "kernel/cpu.h"
#include "kernel/link.h"

#include <string.h>

LineEditor prompt_line;
Prompt prompt;
static LineEditor *const editor = &prompt_line;

// Faults and limits are what a debugging script is about; its own mistakes are not.
void prompt_note_status(int status) {
    if (prompt.status == 0 && (status == STATUS_FAILED || status == STATUS_ASSEMBLY_ERROR))
        prompt.status = (uint8_t)status;
}

bool prompt_more_comes_within(uint32_t us) {
    return shell_key_waiting(0) || shell_key_waiting(timer_now_us() + us);
}

static void resume_echo(void) {
    if (editor->echo || !console_is_terminal())
        return;
    printf("(%d more lines received)\n" PROMPT "%s", prompt.unechoed_lines, editor->line);
    prompt.unechoed_lines = 0;
    editor->echo = true;
}

// A terminal may have been attached at any time, so it is asked for bracketed paste often.
void prompt_show(void) {
    line_clear(editor);
    prompt.in_paste = false;
    prompt.pasted_length = prompt.slow_keys = 0;
    editor->echo = console_is_terminal();
    if (!editor->echo)
        return;
    console_fresh_line();
    fputs("\033[?2004h" PROMPT, stdout);
}

static void end_paste_with_errors(void) {
    session_program();
    prompt_show();
}

static void cancel(void) {
    bool dropped_input = console_clear_interrupt();
    shell_drop_key();
    puts("^C");
    if ((dropped_input || prompt.overlong) && source_is_open() && !session.source.by_hand) {
        source_abandon_paste();
        puts("the unfinished paste was thrown away");
    }
    unsigned killed = processes_kill_runaways();
    if (killed != 0)
        printf("ended %u processes that had reached the limit\n", killed);
    prompt.overlong = prompt.too_long = prompt.repeats = prompt.first_line_held = false;
    prompt.rest = REST_NONE;
    prompt.unechoed_lines = 0;
    prompt_show();
}

// For a slip such as `stpe`, the nearest command is better advice than the assembler's.
static bool is_mistyped_command(const char *line) {
    size_t length = command_word_length(line);
    return editor->echo && !prompt.overlong && length > 2 && !shell_key_waiting(0) &&
           line[0] != '.' && !strpbrk(line, ":,#") && command_near(line, length) &&
           !source_claims_word(line, length) && !prompt_more_comes_within(TYPED_US);
}

// An answer that was typed when the program was not asking.
static bool is_stray_number(const char *line) {
    line += line[0] == '-';
    return editor->echo && !prompt.overlong && session_current_program() && line[0] != '\0' &&
           line[strspn(line, "0123456789")] == '\0';
}

// A script cannot answer, so it is never kept from leaving. The host knows a terminal from a pipe;
// on a serial line only the pace of the keys tells.
static bool is_person(void) {
    return link_attached() ? console_is_terminal() : prompt.slow_keys > 1 || editor->recalled != 0;
}

// With changes that exist nowhere else, a person has to ask twice in a row.
static bool may_leave(void) {
    if (!text_first_edited() || prompt.asked_to_leave || !is_person())
        return true;
    console_fresh_line();
    puts("the program has changes that are not saved: save them, or exit again to lose them");
    prompt.asked_to_leave = true;
    return false;
}

OUT_OF_LINE static const char *begin_command(void) {
    const char *name = editor->line + (editor->line[0] == ':');
    const Command *command = command_find(name, command_word_length(name));
    line_remember(editor);
    text_begin_step();
    prompt.repeats = command && command->repeats && editor->length < LIMIT_RECALL_BYTES;
    return name;
}

OUT_OF_LINE static void end_command(int status) {
    text_notice_losses();
    prompt.too_long = prompt.first_line_held = false;
    prompt.blank_lines = 0;
    if (prompt.overlong || prompt.leaving)
        return; // Ctrl-C cut a paste short, and `cancel` comes next
    prompt_note_status(status);
    if (link_stopped())
        shell_drop_key();
    if (terminal_take_begun_line() && !link_stopped())
        prompt.rest = shell_key_waiting(0) ? REST_WAITING : REST_POSSIBLE;
    console_clear_interrupt();
    prompt_show();
}

// A file with no final newline leaves its last line open, and `run` is then typed onto its end.
static void split_off_typed_command(void) {
    size_t pasted = prompt.pasted_length;
    if (pasted == 0 || pasted >= editor->length || !intake_is_command(editor->line + pasted))
        return;
    if (strchr(" \t,", editor->line[pasted - 1]))
        return; // the paste only stalled, in the middle of `j exit`
    source_feed(editor->line, pasted);
    source_feed("\n", 1);
    editor->cursor = editor->length -= pasted;
    memmove(editor->line, editor->line + pasted, editor->length + 1u);
}

// A command is let through, since a game that ends at one key is often followed by one. So is a
// paste.
static bool drops_rest_of_line(void) {
    RestOfLine rest = prompt.rest;
    prompt.rest = REST_NONE;
    if (rest == REST_NONE || prompt.overlong || intake_is_command(editor->line) ||
        (rest == REST_POSSIBLE && intake_paste_goes_on()))
        return false;
    if (editor->length != 0)
        puts("(the program did not read the rest of that line)");
    return true;
}

// True if the line is a command, which the caller then runs.
OUT_OF_LINE static bool take_line(void) {
    if (editor->echo)
        putchar('\n');
    if (drops_rest_of_line()) {
        prompt_show();
        return false;
    }
    split_off_typed_command();
    if (editor->length == 0 && prompt.repeats)
        line_recall_last(editor);
    if (is_stray_number(editor->line)) {
        shell_fail("the program is not reading input now");
        prompt_show();
        return false;
    }
    if (!intake_is_command(editor->line) && !is_mistyped_command(editor->line)) {
        intake_line();
        return false;
    }
    if (!editor->echo && console_is_terminal()) {
        resume_echo();
        putchar('\n');
    }
    return true;
}

static void take_byte_alone(char byte) {
    if (line_insert(editor, byte))
        return;
    if (intake_is_command(editor->line)) {
        prompt.too_long = true;
        return;
    }
    intake_spill_line();
    line_insert(editor, byte);
}

static void take_byte(char byte) {
    take_byte_alone(byte);
    line_take_text(editor, editor->echo);
}

static bool completes(void) {
    return editor->echo && !prompt.overlong && editor->length != 0 &&
           !prompt_more_comes_within(TYPED_US) && line_complete(editor);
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
          (key == KEY_UNKNOWN || prompt_more_comes_within(NEXT_BYTE_US))))
        return false;
    for (size_t i = 0; i < size; i++)
        take_byte_alone(bytes[i]);
    return true;
}

static void take_enter(void) {
    bool had_asked = prompt.asked_to_leave;
    if (take_line()) {
        const char *name = begin_command();
        end_command(prompt.too_long ? command_refuse_too_long(name)
                                    : command_execute(editor->line));
    }
    prompt.asked_to_leave &= !had_asked;
}

OUT_OF_LINE static void take_key(int key) {
    if ((key >= ' ' && key <= UINT8_MAX && key != 0x7f) || (key == '\t' && !completes())) {
        take_byte((char)key);
    } else if (key == KEY_PASTE_BEGIN) {
        prompt_note_status(intake_paste(true));
        if (!console_interrupted() && editor->length == 0)
            prompt_show();
    } else if (key == CONSOLE_LOST) {
        source_mark_lost();
        intake_spill_line();
    } else if (key == CONSOLE_INTERRUPTED) {
        cancel();
    } else if (key == END_OF_PASTE && editor->length == 0 && link_attached()) {
        prompt.leaving = may_leave();
        if (!prompt.leaving)
            prompt_show();
    } else if (!take_as_text(key)) {
        line_edit(editor, key);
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

OUT_OF_LINE static void take_silence(void) {
    if (prompt.in_paste)
        prompt.pasted_length = editor->length;
    prompt.in_paste = false;
    if (!editor->echo)
        resume_echo();
    else if (editor->length == 0)
        end_paste_with_errors();
}

// If that byte was noise and not a host, what was taken for a frame is missing from the source.
OUT_OF_LINE static void take_frame(void) {
    if (!link_accept() && source_is_open())
        source_mark_lost();
}

// As shell_key, with background processes running while it waits.
static int key_while_jobs_run(uint64_t deadline_us) {
    int key;
    while ((key = shell_key(0)) == CONSOLE_NONE && scheduler_is_busy() &&
           timer_now_us() < deadline_us) {
        host_serve_aside();
        console_flush();
        scheduler_turn(deadline_us);
    }
    return key == CONSOLE_NONE ? shell_key(deadline_us) : key;
}

OUT_OF_LINE static int await_key(void) {
    uint64_t began_us = editor->length != 0 ? timer_now_us() : 0;
    int key = key_while_jobs_run(patience());
    if (began_us != 0 && key >= 0 && timer_now_us() - began_us >= SLOW_KEY_US &&
        prompt.slow_keys < UINT8_MAX)
        prompt.slow_keys++;
    return key;
}

int prompt_loop(void) {
    bool hosted = link_attached();
    memset(&prompt, 0, sizeof prompt);
    session.at_prompt = true;
    text_set_spare();
    prompt_show();
    while (!prompt.leaving && link_attached() == hosted) {
        int key = shell_key(0);
        if (key == CONSOLE_NONE)
            key = await_key();
        if (key == CONSOLE_NONE)
            take_silence();
        else if (key == FRAME_START && !hosted)
            take_frame();
        else if (key == '\n' || (key == CONSOLE_END && editor->length != 0))
            take_enter();
        else if (key != CONSOLE_END)
            take_key(key);
        else
            break;
    }
    static const Diagnostic unsaved = {SEVERITY_NOTE, .message = "the changes were not saved"};
    if (hosted && !console_is_terminal() && text_first_edited() && !text_first_edited()->typed)
        event_diagnose(&unsaved);
    session.at_prompt = false;
    return prompt.status;
}

static int command_exit(char *arguments) {
    (void)arguments;
    if (!may_leave())
        return 0;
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
