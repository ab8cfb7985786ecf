// The names of CSRs, which in upper case are constants.
#include "apps/asm/dialects/jim/jim.h"
#include "kernel/lib/bytes.h"

// Those that the machine lacks, and apps/isa does not name. A set's names end in first to last.
// clang-format off
static const struct {
    char stem[12];
    uint16_t base;
    uint8_t first, last;
} absent[] = {
    {"SEDELEG", 0x102, 0, 0},      {"SIDELEG", 0x103, 0, 0}, {"SAT", 0x180, 0, 0},
    {"MHPMEVENT", 0x320, 3, 31},   {"PMPCFG", 0x3a0, 0, 3},  {"PMPADDR", 0x3b0, 0, 15},
    {"TSELECT", 0x7a0, 0, 0},      {"TDATA", 0x7a0, 1, 3},   {"DCSR", 0x7b0, 0, 0},
    {"DPC", 0x7b1, 0, 0},          {"DSCRATCH", 0x7b2, 0, 1},
    {"MHPMCOUNTER", 0xb00, 3, 31}, {"HPMCOUNTER", 0xc00, 3, 31},
};
// clang-format on

enum { FIRST_COUNTER = 0xb00, HIGH_WORD = 0x80 };

static int find_absent(Span name) {
    for (size_t i = 0; i < COUNT_OF(absent); i++) {
        size_t length = strlen(absent[i].stem);
        if (name.length < length || memcmp(name.start, absent[i].stem, length) != 0)
            continue;
        bool is_high = absent[i].base >= FIRST_COUNTER && span_end(name)[-1] == 'H';
        Span digits = {name.start + length, name.length - length - is_high};
        uint64_t index = 0;
        if (absent[i].last ? span_digits(digits, 10, &index) && index >= absent[i].first &&
                                 index <= absent[i].last
                           : !digits.length)
            return absent[i].base + (int)index + HIGH_WORD * is_high;
    }
    return -1;
}

int jim_find_csr(Span name) {
    for (uint32_t i = 0; i < name.length; i++)
        if (!char_is(name.start[i], CHAR_CAPITAL | CHAR_DIGIT))
            return -1;
    int number = isa_find_csr(name.start, name.length);
    return number >= 0 ? number : find_absent(name);
}
