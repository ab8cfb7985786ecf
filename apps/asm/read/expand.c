// Makes the next line of a macro or a repeated block, with its arguments put in.
#include "apps/asm/read/definition.h"
#include "kernel/lib/bytes.h"

// Names and values are a few bytes long, for which a loop is much quicker than strlen.
static const char *past_nul(const char *text) {
    while (*text++)
        continue;
    return text;
}

const char *next_binding(const char *binding) {
    return past_nul(past_nul(binding));
}

const char *find_binding(const char *bindings, Span name) {
    for (; *bindings; bindings = next_binding(bindings))
        if (span_equals(name, bindings))
            return bindings + name.length + 2;
    return NULL;
}

const Symbol *frame_macro(const Assembler *as, const InputFrame *frame) {
    return definition_at(as, frame->body.definition)->macro;
}

static inline void put(Assembler *as, const char *text, size_t length) {
    if (length > LIMIT_LINE_BYTES - as->line.length) {
        as->line.too_long = true;
        return;
    }
    char *out = as->line.text + as->line.length;
    as->line.length += length;
    while (length--)
        *out++ = *text++;
}

static void put_serial(Assembler *as) {
    char digits[11];
    char *first = digits + sizeof digits;
    for (uint32_t rest = as->input.frame.body.serial; rest || first == digits + sizeof digits;
         rest /= 10)
        *--first = (char)('0' + rest % 10);
    put(as, first, digits + sizeof digits - first);
}

// An argument that was left out or empty takes the parameter's default.
static bool put_argument(Assembler *as, Span name) {
    const char *declared =
        (const char *)as->macros.definitions.bytes + as->input.frame.body.binding;
    const char *value = NULL;
    if (as->input.frame.kind == FRAME_MACRO)
        value = find_binding((const char *)as->input.stack.bytes + as->input.frame.base, name);
    if ((!value || !*value) && (as->input.frame.kind == FRAME_MACRO || span_equals(name, declared)))
        value = find_binding(declared, name);
    if (value)
        put(as, value, strlen(value));
    return value != NULL;
}

// GNU's \name, \@ and \(), which work inside strings too. Gives the text that follows.
static const char *put_escape(Assembler *as, const char *next) {
    Span name = span_between(next + 1, skip_name(next + 1));
    if (name.length && put_argument(as, name))
        return span_end(name);
    if (next[1] == '(' && next[2] == ')')
        return next + 3;
    if (next[1] == '@' && as->input.frame.kind == FRAME_MACRO) {
        put_serial(as);
        return next + 2;
    }
    size_t length = next[1] == '\n' ? 1 : 2;
    put(as, next, length);
    return next + length;
}

// RARS's %name and $name, a bare name after .altmacro, and the labels that belong to this use of
// the macro.
static const char *put_word(Assembler *as, const Definition *definition, const char *next) {
    Span word = span_between(next, skip_name(next + (*next == '%')));
    if (!word.length)
        word.length = 1;
    bool is_marked = *next == '%' || (*next == '$' && !char_is(next[-1], CHAR_NAME));
    if ((is_marked || as->macros.alternate) && put_argument(as, word))
        return span_end(word);
    put(as, next, word.length);
    const char *labels = (const char *)as->macros.definitions.bytes + definition->body_end;
    if (*labels && find_binding(labels, word)) {
        put(as, "_M", 2);
        put_serial(as);
    }
    return span_end(word);
}

static const char *put_quoted(Assembler *as, const char *next, const char *end) {
    const char *after = skip_quoted(next);
    if (after > end)
        after = end;
    put(as, next, after - next);
    return after;
}

static void substitute(Assembler *as, const Definition *definition, const char *next,
                       const char *end) {
    bool reads_names = as->macros.definitions.bytes[definition->body_end] || as->macros.alternate;
    while (next < end) {
        if (*next == '\\') {
            next = put_escape(as, next);
        } else if (definition->rars_style && (*next == '"' || *next == '\'')) {
            next = put_quoted(as, next, end);
        } else if ((definition->rars_style && (*next == '%' || *next == '$')) ||
                   (reads_names && char_is(*next, CHAR_NAME | CHAR_HIGH))) {
            next = put_word(as, definition, next);
        } else {
            put(as, next++, 1);
        }
    }
}

static bool next_turn(Assembler *as, const Definition *definition) {
    InputFrame *frame = &as->input.frame;
    if (frame->kind == FRAME_MACRO)
        return false;
    if (!--frame->body.repeats) {
        if (definition->end == as->macros.definitions.size)
            as->macros.definitions.size = frame->body.definition;
        return false;
    }
    const char *binding = (const char *)as->macros.definitions.bytes + frame->body.binding;
    if (definition->has_bindings)
        frame->body.binding += next_binding(binding) - binding;
    frame->cursor = definition->body;
    frame->at.line = definition->at.line - 1;
    return true;
}

bool expand_line(Assembler *as) {
    InputFrame *frame = &as->input.frame;
    const Definition *definition = definition_at(as, frame->body.definition);
    if (frame->cursor == definition->body_end && !next_turn(as, definition))
        return false;
    const char *start = (const char *)as->macros.definitions.bytes + frame->cursor;
    const char *end = strchr(start, '\n');
    frame->cursor += end + 1 - start;
    frame->at.line++;
    if (definition->is_macro || definition->has_bindings)
        substitute(as, definition, start, end);
    else
        put(as, start, end - start);
    // Each word was looked for among the macro's labels, so those count as work too.
    uint32_t labels = (definition->end - definition->body_end) / 16;
    if (input_charge(as,
                     MAX_OF((uint32_t)(end - start), as->line.length) + labels + COST_OF_A_LINE))
        return true;
    report_at(as, frame->origin, (Span){0});
    return false;
}
