// The undo log: a ring of changes, each the old value of a word that a step overwrote. A step is an
// instruction, the entry into a trap handler, a change made from outside, or a leap (see leap.h).
// It is written in the sandbox, before the step runs. The newest step is "open" until it is known
// whether its instruction completed, and what it did to the hidden state below.
#pragma once

#include "apps/machines/services/services.h"
#include "apps/vm/calls.h"
#include "kernel/lib/bytes.h"
#include "kernel/limits.h"

typedef enum {
    CHANGE_MEMORY,
    CHANGE_GUEST,          // a word of the Guest, by offset
    CHANGE_SERVICES,       // a word of guest->services->state, by offset
    CHANGE_DEVICES,        // a word of guest->devices, by offset
    CHANGE_DEVICES_MADE,   // the guest had no devices before
    CHANGE_UNCOUNTED,      // the step did not add to guest->instructions
    CHANGE_TRAP,           // it entered a trap handler
    CHANGE_INTERRUPT,      // it did so after its instruction
    CHANGE_EDIT,           // it was made at the prompt
    CHANGE_LEAP,           // it is the leap whose index is `old`
    CHANGE_CALL,           // it pushed a call
    CHANGE_RETURN,         // `old` and `pc` are the Call's link and entry
    CHANGE_RETURN_STATE,   // comes just before that, with its sp and argument
    CHANGE_RETURN_UNKNOWN, // it returned from a call that was not seen
} ChangeKind;

// A change's `target` is the address of a word of memory, whose two low bits are free for flags.
// With TARGET_STATE set, it is a TARGET() instead: a ChangeKind and an offset. TARGET_FIRST marks
// the first change of each step.
enum { TARGET_FIRST = 1, TARGET_STATE = 2 };
#define TARGET(kind, offset) ((uint32_t)(offset) << 6 | (kind) << 2 | TARGET_STATE)

typedef struct Change {
    uint32_t target, old;
    uint32_t pc; // of the step, in its first change
} Change;

// State that an ecall, a CSR instruction or a device access may change anywhere. History keeps a
// copy of it, and of the devices' state, and after such a step saves the words that differ.
typedef struct HiddenState {
    Csrs csr;
    ServiceState services;
} HiddenState;

typedef enum {
    OPEN_NONE,
    OPEN_PLAIN,  // all that the step can change has been saved
    OPEN_FLOAT,  // it may also have raised flags
    OPEN_HIDDEN, // it may have changed anything hidden
    OPEN_FORCED, // the same, and it stays a step even if no instruction completes
} OpenStep;

typedef struct History {
    uint64_t began_at; // guest->instructions
    Buffer ring;
    uint32_t head;      // the offset of the next change
    uint32_t held;      // how many bytes before it are valid; may overstate a full ring
    uint32_t counted;   // `head` when `held` was last brought up to date
    uint32_t opened_at; // guest->instructions when the open step began
    OpenStep open;

    HiddenState hidden;
    uint32_t *devices; // the copy of guest->devices, once there are any
} History;

void history_begin(History *history, Guest *guest);

// Forgets every step and gives the ring's memory back until the next one.
void history_release(History *history, Guest *guest);

// Quick hooks append whole steps at `head` and touch nothing else. Call this after them.
static inline void history_catch_up(History *history, const Guest *guest) {
    if (history->head == history->counted)
        return;
    history->held = MIN_OF(history->held, history->ring.size) + history->head - history->counted;
    history->counted = history->head;
    history->opened_at = (uint32_t)guest->instructions - 1;
    history->open = OPEN_PLAIN;
}

// Closes the open step, and drops it if its instruction did not complete.
void history_settle(History *history, Guest *guest);

// Opens a step that is not an instruction; its registers and memory are saved by hand.
void history_open_forced(History *history, Guest *guest, ChangeKind why);
void history_save_register(History *history, Guest *guest, unsigned reg);
void history_save_memory(History *history, Guest *guest, uint32_t address, uint32_t size);
void history_save_effects(History *history, Guest *guest, const Step *step);

// Before a trap. An exception is a step of its own. An interrupt belongs to the instruction that it
// follows, because the guest cannot be stopped between the two.
void history_note_trap(History *history, Guest *guest);

// Adds the step that stands for a leap, which has just ended.
void history_add_leap(History *history, Guest *guest, uint32_t index);

// Opens the step of an instruction.
void history_open(History *history, Guest *guest, const Step *step);

// The functions below want the history settled. A change's age is 0 for the newest, 1 for the one
// before it, and so on.

// How many changes reach back to the start of the step that change `age` is in; 0 if it is not
// held.
uint32_t history_reach(const History *history, uint32_t age);
const Change *history_change(const History *history, uint32_t age);

// False if no step is held, or if the newest is a leap. That is taken off by history_take_leap.
bool history_undo(History *history, Guest *guest);
bool history_take_leap(History *history, uint32_t *index);

// Before and after a series of history_undo: they keep the copy of the hidden state right.
void history_rewinding(History *history, Guest *guest);
void history_rewound(History *history, Guest *guest);

static inline ChangeKind change_kind(const Change *change) {
    return change->target & TARGET_STATE ? change->target >> 2 & 15 : CHANGE_MEMORY;
}

// How many changes the newest step has; 0 if there is none, or if it is a leap.
static inline uint32_t history_last_size(const History *history) {
    uint32_t size = history_reach(history, 0);
    return size != 0 && change_kind(history_change(history, 0)) == CHANGE_LEAP ? 0 : size;
}

// The address or the offset.
static inline uint32_t change_location(const Change *change) {
    return change->target & TARGET_STATE ? change->target >> 6 : change->target & ~3u;
}

static inline size_t register_offset(unsigned reg) {
    return reg < REG_F0 ? offsetof(Guest, x) + reg * sizeof(uint32_t)
                        : offsetof(Guest, f) + (reg - REG_F0) * sizeof(uint64_t);
}

// Begins a step by saving an integer register.
static inline Change first_change(const Guest *guest, unsigned reg, uint32_t pc) {
    uint32_t target = TARGET(CHANGE_GUEST, offsetof(Guest, x) + reg * sizeof(uint32_t));
    return (Change){target | TARGET_FIRST, guest->x[reg], pc};
}

static inline Change return_state_change(const Call *call) {
    return (Change){TARGET(CHANGE_RETURN_STATE, 0), call->sp, call->argument};
}

static inline Change return_change(const Call *call) {
    return (Change){TARGET(CHANGE_RETURN, 0), call->link, call->entry};
}

// Whether the open step is complete as it stands, so that history_settle would add nothing.
static inline bool history_is_whole(const History *history, const Guest *guest) {
    return history->open == OPEN_PLAIN && (uint32_t)guest->instructions == history->opened_at + 1;
}
