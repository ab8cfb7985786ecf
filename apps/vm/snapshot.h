// A copy of a guest's memory, for the debugger's checkpoints.
#pragma once

#include "apps/vm/guest.h"

// memory_save writes memory_saved_size bytes, a multiple of four, and allocates nothing.
size_t memory_saved_size(const Guest *guest);
void memory_save(const Guest *guest, void *to);

// Puts all of the same guest's memory back as it was when `from` was saved. Nothing is allocated,
// since memory never shrinks.
void memory_restore(Guest *guest, const void *from);
