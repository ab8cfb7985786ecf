// The assembler, as the layers above it see it. It takes source as a stream, prints nothing, and
// keeps all its state in the arena that the program is built in.
#pragma once

#include "apps/program/clues.h"
#include "apps/program/diagnostic.h"
#include "apps/program/formula.h"
#include "apps/program/program.h"
#include "kernel/files.h"

// A source language: one of these two, or another number from asm_find_dialect.
typedef uint8_t Dialect;
enum { DIALECT_STANDARD, DIALECT_GNU };

typedef struct AsmOptions {
    Dialect dialect;
    const Machine *machine;
    const MemoryMap *map;
    const Machine *const *machines; // that a dialect or a file may ask for; NULL ends the list
    const char *entry;              // a label, or NULL for the entry rule; read by asm_finish
    bool libc;            // link the small C library even if the source is not compiler output
    bool no_pseudo;       // RARS's np
    bool rars_entry;      // RARS's rule: the first instruction, or `entry` if it is a global
    bool listing;         // keep what each line made: see apps/program/listing.h
    uint8_t driver_files; // if these first files hold an entry point, no later file replaces it
    const char *defines;  // Venus's --def, as "a=1;b=2"; or NULL
    const FileSystem *files;
    // Optional: the text of a file that the caller keeps, which is then not copied. See Program.
    const char *(*kept_text)(const char *name, size_t *size);
    // Asked once, after a first assembly for `machine`. If it changes *machine, the source is
    // assembled again for that one. False, after its own report, is an error. NULL keeps `machine`.
    bool (*choose)(const Program *draft, const Clues *clues, const Machine **machine);
    // A macro or include chain follows its error as notes. It must not allocate in the arena.
    void (*report)(const Diagnostic *diagnostic);
    bool (*interrupted)(void); // asked every few thousand lines; true abandons the assembly
} AsmOptions;

typedef struct Assembler Assembler;

// Starts a program in an arena without blocks. `options` must outlive the assembler. NULL if it
// cannot fit.
Assembler *asm_begin(Arena *arena, const AsmOptions *options);

// Starts a file with a label scope of its own; asm_feed then takes its bytes, cut anywhere. If
// another pass is needed, a named file can be read again through options->files.
void asm_begin_file(Assembler *as, const char *name);
void asm_begin_named_file(Assembler *as, const char *path);
void asm_feed(Assembler *as, const char *bytes, size_t size);

// Reads and assembles a named file. Gives 0, or the FileError of opening it.
int32_t asm_add_file(Assembler *as, const char *path);

// While `choose` has not been asked, messages are held back. This lets them out from now on.
void asm_flush(Assembler *as);

// Holds them back for a caller's own reasons. With no `choose`, it must call asm_flush itself.
void asm_hold(Assembler *as);

// The errors so far, held or not.
unsigned asm_error_count(const Assembler *as);

// The program so far. It holds the source text, even after an error.
const Program *asm_draft(const Assembler *as);

// Links the program, after further passes if it needs them, and frees the assembler. NULL if any
// error was reported. *draft becomes the last pass's draft, or NULL; an earlier one is gone.
Program *asm_finish(Assembler *as, const Program **draft);

// Frees the assembler without linking, to test lines: undefined labels and a macro or condition
// that is still open are no errors. False if a line was refused.
bool asm_check(Assembler *as);

// For the shell, between lines: whether a line that starts with this word is source because the
// program has a macro, .eqv or label of that name, or because a block comment is open.
// `word` is the start of the whole line, which ends in a NUL.
bool asm_claims_word(const Assembler *as, const char *word, size_t length);

// -1 for an unknown name.
int asm_find_dialect(const char *name);

// For the debugger: one expression or one instruction, against a finished program's symbols. These
// need no free arena. Each reports at most one error.
typedef struct AsmContext {
    const Program *program; // or NULL
    uint32_t pc;            // the value of `.`, and where the instruction would stand
    // Optional. Asked about each name before the program's symbols: registers, pc.
    bool (*lookup)(void *user, const char *name, size_t length, uint32_t *value);
    // For asm_compile, asked first: whether a name's value changes, and if so a number for it.
    bool (*variable)(void *user, const char *name, size_t length, uint32_t *id);
    // Optional. Gives unary * its meaning: the word at an address.
    bool (*load)(void *user, uint32_t address, uint32_t *value);
    void *user;
    void (*report)(const Diagnostic *diagnostic);
} AsmContext;

bool asm_evaluate(const AsmContext *context, const char *text, uint32_t *value);

// Compiles an expression for formula_evaluate. Unary * always works, and `load` is not called.
// Returns how many steps it took, the last included; 0 after an error.
size_t asm_compile(const AsmContext *context, const char *text, FormulaStep *steps,
                   size_t capacity);

// Returns how many words the instruction or pseudo-instruction made; 0 after an error.
enum { ASM_MAX_EXPANSION = 4 };
int asm_instruction(const AsmContext *context, const char *text, uint32_t words[ASM_MAX_EXPANSION]);

// One way to write a mnemonic, for `help`.
typedef struct FormHelp {
    char text[48];      // "addi rd, rs1, imm"
    char expansion[32]; // "lui + addi"; empty for a real instruction
    const char *meaning;
} FormHelp;

// Walks a mnemonic's forms, from index 0. False past the last, and for an unknown mnemonic.
bool asm_describe(const char *mnemonic, size_t index, FormHelp *help);

// Walks the mnemonics, for completion. Start with *cursor = 0; NULL past the last.
const char *asm_next_mnemonic(size_t *cursor);
const char *asm_next_directive(size_t *cursor); // the same, for the shared language

bool asm_is_mnemonic(const char *word, size_t length);
