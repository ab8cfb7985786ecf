#include "apps/asm/dialects/wisc/layout.h"

#include "apps/isa/isa.h"

#include <stdio.h>
#include <strings.h>

enum { REG_S2 = 18, REG_S3, REG_S6 = 22, REG_S7 };

const uint8_t wisc_registers[WISC_REGISTERS] = {REG_SP, REG_S0, REG_T0, REG_T1,
                                                REG_S2, REG_S3, REG_S6, REG_S7};

const char wisc_register_names[32][5] = {
    [REG_SP] = "$sp", [REG_S0] = "$fp", [REG_T0] = "$t0", [REG_T1] = "$t1",
    [REG_S2] = "$v0", [REG_S3] = "$v1", [REG_S6] = "$6",  [REG_S7] = "$ra"};

int wisc_find_register(const char *name, size_t length) {
    for (int i = 0; i < WISC_REGISTERS && length >= 2 && name[0] == '$'; i++)
        if (length == 2
                ? name[1] == '0' + i
                : length == 3 && strncasecmp(name, wisc_register_names[wisc_registers[i]], 3) == 0)
            return wisc_registers[i];
    return -1;
}

void wisc_print_map(const Program *program) {
    puts("# variables");
    SymbolInfo symbol;
    for (const Symbol *cursor = NULL; program_next_symbol(program, &cursor, &symbol);)
        if (symbol.kind == SYMBOL_LABEL && symbol.value < WISC_TEXT)
            printf("0x%04x  %.*s\n", wisc_address(symbol.value), (int)symbol.length, symbol.name);
    puts("\n# lines");
    for (uint32_t at = WISC_TEXT; at - WISC_TEXT < program->text.size; at += WISC_SLOT_BYTES) {
        SourceLine line;
        if (program_line_at(program, at, &line))
            printf("0x%04x  %s:%u\n", wisc_address(at), program_file_name(program, line.file),
                   line.line);
    }
}
