// The host command's own options, joined with the firmware's, and their parser.
#include "tools/options.h"

#include "kernel/lib/bytes.h"
#include "tools/system.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEBUGGING = FOR_GDB | FOR_GDBSERVER,
    BY_HAND = FOR_RUN | FOR_CONSOLE | DEBUGGING,
    RUNNING = BY_HAND | FOR_TEST | FOR_CASE,
    ASSEMBLING = RUNNING | FOR_ASM,
    LINKED = BY_HAND | FOR_ASM | FOR_TEST | FOR_RARS | FOR_VENUS,
};

static void allow_folder(Settings *settings, const char *folder) {
    if (!is_folder(folder))
        die("--allow %s: no such folder", folder);
    strings_add(&settings->allowed, "%s", folder);
}

static void choose_source(Settings *settings, const char *name) {
    strings_intern(&settings->chosen_sources, name);
}

static void set_timeout(Settings *settings, const char *seconds) {
    strings_add(&settings->setup, "option timeout %.0f", ceil(strtod(seconds, NULL) * 1000));
}

static void add_gdb_command(Settings *settings, const char *command) {
    strings_add(&settings->gdb_words, "--eval-command=%s", command);
}

static void make_gdb_batch(Settings *settings, const char *unused) {
    (void)unused;
    strings_add(&settings->gdb_words, "--batch");
}

// Option.field is one more than the offset, so that 0 can mean that there is no field.
#define FIELD(member) .field = (offsetof(Settings, member) + 1)

