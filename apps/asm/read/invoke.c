// Starts a macro or a repeated block: splits the arguments and binds them in a new frame.
#include "apps/asm/read/definition.h"

static bool is_operator(char character) {
    return character && strchr("+-*/<>&|^=!", character);
}

// Blanks part arguments, except around an operator. A sign that is glued to what follows it starts
// a new one.
static bool joins(char before, const char *after) {
    bool is_sign = (*after == '-' || *after == '+') && !char_is(after[1], CHAR_BLANK);
    return is_operator(before) || (is_operator(*after) && !is_sign);
}

static const char *argument_end(const char *next, const char *end) {
    for (int depth = 0; next < end && (depth > 0 || *next != ',');) {
        const char *after = skip_blanks(next);
        if (after != next &&
            (after >= end || (depth <= 0 && (*after == ',' || !joins(next[-1], after)))))
            break;
        depth += (*after == '(') - (*after == ')');
        next = *after == '"' || *after == '\'' ? skip_quoted(after) : skip_name(after);
        next += next == after;
    }
    return next < end ? next : end;
}

bool next_argument(const char **cursor, const char *end, bool keeps_empty, Span *argument) {
    const char *start = skip_blanks(*cursor);
    while (!keeps_empty && start < end && *start == ',')
        start = skip_blanks(start + 1);
    if (start >= end)
        return false;
    *argument = span_between(start, argument_end(start, end));
    const char *after = skip_blanks(span_end(*argument));
    *cursor = after + (after < end && *after == ',');
    return true;
}

Span unquoted(Span text) {
    bool quoted = text.length >= 2 && *text.start == '"' &&
                  skip_quoted(text.start) == span_end(text) && span_end(text)[-1] == '"';
    return quoted ? (Span){text.start + 1, text.length - 2} : text;
}

// RARS allows parentheses around the whole list.
static Span argument_list(const Assembler *as, bool rars_style) {
    const char *start = as->parser.token.text.start, *end = skip_statement(start);
    while (end > start && char_is(end[-1], CHAR_BLANK))
        end--;
    if (rars_style && *start == '(' && end[-1] == ')' && argument_end(start, end) == end)
        return span_between(start + 1, end - 1);
    return span_between(start, end);
}

static uint32_t count_arguments(Span list) {
    uint32_t count = 0;
    Span argument;
    for (const char *cursor = list.start; next_argument(&cursor, span_end(list), false, &argument);)
        count++;
    return count;
}

// RARS tells macros of one name apart by how many arguments they take.
static uint32_t choose(const Assembler *as, const Symbol *macro, Span list) {
    uint32_t offset = macro->value, count = count_arguments(list);
    while (offset != NO_DEFINITION && definition_at(as, offset)->rars_style &&
           definition_at(as, offset)->count != count)
        offset = definition_at(as, offset)->overload;
    return offset;
}

bool macro_accepts(Assembler *as, const Symbol *macro) {
    return choose(as, macro, argument_list(as, true)) != NO_DEFINITION;
}

static uint32_t first_binding(uint32_t definition) {
    return definition + sizeof(Definition);
}

static const char *text_at(const Assembler *as, uint32_t offset) {
    return (const char *)as->macros.definitions.bytes + offset;
}

static bool bind_parameter(Assembler *as, uint32_t parameter, Span value) {
    uint32_t length = strlen(text_at(as, parameter));
    char *name = grow(as, &as->input.stack, length);
    if (name)
        memcpy(name, text_at(as, parameter), length);
    return name && add_binding(as, &as->input.stack, (Span){"", 0}, BINDING_PLAIN, value);
}

// Splits `name=value` if the macro has such a parameter.
static bool is_keyword(const Assembler *as, uint32_t definition, Span *argument, Span *name) {
    *name = span_between(argument->start, skip_name(argument->start));
    const char *sign = skip_blanks(span_end(*name));
    if (sign >= span_end(*argument) || sign[0] != '=' || sign[1] == '=' ||
        !find_binding(text_at(as, first_binding(definition)), *name))
        return false;
    *argument = span_between(skip_blanks(sign + 1), span_end(*argument));
    return true;
}

// After .altmacro, `%expression` stands for its value, and <text> for the text.
static bool read_alternate(Assembler *as, Span *argument, char digits[12]) {
    int64_t number;
    if (argument->length > 1 && *argument->start == '<' && span_end(*argument)[-1] == '>')
        *argument = (Span){argument->start + 1, argument->length - 2};
    if (!argument->length || *argument->start != '%')
        return true;
    lex_from(&as->parser, argument->start + 1);
    if (!parse_constant(&as->parser, INT32_MIN, UINT32_MAX, &number))
        return false;
    *argument = (Span){digits, snprintf(digits, 12, "%d", (int32_t)number)};
    return true;
}

