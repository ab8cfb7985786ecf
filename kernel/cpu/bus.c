// Loads and stores of device registers that survive a bus error. A guest chooses the address, and a
// chip may answer one that its datasheet lists with an error, while its block is in reset, say.
#include "drivers/mmio.h"
#include "kernel/cpu.h"
#include "kernel/cpu/chip.h"
#include "kernel/cpu/hart.h"

typedef struct Transfer {
    uint32_t address, size, value;
} Transfer;

static void load(uintptr_t argument) {
    Transfer *transfer = (Transfer *)argument;
    switch (transfer->size) {
    case 1: transfer->value = REG8(transfer->address); break;
    case 2: transfer->value = REG16(transfer->address); break;
    default: transfer->value = REG32(transfer->address);
    }
}

static void store(uintptr_t argument) {
    const Transfer *transfer = (const Transfer *)argument;
    switch (transfer->size) {
    case 1: REG8(transfer->address) = (uint8_t)transfer->value; break;
    case 2: REG16(transfer->address) = (uint16_t)transfer->value; break;
    default: REG32(transfer->address) = transfer->value;
    }
}

static bool attempt(Transfer *transfer, void (*operation)(uintptr_t)) {
    bool were_on = cpu_disable_interrupts();
    bool done = cpu_try((uintptr_t)transfer, operation);
    cpu_restore_interrupts(were_on);
    return done;
}

bool bus_load(uint32_t address, unsigned size, uint32_t *value) {
    Transfer transfer = {address, size, 0};
    bool done = attempt(&transfer, load);
    *value = transfer.value;
    return done;
}

bool bus_store(uint32_t address, unsigned size, uint32_t value) {
    return attempt(&(Transfer){address, size, value}, store);
}
