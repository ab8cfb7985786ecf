// Undo and redo. Each is a stack in a spare buffer, with the newest change at its end:
//
//     ... | the bytes that a change removed | its TextChange |
//
// Undoing a change is itself a change, which goes onto the other stack in the same form.
#include "apps/session/text/private.h"
#include "kernel/lib/bytes.h"

#include <string.h>

static Text *const text = &session.text;

// The change that ends at that offset in a stack.
static TextChange change_before(const Buffer *stack, uint32_t end) {
    TextChange change;
    memcpy(&change, stack->bytes + end - sizeof change, sizeof change);
    return change;
}

static uint32_t record_size(const TextChange *change) {
    return change->removed + sizeof *change;
}

static bool push(Buffer *stack, const TextChange *change) {
    stack->spare = true;
    uint8_t *record = buffer_extend(text->arena, stack, record_size(change));
    if (!record)
        return false;
    if (change->removed != 0)
        memcpy(record, text_at(change->place), change->removed);
    memcpy(record + change->removed, change, sizeof *change);
    return true;
}

// Forgets the oldest steps, until the others fit in that many bytes.
static void trim(Buffer *stack, uint32_t most) {
    uint32_t start = stack->size;
    for (uint32_t end = stack->size; end > 0;) {
        TextChange change = change_before(stack, end);
        end -= record_size(&change);
        if (stack->size - end > most)
            break;
        if (!change.joined)
            start = end;
    }
    stack->size -= start;
    if (start != 0)
        memmove(stack->bytes, stack->bytes + start, stack->size);
}

// Typing or pasting on at the end of the last change only makes that one longer.
static bool extends_last(const TextChange *change) {
    if (!change->joined || change->removed != 0)
        return false;
    TextChange last = change_before(text->undo, text->undo->size);
    if (last.place.file == TEXT_ALL_FILES)
        return true;
    if (last.place.file != change->place.file ||
        last.place.offset + last.added != change->place.offset)
        return false;
    last.added += change->added;
    memcpy(text->undo->bytes + text->undo->size - sizeof last, &last, sizeof last);
    return true;
}

void undo_forget(void) {
    buffer_free(text->arena, text->undo);
    buffer_free(text->arena, text->redo);
}

void text_begin_step(void) {
    text->step_open = text->step_is_whole = false;
}

bool undo_record(TextChange change) {
    Buffer *undo = text->undo;
    change.joined = text->step_open;
    text->step_open = true;
    if (!session.at_prompt || (change.joined && undo->size == 0))
        return false; // half a step is of no use
    if (text->redo->capacity != 0)
        buffer_free(text->arena, text->redo);
    if (extends_last(&change))
        return true;
    uint32_t room = LIMIT_UNDO_BYTES - MIN_OF(record_size(&change), LIMIT_UNDO_BYTES);
    if (!change.joined && undo->size > room)
        trim(undo, room - room / 4);
    if (push(undo, &change))
        return true;
    undo_forget();
    if (!change.joined && push(undo, &change))
        return true;
    undo->dropped = true;
    return false;
}

// Pops one change, and makes its opposite.
static void reverse_one(Buffer *from, Buffer *to, TextChange *change, bool joined) {
    bool is_whole = change->place.file == TEXT_ALL_FILES;
    TextChange opposite = {change->place, is_whole ? text->files->size : change->added,
                           change->removed, joined};
    if ((joined && to->size == 0) || !push(to, &opposite))
        buffer_free(text->arena, to);
    from->size -= record_size(change);
    text_apply(&opposite, from->bytes + from->size);
}

// How many bytes the newest step puts back.
static uint32_t step_size(const Buffer *stack) {
    uint32_t end = stack->size;
    TextChange change;
    do {
        change = change_before(stack, end);
        end -= record_size(&change);
    } while (change.joined);
    return stack->size - end;
}

bool text_undo_is_whole(bool redo) {
    const Buffer *stack = redo ? text->redo : text->undo;
    return stack->size != 0 && change_before(stack, stack->size).place.file == TEXT_ALL_FILES;
}

bool text_undo(bool redo, TextPlace *place) {
    Buffer *from = redo ? text->redo : text->undo, *to = redo ? text->undo : text->redo;
    if (from->size == 0)
        return false;
    from->spare = false;
    bool fits = text_reserve(text->files->size + step_size(from));
    from->spare = true;
    if (!fits)
        return false;
    *place = (TextPlace){0};
    for (bool more = true, joined = false; more; joined = true) {
        TextChange change = change_before(from, from->size);
        reverse_one(from, to, &change, joined);
        if (place->file != TEXT_ALL_FILES)
            *place = change.place;
        more = change.joined;
    }
    buffer_trim(text->arena, text->files);
    text_set_spare();
    text_begin_step();
    return true;
}
