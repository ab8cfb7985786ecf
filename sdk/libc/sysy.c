// The run-time library of SysY, the language of several compiler courses.
#include "sdk/libc/format.h"
#include "sdk/libc/scanner.h"

int getint(void) {
    Scanner in = {stdin, NULL, 0, INT32_MAX, 0};
    __scanner_skip_spaces(&in);
    bool negative = __scanner_sign(&in);
    uint32_t value = 0;
    for (int digit; (digit = __scanner_digit(&in, 10)) >= 0;)
        value = value * 10 + digit;
    return negative ? -value : value;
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

void putint(int value) {
    printf("%d", value);
}

void putch(int character) {
    fputc(character, stdout);
}

void putfloat(float value) {
    printf("%a", value);
}

void putarray(int count, const int *values) {
    printf("%d:", count);
    for (int i = 0; i < count; i++)
        printf(" %d", values[i]);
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
