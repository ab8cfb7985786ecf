// Where a program starts. RARS starts at the first instruction, whatever the labels are called, and
// a program that RARS runs must get RARS's result. Other tools start at _start or main. The two
// are told apart by the code at the top: if that is a function, nobody meant to start in it.
#include "apps/asm/assembler.h"
#include "kernel/lib/bytes.h"

enum { SERVICE_EXIT = 10, SERVICE_EXIT_WITH = 17, SERVICE_LINUX_EXIT = 93, NOWHERE = 1 };

// What following the code from the first instruction comes to.
typedef enum {
    WALK_GOES_ON,
    WALK_RETURNS,    // it is a function
    WALK_FALLS_IN,   // it runs on into the label
    WALK_GOES_TO,    // it calls the label, or jumps there
    WALK_STAYS_AWAY, // it exits, loops or calls without a way to return
} WalkEnd;

typedef struct Walk {
    uint32_t pc, label;
    uint32_t resume; // the furthest forward branch so far: where to go on after a dead end
    int32_t service; // the last number loaded into a7, or else a0
    bool has_a7, has_saved_ra;
} Walk;

static bool is_code(const Program *program, uint32_t address) {
    return program->text.size >= 4 && address - program->map->text <= program->text.size - 4;
}

static Insn insn_at(const Program *program, uint32_t address) {
    return isa_decode(get_le32(program->text.bytes + (address - program->map->text)));
}

// Of a branch, a jal, or the jalr of `call` and `tail`; else NOWHERE.
static uint32_t target_of(const Program *program, uint32_t pc, const Insn *insn) {
    if (insn->kind == CLASS_BRANCH || insn->op == OP_JAL)
        return pc + insn->imm;
    if (insn->op != OP_JALR || !is_code(program, pc - 4))
        return NOWHERE;
    Insn before = insn_at(program, pc - 4);
    return before.op == OP_AUIPC && before.rd == insn->rs1 ? pc - 4 + before.imm + insn->imm
                                                           : NOWHERE;
}

static bool is_called(const Program *program, uint32_t address) {
    for (uint32_t pc = program->map->text; is_code(program, pc);
         pc += program->compressed ? 2 : 4) {
        Insn insn = insn_at(program, pc);
        if (insn.kind == CLASS_JUMP && insn.rd == REG_RA &&
            target_of(program, pc, &insn) == address)
            return true;
    }
    return false;
}

static bool exits(Walk *walk, const Insn *insn) {
    if (insn->rd == REG_A7 || (insn->rd == REG_A0 && !walk->has_a7)) {
        walk->service = insn->op == OP_ADDI && insn->rs1 == REG_ZERO ? insn->imm : 0;
        walk->has_a7 = insn->rd == REG_A7;
    }
    return insn->op == OP_ECALL &&
           (walk->service == SERVICE_EXIT ||
            walk->service == (walk->has_a7 ? SERVICE_LINUX_EXIT : SERVICE_EXIT_WITH));
}

// Only ever moves forwards, so a walk takes one look at each instruction at most.
static WalkEnd take_step(const Program *program, Walk *walk) {
    Insn insn = insn_at(program, walk->pc);
    uint32_t pc = walk->pc, target = target_of(program, pc, &insn);
    bool is_jump = insn.kind == CLASS_JUMP && insn.rd == REG_ZERO;
    walk->pc += insn.size;
    if (target == walk->label)
        return WALK_GOES_TO;
    if (is_jump && insn.op == OP_JALR && insn.rs1 == REG_RA)
        return WALK_RETURNS;
    if (insn.op == OP_MRET || insn.op == OP_URET)
        return WALK_RETURNS;
    if (insn.kind == CLASS_JUMP && insn.rd == REG_RA && !walk->has_saved_ra)
        return WALK_STAYS_AWAY;
    walk->has_saved_ra |= insn.rs1 == REG_RA || insn.rs2 == REG_RA;
    if (insn.kind == CLASS_BRANCH)
        walk->resume = MAX_OF(walk->resume, target);
    if (is_jump && target > pc)
        walk->pc = target;
    else if (is_jump || exits(walk, &insn))
        walk->pc = walk->resume > pc ? walk->resume : NOWHERE;
    return walk->pc == walk->label ? WALK_FALLS_IN : WALK_GOES_ON;
}

static WalkEnd walk_from(const Program *program, uint32_t first, uint32_t label) {
    Walk walk = {.pc = first, .label = label};
    WalkEnd end = WALK_GOES_ON;
    while (end == WALK_GOES_ON && walk.pc != NOWHERE && is_code(program, walk.pc))
        end = take_step(program, &walk);
    if (end != WALK_GOES_ON && end != WALK_STAYS_AWAY)
        return end;
    return is_called(program, first) ? WALK_RETURNS : WALK_STAYS_AWAY; // a function need not return
}

