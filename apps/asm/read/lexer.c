// Cuts a line into tokens, one at a time.
#include "apps/asm/read/parser.h"
#include "kernel/lib/utf8.h"

#include <strings.h>

const uint8_t char_classes[256] = {
    [' '] = CHAR_BLANK,
    ['\t'] = CHAR_BLANK,
    ['\f'] = CHAR_BLANK,
    ['\v'] = CHAR_BLANK,
    [0x1a] = CHAR_BLANK, // the end-of-file mark of DOS editors
    ['0' ... '9'] = CHAR_NAME | CHAR_DIGIT,
    ['A' ... 'Z'] = CHAR_NAME | CHAR_CAPITAL,
    ['a' ... 'z'] = CHAR_NAME,
    ['_'] = CHAR_NAME,
    ['.'] = CHAR_NAME,
    ['$'] = CHAR_NAME,
    ['@'] = CHAR_NAME,
    [0x80 ... 0xff] = CHAR_HIGH,
};

// The length of a non-breaking, typographic or zero-width space or a byte-order mark; else 0.
static int wide_blank(const char *text) {
    const uint8_t *byte = (const uint8_t *)text;
    switch (byte[0]) {
    case 0xa0: return 1; // as Latin-1 has it
    case 0xc2: return byte[1] == 0xa0 ? 2 : 0;
    case 0xe2: return byte[1] == 0x80 && (byte[2] - 0x80u <= 0xb || byte[2] == 0xaf) ? 3 : 0;
    case 0xe3: return byte[1] == 0x80 && byte[2] == 0x80 ? 3 : 0;
    case 0xef: return byte[1] == 0xbb && byte[2] == 0xbf ? 3 : 0;
    default: return 0;
    }
}

// Curly quotes, dashes and the minus sign: what a word processor makes of ASCII, in UTF-8 or in
// Windows-1252.
static bool is_typographic(const char *text) {
    const uint8_t *byte = (const uint8_t *)text;
    return (byte[0] == 0xe2 && (byte[1] == 0x80 || byte[1] == 0x88)) ||
           (byte[0] >= 0x91 && byte[0] <= 0x97);
}

static const char *skip_wide_character(const char *text) {
    do
        text++;
    while (utf8_continues(*text));
    return text;
}

const char *skip_blanks(const char *text) {
    for (;;) {
        while (char_is(*text, CHAR_BLANK))
            text++;
        if (!char_is(*text, CHAR_HIGH) || !wide_blank(text))
            return text;
        text += wide_blank(text);
    }
}

const char *skip_name(const char *text) {
    for (;;) {
        while (char_is(*text, CHAR_NAME))
            text++;
        if (!char_is(*text, CHAR_HIGH) || wide_blank(text) || is_typographic(text))
            return text;
        text = skip_wide_character(text);
    }
}

static const char *skip_string(const char *text) {
    for (text++; *text && *text != '"'; text++)
        if (*text == '\\' && text[1])
            text++;
    return text + (*text != '\0');
}

// GNU as does not need the closing quote.
static const char *skip_character(const char *text) {
    text++;
    if (*text == '\\' && text[1])
        for (text += 2; char_is(*text, CHAR_NAME);)
            text++;
    else if (*text)
        text = char_is(*text, CHAR_HIGH) ? skip_wide_character(text) : text + 1;
    return text + (*text == '\'');
}

const char *skip_quoted(const char *quote) {
    return *quote == '"' ? skip_string(quote) : skip_character(quote);
}

static bool ends_statement(char character) {
    return character == '\0' || character == ';' || character == '#';
}

const char *skip_statement(const char *text) {
    while (!ends_statement(*text))
        text = *text == '"' || *text == '\'' ? skip_quoted(text) : text + 1;
    return text;
}

Span span_trimmed(const char *start, const char *end) {
    while (end > start && char_is(end[-1], CHAR_BLANK))
        end--;
    return span_between(start, end);
}

Span statement_word(const char *statement) {
    for (;;) {
        const char *start = skip_blanks(statement), *end = skip_name(start);
        statement = skip_blanks(end);
        if (*statement++ != ':')
            return span_between(start, end);
    }
}

static uint8_t word_kind(char first) {
    return char_is(first, CHAR_DIGIT) ? TOKEN_NUMBER : TOKEN_NAME;
}

// The text after a wide blank is lexed afresh, but the last token still ends where it did.
static void lex_after_blanks(Parser *parser, const char *start) {
    const char *consumed = parser->consumed;
    lex_from(parser, start);
    parser->consumed = consumed;
}

// Where dashes join words into a name, `size-4` still subtracts, unless it can only be a label.
static const char *skip_word(const Parser *parser, const char *start) {
    const char *end = skip_name(start), *whole = end;
    if (!parser_means(parser, MEANS_DASH_NAMES) || char_is(*start, CHAR_DIGIT))
        return end;
    while (*whole == '-' && char_is(whole[1], CHAR_NAME)) {
        bool joins = end == whole && !char_is(whole[1], CHAR_DIGIT);
        whole = skip_name(whole + 1);
        if (joins)
            end = whole;
    }
    return *whole == ':' || parser->wants_target ? whole : end;
}

static __attribute__((noinline)) void lex_slowly(Parser *parser, const char *start) {
    if (*start == '"' || *start == '\'')
        parser->token = (Token){span_between(start, skip_quoted(start)),
                                *start == '"' ? TOKEN_STRING : TOKEN_CHARACTER};
    else if (is_typographic(start) && !wide_blank(start))
        parser->token = (Token){span_between(start, skip_wide_character(start)), TOKEN_STRAY};
    else if (wide_blank(start))
        lex_after_blanks(parser, skip_blanks(start));
    else if (char_is(*start, CHAR_NAME | CHAR_HIGH))
        parser->token = (Token){span_between(start, skip_word(parser, start)), word_kind(*start)};
    else
        parser->token = (Token){{start, 1}, *start < ' ' ? TOKEN_STRAY : *start};
}

// Plain words and punctuation are read here, without a call.
void lex_from(Parser *parser, const char *text) {
    parser->consumed = text;
    const char *start = text, *end;
    while (char_is(*start, CHAR_BLANK))
        start++;
    for (end = start; char_is(*end, CHAR_NAME);)
        end++;
    if (end > start && *end != '-' && !char_is(*end, CHAR_HIGH))
        parser->token = (Token){{start, end - start}, word_kind(*start)};
    else if (ends_statement(*start))
        parser->token = (Token){{start, 0}, TOKEN_END};
    else if (end == start && *start > '\'' && *start < 0x7f)
        parser->token = (Token){{start, 1}, *start};
    else
        lex_slowly(parser, start);
}

static char lower(char character) {
    return (char)(character | (char_classes[(uint8_t)character] & CHAR_CAPITAL));
}

bool span_is(Span span, const char *lower_case) {
    for (uint32_t i = 0; i < span.length; i++)
        if (lower(span.start[i]) != lower_case[i])
            return false;
    return !lower_case[span.length];
}

void keyword_from(Keyword *keyword, Span name) {
    keyword->parts[0] = keyword->parts[1] = keyword->parts[2] = 0;
    if (name.length > sizeof keyword->text)
        name = (Span){" ", 1};
    for (uint32_t i = 0; i < name.length; i++)
        keyword->text[i] = lower(name.start[i]);
}

bool word_is_listed(Span name, const char *list) {
    for (const char *end; *list; list = skip_blanks(end)) {
        end = skip_name(list);
        if (name.length == (uint32_t)(end - list) && !strncasecmp(name.start, list, name.length))
            return true;
    }
    return false;
}
