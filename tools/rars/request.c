// Parses RARS's command line, with RARS's own order of precedence and complaints.
#include "tools/rars/request.h"

#include "apps/isa/isa.h"
#include "kernel/lib/bytes.h"
#include "tools/system.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const Configuration layouts[] = {
    {"Default", "default", {0x00400000, 0x0ffffffc}, {0x10010000, 0x10400000}, 0xffff0000},
    {"CompactDataAtZero", "data-at-zero", {0x3000, 0x3ffc}, {0x0000, 0x2fff}, 0x7f00},
    {"CompactTextAtZero", "text-at-zero", {0x0000, 0x0ffc}, {0x2000, 0x3fff}, 0x7f00},
};

static const char RARS_CSRS[] = "ustatus|fflags|frm|fcsr|uie|utvec|uscratch|uepc|ucause|utval|uip|"
                                "cycle|time|instret|cycleh|timeh|instreth";

// Decimal, 0x or octal, with a sign. Addresses may use all 32 bits.
static bool parse_integer(const char *text, const char *end, long long most, int32_t *value) {
    char *stop;
    long long number = strtoll(text, &stop, 0);
    if (stop == text || stop != end || isspace((uint8_t)*text) || number < INT32_MIN ||
        number > most)
        return false;
    *value = (int32_t)number;
    return true;
}

static bool parse_signed(const char *text, int32_t *value) {
    return parse_integer(text, strchr(text, '\0'), INT32_MAX, value);
}

bool parse_range(const char *text, Range *range) {
    const char *dash = strchr(text, '-');
    int32_t first, last;
    if (!dash || !parse_integer(text, dash, UINT32_MAX, &first) ||
        !parse_integer(dash + 1, strchr(dash, '\0'), UINT32_MAX, &last))
        return false;
    *range = (Range){first, last};
    return first <= last && first % 4 == 0 && last % 4 == 0;
}

static bool take_setting(const char *word, Settings *settings) {
    static const struct {
        const char *word, *command;
    } rows[] = {{"np", "option pseudo off"},
                {"ne", "option pseudo off"},
                {"sm", "option entry main"},
                {"smc", "option smc on"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (!strcasecmp(word, rows[i].word)) {
            strings_add(&settings->setup, "%s", rows[i].command);
            return true;
        }
    return false;
}

static bool take_switch(const char *word, Request *request) {
    static const char *const notations[] = {"hex", "dec", "ascii"};
    bool handled; // earlier, or of no use here
    const struct {
        const char *word;
        bool *flag;
    } rows[] = {{"a", &request->assemble_only},
                {"ad", &request->assemble_only},
                {"da", &request->assemble_only},
                {"p", &request->project},
                {"b", &request->brief},
                {"ic", &request->count},
                {"we", &request->warnings_are_errors},
                {"me", &handled},
                {"nc", &handled},
                {"d", &handled}};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (!strcasecmp(word, rows[i].word))
            return *rows[i].flag = true;
    for (size_t i = 0; i < COUNT_OF(notations); i++)
        if (!strcasecmp(word, notations[i])) {
            request->notation = (Notation)i;
            return true;
        }
    return (!strncasecmp(word, "ae", 2) && parse_signed(word + 2, &request->assembly_status)) ||
           (!strncasecmp(word, "se", 2) && parse_signed(word + 2, &request->simulation_status));
}

static bool is_register(const char *word) {
    return islower((uint8_t)*word) &&
           (isa_find_register(word, strlen(word)) >= 0 || option_choice(RARS_CSRS, word) >= 0);
}

// In RARS's order of precedence.
static bool take_operand(const char *word, Request *request) {
    Range range;
    const char *dash = strchr(word, '-');
    if (access(word, F_OK) == 0) {
        strings_add(&request->files, "%s", word);
    } else if (is_register(word)) {
        strings_add(&request->registers, "%s", word);
    } else if (*word == 'x') {
        fprintf(request->out, "Invalid Register Name: %s\n", word);
    } else if (parse_range(word, &range)) {
        *ARRAY_ADD(request->ranges, request->range_count) = range;
    } else if (!parse_signed(word, &request->max_steps)) {
        bool like_range = dash && dash != word && dash[1];
        fprintf(request->out, "%s: %s\n",
                like_range ? "Invalid/unaligned address or invalid range"
                           : "Invalid Command Argument",
                word);
        return false;
    }
    return true;
}

static bool take_layout(const char *name, Request *request) {
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        if (!strcmp(name, layouts[i].name))
            return (request->layout = &layouts[i]);
    fprintf(request->out, "Invalid memory configuration: %s\n", name);
    return false;
}

// Takes the word at *index, and those that belong to it.
static bool take_words(Request *request, Settings *settings, size_t *index) {
    char **words = settings->operands.items + *index;
    size_t left = settings->operands.count - ++*index;
    if (!strcasecmp(*words, "g"))
        die("there is no graphical mode; `rvbox console` has a full-screen debugger, `view`");
    if (!strcasecmp(*words, "rv64"))
        die("rv64 is not supported: rvbox runs 32-bit programs only");
    if (!strcasecmp(*words, "pa")) {
        strings_extend(&settings->arguments, &(Strings){words + 1, left});
        *index += left;
    } else if (!strcasecmp(*words, "mc")) {
        *index += left > 0;
        return take_layout(left > 0 ? words[1] : "", request);
    } else if (!strcasecmp(*words, "dump") && left < 3) {
        fputs("Dump command line argument requires a segment, format and file name.\n",
              request->out);
        return false;
    } else if (!strcasecmp(*words, "dump")) {
        *ARRAY_ADD(request->dumps, request->dump_count) = (Dump){words[1], words[2], words[3]};
        *index += 3;
    } else if (!take_setting(*words, settings) && !take_switch(*words, request)) {
        return take_operand(*words, request);
    }
    return true;
}

static bool has_word(const Strings *words, const char *word) {
    for (size_t i = 0; i < words->count; i++)
        if (!strcasecmp(words->items[i], word))
            return true;
    return false;
}

bool request_parse(Request *request, Settings *settings) {
    *request = (Request){.out = has_word(&settings->operands, "me") ? stderr : stdout,
                         .layout = &layouts[0]};
    if (!has_word(&settings->operands, "nc"))
        fputs("rvbox " VERSION "  with the command line of RARS 1.6\n\n", request->out);
    bool valid = true;
    for (size_t index = 0; index < settings->operands.count;)
        valid &= take_words(request, settings, &index);
    strings_add(&settings->setup, "option rars-entry on");
    strings_add(&settings->setup, "option services rars");
    strings_add(&settings->setup, "option map %s", request->layout->map);
    return valid && request->files.count;
}
