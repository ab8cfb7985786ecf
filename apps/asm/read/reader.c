// Gathers a file's bytes into lines. Comments are dropped here, so they may be of any length; one
// in the middle of a line leaves blanks, which keeps the columns right.
#include "apps/asm/assembler.h"

// A comment that starts a line is kept as a note if it may be `#define ...` or `# rvbox: ...`.
// clang-format off
enum {
    IN_CODE, IN_QUOTE, IN_ESCAPE, AFTER_HASH, IN_NOTE,
    IN_LINE_COMMENT, IN_BLOCK_COMMENT, AFTER_STAR,
};
// clang-format on

// Where lines must be short, a list of data that has grown this long is assembled in parts.
enum { SPLIT_LENGTH = ASM_LIST_PART_BYTES };

static const bool is_special[256] = {
    ['\0'] = true, ['\n'] = true, ['\r'] = true, ['"'] = true, ['\''] = true,
    ['#'] = true,  ['/'] = true,  ['*'] = true,  [';'] = true,
};

bool reader_in_comment(const Assembler *as) {
    return as->input.frame.file.state >= IN_BLOCK_COMMENT;
}

static void keep(Assembler *as, char character) {
    if (as->line.length < LIMIT_LINE_BYTES)
        as->line.text[as->line.length++] = character;
    else if (!char_is(character, CHAR_BLANK))
        as->line.too_long = true;
}

// A NUL in a comment is let through, unless the line starts with UTF-16's byte-order mark.
static bool is_harmless_nul(const Assembler *as) {
    return as->input.frame.file.state >= AFTER_HASH &&
           !(as->line.length && (uint8_t)as->line.text[0] >= 0xfe);
}

// GNU as takes one in a string, and some students' compilers write it so.
static bool keep_nul_in_string(Assembler *as) {
    if (BOARD_FAVOURS_SIZE || as->input.frame.file.state != IN_QUOTE ||
        !(as->file.gnu_idioms || assembling_gnu(as)))
        return false;
    for (const char *escape = "\\000"; *escape; escape++)
        keep(as, *escape);
    return true;
}

static void refuse_nul(Assembler *as) {
    as->line.text[0] = '\0';
    as->line.rewritten = as->stopped = true;
    as->input.frame.at.line++;
    parser_fail(&as->parser, (Span){0}, "the file has NUL bytes: it is UTF-16, or is not text");
    parser_help(&as->parser, "save it as UTF-8");
    report_statement(as);
}

static bool opens_c_comment(const Assembler *as, char character) {
    return (character == '/' || character == '*') && as->line.length &&
           as->line.text[as->line.length - 1] == '/' && as->parser.syntax->comment == '#';
}

// A dialect may also quote strings with / or `. Then this comment mark may be inside a string, or
// after a division. Only the statement can tell, so it gets the rest of the line.
static __attribute__((noinline)) int at_comment(Assembler *as, char character) {
    as->line.text[as->line.length] = '\0';
    if (!strpbrk(as->line.text, as->parser.syntax->delimiters))
        return IN_LINE_COMMENT;
    keep(as, character);
    as->input.frame.file.quote = '\0';
    return IN_QUOTE;
}

static bool is_blank_so_far(Assembler *as) {
    as->line.text[as->line.length] = '\0';
    return !as->line.went_on && !*skip_blanks(as->line.text);
}

// The line ends in the # and any blanks after it. For the preprocessor, the rest may have comments.
static int after_hash(Assembler *as, char character) {
    bool is_glued = as->line.text[as->line.length - 1] == '#';
    bool may_be_word =
        is_glued ? char_is(character, CHAR_NAME) : character == 'r' || character == 'R';
    if (!may_be_word && !char_is(character, CHAR_BLANK)) {
        as->line.length = 0;
        as->line.is_note = false;
        return IN_LINE_COMMENT;
    }
    keep(as, character);
    if (char_is(character, CHAR_BLANK))
        return AFTER_HASH;
    return is_glued && as->file.preprocessed ? IN_CODE : IN_NOTE;
}

