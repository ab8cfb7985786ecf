// The debugger's expressions: the assembler's, over registers, pc, CSRs, symbols and memory
// (*address). They are in the machine's own terms. A mistake in one is reported as a diagnostic.
#pragma once

#include "apps/analysis/debug/place.h"
#include "apps/asm/asm.h"

// The register, pc or CSR of that name. A symbol hides a CSR: `time` and `cycle` are popular names.
bool expression_names_place(const Guest *guest, const char *name, size_t length, Place *place);

bool expression_evaluate(const Guest *guest, const char *text, uint32_t *value);

// Whether it is made of numbers and symbols alone. Silent.
bool expression_is_constant(const Guest *guest, const char *text);

// Compiles an expression onto the end of a buffer in the guest's arena, as FormulaSteps.
typedef enum { COMPILED, COMPILE_FAILED, COMPILE_NO_ROOM } Compilation;
Compilation expression_compile(const Guest *guest, const char *text, Buffer *steps);

// The inputs of a compiled expression. An integer register's id is its number. Safe in the sandbox.
uint32_t expression_variable(const Guest *guest, uint32_t id);
bool expression_load(void *guest, uint32_t address, uint32_t *value);

// For assembling one instruction at the guest's pc, or with no guest at address 0.
AsmContext instruction_context(const Guest *guest);
