// Checks a guest's access to a peripheral against the board's table, and performs it.
#include "kernel/cpu/chip.h"

enum { ALIAS_SHIFT = 12, ALIAS_BITS = 3 << ALIAS_SHIFT };

static bool in_use; // since the last release

static const LentRegisters *find_lent(uint32_t address) {
    const Chip *chip = board_chip();
    size_t low = 0, high = chip->lent_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const LentRegisters *row = &chip->lent[middle];
        if (address < row->address)
            high = middle;
        else if (address - row->address >= 4u * row->count)
            low = middle + 1;
        else
            return row;
    }
    return NULL;
}

static const char *why_guarded(uint32_t address) {
    for (size_t i = 0; i < board_chip()->guarded_count; i++) {
        const GuardedRange *range = &board_chip()->guarded[i];
        if (address >= range->start && address < range->end)
            return range->reason;
    }
    return NULL;
}

// Turns a narrow store into the store of a whole word that the bus would make of it.
static void widen(PeripheralAccess *access) {
    uint32_t mask = size_mask(access->size);
    access->value = (access->value & mask) * (UINT32_MAX / mask);
    access->address &= ~3u;
    access->size = 4;
}

// `bits` are the guest's, among those of access->value.
static bool store(const PeripheralAccess *access, const LentRegisters *row, StoreKind kind,
                  uint32_t bits) {
    uint32_t kernels = 0;
    bool shared = bits != size_mask(access->size);
    if (shared && kind == STORE_PLAIN && !row->zero_is_idle &&
        !bus_load(access->address, access->size, &kernels))
        return false;
    return bus_store(access->address | kind << ALIAS_SHIFT, access->size,
                     (access->value & bits) | (kernels & ~bits));
}

static void perform(PeripheralAccess *access, const LentRegisters *row, StoreKind kind) {
    if (access->store && board_chip()->widens_stores)
        widen(access);
    access->verdict = PERIPHERAL_PERFORMED;
    if (board_chip()->serve_specially && board_chip()->serve_specially(access, kind))
        return;
    uint32_t bits = row->bits >> 8 * (access->address % 4) & size_mask(access->size);
    bool done = access->store ? store(access, row, kind, bits)
                              : bus_load(access->address, access->size, &access->value);
    access->value &= bits;
    access->kept_bits = ~bits & size_mask(access->size);
    if (!done) {
        access->verdict = PERIPHERAL_REFUSED;
        access->reason = "the chip answered with a bus error";
    }
}

static bool is_well_formed(const PeripheralAccess *access) {
    unsigned size = access->size;
    return (size == 1 || size == 2 || size == 4) && access->address % size == 0;
}

void peripheral_serve_access(PeripheralAccess *access) {
    PeripheralAccess own = {access->address, access->value, access->size, .store = access->store};
    StoreKind kind = STORE_PLAIN;
    if (own.address < board_chip()->aliases_end) {
        kind = (own.address & ALIAS_BITS) >> ALIAS_SHIFT;
        own.address &= ~ALIAS_BITS;
    }
    const LentRegisters *row = find_lent(own.address);
    if (!row) {
        own.reason = why_guarded(own.address);
    } else if (!is_well_formed(&own)) {
        own.verdict = PERIPHERAL_REFUSED;
        own.reason = "a register cannot be reached by a misaligned access";
    } else {
        if (!in_use)
            board_chip()->reset();
        in_use = true;
        perform(&own, row, kind);
    }
    access->verdict = own.verdict;
    access->reason = own.reason;
    access->kept_bits = own.kept_bits;
    if (!access->store && own.verdict == PERIPHERAL_PERFORMED)
        access->value = own.value;
}

uint64_t peripheral_serve_interrupts(void) {
    return in_use ? board_chip()->interrupts() : 0;
}

void peripheral_take_back(void) {
    if (!in_use)
        return;
    board_chip()->reset();
    board_chip()->take_back();
    in_use = false;
}
