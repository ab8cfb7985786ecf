// The editor's keys, which are nano's, and its life from `edit` to the prompt.
#include "apps/ui/editor/editor.h"

#include "apps/ui/commands.h"
#include "apps/ui/editor/state.h"
#include "apps/ui/files/save.h"
#include "kernel/console.h"
#include "kernel/cpu.h"
#include "kernel/facts.h"
#include "kernel/lib/bytes.h"
#include "kernel/lib/numbers.h"
#include "kernel/lib/utf8.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

#define CONTROL(letter) ((letter) - '@')
#define META(letter) (0x1000 | (letter)) // Alt, which terminals send as Esc and then the key

enum { FEWEST_COLUMNS = 80, FEWEST_ROWS = 24, RUBOUT = 0x7f };
enum {
    NEXT_BYTE_US = 2000, // in a paste the next byte comes sooner than this
    META_US = 1000000,   // Esc and then a key do for Alt, on keyboards that lack it
    CHECK_US = 300000,   // the text is assembled after this much silence
};

void editor_say(Editor *editor, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(editor_memory(editor)->message, LIMIT_EDITOR_MESSAGE_BYTES, format, arguments);
    va_end(arguments);
}

static bool is_text(int key) {
    return key == '\t' || key == '\n' || (key >= ' ' && key <= UINT8_MAX && key != RUBOUT);
}

// Reads an answer on the message row. False if the question was cancelled.
static bool ask(Editor *editor, const char *what, const char *usual,
                char answer[LIMIT_SAVED_NAME_BYTES]) {
    char question[48];
    snprintf(question, sizeof question, usual && *usual ? "%s [%.30s]: " : "%s: ", what, usual);
    for (size_t length = 0;;) {
        answer[length] = '\0';
        editor_draw(editor, question, answer);
        int key = shell_key(CONSOLE_FOREVER);
        if (key == '\n')
            return true;
        if (key == RUBOUT || key == '\b') {
            while (length != 0 && utf8_continues((uint8_t)answer[--length]))
                continue;
        } else if (is_text(key)) {
            if (length + 1 < LIMIT_SAVED_NAME_BYTES)
                answer[length++] = (char)key;
        } else if (key < ' ' || key == KEY_ESCAPE) {
            return false;
        }
    }
}

static void save(Editor *editor, bool always_asks) {
    char answer[LIMIT_SAVED_NAME_BYTES] = "";
    editor_end_last_line(editor);
    editor_check(editor);
    const char *usual = save_default_name(editor->file);
    if ((always_asks || !usual) && !ask(editor, "Save as", usual, answer))
        return;
    const char *name = *answer ? answer : usual;
    if (name && save_file(editor->file, name) == 0)
        editor_say(editor, "Saved %s", name);
}

static void search(Editor *editor) {
    char answer[LIMIT_SAVED_NAME_BYTES], *sought = editor_memory(editor)->sought;
    if (!ask(editor, "Search", sought, answer))
        return;
    if (*answer)
        memcpy(sought, answer, sizeof answer);
    editor_search(editor);
}

static void go_to_line(Editor *editor) {
    char answer[LIMIT_SAVED_NAME_BYTES];
    uint64_t line;
    if (!ask(editor, "Go to line", NULL, answer))
        return;
    if (number_from_word(answer, &line))
        editor_go_to(editor, (uint32_t)MIN_OF(line, UINT32_MAX), 0);
    else
        editor_say(editor, "A line is a number, such as 12");
}

// The program knows all the files, and the kept text only those that were named or opened.
static void next_file(Editor *editor) {
    editor_end_last_line(editor);
    editor_check(editor);
    const Program *draft = session.source.build.draft;
    const char *name = NULL;
    bool is_past = false;
    for (uint32_t i = 0; draft && (name = program_file_name(draft, i)); i++) {
        bool is_this = strcmp(name, editor_text(editor)->name) == 0;
        if (is_past && !is_this)
            break;
        is_past |= is_this;
    }
    int file = name ? source_find_file(name) : 0;
    file = MAX_OF(file, 0); // the C library's files cannot be opened
    editor_say(editor, "%s", file == editor->file ? "The program has no other file" : "");
    if (file != editor->file) {
        editor->file = file;
        editor_go_to(editor, 1, 0);
    }
}

