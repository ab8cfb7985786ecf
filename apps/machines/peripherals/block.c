// Loads and stores of a peripheral that is a table of registers.
#include "apps/machines/peripherals/block.h"

#include "apps/machines/peripherals/chip.h"

#include <string.h>

enum { ALIAS_XOR = 0x1000, ALIAS_SET = 0x2000, ALIAS_CLEAR = 0x3000 };

static const Block *block_of(const Device *device) {
    return (const Block *)device->model;
}

void block_reset(Guest *guest UNUSED, const Unit *unit) {
    uint32_t *words = unit->state;
    memset(words, 0, unit->device->model->state_size);
    for (const Register *row = block_of(unit->device)->registers; row->count; row++) {
        unsigned kept = row->writable ? row->count : 1;
        for (unsigned i = 0; i < kept; i++)
            words[row->id + i] = row->reset;
    }
}

static const Register *search_rows(const Access *access) {
    for (const Register *row = block_of(access->device)->registers; row->count; row++) {
        uint32_t distance = access->offset - row->offset;
        if (distance <= row->last && distance % row->stride == 0)
            return row;
    }
    return NULL;
}

// Fills in `touch`, and gives the register's row, or NULL if there is no register at the address.
static inline const Register *find_register(Access *access, Touch *touch) {
    const Register *row = access->row;
    if (!row && !(row = access->row = search_rows(access)))
        return NULL;
    uint32_t *words = access->state, index = (access->offset - row->offset) / row->stride;
    uint32_t old = words[row->id + (row->writable ? index : 0)];
    *touch = (Touch){access, words, row->id, index, old, 0};
    return row;
}

static inline uint32_t value_of(const Guest *guest, const Touch *touch) {
    const Block *block = block_of(touch->access->device);
    return block->value ? block->value(guest, touch) : stored_word(touch);
}

uint32_t block_modelled_word(const Guest *guest, Access *access) {
    Touch touch;
    if (access->device->model->peek != block_peek || !find_register(access, &touch))
        return 0;
    return value_of(guest, &touch);
}

uint32_t block_peek(const Guest *guest, const Access *access) {
    Access copy = *access;
    Touch touch;
    const Register *row = find_register(&copy, &touch);
    if (!row)
        return 0;
    uint32_t modelled = value_of(guest, &touch);
    return row->kind == LOAD_ACTS ? modelled : chip_peek(guest, access, modelled);
}

static void catch_up(Guest *guest, const Unit *unit) {
    Outlook unused = {.step = CLOCK_NEVER, .tick = CLOCK_NEVER};
    clock_now(guest);
    unit->device->model->update(guest, unit, &unused);
}

void blocks_catch_up(Guest *guest, const Block *block) {
    for (const Device *row = guest->devices->table->rows; row->model; row++) {
        if (row->model == &block->model)
            catch_up(guest, &(Unit){row, device_state(guest, row)});
    }
    expect_same_until_tick(guest);
}

// Brings the peripheral up to the present and finds the register. NULL, after a note, if the
// register is not modelled.
static inline const Register *begin_access(Guest *guest, Access *access, Touch *touch) {
    if (access->device->model->uses & USES_TIMER)
        catch_up(guest, &(Unit){access->device, access->state});
    const Register *row = find_register(access, touch);
    if (row && row->kind != NOT_MODELLED)
        return row;
    device_note(guest, access, "is not modelled: it reads as 0, and stores do nothing");
    return NULL;
}

uint32_t block_load(Guest *guest, Access *access) {
    const Block *block = block_of(access->device);
    Touch touch;
    const Register *row = begin_access(guest, access, &touch);
    if (!row)
        return 0;
    if (row->kind != LOAD_ACTS && block->model.uses & USES_TIMER)
        expect_same_until_tick(guest);
    else
        expect_same_if(guest, row->kind != LOAD_ACTS);
    if (block->before_load)
        block->before_load(guest, &touch);
    uint32_t value = value_of(guest, &touch);
    if (row->kind == LOAD_ACTS && guest->stop == STOP_NONE) {
        block->after_load(guest, &touch);
        guest->resync |= guest->csr.machine.enabled || bench_of(guest)->eager; // a line may drop
    }
    return value;
}

static uint32_t word_asked_for(uint32_t old, const Access *access) {
    switch (access->address & access->device->alias_bits) {
    case ALIAS_XOR: return old ^ access->value;
    case ALIAS_SET: return old | access->value;
    case ALIAS_CLEAR: return old & ~access->value;
    default: return merged(old, access);
    }
}

void block_store(Guest *guest, Access *access) {
    Touch touch;
    const Register *row = begin_access(guest, access, &touch);
    if (!row)
        return;
    touch.stored = word_asked_for(touch.old, access);
    // A flag is cleared by a 1 at any of the register's addresses.
    uint32_t wanted = row->kind == WRITE_1_CLEARS ? touch.old & ~access->value : touch.stored;
    if (row->writable)
        touch.words[row->id + touch.index] =
            (touch.old & ~row->writable) | (wanted & row->writable);
    const Block *block = block_of(access->device);
    if (block->after_store)
        block->after_store(guest, &touch);
}
