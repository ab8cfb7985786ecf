// The operands and labels of WISC source.
#pragma once

#include "apps/asm/dialects/wisc/lower.h"

bool wisc_at_register(Parser *parser);
bool wisc_register(Parser *parser, int *reg);

// Signed decimal or 0x hex, as `li` and `.word` take it.
bool wisc_word(Parser *parser, int32_t *number);

// Decimal only.
bool wisc_decimal(Parser *parser, int32_t low, int32_t high, int32_t *number);

// A register, or the number that fits an instruction with two others.
bool wisc_source(Parser *parser, WiscSource *source);

// A label of the text as an RV32 address, or one of the data as a WISC address.
bool wisc_code_label(Assembler *as, WiscTarget *target);
bool wisc_variable(Assembler *as, WiscTarget *target);

bool wisc_define_label(Assembler *as, Span name);
