// The FE310's oscillators and PLL, for start-up code. They keep what is stored and are always
// ready, but change no clock.
#include "apps/machines/hifive1/fe310.h"

#define READY 0x80000000u

#define PRCI_REGISTERS(ONE, MANY)                                                                  \
    ONE(hfrosccfg, 0x00, 0x401f003f, READY | 0x40100004, PLAIN)                                    \
    ONE(hfxosccfg, 0x04, 0x40000000, READY | 0x40000000, PLAIN)                                    \
    ONE(pllcfg, 0x08, 0x70ff7, READY | 0x60df1, PLAIN)                                             \
    ONE(plloutdiv, 0x0c, 0x13f, 0x100, PLAIN)
REGISTERS(prci, PRCI_REGISTERS);

const Block fe310_prci = {BLOCK(prci, uint32_t[prci_WORDS])};
