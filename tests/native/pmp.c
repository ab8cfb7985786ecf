// pmp tor|napot GRANULE, then lines of six numbers: the code, the stack and some free memory, each
// as start and end. Prints the fitted memory, the 8 pmpaddr values and the 2 pmpcfg values.
#include "kernel/cpu/pmp.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static PmpRange read_range(char **text) {
    uint32_t start = strtoul(*text, text, 0);
    return (PmpRange){start, strtoul(*text, text, 0)};
}

int main(int count, char **arguments) {
    if (count != 3)
        return EXIT_FAILURE;
    PmpShape shape = {strtoul(arguments[2], NULL, 0), !strcmp(arguments[1], "napot")};
    for (char line[128], *text; (text = fgets(line, sizeof line, stdin));) {
        PmpRange code = read_range(&text);
        PmpRange stack = read_range(&text);
        PmpRange memory = pmp_fit(&shape, read_range(&text));
        PmpTable table;
        pmp_plan(&table, &shape, code, stack, memory);
        printf("%u %u", memory.start, memory.end);
        for (int i = 0; i < PMP_ENTRIES; i++)
            printf(" %u", table.address[i]);
        printf(" %u %u\n", table.config_words[0], table.config_words[1]);
    }
    return EXIT_SUCCESS;
}
