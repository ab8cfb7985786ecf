// One line of a .case file: KEY [SUBJECT]: VALUE.
#include "tools/grade/case.h"

#include "apps/isa/isa.h"
#include "kernel/lib/bytes.h"
#include "tools/system.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ARGUMENT_REGISTERS = 8 };

static const char BLANKS[] = " \t";

typedef struct Line {
    Suite *suite;
    Case *test;
    const char *subject, *value;
} Line;

const char *case_read_file(Suite *suite, const char *name, Content *content) {
    *content = (Content){.name = string_of("%s", name)};
    strings_add(&suite->paths, "%s/%s", suite->folder, name);
    return read_file(suite->paths.items[suite->paths.count - 1], &content->bytes) ? NULL
                                                                                  : strerror(errno);
}

int64_t case_time_limit_ms(const Case *test) {
    return (int64_t)ceil(strtod(test->settings.timeout, NULL) * 1000);
}

// A register's number, so that a0 and x10 are one subject; or else the text without its blanks.
static char *canonical(const char *name) {
    int number = isa_find_register(name, strlen(name));
    char *text = number < 0 ? string_of("%s", name) : string_of("#%d", number), *end = text;
    for (const char *from = text; *from; from++)
        if (!strchr(BLANKS, *from))
            *end++ = *from;
    *end = '\0';
    return text;
}

// These two give the entry that `defaults` made for a subject, which a case overrides, or a new
// one.
static Content *content_for(Content **list, size_t *count, const char *name) {
    for (size_t i = 0; i < *count; i++)
        if (!strcmp((*list)[i].name, name))
            return &(*list)[i];
    return ARRAY_ADD(*list, *count);
}

static Place *place_for(Place **list, size_t *count, const char *name, bool in_memory) {
    char *wanted = canonical(name);
    Place *found = NULL;
    for (size_t i = 0; i < *count; i++) {
        char *other = canonical((*list)[i].name);
        if ((*list)[i].in_memory == in_memory && !strcmp(other, wanted))
            found = &(*list)[i];
        free(other);
    }
    free(wanted);
    return found ? found : ARRAY_ADD(*list, *count);
}

static const char *parse_whole(const char *text, Value *value) {
    const char *error = value_parse(&text, value);
    return !error && *text ? "there is more after the value" : error;
}

// Text in quotes, or the name of a file beside the case.
static const char *parse_content(const Line *line, Content *content) {
    if (*line->value != '"')
        return case_read_file(line->suite, line->value, content);
    Value string;
    const char *error = parse_whole(line->value, &string);
    *content = (Content){string_of("text"), string.bytes};
    content->bytes.size -= !error;
    return error;
}

static const char *parse_named_content(const Line *line, Content **list, size_t *count) {
    Content *content = content_for(list, count, line->subject);
    const char *error = parse_content(line, content);
    free(content->name);
    content->name = string_of("%s", line->subject);
    return strchr(line->subject, '/') ? "the file's name may not have a folder" : error;
}

static const char *parse_place(const Line *line, Place **list, size_t *count,
                               bool may_be_register) {
    int number = may_be_register ? isa_find_register(line->subject, strlen(line->subject)) : -1;
    Place *place = place_for(list, count, line->subject, number < 0);
    *place = (Place){.name = string_of("%s", line->subject), .in_memory = number < 0};
    const char *error = parse_whole(line->value, &place->value);
    ValueKind kind = place->value.kind;
    if (error || number < 0)
        return error;
    if (number >= REG_F0)
        return kind == VALUE_FLOAT ? NULL : "a float register holds a number like 2.0 or 2.0f";
    return kind == VALUE_INTEGER || kind == VALUE_EXPRESSION
               ? NULL
               : "this register holds an integer; `memory REGISTER:` is what it points to";
}

static const char *choose(const char *value, const char *choices, int *index) {
    *index = option_choice(choices, value);
    return *index < 0 ? string_of("expected %s", choices) : NULL;
}

static const char *key_stdin(const Line *line) {
    return parse_content(line, &line->test->input);
}

static const char *key_stdout(const Line *line) {
    return parse_content(line, &line->test->output);
}

static const char *key_stderr(const Line *line) {
    return parse_content(line, &line->test->errors);
}

