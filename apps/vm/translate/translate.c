#include "apps/vm/engine.h"

bool translate(Guest *guest, uint32_t fuel) {
    (void)guest, (void)fuel;
    return false;
}
