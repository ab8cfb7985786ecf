// Hazard3's instructions that rvbox does not run. They are recognised in order to be named.
#include "apps/machines/pico2/rp2350.h"

#define NOT_RUN(extension)                                                                         \
    "it is in " extension ", which rvbox does not run; compile with "                              \
    "-march=rv32imac_zicsr_zifencei_zba_zbb_zbs"

static const char zbkb[] = NOT_RUN("Zbkb"), zcb[] = NOT_RUN("Zcb"), zcmp[] = NOT_RUN("Zcmp");
static const char bit_fields[] = "it is Hazard3's own h3.bextm, which rvbox does not run; with the "
                                 "Pico SDK, choose the compiler's floating point";

static const struct {
    uint32_t mask, match;
    const char *sentence;
} instructions[] = {
    {0xfe00707f, 0x08004033, zbkb},       // pack
    {0xfe00707f, 0x08007033, zbkb},       // packh
    {0xfff0707f, 0x68705013, zbkb},       // brev8
    {0xfff0307f, 0x08f01013, zbkb},       // zip, unzip
    {0xfffff003, 0x00008000, zcb},        // c.lbu, c.lhu, c.lh, c.sb, c.sh
    {0xfffffc43, 0x00009c41, zcb},        // c.mul, c.not, and the extensions of a byte or a half
    {0x000ff07f, 0x00013027, zcmp},       // cm.push and the rest, which decode as c.fsdsp
    {0xe000307f, 0x0000000b, bit_fields}, // h3.bextm, h3.bextmi
};

const char *hazard3_left_out(uint32_t word) {
    for (size_t i = 0; i < COUNT_OF(instructions); i++)
        if ((word & instructions[i].mask) == instructions[i].match)
            return instructions[i].sentence;
    return NULL;
}
