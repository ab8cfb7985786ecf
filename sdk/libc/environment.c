// What a hosted C program may ask of its surroundings. A guest has one locale, no environment
// variables and no shell, and gets only the signals that it raises itself.
#include "sdk/libc/system.h"

#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <stddef.h>
#include <string.h>

enum { SIGNALS = 32 };

typedef void SignalHandler(int);
#define IGNORE_SIGNAL ((SignalHandler *)1)
#define NO_SUCH_SIGNAL ((SignalHandler *)-1)

_Noreturn void _exit(int status);

static SignalHandler *signal_handlers[SIGNALS];

SignalHandler *signal(int number, SignalHandler *handler) {
    if (number <= 0 || number >= SIGNALS)
        return NO_SUCH_SIGNAL;
    SignalHandler *previous = signal_handlers[number];
    signal_handlers[number] = handler;
    return previous;
}
ALIAS(__sysv_signal, signal);

int raise(int number) {
    if (number <= 0 || number >= SIGNALS)
        return -1;
    if (!signal_handlers[number])
        _exit(128 + number);
    if (signal_handlers[number] != IGNORE_SIGNAL)
        signal_handlers[number](number);
    return 0;
}

char *getenv(const char *name) {
    (void)name;
    return NULL;
}

int system(const char *command) {
    errno = ENOSYS;
    return command ? -1 : 0;
}

char *setlocale(int category, const char *name) {
    (void)category;
    return !name || !*name || !strcmp(name, "C") || !strcmp(name, "POSIX") ? "C" : NULL;
}

struct lconv *localeconv(void) {
    enum { NONE = CHAR_MAX };
    static const struct lconv plain = {".",  "",   "",   "",   "",   "",   "",   "",
                                       "",   "",   NONE, NONE, NONE, NONE, NONE, NONE,
                                       NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE};
    return (struct lconv *)&plain;
}

// In the "C" locale each byte is one character, whose wide form has the same value.

size_t __locale_mb_cur_max(void) {
    return 1;
}

int mbtowc(wchar_t *wide, const char *text, size_t size) {
    if (!text || !size)
        return text ? -1 : 0;
    if (wide)
        *wide = (unsigned char)*text;
    return *text != '\0';
}

int mblen(const char *text, size_t size) {
    return mbtowc(NULL, text, size);
}

int wctomb(char *text, wchar_t wide) {
    if (!text || (uint32_t)wide > UCHAR_MAX)
        return text ? -1 : 0;
    *text = (char)wide;
    return 1;
}

size_t mbstowcs(wchar_t *wide, const char *text, size_t size) {
    size_t count = 0;
    while ((!wide || count < size) && mbtowc(wide ? wide + count : NULL, text + count, 1))
        count++;
    return count;
}

size_t wcstombs(char *text, const wchar_t *wide, size_t size) {
    size_t count = 0;
    for (char ignored; !text || count < size; count++) {
        if (wctomb(text ? text + count : &ignored, wide[count]) < 0)
            return (size_t)-1;
        if (!wide[count])
            break;
    }
    return count;
}
