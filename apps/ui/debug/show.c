#include "apps/ui/debug/show.h"

#include "apps/vm/fpu.h"
#include "apps/vm/trap.h"
#include "kernel/console.h"
#include "kernel/lib/bytes.h"

#include <string.h>

enum {
    SMALL_NUMBER = 65536,
    NEAR_LABEL = 65536,
    WORDS_SHOWN = 3,
    INDENT = 10,
    CHANGES_COLUMN = 48
};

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
    console_fresh_line();
    show_code(guest, guest->pc, "=>");
    if (!starts_line(guest->program, guest->pc) && terms_of(guest->program)->native)
        printf("=>        0x%08x  %s\n", guest->pc, instruction_text(guest, guest->pc).text);
}

// The changes of one step, as they are printed one after another.
typedef struct ChangeList {
    uint64_t registers; // those that have been looked at
    const Guest *guest;
    bool undoing;
    int padding; // before the first
    unsigned printed, words;
} ChangeList;

static void begin_item(ChangeList *list) {
    if (list->printed++ == 0)
        printf("%*s", list->padding, "");
    else
        fputs(", ", stdout);
}

static void print_item(ChangeList *list, const char *name, ValueText old, ValueText now) {
    begin_item(list);
    printf("%s: %s -> %s", name, (list->undoing ? &now : &old)->text,
           (list->undoing ? &old : &now)->text);
}

// A register that was saved twice, for a pseudo-instruction, had the value that was saved first.
static void list_register(ChangeList *list, unsigned reg, uint64_t old) {
    const Program *program = list->guest->program;
    uint64_t now = register_bits(list->guest, reg);
    bool repeated = list->registers >> reg & 1;
    list->registers |= 1ull << reg;
    if (old != now && !repeated && terms_of(program)->register_names[reg][0])
        print_item(list, terms_of(program)->register_names[reg], register_text(program, reg, old),
                   register_text(program, reg, now));
}

static void list_word(ChangeList *list, uint32_t address, uint32_t old) {
    const Program *program = list->guest->program;
    unsigned size = terms_of(program)->word_bytes;
    for (unsigned offset = 0; offset < 4; offset += size) {
        uint32_t now = 0, was = terms_unsigned(terms_of(program), old >> 8 * offset);
        peek_anywhere(list->guest, address + offset, &now, size);
        if (now != was && terms_reaches(terms_of(program), address) &&
            list->words++ < WORDS_SHOWN) {
            char name[sizeof(PlaceText) + 2];
            snprintf(name, sizeof name, "[%s]", name_text(program, address + offset).text);
            print_item(list, name, value_text(program, was), value_text(program, now));
        }
    }
}

static void list_changes(ChangeList *list, const History *history, uint32_t size) {
    for (uint32_t age = size; age-- > 0;) {
        const Change *change = history_change(history, age);
        uint32_t location = change_location(change);
        uint32_t in_x = location - offsetof(Guest, x), in_f = location - offsetof(Guest, f);
        if (change_kind(change) == CHANGE_MEMORY) {
            list_word(list, location, change->old);
        } else if (change_kind(change) != CHANGE_GUEST) {
            continue;
        } else if (in_x < sizeof list->guest->x) {
            list_register(list, in_x / 4, change->old);
        } else if (in_f < sizeof list->guest->f) {
            uint64_t high = history_change(history, --age)->old;
            list_register(list, REG_F0 + in_f / 8, high << 32 | change->old);
        }
    }
    if (list->words > WORDS_SHOWN)
        printf(" and %u more", list->words - WORDS_SHOWN);
}

// What the undo log does not name: a CSR's new value, and the way that a branch went.
static void list_outcome(ChangeList *list, uint32_t pc) {
    const Guest *guest = list->guest;
    Insn insn;
    uint32_t value;
    if (list->undoing || !fetch_instruction(guest, pc, &insn))
        return;
    const char *csr = insn.kind == CLASS_CSR ? isa_csr_name((uint32_t)insn.imm) : NULL;
    if (insn.kind == CLASS_BRANCH) {
        begin_item(list);
        fputs(guest->pc == pc + insn.size ? "not taken" : "taken", stdout);
    } else if (csr && csr_peek(guest, (uint32_t)insn.imm, &value)) {
        begin_item(list);
        printf("%s = %s", csr, value_text(guest->program, value).text);
    }
}

static bool has_mark(const History *history, uint32_t size, ChangeKind kind) {
    while (size-- > 0)
        if (change_kind(history_change(history, size)) == kind)
            return true;
    return false;
}

// Gives the padding that the changes need after it.
static int print_step_name(const ChangeList *list, uint32_t pc, const char *name) {
    const Program *program = list->guest->program;
    SourceLine line;
    int width = printf("%-*s", INDENT, list->undoing ? "undone:" : "");
    if (name)
        width += printf("%s", name);
    else if (!terms_of(program)->native && program_line_at(program, pc, &line))
        width += printf("%s", line_name(program, line).text);
    else
        width += printf("0x%08x  %s", pc, instruction_text(list->guest, pc).text);
    return MAX_OF(CHANGES_COLUMN - width, 2);
}

// The changes of the newest step or, if the machine's instructions are lines, of the newest line.
static uint32_t shown_size(const History *history, const Program *program) {
    uint32_t size = history_last_size(history);
    while (size != 0 && !terms_of(program)->native &&
           !starts_line(program, history_change(history, size - 1)->pc) &&
           history_reach(history, size))
        size = history_reach(history, size);
    return size;
}

void show_last_step(const History *history, const Guest *guest, StepStyle style) {
    uint32_t size = shown_size(history, guest->program);
    if (size == 0)
        return;
    uint32_t pc = history_change(history, size - 1)->pc;
    bool trapped = has_mark(history, size, CHANGE_TRAP);
    bool edited = has_mark(history, size, CHANGE_EDIT);
    SourceLine line;
    console_fresh_line();
    if (style != SHOW_UNDOING && (style == SHOW_WITH_LINE || starts_line(guest->program, pc)) &&
        program_line_at(guest->program, pc, &line))
        show_line(guest->program, line, "");
    ChangeList list = {.guest = guest, .undoing = style == SHOW_UNDOING, .padding = INDENT};
    bool native = terms_of(guest->program)->native;
    bool named = native || trapped || edited || list.undoing;
    if (named)
        list.padding = print_step_name(&list, pc,
                                       trapped  ? "a trap, to the handler"
                                       : edited ? "a change made at the prompt"
                                                : NULL);
    list_changes(&list, history, size);
    if (has_mark(history, size, CHANGE_INTERRUPT)) {
        begin_item(&list);
        fputs("then a trap, to the handler", stdout);
    } else if (native && !trapped && !edited) {
        list_outcome(&list, pc);
    }
    if (named || list.printed)
        putchar('\n');
}

void show_changes(const History *history, const Guest *guest) {
    ChangeList list = {.guest = guest};
    console_fresh_line();
    list_changes(&list, history, history_last_size(history));
    if (list.printed)
        putchar('\n');
}
