// The guest's CSRs and privilege mode. Plain data, so that history can copy it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct Csrs {
    uint8_t fflags, frm;
    bool user_mode;
    bool reserved; // lr.w holds `reservation`
    uint32_t reservation;
} Csrs;