static const char *key_file(const Line *line) {
    return parse_named_content(line, &line->test->files, &line->test->file_count);
}

static const char *key_writes(const Line *line) {
    return parse_named_content(line, &line->test->written, &line->test->written_count);
}

static const char *key_pins_in(const Line *line) {
    return parse_content(line, &line->test->pin_script);
}

static const char *key_pins(const Line *line) {
    Content log;
    const char *error = parse_content(line, &log);
    if (error)
        return error;
    case_strip_byte_order_mark(line->suite, &log);
    line->test->checks_pins = true;
    line->test->pins = (PinLog){0};
    unsigned bad_line = pin_log_parse(&line->test->pins, &log.bytes);
    return bad_line ? string_of("line %u of %s is not like `250ms pin 4 1` or `1200 leds 0x0f`",
                                bad_line, log.name)
                    : NULL;
}

static const char *key_pins_tolerance(const Line *line) {
    return parse_duration(line->value, &line->test->pin_tolerance_us)
               ? NULL
               : "expected a time, such as 2ms";
}

static const char *key_bitmap(const Line *line) {
    Content file;
    const char *error = case_read_file(line->suite, line->value, &file);
    return error ? error : picture_from_png(&line->test->picture, &file.bytes);
}

static const char *key_with(const Line *line) {
    Case *test = line->test;
    return case_read_file(line->suite, line->value,
                          content_for(&test->drivers, &test->driver_count, line->value));
}

static const char *key_set(const Line *line) {
    return parse_place(line, &line->test->presets, &line->test->preset_count, true);
}

static const char *key_memory(const Line *line) {
    return parse_place(line, &line->test->results, &line->test->result_count, false);
}

static const char *key_args(const Line *line) {
    Strings *arguments = &line->test->settings.arguments;
    strings_free(arguments);
    for (const char *next = line->value; *next; next += strspn(next, BLANKS)) {
        Value word = {0};
        const char *error = *next == '"' ? value_parse(&next, &word) : NULL;
        if (error)
            return error;
        int length = word.bytes.size ? 0 : (int)strcspn(next, BLANKS);
        strings_add(arguments, "%s%.*s", text_string(&word.bytes), length, next);
        next += length;
        text_free(&word.bytes);
    }
    return NULL;
}

static const char *key_call(const Line *line) {
    Case *test = line->test;
    size_t length = strcspn(line->value, BLANKS), counts[2] = {0};
    test->function = string_of("%.*s", (int)length, line->value);
    test->call_argument_count = 0;
    if (!length || strchr(test->function, '('))
        return "write the function and its arguments as in `call: gcd 12, 18`";
    for (const char *next = line->value + length; *(next += strspn(next, BLANKS));) {
        Value argument;
        const char *error = value_parse(&next, &argument);
        if (error)
            return error;
        if (++counts[argument.kind == VALUE_FLOAT] > ARGUMENT_REGISTERS)
            return "a call takes at most 8 integers or pointers, and 8 floats";
        test->call_arguments[test->call_argument_count++] = argument;
    }
    return NULL;
}

static const char *key_exit(const Line *line) {
    uint64_t code = 0;
    bool any = !strcmp(line->value, "any"), negative = *line->value == '-';
    if (!any && !(number_from_word(line->value + negative, &code) && code <= UINT8_MAX))
        return "expected 0 to 255, or any";
    uint8_t status = negative ? -code : code;
    line->test->exit_code = any ? ANY_EXIT_CODE : status;
    return NULL;
}

static const char *key_status(const Line *line) {
    int index;
    line->test->status = string_lowered(line->value);
    return choose(line->value, "exit|fault|step_limit|time_limit|output_limit", &index);
}

static const char *key_compare(const Line *line) {
    int index;
    const char *error = choose(line->value, "lines|exact|words", &index);
    line->test->comparison = (Comparison)index;
    return error;
}

static const char *key_convention(const Line *line) {
    int index;
    const char *error = choose(line->value, "on|off", &index);
    line->test->any_convention = index == 1;
    return error;
}

static const char *key_hidden(const Line *line) {
    int index;
    const char *error = choose(line->value, "on|off", &index);
    line->test->hidden = index == 0;
    return error;
}

