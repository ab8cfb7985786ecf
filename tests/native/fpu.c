// The soft float alone, for test_fpu.py. Each case is also compared with the host's own unit.
//   fpu execute   the cases of tests/data/fpu/driver.s, with the results in hexadecimal
//   fpu format    lines of "s HEX" or "d HEX", as text
//   fpu parse     lines of text, as the bits of a single and a double, or "invalid"
#include "apps/vm/fpu.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Stands in for the whole machine. No case has a reserved rounding mode.
bool guest_raise(Guest *guest, Cause cause, uint32_t value, const char *detail) {
    (void)guest, (void)cause, (void)value, (void)detail;
    abort();
}

static void check_host_path(const Guest *before, uint32_t word, uint8_t flags) {
    static Guest soft, host;
    soft = host = *before;
    soft.csr.fflags = host.csr.fflags = flags;
    fpu_execute_soft(&soft, word);
    fpu_execute_on_host(&host, word);
    if (soft.f[REG_A0] != host.f[REG_A0] || soft.x[REG_A0] != host.x[REG_A0] ||
        soft.csr.fflags != host.csr.fflags) {
        fprintf(stderr, "the host's unit differs on %08x\n", word);
        abort();
    }
}

static void execute(void) {
    static Guest guest;
    struct {
        uint32_t word, frm;
        uint64_t operands[3];
    } next;
    while (fread(&next, sizeof next, 1, stdin)) {
        memcpy(&guest.f[REG_A1], next.operands, sizeof next.operands);
        guest.x[REG_A1] = (uint32_t)next.operands[0];
        guest.f[REG_A0] = guest.x[REG_A0] = guest.csr.fflags = 0;
        guest.csr.frm = next.frm & 7;
        check_host_path(&guest, next.word, 0);
        check_host_path(&guest, next.word, 1); // inexact is set already
        fpu_execute_soft(&guest, next.word);
        printf("%" PRIx64 " %x %x\n", guest.f[REG_A0], guest.x[REG_A0], guest.csr.fflags);
    }
}

static void format(const char *line) {
    char text[FPU_TEXT_SIZE];
    uint64_t bits = strtoull(line + 1, NULL, 16);
    size_t length =
        *line == 's' ? fpu_format_single(text, (uint32_t)bits) : fpu_format_double(text, bits);
    printf("%.*s\n", (int)length, text);
}

static void parse(const char *line) {
    uint32_t single;
    uint64_t wide;
    size_t length = strcspn(line, "\n");
    if (fpu_parse_single(line, length, &single) && fpu_parse_double(line, length, &wide))
        printf("%x %" PRIx64 "\n", single, wide);
    else
        puts("invalid");
}

int main(int argc, char **argv) {
    if (argc != 2)
        return 2;
    if (!strcmp(argv[1], "execute"))
        execute();
    for (char line[4096]; fgets(line, sizeof line, stdin);)
        (strcmp(argv[1], "format") ? parse : format)(line);
    return 0;
}
