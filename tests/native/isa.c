// Prints what the ISA module makes of each line of standard input: "w HEX" decodes a word or a
// compressed instruction, and "r NAME" looks up a register.
#include "apps/isa/isa.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    char kind, argument[32], text[ISA_TEXT_SIZE];
    while (scanf(" %c %31s", &kind, argument) == 2) {
        if (kind == 'r') {
            printf("%d\n", isa_find_register(argument, strlen(argument)));
            continue;
        }
        Insn insn = isa_decode((uint32_t)strtoul(argument, NULL, 16));
        isa_disassemble(text, &insn, 0);
        printf("%08x %s\n", insn.word, text);
    }
    return 0;
}
