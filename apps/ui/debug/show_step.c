// A step as a row of text: its instruction, and then what it changed.
#include "apps/ui/debug/show.h"
#include "kernel/console.h"
#include "kernel/lib/bytes.h"

enum { WORDS_SHOWN = 3, INDENT = 10, CHANGES_COLUMN = 48 };

// The items after the instruction, as they are printed one after another.
typedef struct ItemList {
    const Guest *guest;
    bool undoing;
    int padding; // before the first
    unsigned printed;
} ItemList;

static void begin_item(ItemList *list) {
    if (list->printed++ == 0)
        printf("%*s", list->padding, "");
    else
        fputs(", ", stdout);
}

static void list_change(ItemList *list, const Changed *changed) {
    const Program *program = list->guest->program;
    bool is_register = changed->place.kind == PLACE_REGISTER;
    unsigned reg = is_register ? changed->place.where : REG_ZERO;
    begin_item(list);
    if (is_register)
        printf("%s: ", terms_of(program)->register_names[reg]);
    else
        printf("[%s]: ", name_text(program, changed->place.where).text);
    printf("%s -> ",
           register_text(program, reg, list->undoing ? changed->after : changed->before).text);
    fputs(register_text(program, reg, list->undoing ? changed->before : changed->after).text,
          stdout);
}

static void list_changes(ItemList *list, LastStep step) {
    unsigned words = 0;
    for (Changed changed; debug_next_change(&step, &changed);)
        if (changed.place.kind == PLACE_REGISTER || words++ < WORDS_SHOWN)
            list_change(list, &changed);
    if (words > WORDS_SHOWN)
        printf(" and %u more", words - WORDS_SHOWN);
}

// A load may have overwritten its own base register.
static uint32_t accessed_address(const Guest *guest, const Insn *insn, LastStep step) {
    uint32_t base = guest->x[insn->rs1];
    for (Changed changed; debug_next_change(&step, &changed);)
        if (changed.place.kind == PLACE_REGISTER && changed.place.where == insn->rs1)
            base = (uint32_t)changed.before;
    return base + (uint32_t)insn->imm;
}

static void list_device_access(ItemList *list, const Insn *insn, const LastStep *step) {
    const Guest *guest = list->guest;
    PlaceText name = register_name_text(guest, accessed_address(guest, insn, *step));
    if (!name.text[0])
        return;
    begin_item(list);
    if (insn->kind != CLASS_STORE) {
        printf("from %s", name.text);
        return;
    }
    uint32_t value = guest->x[insn->rs2] & UINT32_MAX >> (32 - 8 * insn->access);
    printf("%s <- 0x%x", name.text, value);
}

// What the undo log does not name: a CSR's new value, a device, and the way that a branch went.
static void list_outcome(ItemList *list, const LastStep *step) {
    uint32_t pc = step->pc;
    const Guest *guest = list->guest;
    Insn insn;
    uint64_t value;
    if (list->undoing || !fetch_instruction(guest, pc, &insn))
        return;
    const char *csr = insn.kind == CLASS_CSR ? isa_csr_name((uint32_t)insn.imm) : NULL;
    if (insn.access) {
        list_device_access(list, &insn, step);
    } else if (insn.kind == CLASS_BRANCH) {
        begin_item(list);
        fputs(guest->pc == pc + insn.size ? "not taken" : "taken", stdout);
    } else if (csr && place_read(guest, (Place){(uint32_t)insn.imm, PLACE_CSR, 0}, &value)) {
        begin_item(list);
        printf("%s = %s", csr, value_text(guest->program, (uint32_t)value).text);
    }
}

// Gives the padding that the changes need after it.
static int print_step_name(const ItemList *list, const LastStep *step) {
    const Program *program = list->guest->program;
    SourceLine line;
    int width = printf("%-*s", INDENT, list->undoing ? "undone:" : "");
    if (step->kind == STEP_TRAP)
        width += printf("a trap, to the handler");
    else if (step->kind == STEP_EDIT)
        width += printf("a change made at the prompt");
    else if (!terms_of(program)->native && program_line_at(program, step->pc, &line))
        width += printf("%s", line_name(program, line).text);
    else
        width += printf("0x%08x  %s", step->pc, instruction_text(list->guest, step->pc).text);
    return MAX_OF(CHANGES_COLUMN - width, 2);
}

void show_last_step(const Guest *guest, StepStyle style) {
    LastStep step;
    SourceLine line;
    if (!debug_last_step(&step))
        return;
    console_fresh_line();
    if (style != SHOW_UNDOING &&
        (style == SHOW_WITH_LINE || starts_line(guest->program, step.pc)) &&
        program_line_at(guest->program, step.pc, &line))
        show_line(guest->program, line, "");
    ItemList list = {guest, style == SHOW_UNDOING, INDENT, 0};
    bool native = terms_of(guest->program)->native;
    bool named = native || step.kind != STEP_INSTRUCTION || list.undoing;
    if (named)
        list.padding = print_step_name(&list, &step);
    list_changes(&list, step);
    if (step.interrupted) {
        begin_item(&list);
        fputs("then a trap, to the handler", stdout);
    } else if (native && step.kind == STEP_INSTRUCTION) {
        list_outcome(&list, &step);
    }
    if (named || list.printed)
        putchar('\n');
}

void show_changes(const Guest *guest) {
    ItemList list = {.guest = guest};
    LastStep step;
    console_fresh_line();
    if (debug_last_step(&step))
        list_changes(&list, step);
    if (list.printed)
        putchar('\n');
}
