// Services that reach outside the guest, and its journal (apps/vm/journal.h). All that a file
// service does to the guest is to write memory and to set a0, so a replay needs only those.
#include "apps/machines/services/handlers.h"
#include "apps/vm/journal.h"

#include <string.h>

// Through the stack, because the journal may move as the guest's memory grows.
static bool replay_write(Guest *guest, const JournalEntry *entry) {
    const Buffer *entries = guest->journal->entries;
    uint32_t address = entry->address, size = entry->size;
    size_t start = (size_t)((const uint8_t *)(entry + 1) - entries->bytes);
    uint32_t piece[64];
    for (uint32_t done = 0; done < size; done += sizeof piece) {
        uint32_t count = MIN_OF(size - done, sizeof piece);
        memcpy(piece, entries->bytes + start + done, count);
        if (!service_store(guest, address + done, piece, count))
            return false;
    }
    return true;
}

static bool replay_service(Guest *guest) {
    const JournalEntry *entry;
    while ((entry = journal_take(guest)) && entry->kind == ENTRY_WRITE)
        if (!replay_write(guest, entry))
            return false;
    return entry ? service_result(guest, (uint32_t)entry->value)
                 : service_refuse(guest, "the program did not do this the first time");
}

bool service_call_outside(Guest *guest, Handler *handler, const uint32_t *arg) {
    Journal *journal = journal_of(guest);
    journal_note_use(guest);
    if (!journal)
        return handler(guest, arg);
    if (journal->replaying)
        return replay_service(guest);
    journal->takes_writes = true;
    bool completed = handler(guest, arg);
    journal->takes_writes = false;
    if (completed && guest->stop == STOP_NONE)
        journal_add(guest, ENTRY_RESULT, guest->x[REG_A0]);
    else
        guest_note_outside(guest); // a fault, or the scheduler has yet to give the result
    return completed;
}
