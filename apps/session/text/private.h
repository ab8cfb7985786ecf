// What the parts of the kept text share.
#pragma once

#include "apps/session/session.h"

// `removed` bytes at a place were replaced by `added` others.
typedef struct TextChange {
    TextPlace place;
    uint32_t removed, added;
    bool joined; // it is in the same step as the change before it
} TextChange;

// text.c

uint8_t *text_at(TextPlace place);

// Gives the text that capacity, taking RAM from anything that can spare it.
bool text_reserve(size_t size);

// Makes a change in the capacity that is there. `bytes` may lie in another buffer.
void text_apply(const TextChange *change, const void *bytes);

// undo.c

// Call before text_apply. False if there was no room to remember the change.
bool undo_record(TextChange change);
void undo_forget(void);
