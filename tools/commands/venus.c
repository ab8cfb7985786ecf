// rvbox venus: assembles and runs, and words the outcome as Venus's jar does.
#include "kernel/lib/bytes.h"
#include "tools/export/coverage.h"
#include "tools/export/image.h"
#include "tools/guest.h"
#include "tools/link/report.h"
#include "tools/outputs.h"
#include "tools/remote.h"
#include "tools/subcommands.h"
#include "tools/system.h"
#include "tools/venus/request.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SERVICE_EXIT_WITH_CODE = 17, CAUSE_UNKNOWN_SERVICE = 8 };

// Berkeley's tests run in a folder of their own, import ../src and open ../tests. So a program that
// has a source beside the working directory may reach their common folder, unless that is the home
// folder or lies above it.
static void allow_project(Link *link) {
    cJSON *program = remote_query(link, "program");
    char *here = resolve_path("."), *parent = resolve_path("..");
    char *home = resolve_path(getenv("HOME") ? getenv("HOME") : "/");
    bool too_wide = path_is_within(home, parent) || !strchr(parent + 1, '/');
    const cJSON *file;
    cJSON_ArrayForEach(file, cJSON_GetObjectItem(program, "files")) {
        char *path = resolve_path(cJSON_GetStringValue(file));
        if (!too_wide && path_is_within(path, parent) && !path_is_within(path, here))
            rules_add(&link->files.rules, parent, ACCESS_WRITE);
        free(path);
    }
    free(here);
    free(parent);
    free(home);
    cJSON_Delete(program);
}

// An argument may name a file to read or write, wherever that is.
static void allow_arguments(Link *link, const Strings *arguments) {
    for (size_t i = 0; i < arguments->count; i++)
        if (!is_folder(arguments->items[i]))
            rules_add(&link->files.rules, arguments->items[i], ACCESS_WRITE);
}

static int dump(Link *link) {
    Image image;
    int status = image_fetch(link, &image);
    for (uint32_t offset = 0; !status && offset + 4 <= image.text.size; offset += 4)
        printf("0x%08X\n", get_le32(image.text.bytes + offset));
    image_free(&image);
    return status;
}

// A line for each instruction, with the count of its source line.
static int save_coverage(Link *link, const VenusRequest *request) {
    Coverage coverage = {0};
    Text lines = {0}, json = {0};
    if (!coverage_fetch(link, NULL, &coverage))
        return STATUS_FAILED;
    for (const CoveredLine *each = coverage.lines; each < coverage.lines + coverage.count; each++) {
        char *place = string_of("%s:%u", coverage.files.items[each->file], each->line);
        cJSON *string = json_text(place);
        char *quoted = allocated(cJSON_PrintUnformatted(string));
        for (uint32_t pc = each->address; pc < each->end; pc += 4) {
            text_print(&lines, "0x%08X %s %" PRIu64 "\n", pc, place, each->runs);
            text_print(&json, "%c\"%u\":{\"pc\":%u,\"loc\":%s,\"count\":%" PRIu64 "}",
                       json.size ? ',' : '{', pc, pc, quoted, each->runs);
        }
        cJSON_Delete(string);
        free(quoted);
        free(place);
    }
    text_print(&json, json.size ? "}" : "{}");
    int status = request->coverage ? output_save(request->coverage, &lines) : 0;
    if (!status && request->json_coverage)
        status = output_save(request->json_coverage, &json);
    coverage_free(&coverage);
    text_free(&lines);
    text_free(&json);
    return status;
}

static size_t count_errors(const cJSON *report) {
    size_t count = 0;
    const cJSON *diagnostic;
    cJSON_ArrayForEach(diagnostic, cJSON_GetObjectItem(report, "diagnostics")) {
        count += !strcmp(json_string(diagnostic, "severity"), "error");
    }
    return count;
}

// The jar lets a jump to itself run on to its step limit, and with -eoe the end of the text too.
static bool would_run_on(const VenusRequest *request, const cJSON *report) {
    const char *by = json_string(cJSON_GetObjectItem(report, "ending"), "by");
    return !strcmp(json_string(report, "status"), "step_limit") || !strcmp(by, "loop") ||
           (request->only_ecall_exits && !strcmp(by, "bottom"));
}

static int report_simulator_error(const VenusRequest *request, bool at_limit) {
    fputs("Venus ran into a simulator error!\n", stderr);
    if (at_limit && request->max_steps >= 0)
        fprintf(stderr, "Ran for more than the max allowed steps (%d)!\n", request->max_steps);
    else if (at_limit)
        fputs("The program would never end.\n", stderr);
    return VENUS_FAILED;
}

