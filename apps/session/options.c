#include "apps/session/options.h"

#include "apps/machines/machines.h"
#include "apps/session/session.h"
#include "apps/session/source.h"
#include "apps/ui/shell.h"
#include "kernel/console.h"
#include "kernel/cpu.h"
#include "kernel/lib/bytes.h"
#include "kernel/receive.h"

#include <string.h>

Options options;

void options_reset(void) {
    options = (Options){.assembler = {.machine = machines[0],
                                      .map = machines[0]->maps[0],
                                      .machines = machines,
                                      .files = files_current(),
                                      .report = source_report,
                                      .interrupted = console_interrupted}};
    receive_set_flow(FLOW_AUTO);
}

void options_apply(Guest *guest) {
    guest->engine = options.engine;
    guest->services->convention = options.convention;
    guest->services->terminal = console_is_terminal();
}

typedef enum {
    OPTION_ENGINE,
    OPTION_MAX_STEPS,
    OPTION_TIMEOUT,
    OPTION_MAX_OUTPUT,
    OPTION_SMC,
    OPTION_EBREAK,
    OPTION_SERVICES,
    OPTION_ENTRY,
    OPTION_RARS_ENTRY,
    OPTION_LIBC,
    OPTION_PSEUDO,
    OPTION_MAP,
    OPTION_FLOW,
    OPTION_COUNT,
    OPTION_QUIET,
    OPTION_CALENDAR,
    OPTION_INPUT,
    OPTION_LISTING,
} OptionId;

#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})
static const char *const off_on[] = {"off", "on", NULL};

static const struct {
    const char *name;
    const char *const *choices; // or NULL, with a `value` to describe what it takes
    const char *value, *meaning;
} option_table[] = {
    [OPTION_ENGINE] = {"engine", CHOICES("translate", "interpret"), NULL, "what runs the guest"},
    [OPTION_MAX_STEPS] = {"max-steps", NULL, "N", "stop after N instructions; 0 never does"},
    [OPTION_TIMEOUT] = {"timeout", NULL, "MILLISECONDS", "stop after that long; 0 never does"},
    [OPTION_MAX_OUTPUT] = {"max-output", NULL, "BYTES", "stop after that much; 0 never does"},
    [OPTION_SMC] = {"smc", off_on, NULL, "let the program write its text"},
    [OPTION_EBREAK] = {"ebreak", CHOICES("pass", "stop"), NULL, "when there is no prompt"},
    [OPTION_SERVICES] = {"services", CHOICES("auto", "rars", "venus", "ripes"), NULL,
                         "whose ecall convention"},
    [OPTION_ENTRY] = {"entry", NULL, "[LABEL]", "start there"},
    [OPTION_RARS_ENTRY] = {"rars-entry", off_on, NULL, "start at the first instruction"},
    [OPTION_LIBC] = {"libc", off_on, NULL, "link the C library with any source"},
    [OPTION_PSEUDO] = {"pseudo", CHOICES("on", "off"), NULL, "accept pseudo-instructions"},
    [OPTION_MAP] = {"map", CHOICES("default", "data-at-zero", "text-at-zero", "jim"), NULL,
                    "the memory map"},
    [OPTION_FLOW] = {"flow", CHOICES("auto", "on", "off"), NULL, "send XON and XOFF"},
    [OPTION_COUNT] = {"count", off_on, NULL, "count the firmware's own instructions"},
    [OPTION_QUIET] = {"quiet", off_on, NULL, "say nothing when the program exits"},
    [OPTION_CALENDAR] = {"calendar", NULL, "MILLISECONDS", "the time now, since 1970"},
    [OPTION_INPUT] = {"input", CHOICES("pipe", "terminal"), NULL, "what the host's input is"},
    [OPTION_LISTING] = {"listing", off_on, NULL, "keep what a KMD file needs"},
};

static void set_option(OptionId id, uint64_t value) {
    switch (id) {
    case OPTION_ENGINE: options.engine = value; break;
    case OPTION_MAX_STEPS: options.max_steps = value; break;
    case OPTION_TIMEOUT: options.timeout_ms = MIN_OF(value, UINT32_MAX); break;
    case OPTION_MAX_OUTPUT: options.max_output = MIN_OF(value, UINT32_MAX); break;
    case OPTION_SMC: options.smc = value; break;
    case OPTION_EBREAK: options.stop_at_ebreak = value; break;
    case OPTION_SERVICES: options.convention = value; break;
    case OPTION_RARS_ENTRY: options.assembler.rars_entry = value; break;
    case OPTION_LIBC: options.assembler.libc = value; break;
    case OPTION_PSEUDO: options.assembler.no_pseudo = value; break;
    case OPTION_MAP:
        options.assembler.map = machine_map_named(machines, option_table[id].choices[value],
                                                  &options.assembler.machine);
        break;
    case OPTION_FLOW: receive_set_flow((FlowControl)value); break;
    case OPTION_COUNT: options.count = value; break;
    case OPTION_QUIET: options.quiet = value; break;
    case OPTION_CALENDAR: options.calendar_offset_ms = value - timer_now_us() / 1000; break;
    case OPTION_INPUT: console_set_host_terminal(value); break;
    case OPTION_LISTING: options.assembler.listing = value; break;
    case OPTION_ENTRY: break;
    }
}

