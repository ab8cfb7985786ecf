// The queries of docs/internals/queries.md, and what their files share. Each takes the rest of its
// line, answers with one JSON value, and returns 0 or an ExitStatus.
#pragma once

#include "apps/ui/host/json.h"
#include "apps/ui/shell.h"

enum { CSR_NUMBERS = 4096 };

// A query's line. The members that its row of the table asks for are filled in.
typedef struct Question {
    const Program *program;
    Guest *guest;
    char *words;
} Question;

// These start and end an answer that is an object or an array. answer_end returns 0.
void answer_begin(char bracket);
int answer_end(char bracket);

// The next word as a number, or `otherwise` if there is none.
uint64_t question_number(Question *question, uint64_t otherwise);

// Adds the members `file` and `line` for the instruction at an address, if it has them.
void answer_line(const Program *program, uint32_t address);

// Adds the members that say where a guest stands, and whether it has ended.
void answer_position(const Guest *guest);

const char *reason_name(StopReason reason);

// query_program.c
int query_board(Question *question);
int query_words(Question *question);
int query_program(Question *question);
int query_symbols(Question *question);
int query_listing(Question *question);
int query_lines(Question *question);
int query_encoding(Question *question);

// query_guest.c
int query_registers(Question *question);
int query_csrs(Question *question);
int query_value(Question *question);
int query_changes(Question *question);
int query_calls(Question *question);
int query_profile(Question *question);
int query_pipeline(Question *question);
int query_devices(Question *question);

// query_control.c
int query_move(Question *question);
int query_reset(Question *question);
int query_set(Question *question);
int query_write(Question *question);
int query_break(Question *question);
int query_watch(Question *question);
int query_points(Question *question);

// events.c
int query_events(Question *question);
