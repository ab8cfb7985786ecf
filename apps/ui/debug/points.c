// The break, watch and delete commands, and how a point that was hit is shown.
#include "apps/analysis/debug/points.h"

#include "apps/session/source.h"
#include "apps/ui/debug/arguments.h"
#include "apps/ui/debug/show.h"
#include "kernel/console.h"
#include "kernel/lib/numbers.h"

#include <string.h>

static void print_name(const Point *point, const Program *program) {
    printf(point->place.kind == PLACE_PC ? "breakpoint %u at " : "watchpoint %u on ",
           point->number);
    if (point->unplaced && point->line)
        printf("line %u", point->line);
    else if (point->unplaced && point->expression[0])
        fputs(point->expression, stdout);
    else if (point->place.kind == PLACE_REGISTER)
        fputs(program ? terms_of(program)->register_names[point->place.where]
                      : isa_register_names[point->place.where],
              stdout);
    else if (program)
        fputs(address_text(program, point->place.where).text, stdout);
    else
        printf("0x%08x", point->place.where);
}

static void print_point(const Point *point, const Program *program) {
    print_name(point, program);
    if (point->place.kind == PLACE_PC && !point->unplaced &&
        source_text(program, point->place.where).text[0])
        printf(", %s", source_text(program, point->place.where).text);
    if (point->place.kind == PLACE_MEMORY)
        printf(", %u byte%s", point->place.size, plural(point->place.size));
    printf("%s%s\n", point->condition[0] ? " if " : "", point->condition);
}

static ValueText watched_value(Place place, const Program *program, uint64_t bits) {
    if (place.kind == PLACE_REGISTER)
        return register_text(program, place.where, bits);
    return register_text(program, place.size == sizeof(double) ? REG_F0 : REG_ZERO, bits);
}

bool show_hit(const Guest *guest, bool backwards) {
    const Hit *hit = debug_hit();
    const Point *point = points_numbered(hit->number);
    if (!point)
        return false;
    bool is_watch = point->place.kind != PLACE_PC;
    console_fresh_line();
    print_name(point, guest->program);
    if (is_watch)
        printf(": %s -> %s", watched_value(point->place, guest->program, hit->before).text,
               watched_value(point->place, guest->program, hit->after).text);
    putchar('\n');
    if (is_watch && !backwards)
        show_last_step(guest, SHOW_WITH_LINE);
    show_position(guest);
    return true;
}

static int list_points(void) {
    if (points_exist() && source_assembles())
        session_guest(); // gives them their places again after an edit
    if (!points_exist())
        puts("no breakpoints or watchpoints");
    EACH_POINT(point) {
        print_point(point, session_current_program());
    }
    return 0;
}

// Cuts " if CONDITION" off the arguments, and gives the condition or "".
static const char *split_condition(char *arguments) {
    char *keyword = strstr(arguments, " if ");
    if (!keyword)
        return "";
    const char *condition = keyword + 4 + strspn(keyword + 4, " ");
    do
        *keyword = '\0';
    while (keyword > arguments && *--keyword == ' ');
    return condition;
}

// An address that was typed with labels follows them when the program is edited. One that came from
// a register follows the label of the data that it lies in, if there is one.
static int add_point(const Guest *guest, Place place, const char *text, const char *condition) {
    PlaceText label = {""};
    if (place.kind == PLACE_MEMORY && place.where < guest->program->data_end)
        label = label_text(guest->program, place.where);
    text += *text == '*';
    const Point *point;
    DebugError error = points_add(place, expression_is_constant(guest, text) ? text : label.text,
                                  condition, &point);
    if (!error)
        print_point(point, guest->program);
    return error == DEBUG_UNMAPPED ? fail_unmapped(guest, place.where) : debug_fail(error);
}

static bool parse_watched(const Guest *guest, char *text, Place *place) {
    unsigned size = split_width(guest, text);
    if (!parse_place(guest, text, size, place))
        return false;
    if (place->kind == PLACE_PC)
        return !shell_fail("pc changes at every step; `break` stops at one value of it");
    if (place->kind == PLACE_CSR)
        return !shell_fail("a CSR cannot be watched, but a condition can test one");
    return true;
}

static int list_or_add(char *arguments, bool watches) {
    if (!*arguments)
        return list_points();
    const Guest *guest = session_guest();
    if (!guest)
        return session_failure();
    const char *condition = split_condition(arguments);
    Place place = {.kind = PLACE_PC};
    bool is_valid = watches ? parse_watched(guest, arguments, &place)
                            : parse_code_address(guest, arguments, &place.where);
    return is_valid ? add_point(guest, place, arguments, condition) : STATUS_FAILED;
}

static int command_break(char *arguments) {
    return list_or_add(arguments, false);
}

static int command_watch(char *arguments) {
    return list_or_add(arguments, true);
}

static int command_delete(char *arguments) {
    if (!*arguments)
        points_clear();
    for (const char *word; (word = shell_word(&arguments));) {
        uint64_t number;
        const Point *point = number_from_word(word, &number) ? points_numbered(number) : NULL;
        if (!point)
            return shell_fail("there is no breakpoint or watchpoint %s; `break` lists them", word);
        points_delete(point);
    }
    return 0;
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