static int set_entry(const char *label) {
    if (label && strlen(label) >= sizeof options.entry)
        return shell_fail("an entry label may have at most %d bytes", LIMIT_ENTRY_BYTES - 1);
    options.assembler.entry = label ? memcpy(options.entry, label, strlen(label) + 1) : NULL;
    return 0;
}

static int parse_option(OptionId id, const char *word) {
    uint64_t value;
    if (id == OPTION_ENTRY)
        return set_entry(word);
    if (option_table[id].choices) {
        int choice = shell_choice(word, option_table[id].choices);
        if (choice < 0)
            return STATUS_FAILED;
        value = (uint64_t)choice;
    } else if (!shell_number(word, &value)) {
        return shell_fail("%s takes a number", option_table[id].name);
    }
    set_option(id, value);
    return 0;
}

static void list_options(void) {
    for (size_t id = 0; id < COUNT_OF(option_table); id++) {
        const char *const *choices = option_table[id].choices;
        int width =
            printf("  %s %s", option_table[id].name, choices ? choices[0] : option_table[id].value);
        while (choices && *++choices)
            width += printf("|%s", *choices);
        printf("%*s%s\n", MAX_OF(45 - width, 1), "", option_table[id].meaning);
    }
    puts("The first choice is the default.");
}

static int command_option(char *arguments) {
    const char *name = shell_word(&arguments);
    if (!name) {
        list_options();
        return 0;
    }
    for (size_t id = 0; id < COUNT_OF(option_table); id++)
        if (strcmp(name, option_table[id].name) == 0)
            return parse_option((OptionId)id, shell_word(&arguments));
    return shell_fail("unknown option '%s'; option alone lists them", name);
}

SHELL_COMMAND(option) = {"option",       "[NAME VALUE]", "change a setting, or list them",
                         command_option, GROUP_SETTINGS, false};

static int command_dialect(char *arguments) {
    int dialect = asm_find_dialect(arguments);
    if (dialect < 0)
        return shell_fail("expected standard, gnu, jim or wisc");
    options.assembler.dialect = (Dialect)dialect;
    return 0;
}

SHELL_COMMAND(dialect) = {
    "dialect",       "NAME",         "standard, gnu, jim or wisc, from the next program on",
    command_dialect, GROUP_SETTINGS, false};

static int command_machine(char *arguments) {
    const Machine *machine = machine_named(machines, arguments);
    if (!machine) {
        for (const Machine *const *each = machines; *each; each++)
            printf("  %-8s %s\n", (*each)->name, (*each)->summary);
        return *arguments ? shell_fail("unknown machine '%s'", arguments) : 0;
    }
    options.assembler.machine = machine;
    options.assembler.map = machine->maps[0];
    options.assembler.dialect = (Dialect)asm_find_dialect(machine->dialect);
    return 0;
}

SHELL_COMMAND(machine) = {
    "machine",       "[NAME]",       "what the next program runs on, or list them",
    command_machine, GROUP_SETTINGS, false};

static int command_speed(char *arguments) {
    uint64_t hz = 0;
    if (strcmp(arguments, "off") != 0 && (!shell_number(arguments, &hz) || hz > UINT32_MAX))
        return shell_fail("speed takes instructions a second, or 0 for full speed");
    options.speed_hz = (uint32_t)hz;
    return 0;
}

SHELL_COMMAND(speed) = {
    "speed",       "HZ",      "run that many instructions a second; 0 is full speed",
    command_speed, GROUP_RUN, false};

static int command_args(char *arguments) {
    if (*arguments == '\0')
        options.argument_count = options.argument_size = 0;
    for (const char *word; (word = shell_word(&arguments));) {
        size_t size = strlen(word) + 1;
        if (options.argument_count == LIMIT_ARGUMENTS ||
            size > sizeof options.arguments - options.argument_size)
            return shell_fail("a program may have %d arguments, of %d bytes in all",
                              LIMIT_ARGUMENTS, LIMIT_ARGUMENT_BYTES);
        memcpy(options.arguments + options.argument_size, word, size);
        options.argument_size += size;
        options.argument_count++;
    }
    return 0;
}

SHELL_COMMAND(args) = {"args",       "[WORD...]",    "add program arguments; alone, clear them",
                       command_args, GROUP_SETTINGS, false};