// clang-format off
static const Option own_options[] = {
    {"board", BOARD_NAMES, LINKED | FOR_EXPLAIN | FOR_CP | FOR_FLASH, "the board to emulate; virt unless given", FIELD(target.board)},
    {"port", "DEVICE", LINKED | FOR_EXPLAIN | FOR_CP, "a real board's serial port, in place of the emulator", FIELD(target.port)},
    {"disk", "FILE", BY_HAND | FOR_CP, "keep the emulated board's flash in this file", FIELD(target.disk)},
    {"allow", "DIR", LINKED, "let programs reach this folder too; may be repeated", .apply = allow_folder},

    {"output", "FILE", FOR_ASM, "where to write (also -o); standard output unless given", FIELD(output)},
    {"format", "hex|bin|ihex|elf|listing|map|kmd", FOR_ASM, "what to write; hex unless the name of the output says otherwise", FIELD(format)},
    {"section", "text|data", FOR_ASM, "the part that hex, bin and ihex hold; text unless given", FIELD(section)},

    {"timeout", "SECONDS", RUNNING, "stop after this much time", FIELD(timeout), .apply = set_timeout},
    {"check", NULL, FOR_TEST | FOR_CASE, "fail a broken calling convention or an uninitialised read", .command = "check on"},
    {"check", NULL, BY_HAND, "check the calling convention and uninitialised reads", .command = "check all"},
    {"clock", "real|steps", RUNNING, "where the program's time comes from", .command = "clock %s"},
    {"timing", "MODEL", RUNNING, "count cycles on a pipeline model", .command = "timing %s"},
    {"predictor", "SPEC", RUNNING, "branch prediction, as in two-bit,entries=64,penalty=3", .command = "predictor %s"},
    {"icache", "SPEC", RUNNING, "an instruction cache, as in size=1024,line=16,ways=2", .command = "icache %s"},
    {"dcache", "SPEC", RUNNING, "a data cache, as in size=1024,line=16,write=back", .command = "dcache %s"},
    {"timing-lines", NULL, FOR_RUN, "list the cycles on each source line", FIELD(timing_lines)},

    {"bitmap", "FILE", FOR_RUN, "save the bitmap display as a PNG picture", .command = "bitmap on", FIELD(bitmap)},
    {"bitmap-size", "WxH", RUNNING, "the display's size in pixels; 512x256 unless given", .command = "bitmap size %s"},
    {"bitmap-unit", "WxH", RUNNING, "the pixels that one word colours; 1x1 unless given", .command = "bitmap unit %s"},
    {"bitmap-base", "ADDRESS", RUNNING, "the display's memory, or its label; 0x10010000 unless given", .command = "bitmap base %s"},
    {"pins-in", "FILE", BY_HAND, "drive the input pins from a timed script", .command = "pins in %s", FIELD(pins_in)},
    {"pins-out", "FILE", BY_HAND, "log each change of an output; x.vcd gets a value change dump", FIELD(pins_out)},

    {"count", NULL, FOR_RUN, "report the firmware's own instructions (QEMU only)", .command = "option count on", FIELD(target.count)},
    {"json", "FILE", FOR_RUN | FOR_ASM | FOR_TEST, "write a JSON report", FIELD(json)},
    {"junit", "FILE", FOR_TEST, "write a JUnit XML report", FIELD(junit)},
    {"csv", "FILE", FOR_TEST, "write a table of marks", FIELD(csv)},
    {"gradescope", "FILE", FOR_TEST, "write Gradescope's results.json, for one submission", FIELD(gradescope)},
    {"coverage", "FILE", FOR_RUN | FOR_TEST, "write how often each line ran, in lcov's format", .command = "profile on", FIELD(coverage)},
    {"show-hidden", NULL, FOR_TEST, "give the details of hidden cases too", FIELD(show_hidden)},
    {"jobs", "N", FOR_TEST, "emulators to run at once; one a core unless given", FIELD(jobs)},
    {"project", NULL, FOR_TEST, "take a folder as one program, not as a class", FIELD(project)},
    {"source", "NAME", FOR_TEST | FOR_CASE, "assemble only this file of a folder; may be repeated", .apply = choose_source},
    {"quiet", NULL, FOR_TEST, "print the marks without the reasons", FIELD(quiet)},

    {"listen", "PORT", FOR_GDBSERVER, "wait for GDB on 127.0.0.1; 0 takes any free port", FIELD(listen)},
    {"input", "FILE", DEBUGGING, "the program's standard input", FIELD(input)},
    {"gdb", "PROGRAM", FOR_GDB, "the GDB to start; gdb-multiarch unless given", FIELD(gdb)},
    {"ex", "COMMAND", FOR_GDB, "a command for GDB to run first; may be repeated", .apply = add_gdb_command},
    {"batch", NULL, FOR_GDB, "leave GDB after those commands", .apply = make_gdb_batch},

    {"openocd", NULL, FOR_FLASH, "use a debug probe, even for a board that takes UF2 files", FIELD(openocd)},
    {"drive", "DIR", FOR_FLASH, "where the board's UF2 drive is mounted; found unless given", FIELD(drive)},
};
// clang-format on

// A row of the firmware's table becomes a flag that sends `option NAME VALUE`.
static Option flag_for(const OptionRow *row) {
    Option option = {row->name, row->value, row->flag == FLAG_ASSEMBLING ? ASSEMBLING : RUNNING,
                     row->meaning, .command = string_of("option %s %%s", row->name)};
    if (!strcmp(row->value, "off|on")) {
        option.value = NULL;
        option.switched = "on";
    } else if (!strcmp(row->value, "on|off")) {
        option.name = string_of("no-%s", row->name);
        option.help = string_of("do not %s", row->meaning);
        option.value = NULL;
        option.switched = "off";
    }
    return option;
}

const Option *option_next(const Option *last, Use use) {
    static Option all[OPTION_ROWS + COUNT_OF(own_options)];
    static size_t count;
    if (count == 0) {
        for (const OptionRow *row = option_table; row < option_table + OPTION_ROWS; row++)
            if (row->flag != FLAG_NONE)
                all[count++] = flag_for(row);
        for (size_t i = 0; i < COUNT_OF(own_options); i++)
            all[count++] = own_options[i];
    }
    for (const Option *option = last ? last + 1 : all; option < all + count; option++)
        if (option->uses & use)
            return option;
    return NULL;
}

