// The assembler's state, and what its parts and the dialects ask of each other. Functions that
// return false or NULL have set the parser's problem. Any of them may move the arena's buffers.
//
//   bytes -> reader.c -> input.c -> a Syntax's statement -> section.c, fixup.c -> link.c
#pragma once

#include "apps/asm/instruction.h"
#include "kernel/limits.h"

// Sections are laid out in this order: the first two in the text, the next three in the data.
typedef enum {
    RANK_TEXT,
    RANK_NAMED_TEXT,
    RANK_DATA,
    RANK_NAMED_DATA,
    RANK_BSS,
    RANK_DISCARDED, // debugging information
} Rank;

// Only the first .text and .data have their addresses from the start. The others count from 0
// until link.c places them.
enum { SECTION_TEXT = 1, SECTION_DATA };

typedef struct Section {
    uint32_t base, pc, end; // `end` is the highest pc before the last section_set_pc
    uint32_t limit;         // of pc
    uint32_t veneers_due;   // see veneer.c
    uint8_t rank;
    uint8_t alignment; // as a power of two
    bool placed;
    bool flat; // pc lies in the program's flat text
} Section;

typedef enum { FRAME_FILE, FRAME_MACRO, FRAME_REPEAT, FRAME_REST } FrameKind;

// A source of lines. What it holds (a block of the file, a macro's arguments, the rest of a line)
// is the end of Assembler.stack from `base`, and the frame that it interrupted lies just below.
typedef struct Frame {
    uint32_t base, cursor;
    SourceLine at;     // of the current line's text
    SourceLine origin; // the line that its code is credited to
    uint8_t kind;
    bool is_origin; // `origin` follows `at`
    union {
        struct {
            SourceFile *source;
            int32_t handle; // negative if the file is fed, or has ended
            uint32_t offset;
            uint8_t state;
            char quote;
            bool after_cr;
        } file;
        struct {
            uint32_t definition, serial, conditions;
            uint32_t binding, repeats, weight; // for a repeat
        } body;
    };
} Frame;

// What starts afresh with each file that is named, but not with one that is included.
typedef struct FileState {
    uint32_t scope;
    uint32_t conditions, skipped; // open .ifs whose arm is being assembled, and being skipped
    uint32_t recording, nesting;  // the definition being read, and blocks open within it plus one
    SourceLine condition_at;
    uint8_t list_kind; // what a line of bare values continues
    bool arm_taken;    // by the outermost .if that is being skipped
    bool open, ended, compiled;
    bool gnu_idioms; // it has used something that RARS does not know
    bool packed;     // `.align 0` turned RARS's alignment of data off
    bool has_texts, has_macros;
} FileState;

#define WORD_CACHE_SIZE BY_RAM(64, 1024, 1024)

struct Assembler {
    Parser parser;
    const AsmOptions *options;
    Arena *arena;
    Program *program;
    FileState file;
    Frame frame;
    Section section;
    uint16_t section_index, previous_section;
    uint16_t pushed_sections[LIMIT_SECTION_DEPTH][2];
    uint8_t pushed_count, macro_depth, include_depth, errors, warnings;
    uint8_t dialects_used; // a bit for each Dialect
    bool stopped;          // by a limit, or on request
    bool in_instruction, main_is_used;
    bool can_repeat;                 // the caller will make further passes, see passes.h
    bool has_entry;                  // a dialect's `finish` may set it and `entry`
    bool line_goes_on, line_went_on; // the reader split a list after, or before, this part
    bool line_ready, line_too_long, line_rewritten, line_suspended;
    uint32_t line_length, file_count, library_scope;
    uint32_t source_bytes, expanded_bytes, macro_uses, macro_serial, lines_until_poll;
    uint32_t symbol_count, extern_size, entry;
    uint32_t chunk, chunk_end, chunk_section; // the image's last chunk
    uint32_t sweep_due, first_branch;         // offsets into `fixups`
    Symbol *fresh_label;                      // the first of those with nothing after them yet
    struct Passes *passes;
    struct Jim *jim;
    LineWriter lines;
    Buffer stack, symbols, sections, fixups, deferred, definitions, imports;
    Mnemonic word_cache[WORD_CACHE_SIZE];
    char line[LIMIT_LINE_BYTES + 1];
};

static inline bool assembling_gnu(const Assembler *as) {
    return as->parser.syntax == &syntax_gnu;
}

// asm.c
void asm_end_file(Assembler *as);
bool asm_import(Assembler *as, Span path); // assembles that file too, later, unless it has been

// dialect.c
void dialect_select(Assembler *as, Dialect dialect);
bool dialect_directive(Assembler *as, int unused); // .dialect NAME
void dialect_suggest(Assembler *as);
void dialects_finish(Assembler *as);

