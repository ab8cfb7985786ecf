// The table of built-in examples, which mk/examples.mk generates.
#include "kernel/store/examples.h"

const Example examples[] = {
#include "build/examples.inc"
    {0},
};
