// The break, watch and delete commands.
#include "apps/analysis/debug/points.h"

#include "apps/analysis/debug/expression.h"
#include "apps/session/session.h"
#include "apps/ui/debug/show.h"
#include "apps/ui/shell.h"
#include "kernel/lib/bytes.h"
#include "kernel/limits.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct Point {
    uint32_t where; // an address or a register
    uint8_t kind, size;
    uint8_t number; // 0 in a free slot
    char condition[LIMIT_CONDITION_BYTES + 1];
} Point;

static Point points[LIMIT_BREAKPOINTS];
static bool editing; // breakpoints hold line numbers, and outlive the program

#define EACH_POINT(point)                                                                          \
    for (Point * (point) = points; (point) < points + LIMIT_BREAKPOINTS; (point)++)                \
        if ((point)->number != 0)

static Point *find_break(uint32_t address) {
    EACH_POINT(point) {
        if (point->kind == POINT_BREAK && point->where == address)
            return point;
    }
    return NULL;
}

static Point *find_number(uint64_t number) {
    EACH_POINT(point) {
        if (point->number == number)
            return point;
    }
    return NULL;
}

bool points_exist(void) {
    EACH_POINT(point) {
        return true;
    }
    return false;
}

bool points_break_at(uint32_t address) {
    return find_break(address) != NULL;
}

void points_clear(void) {
    if (!editing)
        memset(points, 0, sizeof points);
}

// A point's number is its slot's, so the lowest free number is used again.
static Point *add(PointKind kind, uint32_t where) {
    for (unsigned slot = 0; slot < LIMIT_BREAKPOINTS; slot++) {
        if (points[slot].number == 0) {
            points[slot] = (Point){.where = where, .kind = kind, .number = slot + 1};
            return &points[slot];
        }
    }
    return NULL;
}

bool points_toggle(uint32_t address) {
    Point *point = find_break(address);
    if (point)
        point->number = 0;
    return point || add(POINT_BREAK, address);
}

// An operand that needs no evaluator: an integer register or a number, then only spaces.
static const char *quick_operand(const char *text, uint8_t *reg, uint64_t *number) {
    text += strspn(text, " ");
    char *end = (char *)text;
    if (isalpha((unsigned char)*text)) {
        while (isalnum((unsigned char)*end))
            end++;
        int found = isa_find_register(text, (size_t)(end - text));
        *reg = (uint8_t)found;
        if (found < 0 || found >= REG_F0)
            return NULL;
    } else if (number) {
        *number = (uint64_t)strtoll(text, &end, 0);
    }
    return end == text ? NULL : end + strspn(end, " ");
}

// "register relation operand" is tested in the sandbox; any other condition stops it each time.
static void compile_condition(Probe *probe, const char *text) {
    static const struct {
        char text[3];
        uint8_t accepts;
    } relations[] = {
        {"==", ACCEPT_EQUAL},
        {"!=", ACCEPT_LESS | ACCEPT_GREATER},
        {"<=", ACCEPT_LESS | ACCEPT_EQUAL},
        {">=", ACCEPT_GREATER | ACCEPT_EQUAL},
        {"<", ACCEPT_LESS},
        {">", ACCEPT_GREATER},
    };
    Probe quick = *probe;
    text = quick_operand(text, &quick.left, NULL);
    for (size_t i = 0; text && i < COUNT_OF(relations); i++) {
        size_t length = strlen(relations[i].text);
        if (strncmp(text, relations[i].text, length) != 0)
            continue;
        quick.accepts = relations[i].accepts;
        text = quick_operand(text + length, &quick.right, &quick.seen);
        if (text && *text == '\0')
            *probe = quick;
        return;
    }
}

static void arm_watch(Probes *probes, Probe *probe, const Guest *guest) {
    probes->watching = true;
    probe->seen = probe_value(probe, guest);
    if (probe->kind == POINT_REGISTER) {
        probes->registers |= 1u << probe->where % 32;
        return;
    }
    uint32_t low = probe->where & ~3u, end = probe->where + probe->size;
    if (probes->span != 0) {
        end = MAX_OF(end, probes->low + probes->span);
        low = MIN_OF(low, probes->low);
    }
    probes->low = low;
    probes->span = end - low;
}