const Option *option_find(const char *name, Use use) {
    EACH_OPTION(option, use) {
        if (!strcmp(option->name, name))
            return option;
    }
    return NULL;
}

const char *option_choices(const Option *option) {
    return option->value && strchr(option->value, '|') ? option->value : NULL;
}

static bool is_seconds(const char *text) {
    char *end;
    double seconds = strtod(text, &end);
    return end != text && !*end && seconds >= 0 && seconds <= UINT32_MAX / 1000;
}

static const char *check_value(const Option *option, const char *value) {
    uint64_t number;
    if (!strcmp(option->name, "board") && !strcmp(value, "wasm"))
        return NULL; // the workbench's board, for tests; it is not installed
    if (option_choices(option))
        return option_choice(option_choices(option), value) >= 0 ? NULL : option_choices(option);
    if (!strcmp(option->value, "N"))
        return number_from_word(value, &number) ? NULL : "a whole number";
    if (!strcmp(option->value, "SECONDS"))
        return is_seconds(value) ? NULL : "a number of seconds";
    return *value ? NULL : option->value;
}

static void add_command(const Option *option, const char *value, Strings *setup) {
    Text word = {0};
    if (option->value && !strcmp(option->value, "FILE"))
        text_add_word(&word, value);
    strings_add(setup, option->command, word.size ? word.bytes + 1 : value);
    text_free(&word);
}

const char *option_apply(const Option *option, const char *value, Settings *settings) {
    const char *expected = option->value ? check_value(option, value) : NULL;
    if (expected)
        return expected;
    if (option_choices(option))
        value = string_lowered(value);
    if (option->command)
        add_command(option, option->switched ? option->switched : value, &settings->setup);
    if (option->apply)
        option->apply(settings, value);
    if (option->field && option->value)
        *(const char **)((char *)settings + option->field - 1) = value;
    else if (option->field)
        *(bool *)((char *)settings + option->field - 1) = true;
    return NULL;
}

// Takes "--name", "--name value", "--name=value" or "-o value", and returns the last word used.
static char **parse_option(const char *subcommand, Use use, char **words, Settings *settings) {
    char *value = *words, *word = strsep(&value, "=");
    const char *name = word[1] == '-' ? word + 2 : word;
    if (!strcmp(word, "-o"))
        name = "output";
    const Option *option = option_find(name, use);
    if (!option)
        die("%s has no option %s; see `rvbox %s --help`", subcommand, word, subcommand);
    if (value && !option->value)
        die("%s takes no value", word);
    if (!value && option->value && !(value = *++words))
        die("%s needs a value: %s", word, option->value);
    const char *expected = option_apply(option, value, settings);
    if (expected)
        die("%s %s: expected %s", word, value, expected);
    return words;
}

// The operands of rars and explain include negative numbers, and those of venus the jar's flags.
static bool is_option(const char *word, Use use) {
    if (use == FOR_VENUS)
        return string_starts_with(word, "--") && option_find(word + 2, use);
    return word[0] == '-' && (use & (FOR_RARS | FOR_EXPLAIN) ? word[1] == '-' : word[1] != '\0');
}

void options_parse(const char *subcommand, Use use, char **words, Settings *settings) {
    *settings = (Settings){.target.board = use == FOR_FLASH ? NULL : "virt"};
    Strings *rest = NULL;
    for (; *words; words++) {
        if (!rest && !strcmp(*words, "--") && use != FOR_VENUS)
            rest = use & BY_HAND ? &settings->arguments : &settings->operands;
        else if (!rest && is_option(*words, use))
            words = parse_option(subcommand, use, words, settings);
        else
            strings_add(rest ? rest : &settings->operands, "%s", *words);
        if (use == FOR_RARS && !strcasecmp(*words, "pa"))
            rest = &settings->operands;
    }
    if (settings->target.port && (settings->target.count || settings->target.disk))
        die("--count and --disk are for an emulator, and do not go with --port");
}
