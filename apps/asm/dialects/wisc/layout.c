// WISC's registers, and the RV32 registers that hold them.
#include "apps/asm/dialects/wisc/layout.h"

#include "apps/isa/isa.h"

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
