// The services behind ecall.
#pragma once

#include "apps/vm/platform.h"

// Whose services a guest gets, as in --services. AUTO is its machine's.
typedef enum {
    CONVENTION_AUTO,
    CONVENTION_RARS,
    CONVENTION_VENUS,
    CONVENTION_RIPES,
    CONVENTION_FPGRARS,
    CONVENTION_LINUX
} Convention;

// A seeded random number generator. `state` is 0 if there is none.
typedef struct Generator {
    uint64_t state;
    uint32_t index;
} Generator;

// What history must copy to undo a service. Plain data.
typedef struct ServiceState {
    Generator generator;   // the one used last
    uint64_t unseeded;     // the state of all generators that have no seed
    uint32_t parked_count; // how many entries of `parked` are valid
    uint32_t heap_break;
    uint32_t mapped_bytes; // given out by Linux's mmap
    uint32_t free_block;   // Venus's malloc: the block freed last
    uint32_t blocks_in_use;
    uint32_t input_position; // the next unread byte of `input`
    uint32_t input_searched; // so many unread bytes are known to hold no line end
    bool after_return;       // the last line ended in CR, so an LF that follows is part of its end
    bool after_key;          // a character was typed, so an Enter that follows only belongs to it
    bool prompted;           // the dialog that is waiting has shown its message
} ServiceState;

enum { OUTPUT_INLINE_BYTES = 32 };

typedef struct Services {
    ServiceState state;
    Convention convention;
    bool terminal;   // standard input is typed: a character is read without waiting for Enter
    bool keep_input; // for history to replay; the services clear it when that takes too much memory
    bool printed;    // a print service ran: RARS then closes standard output when it exits
    bool wrote;      // anything at all to standard output or error, or to a file
    bool keep_freed; // for the checks: malloc reuses no block while RAM is plentiful
    bool input_ended;
    uint32_t reads_past_end; // of standard input; many of them explain a run that never ends
    uint32_t paused_at_size; // the unread bytes when a read began to wait for more
    Buffer input;            // what the port gave; read bytes are discarded unless `keep_input`
    Buffer parked;           // the Generators that are not the latest: see random.c
    struct OpenFile *files;
    uint8_t *output; // takes over from `output_inline` once that fills, where RAM allows
    uint32_t output_size;
    uint8_t output_inline[OUTPUT_INLINE_BYTES];
} Services;

// Lays the arguments on the stack, and puts argc in a0 and argv in a1. Programs for Venus and
// Linux, and compiled ones, get their own name first, even if `count` is 0. False if memory is
// full.
bool services_set_arguments(Guest *guest, int count, const char *const *arguments);

// Whether the ecall about to run reads or writes a register: bit n is register n of isa.h.
void service_registers(const Guest *guest, uint64_t *reads, uint64_t *writes);

// Whether its float arguments are doubles, and not singles.
bool service_reads_double(const Guest *guest);

// Which of C's functions it is, if any, with the arguments in C's order. The result comes in a0.
typedef enum { HEAP_NONE, HEAP_MALLOC, HEAP_CALLOC, HEAP_REALLOC, HEAP_FREE } HeapCall;
HeapCall service_heap_call(const Guest *guest, uint32_t arguments[2]);

// Standard output is buffered; the display device and the run loop share the buffer.
void services_put(Guest *guest, const void *bytes, size_t size);

// The next byte of standard input for a keyboard device, which shares it with the services; or
// PORT_NO_KEY, PORT_WAIT with guest->stop set, or KEYS_ENDED.
enum { KEYS_ENDED = -3 };
int32_t services_poll_key(Guest *guest);
