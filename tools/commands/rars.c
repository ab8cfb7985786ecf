// rvbox rars: assembles and runs, and words the outcome as RARS does.
#include "kernel/lib/bytes.h"
#include "tools/link/report.h"
#include "tools/rars/request.h"
#include "tools/remote.h"
#include "tools/subcommands.h"
#include "tools/system.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// mcause values.
enum { CAUSE_FETCH_MISALIGNED = 0, CAUSE_FETCH_ACCESS = 1 };
enum { CAUSE_LOAD_MISALIGNED = 4, CAUSE_LOAD_ACCESS, CAUSE_STORE_MISALIGNED, CAUSE_STORE_ACCESS };
enum { CAUSE_UNKNOWN_SERVICE = 8, CAUSE_SERVICE = 24, CAUSE_ENDLESS = 26 };

// The first file, the other sources beside it, and then the rest.
static void add_project_files(Request *request) {
    Strings all = {0}, beside = {0};
    char *folder = folder_of(request->files.items[0]);
    strings_add(&all, "%s", request->files.items[0]);
    list_folder(folder, &beside);
    size_t listed = beside.count;
    strings_extend(&beside, &request->files);
    for (size_t i = 0; i < beside.count; i++) {
        bool wanted =
            i >= listed || (is_source_name(beside.items[i]) && !is_folder(beside.items[i]));
        for (size_t j = 0; wanted && j < all.count; j++)
            wanted = !is_same_file(all.items[j], beside.items[i]);
        if (wanted)
            strings_add(&all, "%s", beside.items[i]);
    }
    strings_free(&beside);
    strings_free(&request->files);
    free(folder);
    request->files = all;
}

static void print_place(FILE *out, const char *kind, const cJSON *diagnostic, bool with_column) {
    const char *file = json_string(diagnostic, "file");
    char *folder = *file && *file != '/' ? getcwd(NULL, 0) : NULL;
    fprintf(out, "%s in %s%s%s", kind, folder ? folder : "", folder ? "/" : "", file);
    if (json_number(diagnostic, "line"))
        fprintf(out, " line %.0f", json_number(diagnostic, "line"));
    if (with_column && json_number(diagnostic, "column"))
        fprintf(out, " column %.0f", json_number(diagnostic, "column"));
    fputs(": ", out);
    free(folder);
}

static size_t print_diagnostics(FILE *out, const cJSON *report, const char *kind) {
    size_t count = 0;
    const cJSON *diagnostic;
    cJSON_ArrayForEach(diagnostic, cJSON_GetObjectItem(report, "diagnostics")) {
        if (strcasecmp(json_string(diagnostic, "severity"), kind) != 0)
            continue;
        print_place(out, kind, diagnostic, true);
        fprintf(out, "%s\n", json_string(diagnostic, "message"));
        count++;
    }
    return count;
}

// False if the program is not to run.
static bool report_assembly(const Request *request, const cJSON *report, int status) {
    size_t warnings = print_diagnostics(request->out, report, "Warning");
    print_diagnostics(request->out, report, "Error");
    bool failed = status || (warnings && request->warnings_are_errors);
    if (failed || warnings)
        fputs(failed ? "\nProcessing terminated due to errors.\n" : "\n", request->out);
    fflush(request->out);
    return !failed;
}

// RARS's words for a fault at an address, or NULL.
static const char *address_fault(const Request *request, const cJSON *ending) {
    bool half = json_number(ending, "access") == 2;
    double address = json_number(ending, "value");
    bool in_text = address >= request->layout->text.first && address < request->layout->text.last;
    switch ((int)json_number(ending, "cause")) {
    case CAUSE_LOAD_MISALIGNED:
        return half ? "Load address not aligned on halfword boundary "
                    : "Load address not aligned to word boundary ";
    case CAUSE_STORE_MISALIGNED:
        return half ? "store address not aligned on halfword boundary "
                    : "Store address not aligned to word boundary ";
    case CAUSE_LOAD_ACCESS:
        return in_text ? "Cannot read directly from text segment!" : "address out of range ";
    case CAUSE_STORE_ACCESS:
        return in_text ? "Cannot write directly to text segment!" : "address out of range ";
    default: return NULL;
    }
}

// What RARS calls the input of a service that reads a value, or NULL.
static const char *input_of_service(uint32_t number) {
    static const char *const inputs[] = {[5] = "integer", "float", "double", [12] = "char"};
    return number < COUNT_OF(inputs) ? inputs[number] : NULL;
}

static void print_cause(const Request *request, const cJSON *ending, const cJSON *error) {
    const char *words = address_fault(request, ending);
    int cause = (int)json_number(ending, "cause");
    uint32_t value = (uint32_t)json_number(ending, "value");
    if (words)
        fprintf(request->out, "%s0x%08x\n", words, value);
    else if (cause == CAUSE_UNKNOWN_SERVICE)
        fprintf(request->out, "invalid or unimplemented syscall service: %d \n", (int32_t)value);
    else if (cause == CAUSE_SERVICE && input_of_service(value))
        fprintf(request->out, "invalid %s input (syscall %u)\n", input_of_service(value), value);
    else
        fprintf(request->out, "%s\n", json_string(error, "message"));
}

