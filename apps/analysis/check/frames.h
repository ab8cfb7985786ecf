// Pushing and popping the checker's frames. It is inline because the quick hook does it for every
// call. Nothing here allocates: the caller makes sure of the room.
#pragma once

#include "apps/analysis/check/checker.h"
#include "apps/analysis/debug/place.h"
#include "apps/vm/semantics.h"

INLINE bool frames_have_room(const Checker *checker, size_t size) {
    return checker->frames.size + size <= checker->frames.capacity;
}

INLINE void *frames_extend(Checker *checker, size_t size) {
    checker->frames.size += size;
    return checker->frames.bytes + checker->frames.size - size;
}

#define EACH_SAVED(saved, checker)                                                                 \
    for (const SavedValue *(saved) = (const SavedValue *)(innermost_frame(checker) + 1),           \
                          *last = (const SavedValue *)((checker)->frames.bytes +                   \
                                                       (checker)->frames.size);                    \
         (saved) != last; (saved)++)

INLINE void frames_note_saved(Checker *checker, const Guest *guest, unsigned reg, uint64_t bit) {
    innermost_frame(checker)->unnoted &= ~bit;
    *(SavedValue *)frames_extend(checker, sizeof(SavedValue)) =
        (SavedValue){register_bits(guest, reg), checker->writers[reg], (uint8_t)reg,
                     (checker->unwritten & bit) != 0};
}

// A float that was saved and restored as a single comes back with ones in its upper half.
INLINE bool is_restored(const Guest *guest, const SavedValue *saved) {
    if (saved->reg < REG_F0)
        return guest->x[saved->reg] == (uint32_t)saved->bits;
    uint64_t bits = guest->f[saved->reg - REG_F0];
    return bits == saved->bits || (saved->was_unwritten && bits == (saved->bits | NAN_BOX));
}

INLINE void frames_push(Checker *checker, const Guest *guest, uint32_t link, uint32_t entry) {
    uint32_t caller = checker->frame;
    innermost_frame(checker)->last_call = link;
    checker->frame = checker->frames.size;
    CheckFrame *frame = frames_extend(checker, sizeof *frame);
    frame->unnoted = SAVED_REGISTERS;
    frame->link = link;
    frame->entry = frame->grower = entry;
    frame->sp = guest->x[REG_SP];
    frame->sp_writer = checker->writers[REG_SP];
    frame->last_call = 0;
    frame->caller = caller;
}

// What a function put back has its earlier past again. There must be a frame outside this one.
INLINE void frames_pop(Checker *checker, const Guest *guest, bool all_restored) {
    const CheckFrame *frame = innermost_frame(checker);
    EACH_SAVED(saved, checker) {
        if (!all_restored && !is_restored(guest, saved))
            continue;
        checker->writers[saved->reg] = saved->writer;
        if (__builtin_expect(saved->was_unwritten, 0)) {
            checker->unusable |= REGISTER_BIT(saved->reg);
            checker->unwritten |= REGISTER_BIT(saved->reg);
        }
    }
    if (all_restored || guest->x[REG_SP] == frame->sp)
        checker->writers[REG_SP] = frame->sp_writer;
    checker->frames.size = checker->frame;
    checker->frame = frame->caller;
}

// After a return to `target`.
INLINE void spoil_temporaries(Checker *checker, const Guest *guest, uint32_t target) {
    if (guest->x[REG_RA] == target)
        checker->writers[REG_RA] = RA_SPENT;
    checker->unusable |= TEMPORARIES;
    checker->last_return = target;
}
