// What glibc's headers call under _FORTIFY_SOURCE, which Ubuntu's compilers set by default. Each
// is given the room in its destination, and aborts rather than overflow it.
#include "sdk/libc/format.h"
#include "sdk/libc/stream.h"

#include <string.h>

static void check(size_t size, size_t room) {
    if (size > room)
        __die("buffer overflow detected\n");
}

int __printf_chk(int level, const char *format, ...) {
    (void)level;
    RETURN_WITH_ARGUMENTS(vfprintf(stdout, format, arguments));
}

int __fprintf_chk(FILE *stream, int level, const char *format, ...) {
    (void)level;
    RETURN_WITH_ARGUMENTS(vfprintf(stream, format, arguments));
}

static int checked_length(int length, size_t room) {
    check(length + 1u, room);
    return length;
}

int __sprintf_chk(char *text, int level, size_t room, const char *format, ...) {
    (void)level;
    RETURN_WITH_ARGUMENTS(checked_length(vsnprintf(text, room, format, arguments), room));
}

int __snprintf_chk(char *text, size_t size, int level, size_t room, const char *format, ...) {
    (void)level;
    check(size, room);
    RETURN_WITH_ARGUMENTS(vsnprintf(text, size, format, arguments));
}

void *__memmove_chk(void *to, const void *from, size_t size, size_t room) {
    check(size, room);
    return memmove(to, from, size);
}
ALIAS(__memcpy_chk, __memmove_chk);

void *__memset_chk(void *to, int value, size_t size, size_t room) {
    check(size, room);
    return memset(to, value, size);
}

// Gives the end of the copy.
char *__stpcpy_chk(char *to, const char *from, size_t room) {
    size_t length = strlen(from);
    return (char *)__memmove_chk(to, from, length + 1, room) + length;
}

char *__strcpy_chk(char *to, const char *from, size_t room) {
    __stpcpy_chk(to, from, room);
    return to;
}

char *__strcat_chk(char *to, const char *from, size_t room) {
    size_t used = strnlen(to, room);
    __stpcpy_chk(to + used, from, room - used);
    return to;
}

char *__strncpy_chk(char *to, const char *from, size_t size, size_t room) {
    check(size, room);
    return strncpy(to, from, size);
}