// Some of a program's files, by their indexes.
typedef struct Files {
    uint32_t first, end;
} Files;

// A global wins over a local label, and an earlier file over a later.
static const Symbol *find_label(const Program *program, Files files, const char *name) {
    const Symbol *found = NULL;
    for (const Symbol *symbol = program->first_symbol; symbol; symbol = symbol->next)
        if (symbol->kind == KIND_LABEL && !symbol->hidden && symbol->scope >= files.first &&
            symbol->scope < files.end && span_equals(symbol_name(symbol), name) &&
            (!found || (symbol->global && !found->global)))
            found = symbol;
    return found;
}

static bool is_main(const Symbol *label) {
    return label->global && span_equals(symbol_name(label), "main");
}

static bool starts_at(const Program *program, EntryRule rule, uint32_t first, const Symbol *label) {
    if (label->value == first || program_is_compiled(program, label->value))
        return true;
    if (rule == ENTRY_FIRST)
        return false;
    if (label->global &&
        (rule == ENTRY_GLOBAL_MAIN ? is_main(label) : rule == ENTRY_AS_LD && !is_main(label)))
        return true;
    WalkEnd end = walk_from(program, first, label->value);
    return end == WALK_RETURNS || (rule == ENTRY_AS_LD && is_main(label) && end != WALK_GOES_TO);
}

static void start_at_label(Assembler *as, const Symbol *label) {
    Program *program = as->program;
    const Symbol *start = find_label(program, (Files){LIBRARY_SCOPE, UINT32_MAX}, LIBRARY_START);
    program->entry_is_function = is_main(label);
    program->entry = start && is_main(label) ? start->value : label->value;
}

// --dialect gnu brings ld's rule with it.
static EntryRule rule_of(const Assembler *as) {
    EntryRule rule = as->program->machine->entry;
    return rule == ENTRY_AS_RARS && as->dialects.used >> DIALECT_GNU & 1 ? ENTRY_AS_LD : rule;
}

// Sets the entry from these files. Returns whether they have a place that is meant as one: a label
// or, at their top, code that is no function.
static bool choose_among(Assembler *as, Files files, bool is_driver) {
    Program *program = as->program;
    EntryRule rule = rule_of(as);
    uint32_t first = program->map->text;
    bool has_code = program_first_instruction(program, files.first, files.end, &first);
    const Symbol *start = find_label(program, files, "_start");
    const Symbol *main = find_label(program, files, "main");
    if (main && !main->global && !is_driver)
        main = NULL;
    if (main && rule == ENTRY_GLOBAL_MAIN)
        start = NULL;
    const Symbol *label = start ? start : main;
    if (as->entry.is_set && as->entry.scope < files.end)
        program->entry = as->entry.address;
    else if (label && starts_at(program, rule, first, label))
        start_at_label(as, label);
    else if (main && main->value == first)
        start_at_label(as, main);
    else
        program->entry = first;
    // Code that runs on into main has no caller, but main may still return to end the program.
    if (main && main->global && !as->entry.is_set && program->entry == first)
        program->entry_is_function |= walk_from(program, first, main->value) == WALK_FALLS_IN;
    return label ||
           (has_code && (!is_driver || walk_from(program, first, UINT32_MAX) != WALK_RETURNS));
}

static bool choose_named(Assembler *as, const char *name) {
    Program *program = as->program;
    const Symbol *label = name ? find_label(program, (Files){0, UINT32_MAX}, name) : NULL;
    program->entry = program->map->text;
    program_first_instruction(program, 0, UINT32_MAX, &program->entry);
    if (as->options->rars_entry && label && label->global)
        program->entry = label->value;
    if (as->options->rars_entry)
        return true;
    if (label)
        start_at_label(as, label);
    return label ||
           parser_fail(&as->parser, (Span){0}, "the entry label '%s' is not defined", name);
}

bool entry_choose(Assembler *as) {
    uint32_t drivers_end = as->entry.drivers_end;
    if (as->options->rars_entry || as->options->entry)
        return choose_named(as, as->options->entry);
    if (!drivers_end || !choose_among(as, (Files){0, drivers_end}, true))
        choose_among(as, (Files){drivers_end, LIBRARY_SCOPE}, false);
    return true;
}

bool entry_is_drivers(const Assembler *as, Span name) {
    if (!as->entry.drivers_end || (!span_equals(name, "main") && !span_equals(name, "_start")))
        return false;
    const Symbol *symbol;
    for (uint32_t cursor = 0; (symbol = symbol_namesake(as, name, &cursor));)
        if (symbol->kind == KIND_LABEL && symbol->scope < as->entry.drivers_end)
            return true;
    return false;
}
