// As much of the RP2350's boot ROM as start-up code needs. An ELF file from the Pico SDK begins by
// jumping into the ROM, which finds the real entry in the image. Its run-time library then looks up
// one routine of the ROM, and calls it.
//
// The code below stands in for both. It leaves the work to three registers that the chip lacks.
#include "apps/machines/pico2/rp2350.h"

#include "apps/vm/memory.h"

enum { ENTRY = 0, STACK = 4, LOOK_UP = 8 }; // from ROM_HELPER

// clang-format off
static const uint32_t code[ROM_CODE_BYTES / 4] = {
    0x000082b7, // boot:    lui  t0, 0x8
    0xc042a103, //          lw   sp, STACK-0x400(t0)
    0xc002a283, //          lw   t0, ENTRY-0x400(t0)
    0x00028067, //          jr   t0
    0x000082b7, // look_up: lui  t0, 0x8
    0xc0a2a423, //          sw   a0, LOOK_UP-0x400(t0)
    0xdf428513, //          addi a0, t0, routine-0x8000
    0x00008067, // routine: ret
    0x7de80000, // 0x7dfa:  .half look_up
    0xfddff06f, // 0x7dfc:  j    boot
};
// clang-format on

const Chunk rp2350_rom_code = {ROM_CODE, ROM_CODE_BYTES, (const uint8_t *)code};

// An image describes itself in a block that lies in its first 4 KiB. The block is a list of items.
#define BLOCK_START 0xffffded3u
enum { SEARCHED_BYTES = 4096, ITEM_ENTRY_POINT = 0x44, ITEM_LAST = 0xff, ITEM_IS_LONG = 0x80 };

static uint32_t word_at(const Guest *guest, uint32_t address) {
    uint32_t word = 0;
    guest_peek(guest, address, &word, sizeof word);
    return word;
}

// The address of the block's first item, or 0 if the image has no block.
static uint32_t first_item(const Guest *guest, uint32_t image) {
    for (uint32_t address = image; address < image + SEARCHED_BYTES; address += 4)
        if (word_at(guest, address) == BLOCK_START)
            return address + 4;
    return 0;
}

// The address of the entry point's item, or 0. An item's first word has its type and its length.
static uint32_t entry_item(const Guest *guest, uint32_t item) {
    for (uint32_t end = item + SEARCHED_BYTES; item < end;) {
        uint32_t head = word_at(guest, item), type = head & 0xff;
        uint32_t words = head >> 8 & (type & ITEM_IS_LONG ? 0xffff : 0xff);
        if (type == ITEM_ENTRY_POINT)
            return item;
        if (type == ITEM_LAST || words == 0)
            break;
        item += 4 * words;
    }
    return 0;
}

// An image that names no entry point starts at its first byte.
static uint32_t load(Guest *guest, Access *access) {
    uint32_t image = memory_region(guest, guest->program->map->text)->base;
    uint32_t block = first_item(guest, image), item = block ? entry_item(guest, block) : 0;
    if (!block)
        access->refusal = "the boot ROM starts only an image with an IMAGE_DEF in its first 4 KiB";
    if (item)
        return word_at(guest, item + 4 + access->offset);
    return access->offset == STACK ? guest->program->map->sp : image;
}

// The routine "SR" clears the ROM's own state, of which there is none here.
static void store(Guest *guest UNUSED, Access *access) {
    if (access->offset != LOOK_UP || access->value != ('S' | 'R' << 8))
        access->refusal = "the boot ROM's routines, such as those for flash, are not modelled";
}

static const RegisterName names[] = {NAMED(ENTRY), NAMED(STACK), NAMED(LOOK_UP), {0}};

const DeviceModel rp2350_rom_helper = {.load = load, .store = store, .names = DEVICE_NAMES(names)};
