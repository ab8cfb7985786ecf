// Values, places, source lines and errors as text.
#include "apps/ui/debug/show.h"

#include "apps/machines/devices/devices.h"
#include "apps/program/c_lines.h"
#include "apps/ui/shell.h"
#include "apps/ui/timing/report.h"
#include "apps/vm/fpu.h"
#include "kernel/console.h"
#include "kernel/lib/bytes.h"

#include <string.h>

enum { SMALL_NUMBER = 65536, NEAR_LABEL = 65536 };

_Static_assert(sizeof(ValueText) >= FPU_TEXT_SIZE, "a float's text must fit");
_Static_assert(sizeof(PlaceText) >= ISA_TEXT_SIZE, "an instruction's text must fit");

ValueText value_text(const Program *program, uint32_t value) {
    ValueText result;
    int32_t number = terms_signed(terms_of(program), value);
    if (number > -SMALL_NUMBER && number < SMALL_NUMBER)
        snprintf(result.text, sizeof result.text, "%d", number);
    else
        snprintf(result.text, sizeof result.text, "0x%08x", value);
    return result;
}

ValueText register_text(const Program *program, unsigned reg, uint64_t bits) {
    if (reg < REG_F0)
        return value_text(program, (uint32_t)bits);
    ValueText result = {0};
    if (bits >> 32 == UINT32_MAX)
        fpu_format_single(result.text, (uint32_t)bits);
    else
        fpu_format_double(result.text, bits);
    return result;
}

PlaceText label_text(const Program *program, uint32_t address) {
    PlaceText result = {""};
    SymbolInfo label;
    if (!program_label_at(program, address, &label) || address - label.value >= NEAR_LABEL)
        return result;
    // The name leaves room for the offset, and for an address before it.
    int length = (int)MIN_OF(label.length, sizeof result.text - sizeof "0x12345678 <+65535>");
    const Terms *terms = terms_of(program);
    uint32_t offset = terms_from_guest(terms, address) - terms_from_guest(terms, label.value);
    snprintf(result.text, sizeof result.text, offset ? "%.*s+%u" : "%.*s", length, label.name,
             offset);
    return result;
}

PlaceText register_name_text(const Guest *guest, uint32_t address) {
    PlaceText result;
    if (!device_register_name(guest, address, result.text, sizeof result.text))
        result.text[0] = '\0';
    return result;
}

PlaceText data_name_text(const Guest *guest, uint32_t address) {
    PlaceText name = register_name_text(guest, address);
    return name.text[0] || address >= guest->program->data_end
               ? name
               : label_text(guest->program, address);
}

static void put_address(PlaceText *place, const Program *program, uint32_t address) {
    const Terms *terms = terms_of(program);
    snprintf(place->text, sizeof place->text, "0x%0*x", terms_digits(terms),
             terms_from_guest(terms, address));
}

static void append_label(PlaceText *place, const Program *program, uint32_t address) {
    PlaceText label = label_text(program, address);
    size_t length = strlen(place->text);
    if (label.text[0] && length + strlen(label.text) + sizeof " <>" <= sizeof place->text)
        strcat(strcat(strcat(place->text, " <"), label.text), ">"); // NOLINT: it fits
}

PlaceText name_text(const Program *program, uint32_t address) {
    PlaceText result = label_text(program, address);
    if (!result.text[0])
        put_address(&result, program, address);
    return result;
}

PlaceText address_text(const Program *program, uint32_t address) {
    PlaceText result;
    put_address(&result, program, address);
    append_label(&result, program, address);
    return result;
}

PlaceText line_name(const Program *program, SourceLine line) {
    PlaceText result;
    const char *path = program_file_name(program, line.file), *slash = strrchr(path, '/');
    if (line.file == 0)
        snprintf(result.text, sizeof result.text, "line %u", line.line);
    else
        snprintf(result.text, sizeof result.text, "%.32s:%u", slash ? slash + 1 : path, line.line);
    return result;
}

PlaceText c_line_text(const Program *program, uint32_t address) {
    PlaceText result = {""};
    CLine line;
    if (program_c_line_at(program, address, &line)) {
        const char *slash = strrchr(line.file, '/');
        snprintf(result.text, sizeof result.text, "%.32s:%u", slash ? slash + 1 : line.file,
                 line.line);
    }
    return result;
}

PlaceText source_text(const Program *program, uint32_t address) {
    PlaceText result = c_line_text(program, address);
    SourceLine line;
    return result.text[0] || !program_line_at(program, address, &line) ? result
                                                                       : line_name(program, line);
}

PlaceText instruction_text(const Guest *guest, uint32_t address) {
    PlaceText result = {"(no memory here)"};
    Insn insn;
    if (!fetch_instruction(guest, address, &insn))
        return result;
    isa_disassemble(result.text, &insn, address);
    if (insn.kind == CLASS_BRANCH || insn.op == OP_JAL)
        append_label(&result, guest->program, address + (uint32_t)insn.imm);
    return result;
}

