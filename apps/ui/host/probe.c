// Reads a guest's memory for the host, and sets up a graded case without making history.
#include "apps/ui/host/probe.h"

#include "apps/analysis/debug/place.h"
#include "apps/session/session.h"
#include "apps/ui/shell.h"
#include "kernel/console.h"
#include "kernel/lib/bytes.h"
#include "kernel/lib/numbers.h"
#include "kernel/limits.h"

#include <string.h>

static bool look_up_register(void *guest, const char *name, size_t length, uint32_t *value) {
    int number = isa_find_register(name, length);
    if (number < 0 || number >= REG_F0)
        return false;
    *value = ((const Guest *)guest)->x[number];
    return true;
}

bool probe_evaluate(Guest *guest, const char *text, uint32_t *value) {
    AsmContext context = {.program = guest->program,
                          .pc = guest->pc,
                          .lookup = look_up_register,
                          .user = guest,
                          .report = event_diagnose};
    return asm_evaluate(&context, text ? text : "", value);
}

static int command_preset(char *arguments) {
    Guest *guest = session_guest();
    if (!guest)
        return session_failure();
    const char *name = shell_word(&arguments);
    int number = name ? isa_find_register(name, strlen(name)) : -1;
    uint64_t value;
    if (number <= 0 || !number_from_word(arguments, &value))
        return shell_fail("preset takes a register other than zero, and a number");
    if (number >= REG_F0)
        guest->f[number - REG_F0] = value;
    else
        guest->x[number] = (uint32_t)value;
    return 0;
}

SHELL_COMMAND(preset) = {"preset",       "REGISTER BITS", "set a register for the host",
                         command_preset, GROUP_HOST,      false};

// Sends as much of the range as is mapped, from its start.
static int command_peek(char *arguments) {
    Guest *guest = session_guest();
    if (!guest)
        return session_failure();
    uint64_t address, size;
    if (!number_from_word(shell_word(&arguments), &address) || !number_from_word(arguments, &size))
        return shell_fail("peek takes an address and a size");
    uint8_t block[LIMIT_PEEK_CHUNK_BYTES];
    for (size_t step = sizeof block; size != 0 && step != 0 && !console_interrupted();) {
        step = MIN_OF(step, size);
        if (!peek_anywhere(guest, address, block, step)) {
            step /= 2;
            continue;
        }
        shell_data(block, step);
        address += step;
        size -= step;
    }
    return 0;
}

SHELL_COMMAND(peek) = {"peek",       "ADDRESS SIZE", "send memory to the host",
                       command_peek, GROUP_HOST,     false};

size_t probe_unhex(char *text) {
    size_t size = strlen(text) / 2;
    for (size_t i = 0; i < size; i++)
        text[i] = (char)(number_digit(text[2 * i]) << 4 | number_digit(text[2 * i + 1]));
    return size;
}

static int command_poke(char *arguments) {
    Guest *guest = session_guest();
    if (!guest)
        return session_failure();
    uint64_t address;
    if (!number_from_word(shell_word(&arguments), &address))
        return shell_fail("poke takes an address and bytes in hex");
    size_t size = probe_unhex(arguments);
    if (!guest_poke(guest, address, arguments, size))
        return shell_fail(
            "cannot write to 0x%08x: it is not writable, or the board's memory is full",
            (uint32_t)address);
    return 0;
}

SHELL_COMMAND(poke) = {"poke",       "ADDRESS HEX", "write memory for the host",
                       command_poke, GROUP_HOST,    false};
