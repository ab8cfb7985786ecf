// Diagnostics and results, for the user and, in a form that it need not parse, for the host.
#include "apps/ui/shell.h"
#include "kernel/console.h"
#include "kernel/lib/bytes.h"
#include "kernel/limits.h"
#include "kernel/link.h"

#include <stdarg.h>
#include <string.h>

static void send_diagnostic(const Diagnostic *diagnostic) {
    const char *file = diagnostic->file ? diagnostic->file : "";
    uint8_t head[LIMIT_DIAGNOSTIC_PLACE_BYTES];
    put_le32(head, diagnostic->line);
    put_le32(head + 4, diagnostic->column);
    int size = snprintf((char *)head + 8, sizeof head - 8, "%.*s%c%s", (int)sizeof head - 20, file,
                        '\0', diagnostic_severity_name(diagnostic->severity));
    console_end_message();
    link_send(FRAME_DIAGNOSTIC, head, 8 + (size_t)size + 1, diagnostic->message,
              strlen(diagnostic->message) + 1);
}

void shell_diagnose(const Diagnostic *diagnostic) {
    console_fresh_line();
    diagnostic_print(stdout, diagnostic);
    if (link_attached())
        send_diagnostic(diagnostic);
}

void shell_value(const char *name, const char *format, ...) {
    if (!link_attached())
        return;
    char value[LIMIT_VALUE_BYTES] = "=";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value + 1, sizeof value - 1, format, arguments);
    va_end(arguments);
    console_end_message();
    link_send(FRAME_VALUE, name, strlen(name), value, strlen(value));
}

void shell_data(const void *bytes, size_t size) {
    console_end_message();
    link_stream(FRAME_DATA, bytes, size);
}
