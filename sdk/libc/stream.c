// The standard streams, and reading and writing characters, lines and blocks.
#include "sdk/libc/stream.h"

#include <string.h>

static FILE standard[] = {{0, STREAM_OPEN, 0}, {0, STREAM_OPEN, 1}, {0, STREAM_OPEN, 2}};
FILE *const stdin = &standard[0], *const stdout = &standard[1], *const stderr = &standard[2];

// Newlib's headers reach the streams through this.
static struct NewlibState {
    int error;
    FILE *streams[3];
} newlib_state = {0, {&standard[0], &standard[1], &standard[2]}};
struct NewlibState *const _impure_ptr = &newlib_state;

size_t __stream_write(FILE *stream, const void *bytes, size_t size) {
    size_t done = 0;
    while (done < size) {
        int count =
            system_call(CALL_WRITE, stream->descriptor, (intptr_t)bytes + done, size - done);
        if (count <= 0) {
            stream->flags |= STREAM_FAILED;
            break;
        }
        done += count;
    }
    return done;
}

int fputc(int character, FILE *stream) {
    unsigned char byte = character;
    return __stream_write(stream, &byte, 1) ? byte : EOF;
}
ALIAS(putc, fputc);
ALIAS(_IO_putc, fputc);

int putchar(int character) {
    return fputc(character, stdout);
}

int fputs(const char *text, FILE *stream) {
    size_t length = strlen(text);
    return __stream_write(stream, text, length) == length ? 1 : EOF;
}

int puts(const char *text) {
    return fputs(text, stdout) == EOF ? EOF : fputc('\n', stdout);
}

size_t fwrite(const void *items, size_t size, size_t count, FILE *stream) {
    return size ? __stream_write(stream, items, size * count) / size : 0;
}

int fflush(FILE *stream) {
    (void)stream;
    return 0;
}

// Gives at least one byte, or 0 at the end or on a failure.
static inline size_t read_some(FILE *stream, unsigned char *bytes, size_t size) {
    if (stream->unread) {
        *bytes = stream->unread - 1;
        stream->unread = 0;
        return 1;
    }
    return stream_read(stream, bytes, size);
}

int fgetc(FILE *stream) {
    unsigned char byte = 0;
    return read_some(stream, &byte, 1) ? byte : EOF;
}
ALIAS(getc, fgetc);
ALIAS(_IO_getc, fgetc);

int getchar(void) {
    return fgetc(stdin);
}

int ungetc(int character, FILE *stream) {
    if (character == EOF || stream->unread)
        return EOF;
    stream->unread = (unsigned char)character + 1;
    stream->flags &= ~STREAM_ENDED;
    return (unsigned char)character;
}

char *fgets(char *line, int size, FILE *stream) {
    int length = 0, character = 0;
    while (length + 1 < size && character != '\n' && (character = fgetc(stream)) != EOF)
        line[length++] = character;
    if (size <= 0 || (character == EOF && !length))
        return NULL;
    line[length] = '\0';
    return line;
}

char *gets(char *line) {
    int length = 0, character;
    while ((character = getchar()) != EOF && character != '\n')
        line[length++] = character;
    line[length] = '\0';
    return character == EOF && !length ? NULL : line;
}

size_t fread(void *items, size_t size, size_t count, FILE *stream) {
    size_t total = size * count, done = 0, part = 1;
    for (; part && done < total; done += part)
        part = read_some(stream, (unsigned char *)items + done, total - done);
    return size ? done / size : 0;
}

int feof(FILE *stream) {
    return (stream->flags & STREAM_ENDED) != 0;
}

int ferror(FILE *stream) {
    return (stream->flags & STREAM_FAILED) != 0;
}

void clearerr(FILE *stream) {
    stream->flags &= ~(STREAM_ENDED | STREAM_FAILED);
}