static const char *key_max_cycles(const Line *line) {
    return number_from_word(line->value, &line->test->max_cycles) ? NULL
                                                                  : "expected a whole number";
}

static const char *key_points(const Line *line) {
    char *end;
    double points = line->test->points = strtod(line->value, &end);
    return end == line->value || *end || !(points >= 0 && points < 1e9) ? "expected a number"
                                                                        : NULL;
}

static const struct {
    const char *name;
    const char *(*apply)(const Line *line);
    bool has_subject, is_expectation;
} keys[] = {
    {"stdin", key_stdin, false, false},
    {"args", key_args, false, false},
    {"file", key_file, true, false},
    {"with", key_with, false, false},
    {"set", key_set, true, false},
    {"call", key_call, false, false},
    {"pins-in", key_pins_in, false, false},
    {"pins", key_pins, false, true},
    {"pins-tolerance", key_pins_tolerance, false, false},
    {"bitmap", key_bitmap, false, true},
    {"stdout", key_stdout, false, true},
    {"stderr", key_stderr, false, true},
    {"writes", key_writes, true, true},
    {"memory", key_memory, true, true},
    {"exit", key_exit, false, true},
    {"status", key_status, false, true},
    {"max-cycles", key_max_cycles, false, true},
    {"compare", key_compare, false, false},
    {"convention", key_convention, false, false},
    {"hidden", key_hidden, false, false},
    {"points", key_points, false, false},
};

static const char *apply_option(const Option *option, const Line *line) {
    if (!option->value && strcmp(line->value, "on") != 0)
        return "expected on";
    const char *expected = option_apply(option, line->value, &line->test->settings);
    return expected ? string_of("expected %s", expected) : NULL;
}

static const char *apply_key(const char *key, Line *line) {
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (strcasecmp(keys[i].name, key) != 0)
            continue;
        if (keys[i].has_subject != (*line->subject != '\0'))
            return keys[i].has_subject ? "a name must come before the colon"
                                       : "only the key may come before the colon";
        line->test->expects_something |= keys[i].is_expectation;
        return keys[i].apply(line);
    }
    const Option *option = option_find(key, FOR_CASE);
    if (*line->subject || (!option && isa_find_register(key, strlen(key)) < 0))
        return "unknown key; `rvbox test --help` lists them";
    if (option)
        return apply_option(option, line);
    line->subject = key;
    line->test->expects_something = true;
    return parse_place(line, &line->test->results, &line->test->result_count, true);
}

static char *trim(char *text) {
    text += strspn(text, BLANKS);
    for (char *end = text + strlen(text); end > text && strchr(BLANKS, end[-1]);)
        *--end = '\0';
    return text;
}

static void drop_comment(char *text) {
    char quote = '\0';
    for (; *text && (quote || *text != '#'); text++) {
        if (quote && *text == '\\' && text[1])
            text++;
        else if (*text == quote)
            quote = '\0';
        else if (!quote && strchr("\"'", *text))
            quote = *text;
    }
    *text = '\0';
}

// False if the file has given this key, for this subject, before. `with` and `source` are lists.
static bool is_new(const char *key, const Line *line, Strings *given) {
    bool is_list = !strcasecmp(key, "with") || !strcasecmp(key, "source");
    bool names_file = !strcasecmp(key, "file") || !strcasecmp(key, "writes");
    char *lowered = string_lowered(key), *name = canonical(lowered),
         *place = canonical(line->subject);
    char *entry =
        string_of("%s %s%s", name, names_file ? line->subject : place, is_list ? line->value : "");
    bool repeated = strings_contain(given, entry);
    *ARRAY_ADD(given->items, given->count) = entry;
    free(lowered);
    free(name);
    free(place);
    return !repeated;
}

const char *case_apply_line(Suite *suite, Case *test, char *text, Strings *given) {
    drop_comment(text);
    char *subject = trim(strsep(&text, ":"));
    if (!text)
        return *subject ? "expected KEY: VALUE" : NULL;
    const char *key = strsep(&subject, BLANKS);
    Line line = {suite, test, subject ? trim(subject) : "", trim(text)};
    if (!is_new(key, &line, given))
        return string_of("%s%s%s is repeated; give it once", key, subject ? " " : "", line.subject);
    return apply_key(key, &line);
}