static int after_code(Assembler *as, char character) {
    if (character == '#' && as->parser.syntax->comment == '#' && is_blank_so_far(as)) {
        keep(as, character);
        as->line.is_note = true;
        return AFTER_HASH;
    }
    bool is_operator = HAS_DEFINE_PARAMETERS && as->line.is_note; // # and ## in a #define
    if (character == as->parser.syntax->comment && !is_operator)
        return as->parser.syntax->delimiters ? at_comment(as, character) : IN_LINE_COMMENT;
    if (opens_c_comment(as, character)) {
        as->line.text[as->line.length - 1] = ' ';
        keep(as, ' ');
        return character == '/' ? IN_LINE_COMMENT : IN_BLOCK_COMMENT;
    }
    keep(as, character);
    as->input.frame.file.quote = character;
    return character == '"' || character == '\'' ? IN_QUOTE : IN_CODE;
}

static int next_state(Assembler *as, int state, char character) {
    switch (state) {
    case IN_CODE: return after_code(as, character);
    case IN_QUOTE:
        keep(as, character);
        return character == '\\'                         ? IN_ESCAPE
               : character == as->input.frame.file.quote ? IN_CODE
                                                         : state;
    case IN_ESCAPE: keep(as, character); return IN_QUOTE;
    case AFTER_HASH: return after_hash(as, character);
    case IN_NOTE: keep(as, character); return state;
    case IN_LINE_COMMENT: return state;
    default:
        keep(as, ' ');
        if (character == '/' && state == AFTER_STAR)
            return IN_CODE;
        return character == '*' ? AFTER_STAR : IN_BLOCK_COMMENT;
    }
}

// Nearly every byte goes through one of these two loops.
static const char *take_plain(Assembler *as, const char *next, const char *end) {
    if (as->input.frame.file.state == IN_LINE_COMMENT) {
        while (next < end && ((uint8_t)*next > '\r' || *next == '\t'))
            next++;
    } else if (as->input.frame.file.state == IN_CODE && as->line.length < SPLIT_LENGTH) {
        char *out = as->line.text + as->line.length, character;
        if ((size_t)(end - next) > SPLIT_LENGTH - as->line.length)
            end = next + (SPLIT_LENGTH - as->line.length);
        for (; next < end && !is_special[(uint8_t)(character = *next)]; next++)
            *out++ = character;
        as->line.length = out - as->line.text;
    }
    return next;
}

static bool splits_here(Assembler *as, char character) {
    if (SPLIT_LENGTH == LIMIT_LINE_BYTES || character != ',' || as->line.length < SPLIT_LENGTH ||
        as->input.frame.file.state != IN_CODE || as->line.too_long ||
        as->line.length >= LIMIT_LINE_BYTES)
        return false;
    as->line.text[as->line.length] = '\0';
    return statement_is_list(as);
}

size_t reader_take(Assembler *as, const char *bytes, size_t size) {
    const char *next = bytes + (as->input.frame.file.after_cr && *bytes == '\n'),
               *end = bytes + size;
    as->input.frame.file.after_cr = false;
    while ((next = take_plain(as, next, end)) < end) {
        char character = *next++;
        if (character == '\n' || character == '\r') {
            as->input.frame.file.after_cr = character == '\r';
            as->input.frame.file.state = reader_in_comment(as) ? IN_BLOCK_COMMENT : IN_CODE;
            as->line.ready = true;
            break;
        }
        if (splits_here(as, character)) {
            as->line.ready = as->line.goes_on = true;
            break;
        }
        if (character == '\0' && keep_nul_in_string(as))
            continue;
        if (character == '\0' && !is_harmless_nul(as)) {
            refuse_nul(as);
            break;
        }
        as->input.frame.file.state = next_state(as, as->input.frame.file.state, character);
    }
    return next - bytes;
}
