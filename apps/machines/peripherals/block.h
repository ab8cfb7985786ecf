// A chip's peripheral as a table of registers, as its datasheet lists them. The table gives each
// register its name, its value at power-on and the bits that a store may change. A peripheral adds
// code only for the registers that do something.
#pragma once

#include "apps/machines/devices/device.h"
#include "kernel/lib/bytes.h"

#define ALL_BITS 0xffffffffu

typedef enum {
    PLAIN,
    WRITE_1_CLEARS, // storing 1 in a writable bit clears it, as for an interrupt flag
    LOAD_ACTS,      // a load changes something, as for a FIFO, so the debugger must not try one
    NOT_MODELLED,   // it only has a name, and using it gives a note
} RegisterKind;

// One register, or `count` alike that lie `stride` bytes apart.
typedef struct Register {
    uint32_t offset, writable, reset;
    uint16_t last; // from the first of them to the last, in bytes
    uint8_t id, count, stride, kind;
} Register;

// An access, once its register is known.
typedef struct Touch {
    Access *access;
    uint32_t *words;    // the stored registers, by id: the start of the peripheral's state
    unsigned id, index; // `index` counts within a row of several registers
    uint32_t old;       // the stored word before a store
    uint32_t stored;    // the word that a store asked for, with the bits that are not kept
} Touch;

// Any of the functions may be NULL.
typedef struct Block {
    DeviceModel model; // first, so that a row of a machine's table leads here
    const Register *registers;
    // What a load gives, with no side effect. The default is stored_word.
    uint32_t (*value)(const Guest *guest, const Touch *touch);
    // May set guest->stop to try again. Unless a register is LOAD_ACTS, a loop that polls it is
    // given the last value (see expect_same_if); this is the place to say otherwise.
    void (*before_load)(Guest *guest, const Touch *touch);
    void (*after_load)(Guest *guest, const Touch *touch); // of a register that is LOAD_ACTS
    void (*after_store)(Guest *guest, const Touch *touch);
} Block;

// A peripheral lists its registers in a macro of two macros:
//
//     #define TIMER_REGISTERS(ONE, MANY)
//         ONE(ARMED, 0x20, 0xf, 0, WRITE_1_CLEARS)          name, offset, writable, reset, kind
//         MANY(ALARM, "ALARM%u", 0x10, 4, 4, ALL_BITS, 0, PLAIN)   ... offset, count, stride, ...
//     REGISTERS(timer, TIMER_REGISTERS);
//
// That defines the ids (words[ALARM + 2] is ALARM2), timer_WORDS, and the tables for BLOCK. A row
// with no writable bit takes only one word, whatever its count.
#define REGISTERS(block, LIST)                                                                     \
    enum { LIST(ID_OF_ONE, ID_OF_MANY) block##_WORDS };                                            \
    static const RegisterName block##_names[] = {LIST(NAME_OF_ONE, NAME_OF_MANY){0}};              \
    static const Register block##_registers[] = {LIST(ROW_OF_ONE, ROW_OF_MANY){0}}

#define ID_OF_ONE(id, ...) id,
#define ID_OF_MANY(id, name, offset, count, stride, writable, ...)                                 \
    id, id##_LAST = (id) + ((writable) ? (count)-1 : 0),
#define NAME_OF_ONE(id, offset, ...) {offset, #id, 0, 0},
#define NAME_OF_MANY(id, name, offset, count, stride, ...) {offset, name, count, stride},
#define ROW_OF_ONE(id, offset, writable, reset, kind) {offset, writable, reset, 0, id, 1, 4, kind},
#define ROW_OF_MANY(id, name, offset, count, stride, writable, reset, kind)                        \
    {offset, writable, reset, ((count)-1) * (stride), id, count, stride, kind},

// Begins the initializer of a Block. `State` starts with uint32_t words[block_WORDS].
#define BLOCK(block, State) BLOCK_WITH_RESET(block, State, block_reset)
#define BLOCK_WITH_RESET(block, State, on_reset)                                                   \
    .model.state_size = sizeof(State), .model.reset = (on_reset), .model.peek = block_peek,        \
    .model.load = block_load, .model.quiet_loads = true, .model.store = block_store,               \
    .model.names = DEVICE_NAMES(block##_names), .registers = block##_registers

void block_reset(Guest *guest, const Unit *unit);
uint32_t block_peek(const Guest *guest, const Access *access);
uint32_t block_load(Guest *guest, Access *access);
void block_store(Guest *guest, Access *access);

// What the model alone would give for a load. 0 if the device is not a Block.
uint32_t block_modelled_word(const Guest *guest, Access *access);

static inline uint32_t stored_word(const Touch *touch) {
    return touch->old;
}

// Brings every peripheral of that kind up to the present, for one that depends on their outputs.
void blocks_catch_up(Guest *guest, const Block *block);

// Sets `count` interrupt lines, from `first` on, to the low bits of `high`.
static inline void set_lines(Guest *guest, unsigned first, unsigned count, uint64_t high) {
    uint64_t *lines = &bench_of(guest)->lines, mask = (UINT64_C(1) << count) - 1;
    *lines = (*lines & ~(mask << first)) | (high & mask) << first;
}

// The RP2350 has each register at four addresses. A store at +0x1000 flips the bits that it names,
// one at +0x2000 sets them, and one at +0x3000 clears them.
enum { ATOMIC_ALIASES = 0x3000 };
