// The debugger's values, places, steps and errors as text.
#pragma once

#include "apps/analysis/debug/debug.h"

#include <stdio.h>

enum { MESSAGE_SIZE = 120 };
enum { STEPS_SHOWN = 20 }; // a longer move shows only where it ends

// Short texts are returned by value, to be used as arguments of printf.
typedef struct ValueText {
    char text[32];
} ValueText;

typedef struct PlaceText {
    char text[LIMIT_PLACE_TEXT_BYTES];
} PlaceText;

// A small number in decimal, any other in hex.
ValueText value_text(const Program *program, uint32_t value);
ValueText register_text(const Program *program, unsigned reg, uint64_t bits);

// "label" or "label+8", or "" if no label is near.
PlaceText label_text(const Program *program, uint32_t address);

// The name of the device register at an address, such as "SIO.GPIO_OUT", or "".
PlaceText register_name_text(const Guest *guest, uint32_t address);

// That, or else the label of declared data, or "".
PlaceText data_name_text(const Guest *guest, uint32_t address);

// The label, or else the address.
PlaceText name_text(const Program *program, uint32_t address);

// "0x10010004 <label+4>"
PlaceText address_text(const Program *program, uint32_t address);

// "line 12" in the first file, "lib.s:12" in any other.
PlaceText line_name(const Program *program, SourceLine line);

// "crash.c:3" for code that has a C line, or "".
PlaceText c_line_text(const Program *program, uint32_t address);

// That, or else the name of its own line, or "".
PlaceText source_text(const Program *program, uint32_t address);

static inline const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

// The real instruction at an address, with the label of its target.
PlaceText instruction_text(const Guest *guest, uint32_t address);

// One row of a listing. False, with nothing printed, if the line's text was not kept.
bool show_line(const Program *program, SourceLine line, const char *marker);

// The row for an instruction: its source line or, failing that, its disassembly.
void show_code(const Guest *guest, uint32_t address, const char *marker);

// The row of the instruction that comes next.
void show_position(const Guest *guest);

// Says what went wrong, unless that has been said, and gives the command's status: 0 for DEBUG_OK.
int debug_fail(DebugError error);
int fail_unmapped(const Guest *guest, uint32_t address);

// show_step.c: the newest step, and what it changed.
typedef enum { SHOW_DONE, SHOW_WITH_LINE, SHOW_UNDOING } StepStyle;
void show_last_step(const Guest *guest, StepStyle style);

// Only the changes, on a line of their own.
void show_changes(const Guest *guest);

// points.c: the point that stopped the guest, and where that stands. False if none did.
bool show_hit(const Guest *guest, bool backwards);

// reverse.c: why going back stopped short, if it did, and what it could not undo.
void show_retreat(const Moved *moved);

// listing.c: disassembly.
void list_instructions(const Guest *guest, uint32_t address, uint32_t count);

// check.c
void show_finding(const Guest *guest, const struct Finding *finding);