static void show_gutter(const Program *program, SourceLine line, const char *marker) {
    if (line.file == 0)
        printf("%-3s%4u | ", marker, line.line);
    else
        printf("%-3s%s | ", marker, line_name(program, line).text);
}

bool show_line(const Program *program, SourceLine line, const char *marker) {
    size_t length;
    const char *text = program_line_text(program, line, &length);
    if (!text)
        return false;
    show_gutter(program, line, marker);
    fwrite(text, 1, length, stdout);
    putchar('\n');
    return true;
}

void show_code(const Guest *guest, uint32_t address, const char *marker) {
    SourceLine line;
    if (!program_line_at(guest->program, address, &line))
        printf("%-3s%s  ", marker, address_text(guest->program, address).text);
    else if (show_line(guest->program, line, marker))
        return;
    else
        show_gutter(guest->program, line, marker);
    puts(instruction_text(guest, address).text);
}

void show_position(const Guest *guest) {
    PlaceText c_line = c_line_text(guest->program, guest->pc);
    console_fresh_line();
    if (c_line.text[0])
        printf("   at %s\n", c_line.text);
    show_code(guest, guest->pc, "=>");
    if (!starts_line(guest->program, guest->pc) && terms_of(guest->program)->native)
        printf("=>        0x%08x  %s\n", guest->pc, instruction_text(guest, guest->pc).text);
}

int fail_unmapped(const Guest *guest, uint32_t address) {
    const Terms *terms = terms_of(guest->program);
    return shell_fail("there is no memory at 0x%0*x", terms_digits(terms),
                      terms_from_guest(terms, address));
}

static int fail_past(const char *reason) {
    return shell_fail("the run was not recorded, and cannot be repeated: %s\n"
                      "   help: type `history on` or `profile on`, then `reset` and `run`",
                      reason);
}

static int fail_no_room(const Guest *guest) {
    shell_fail("the debugger needs more RAM than the %u bytes that this program leaves",
               (unsigned)arena_room(guest->arena));
    if (guest->instructions != 0)
        puts("   help: `history on`, `reset` and `run` let the debugger take its share first");
    return STATUS_FAILED;
}

int debug_fail(DebugError error) {
    const Guest *guest = session_current_guest();
    switch (error) {
    case DEBUG_OK: return 0;
    case DEBUG_REPORTED: return guest ? STATUS_FAILED : session_failure();
    case DEBUG_NO_ROOM: return fail_no_room(guest);
    case DEBUG_ENDED:
        return shell_fail(
            "the program has %s; `back` goes back into it, and `reset` starts it afresh",
            guest->stop == STOP_EXIT ? "ended" : "faulted");
    case DEBUG_NOT_IN_CALL:
        return shell_fail("the program is not inside a call; `continue` runs it to its end");
    case DEBUG_UNMAPPED: return shell_fail("there is no memory at that address");
    case DEBUG_READ_ONLY: return shell_fail("that register cannot be written from here");
    case DEBUG_NO_ROOM_TO_WRITE: return shell_fail("writing there needs more RAM");
    case DEBUG_TOO_MANY_POINTS:
        return shell_fail("this board holds %u breakpoints and watchpoints; delete one",
                          LIMIT_BREAKPOINTS);
    case DEBUG_CONDITION_TOO_LONG:
        return shell_fail("a condition can be %u characters long on this board",
                          LIMIT_CONDITION_BYTES);
    case DEBUG_PAST_EDITED: return fail_past("it was changed from the prompt");
    case DEBUG_PAST_OUTSIDE:
        return fail_past("it used the time, files, processes or unseeded random numbers");
    case DEBUG_PAST_DEVICES: return fail_past("it used a timer, or a device that you operated");
    case DEBUG_PAST_INPUT: return fail_past("its input was too long to keep");
    case DEBUG_REPLAY_NO_ROOM: return shell_fail("replaying the run needs more RAM");
    case DEBUG_REPLAY_STOPPED:
        return shell_fail("the replay was stopped; the program is at an earlier point");
    default: return shell_fail("the run did not repeat itself, so the program has been reset");
    }
}

static void show_event(const Event *event) {
    if (event->kind == EVENT_STEPPED) {
        show_last_step(event->guest, event->stepped.backwards ? SHOW_UNDOING : SHOW_DONE);
        console_flush();
    } else if (event->kind == EVENT_FINDING) {
        show_finding(event->guest, event->finding);
    } else if (event->kind == EVENT_STOPPED) {
        show_hit(event->guest, false);
        report_timed_run(event->guest);
    }
}

// Prints the events of the debugger, the checks and the timing models.
const Tool tool_analysis_text = {.show = show_event};