// Inserts a key with all the text that is waiting behind it, so that a paste costs few changes.
// Between brackets every key is text, since that is how a terminal sends a paste.
static void type(Editor *editor, int key, bool bracketed) {
    char bytes[LIMIT_EDITOR_TYPED_BYTES];
    size_t size = 0, count = 1;
    for (; key >= 0 && key != KEY_PASTE_END; count = 1) {
        char byte = (char)key;
        const char *piece = key > UINT8_MAX ? shell_key_bytes(&count) : &byte;
        if (key == '\n')
            count = strlen(piece = text_newline(editor_text(editor)));
        if (size + count > sizeof bytes) {
            editor_insert(editor, bytes, size);
            editor->last_action = ACTION_TYPING;
            size = 0;
        }
        memcpy(bytes + size, piece, count);
        size += count;
        if (key <= UINT8_MAX && key != '\n')
            size += shell_text(bytes + size, sizeof bytes - size, false);
        if (!bracketed && !is_text(shell_peek_key(timer_now_us() + NEXT_BYTE_US)))
            break;
        key = shell_key(CONSOLE_FOREVER);
    }
    editor_insert(editor, bytes, size);
    if (key == '\n' || bracketed)
        editor->action = ACTION_OTHER; // each typed line is a step of undo
    if (key == CONSOLE_LOST)
        editor_say(editor, "Input was lost: undo, and paste less at a time");
}

static void toggle_mark(Editor *editor) {
    editor->mark = editor->mark == NO_MARK ? editor->cursor : NO_MARK;
    editor->mark_follows_shift = false;
    editor_say(editor, "%s", editor->mark == NO_MARK ? "" : "Move to select, then cut or copy");
}

// nano's other names for the keys that move.
static bool moves(Editor *editor, int key) {
    switch (key) {
    case CONTROL('A'): return editor_move(editor, KEY_HOME, 0);
    case CONTROL('E'): return editor_move(editor, KEY_END, 0);
    case CONTROL('P'): return editor_move(editor, KEY_UP, 0);
    case CONTROL('N'): return editor_move(editor, KEY_DOWN, 0);
    case CONTROL('Y'): return editor_move(editor, KEY_PAGE_UP, 0);
    case CONTROL('V'): return editor_move(editor, KEY_PAGE_DOWN, 0);
    case META('\\'): return editor_move(editor, KEY_HOME, WITH_CONTROL);
    case META('/'): return editor_move(editor, KEY_END, WITH_CONTROL);
    default: return key > UINT8_MAX && editor_move(editor, key, shell_key_modifiers());
    }
}

static void take_key(Editor *editor, int key) {
    switch (key) {
    case RUBOUT:
    case '\b': editor_delete(editor, true); break;
    case KEY_DELETE:
    case CONTROL('D'): editor_delete(editor, false); break;
    case CONTROL('K'): editor_cut(editor, false); break;
    case META('6'): editor_cut(editor, true); break;
    case CONTROL('U'): editor_paste(editor); break;
    case CONTROL('^'):
    case META('a'): toggle_mark(editor); break;
    case CONTROL('Z'):
    case META('u'): editor_undo(editor, false); break;
    case META('e'): editor_undo(editor, true); break;
    case CONTROL('F'):
    case CONTROL('W'): search(editor); break;
    case META('w'): editor_search(editor); break;
    case CONTROL('_'):
    case META('g'): go_to_line(editor); break;
    case CONTROL('O'): save(editor, true); break;
    case CONTROL('S'): save(editor, false); break;
    case CONTROL('T'): editor_go_to_next_error(editor); break;
    case META('.'):
    case META('>'): next_file(editor); break;
    case CONTROL('L'): screen_clear(editor_screen(editor)); break;
    case CONTROL('G'):
        editor_say(editor, "M- is Alt or Esc.  M-E Redo  M-W Next match  M-> Next file  ^L Redraw");
        break;
    case CONSOLE_LOST: type(editor, key, false); break;
    case KEY_PASTE_BEGIN:
        editor->last_action = ACTION_OTHER;
        type(editor, shell_key(CONSOLE_FOREVER), true);
        break;
    default:
        if (is_text(key))
            type(editor, key, false);
        else
            moves(editor, key);
    }
}

// A line is not checked while the cursor is still in it: it would be marked at every key.
static int await_key(Editor *editor) {
    if (!shell_key_waiting(0))
        editor_draw(editor, NULL, NULL);
    if (editor->changed_line != 0 && editor->changed_line != editor_line(editor) &&
        !shell_key_waiting(timer_now_us() + CHECK_US)) {
        editor_check(editor);
        editor_draw(editor, NULL, NULL);
    }
    int key = shell_key(CONSOLE_FOREVER);
    if (key != KEY_ESCAPE)
        return key;
    int next = shell_peek_key(timer_now_us() + META_US);
    return next > ' ' && next < RUBOUT ? META(tolower(shell_key(0))) : key;
}

static bool is_ready_to_run(Editor *editor) {
    editor_end_last_line(editor);
    if (editor_check(editor))
        return true;
    if (editor->error_count != 0)
        editor_go_to_error(editor, editor_memory(editor)->errors);
    return false;
}

