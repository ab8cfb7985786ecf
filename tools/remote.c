// Opens a board, loads a program into it, asks it for results, and closes it.
#include "tools/remote.h"

#include "kernel/lib/bytes.h"
#include "tools/export/pin_log.h"
#include "tools/link/report.h"
#include "tools/outputs.h"
#include "tools/system.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

Link *remote_create(void) {
    Link *link = allocated(calloc(1, sizeof *link));
    link->streams = (Streams){.output.descriptor = STDOUT_FILENO,
                              .errors.descriptor = STDERR_FILENO,
                              .messages.descriptor = STDERR_FILENO,
                              .reads_stdin = true,
                              .report = report_create()};
    return link;
}

// /dev/stdin and /dev/fd/63 name a stream, not a place where the user keeps files.
static void allow_folder_of(FileServer *files, const char *source) {
    char *folder = folder_of(source), *resolved = realpath(folder, NULL);
    if (resolved && strcmp(resolved, "/dev") != 0 && strncmp(resolved, "/proc/", 6) != 0)
        rules_add(&files->rules, resolved, ACCESS_WRITE);
    free(resolved);
    free(folder);
}

static int offer_files(FileServer *files, const Settings *settings, const Strings *sources) {
    rules_add(&files->rules, ".", ACCESS_WRITE);
    for (size_t i = 0; i < settings->allowed.count; i++)
        rules_add(&files->rules, settings->allowed.items[i], ACCESS_WRITE);
    for (size_t i = 0; i < sources->count; i++) {
        const char *name = sources->items[i], *path = strcmp(name, "-") ? name : "/dev/stdin";
        if (!files_add_source(files, name, path))
            return errno == EFBIG
                       ? complain("%s is larger than the limit of %u MiB", name,
                                  LIMIT_HOST_FILE_BYTES >> 20)
                       : complain("cannot read %s: %s%s", name, strerror(errno),
                                  i && !is_source_name(name) ? "; a program's arguments go after --"
                                                             : "");
        allow_folder_of(files, path);
    }
    if (settings->pins_in && access(settings->pins_in, R_OK))
        return complain("cannot read %s: %s", settings->pins_in, strerror(errno));
    rules_add(&files->rules, settings->pins_in, ACCESS_READ);
    const char *suffix = settings->pins_out ? strrchr(settings->pins_out, '.') : NULL;
    if (suffix && !strcasecmp(suffix, ".vcd"))
        files->log_name = settings->pins_out;
    else
        rules_add(&files->rules, settings->pins_out, ACCESS_WRITE);
    return 0;
}

// The board writes to its disk, so that is an output as well as an input.
static bool take_disk(const Target *target) {
    const char *disk = target->disk;
    const char *obstacle = disk && !is_locked(disk) ? output_obstacle(disk, WRITER_COMMAND) : NULL;
    if (obstacle)
        die("%s %s", disk, obstacle);
    bool locked = wire_lock_disk(target);
    input_note(disk, INPUT_FIXED);
    return locked;
}

int remote_open(Link *link, const Settings *settings, const Strings *sources) {
    input_note(settings->input, INPUT_FIXED);
    input_note(settings->pins_in, INPUT_FIXED);
    bool ready = offer_files(&link->files, settings, sources) == 0 && take_disk(&settings->target);
    const char *outputs[] = {settings->output, settings->json, settings->bitmap, settings->coverage,
                             settings->pins_out};
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        output_declare(outputs[i]);
    bool open = ready && wire_open(&link->wire, &settings->target) && link_attach(link);
    return open ? 0 : STATUS_FAILED;
}

static int send_those(Link *link, const Strings *commands, bool that_name_a_machine) {
    int status = 0;
    Text unwanted = {0};
    for (size_t i = 0; i < commands->count && !status; i++)
        if (string_starts_with(commands->items[i], "option machine ") == that_name_a_machine)
            status = remote_capture(link, &unwanted, "%s", commands->items[i]);
    text_free(&unwanted);
    return status;
}

// A machine brings its own dialect and map, so it goes before the options that override those.
int remote_send(Link *link, const Strings *commands) {
    int status = send_those(link, commands, true);
    return status ? status : send_those(link, commands, false);
}

