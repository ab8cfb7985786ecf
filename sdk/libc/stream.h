// The library's FILE, and the parts of <stdio.h> that its files share. Streams have no buffers: a
// call has written everything when it returns, so output mixes rightly with a program's own system
// calls and survives a crash. The machine buffers files itself.
#pragma once

#include "sdk/libc/system.h"

#include <stdarg.h>
#include <stddef.h>

enum { EOF = -1 };
enum { STREAM_OPEN = 1, STREAM_FAILED = 4, STREAM_ENDED = 8 };

typedef struct FILE {
    int unread;    // what ungetc gave back, plus one; or 0
    uint8_t flags; // picolibc's feof and ferror are macros that read this byte and these bits
    uint8_t descriptor;
} FILE;

extern FILE *const stdin, *const stdout, *const stderr;

int fgetc(FILE *stream);
int ungetc(int character, FILE *stream);
int fputc(int character, FILE *stream);
int fputs(const char *text, FILE *stream);
int printf(const char *format, ...);
int fprintf(FILE *stream, const char *format, ...);
int vprintf(const char *format, va_list arguments);
int vfprintf(FILE *stream, const char *format, va_list arguments);
int vsnprintf(char *text, size_t size, const char *format, va_list arguments);
int scanf(const char *format, ...);

// Gives at least one byte, or 0 at the end or on a failure. It passes over `unread`.
static inline size_t stream_read(FILE *stream, unsigned char *bytes, size_t size) {
    int count = system_call(CALL_READ, stream->descriptor, (intptr_t)bytes, size);
    if (count > 0)
        return count;
    stream->flags |= count ? STREAM_FAILED : STREAM_ENDED;
    return 0;
}

// Gives how many bytes were written.
size_t __stream_write(FILE *stream, const void *bytes, size_t size);

// Writes a message to standard error, and aborts.
_Noreturn void __die(const char *message);
