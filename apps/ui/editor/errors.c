// The editor's marks: the text's errors, each at its line.
#include "apps/ui/editor/state.h"
#include "kernel/lib/bytes.h"

#include <stdio.h>
#include <string.h>

static uint32_t name_crc(const char *name) {
    return name ? crc32_update(0, name, strlen(name)) : 0;
}

static void mark_error(Editor *editor, const Diagnostic *diagnostic) {
    if (diagnostic->severity != SEVERITY_ERROR || editor->error_count == LIMIT_EDITOR_ERRORS)
        return;
    MarkedError *error = &editor_memory(editor)->errors[editor->error_count++];
    error->file_name = name_crc(diagnostic->file);
    error->line = diagnostic->line;
    error->column = diagnostic->column;
    snprintf(error->text, sizeof error->text, diagnostic->help ? "%s; %s" : "%s",
             diagnostic->message, diagnostic->help);
}

// Nothing may be printed over the editor, so it keeps every event to itself.
bool editor_hear(Listener *self, const Event *event) {
    Editor *editor = (Editor *)self;
    if (event->kind == EVENT_DIAGNOSTIC && editor->checking)
        mark_error(editor, event->diagnostic);
    else if (event->kind == EVENT_DIAGNOSTIC)
        editor_say(editor, "%s", event->diagnostic->message);
    else if (event->kind == EVENT_PROGRAM && event->program.news == PROGRAM_UNDO_LOST)
        editor_say(editor, "This board needed the RAM that undo had");
    return true;
}

bool editor_check(Editor *editor) {
    if (session.source.state == SOURCE_FAILED)
        source_invalidate();
    editor->error_count = 0;
    editor->changed_line = 0;
    editor->checking = true;
    bool assembles = source_assembles();
    editor->checking = false;
    return assembles;
}

const MarkedError *editor_error_at(const Editor *editor, uint32_t line) {
    const MarkedError *errors = editor_memory(editor)->errors;
    for (const MarkedError *error = errors; error < errors + editor->error_count; error++)
        if (error->line == line && error->file_name == name_crc(editor_text(editor)->name))
            return error;
    return NULL;
}

void editor_go_to_error(Editor *editor, const MarkedError *error) {
    uint32_t line = error->line, column = error->column, file_name = error->file_name;
    const Program *draft = session.source.build.draft;
    const char *name = editor_text(editor)->name;
    for (uint32_t i = 0; name && name_crc(name) != file_name; i++)
        name = draft ? program_file_name(draft, i) : NULL;
    int file = name && line != 0 ? source_find_file(name) : -1;
    if (file >= 0) {
        editor->file = file;
        editor_go_to(editor, line, column ? column - 1 : 0);
    }
}

void editor_go_to_next_error(Editor *editor) {
    if (editor_check(editor))
        editor_say(editor, "No errors");
    if (editor->error_count == 0)
        return;
    const MarkedError *errors = editor_memory(editor)->errors, *end = errors + editor->error_count;
    uint32_t line = editor_line(editor);
    const MarkedError *next = editor_error_at(editor, line);
    while (next && next < end && next->line == line)
        next++;
    editor_go_to_error(editor, next && next < end ? next : errors);
}

void editor_follow_change(Editor *editor, uint32_t line, uint32_t removed_ends,
                          uint32_t added_ends) {
    MarkedError *errors = editor_memory(editor)->errors;
    uint32_t file_name = name_crc(editor_text(editor)->name);
    for (unsigned i = editor->error_count; i-- > 0;) {
        if (errors[i].file_name != file_name || errors[i].line < line)
            continue;
        if (errors[i].line > line + removed_ends)
            errors[i].line += added_ends - removed_ends;
        else
            memmove(&errors[i], &errors[i + 1], (--editor->error_count - i) * sizeof *errors);
    }
    editor->changed_line = line;
}
