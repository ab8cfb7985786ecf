// `query NAME ...`: the one command through which GDB and the workbench ask the board for values.
#include "apps/ui/host/query.h"

#include "kernel/lib/bytes.h"
#include "kernel/lib/numbers.h"

#include <string.h>

typedef enum { NEEDS_NOTHING, NEEDS_PROGRAM, NEEDS_GUEST } Needs;

static const struct {
    const char *name;
    int (*answer)(Question *question);
    Needs needs;
} queries[] = {
    {"board", query_board, NEEDS_NOTHING},
    {"words", query_words, NEEDS_NOTHING},
    {"encoding", query_encoding, NEEDS_NOTHING},
    {"events", query_events, NEEDS_NOTHING},
    {"reset", query_reset, NEEDS_NOTHING},
    {"program", query_program, NEEDS_PROGRAM},
    {"symbols", query_symbols, NEEDS_PROGRAM},
    {"listing", query_listing, NEEDS_PROGRAM},
    {"lines", query_lines, NEEDS_PROGRAM},
    {"registers", query_registers, NEEDS_GUEST},
    {"csrs", query_csrs, NEEDS_GUEST},
    {"value", query_value, NEEDS_GUEST},
    {"changes", query_changes, NEEDS_GUEST},
    {"calls", query_calls, NEEDS_GUEST},
    {"profile", query_profile, NEEDS_GUEST},
    {"pipeline", query_pipeline, NEEDS_GUEST},
    {"devices", query_devices, NEEDS_GUEST},
    {"move", query_move, NEEDS_GUEST},
    {"set", query_set, NEEDS_GUEST},
    {"write", query_write, NEEDS_GUEST},
    {"break", query_break, NEEDS_GUEST},
    {"watch", query_watch, NEEDS_GUEST},
    {"points", query_points, NEEDS_GUEST},
};

void answer_begin(char bracket) {
    json_begin(FRAME_DATA);
    json_open(NULL, bracket);
}

int answer_end(char bracket) {
    json_close(bracket);
    json_end();
    return 0;
}

uint64_t question_number(Question *question, uint64_t otherwise) {
    uint64_t number;
    return number_from_word(shell_word(&question->words), &number) ? number : otherwise;
}

void answer_line(const Program *program, uint32_t address) {
    SourceLine line;
    if (program_line_at(program, address, &line)) {
        json_number("file", line.file);
        json_number("line", line.line);
    }
}

void answer_position(const Guest *guest) {
    json_number("pc", guest->pc);
    answer_line(guest->program, guest->pc);
    json_number("instructions", (int64_t)guest->instructions);
    if (guest->stop == STOP_INPUT)
        json_bool("waiting", true);
    if (guest->stop == STOP_EXIT)
        json_number("exit_code", guest->exit_code);
    if (guest->stop == STOP_FAULT) {
        json_number("cause", guest->fault.cause);
        json_number("fault_value", guest->fault.value);
    }
}

const char *reason_name(StopReason reason) {
    switch (reason) {
    case REASON_EXIT: return "exit";
    case REASON_FAULT: return "fault";
    case REASON_EBREAK: return "ebreak";
    case REASON_BREAKPOINT: return "breakpoint";
    case REASON_WATCHPOINT: return "watchpoint";
    case REASON_CHECK: return "check";
    case REASON_HISTORY_START: return "history_start";
    case REASON_INTERRUPTED: return "interrupted";
    case REASON_STEP_LIMIT: return "step_limit";
    case REASON_TIME_LIMIT: return "time_limit";
    case REASON_OUTPUT_LIMIT: return "output_limit";
    default: return "done";
    }
}

static int command_query(char *arguments) {
    const char *name = shell_word(&arguments);
    for (size_t i = 0; name && i < COUNT_OF(queries); i++) {
        if (strcmp(name, queries[i].name) != 0)
            continue;
        Question question = {.words = arguments};
        if (queries[i].needs >= NEEDS_PROGRAM && !(question.program = session_program()))
            return session_failure();
        if (queries[i].needs == NEEDS_GUEST && !(question.guest = session_guest()))
            return session_failure();
        return queries[i].answer(&question);
    }
    return shell_fail("there is no such query");
}

SHELL_COMMAND(query) = {"query",       "NAME ...", "answer a front end in JSON",
                        command_query, GROUP_HOST, false};
