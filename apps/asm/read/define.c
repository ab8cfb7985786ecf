// A #define with parameters, as C has it. Its text is kept whole, as in "(a, b) add a, a, b".
// eqv.c finds each use, and this writes what the use stands for.
#include "apps/asm/assembler.h"

typedef struct Use {
    Assembler *as;
    const char *parameters, *arguments; // each from its "("
    char *out, *limit;
    unsigned depth;
} Use;

// To C, unlike to the assembler, a dot ends a name.
static Span c_name(const char *start) {
    const char *end = start;
    while (char_is(*end, CHAR_NAME) && *end != '.' && *end != '@')
        end++;
    return span_between(start, end);
}

// The comma or ")" that ends an item of a list; the NUL if there is none.
static const char *item_end(const char *next) {
    for (unsigned depth = 0; *next && (depth || (*next != ',' && *next != ')'));) {
        if (*next == '(')
            depth++;
        else if (*next == ')')
            depth--;
        next = *next == '"' || *next == '\'' ? skip_quoted(next) : next + 1;
    }
    return next;
}

static const char *list_end(const char *next) {
    while (*(next = item_end(next)) == ',')
        next++;
    return next;
}

bool is_closed_list(const char *open) {
    return *list_end(open + 1) == ')';
}

// Of the list that starts at `open`. One that is empty has one item, which is blank.
static unsigned count_items(const char *open) {
    unsigned count = 1;
    while (*(open = item_end(open + 1)) == ',')
        count++;
    return count;
}

// `...` and `name...` take all the arguments that are left.
static bool takes_rest(const char *parameter) {
    return *skip_blanks(span_end(c_name(parameter))) == '.';
}

static bool find_argument(const Use *use, Span name, Span *argument) {
    const char *given = use->arguments;
    for (const char *at = use->parameters; *at && *at != ')'; at = item_end(at)) {
        at = skip_blanks(at + 1);
        if (*given != ')')
            given = skip_blanks(given + 1);
        const char *end = takes_rest(at) ? list_end(given) : item_end(given);
        Span parameter = *at == '.' ? text_span("__VA_ARGS__") : c_name(at);
        if (name.length && name.length == parameter.length &&
            !memcmp(name.start, parameter.start, name.length)) {
            *argument = span_trimmed(given, end);
            return true;
        }
        given = end;
    }
    return false;
}

static bool put(Use *use, Span text) {
    if (text.length >= (size_t)(use->limit - use->out))
        return parser_past_limit(&use->as->parser, (Span){0}, "bytes in a line", LIMIT_LINE_BYTES);
    use->out = (char *)memcpy(use->out, text.start, text.length) + text.length;
    *use->out = '\0';
    return true;
}

static bool put_as_string(Use *use, Span text) {
    bool fits = put(use, text_span("\""));
    for (const char *next = text.start; fits && next < span_end(text); next++)
        fits = (!strchr("\"\\", *next) || put(use, text_span("\\"))) && put(use, (Span){next, 1});
    return fits && put(use, text_span("\""));
}

static bool put_expanded(Use *use, Span text) {
    char *start = use->out;
    if (!put(use, text) || !substitute_in(use->as, start, use->limit - 1, use->depth + 1))
        return false;
    use->out = strchr(start, '\0');
    return true;
}

static bool is_paste(const char *text) {
    return text[0] == '#' && text[1] == '#';
}

// Writes the piece of the body at `next`, and returns its end, or NULL. An argument's own names are
// replaced first, unless it is beside a # or a ##.
static const char *put_piece(Use *use, const char *next, bool follows_paste) {
    Span name = c_name(*next == '#' ? skip_blanks(next + 1) : next), argument;
    const char *end = span_end(name);
    bool fits;
    if (!find_argument(use, name, &argument)) {
        end = *next == '"' || *next == '\'' ? skip_quoted(next) : span_end(c_name(next));
        end = end > next ? end : next + 1;
        fits = put(use, span_between(next, end));
    } else if (*next == '#') {
        fits = put_as_string(use, argument);
    } else if (follows_paste || is_paste(skip_blanks(end))) {
        fits = put(use, argument);
    } else {
        fits = put_expanded(use, argument);
    }
    return fits ? end : NULL;
}

static bool check_arguments(const Use *use, Span name) {
    const char *last = use->parameters;
    while (*item_end(last + 1) == ',')
        last = item_end(last + 1);
    unsigned wanted = count_items(use->parameters), given = count_items(use->arguments);
    if (!is_closed_list(use->arguments))
        return parser_fail(&use->as->parser, (Span){0}, "the arguments of '%.*s' have no )",
                           SPAN(name));
    if (takes_rest(skip_blanks(last + 1)) ? given + 1 >= wanted : given == wanted)
        return true;
    return parser_fail(&use->as->parser, (Span){0}, "'%.*s' takes %u argument%s, not %u",
                       SPAN(name), wanted, wanted == 1 ? "" : "s", given);
}

const char *define_expand(Assembler *as, Span name, const char *text, char *out, unsigned depth) {
    Use use = {as, text, skip_blanks(span_end(name)), out, (char *)name.start, depth};
    if (!check_arguments(&use, name) || !put(&use, text_span("")))
        return NULL;
    for (const char *next = skip_blanks(list_end(text + 1) + 1); next && *next;) {
        bool pastes = is_paste(skip_blanks(next));
        if (pastes)
            next = skip_blanks(skip_blanks(next) + 2);
        if (*next && !(next = put_piece(&use, next, pastes)))
            return NULL;
    }
    return list_end(use.arguments + 1) + 1;
}