// report.c
void report_statement(Assembler *as);                      // the parser's problem, if it has one
void report_at(Assembler *as, SourceLine line, Span name); // the same, with a caret under `name`
bool stop_at_limit(Assembler *as, Span where, const char *what, unsigned limit);
bool out_of_memory(Assembler *as);
void *grow(Assembler *as, Buffer *buffer, size_t size);
bool append(Assembler *as, Buffer *buffer, Span bytes);

// reader.c. Copies bytes into `line`, without comments, until it sets line_ready; gives the count.
size_t reader_take(Assembler *as, const char *bytes, size_t size);
bool reader_in_comment(const Assembler *as);

// input.c
bool input_open(Assembler *as, const char *name, int32_t handle); // makes the frame that file's
void input_feed(Assembler *as, const char *bytes, size_t size);
void input_run(Assembler *as); // until more must be fed
void input_close(Assembler *as);
bool input_push(Assembler *as, FrameKind kind); // takes effect when the statement ends
void input_pop(Assembler *as);
bool input_parent(const Assembler *as, Frame *frame);
bool input_charge(Assembler *as, uint64_t bytes); // against LIMIT_EXPANDED_BYTES

// include.c. Paths are relative to the file being read.
bool include_path(Assembler *as, Span name, char path[LIMIT_PATH_BYTES]);
int32_t include_open(Assembler *as, Span name, const char *path); // a handle, or negative
bool include_source(Assembler *as, Span name);
bool include_bytes(Assembler *as, Span name);

// statement.c
void statement_standard(Assembler *as);
bool statement_is_list(Assembler *as);            // whether `line` so far is one that may go on
bool statement_emit(Assembler *as, Code *code);   // an instruction
Mnemonic find_mnemonic(Assembler *as, Span name); // mnemonic_find, but quick
Span statement_word(const char *statement);       // the first that is not a label

// quick.c. Gives where in `line` statement.c must take over, or NULL if the line is done.
const char *quick_statement(Assembler *as);

// directive.c
enum { FOREIGN = 1, SWITCHES = 2, CONDITIONAL = 4 }; // unknown to RARS; read when others are not

typedef struct Directive {
    Keyword name;
    bool (*run)(Assembler *as, int argument);
    uint8_t argument, flags;
} Directive;

extern const Directive directives[]; // a row without `run` ends it
bool directive_unknown(Assembler *as, Span name);
bool skip_rest(Assembler *as, int unused);

// symbols.c. Names belong to the file being read. Its macros and sections have spaces of their own.
typedef enum { SPACE_VALUES, SPACE_MACROS, SPACE_SECTIONS } NameSpace;

Symbol *symbol_find(const Assembler *as, Span name, NameSpace space);
Symbol *symbol_enter(Assembler *as, Span name, NameSpace space); // finds it or makes it
Symbol *symbol_anonymous(Assembler *as);
Symbol *symbol_namesake(const Assembler *as, Span name,
                        uint32_t *cursor);            // in any file; start at 0
Symbol *symbol_supersede(Assembler *as, Symbol *old); // a new one; the old keeps its users

// labels.c
bool symbol_value(Assembler *as, Span name, Value *value);
Value symbol_as_value(const Symbol *symbol); // a label or a constant
void symbol_assign(Symbol *symbol, const Value *value);
bool define_label(Assembler *as, Span name);
bool define_symbol(Assembler *as, Span name, const Value *value, bool variable);
bool declare_global(Assembler *as, Span name, bool weak);
bool refuse_redefinition(Assembler *as, Span name);
void move_fresh_labels(Assembler *as, uint32_t address);
bool define_numeric_label(Assembler *as, Span digits);
bool numeric_label_value(Assembler *as, Span digits, bool forward, Value *value);

// deferred.c
bool defer_operation(Assembler *as, Calc operation, Value *left, const Value *right);
bool defer_definition(Assembler *as, Symbol *symbol, const Value *value);
void deferred_settle(Assembler *as, bool linking);
void deferred_report(Assembler *as);

// Replaces what has become known, and tells whether no symbol is left. While linking, symbols of
// other files count too.
bool value_resolve(const Assembler *as, Value *value, bool linking);
const Symbol *symbol_definition(const Assembler *as, const Symbol *symbol); // in any file, or NULL
bool symbol_is_missing(const Assembler *as, const Symbol *symbol);
void report_undefined(Assembler *as, SourceLine line, const Symbol *symbol);

// section.c
bool sections_begin(Assembler *as);
Section *section_at(Assembler *as, uint32_t index);         // stale after an allocation
uint32_t section_base(const Assembler *as, uint32_t index); // once placed; 0 for index 0
uint32_t section_count(const Assembler *as);
void section_switch(Assembler *as, uint32_t index);
bool section_select(Assembler *as, Span name, Rank rank);    // the file's own section of that name
bool section_set_pc(Assembler *as, Span where, uint32_t pc); // ORG, in a placed section
bool section_skip(Assembler *as, Span where, uint64_t size); // zeros, which cost no RAM in data
bool section_put(Assembler *as, const void *bytes, uint32_t size);
bool section_fill(Assembler *as, Span where, uint32_t count, const void *bytes, uint32_t size);
uint8_t *section_reserve(Assembler *as, uint32_t size); // at most 32 KiB

