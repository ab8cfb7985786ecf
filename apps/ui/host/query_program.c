// The queries about the board and the assembled program.
#include "apps/analysis/debug/encoding.h"
#include "apps/machines/machines.h"
#include "apps/program/c_lines.h"
#include "apps/ui/commands.h"
#include "apps/ui/host/export.h"
#include "apps/ui/host/query.h"
#include "kernel/board.h"
#include "kernel/console.h"

#include <string.h>

static void add_named(const char *name, const char *member, const char *text) {
    json_open(NULL, '{');
    json_string("name", name);
    json_string(member, text);
}

int query_board(Question *question) {
    (void)question;
    answer_begin('{');
    json_string("name", board.name);
    json_string("version", VERSION);
    json_number("points", LIMIT_BREAKPOINTS);
    json_open("machines", '[');
    for (const Machine *const *machine = machines; *machine; machine++) {
        add_named((*machine)->name, "summary", (*machine)->summary);
        json_close('}');
    }
    json_close(']');
    return answer_end('}');
}

static void add_commands(void) {
    json_open("commands", '[');
    EACH_COMMAND(command) {
        if (command->group == GROUP_HOST)
            continue;
        add_named(command->name, "summary", command->summary);
        json_string("arguments", command->arguments);
        json_close('}');
    }
    json_close(']');
}

static void add_words(const char *name, const char *(*next)(size_t *cursor)) {
    const char *word;
    json_open(name, '[');
    for (size_t cursor = 0; (word = next(&cursor));)
        json_string(NULL, word);
    json_close(']');
}

int query_words(Question *question) {
    (void)question;
    if (BOARD_FAVOURS_SIZE)
        return shell_fail("this board has no room for that");
    answer_begin('{');
    add_words("mnemonics", asm_next_mnemonic);
    add_words("directives", asm_next_directive);
    json_open("registers", '[');
    for (size_t i = 0; i < REG_COUNT; i++)
        json_string(NULL, isa_register_names[i]);
    json_close(']');
    json_open("csrs", '[');
    for (uint32_t number = 0; number < CSR_NUMBERS; number++)
        if (isa_csr_name(number))
            json_string(NULL, isa_csr_name(number));
    json_close(']');
    add_commands();
    return answer_end('}');
}

static void add_regions(const MemoryMap *map) {
    json_open("regions", '[');
    for (const Region *region = map->regions; region < map->regions + MAP_REGIONS; region++) {
        if (region->size == 0)
            continue;
        json_open(NULL, '{');
        json_string("name", region->name);
        json_number("address", region->base);
        json_number("size", region->size);
        json_close('}');
    }
    json_close(']');
}

static void add_terms(const Terms *terms) {
    json_open("terms", '{');
    json_number("word_bytes", terms->word_bytes);
    json_number("address_shift", terms->address_shift);
    json_number("code_shift", terms->code_shift);
    json_number("code_base", terms->code_base);
    json_open("registers", '[');
    for (unsigned i = 0; i < terms->register_count; i++) {
        json_open(NULL, '{');
        json_string("name", terms->register_names[terms_register(terms, i)]);
        json_number("number", terms_register(terms, i));
        json_close('}');
    }
    json_close(']');
    json_close('}');
}

int query_program(Question *question) {
    const Program *program = question->program;
    answer_begin('{');
    json_string("machine", program->machine->name);
    json_number("entry", program->entry);
    json_number("text", program->map->text);
    json_number("text_size", program->text.size);
    json_number("data", program->data_start);
    json_number("data_end", program->data_end);
    json_number("heap", program->heap);
    json_number("stack", program->map->sp);
    json_bool("compressed", program->compressed);
    if (!terms_of(program)->native)
        add_terms(terms_of(program));
    add_regions(program->map);
    json_open("files", '[');
    for (uint32_t file = 0; program_file_name(program, file); file++)
        json_string(NULL, program_file_name(program, file));
    json_close(']');
    return answer_end('}');
}

int query_symbols(Question *question) {
    SymbolInfo symbol;
    answer_begin('[');
    for (const Symbol *cursor = NULL; program_next_symbol(question->program, &cursor, &symbol);) {
        json_open(NULL, '{');
        json_text("name", symbol.name, symbol.length);
        json_number("value", symbol.value);
        json_string("kind", export_symbol_kind(question->program, &symbol));
        json_bool("global", symbol.global);
        json_close('}');
    }
    return answer_end(']');
}

// [address, bits, size, text, file, line]
static uint32_t add_instruction(const Program *program, uint32_t address) {
    uint32_t bits;
    char text[ISA_TEXT_SIZE];
    Insn insn = export_instruction(program, address, &bits);
    isa_disassemble(text, &insn, address);
    json_open(NULL, '[');
    json_number(NULL, address);
    json_number(NULL, bits);
    json_number(NULL, insn.size);
    json_string(NULL, insn.op == OP_ILLEGAL ? "" : text);
    SourceLine line;
    if (program_line_at(program, address, &line)) {
        json_number(NULL, line.file);
        json_number(NULL, line.line);
    }
    json_close(']');
    return insn.size;
}

int query_listing(Question *question) {
    const Program *program = question->program;
    uint32_t address = (uint32_t)question_number(question, program->map->text);
    uint64_t count = question_number(question, UINT64_MAX);
    answer_begin('[');
    while (count-- > 0 && address - program->map->text < program->text.size &&
           !console_interrupted())
        address += add_instruction(program, address);
    return answer_end(']');
}

// A compiler's own line, if the program has those. Line 0 if the instruction has none.
static CLine line_at(const Program *program, uint32_t address) {
    CLine line = {"", 0};
    SourceLine own;
    if (!program_c_line_at(program, address, &line) && program_line_at(program, address, &own))
        line = (CLine){program_file_name(program, own.file), own.line};
    return line;
}

// [address, line, file] wherever the line changes. The file is left out while it stays the same.
int query_lines(Question *question) {
    const Program *program = question->program;
    CLine last = {"", 0};
    answer_begin('[');
    for (uint32_t offset = 0; offset < program->text.size; offset += program->compressed ? 2 : 4) {
        CLine line = line_at(program, program->map->text + offset);
        bool same_file = strcmp(line.file, last.file) == 0;
        if (same_file && line.line == last.line)
            continue;
        json_open(NULL, '[');
        json_number(NULL, program->map->text + offset);
        json_number(NULL, line.line);
        if (!same_file)
            json_string(NULL, line.file);
        json_close(']');
        last = line;
    }
    return answer_end(']');
}

int query_encoding(Question *question) {
    Insn insn = isa_decode((uint32_t)question_number(question, 0));
    if (insn.op == OP_ILLEGAL)
        return shell_fail("that is not an instruction");
    const OpInfo *op = &isa_ops[insn.op];
    answer_begin('{');
    json_number("word", insn.word);
    json_text("format", &isa_forms[op->form].format, 1);
    json_string("meaning", op->meaning);
    json_number("immediate", insn.imm);
    json_open("fields", '[');
    EACH_FIELD(field, encoding_fields(&insn)) {
        add_named(field->name, "meaning", field_meaning(field, &insn));
        json_number("high", field->high);
        json_number("low", field->low);
        json_number("value", field_value(field, insn.word));
        json_close('}');
    }
    json_close(']');
    return answer_end('}');
}
