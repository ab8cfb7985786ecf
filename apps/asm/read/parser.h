// Reading one statement: its tokens, and the complaint when it is wrong. A Parser needs no arena,
// so the debugger uses one too. A function that returns false has recorded the parser's problem.
#pragma once

#include "apps/asm/asm.h"
#include "apps/asm/dialects/meanings.h"
#include "apps/isa/isa.h"
#include "apps/program/build.h"
#include "kernel/lib/numbers.h"
#include "kernel/lib/spelling.h"

#include <string.h>

// A piece of text, with no NUL of its own.
typedef struct Span {
    const char *start;
    uint32_t length;
} Span;

// Arguments for "%.*s", cut short so that a message keeps its end.
#define SPAN(span) (int)((span).length < 40 ? (span).length : 40), (span).start

// Any other token is one character of punctuation, and its kind is that character.
enum { TOKEN_END, TOKEN_NAME, TOKEN_NUMBER, TOKEN_STRING, TOKEN_CHARACTER, TOKEN_STRAY };

typedef struct Token {
    Span text; // a number is a digit and any name characters; quotes are included
    uint8_t kind;
} Token;

typedef struct Value Value;
typedef struct Parser Parser;

typedef enum { OPERAND_DECLINED, OPERAND_READ, OPERAND_FAILED } OperandResult;

// A source language. Each file has one; dialects/dialect.c lists them.
typedef struct Syntax {
    const char *name;
    void (*statement)(Assembler *as); // assembles the tokens up to TOKEN_END
    const struct Operator *operators;
    // The rest is optional.
    OperandResult (*operand)(Parser *parser, Value *value); // gets the first look at each operand
    bool (*looks_like)(const char *line); // is a line that another syntax refused one of ours?
    bool (*claims)(const Assembler *as, const char *line); // is it source, though like a command?
    void (*begin_file)(Assembler *as);
    void (*finish)(Assembler *as); // once, before linking, if any file had this syntax
    const char *machine;           // the only machine that its programs run on
    const char *delimiters;        // of strings, besides quotes; see reader.c
    char comment;                  // starts a comment; if it is '#', so do // and /*
    bool wraps;                    // every operation gives a signed 32-bit result
    uint32_t meanings;             // of Meaning
} Syntax;

extern const Syntax syntax_standard;

typedef struct Problem {
    bool present;
    uint8_t clue; // a Clue, if another tool would have taken the line; else CLUE_COUNT
    Severity severity;
    Span where;
    char message[ASM_MESSAGE_BYTES], help[ASM_MESSAGE_BYTES];
} Problem;

struct Parser {
    Token token;
    const char *consumed; // the end of the token before
    const Syntax *syntax;
    uint32_t meanings;         // the syntax's, and those that the file has added
    Assembler *as;             // NULL for the debugger
    const AsmContext *context; // NULL for the assembler
    struct Formula *formula;   // NULL unless compiling
    bool keeps_symbols;        // a label is not replaced by its address, even if that is known
    bool wants_target;         // the operands are those of a branch or a jump
    bool in_list;              // "1 -2" is two values
    Problem problem;
};

// lexer.c. Any text that these are given ends in a NUL.
enum {
    CHAR_BLANK = 1,
    CHAR_NAME = 2,
    CHAR_DIGIT = 4,
    CHAR_HIGH = 8,    // beyond ASCII
    CHAR_CAPITAL = 32 // also the bit that turns a capital into a small letter
};
extern const uint8_t char_classes[256];

void lex_from(Parser *parser, const char *text);
const char *skip_blanks(const char *text);
const char *skip_name(const char *text);
const char *skip_quoted(const char *quote); // stops at the NUL if it is not closed
const char *skip_statement(const char *text);
Span span_trimmed(const char *start, const char *end); // without the blanks at its end
Span statement_word(const char *statement);            // the first that is not a label
bool span_is(Span span, const char *lower_case);       // ignores case

// A mnemonic or a directive in lower case, padded with NULs so that it compares a word at a time.
typedef union Keyword {
    char text[ISA_MNEMONIC_SIZE];
    uint32_t parts[ISA_MNEMONIC_SIZE / 4];
} __attribute__((may_alias)) Keyword;

// For a table in which a name may fill a Keyword, and leave no room for its NUL.
typedef union LongKeyword {
    char text[ISA_MNEMONIC_SIZE + 1];
    Keyword keyword;
} LongKeyword;

void keyword_from(Keyword *keyword, Span name);   // one that is too long matches nothing
bool word_is_listed(Span name, const char *list); // among keywords with blanks between them

static inline bool keyword_is(const Keyword *a, const Keyword *b) {
    return a->parts[0] == b->parts[0] && a->parts[1] == b->parts[1] && a->parts[2] == b->parts[2];
}

static inline bool char_is(char character, unsigned classes) {
    return char_classes[(uint8_t)character] & classes;
}

static inline const char *span_end(Span span) {
    return span.start + span.length;
}

static inline Span span_between(const char *start, const char *end) {
    return (Span){start, end > start ? (uint32_t)(end - start) : 0};
}

static inline Span text_span(const char *text) {
    return (Span){text, strlen(text)};
}

static inline bool span_equals(Span span, const char *text) {
    for (uint32_t i = 0; i < span.length; i++)
        if (span.start[i] != text[i])
            return false;
    return !text[span.length];
}

// No problem is recorded.
static inline bool span_digits(Span digits, unsigned base, uint64_t *number) {
    return number_from_digits(digits.start, digits.length, base, number);
}

static inline Span symbol_name(const Symbol *symbol) {
    return (Span){symbol->name, symbol->length};
}

static inline void lex_next(Parser *parser) {
    lex_from(parser, span_end(parser->token.text));
}

static inline bool lex_accept(Parser *parser, int kind) {
    bool found = parser->token.kind == kind;
    if (found)
        lex_next(parser);
    return found;
}

// Skips commas, which are optional, and tells whether the statement goes on.
static inline bool lex_more(Parser *parser) {
    while (parser->token.kind == ',')
        lex_next(parser);
    return parser->token.kind != TOKEN_END;
}

static inline Span lex_since(const Parser *parser, const char *start) {
    return span_between(start, parser->consumed);
}

// problem.c. A statement keeps its first error, or failing that its first warning. `where` may be
// empty. parser_fail and parser_help return false, so that a caller can return their result.
#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))
bool parser_fail(Parser *parser, Span where, const char *format, ...) PRINTF_LIKE(3);
void parser_warn(Parser *parser, Span where, const char *format, ...) PRINTF_LIKE(3);
bool parser_help(Parser *parser, const char *format, ...) PRINTF_LIKE(2); // appends
bool parser_suggest(Parser *parser, const Spelling *spelling); // true if one was near enough
bool parser_expected(Parser *parser, const char *what);
bool parser_past_limit(Parser *parser, Span where, const char *what, unsigned limit);
bool parser_expect(Parser *parser, int punctuation);
bool parser_expect_end(Parser *parser);
bool parser_name(Parser *parser, Span *name);
Diagnostic parser_diagnostic(const Parser *parser, const char *line);

static inline bool parser_means(const Parser *parser, Meaning meaning) {
    return parser->meanings & meaning;
}

static inline bool parser_failed(const Parser *parser) {
    return parser->problem.present && parser->problem.severity == SEVERITY_ERROR;
}