void points_arm(Probes *probes, const Guest *guest) {
    memset(probes, 0, offsetof(Probes, list));
    EACH_POINT(point) {
        Probe *probe = &probes->list[probes->count++];
        *probe = (Probe){.where = point->where, .kind = point->kind, .size = point->size};
        if (point->kind != POINT_BREAK) {
            arm_watch(probes, probe, guest);
            continue;
        }
        probes_mark(probes, point->where);
        probe->accepts = ACCEPT_ALL;
        if (terms_of(guest->program)->native)
            compile_condition(probe, point->condition);
    }
}

// A condition that cannot be worked out, as through a null pointer, does not hold.
static bool holds(const Point *point, const Guest *guest) {
    uint32_t value;
    return !point->condition[0] || (evaluate_quietly(guest, point->condition, &value) && value);
}

Hit points_hit(Probes *probes, const Guest *guest) {
    Hit hit = {0};
    Probe *next = probes->list;
    EACH_POINT(point) {
        Probe *probe = next++;
        if (!probe_suspects(probe, guest))
            continue;
        Hit found = {.from = probe->seen, .index = point->number - 1, .any = true};
        if (point->kind != POINT_BREAK)
            found.to = probe->seen = probe_value(probe, guest);
        if (!points_hit_is_watch(&hit) && holds(point, guest))
            hit = found;
    }
    return hit;
}

bool points_hit_is_watch(const Hit *hit) {
    return hit->any && points[hit->index].kind != POINT_BREAK;
}

static void describe(char *text, size_t size, const Point *point, const Program *program) {
    if (point->kind == POINT_REGISTER) {
        snprintf(text, size, "watchpoint %u on %s", point->number,
                 terms_of(program)->register_names[point->where]);
        return;
    }
    snprintf(text, size, point->kind == POINT_BREAK ? "breakpoint %u at %s" : "watchpoint %u on %s",
             point->number, address_text(program, point->where).text);
}

static ValueText watched_value(const Point *point, const Program *program, uint64_t bits) {
    if (point->kind == POINT_REGISTER)
        return register_text(program, point->where, bits);
    return point->size == sizeof(double) ? register_text(program, REG_F0, bits)
                                         : value_text(program, (uint32_t)bits);
}

void points_describe_hit(char *text, size_t size, const Hit *hit, const Guest *guest) {
    const Point *point = &points[hit->index];
    describe(text, size, point, guest->program);
    size_t length = strlen(text);
    if (point->kind != POINT_BREAK)
        snprintf(text + length, size - length, ": %s -> %s",
                 watched_value(point, guest->program, hit->from).text,
                 watched_value(point, guest->program, hit->to).text);
}

static void print_point(const Point *point, const Program *program) {
    char text[MESSAGE_SIZE];
    SourceLine line;
    describe(text, sizeof text, point, program);
    fputs(text, stdout);
    if (point->kind == POINT_BREAK && program_line_at(program, point->where, &line))
        printf(", %s", line_name(program, line).text);
    if (point->kind == POINT_MEMORY)
        printf(", %u byte%s", point->size, plural(point->size));
    printf("%s%s\n", point->condition[0] ? " if " : "", point->condition);
}

static int list_points(void) {
    if (!points_exist())
        puts("no breakpoints or watchpoints");
    EACH_POINT(point) {
        print_point(point, session_current_program());
    }
    return 0;
}

// Cuts " if CONDITION" off the arguments. NULL after an error.
static const char *split_condition(const Guest *guest, char *arguments) {
    char *keyword = strstr(arguments, " if ");
    if (!keyword)
        return "";
    const char *condition = keyword + 4 + strspn(keyword + 4, " ");
    do
        *keyword = '\0';
    while (keyword > arguments && *--keyword == ' ');
    if (strlen(condition) > LIMIT_CONDITION_BYTES) {
        shell_fail("a condition can be %u characters long on this board", LIMIT_CONDITION_BYTES);
        return NULL;
    }
    return expression_is_valid(guest, condition) ? condition : NULL;
}

