// Values, places and steps as text.
#pragma once

#include "apps/analysis/debug/history.h"
#include "apps/analysis/debug/machine.h"

#include <stdio.h>

enum { MESSAGE_SIZE = 120 };

// Short texts are returned by value, to be used as arguments of printf.
typedef struct ValueText {
    char text[32];
} ValueText;

typedef struct PlaceText {
    char text[BY_RAM(48, 80, 80)];
} PlaceText;

// A small number in decimal, any other in hex.
ValueText value_text(const Program *program, uint32_t value);
ValueText register_text(const Program *program, unsigned reg, uint64_t bits);

// "label" or "label+8", or "" if no label is near.
PlaceText label_text(const Program *program, uint32_t address);

// The label, or else the address.
PlaceText name_text(const Program *program, uint32_t address);

// "0x10010004 <label+4>"
PlaceText address_text(const Program *program, uint32_t address);

// "line 12" in the first file, "lib.s:12" in any other.
PlaceText line_name(const Program *program, SourceLine line);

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

// The newest step of a settled history, and what it changed.
typedef enum { SHOW_DONE, SHOW_WITH_LINE, SHOW_UNDOING } StepStyle;
void show_last_step(const History *history, const Guest *guest, StepStyle style);

// Only the changes, on a line of their own.
void show_changes(const History *history, const Guest *guest);
