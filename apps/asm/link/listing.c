// Records which bytes each line of source made, for a program that has a listing.
#include "apps/program/listing.h"

#include "apps/asm/assembler.h"
#include "kernel/lib/bytes.h"

bool listing_begin(Assembler *as) {
    return (as->program->listing = arena_alloc(as->arena, sizeof(Listing))) != NULL;
}

// The last row, if it is this line's.
static ListingRow *current_row(const Assembler *as) {
    const Listing *listing = as->program->listing;
    size_t count = listing ? listing_count(listing) : 0;
    ListingRow *row = count ? &listing_rows(listing)[count - 1] : NULL;
    return row && row->line == as->input.frame.origin.line &&
                   row->file == as->input.frame.origin.file
               ? row
               : NULL;
}

static ListingRow empty_row(const Assembler *as, uint32_t pc) {
    SourceLine at = as->input.frame.origin;
    return (ListingRow){
        .address = pc, .line = at.line, .file = at.file, .section = here(as).section};
}

static ListingRow *add_row(Assembler *as) {
    ListingRow *row = grow(as, &as->program->listing->rows, sizeof *row);
    if (row)
        *row = empty_row(as, as->section.pc);
    return row;
}

void listing_add_line(Assembler *as) {
    if (!current_row(as))
        add_row(as);
}

void listing_move_line(Assembler *as) {
    ListingRow *row = current_row(as);
    if (row && !row->size)
        *row = empty_row(as, as->section.pc);
}

void listing_group_next(Assembler *as, uint32_t size) {
    as->program->listing->next_group = MIN_OF(size, 4);
}

bool listing_add_bytes(Assembler *as, uint32_t pc, uint32_t size) {
    Listing *listing = as->program->listing;
    uint8_t group = MAX_OF(listing->next_group, 1);
    listing->next_group = 0;
    ListingRow *row = current_row(as);
    bool joins = row && row->group == group && row->address + row->size == pc &&
                 row->section == here(as).section;
    if (!joins) {
        if ((!row || row->size) && !(row = add_row(as)))
            return false;
        *row = empty_row(as, pc);
        row->group = group;
    }
    row->size += size;
    return true;
}

void listing_place(Assembler *as) {
    const Listing *listing = as->program->listing;
    for (size_t i = 0; listing && i < listing_count(listing); i++) {
        ListingRow *row = &listing_rows(listing)[i];
        row->address += section_base(as, row->section);
        row->section = 0;
    }
}
