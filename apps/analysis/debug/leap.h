// Leaps: how the debugger runs at full speed and can still go back.
//
// Recording every instruction is some twenty times slower than a plain run. So after a stretch in
// which the guest did nothing unrepeatable, the debugger saves a checkpoint of it and stops
// recording; the engines then only follow calls and stop at breakpoints. That is a leap. It ends at
// the next stop, or as soon as the guest does what its journal (apps/vm/journal.h) cannot hold, and
// becomes a single step of the undo log. To go back into it, the checkpoint is restored and the
// leap is run again, silently, with only its last part recorded. Without RAM for a checkpoint, the
// program's start serves as one.
#pragma once

#include "apps/vm/journal.h"

typedef struct Leap {
    Buffer checkpoint;   // a spare buffer; empty if the leap runs again from the program's start
    uint64_t began_at;   // guest->instructions
    uint64_t repeats_to; // if `is_cut`, the last count that running it again can reach
    uint32_t index;      // how many leaps came before it
    uint32_t outside_calls;
    uint32_t journal_start; // in `checkpoint`, which the journal follows; 0 if there is none
    bool from_start;
    bool is_cut; // it ended with something that cannot be repeated
} Leap;

// checkpoint.c: the whole state of a guest. Saving gives false if it would take too much of the
// RAM.
size_t checkpoint_size(const Guest *guest);
bool checkpoint_save(Buffer *checkpoint, const Guest *guest, size_t extra_capacity);
void checkpoint_restore(const Buffer *checkpoint, Guest *guest);