static bool bind_arguments(Assembler *as, uint32_t definition, Span list) {
    bool rars_style = definition_at(as, definition)->rars_style;
    uint32_t parameter = first_binding(definition);
    Span argument, name;
    for (const char *cursor = list.start;
         next_argument(&cursor, span_end(list), !rars_style, &argument);) {
        if (!rars_style && is_keyword(as, definition, &argument, &name)) {
            if (!add_binding(as, &as->input.stack, name, BINDING_PLAIN, unquoted(argument)))
                return false;
            continue;
        }
        const char *binding = text_at(as, parameter);
        if (!*binding)
            return parser_fail(&as->parser, argument, "too many arguments for the macro");
        if (binding[strlen(binding) + 1] == BINDING_REST)
            return bind_parameter(as, parameter, span_between(argument.start, span_end(list)));
        uint32_t next = parameter + (next_binding(binding) - binding);
        char digits[12];
        if (as->macros.alternate && !read_alternate(as, &argument, digits))
            return false;
        if (!bind_parameter(as, parameter, rars_style ? argument : unquoted(argument)))
            return false;
        parameter = next;
    }
    return true;
}

static bool check_required(Assembler *as, uint32_t definition, Span macro) {
    const char *given = (const char *)as->input.stack.bytes + as->input.frame.base;
    for (const char *name = text_at(as, first_binding(definition)); *name;
         name = next_binding(name)) {
        Span parameter = {name, strlen(name)};
        if (name[parameter.length + 1] != BINDING_REQUIRED)
            continue;
        const char *value = find_binding(given, parameter);
        if (!value || !*value)
            return parser_fail(&as->parser, macro, "the macro needs its argument '%s'", name);
    }
    return true;
}

static void enter(Assembler *as, uint32_t offset) {
    const Definition *definition = definition_at(as, offset);
    InputFrame *frame = &as->input.frame;
    frame->cursor = definition->body;
    frame->at = (SourceLine){definition->at.file, definition->at.line - 1};
    frame->body.definition = offset;
    frame->body.binding = first_binding(offset);
    frame->body.conditions = as->conditions.open;
}

static bool refuse_count(Assembler *as, const Symbol *macro, Span name) {
    uint32_t wanted = definition_at(as, macro->value)->count;
    return parser_fail(&as->parser, name, "the macro '%.*s' takes %u argument%s, not %u",
                       SPAN(name), wanted, wanted == 1 ? "" : "s",
                       count_arguments(argument_list(as, true)));
}

bool macro_invoke(Assembler *as, const Symbol *macro, Span name) {
    Span list = argument_list(as, true);
    uint32_t offset = choose(as, macro, list);
    if (offset == NO_DEFINITION)
        return refuse_count(as, macro, name);
    if (++as->macros.uses > LIMIT_MACRO_USES)
        return stop_at_limit(as, name, "macros used by one line", LIMIT_MACRO_USES);
    if (!definition_at(as, offset)->rars_style)
        list = argument_list(as, false);
    if (!input_push(as, FRAME_MACRO))
        return false;
    if (!bind_arguments(as, offset, list) || !append(as, &as->input.stack, (Span){"", 1}) ||
        !check_required(as, offset, name)) {
        input_pop(as);
        return false;
    }
    enter(as, offset);
    as->input.frame.body.serial = as->macros.serial++;
    return true;
}

// How many times the repeats around this one are sure to run it.
static uint32_t enclosing_turns(const Assembler *as) {
    const InputFrame *frame = &as->input.frame;
    bool certain = frame->kind == FRAME_REPEAT && frame->body.conditions == as->conditions.open &&
                   !definition_at(as, frame->body.definition)->has_bindings;
    return certain ? frame->body.weight : 1;
}

// A repeat that is bound to pass the limit is refused before it starts.
bool start_repeat(Assembler *as, uint32_t offset) {
    const Definition *definition = definition_at(as, offset);
    uint32_t count = definition->count;
    uint64_t turns = (uint64_t)count * enclosing_turns(as);

    uint64_t cost =
        (definition->body_end - definition->body + definition->lines * (COST_OF_A_LINE - 1ull)) *
        (uint32_t)turns;
    if (turns > LIMIT_EXPANDED_BYTES || cost > LIMIT_EXPANDED_BYTES)
        return input_charge(as, UINT64_MAX);
    if (!count) {
        as->macros.definitions.size = offset;
        return true;
    }
    if (!input_push(as, FRAME_REPEAT))
        return false;
    enter(as, offset);
    as->input.frame.body.repeats = count;
    as->input.frame.body.weight = turns;
    return true;
}

bool exit_macro_directive(Assembler *as, int unused) {
    (void)unused;
    InputFrame frame = as->input.frame;
    while (frame.kind != FRAME_MACRO)
        if (frame.kind == FRAME_FILE || !input_parent(as, &frame))
            return parser_fail(&as->parser, statement_word(as->line.text),
                               "this is not in a macro");
    while (as->input.frame.base >= frame.base)
        input_pop(as);
    as->conditions.open = frame.body.conditions;
    as->line.suspended = true;
    return true;
}
