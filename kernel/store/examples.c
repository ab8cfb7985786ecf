#include "kernel/store/examples.h"

const Example examples[] = {
#include "build/examples.inc"
    {0},
};