int remote_send_word(Link *link, const char *command, const char *word) {
    Text quoted = {0};
    text_add_word(&quoted, word);
    int status = link_command(link, "%s%s", command, quoted.bytes);
    text_free(&quoted);
    return status;
}

int remote_send_each(Link *link, const char *command, const Strings *words) {
    int status = 0;
    for (size_t i = 0; i < words->count && !status; i++)
        status = remote_send_word(link, command, words->items[i]);
    return status;
}

// A run reports its machine itself, but `asm` has no run.
static void report_machine(Link *link) {
    cJSON *program = remote_query(link, "program");
    json_set(link->streams.report, "machine", json_text(json_string(program, "machine")));
    cJSON_Delete(program);
}

int remote_load(Link *link, const Settings *settings, const Strings *sources) {
    int status = remote_send(link, &settings->setup);
    if (!status)
        status = remote_send_each(link, "args", &settings->arguments);
    if (!status)
        status = remote_send_each(link, "source", sources);
    if (!status && sources->count)
        status = link_command(link, "assemble");
    if (!status && sources->count && settings->json)
        report_machine(link);
    // Opening the log empties it, so that waits until every included file is known to be an input.
    if (!status && settings->pins_out)
        status = remote_send_word(link, "pins out", settings->pins_out);
    return status;
}

static int divert(Link *link, Sink *sink, Text *text, const char *format, va_list arguments) {
    Sink usual = *sink;
    *sink = (Sink){.text = text};
    text_clear(text);
    int status = link_command_list(link, format, arguments);
    *sink = usual;
    return status;
}

int remote_fetch(Link *link, Text *data, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int status = divert(link, &link->streams.data, data, format, arguments);
    va_end(arguments);
    return status;
}

cJSON *remote_query(Link *link, const char *format, ...) {
    Text data = {0};
    char *line = string_of("query %s", format);
    va_list arguments;
    va_start(arguments, format);
    int status = divert(link, &link->streams.data, &data, line, arguments);
    va_end(arguments);
    cJSON *answer = status ? NULL : cJSON_Parse(data.bytes);
    free(line);
    text_free(&data);
    return answer;
}

int remote_capture(Link *link, Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int status = divert(link, &link->streams.messages, text, format, arguments);
    va_end(arguments);
    if (status && !link->error)
        sink_write(&link->streams.messages, text->bytes, text->size);
    return status;
}

static const char *status_without_a_run(int status) {
    if (status == STATUS_ASSEMBLY_ERROR)
        return "assembly_error";
    return status == 0 ? "assembled" : "failed";
}

static int save_report(cJSON *report, const char *path, int status, bool failed) {
    if (failed)
        json_set(report, "status", json_text("failed"));
    else if (!*json_string(report, "status"))
        json_set(report, "status", json_text(status_without_a_run(status)));
    if (strcmp(json_string(report, "status"), "exit") != 0)
        json_set(report, "exit_code", cJSON_CreateNumber(status));
    Text text = {0};
    json_print(&text, report);
    status = output_save(path, &text) ? STATUS_FAILED : status;
    text_free(&text);
    return status;
}

static int explain_loss(const Link *link) {
    if (link->stream_error == EPIPE)
        return 128 + SIGPIPE; // the reader has had enough: quiet, as other commands are
    if (link->stream_error)
        return complain("%s: %s", link->error, strerror(link->stream_error));
    return complain("%s", link->error);
}

static int save_vcd(const FileServer *files) {
    PinLog log = {0};
    Text dump = {0};
    pin_log_parse(&log, &files->log.bytes);
    format_vcd(&dump, &log);
    int status = output_save(files->log_name, &dump);
    pin_log_free(&log);
    text_free(&dump);
    return status;
}

int remote_close(Link *link, const Settings *settings, int status) {
    link_close(link);
    files_close_all(&link->files);
    if (link->files.log.bytes.bytes && save_vcd(&link->files))
        status = STATUS_FAILED;
    if (link->files.refused)
        complain("%s", link->files.refused);
    if (link->files.failure)
        status = complain("%s", link->files.failure);
    if (link->error)
        status = explain_loss(link);
    if (settings->json)
        status = save_report(link->streams.report, settings->json, status,
                             link->error || link->files.failure);
    cJSON_Delete(link->streams.report);
    files_free(&link->files);
    free(link);
    return status;
}
