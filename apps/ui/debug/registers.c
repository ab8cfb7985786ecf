// The regs and print commands.
#include "apps/ui/debug/arguments.h"
#include "apps/ui/debug/show.h"
#include "apps/ui/shell.h"
#include "apps/vm/trap.h"

#include <ctype.h>
#include <string.h>

enum { CSR_COUNT = 4096 };

static void print_integer(const Guest *guest, unsigned reg) {
    const Terms *terms = terms_of(guest->program);
    if (terms->native)
        printf("x%-3u", reg);
    printf("%-4s 0x%0*x %11d", terms->register_names[reg], terms_digits(terms),
           terms_unsigned(terms, guest->x[reg]), terms_signed(terms, guest->x[reg]));
}

static void print_float(const Guest *guest, unsigned reg) {
    uint64_t bits = register_bits(guest, reg);
    printf("f%-3u%-4s 0x%016llx %s", reg - REG_F0, isa_register_names[reg],
           (unsigned long long)bits, register_text(guest->program, reg, bits).text);
}

static void print_pc(const Guest *guest) {
    printf("%*s   %s\n", terms_of(guest->program)->native ? 6 : 2, "pc",
           address_text(guest->program, guest->pc).text);
}

static bool print_csr(const Guest *guest, uint32_t number) {
    uint32_t value;
    const char *name = isa_csr_name(number);
    if (!name || !csr_peek(guest, number, &value))
        return false;
    printf("%-14s 0x%08x", name, value);
    return true;
}

static void print_integers(const Guest *guest) {
    const Terms *terms = terms_of(guest->program);
    unsigned rows = terms->register_count / 2;
    for (unsigned row = 0; row < rows; row++) {
        print_integer(guest, terms_register(terms, row));
        fputs("      ", stdout);
        print_integer(guest, terms_register(terms, rows + row));
        putchar('\n');
    }
    print_pc(guest);
}

static void print_floats(const Guest *guest) {
    for (unsigned reg = REG_F0; reg < REG_COUNT; reg++) {
        print_float(guest, reg);
        putchar('\n');
    }
    print_csr(guest, (uint32_t)isa_find_csr("fcsr", 4));
    putchar('\n');
}

static void print_csrs(const Guest *guest) {
    unsigned printed = 0;
    for (uint32_t number = 0; number < CSR_COUNT; number++)
        if (print_csr(guest, number))
            fputs(++printed % 3 ? "  " : "\n", stdout);
    printf("%smode           %s\n", printed % 3 ? "\n" : "",
           guest->csr.user_mode ? "user" : "machine");
}

static bool print_one(const Guest *guest, const char *name) {
    int reg = terms_of(guest->program)->find_register(name, strlen(name));
    int csr = isa_find_csr(name, strlen(name));
    if (reg >= 0)
        (reg < REG_F0 ? print_integer : print_float)(guest, (unsigned)reg);
    else if (csr < 0 || !print_csr(guest, (uint32_t)csr))
        return false;
    putchar('\n');
    return true;
}

static bool print_named(const Guest *guest, const char *name) {
    bool all = strcmp(name, "all") == 0;
    bool floats = all || strcmp(name, "float") == 0 || strcmp(name, "f") == 0;
    bool csrs = all || strcmp(name, "csr") == 0, pc = strcmp(name, "pc") == 0;
    if (all)
        print_integers(guest);
    if (floats)
        print_floats(guest);
    if (csrs)
        print_csrs(guest);
    if (pc)
        print_pc(guest);
    return floats || csrs || pc || print_one(guest, name);
}

static int command_regs(char *arguments) {
    const Guest *guest = session_guest();
    if (!guest)
        return session_failure();
    if (!*arguments)
        print_integers(guest);
    for (const char *name; (name = strsep(&arguments, " \t,"));)
        if (*name && !print_named(guest, name))
            return shell_fail("expected float, csr, all or a register's name, not '%s'", name);
    return 0;
}

// Where a value could be an address, says what is there.
static void print_as_address(const Guest *guest, uint32_t address) {
    const Program *program = guest->program;
    const Region *region = map_region_at(program->map, address);
    PlaceText name = register_name_text(guest, address);
    if (name.text[0] && address >= 256)
        printf("  <%s>", name.text);
    if (name.text[0] || !region || !terms_of(program)->native || address < 256)
        return;
    PlaceText label = label_text(program, address);
    printf("  <%s>", label.text[0] ? label.text : region->name);
    uint32_t word;
    if (!(region->access & REGION_EXECUTE) && address % 4 == 0 &&
        guest_peek(guest, address, &word, 4))
        printf(", which holds %s", value_text(program, word).text);
}

// Decimal, hex and a character are shown anyway.
static void print_as_asked(const char *format, uint32_t value) {
    if (strchr(format, 'u'))
        printf("  %u", value);
    if (strchr(format, 'o'))
        printf("  0%o", value);
    if (strchr(format, 't')) {
        fputs("  0b", stdout);
        for (int bit = 31 - __builtin_clz(value | 1); bit >= 0; bit--)
            putchar(value >> bit & 1 ? '1' : '0');
    }
}

static int command_print(char *arguments) {
    const char *format = *arguments == '/' ? shell_word(&arguments) : ""; // GDB's p/x
    if (!*arguments)
        return shell_fail("print what? For example a0, *(sp+4) or label+8");
    const Guest *guest = session_guest();
    if (!guest)
        return session_failure();
    const Terms *terms = terms_of(guest->program);
    Place place;
    if (expression_names_place(guest, arguments, strlen(arguments), &place) &&
        place.kind == PLACE_REGISTER && place.where >= REG_F0) {
        uint64_t bits = register_bits(guest, place.where);
        printf("%s = %s  0x%016llx\n", arguments, register_text(guest->program, REG_F0, bits).text,
               (unsigned long long)bits);
        return 0;
    }
    uint32_t value;
    if (!expression_evaluate(guest, arguments, &value))
        return STATUS_FAILED;
    printf("%s = %d  0x%0*x", arguments, terms_signed(terms, value), terms_digits(terms),
           terms_unsigned(terms, value));
    print_as_asked(format, terms_unsigned(terms, value));
    if (value < 128 && isprint((int)value))
        printf("  '%c'", (char)value);
    print_as_address(guest, value);
    putchar('\n');
    return 0;
}

SHELL_COMMAND(regs) = {
    "regs", "[float|csr|all|NAME...]", "show registers", command_regs, GROUP_INSPECT, false};
SHELL_COMMAND(print) = {"print",       "EXPRESSION",  "work out registers, labels and *memory",
                        command_print, GROUP_INSPECT, false};
