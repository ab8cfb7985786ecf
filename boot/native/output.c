// The firmware's standard output on the native port; see output.h.
#include "boot/native/output.h"

#include "kernel/console.h"

#include <string.h>

size_t output_fwrite(const void *bytes, size_t size, size_t count, FILE *stream) {
    (void)stream;
    for (size_t i = 0; i < size * count; i++)
        console_put(((const char *)bytes)[i]);
    return count;
}

int output_fputc(int byte, FILE *stream) {
    (void)stream;
    console_put((char)byte);
    return (unsigned char)byte;
}

int output_fputs(const char *text, FILE *stream) {
    output_fwrite(text, 1, strlen(text), stream);
    return 0;
}

int output_puts(const char *text) {
    output_fputs(text, stdout);
    return output_fputc('\n', stdout);
}

// The text is measured first. The longest is a line of source, which the stack has room for.
int output_vfprintf(FILE *stream, const char *format, va_list arguments) {
    va_list measured;
    va_copy(measured, arguments);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    if (length <= 0)
        return length;
    char text[length + 1];
    vsnprintf(text, sizeof text, format, arguments);
    return (int)output_fwrite(text, 1, (size_t)length, stream);
}

int output_fprintf(FILE *stream, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = output_vfprintf(stream, format, arguments);
    va_end(arguments);
    return length;
}
