// The host command's view of a guest's registers and memory, in binary.
#include "apps/ui/host/probe.h"

#include "apps/analysis/debug/place.h"
#include "apps/session/session.h"
#include "apps/ui/shell.h"
#include "apps/vm/fpu.h"
#include "apps/vm/trap.h"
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
                          .report = shell_diagnose};
    return asm_evaluate(&context, text ? text : "", value);
}

// Eight bytes; for a float register, its low word as RARS prints it follows.
static int command_probe(char *arguments) {
    Guest *guest = session_guest();
    if (!guest)
        return session_failure();
    SymbolInfo symbol;
    size_t length = strlen(arguments);
    int number = isa_find_register(arguments, length), csr = isa_find_csr(arguments, length);
    uint8_t reply[8 + FPU_TEXT_SIZE] = {0};
    uint32_t value = 0, size = 8;
    if (number >= REG_F0) {
        value = (uint32_t)guest->f[number - REG_F0];
        put_le32(reply + 4, guest->f[number - REG_F0] >> 32);
        size += fpu_format_single((char *)reply + 8, value);
    } else if (csr >= 0 && !program_find_symbol(guest->program, arguments, length, &symbol)) {
        csr_peek(guest, csr, &value);
    } else if (!probe_evaluate(guest, arguments, &value)) {
        return STATUS_FAILED;
    }
    put_le32(reply, value);
    shell_data(reply, size);
    return 0;
}

SHELL_COMMAND(probe) = {"probe",       "EXPRESSION", "send a register or a value to the host",
                        command_probe, GROUP_HOST,   false};

static int command_preset(char *arguments) {
    Guest *guest = session_guest();
    if (!guest)
        return session_failure();
    const char *name = shell_word(&arguments);
    int number = name ? isa_find_register(name, strlen(name)) : -1;
    uint64_t value;
    if (number <= 0 || !shell_number(arguments, &value))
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
    if (!shell_number(shell_word(&arguments), &address) || !shell_number(arguments, &size))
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
    if (!shell_number(shell_word(&arguments), &address))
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
