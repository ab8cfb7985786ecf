// Two models with no behaviour: a block that is not modelled, and registers that only remember.
#include "apps/machines/devices/device.h"

static void store_unmodelled(Guest *guest, Access *access) {
    device_note(guest, access, "is not modelled: it reads as 0, and a store does nothing");
}

static uint32_t load_unmodelled(Guest *guest, Access *access) {
    store_unmodelled(guest, access);
    return 0;
}

const DeviceModel device_unmodelled = {.load = load_unmodelled, .store = store_unmodelled};

static uint32_t peek_scratch(const Guest *guest UNUSED, const Access *access) {
    return ((const uint32_t *)access->state)[access->offset / 4];
}

static void store_scratch(Guest *guest UNUSED, Access *access) {
    uint32_t *word = (uint32_t *)access->state + access->offset / 4;
    *word = merged(*word, access);
}

const DeviceModel device_scratch = {
    .state_size = SCRATCH_BYTES, .peek = peek_scratch, .store = store_scratch};