static void print_fault(const Request *request, const cJSON *report) {
    const cJSON *ending = cJSON_GetObjectItem(report, "ending"), *error = NULL, *each;
    cJSON_ArrayForEach(each, cJSON_GetObjectItem(report, "diagnostics")) {
        error = strcmp(json_string(each, "severity"), "error") ? error : each;
    }
    int cause = (int)json_number(ending, "cause");
    FILE *out = request->out;
    if (cause == CAUSE_FETCH_ACCESS || cause == CAUSE_FETCH_MISALIGNED) {
        fprintf(out, "Error in : Instruction load %s error\n",
                cause == CAUSE_FETCH_ACCESS ? "access" : "alignment");
    } else {
        print_place(out, "Error", error, false);
        fprintf(out, "Runtime exception at 0x%08x: ", (uint32_t)json_number(ending, "pc"));
        print_cause(request, ending, error);
    }
    fputs("\nSimulation terminated due to errors.\n", out);
}

// To RARS, all of the text segment past the program is "the bottom".
static bool dropped_off(const Request *request, const cJSON *ending) {
    double address = json_number(ending, "value");
    if (cJSON_HasObjectItem(ending, "by"))
        return strcmp(json_string(ending, "by"), "exit") != 0;
    return json_number(ending, "cause") == CAUSE_FETCH_ACCESS &&
           address >= request->layout->text.first && address < request->layout->text.last;
}

// RARS closes its standard output at the end of a program that used a print service, so that what
// scripts capture there is the program's output alone.
static void close_standard_output(Request *request) {
    if (request->out == stdout)
        request->out = allocated(fopen("/dev/null", "w"));
}

// A jump to itself ends a program here, where RARS would go on to its step limit.
static int report_ending(Link *link, Request *request, double limit) {
    const cJSON *report = link->streams.report, *ending = cJSON_GetObjectItem(report, "ending");
    const char *how = json_string(report, "status");
    double count = json_number(report, "instructions");
    bool endless = json_number(ending, "cause") == CAUSE_ENDLESS;
    bool loops = endless || !strcmp(json_string(ending, "by"), "loop");
    int status = 0;
    bool at_limit = request->max_steps > 0 && (loops || count >= limit);
    if (!at_limit && json_number(ending, "printed"))
        close_standard_output(request);
    if (at_limit) {
        fprintf(request->out, "\nProgram terminated when maximum step limit %d reached.\n",
                request->max_steps);
        count = limit;
    } else if (dropped_off(request, ending)) {
        fputs("\nProgram terminated by dropping off the bottom.\n", request->out);
    } else if (!strcmp(how, "exit")) {
        fputs("\nProgram terminated by calling exit\n", request->out);
        status = (int)json_number(report, "exit_code");
    } else {
        print_fault(request, report);
        status = endless ? STATUS_LIMIT : request->simulation_status;
    }
    print_state(link, request, count);
    return status;
}

// At each ebreak RARS prints the state, and starts its count of steps again.
static bool simulate(Link *link, Request *request, int *exit_status) {
    const cJSON *report = link->streams.report;
    if (request->count || request->registers.count || request->range_count ||
        request->max_steps > 0)
        link_command(link, "option ebreak stop");
    for (;;) {
        double limit = json_number(report, "instructions") + request->max_steps;
        if (request->max_steps > 0)
            link_command(link, "option max-steps %.0f", limit);
        if (link_command(link, "run") == STATUS_FAILED || link_command(link, "ending"))
            return false;
        if (strcmp(json_string(report, "status"), "stopped") != 0) {
            *exit_status = report_ending(link, request, limit);
            return true;
        }
        print_state(link, request, json_number(report, "instructions"));
        text_clear(link->streams.messages.text);
    }
}

// False if rvbox itself failed.
static bool carry_out(Link *link, Request *request, Settings *settings, int *exit_status) {
    strings_add(&settings->setup, "option calendar %" PRId64, clock_ms(CLOCK_REALTIME));
    if (remote_open(link, settings, &request->files))
        return false;
    int status = remote_load(link, settings, &request->files);
    if (status == STATUS_FAILED)
        return false;
    if (!report_assembly(request, link->streams.report, status)) {
        *exit_status = request->assembly_status;
        return true;
    }
    return (request->assemble_only || simulate(link, request, exit_status)) &&
           write_dumps(link, request) == 0;
}

int subcommand_rars(Settings *settings) {
    static Request request;
    if (!settings->operands.count)
        die("there is no graphical mode; see `rvbox rars --help`");
    if (settings->operands.count == 1 && !strcmp(settings->operands.items[0], "h")) {
        help_subcommand(subcommand_find("rars"));
        return 0;
    }
    if (!request_parse(&request, settings))
        return 0;
    if (request.project)
        add_project_files(&request);

    Text messages = {0};
    Link *link = remote_create();
    link->streams.messages.text = &messages;
    int status = 0;
    bool done = carry_out(link, &request, settings, &status);
    fflush(request.out);
    if (!done)
        fputs(text_string(&messages), stderr);
    text_free(&messages);
    return remote_close(link, settings, done ? status & 0xff : STATUS_FAILED);
}
