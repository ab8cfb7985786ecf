// rvbox run, console and explain: each hands one command to the board, on our own streams.
#include "tools/export/bitmap.h"
#include "tools/export/coverage.h"
#include "tools/link/report.h"
#include "tools/outputs.h"
#include "tools/remote.h"
#include "tools/subcommands.h"
#include "tools/system.h"
#include "tools/terminal.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static int prepare(Link *link, Settings *settings, bool at_terminal) {
    int status = remote_open(link, settings, &settings->operands);
    strings_add(&settings->setup, "option calendar %" PRId64, clock_ms(CLOCK_REALTIME));
    strings_add(&settings->setup, "option input %s", at_terminal ? "terminal" : "pipe");
    if (at_terminal)
        link->streams.before_input = terminal_make_raw;
    return status ? status : remote_load(link, settings, &settings->operands);
}

static int save_coverage(Link *link, const char *path) {
    Coverage coverage = {0};
    Text text = {0};
    bool fetched = coverage_fetch(link, NULL, &coverage);
    coverage_merge(&coverage);
    format_lcov(&text, &coverage);
    int status = fetched ? output_save(path, &text) : STATUS_FAILED;
    coverage_free(&coverage);
    text_free(&text);
    return status;
}

static int collect_results(Link *link, const Settings *settings) {
    const cJSON *report = link->streams.report;
    if (settings->target.count)
        fprintf(stderr, "%.0f instructions, %.0f firmware instructions\n",
                json_number(report, "instructions"), json_number(report, "firmware_instructions"));
    int status = settings->timing_lines ? link_command(link, "timing lines") : 0;
    if (!status && settings->coverage)
        status = save_coverage(link, settings->coverage);
    return status || !settings->bitmap ? status : bitmap_save(link, settings->bitmap);
}

static int run_guest(Link *link, const Settings *settings) {
    const cJSON *report = link->streams.report;
    terminal_forward_interrupts(true);
    int status = link_command(link, "run");
    if (status == STATUS_FAILED && !terminal_was_interrupted())
        return status;
    if (collect_results(link, settings))
        return STATUS_FAILED;
    if (terminal_was_interrupted())
        return 128 + SIGINT;
    return status ? status : (int)((int64_t)json_number(report, "exit_code") & 0xff);
}

int subcommand_run(Settings *settings) {
    if (!settings->operands.count)
        die("run needs a source file; see `rvbox run --help`");
    if (settings->timing_lines && !strings_have_prefix(&settings->setup, "timing "))
        die("--timing-lines needs a model, as in --timing five-stage");
    Link *link = remote_create();
    strings_add(&settings->setup, "option quiet on");
    int status = prepare(link, settings, terminal_is_interactive(STDERR_FILENO));
    return remote_close(link, settings, status ? status : run_guest(link, settings));
}

int subcommand_console(Settings *settings) {
    Link *link = remote_create();
    bool at_terminal = terminal_is_interactive(STDOUT_FILENO);
    int status = prepare(link, settings, at_terminal);
    if (status == STATUS_ASSEMBLY_ERROR && at_terminal && settings->pins_out)
        remote_send_word(link, "pins out", settings->pins_out); // remote_load did not get that far
    // A person can mend the program at the prompt; a script cannot.
    if (status == 0 || (status == STATUS_ASSEMBLY_ERROR && at_terminal)) {
        link->streams.messages.descriptor = STDOUT_FILENO;
        if (at_terminal) {
            terminal_make_raw();
            terminal_forward_interrupts(false);
        }
        status = link_command(link, "prompt");
    }
    return remote_close(link, settings, status);
}

int subcommand_explain(Settings *settings) {
    if (!settings->operands.count)
        die("explain needs an instruction or a word, as in: rvbox explain 'addi a0, a0, 1'");
    Text line = {0}, answer = {0};
    for (size_t i = 0; i < settings->operands.count; i++)
        text_print(&line, " %s", settings->operands.items[i]);
    Link *link = remote_create();
    int status = remote_open(link, settings, &(Strings){0});
    if (!status)
        status = remote_capture(link, &answer, "explain%s", line.bytes);
    if (!status)
        status = output_save("-", &answer);
    text_free(&line);
    text_free(&answer);
    return remote_close(link, settings, status);
}
