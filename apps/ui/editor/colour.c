// Colours source a token at a time. It looks at one line only, and knows no labels or macros.
#include "apps/isa/isa.h"
#include "apps/ui/editor/state.h"

#include <ctype.h>

static bool is_in_word(char byte) {
    return isalnum((unsigned char)byte) || byte == '_' || byte == '.' || byte == '$' ||
           (uint8_t)byte >= 0x80;
}

static const char *skip_quoted(const char *at, const char *end) {
    char quote = *at++;
    while (at < end && *at != quote)
        at += *at == '\\' && at + 1 < end ? 2 : 1;
    return at < end ? at + 1 : end;
}

static Style word_style(const char *word, const char *after, const char *end, bool *is_first) {
    if (after < end && *after == ':')
        return STYLE_LABEL;
    if (*is_first) {
        *is_first = false;
        return STYLE_OPERATION;
    }
    if (isdigit((unsigned char)*word))
        return STYLE_LITERAL;
    return isa_find_register(word, (size_t)(after - word)) >= 0 ? STYLE_REGISTER : STYLE_PLAIN;
}

size_t editor_token(const char *at, const char *end, bool *is_first, Style *style) {
    const char *after = at + 1;
    if (*at == '#' || (*at == '/' && after < end && *after == '/')) {
        *style = STYLE_COMMENT;
        after = end;
    } else if (*at == '"' || *at == '\'') {
        *style = STYLE_LITERAL;
        after = skip_quoted(at, end);
    } else if (is_in_word(*at)) {
        while (after < end && is_in_word(*after))
            after++;
        *style = word_style(at, after, end, is_first);
    } else if (*at == ';') {
        *is_first = true;
    }
    return (size_t)(after - at);
}
