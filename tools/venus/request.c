// Parses Venus's flags, which may come before or after the file and among the program's arguments.
#include "tools/venus/request.h"

#include "kernel/lib/bytes.h"
#include "tools/system.h"

#include <stdlib.h>
#include <string.h>

#define USUAL_MAX_STEPS "500000"

typedef struct Flag {
    const char *brief, *full;
    const char **value; // where the word after it goes; or else
    bool *flag;
} Flag;

static const char UNSUPPORTED[] =
    "-t|--trace|-tf|--tracefile|-tp|--tracepattern|-tb|--tracebase|-ti|--traceInstFirst|-tw|"
    "--tracePCWordAddr|-ts|--traceTwoStage|-tn|--traceTotalNumCommands|-dm|--driveMount|-fa|"
    "--fileIsAssembly|-cdf|--coreDumpFile|--retToAllA";

static Flag find_flag(VenusRequest *request, const char *word) {
    const Flag flags[] = {
        {"-l", "--libs", &request->libraries, NULL},
        {"--def", "--def", &request->defines, NULL},
        {"-r", "--regwidth", &request->width, NULL},
        {"-ms", "--maxsteps", &request->steps, NULL},
        {"-wd", "--workingDirectory", &request->folder, NULL},
        {"-cf", "--coverageFile", &request->coverage, NULL},
        {"-jcf", "--jsonCoverageFile", &request->json_coverage, NULL},
        {"-d", "--dump", NULL, &request->dump},
        {"-ur", "--unsetRegisters", NULL, &request->unset_registers},
        {"-n", "--numberCycles", NULL, &request->count},
        {"-it", "--immutableText", NULL, &request->immutable_text},
        {"-ahs", "--AllowHSAccess", NULL, &request->allow_gap},
        {"-cc", "--callingConvention", NULL, &request->convention},
        {"-mc", "--memcheck", NULL, &request->memcheck},
        {"-mcv", "--memcheckVerbose", NULL, &request->memcheck},
        {"-eoe", "--ecallOnlyExit", NULL, &request->only_ecall_exits},
    };
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (!strcmp(word, flags[i].brief) || !strcmp(word, flags[i].full))
            return flags[i];
    if (option_choice(UNSUPPORTED, word) >= 0)
        die("Venus's %s is not supported; see `rvbox venus --help`", word);
    return (Flag){0};
}

static bool take_words(VenusRequest *request, Settings *settings) {
    const Strings *words = &settings->operands;
    bool flags_ended = false;
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        Flag flag = flags_ended ? (Flag){0} : find_flag(request, word);
        if (flag.value && i + 1 == words->count) {
            fprintf(stderr, "No value for flag %s\n", word);
            return false;
        }
        if (flag.value)
            *flag.value = words->items[++i];
        else if (flag.flag)
            *flag.flag = true;
        else if (!flags_ended && !strcmp(word, "--"))
            flags_ended = true;
        else
            strings_add(request->files.count ? &settings->arguments : &request->files, "%s", word);
    }
    if (!request->files.count)
        fputs("Missing file argument, check --help for usage\n", stderr);
    return request->files.count;
}

static void split_list(const char *list, Strings *items) {
    char *copy = string_of("%s", list ? list : ""), *rest = *copy ? copy : NULL;
    for (const char *item; (item = strsep(&rest, ";"));)
        strings_add(items, "%s", item);
    free(copy);
}

static bool add_defines(const char *list, Strings *setup) {
    Strings defines = {0};
    Text word = {0};
    bool sound = true;
    split_list(list, &defines);
    for (size_t i = 0; sound && i < defines.count; i++) {
        sound = strchr(defines.items[i], '=');
        if (!sound)
            fprintf(stderr, "Invalid define format: %s!\n", defines.items[i]);
        text_clear(&word);
        text_add_word(&word, defines.items[i]);
        strings_add(setup, "option define%s", word.bytes);
    }
    text_free(&word);
    strings_free(&defines);
    return sound;
}

static bool parse_steps(VenusRequest *request) {
    char *end;
    long steps = strtol(request->steps, &end, 10);
    request->max_steps = (int32_t)steps;
    if (end != request->steps && !*end && steps == request->max_steps)
        return true;
    fprintf(stderr, "The maximum number of steps is not a number: %s\n", request->steps);
    return false;
}

static void add_commands(const VenusRequest *request, Strings *setup) {
    strings_add(setup, "option quiet on");
    strings_add(setup, "option machine venus");
    if (!request->allow_gap) {
        strings_add(setup, "option map venus-guarded");
        strings_add(setup, "option smc %s", request->immutable_text ? "off" : "on");
    }
    if (request->max_steps > 0)
        strings_add(setup, "option max-steps %d", request->max_steps);
    if (request->convention || request->memcheck)
        strings_add(setup, "check%s%s", request->memcheck ? " memory" : "",
                    request->convention ? " venus" : "");
    if (request->coverage || request->json_coverage)
        strings_add(setup, "profile on");
}

bool venus_parse(VenusRequest *request, Settings *settings) {
    *request = (VenusRequest){.steps = USUAL_MAX_STEPS, .width = "32"};
    if (!take_words(request, settings) || !parse_steps(request))
        return false;
    if (strcmp(request->width, "32") != 0)
        die("a register width of %s is not supported: rvbox runs 32-bit programs only",
            request->width);
    split_list(request->libraries, &request->files);
    add_commands(request, &settings->setup);
    return add_defines(request->defines, &settings->setup);
}
