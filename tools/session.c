#include "tools/session.h"

#include "tools/link/report.h"
#include "tools/system.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

Link *session_create(void) {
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
        files_allow(files, resolved, ACCESS_WRITE);
    free(resolved);
    free(folder);
}

static int offer_files(FileServer *files, const Settings *settings, const Strings *sources) {
    files_allow(files, ".", ACCESS_WRITE);
    for (size_t i = 0; i < settings->allowed.count; i++)
        files_allow(files, settings->allowed.items[i], ACCESS_WRITE);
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
    if (settings->pins_in && !files_allow(files, settings->pins_in, ACCESS_READ))
        return complain("cannot read %s: %s", settings->pins_in, strerror(errno));
    if (settings->pins_out && save_file(settings->pins_out, &(Text){0}))
        return STATUS_FAILED;
    if (settings->pins_out)
        files_allow(files, settings->pins_out, ACCESS_WRITE);
    return 0;
}

int session_open(Link *link, const Settings *settings, const Strings *sources) {
    session_protect_sources(settings->json, sources);
    session_protect_sources(settings->bitmap, sources);
    session_protect_sources(settings->pins_out, sources);
    bool open = offer_files(&link->files, settings, sources) == 0 &&
                wire_open(&link->wire, &settings->target) && link_attach(link);
    return open ? 0 : STATUS_FAILED;
}

int session_send(Link *link, const Strings *commands) {
    int status = 0;
    for (size_t i = 0; i < commands->count && !status; i++)
        status = link_command(link, "%s", commands->items[i]);
    return status;
}

int session_send_each(Link *link, const char *command, const Strings *words) {
    int status = 0;
    Text word = {0};
    for (size_t i = 0; i < words->count && !status; i++) {
        text_clear(&word);
        text_add_word(&word, words->items[i]);
        status = link_command(link, "%s%s", command, word.bytes);
    }
    text_free(&word);
    return status;
}

int session_load(Link *link, const Settings *settings, const Strings *sources) {
    int status = session_send(link, &settings->setup);
    if (!status)
        status = session_send_each(link, "args", &settings->arguments);
    if (!status)
        status = session_send_each(link, "source", sources);
    return status || !sources->count ? status : link_command(link, "assemble");
}

static int divert(Link *link, Sink *sink, Text *text, const char *format, va_list arguments) {
    Sink usual = *sink;
    *sink = (Sink){.text = text};
    text_clear(text);
    int status = link_command_list(link, format, arguments);
    *sink = usual;
    return status;
}

int session_fetch(Link *link, Text *data, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int status = divert(link, &link->streams.data, data, format, arguments);
    va_end(arguments);
    return status;
}

int session_capture(Link *link, Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int status = divert(link, &link->streams.messages, text, format, arguments);
    va_end(arguments);
    if (status && !link->error)
        sink_write(&link->streams.messages, text->bytes, text->size);
    return status;
}

static int save_report(cJSON *report, const char *path, int status, bool failed) {
    if (failed)
        json_set(report, "status", json_text("failed"));
    else if (!*json_string(report, "status"))
        json_set(report, "status",
                 json_text(status == 0                       ? "assembled"
                           : status == STATUS_ASSEMBLY_ERROR ? "assembly_error"
                                                             : "failed"));
    if (strcmp(json_string(report, "status"), "exit") != 0)
        json_set(report, "exit_code", cJSON_CreateNumber(status));
    Text text = {0};
    json_print(&text, report);
    status = save_file(path, &text) ? STATUS_FAILED : status;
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

int session_close(Link *link, const Settings *settings, int status) {
    link_close(link);
    if (link->files.refused)
        complain("the program may not open %s, which is outside the allowed folders; see --allow",
                 link->files.refused);
    if (link->error)
        status = explain_loss(link);
    if (settings->json)
        status = save_report(link->streams.report, settings->json, status, link->error);
    cJSON_Delete(link->streams.report);
    files_free(&link->files);
    free(link);
    return status;
}

// `--json *.s` makes the first source the output.
void session_protect_sources(const char *output, const Strings *sources) {
    for (size_t i = 0; output && i < sources->count; i++)
        if (is_same_file(output, sources->items[i]))
            die("%s is one of the inputs, and will not be overwritten", output);
    if (output && is_source_name(output) && access(output, F_OK) == 0)
        die("%s is a source file, and will not be overwritten", output);
}
