// The mem and stack commands.
#include "apps/analysis/debug/debug.h"
#include "apps/ui/debug/arguments.h"
#include "apps/ui/debug/show.h"
#include "apps/ui/shell.h"
#include "kernel/console.h"
#include "kernel/lib/bytes.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef enum {
    AS_WORDS,
    AS_INTS,
    AS_HALVES,
    AS_BYTES,
    AS_FLOATS,
    AS_DOUBLES,
    AS_STRINGS,
    AS_COUNT
} Format;

// Each format in the plural, then in the singular.
static const char *const format_names[] = {"words",   "ints",    "halves", "bytes",  "floats",
                                           "doubles", "strings", "word",   "int",    "half",
                                           "byte",    "float",   "double", "string", NULL};

typedef struct Table {
    uint8_t size; // 0 for the machine's word
    uint8_t per_row, rows;
} Table;

static const Table tables[AS_COUNT] = {
    [AS_WORDS] = {0, 4, 4},   [AS_INTS] = {0, 4, 4},   [AS_HALVES] = {2, 8, 4},
    [AS_BYTES] = {1, 16, 4},  [AS_FLOATS] = {4, 4, 2}, [AS_DOUBLES] = {8, 2, 2},
    [AS_STRINGS] = {0, 1, 1},
};

enum { LONGEST_STRING = 4096, STACK_WORDS = 32 };

static void print_item(const Program *program, Format format, unsigned size, uint64_t bits) {
    if (format == AS_INTS)
        printf(" %11d", terms_signed(terms_of(program), (uint32_t)bits));
    else if (format == AS_FLOATS)
        printf(" %15s", register_text(program, REG_F0, bits | ~0ull << 32).text);
    else if (format == AS_DOUBLES)
        printf(" %24s", register_text(program, REG_F0, bits).text);
    else
        printf(format == AS_BYTES ? " %0*x" : " 0x%0*x", 2 * (int)size, (uint32_t)bits);
}

static void print_address(const Program *program, uint32_t address) {
    const Terms *terms = terms_of(program);
    printf("0x%0*x:", terms_digits(terms), terms_from_guest(terms, address));
}

static void print_characters(const uint8_t *bytes, uint32_t count, unsigned per_row) {
    printf("%*s", 3 * (int)(per_row - count) + 2, "");
    for (uint32_t i = 0; i < count; i++)
        putchar(bytes[i] < 128 && isprint(bytes[i]) ? bytes[i] : '.');
}

// Gives how many items had memory behind them.
static uint32_t print_row(const Guest *guest, uint32_t address, uint32_t count, Format format,
                          unsigned size) {
    uint8_t bytes[16];
    uint32_t done = 0;
    for (uint64_t bits = 0;
         done < count && peek_anywhere(guest, address + done * size, &bits, size); done++) {
        if (done == 0)
            print_address(guest->program, address);
        print_item(guest->program, format, size, bits);
        bytes[done] = (uint8_t)bits;
    }
    if (done == 0)
        return 0;
    PlaceText label = data_name_text(guest, address);
    if (format == AS_BYTES)
        print_characters(bytes, done, tables[format].per_row);
    else if (label.text[0])
        printf("  %s", label.text);
    putchar('\n');
    return done;
}

// A device's register has a row to itself, so that it can be named.
static uint32_t items_in_row(const Guest *guest, uint32_t address, uint32_t most, unsigned size) {
    for (uint32_t i = 0; size == sizeof(uint32_t) && i < most; i++)
        if (register_name_text(guest, address + i * size).text[0])
            return MAX_OF(i, 1u);
    return most;
}

static int print_table(const Guest *guest, uint32_t address, uint32_t count, Format format) {
    unsigned size =
        tables[format].size ? tables[format].size : terms_of(guest->program)->word_bytes;
    while (count > 0 && !console_interrupted()) {
        uint32_t wanted = items_in_row(guest, address, MIN_OF(count, tables[format].per_row), size);
        uint32_t done = print_row(guest, address, wanted, format, size);
        address += done * size;
        if (done < wanted)
            return fail_unmapped(guest, address);
        count -= done;
    }
    return 0;
}

// Bytes beyond ASCII pass, since they are UTF-8 as a rule.
static void print_escaped(uint8_t byte) {
    static const char special[] = "\n\t\r\"\\", letters[] = "ntr\"\\";
    const char *found = strchr(special, byte);
    if (found)
        printf("\\%c", letters[found - special]);
    else
        printf(byte < ' ' || byte == 0x7f ? "\\x%02x" : "%c", byte);
}

static int print_strings(const Guest *guest, uint32_t address, uint32_t count) {
    unsigned stride = 1u << terms_of(guest->program)->address_shift;
    for (uint8_t byte; count > 0 && !console_interrupted(); count--, address += stride) {
        if (!guest_peek(guest, address, &byte, 1))
            return fail_unmapped(guest, address);
        print_address(guest->program, address);
        fputs(" \"", stdout);
        unsigned length = 0;
        for (; length < LONGEST_STRING && guest_peek(guest, address, &byte, 1) && byte; length++) {
            print_escaped(byte);
            address += stride;
        }
        puts(length == LONGEST_STRING ? "\"..." : "\"");
    }
    return 0;
}

