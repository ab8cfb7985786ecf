// What `rvbox rars` and `rvbox venus` need to word their results as those tools do.
#include "apps/session/session.h"
#include "apps/ui/shell.h"
#include "kernel/lib/bytes.h"
#include "kernel/lib/numbers.h"

enum { STATEMENT_WIDTH = 29, SMALL_LIMIT = 32 };

static int print_register(unsigned number) {
    return printf("%c%u", number >= REG_F0 ? 'f' : 'x', number % REG_F0);
}

static int print_number(uint32_t value) {
    return printf(value < SMALL_LIMIT ? "%u" : "0x%08x", value);
}

static int print_address(const Insn *insn) {
    int width = insn->op == OP_JALR ? printf("x%u,", insn->rs1) : 0;
    width += print_number(insn->imm);
    return insn->op == OP_JALR ? width : width + printf("(x%u)", insn->rs1);
}

// The letters are those of apps/isa/table.h.
static int print_operand(const Insn *insn, char letter) {
    const char *rounding = isa_rounding_names[insn->word >> 12 & 7];
    switch (letter) {
    case 'd':
    case 'D': return print_register(insn->rd);
    case 's':
    case 'S': return print_register(insn->rs1);
    case 't':
    case 'T': return print_register(insn->rs2);
    case 'R': return print_register(insn->rs3);
    case 'l':
    case 'w': return print_address(insn);
    case 'a': return printf("(x%u)", insn->rs1);
    case 'b':
    case 'j': return printf("0x%08x", insn->imm);
    case 'u': return print_number((uint32_t)insn->imm >> 12);
    case 'c': return printf("%u", insn->imm);
    case 'z': return print_number(insn->word >> 15 & 31);
    case 'm': return printf("%s", rounding ? rounding : "?");
    case 'f': return printf("%u,%u", insn->word >> 24 & 15, insn->word >> 20 & 15);
    default: return print_number(insn->imm);
    }
}

static const char *mnemonic_of(Op op) {
    switch (op) {
    case OP_ILLEGAL: return "<INVALID>";
    case OP_FMV_X_W: return "fmv.x.s";
    case OP_FMV_W_X: return "fmv.s.x";
    default: return isa_ops[op].mnemonic;
    }
}

static void print_statement(uint32_t word) {
    Insn insn = isa_decode(word);
    int width = printf("%s ", mnemonic_of(insn.op));
    const char *letters = insn.op == OP_ILLEGAL ? "" : isa_forms[isa_ops[insn.op].form].operands;
    for (const char *letter = letters; *letter; letter++) {
        width += printf("%s", letter == letters ? "" : ",");
        width += print_operand(&insn, *letter);
    }
    printf("%*s", MAX_OF(STATEMENT_WIDTH - width, 0), "");
}

// A range of the text as RARS's SegmentWindow dump shows it, without the heading.
static int command_window(char *arguments) {
    const Program *program = session_program();
    uint64_t first, size;
    if (!program || !number_from_word(shell_word(&arguments), &first) ||
        !number_from_word(arguments, &size))
        return STATUS_FAILED;
    SourceLine last = {UINT32_MAX, 0};
    uint32_t start = (uint32_t)first - program->map->text;
    for (uint32_t offset = start; offset - start < size && offset + 4ull <= program->text.size;
         offset += 4) {
        uint32_t address = program->map->text + offset;
        uint32_t word = get_le32(program->text.bytes + offset);
        SourceLine line = last;
        program_line_at(program, address, &line);
        printf("0x%08x  0x%08x  ", address, word);
        print_statement(word);
        size_t length = 0;
        const char *text = program_line_text(program, line, &length);
        if (line.file == last.file && line.line == last.line)
            puts("     ");
        else
            printf("%-5u%.*s\n", line.line, (int)length, text ? text : "");
        last = line;
    }
    return 0;
}

SHELL_COMMAND(window) = {"window",       "ADDRESS SIZE", "list the text as RARS dumps it",
                         command_window, GROUP_HOST,     false};

// How the guest came to stop, in more detail than the report of a run has.
static int command_ending(char *arguments) {
    (void)arguments;
    const Guest *guest = session_current_guest();
    if (!guest)
        return shell_fail("nothing has run");
    bool in_text = guest->pc - guest->program->map->text < guest->program->text.size;
    shell_value("ending.pc", "%u", guest->pc);
    shell_value("ending.printed", "%d", guest->services->printed);
    const char *without_exit = in_text ? "loop" : "bottom";
    if (guest->stop == STOP_EXIT)
        shell_value("ending.by", "%s", guest->ran_off_end ? without_exit : "exit");
    shell_value("ending.code", "%d", guest->exit_code);
    if (guest->stop == STOP_FAULT) {
        uint8_t word[4] = {0};
        guest_peek(guest, guest->pc, word, sizeof word);
        shell_value("ending.cause", "%d", guest->fault.cause);
        shell_value("ending.value", "%u", guest->fault.value);
        shell_value("ending.access", "%u", isa_decode(get_le32(word)).access);
    }
    return 0;
}

SHELL_COMMAND(ending) = {"ending",       "",         "tell the host how the program stopped",
                         command_ending, GROUP_HOST, false};
