// The commands that look into the past: back, reverse and backtrace.
#include "apps/ui/debug/arguments.h"
#include "apps/ui/debug/show.h"
#include "kernel/lib/bytes.h"

enum { CALLS_SHOWN = 16 };

void show_retreat(const Moved *moved) {
    if (moved->passed_outside)
        puts("note: files, the time and other processes do not go back with the program");
    if (moved->passed_peripheral)
        puts("note: the chip's real peripherals and pins do not go back with the program");
    if (moved->end == MOVE_AT_START)
        puts("this is the start of the program");
    else if (moved->end == MOVE_FORGOTTEN)
        puts("history goes back no further: a longer one needs more RAM");
    else if (moved->run == RUN_INTERRUPTED)
        puts("interrupted");
}

static int retreat(Move move) {
    Moved moved;
    DebugError error = debug_backward(move, &moved);
    if (error)
        return debug_fail(error);
    show_retreat(&moved);
    if (!show_hit(session_current_guest(), true))
        show_position(session_current_guest());
    return 0;
}

static int retreat_by(MoveKind kind, const char *arguments) {
    Move move = {.kind = kind};
    if (!parse_count(arguments, 1, &move.count))
        return STATUS_FAILED;
    move.each_step = move.count <= STEPS_SHOWN;
    return retreat(move);
}

static int command_back(char *arguments) {
    return retreat_by(MOVE_LINES, arguments);
}

static int command_backi(char *arguments) {
    return retreat_by(MOVE_INSTRUCTIONS, arguments);
}

static int command_reverse(char *arguments) {
    return *arguments ? shell_fail("reverse takes no arguments")
                      : retreat((Move){.kind = MOVE_FREELY});
}

static void print_frame(uint32_t level) {
    const Program *program = session_current_program();
    CallFrame frame;
    debug_frame(level, &frame);
    printf("#%-3u%s", level, name_text(program, frame.entry).text);
    if (frame.called && terms_of(program)->native)
        printf(" (a0 = %s)", value_text(program, frame.argument).text);
    // A caller stands just past its call.
    PlaceText source = source_text(program, level == 0 ? frame.pc : frame.pc - 2);
    printf(" at %s\n", source.text[0] ? source.text : address_text(program, frame.pc).text);
}

// The innermost calls, and the outermost if they are known.
static void print_frames(uint32_t depth, uint32_t known, uint32_t most) {
    uint32_t inner = MIN_OF(known, most), outer = depth + 1;
    if (known == depth)
        outer = depth <= inner + 2 ? inner : depth - 1;
    for (uint32_t level = 0; level < inner; level++)
        print_frame(level);
    uint32_t skipped = MIN_OF(outer, depth) - inner;
    if (outer > inner)
        printf("... %u more call%s\n", skipped, plural(skipped));
    for (uint32_t level = outer; level <= depth; level++)
        print_frame(level);
}

static int command_backtrace(char *arguments) {
    uint32_t most, depth, known;
    if (!parse_count(arguments, CALLS_SHOWN, &most))
        return STATUS_FAILED;
    DebugError error = debug_calls(true, &depth, &known);
    if (!error)
        print_frames(depth, known, most);
    return debug_fail(error);
}

SHELL_COMMAND(back) = {"back", "[N]", "undo N lines", command_back, GROUP_RUN, true};
SHELL_COMMAND(backi) = {"backi", "[N]", "undo N instructions", command_backi, GROUP_RUN, true};
SHELL_COMMAND(reverse) = {"reverse",       "",        "run backwards to a breakpoint or watchpoint",
                          command_reverse, GROUP_RUN, true};
SHELL_COMMAND(backtrace) = {"backtrace",       "[N]",         "the calls that have not returned",
                            command_backtrace, GROUP_INSPECT, false};