static int announce(Point *point, const Guest *guest, const char *condition) {
    if (!point)
        return shell_fail("this board holds %u breakpoints and watchpoints; delete one",
                          LIMIT_BREAKPOINTS);
    snprintf(point->condition, sizeof point->condition, "%s", condition);
    print_point(point, guest->program);
    return 0;
}

static int command_break(char *arguments) {
    if (!*arguments)
        return list_points();
    Guest *guest = session_guest();
    if (!guest)
        return session_failure();
    uint32_t address;
    const char *condition = split_condition(guest, arguments);
    if (!condition || !evaluate_code_address(guest, arguments, &address))
        return STATUS_FAILED;
    Point *point = find_break(address);
    return announce(point ? point : add(POINT_BREAK, address), guest, condition);
}

static int watch_memory(const Guest *guest, char *arguments, const char *condition) {
    unsigned size = split_width(guest, arguments);
    uint32_t address;
    uint64_t value;
    if (!evaluate_address(guest, arguments + (*arguments == '*'), &address))
        return STATUS_FAILED;
    if (!guest_peek(guest, address, &value, size))
        return fail_unmapped(guest, address);
    Point *point = add(POINT_MEMORY, address);
    if (point)
        point->size = (uint8_t)size;
    return announce(point, guest, condition);
}

static int command_watch(char *arguments) {
    if (!*arguments)
        return list_points();
    Guest *guest = session_guest();
    if (!guest)
        return session_failure();
    const char *condition = split_condition(guest, arguments);
    if (!condition)
        return STATUS_FAILED;
    int reg = terms_of(guest->program)->find_register(arguments, strlen(arguments));
    if (strcmp(arguments, "pc") == 0)
        return shell_fail("pc changes at every step; `break` stops at one value of it");
    if (reg < 0 && isa_find_csr(arguments, strlen(arguments)) >= 0 &&
        !program_find_symbol(guest->program, arguments, strlen(arguments), &(SymbolInfo){0}))
        return shell_fail("a CSR cannot be watched, but a condition can test one");
    if (reg < 0)
        return watch_memory(guest, arguments, condition);
    return announce(add(POINT_REGISTER, (uint32_t)reg), guest, condition);
}

static int command_delete(char *arguments) {
    if (!*arguments)
        points_clear();
    for (const char *word; (word = shell_word(&arguments));) {
        uint64_t number;
        Point *point = shell_number(word, &number) ? find_number(number) : NULL;
        if (!point)
            return shell_fail("there is no breakpoint or watchpoint %s; `break` lists them", word);
        point->number = 0;
    }
    return 0;
}

static void addresses_to_lines(const Program *program) {
    EACH_POINT(point) {
        SourceLine line;
        if (point->kind == POINT_BREAK)
            point->where = program_line_at(program, point->where, &line) ? line.line : UINT32_MAX;
    }
}

static void lines_to_addresses(const Program *program) {
    EACH_POINT(point) {
        SourceLine line = {.line = point->where};
        if (!program ||
            (point->kind == POINT_BREAK && !program_address_of(program, line, &point->where)))
            point->number = 0;
    }
}

int points_across_edit(const Program *program, uint32_t line, const char *text) {
    addresses_to_lines(program);
    editing = true;
    int status = session_edit(line, text);
    editing = false;
    lines_to_addresses(session_current_program());
    return status;
}

SHELL_COMMAND(break) = {"break",
                        "[LABEL|LINE|ADDRESS [if CONDITION]]",
                        "stop there; alone, list breakpoints",
                        command_break,
                        GROUP_RUN,
                        false};
SHELL_COMMAND(watch) = {"watch",
                        "REGISTER|ADDRESS [WIDTH] [if CONDITION]",
                        "stop when its value changes",
                        command_watch,
                        GROUP_RUN,
                        false};
SHELL_COMMAND(delete) = {
    "delete",       "[NUMBER...]", "delete breakpoints and watchpoints, or all",
    command_delete, GROUP_RUN,     false};