// memcpy, with a short cut for the usual size.
static inline void copy_words(void *to, const void *from, uint32_t size) {
    if (size == 4 && !(((uintptr_t)to | (uintptr_t)from) & 3))
        memcpy(__builtin_assume_aligned(to, 4), __builtin_assume_aligned(from, 4), 4);
    else
        memcpy(to, from, size);
}

static inline bool in_code(const Assembler *as) {
    return as->section.rank <= RANK_NAMED_TEXT;
}

static inline Value here(const Assembler *as) {
    return (Value){.number = as->section.pc,
                   .section = as->section.placed ? 0 : as->section_index,
                   .is_address = true};
}

// layout.c: the directives that choose a section or move within it.
bool select_text(Assembler *as);
bool align_naturally(Assembler *as, uint32_t size); // as RARS does before data
bool text_directive(Assembler *as, int rank);
bool section_directive(Assembler *as, int pushes);
bool named_section_directive(Assembler *as, int rank);
bool previous_directive(Assembler *as, int pops);
enum { ALIGN_PLAIN, ALIGN_POWER, ALIGN_BYTES };
bool align_directive(Assembler *as, int style);
bool org_directive(Assembler *as, int unused);
bool common_directive(Assembler *as, int is_local);
bool extern_directive(Assembler *as, int unused);

// data.c
// clang-format off
typedef enum {
    LIST_WORD, LIST_BYTE, LIST_HALF, LIST_DOUBLEWORD, LIST_FLOAT, LIST_DOUBLE, LIST_ASCII, LIST_ASCIZ,
    LIST_UNALIGNED = 8, // added to another
} ListKind;
// clang-format on
bool list_directive(Assembler *as, int kind);
bool space_directive(Assembler *as, int unused);
bool fill_directive(Assembler *as, int unused);

// fixup.c. Emits code or a datum, now or as soon as its value is known.
bool emit_code(Assembler *as, Code *code, bool has_line); // a datum has a `count` of 0
void fixups_sweep(Assembler *as);
void fixups_link(Assembler *as);

// veneer.c: conditional branches of any length, which GCC leaves to the assembler.
bool veneer_prepare(Assembler *as, Code *code);

// condition.c
typedef enum { IF_TRUE, IF_BELOW, IF_ABOVE, IF_DEFINED, IF_BLANK, IF_SAME } Test;
enum { IF_NOT = 8 };
void condition_open(Assembler *as, bool holds);
bool if_directive(Assembler *as, int test);
bool else_directive(Assembler *as, int has_condition);
bool endif_directive(Assembler *as, int unused);

// macro.c
#define NO_DEFINITION UINT32_MAX // the value of a macro that was purged
typedef enum { REPEAT_COUNT, REPEAT_LIST, REPEAT_CHARACTERS } RepeatKind;
bool macro_directive(Assembler *as, int unused);
bool repeat_directive(Assembler *as, int kind);
bool stray_end_directive(Assembler *as, int unused);
bool purge_directive(Assembler *as, int unused);
void record_statement(Assembler *as);
void record_line_end(Assembler *as);
void report_unended_block(Assembler *as);

// invoke.c
bool macro_accepts(Assembler *as, const Symbol *macro); // the arguments that follow
bool macro_invoke(Assembler *as, const Symbol *macro, Span name);
bool exit_macro_directive(Assembler *as, int unused);

// expand.c
bool expand_line(Assembler *as); // false when the frame has no more
const Symbol *frame_macro(const Assembler *as, const Frame *frame);

// eqv.c
bool eqv_directive(Assembler *as, int unused);
bool substitute_texts(Assembler *as);

// listing.c. Lines and bytes are only added if the program has a listing.
bool listing_begin(Assembler *as);
void listing_add_line(Assembler *as);
void listing_move_line(Assembler *as); // shows the pc as it is now, unless the line has bytes
void listing_group_next(Assembler *as, uint32_t size); // the next bytes are values of that size
bool listing_add_bytes(Assembler *as, uint32_t pc, uint32_t size);
void listing_place(Assembler *as);

// passes.c
bool passes_withhold(Assembler *as); // true if the parser's problem must not be shown in this pass
void passes_review(Assembler *as);

// link.c
void link_program(Assembler *as);

// library.c
bool library_serves(const Assembler *as, const Symbol *user);
void library_advise(Assembler *as, const Symbol *missing); // replaces the help, if it knows better
void library_link(Assembler *as);
