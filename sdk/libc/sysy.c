// The run-time library of SysY, the language of several compiler courses.
#include "sdk/libc/format.h"
#include "sdk/libc/scanner.h"

int getint(void) {
    Scanner in = {stdin, NULL, 0, INT32_MAX, 0};
    uint64_t value;
    __scan_decimal(&in, &value);
    return (int)value;
}

int getch(void) {
    return fgetc(stdin);
}

float getfloat(void) {
    float value = 0;
    scanf("%a", &value);
    return value;
}

int getarray(int *values) {
    int count = getint();
    for (int i = 0; i < count; i++)
        values[i] = getint();
    return count;
}

int getfarray(float *values) {
    int count = getint();
    for (int i = 0; i < count; i++)
        values[i] = getfloat();
    return count;
}

// Not through printf, which takes five times as long and is 6 KiB.
void putint(int value) {
    char text[11], *end = text + sizeof text, *first = end;
    for (uint32_t rest = value < 0 ? -(uint32_t)value : (uint32_t)value; rest || first == end;
         rest /= 10)
        *--first = '0' + rest % 10;
    if (value < 0)
        *--first = '-';
    __stream_write(stdout, first, end - first);
}

void putch(int character) {
    fputc(character, stdout);
}

void putfloat(float value) {
    printf("%a", value);
}

void putarray(int count, const int *values) {
    putint(count);
    putch(':');
    for (int i = 0; i < count; i++) {
        putch(' ');
        putint(values[i]);
    }
    putch('\n');
}

void putfarray(int count, const float *values) {
    printf("%d:", count);
    for (int i = 0; i < count; i++)
        printf(" %a", values[i]);
    putch('\n');
}

int putf(const char *format, ...) {
    RETURN_WITH_ARGUMENTS(vprintf(format, arguments));
}

static uint64_t timer_started;

void starttime(void) {
    timer_started = __microseconds();
}
ALIAS(_sysy_starttime, starttime);

void stoptime(void) {
    uint64_t elapsed = __microseconds() - timer_started;
    uint32_t seconds = elapsed / 1000000;
    fprintf(stderr, "Timer: %uH-%uM-%uS-%uus\n", seconds / 3600, seconds / 60 % 60, seconds % 60,
            (uint32_t)(elapsed % 1000000));
}
ALIAS(_sysy_stoptime, stoptime);
