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

INLINE void frames_note_saved(Checker *checker, const Guest *guest, unsigned reg) {
    uint32_t *writers = checker->writers;
    set_remove(&innermost_frame(checker)->unnoted, reg);
    *(SavedValue *)frames_extend(checker, sizeof(SavedValue)) =
        (SavedValue){register_bits(guest, reg), writers[reg], reg};
}

// A float that was saved and restored as a single comes back with ones in its upper half.
INLINE bool is_restored(const Guest *guest, const SavedValue *saved) {
    if (__builtin_expect(saved->reg < REG_F0, 1))
        return guest->x[saved->reg] == (uint32_t)saved->bits;
    uint64_t bits = guest->f[saved->reg - REG_F0];
    return bits == saved->bits ||
           (saved->writer == NEVER_WRITTEN && bits == (saved->bits | NAN_BOX));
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

// Gives each saved register that the function put back its earlier past. False if any was not.
INLINE bool frames_restore_saved(Checker *checker, const Guest *guest) {
    uint32_t *writers = checker->writers;
    bool all_restored = true;
    EACH_SAVED(saved, checker) {
        if (__builtin_expect(!is_restored(guest, saved), 0)) {
            all_restored = false;
            continue;
        }
        writers[saved->reg] = saved->writer;
        if (__builtin_expect(saved->writer == NEVER_WRITTEN, 0))
            checker->unusable.files[saved->reg / REG_F0] |= 1u << saved->reg % REG_F0;
    }
    return all_restored;
}

// There must be a frame outside this one.
INLINE void frames_pop(Checker *checker, bool is_sp_restored) {
    const CheckFrame *frame = innermost_frame(checker);
    if (is_sp_restored)
        checker->writers[REG_SP] = frame->sp_writer;
    checker->frames.size = checker->frame;
    checker->frame = frame->caller;
}

// After a return to `target`.
INLINE void spoil_temporaries(Checker *checker, const Guest *guest, uint32_t target) {
    if (guest->x[REG_RA] == target)
        checker->writers[REG_RA] = RA_SPENT;
    checker->unusable.files[0] |= INTEGER_TEMPORARIES;
    checker->unusable.files[1] |= FLOAT_TEMPORARIES;
    checker->last_return = target;
}
