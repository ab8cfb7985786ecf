// Opening, closing and positioning streams.
#include "sdk/libc/stream.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { FROM_START, FROM_HERE };
enum { MOST_FILES = 64, FIRST_LINE_BYTES = 120 };

// Not from malloc, so that an open file is never reported as a leak.
static FILE files[MOST_FILES];

static FILE *attach(FILE *stream, int descriptor) {
    if (descriptor < 0)
        return NULL;
    *stream = (FILE){0, STREAM_OPEN, descriptor};
    return stream;
}

static FILE *unused_file(void) {
    for (FILE *stream = files; stream < files + MOST_FILES; stream++)
        if (!stream->flags)
            return stream;
    errno = EMFILE;
    return NULL;
}

FILE *fopen(const char *path, const char *mode) {
    FILE *stream = unused_file();
    return stream ? attach(stream, __open_mode(path, mode)) : NULL;
}
ALIAS(fopen64, fopen);

int fclose(FILE *stream) {
    bool failed = stream->flags & STREAM_FAILED;
    if (stream->descriptor > 2)
        system_call(CALL_CLOSE, stream->descriptor, 0, 0);
    *stream = (FILE){.descriptor = UINT8_MAX};
    return failed ? EOF : 0;
}

FILE *freopen(const char *path, const char *mode, FILE *stream) {
    if (!path)
        return stream;
    fclose(stream);
    return attach(stream, __open_mode(path, mode));
}
ALIAS(freopen64, freopen);

int fileno(FILE *stream) {
    return stream->descriptor;
}

int fseek(FILE *stream, long offset, int whence) {
    if (whence == FROM_HERE && stream->unread)
        offset--;
    if (__seek(stream->descriptor, offset, whence) < 0)
        return -1;
    stream->unread = 0;
    stream->flags &= ~STREAM_ENDED;
    return 0;
}

long ftell(FILE *stream) {
    long position = __seek(stream->descriptor, 0, FROM_HERE);
    return position > 0 && stream->unread ? position - 1 : position;
}

void rewind(FILE *stream) {
    fseek(stream, 0, FROM_START);
    stream->flags &= ~STREAM_FAILED;
}

// Every C library's fpos_t has room for a long.
int fgetpos(FILE *stream, long *position) {
    *position = ftell(stream);
    return *position < 0 ? -1 : 0;
}

int fsetpos(FILE *stream, const long *position) {
    return fseek(stream, *position, FROM_START);
}

// Buffering changes nothing that a program can see, so a request for it is granted and ignored.
int setvbuf(FILE *stream, char *buffer, int mode, size_t size) {
    (void)stream, (void)buffer, (void)mode, (void)size;
    return 0;
}
ALIAS(setbuf, setvbuf);

// A guest has no folder for temporary files, so these fail as C allows.
FILE *tmpfile(void) {
    errno = ENOSYS;
    return NULL;
}
ALIAS(tmpfile64, tmpfile);
ALIAS(tmpnam, tmpfile);

void perror(const char *prefix) {
    const char *reason = strerror(errno);
    if (prefix && *prefix) {
        fputs(prefix, stderr);
        fputs(": ", stderr);
    }
    fputs(reason, stderr);
    fputc('\n', stderr);
}

int getdelim(char **line, size_t *capacity, int delimiter, FILE *stream) {
    size_t length = 0;
    for (int character = EOF; character != delimiter && (character = fgetc(stream)) != EOF;) {
        if (!*line || length + 2 > *capacity) {
            char *larger = realloc(*line, 2 * length + FIRST_LINE_BYTES);
            if (!larger)
                return -1;
            *line = larger;
            *capacity = 2 * length + FIRST_LINE_BYTES;
        }
        (*line)[length++] = character;
        (*line)[length] = '\0';
    }
    return length ? (int)length : -1;
}

int getline(char **line, size_t *capacity, FILE *stream) {
    return getdelim(line, capacity, '\n', stream);
}
