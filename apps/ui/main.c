// The firmware's entry, and picolibc's standard output.
#include "apps/ui/prompt/prompt.h"
#include "kernel/console.h"

#include <stdio.h>

static int put(char byte, FILE *stream) {
    (void)stream;
    console_put(byte);
    return (unsigned char)byte;
}

static FILE console = FDEV_SETUP_STREAM(put, NULL, NULL, _FDEV_SETUP_WRITE);
FILE *const stdout = &console;

int main(void) {
    shell_main();
}
