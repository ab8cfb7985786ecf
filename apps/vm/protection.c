// The guest's PMP, as the privileged specification has it, with a grain of four bytes.
#include "apps/vm/protection.h"

#include "kernel/lib/bytes.h"

enum { CSR_PMPCFG0 = 0x3a0, CSR_PMPADDR0 = 0x3b0, ENTRIES = LIMIT_GUEST_PMP_ENTRIES };

// An entry's configuration byte. Its low three bits are the same as the REGION_ flags.
enum { MATCH = 0x18, MATCH_OFF = 0, MATCH_TOP = 0x08, MATCH_FOUR = 0x10, LOCKED = 0x80 };

// An entry's addresses have 34 bits. `end` is not included.
static void bounds_of(const Pmp *pmp, unsigned entry, uint64_t *start, uint64_t *end) {
    uint64_t address = pmp->address[entry];
    unsigned match = pmp->config[entry] & MATCH;
    if (match == MATCH_OFF) {
        *start = *end = 0;
    } else if (match == MATCH_TOP) {
        *start = entry ? (uint64_t)pmp->address[entry - 1] << 2 : 0;
        *end = address << 2;
    } else {
        // The number of ones at the low end gives the size of a naturally aligned range.
        uint64_t mask = match == MATCH_FOUR ? 0 : address ^ (address + 1);
        *start = (address & ~mask) << 2;
        *end = ((address | mask) + 1) << 2;
    }
}

// The first entry that holds the address decides.
static unsigned pmp_allows(const Pmp *pmp, bool user_mode, uint32_t address, Range *same) {
    for (unsigned entry = 0; entry < ENTRIES; entry++) {
        uint64_t start, end;
        bounds_of(pmp, entry, &start, &end);
        if (start >= end)
            continue;
        if (address < start) {
            same->last = (uint32_t)MIN_OF(start - 1, same->last);
        } else if (address >= end) {
            same->low = MAX_OF((uint32_t)end, same->low);
        } else {
            *same =
                (Range){MAX_OF((uint32_t)start, same->low), (uint32_t)MIN_OF(end - 1, same->last)};
            return user_mode || pmp->config[entry] & LOCKED ? pmp->config[entry] & REGION_RAM
                                                            : REGION_RAM;
        }
    }
    return user_mode ? 0 : REGION_RAM;
}

static unsigned allowed_at(const Guest *guest, bool user_mode, uint32_t address, Range *same) {
    const Platform *platform = platform_of(guest);
    uint32_t floor = user_mode ? platform->user_floor : 0;
    if (address < floor) {
        *same = (Range){0, floor - 1};
        return 0;
    }
    *same = (Range){floor, UINT32_MAX};
    return platform->has_pmp ? pmp_allows(&guest->csr.pmp, user_mode, address, same) : REGION_RAM;
}

unsigned protection_at(const Guest *guest, uint32_t address, Range *same) {
    return allowed_at(guest, guest->csr.user_mode, address, same);
}

bool protection_forbids(const Guest *guest, uint32_t address, unsigned size, unsigned access) {
    Range same;
    return protection_applies(guest) &&
           (!(protection_at(guest, address, &same) & access) || same.last - address < size - 1);
}

static bool restricts(const Guest *guest, bool user_mode) {
    Range same;
    for (uint32_t address = 0; allowed_at(guest, user_mode, address, &same) == REGION_RAM;
         address = same.last + 1)
        if (same.last == UINT32_MAX)
            return false;
    return true;
}

void protection_reset(Guest *guest) {
    guest->csr.pmp.restricts[false] = restricts(guest, false);
    guest->csr.pmp.restricts[true] = restricts(guest, true);
}

bool protection_peek(const Guest *guest, uint32_t number, uint32_t *value) {
    const Pmp *pmp = &guest->csr.pmp;
    if (number - CSR_PMPCFG0 < ENTRIES / 4)
        *value = get_le32(&pmp->config[4 * (number - CSR_PMPCFG0)]);
    else if (number - CSR_PMPADDR0 < ENTRIES)
        *value = pmp->address[number - CSR_PMPADDR0];
    else
        return false;
    return true;
}

// Writing without reading is a reserved combination.
static void write_config(Pmp *pmp, unsigned entry, uint8_t config) {
    if (!(config & REGION_READ))
        config &= ~REGION_WRITE;
    if (!(pmp->config[entry] & LOCKED))
        pmp->config[entry] = config & (LOCKED | MATCH | REGION_RAM);
}

// A locked entry that matches up to its top also locks the address before it.
static void write_address(Pmp *pmp, unsigned entry, uint32_t address) {
    uint8_t next = entry + 1 < ENTRIES ? pmp->config[entry + 1] : 0;
    if (!(pmp->config[entry] & LOCKED) && (next & (LOCKED | MATCH)) != (LOCKED | MATCH_TOP))
        pmp->address[entry] = address;
}

bool protection_write(Guest *guest, uint32_t number, uint32_t value) {
    Pmp *pmp = &guest->csr.pmp;
    uint32_t old;
    if (!platform_of(guest)->has_pmp || !protection_peek(guest, number, &old))
        return false;
    if (value == old)
        return true;
    if (number >= CSR_PMPADDR0)
        write_address(pmp, number - CSR_PMPADDR0, value);
    else
        for (unsigned i = 0; i < 4; i++)
            write_config(pmp, 4 * (number - CSR_PMPCFG0) + i, (uint8_t)(value >> 8 * i));
    pmp->version++;
    protection_reset(guest);
    guest_forget_code(guest);
    guest->resync = true;
    return true;
}
