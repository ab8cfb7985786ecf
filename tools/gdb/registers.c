// The guest's registers as GDB numbers them: x0 to x31, pc, f0 to f31, and then the CSRs.
#include "tools/gdb/server.h"

#include "apps/isa/isa.h"
#include "kernel/lib/bytes.h"

#include <inttypes.h>
#include <string.h>

enum { GDB_PC = 32, GDB_F0 = 33, GDB_CSR0 = 65, CSR_FFLAGS = 1, CSR_FCSR = 3 };

static void describe(Text *xml, const char *name, unsigned number, unsigned bits,
                     const char *type) {
    text_print(xml, "<reg name='%s' regnum='%u' bitsize='%u' type='%s'/>\n", name, number, bits,
               type);
}

static void describe_csrs(Text *xml, const cJSON *csrs, bool of_floats) {
    const cJSON *csr;
    cJSON_ArrayForEach(csr, csrs) {
        unsigned number = (unsigned)json_number(csr, "number");
        if ((number >= CSR_FFLAGS && number <= CSR_FCSR) == of_floats)
            describe(xml, json_string(csr, "name"), GDB_CSR0 + number, 32, "int");
    }
}

// Without <osabi>, GDB takes the target for Linux, and steps by planting breakpoints.
void gdb_describe_target(Text *xml) {
    cJSON *csrs = remote_query(gdb.link, "csrs");
    text_print(xml, "<?xml version='1.0'?>\n<!DOCTYPE target SYSTEM 'gdb-target.dtd'>\n<target>\n"
                    "<architecture>riscv:rv32</architecture>\n<osabi>none</osabi>\n"
                    "<feature name='org.gnu.gdb.riscv.cpu'>\n");
    for (unsigned i = 0; i < REG_F0; i++)
        describe(xml, isa_register_names[i], i, 32, "int");
    describe(xml, "pc", GDB_PC, 32, "code_ptr");
    text_print(xml, "</feature>\n<feature name='org.gnu.gdb.riscv.fpu'>\n");
    for (unsigned i = REG_F0; i < REG_COUNT; i++)
        describe(xml, isa_register_names[i], GDB_F0 + i - REG_F0, 64, "ieee_double");
    describe_csrs(xml, csrs, true);
    text_print(xml, "</feature>\n<feature name='org.gnu.gdb.riscv.csr'>\n");
    describe_csrs(xml, csrs, false);
    text_print(xml, "</feature>\n</target>\n");
    cJSON_Delete(csrs);
}

void gdb_forget_registers(void) {
    cJSON_Delete(gdb.registers);
    gdb.registers = NULL;
}

static size_t size_of(uint32_t number) {
    return number >= GDB_F0 && number < GDB_CSR0 ? 8 : 4;
}

static bool read_csr(uint32_t csr, uint64_t *bits) {
    cJSON *list = isa_csr_name(csr) ? remote_query(gdb.link, "csrs %u", csr) : NULL;
    bool exists = cJSON_GetArraySize(list) == 1;
    *bits = (uint32_t)json_number(cJSON_GetArrayItem(list, 0), "value");
    cJSON_Delete(list);
    return exists;
}

static bool read_register(uint32_t number, uint64_t *bits) {
    *bits = 0;
    if (number >= GDB_CSR0)
        return read_csr(number - GDB_CSR0, bits);
    if (!gdb.registers && !(gdb.registers = remote_query(gdb.link, "registers")))
        return false;
    const cJSON *floats = cJSON_GetObjectItem(gdb.registers, "f");
    const char *digits = cJSON_GetStringValue(cJSON_GetArrayItem(floats, (int)number - GDB_F0));
    if (number < GDB_PC)
        *bits = json_element(cJSON_GetObjectItem(gdb.registers, "x"), (int)number);
    else if (number == GDB_PC)
        *bits = (uint32_t)json_number(gdb.registers, "pc");
    else if (digits)
        number_from_digits(digits, strlen(digits), 16, bits);
    return true;
}

static const char *name_in_gdb(uint32_t number) {
    if (number >= GDB_CSR0)
        return isa_csr_name(number - GDB_CSR0);
    if (number == GDB_PC)
        return "pc";
    return isa_register_names[number < GDB_PC ? number : number - GDB_F0 + REG_F0];
}

// Each write is a step of the board's history, so one that changes nothing is left out.
static bool write_register(uint32_t number, const char *bytes) {
    uint64_t old, bits = 0;
    memcpy(&bits, bytes, size_of(number));
    if (!read_register(number, &old))
        return false;
    if (bits == old)
        return true;
    gdb_forget_registers();
    return link_command(gdb.link, "query set %s 0x%" PRIx64, name_in_gdb(number), bits) == 0;
}

static bool add_register(uint32_t number) {
    uint64_t bits;
    bool known = read_register(number, &bits);
    hex_encode(&gdb.reply, &bits, size_of(number));
    return known;
}

// GDB asks for the registers past pc one by one.
void gdb_read_registers(const char *rest) {
    bool known = !*rest;
    for (uint32_t number = 0; known && number <= GDB_PC; number++)
        known = add_register(number);
    if (!known)
        gdb_reply_status(false);
}

void gdb_write_registers(const char *rest) {
    Text bytes = {0};
    bool written = hex_decode(&bytes, rest) && bytes.size == sizeof(uint32_t[GDB_PC + 1]);
    for (size_t number = 1; written && number <= GDB_PC; number++)
        written = write_register(number, bytes.bytes + 4 * number);
    gdb_reply_status(written);
    text_free(&bytes);
}

void gdb_read_register(const char *rest) {
    uint32_t number;
    if (!packet_number(&rest, '\0', &number) || !add_register(number))
        gdb_reply_status(false);
}

void gdb_write_register(const char *rest) {
    uint32_t number;
    Text bytes = {0};
    gdb_reply_status(packet_number(&rest, '=', &number) && hex_decode(&bytes, rest) &&
                     bytes.size == size_of(number) && write_register(number, bytes.bytes));
    text_free(&bytes);
}
