// The names of registers, rounding modes and CSRs.
#include "apps/isa/isa.h"

#include "kernel/lib/bytes.h"

#include <string.h>
#include <strings.h>

const char isa_register_names[REG_COUNT][5] = {
    "zero", "ra",  "sp",  "gp",  "tp",  "t0",  "t1",   "t2",   "s0",  "s1",  "a0",   "a1",  "a2",
    "a3",   "a4",  "a5",  "a6",  "a7",  "s2",  "s3",   "s4",   "s5",  "s6",  "s7",   "s8",  "s9",
    "s10",  "s11", "t3",  "t4",  "t5",  "t6",  "ft0",  "ft1",  "ft2", "ft3", "ft4",  "ft5", "ft6",
    "ft7",  "fs0", "fs1", "fa0", "fa1", "fa2", "fa3",  "fa4",  "fa5", "fa6", "fa7",  "fs2", "fs3",
    "fs4",  "fs5", "fs6", "fs7", "fs8", "fs9", "fs10", "fs11", "ft8", "ft9", "ft10", "ft11"};

const char *const isa_rounding_names[8] = {"rne", "rtz", "rdn", "rup", "rmm", NULL, NULL, "dyn"};

// One or two digits with no leading zero, or -1.
static int register_number(const char *digits, size_t length) {
    unsigned first = (unsigned)(digits[0] - '0');
    if (length == 1)
        return first < 10 ? (int)first : -1;
    if (length != 2 || first - 1 > 2 || (unsigned)(digits[1] - '0') > 9)
        return -1;
    return (int)first * 10 + digits[1] - '0';
}

// The assembler asks about nearly every operand, so names are worked out and not searched for.
static int numbered_register(char family, int number, bool floating) {
    int low_temporaries = floating ? 8 : 3;
    switch (family) {
    case 'a': return number < 8 ? REG_A0 + number : -1;
    case 's': return number < 2 ? REG_S0 + number : number < 12 ? 16 + number : -1;
    case 't':
        if (number < low_temporaries)
            return floating ? number : REG_T0 + number;
        return number < low_temporaries + 4 ? 28 + number - low_temporaries : -1;
    default: return number < 32 && family == (floating ? 'f' : 'x') ? number : -1;
    }
}

static char lower(char letter) {
    return (char)(letter >= 'A' ? letter | 0x20 : letter);
}

static bool is_named(const char *name, size_t length, const char *candidate) {
    size_t same = 0;
    while (same < length && lower(name[same]) == candidate[same])
        same++;
    return same == length && !candidate[length];
}

static int special_register(const char *name, size_t length) {
    if (length == 4)
        return lower(name[0]) == 'z' && is_named(name, length, "zero") ? REG_ZERO : -1;
    if (length != 2)
        return -1;
    for (int index = REG_RA; index <= REG_TP; index++)
        if (lower(name[0]) == isa_register_names[index][0] &&
            lower(name[1]) == isa_register_names[index][1])
            return index;
    return lower(name[0]) == 'f' && lower(name[1]) == 'p' ? REG_S0 : -1;
}

int isa_find_register(const char *name, size_t length) {
    if (length < 2 || length > 4)
        return -1;
    bool floating = lower(name[0]) == 'f';
    size_t family = floating && length > 2 && name[1] > '9' && lower(name[1]) != 'f' ? 1 : 0;
    int number = register_number(name + family + 1, length - family - 1);
    if (number < 0)
        return special_register(name, length);
    int index = numbered_register(lower(name[family]), number, floating);
    return floating && index >= 0 ? REG_F0 + index : index;
}

static const struct {
    uint16_t number;
    char name[14];
} csrs[] = {
    {0x000, "ustatus"},   {0x001, "fflags"},        {0x002, "frm"},        {0x003, "fcsr"},
    {0x004, "uie"},       {0x005, "utvec"},         {0x040, "uscratch"},   {0x041, "uepc"},
    {0x042, "ucause"},    {0x043, "utval"},         {0x044, "uip"},        {0x100, "sstatus"},
    {0x104, "sie"},       {0x105, "stvec"},         {0x106, "scounteren"}, {0x140, "sscratch"},
    {0x141, "sepc"},      {0x142, "scause"},        {0x143, "stval"},      {0x144, "sip"},
    {0x180, "satp"},      {0x300, "mstatus"},       {0x301, "misa"},       {0x302, "medeleg"},
    {0x303, "mideleg"},   {0x304, "mie"},           {0x305, "mtvec"},      {0x306, "mcounteren"},
    {0x310, "mstatush"},  {0x320, "mcountinhibit"}, {0x340, "mscratch"},   {0x341, "mepc"},
    {0x342, "mcause"},    {0x343, "mtval"},         {0x344, "mip"},        {0x3a0, "pmpcfg0"},
    {0x3b0, "pmpaddr0"},  {0xb00, "mcycle"},        {0xb02, "minstret"},   {0xb80, "mcycleh"},
    {0xb82, "minstreth"}, {0xc00, "cycle"},         {0xc01, "time"},       {0xc02, "instret"},
    {0xc80, "cycleh"},    {0xc81, "timeh"},         {0xc82, "instreth"},   {0xf11, "mvendorid"},
    {0xf12, "marchid"},   {0xf13, "mimpid"},        {0xf14, "mhartid"},    {0x102, "sedeleg"},
    {0x103, "sideleg"},   {0x30a, "menvcfg"},       {0x7a0, "tselect"},    {0x7b0, "dcsr"},
    {0x7b1, "dpc"},       {0xf15, "mconfigptr"},
};

// Numbered sets. Each counter has a high word too, whose name ends in h.
enum { FIRST_COUNTER = 0xb00, HIGH_WORD = 0x80 };

// clang-format off
static const struct {
    char stem[12];
    uint16_t base;
    uint8_t first, last;
} csr_sets[] = {
    {"mhpmevent", 0x320, 3, 31},   {"pmpcfg", 0x3a0, 0, 3},  {"pmpaddr", 0x3b0, 0, 15},
    {"tdata", 0x7a0, 1, 3},        {"dscratch", 0x7b2, 0, 1},
    {"mhpmcounter", 0xb00, 3, 31}, {"hpmcounter", 0xc00, 3, 31},
};
// clang-format on

static int find_in_set(const char *name, size_t length) {
    for (size_t i = 0; i < COUNT_OF(csr_sets); i++) {
        size_t stem = strlen(csr_sets[i].stem);
        if (length <= stem || strncasecmp(name, csr_sets[i].stem, stem) != 0)
            continue;
        bool is_high = csr_sets[i].base >= FIRST_COUNTER && lower(name[length - 1]) == 'h';
        int index = register_number(name + stem, length - stem - (is_high ? 1 : 0));
        if (index >= csr_sets[i].first && index <= csr_sets[i].last)
            return csr_sets[i].base + index + (is_high ? HIGH_WORD : 0);
    }
    return -1;
}

int isa_find_csr(const char *name, size_t length) {
    for (size_t i = 0; i < COUNT_OF(csrs); i++)
        if (is_named(name, length, csrs[i].name))
            return csrs[i].number;
    return find_in_set(name, length);
}

const char *isa_csr_name(uint32_t number) {
    for (size_t i = 0; i < COUNT_OF(csrs); i++)
        if (csrs[i].number == number)
            return csrs[i].name;
    return NULL;
}