// The board's own words for a fault or a finding have already gone to standard error.
static int report_ending(Link *link, const VenusRequest *request) {
    const cJSON *report = link->streams.report, *ending = cJSON_GetObjectItem(report, "ending");
    const cJSON *registers = cJSON_GetObjectItem(report, "registers");
    if (would_run_on(request, report) || !cJSON_HasObjectItem(ending, "by"))
        return report_simulator_error(request, would_run_on(request, report));
    int32_t code = (int32_t)json_number(ending, "code");
    bool by_ecall = !strcmp(json_string(ending, "by"), "exit");
    if (!request->count && by_ecall && json_number(registers, "a0") == SERVICE_EXIT_WITH_CODE)
        printf("\nExited with error code %d\n", code);
    fflush(stdout);
    size_t findings = count_errors(report);
    if (request->convention)
        fprintf(stderr, "Found %zu warnings!", findings);
    if (findings)
        return VENUS_FAILED;
    if ((request->coverage || request->json_coverage) && save_coverage(link, request))
        return STATUS_FAILED;
    if (request->count) // the board does not count the ecall that exits
        printf("%.0f", json_number(report, "instructions") + (by_ecall ? 1 : 0));
    return code & 0xff;
}

// With the notes that follow it.
static void forget_last_error(cJSON *report) {
    cJSON *diagnostics = cJSON_GetObjectItem(report, "diagnostics");
    for (size_t errors = count_errors(report); errors != 0 && count_errors(report) == errors;)
        cJSON_DeleteItemFromArray(diagnostics, cJSON_GetArraySize(diagnostics) - 1);
}

// The jar only remarks on an ecall that it does not know, and goes on. On the board that is a
// fault, so its error is taken back, and the guest is moved past it.
static bool pass_over_ecall(Link *link, const VenusRequest *request) {
    cJSON *report = link->streams.report, *ending = cJSON_GetObjectItem(report, "ending");
    if (json_number(ending, "cause") != CAUSE_UNKNOWN_SERVICE)
        return false;
    if (!request->count)
        printf("Invalid ecall %d", (int32_t)(int64_t)json_number(ending, "value"));
    fflush(stdout);
    forget_last_error(report);
    return link_command(link, "query set pc %.0f", json_number(ending, "pc") + 4) == 0;
}

// Running off the end of the text takes no step, so the jar allows it even at the limit.
static bool pass_limit_at_end(Link *link) {
    cJSON *report = link->streams.report;
    if (strcmp(json_string(report, "status"), "step_limit") != 0)
        return false;
    cJSON *program = remote_query(link, "program");
    bool at_end = json_number(cJSON_GetObjectItem(report, "ending"), "pc") ==
                  json_number(program, "text") + json_number(program, "text_size");
    cJSON_Delete(program);
    if (at_end)
        forget_last_error(report);
    return at_end && link_command(link, "option max-steps 0") == 0;
}

// False if rvbox itself failed.
static bool run_to_end(Link *link, const VenusRequest *request) {
    Text messages = {0};
    bool ran, again;
    link->streams.messages.text = &messages;
    do {
        text_clear(&messages);
        cJSON_DeleteItemFromObject(link->streams.report, "ending");
        ran = link_command(link, "run") != STATUS_FAILED && link_command(link, "ending") == 0;
        again = ran && (pass_over_ecall(link, request) || pass_limit_at_end(link));
        if (!again || count_errors(link->streams.report) != 0)
            fputs(messages.bytes, stderr);
    } while (again);
    link->streams.messages.text = NULL;
    text_free(&messages);
    return ran;
}

static int simulate(Link *link, const VenusRequest *request, const Settings *settings) {
    static const char *const preset[] = {"sp", "gp", "a0", "a1"};
    if (request->max_steps == 0)
        return report_simulator_error(request, true);
    allow_project(link);
    allow_arguments(link, &settings->arguments);
    for (size_t i = 0; request->unset_registers && i < COUNT_OF(preset); i++)
        guest_set_register(link, preset[i], 0);
    if (request->count)
        link->streams.output.descriptor = 0;
    return run_to_end(link, request) ? report_ending(link, request) : STATUS_FAILED;
}

static int carry_out(Link *link, const VenusRequest *request, const Settings *settings) {
    int status = remote_open(link, settings, &request->files);
    output_declare(request->coverage);
    output_declare(request->json_coverage);
    if (!status)
        status = remote_load(link, settings, &request->files);
    if (status == STATUS_ASSEMBLY_ERROR) {
        puts("Could not assemble program!\nHere are the errors which were produced:");
        return VENUS_FAILED;
    }
    if (status)
        return status;
    return request->dump ? dump(link) : simulate(link, request, settings);
}

int subcommand_venus(Settings *settings) {
    static VenusRequest request;
    if (!venus_parse(&request, settings))
        return VENUS_FAILED;
    if (request.folder && chdir(request.folder))
        die("cannot work in %s: %s", request.folder, strerror(errno));
    for (size_t i = 0; i < request.files.count; i++) {
        if (access(request.files.items[i], R_OK) || is_folder(request.files.items[i])) {
            printf("Could not find the file: %s\n", request.files.items[i]);
            return VENUS_FAILED;
        }
    }
    Link *link = remote_create();
    return remote_close(link, settings, carry_out(link, &request, settings));
}
