// A program's start and end: constructors, destructors, atexit, and the ways to abort.
#include "sdk/libc/stream.h"

#include <string.h>

enum { ABORTED = 134, MOST_HANDLERS = 1024, MOST_QUICK_HANDLERS = 32 };

typedef void Function(void);

// The assembler's link step supplies these.
extern Function *const __init_array_start[], *const __init_array_end[];
extern Function *const __fini_array_start[], *const __fini_array_end[];
int main(int count, char **arguments, char **environment);

static struct Handler {
    void (*function)(void *);
    void *argument;
} handlers[MOST_HANDLERS];
static int handler_count;

// Set by atexit, so that a program without handlers does not link their table.
static Function *volatile before_exit;

static void run_handlers(void) {
    while (handler_count > 0) {
        handler_count--;
        handlers[handler_count].function(handlers[handler_count].argument);
    }
}

// C++ passes its address as `module`.
const char __dso_handle = 0;

int __cxa_atexit(void (*function)(void *), void *argument, void *module) {
    (void)module;
    if (handler_count == MOST_HANDLERS)
        return -1;
    handlers[handler_count++] = (struct Handler){function, argument};
    before_exit = run_handlers;
    return 0;
}

int atexit(Function *function) {
    return __cxa_atexit((void (*)(void *))function, NULL, NULL);
}

_Noreturn void _exit(int status) {
    for (;;)
        system_call(CALL_EXIT, status, 0, 0);
}
ALIAS(_Exit, _exit);

static Function *quick_handlers[MOST_QUICK_HANDLERS];
static int quick_handler_count;

int at_quick_exit(Function *function) {
    if (quick_handler_count == MOST_QUICK_HANDLERS)
        return -1;
    quick_handlers[quick_handler_count++] = function;
    return 0;
}

_Noreturn void quick_exit(int status) {
    while (quick_handler_count > 0)
        quick_handlers[--quick_handler_count]();
    _exit(status);
}

_Noreturn void exit(int status) {
    static int finished; // a destructor may call exit
    if (before_exit)
        before_exit();
    while (finished < __fini_array_end - __fini_array_start)
        __fini_array_end[-++finished]();
    _exit(status);
}

void __libc_init_array(void) {
    for (int i = 0; i < __init_array_end - __init_array_start; i++)
        __init_array_start[i]();
}

// The entry point of a program that starts at main and has something to run before or after it.
_Noreturn void __start_main(int count, char **arguments) {
    __libc_init_array();
    __typeof__(main) *volatile far_main = main; // it may be out of a jal's reach
    exit(far_main(count, arguments, (char *[]){NULL}));
}

_Noreturn void abort(void) {
    _exit(ABORTED);
}

void __die(const char *message) {
    system_call(CALL_WRITE, 2, (intptr_t)message, strlen(message));
    abort();
}

_Noreturn void __assert_func(const char *file, int line, const char *function, const char *test) {
    (void)function;
    fprintf(stderr, "%s:%d: assertion failed: %s\n", file, line, test);
    abort();
}

_Noreturn void __assert_fail(const char *test, const char *file, int line, const char *function) {
    __assert_func(file, line, function, test);
}

// Its zero byte stops a string copy from writing the guard back unchanged.
const uint32_t __stack_chk_guard = 0x5ac3e900;

_Noreturn void __stack_chk_fail(void) {
    __die("stack smashing detected: a function wrote past the end of a local array\n");
}
