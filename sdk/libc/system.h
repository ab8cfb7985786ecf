// The library's view of the machine: system calls, as RARS or Linux numbers them.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// 0 for the small board, whose printf and scanf lack the rare conversions.
#ifndef IS_FULL
#define IS_FULL 1
#endif

// Another name for a function of the same file.
#define ALIAS(name, original)                                                                      \
    __asm__(".globl " #name "\n.type " #name ", @function\n.set " #name ", " #original)

enum {
    CALL_CLOSE = 57,
    CALL_SEEK = 62,
    CALL_READ = 63,
    CALL_WRITE = 64,
    CALL_EXIT = 93,
    CALL_BRK = 214,
    RARS_TIME = 30,
    RARS_SLEEP = 32,
    RARS_OPEN = 1024,
    LINUX_UNLINKAT = 35,
    LINUX_OPENAT = 56,
    LINUX_RENAMEAT2 = 276,
    LINUX_CLOCK_GETTIME = 403,
    LINUX_CLOCK_NANOSLEEP = 407,
};

static inline intptr_t system_call(int number, intptr_t first, intptr_t second, intptr_t third) {
    register intptr_t a0 __asm__("a0") = first, a1 __asm__("a1") = second;
    register intptr_t a2 __asm__("a2") = third, a7 __asm__("a7") = number;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
    return a0;
}

// Opens a file for fopen's mode. Gives a descriptor, or sets errno and gives -1.
int __open_mode(const char *path, const char *mode);
long __seek(int descriptor, long offset, int whence);
uint64_t __microseconds(void); // since 1970
