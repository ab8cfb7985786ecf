// Writes and replays the journal.
//
// A timer interrupt comes at the same instruction in a replay because the guest's time stands still
// between two readings, and the devices are polled at each of them: before the next instruction if
// an instruction took the reading, and otherwise in the poll that took it.
#include "apps/vm/journal.h"

#include "apps/vm/clock.h"
#include "apps/vm/trap.h"
#include "kernel/lib/bytes.h"

#include <string.h>

static uint32_t entry_size(uint32_t bytes) {
    return sizeof(JournalEntry) + ((bytes + 7) & ~7u);
}

// NULL if there is no room.
static JournalEntry *append(Guest *guest, EntryKind kind, size_t bytes) {
    Buffer *entries = guest->journal->entries;
    if (!entries || entry_size(bytes) > entries->capacity - entries->size) {
        guest_note_outside(guest);
        return NULL;
    }
    JournalEntry *entry = (JournalEntry *)(entries->bytes + entries->size);
    entries->size += entry_size(bytes);
    *entry = (JournalEntry){(uint32_t)guest->instructions, kind, guest->journal->in_poll, {0}};
    return entry;
}

static void poll_after_reading(Guest *guest) {
    guest->resync |= !guest->journal->in_poll && devices_follow_clock(guest);
}

void journal_add(Guest *guest, EntryKind kind, uint64_t value) {
    JournalEntry *entry = append(guest, kind, 0);
    if (!entry)
        return;
    entry->value = value;
    if (kind == ENTRY_TICKS)
        poll_after_reading(guest);
}

void journal_add_write(Guest *guest, uint32_t address, const void *bytes, size_t size) {
    JournalEntry *entry = append(guest, ENTRY_WRITE, size);
    if (!entry)
        return;
    entry->address = address;
    entry->size = (uint32_t)size;
    memcpy(entry + 1, bytes, size);
}

// NULL after the last.
static const JournalEntry *upcoming(const Journal *journal) {
    const Buffer *entries = journal->entries;
    return entries && journal->next < entries->size
               ? (const JournalEntry *)(entries->bytes + journal->next)
               : NULL;
}

static int32_t instructions_until(const Guest *guest, const JournalEntry *entry) {
    return (int32_t)(entry->at - (uint32_t)guest->instructions);
}

static void take_reading(Guest *guest, const JournalEntry *entry) {
    if (entry->kind == ENTRY_TICKS)
        guest->csr.clock.real_ticks = entry->value;
    else
        guest->readings.calendar_ms = entry->value;
    guest->journal->next += sizeof *entry;
}

// A poll leaves the readings at its own count to journal_poll, and to the instruction.
void journal_set_clocks(Guest *guest) {
    const JournalEntry *entry;
    int32_t latest = guest->journal->in_poll ? -1 : 0;
    while ((entry = upcoming(guest->journal)) && entry->kind <= ENTRY_CALENDAR &&
           instructions_until(guest, entry) <= latest)
        take_reading(guest, entry);
    int32_t fresh = entry ? instructions_until(guest, entry) : FRESH_INSTRUCTIONS;
    guest->readings.ticks_until = guest->readings.calendar_until =
        (uint32_t)guest->instructions + (uint32_t)MIN_OF(fresh, (int32_t)FRESH_INSTRUCTIONS);
    guest->csr.clock.running = true;
}

const JournalEntry *journal_take(Guest *guest) {
    journal_set_clocks(guest);
    const JournalEntry *entry = upcoming(guest->journal);
    if (!entry || instructions_until(guest, entry) != 0)
        return NULL;
    guest->journal->next += entry_size(entry->kind == ENTRY_WRITE ? entry->size : 0);
    return entry;
}

static bool is_due_in_poll(const Guest *guest, const JournalEntry *entry) {
    return entry && entry->in_poll && instructions_until(guest, entry) == 0;
}

// Takes one reading a poll, and lets the guest run no further than to the next poll that is due.
static uint32_t replay_poll(Guest *guest) {
    journal_set_clocks(guest);
    if (is_due_in_poll(guest, upcoming(guest->journal)))
        take_reading(guest, upcoming(guest->journal));
    uint32_t fuel = trap_poll(guest);
    const JournalEntry *next = upcoming(guest->journal);
    if (guest->stop == STOP_SLEEP && is_due_in_poll(guest, next))
        guest->stop = STOP_NONE; // that reading was taken when wfi woke
    if (!next)
        return fuel;
    return MIN_OF(fuel, (uint32_t)instructions_until(guest, next) + (next->in_poll ? 0 : 1));
}

// The reading comes first, so that every device sees the same time.
static uint32_t live_poll(Guest *guest) {
    if (devices_follow_clock(guest))
        clock_now(guest);
    return trap_poll(guest);
}

uint32_t journal_poll(Guest *guest) {
    guest->journal->in_poll = true;
    uint32_t fuel = guest->journal->replaying ? replay_poll(guest) : live_poll(guest);
    guest->journal->in_poll = false;
    return fuel;
}
