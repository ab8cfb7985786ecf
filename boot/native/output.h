// Sends the firmware's standard output to its console. The build includes this header first in
// every source of the native port: on a board picolibc lets stdout be redefined, but POSIX has no
// way to. The firmware writes to no other stream.
#pragma once

#include <stdarg.h>
#include <stdio.h>

__attribute__((format(printf, 2, 3))) int output_fprintf(FILE *stream, const char *format, ...);
int output_vfprintf(FILE *stream, const char *format, va_list arguments);
size_t output_fwrite(const void *bytes, size_t size, size_t count, FILE *stream);
int output_fputs(const char *text, FILE *stream);
int output_fputc(int byte, FILE *stream);
int output_puts(const char *text);

// The C library may have these as macros of its own.
#undef stdout
#undef printf
#undef fprintf
#undef putchar
#undef putc

#define stdout ((FILE *)NULL)
#define printf(...) output_fprintf(stdout, __VA_ARGS__)
#define fprintf output_fprintf
#define vprintf(...) output_vfprintf(stdout, __VA_ARGS__)
#define vfprintf output_vfprintf
#define fwrite output_fwrite
#define fputs output_fputs
#define fputc output_fputc
#define putc output_fputc
#define putchar(byte) output_fputc(byte, stdout)
#define puts output_puts
#define fflush(stream) ((void)(stream))
