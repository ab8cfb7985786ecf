// The journal: what a guest took from the outside world, so that a stretch of its run can be
// repeated exactly. The debugger gives a guest one while it runs from a checkpoint.
//
// It holds each reading of a real clock, and the results of each file service, with the instruction
// count at which they came. A replay takes them from here, and leaves the outside world alone.
// What cannot be entered, for its kind or for want of room, is left to guest_note_outside.
#pragma once

#include "apps/vm/guest.h"
#include "kernel/facts.h"

typedef enum { ENTRY_TICKS, ENTRY_CALENDAR, ENTRY_WRITE, ENTRY_RESULT } EntryKind;

// An ENTRY_WRITE is followed by its bytes, padded to a multiple of eight.
typedef struct JournalEntry {
    uint32_t at;  // the low word of guest->instructions
    uint8_t kind; // EntryKind
    bool in_poll; // it came before the instruction at that count, and not during it
    union {
        uint64_t value; // the reading, or the service's a0
        struct {
            uint32_t address, size;
        };
    };
} JournalEntry;

typedef struct Journal {
    Buffer *entries; // grows only within its capacity. NULL if nothing can be entered
    uint32_t next;   // the offset of the entry that a replay comes to next
    bool replaying;
    bool in_poll;
    bool takes_writes; // a file service is running
} Journal;

static inline Journal *journal_of(const Guest *guest) {
    return BOARD_HAS_CHECKPOINTS ? guest->journal : NULL;
}

static inline bool journal_replays(const Guest *guest) {
    return journal_of(guest) && guest->journal->replaying;
}

// The guest has used the outside world, in a way that only a journal can repeat.
static inline void journal_note_use(Guest *guest) {
    if (BOARD_HAS_CHECKPOINTS && (!guest->journal || guest->journal->entries))
        guest->csr.journal_uses++;
    else
        guest_note_outside(guest);
}

// For a guest that has a journal.
void journal_add(Guest *guest, EntryKind kind, uint64_t value);
void journal_add_write(Guest *guest, uint32_t address, const void *bytes, size_t size);

// In a replay: sets the clocks to what they read at this count.
void journal_set_clocks(Guest *guest);

// In a replay: the next entry of the service that is running. Any allocation may move it.
const JournalEntry *journal_take(Guest *guest);

// As trap_poll, for a guest that has a journal.
uint32_t journal_poll(Guest *guest);