static EditorEnd serve_keys(Editor *editor) {
    for (;;) {
        int key = await_key(editor);
        if (key == CONTROL('X') || key == CONSOLE_INTERRUPTED || key == CONSOLE_END)
            return EDITOR_LEFT;
        editor_memory(editor)->message[0] = '\0';
        editor->last_action = editor->action;
        editor->action = ACTION_OTHER;
        if (key != CONTROL('R'))
            take_key(editor, key);
        else if (is_ready_to_run(editor))
            return EDITOR_RUN;
        text_notice_losses();
    }
}

// A guest that is being debugged is given up only if the editor does not fit beside it.
static bool take_memory(Editor *editor, unsigned columns, unsigned rows) {
    size_t size = sizeof(EditorMemory) + screen_size(columns, rows);
    if (!buffer_reserve(session.text.arena, &editor->memory, size)) {
        source_invalidate();
        if (!buffer_reserve(session.text.arena, &editor->memory, size))
            return false;
    }
    memset(editor->memory.bytes, 0, size);
    *editor_screen(editor) = (Screen){.columns = (uint8_t)columns, .rows = (uint8_t)rows};
    return true;
}

static void go_to_start(Editor *editor, bool file_is_chosen, uint32_t line) {
    SourceLine here;
    editor_check(editor);
    const MarkedError *first = editor_memory(editor)->errors;
    if (line == 0 && editor->error_count != 0 &&
        (!file_is_chosen || editor_error_at(editor, first->line))) {
        editor_go_to_error(editor, first);
    } else if (line == 0 && session.guest && session.guest->stop != STOP_EXIT &&
               program_line_at(session.program, guest_fault_pc(session.guest), &here) &&
               text_find(program_file_name(session.program, here.file)) == editor->file) {
        editor_go_to(editor, here.line, 0);
    } else {
        editor_go_to(editor, line, 0);
    }
}

static EditorEnd edit(Editor *editor, bool file_is_chosen, uint32_t line) {
    event_listen(&editor->listener);
    screen_enter();
    screen_clear(editor_screen(editor));
    fputs("\033[?25h", stdout);
    go_to_start(editor, file_is_chosen, line);
    EditorEnd end = serve_keys(editor);
    editor_end_last_line(editor);
    if (!session.guest)
        source_invalidate(); // so that its warnings are shown when it is next assembled
    screen_leave();
    event_unlisten(&editor->listener);
    return end;
}

EditorEnd editor_open(const char *file, uint32_t line) {
    unsigned columns, rows;
    shell_terminal_size(&columns, &rows);
    if (columns < FEWEST_COLUMNS || rows < FEWEST_ROWS) {
        shell_fail("the editor needs a terminal of 80 by 24; this one is %u by %u", columns, rows);
        return EDITOR_FAILED;
    }
    Editor editor = {.listener.hear = editor_hear,
                     .file = source_find_file(file),
                     .mark = NO_MARK,
                     .top_line = 1};
    if (editor.file < 0)
        return EDITOR_FAILED;
    EditorEnd end = EDITOR_FAILED;
    text_hold_fast(true);
    if (take_memory(&editor, MIN_OF(columns, LIMIT_VIEW_COLUMNS), MIN_OF(rows, LIMIT_VIEW_ROWS)))
        end = edit(&editor, file != NULL, line);
    else
        shell_fail("the editor needs more RAM than this text leaves; use edit LINE TEXT");
    text_hold_fast(false);
    buffer_free(session.text.arena, &editor.memory);
    buffer_free(session.text.arena, &editor.clipboard);
    return end;
}

// With no program, a name loads that file, or is what a new one will be saved as.
static const char *begin_text(const char *name) {
    int32_t handle = name ? session.files->open(name, FILE_SOURCE) : FILE_MISSING;
    if (handle >= 0)
        session.files->close(handle);
    if (handle != FILE_MISSING) {
        source_add_file(name);
        return name;
    }
    source_feed("", 0);
    if (name && strlen(name) < sizeof session.source.saved_as)
        memcpy(session.source.saved_as, name, strlen(name) + 1);
    return NULL;
}

static bool has_unsaved_text(void) {
    for (int index = 0; text_file(index); index++)
        if (text_file(index)->unsaved)
            return true;
    return false;
}

int editor_command(const char *file) {
    if (!console_is_terminal())
        return shell_fail("the editor needs a terminal; use edit LINE TEXT, insert and remove");
    if (session.source.state == SOURCE_EMPTY)
        file = begin_text(file);
    else if (file && strcmp(file, session.source.saved_as) == 0)
        file = NULL;
    switch (editor_open(file, 0)) {
    case EDITOR_RUN: session_reset(); return command_execute((char[]){"run"});
    case EDITOR_LEFT:
        if (has_unsaved_text())
            puts("(the text is kept, but not saved)");
        return 0;
    default: return STATUS_FAILED;
    }
}