// A last word that is a number is the count, unless an operator makes it part of the address.
static const char *split_count(char *text) {
    char *space = strrchr(text, ' ');
    if (!space || !isdigit((unsigned char)space[1]))
        return "";
    char *end = space;
    while (end > text && (end[-1] == ' ' || end[-1] == ','))
        end--;
    if (end == text || strchr("+-*/%&|^~<>(", end[-1]))
        return "";
    *end = '\0';
    return space + 1;
}

// GDB's `x/4xw`: a count, then letters for the format and the size, in any order.
static int examine(const Guest *guest, char *arguments) {
    char *letters = shell_word(&arguments) + 1, *end = letters;
    uint32_t count = isdigit((unsigned char)*letters) ? (uint32_t)strtoul(letters, &end, 10) : 1,
             address;
    if (end[strspn(end, "xdcfsibhwg")] || !*arguments)
        return shell_fail(
            "expected a count, letters from xdcfsi and bhwg, and an address, as in x/4xw sp");
    if (!parse_address(guest, arguments, &address))
        return STATUS_FAILED;
    if (strchr(end, 'i')) {
        list_instructions(guest, address, count);
        return 0;
    }
    if (strchr(end, 's'))
        return print_strings(guest, address, count);
    if (strchr(end, 'f'))
        return print_table(guest, address, count, strchr(end, 'g') ? AS_DOUBLES : AS_FLOATS);
    if (strpbrk(end, "bc"))
        return print_table(guest, address, count, AS_BYTES);
    if (strchr(end, 'h'))
        return print_table(guest, address, count, AS_HALVES);
    return print_table(guest, address, strchr(end, 'g') ? 2 * count : count,
                       strchr(end, 'd') ? AS_INTS : AS_WORDS);
}

static int command_mem(char *arguments) {
    const Guest *guest = session_guest();
    if (!guest)
        return session_failure();
    if (*arguments == '/')
        return examine(guest, arguments);
    int named = split_keyword(arguments, format_names);
    const char *count_text = split_count(arguments);
    if (named < 0)
        named = split_keyword(arguments, format_names);
    Format format = named < 0 ? AS_WORDS : (Format)named % AS_COUNT;
    uint32_t address = guest->program->data_start, count;
    uint32_t usual = named >= AS_COUNT ? 1 : tables[format].per_row * tables[format].rows;
    if (!parse_count(count_text, usual, &count) ||
        (*arguments && !parse_address(guest, arguments, &address)))
        return STATUS_FAILED;
    return format == AS_STRINGS ? print_strings(guest, address, count)
                                : print_table(guest, address, count, format);
}

// Names the call whose frame holds an address, at the frame's first word.
static void print_owner(const Program *program, uint32_t address, uint32_t *level) {
    uint32_t owner = *level == UINT32_MAX ? 0 : *level;
    CallFrame frame;
    bool is_call;
    while ((is_call = debug_frame(owner, &frame) && frame.called) && address >= frame.sp)
        owner++;
    if (owner != *level && is_call)
        printf("#%u %s\n", owner, name_text(program, frame.entry).text);
    else if (owner != *level && owner > 0)
        printf("#%u\n", owner);
    *level = owner;
}

static void print_stack_word(const Guest *guest, uint32_t address, uint32_t offset, uint32_t word) {
    const Program *program = guest->program;
    const Terms *terms = terms_of(program);
    SourceLine line;
    print_address(program, address);
    printf(" %4u(sp)  0x%0*x", offset, terms_digits(terms), word);
    if (!terms->native || word < 256 || !map_region_at(program->map, word))
        printf("  %d", terms_signed(terms, word));
    else if (label_text(program, word).text[0])
        printf("  %s", label_text(program, word).text);
    if (terms->native && word >= 256 && program_line_at(program, word, &line))
        printf(", %s", line_name(program, line).text);
    putchar('\n');
}

static int command_stack(char *arguments) {
    const Guest *guest = session_guest();
    if (!guest)
        return session_failure();
    const Terms *terms = terms_of(guest->program);
    uint32_t sp = terms_to_guest(terms, guest->x[REG_SP]), size = terms->word_bytes, count;
    uint32_t used = (guest->program->map->sp - sp) / size, level = UINT32_MAX;
    if (!parse_count(arguments, MIN_OF(used, STACK_WORDS), &count))
        return STATUS_FAILED;
    if (count == 0)
        puts("the stack is empty");
    for (uint32_t i = 0, word = 0; i < count && !console_interrupted(); i++) {
        uint32_t address = sp + i * size;
        if (!guest_peek(guest, address, &word, size))
            return i == 0 ? fail_unmapped(guest, address) : 0;
        if (terms->native)
            print_owner(guest->program, address, &level);
        print_stack_word(guest, address, i * size >> terms->address_shift, word);
    }
    return 0;
}

SHELL_COMMAND(mem) = {"mem",
                      "[ADDRESS [COUNT] [FORMAT]]",
                      "show words, ints, halves, bytes, strings, floats or doubles",
                      command_mem,
                      GROUP_INSPECT,
                      false};
SHELL_COMMAND(stack) = {"stack",       "[N]",         "show the words from sp up",
                        command_stack, GROUP_INSPECT, false};
