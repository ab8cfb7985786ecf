// What each option does to the Session.
#include "apps/machines/choose/choose.h"
#include "apps/machines/machines.h"
#include "apps/session/source.h"
#include "kernel/console.h"
#include "kernel/cpu.h"
#include "kernel/lib/bytes.h"
#include "kernel/lib/numbers.h"
#include "kernel/receive.h"

#include <ctype.h>
#include <string.h>

static Options *const options = &session.options;
static AsmOptions *const assembler = &session.options.assembler;

void options_reset(void) {
    session.files = files_current();
    *options = (Options){.assembler = {.machine = machines[0],
                                       .map = machines[0]->maps[0],
                                       .machines = machines,
                                       .choose = machine_choose,
                                       .files = &text_file_system,
                                       .kept_text = text_kept,
                                       .report = source_report,
                                       .interrupted = console_interrupted}};
    receive_set_flow(FLOW_AUTO);
}

void options_apply(Guest *guest) {
    guest->engine = options->engine;
    guest->services->convention = options->convention;
    guest->services->terminal = console_is_terminal();
}

// NULL lets each program's text choose.
static void set_machine(const Machine *machine) {
    assembler->choose = machine ? NULL : machine_choose;
    options->machine_is_named = machine;
    machine = machine ? machine : machines[0];
    assembler->machine = machine;
    assembler->map = machine->maps[0];
    assembler->dialect = asm_find_dialect(machine->dialect);
}

// Unless a machine has been named, a map brings the machine that it belongs to.
static void set_map(const char *name) {
    const Machine *owner;
    assembler->map = machine_map_named(machines, name, &owner);
    assembler->choose = NULL;
    if (!options->machine_is_named)
        assembler->machine = owner;
}

// `value` is the number, or the place of `word` among the option's choices.
static void set_option(OptionId id, const char *word, uint64_t value) {
    switch (id) {
    case OPTION_MACHINE: set_machine(machine_named(machines, word)); break;
    case OPTION_DIALECT: assembler->dialect = asm_find_dialect(word); break;
    case OPTION_RARS_ENTRY: assembler->rars_entry = value; break;
    case OPTION_LIBC: assembler->libc = value; break;
    case OPTION_PSEUDO: assembler->no_pseudo = value; break;
    case OPTION_MAP: set_map(word); break;
    case OPTION_LISTING: assembler->listing = value; break;
    case OPTION_ENGINE: options->engine = value; break;
    case OPTION_SERVICES: options->convention = value; break;
    case OPTION_SMC: options->smc = value; break;
    case OPTION_EBREAK: options->stop_at_ebreak = value; break;
    case OPTION_MAX_STEPS: options->max_steps = value; break;
    case OPTION_TIMEOUT: options->timeout_ms = MIN_OF(value, UINT32_MAX); break;
    case OPTION_MAX_OUTPUT: options->max_output = MIN_OF(value, UINT32_MAX); break;
    case OPTION_FLOW: receive_set_flow((FlowControl)value); break;
    case OPTION_COUNT: options->count = value; break;
    case OPTION_QUIET: options->quiet = value; break;
    case OPTION_CALENDAR: options->calendar_offset_ms = value - timer_now_us() / 1000; break;
    case OPTION_INPUT: console_set_host_terminal(value); break;
    case OPTION_TIMEOUT_COUNTS: options->times_waiting_only = value; break;
    case OPTION_DRIVERS: assembler->driver_files = value; break;
    case OPTION_DEFINE:
    case OPTION_ENTRY:
    case OPTION_ROWS: break;
    }
}

static int set_entry(const char *label) {
    if (strlen(label) >= sizeof options->entry)
        return event_fail("an entry label may have at most %d bytes", LIMIT_ENTRY_BYTES - 1);
    assembler->entry = *label ? memcpy(options->entry, label, strlen(label) + 1) : NULL;
    return 0;
}

static int add_define(const char *definition) {
    size_t used = *definition && assembler->defines ? strlen(options->defines) + 1 : 0;
    if (*definition && !strchr(definition, '='))
        return event_fail("define takes NAME=TEXT");
    if (used + strlen(definition) >= sizeof options->defines)
        return event_fail("the definitions may have %d bytes in all", LIMIT_DEFINE_BYTES - 1);
    if (used != 0)
        options->defines[used - 1] = ';';
    memcpy(options->defines + used, definition, strlen(definition) + 1);
    assembler->defines = *definition ? options->defines : NULL;
    return 0;
}

// A board leaves out the machines and dialects that it has no room for.
static bool is_on_board(OptionId id, const char *word) {
    const Machine *owner;
    switch (id) {
    case OPTION_MACHINE: return machine_named(machines, word) || strcmp(word, "auto") == 0;
    case OPTION_DIALECT: return asm_find_dialect(word) >= 0;
    case OPTION_MAP: return machine_map_named(machines, word, &owner) != NULL;
    default: return true;
    }
}

static int set_choice(OptionId id, const char *typed) {
    const OptionRow *row = &option_table[id];
    int choice = option_choice(row->value, typed);
    if (choice < 0)
        return event_fail("unknown %s '%s': expected %s", row->name, typed, row->value);
    char word[16] = ""; // no choice is longer
    for (size_t i = 0; typed[i] && i + 1 < sizeof word; i++)
        word[i] = (char)tolower((unsigned char)typed[i]);
    if (!is_on_board(id, word))
        return event_fail("the %s %s needs more RAM than this board has", row->name, word);
    set_option(id, word, (uint64_t)choice);
    return 0;
}

int options_set(OptionId id, const char *word) {
    uint64_t number;
    if (id == OPTION_ENTRY)
        return set_entry(word);
    if (id == OPTION_DEFINE)
        return add_define(word);
    if (strchr(option_table[id].value, '|'))
        return set_choice(id, word);
    if (!number_from_word(word, &number))
        return event_fail("%s takes a number", option_table[id].name);
    set_option(id, word, number);
    return 0;
}

int options_refuse_arguments(void) {
    return event_fail("a program may have %d arguments, of %d bytes in all", LIMIT_ARGUMENTS,
                      LIMIT_ARGUMENT_BYTES);
}

int options_add_argument(const char *word) {
    size_t size = strlen(word) + 1;
    if (options->argument_count == LIMIT_ARGUMENTS ||
        size > sizeof options->arguments - options->argument_size)
        return options_refuse_arguments();
    memcpy(options->arguments + options->argument_size, word, size);
    options->argument_size += size;
    options->argument_count++;
    return 0;
}
