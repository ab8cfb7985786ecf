// One pass over a program's instructions, in the order of their addresses. It follows the numbers
// that lui and addi put in registers as far as the next jump, and ignores branches. That is enough
// to see `li t0, 0xff200000; lw t1, 4(t0)` as a load of 0xff200004, and `li a7, 10; ecall` as
// service 10.
#include "apps/machines/choose/scan.h"

#include "apps/machines/services/table.h"
#include "kernel/lib/bytes.h"

// The low seven bits of an instruction.
enum {
    LOAD = 0x03,
    LOAD_FLOAT = 0x07,
    IMMEDIATE = 0x13,
    AUIPC = 0x17,
    STORE = 0x23,
    STORE_FLOAT = 0x27,
    ATOMIC = 0x2f,
    REGISTERS = 0x33,
    LUI = 0x37,
    BRANCH = 0x63,
    JALR = 0x67,
    JAL = 0x6f,
    SYSTEM = 0x73,
};

enum { ADD = 0, SHIFT_LEFT = 1, OR = 6, ECALL_WORD = SYSTEM, SMALLEST_ADDRESS = 0x1000 };

enum { RARS_EXIT = 10, LINUX_EXIT = 93 };

#define SAVED_REGISTERS 0x0ffc0300u // s0 to s11

typedef struct Scan {
    const Program *program;
    SignFound *found;
    void *user;
    uint32_t pc, previous_word;
    uint32_t known; // bit n: values[n] is what register n holds
    uint32_t based; // bit n: it holds values[n] plus something unknown
    uint32_t values[32];
    uint32_t read, written; // the registers that any instruction so far reads, or writes
    unsigned a7_calls, a0_calls;
    bool a7_is_set; // since the last jump, and not read since: it may hold a service number
    bool needs_a1;  // one of the a0_calls has an argument
} Scan;

static bool is_known(const Scan *scan, unsigned reg) {
    return scan->known >> reg & 1;
}

// Compilers reach the program's own variables with lui too.
static void report_address(const Scan *scan, EvidenceKind kind, uint32_t address) {
    const Program *program = scan->program;
    bool is_data = address >= program->map->data && address <= program->data_end;
    if (address >= SMALLEST_ADDRESS && !is_data &&
        address - program->map->text > program->text.size)
        scan->found(scan->user, kind, address, scan->pc);
}

static void forget(Scan *scan, unsigned reg) {
    scan->known = (scan->known & ~(1u << reg)) | 1;
    scan->based &= ~(1u << reg);
    scan->written |= 1u << reg;
    scan->a7_is_set |= reg == REG_A7;
}

static void set(Scan *scan, unsigned reg, uint32_t value) {
    if (reg == REG_ZERO)
        return;
    scan->known |= 1u << reg;
    scan->based &= ~(1u << reg);
    scan->written |= 1u << reg;
    scan->values[reg] = value;
    report_address(scan, EVIDENCE_ADDRESS, value);
}

// Only the addresses of devices are followed. Such a number that is added to sp is a frame's size.
static bool is_base(const Scan *scan, unsigned reg) {
    return BOARD_HAS_FRAME_BUFFERS && (scan->known | scan->based) >> reg & 1 &&
           scan->values[reg] > INT32_MAX;
}

// For rd = base + anything.
static void add_to_base(Scan *scan, unsigned rd, unsigned base) {
    scan->values[rd] = scan->values[base];
    forget(scan, rd);
    scan->based |= 1u << rd;
}

// A program that computes with a7 is not keeping a service number in it.
static void note_reads(Scan *scan, uint32_t registers) {
    scan->read |= registers;
    if (registers >> REG_A7 & 1) {
        scan->known &= ~(1u << REG_A7);
        scan->a7_is_set = false;
    }
}

// Yet another simulator takes the number from t0, and then a0 is only an argument.
static bool follows_li_t0(const Scan *scan) {
    uint32_t word = scan->previous_word;
    return (word & 0xfffff) == (REG_T0 << 7 | IMMEDIATE) &&
           service_find(&rars_services, word >> 20);
}

static void scan_ecall(Scan *scan) {
    uint32_t a0 = scan->values[REG_A0];
    if (is_known(scan, REG_A7)) {
        scan->a7_calls++;
        scan->found(scan->user, EVIDENCE_SERVICE, scan->values[REG_A7], scan->pc);
    } else if (scan->a7_is_set) {
        scan->a7_calls++;
    } else if (is_known(scan, REG_A0) && service_find(&venus_services, a0) &&
               !follows_li_t0(scan)) {
        scan->a0_calls++;
        scan->needs_a1 |= service_find(&venus_services, a0)->reads & A1;
        scan->found(scan->user, EVIDENCE_A0_SERVICE, a0, scan->pc);
    }
    if (!(scan->written >> REG_A7 & 1))
        scan->found(scan->user, EVIDENCE_BARE_ECALL, 0, scan->pc);
    uint32_t a7 = is_known(scan, REG_A7) ? scan->values[REG_A7] : 0;
    scan->known &= a7 == RARS_EXIT || a7 == LINUX_EXIT ? 1 : ~(1u << REG_A0);
}

static void scan_system(Scan *scan, uint32_t word, unsigned rd) {
    if (word == ECALL_WORD)
        scan_ecall(scan);
    else if (word >> 12 & 3)
        scan->found(scan->user, EVIDENCE_CSR, word >> 20, scan->pc);
    else
        scan->found(scan->user, EVIDENCE_INSTRUCTION, word, scan->pc);
    forget(scan, rd);
}

static void scan_immediate(Scan *scan, uint32_t word, unsigned rd, unsigned rs1) {
    uint32_t immediate = (uint32_t)((int32_t)word >> 20), old = scan->values[rs1];
    unsigned operation = word >> 12 & 7;
    bool known = is_known(scan, rs1);
    if (rs1 != rd) // li of a large number reads its own register
        note_reads(scan, 1u << rs1);
    if (known && operation == ADD)
        set(scan, rd, old + immediate);
    else if (known && operation == OR)
        set(scan, rd, old | immediate);
    else if (known && operation == SHIFT_LEFT && immediate < 32)
        set(scan, rd, old << immediate);
    else if (operation == ADD && rd != REG_ZERO && is_base(scan, rs1))
        add_to_base(scan, rd, rs1);
    else
        forget(scan, rd);
}

static void scan_registers(Scan *scan, uint32_t word, unsigned rd, unsigned rs1, unsigned rs2) {
    bool is_sum = (word & 0xfe007000) == 0 && rd != REG_ZERO && rs1 != REG_SP && rs2 != REG_SP;
    bool is_known_sum = is_sum && is_known(scan, rs1) && is_known(scan, rs2);
    note_reads(scan, 1u << rs1 | 1u << rs2);
    if (is_known_sum)
        set(scan, rd, scan->values[rs1] + scan->values[rs2]);
    else if (is_sum && is_base(scan, rs1) != is_base(scan, rs2))
        add_to_base(scan, rd, is_base(scan, rs1) ? rs1 : rs2);
    else
        forget(scan, rd);
}

static void scan_access(Scan *scan, EvidenceKind kind, unsigned base, int32_t offset) {
    if (is_known(scan, base))
        report_address(scan, kind, scan->values[base] + (uint32_t)offset);
    else if (kind == EVIDENCE_STORE && is_base(scan, base))
        report_address(scan, EVIDENCE_INDEXED_STORE, scan->values[base]);
    note_reads(scan, 1u << base);
}

static void scan_word(Scan *scan, uint32_t word) {
    unsigned rd = word >> 7 & 31, rs1 = word >> 15 & 31, rs2 = word >> 20 & 31;
    switch (word & 0x7f) {
    case LUI: set(scan, rd, word & 0xfffff000); break;
    case IMMEDIATE: scan_immediate(scan, word, rd, rs1); break;
    case REGISTERS: scan_registers(scan, word, rd, rs1, rs2); break;
    case SYSTEM: scan_system(scan, word, rd); break;
    case BRANCH: note_reads(scan, 1u << rs1 | 1u << rs2); break;
    case STORE:
        scan_access(scan, EVIDENCE_STORE, rs1, isa_immediate('S', word));
        note_reads(scan, 1u << rs2);
        break;
    case STORE_FLOAT: scan_access(scan, EVIDENCE_STORE, rs1, isa_immediate('S', word)); break;
    case LOAD_FLOAT: scan_access(scan, EVIDENCE_LOAD, rs1, (int32_t)word >> 20); break;
    case LOAD:
        scan_access(scan, EVIDENCE_LOAD, rs1, (int32_t)word >> 20);
        forget(scan, rd);
        if (rd == REG_A7 && rs1 == REG_SP) // it is only being restored
            scan->a7_is_set = false;
        break;
    case JAL:
    case JALR:
        scan->known = (rd == REG_ZERO ? 0 : scan->known & SAVED_REGISTERS) | 1;
        scan->based = rd == REG_ZERO ? 0 : scan->based & SAVED_REGISTERS;
        scan->a7_is_set = false;
        break;
    case AUIPC:
    case ATOMIC: forget(scan, rd); break;
    default: break;
    }
    scan->previous_word = word;
}

static void scan_bytes(Scan *scan, uint32_t address, const uint8_t *bytes, uint32_t size) {
    for (uint32_t offset = 0, step; offset + 2 <= size; offset += step) {
        uint32_t half = get_le16(bytes + offset);
        step = scan->program->compressed && half % 4 != 3 ? 2 : 4;
        scan->pc = address + offset;
        if (program_is_library(scan->program, scan->pc)) // it has the calls of several machines
            continue;
        if (step == 2)
            scan_word(scan, isa_expand((uint16_t)half));
        else if (offset + 4 <= size)
            scan_word(scan, half | get_le16(bytes + offset + 2) << 16);
    }
}

// Most data is small numbers and text, which are passed over quickly.
static void scan_data(const Scan *scan, const Chunk *chunk) {
    for (uint32_t offset = -chunk->address % 4; offset + 4 <= chunk->size; offset += 4)
        if (chunk->bytes[offset + 3] > INT8_MAX)
            scan->found(scan->user, EVIDENCE_DATA, get_le32(chunk->bytes + offset),
                        chunk->address + offset);
}

// A loaded program may have its code among its other bytes.
static void scan_image(Scan *scan) {
    Chunk chunk;
    for (uint32_t cursor = 0; program_next_chunk(scan->program, &cursor, &chunk);) {
        const Region *region = map_region_at(scan->program->map, chunk.address);
        if (region && region->access & REGION_EXECUTE)
            scan_bytes(scan, chunk.address, chunk.bytes, chunk.size);
        else
            scan_data(scan, &chunk);
    }
}

// To Venus a7 is an ordinary register, so its programs leave it alone or compute with it. One that
// sets a7 and never reads it can only mean it for an ecall. One that never gives an argument in
// a1 has only forgotten a7.
EvidenceKind scan_program(const Program *program, SignFound *found, void *user) {
    Scan scan = {.program = program, .found = found, .user = user, .known = 1};
    scan_bytes(&scan, program->map->text, program->text.bytes, program->text.size);
    scan_image(&scan);
    bool a7_is_ordinary = (scan.read | ~scan.written) >> REG_A7 & 1;
    bool has_arguments = !scan.needs_a1 || (scan.read | scan.written) >> REG_A1 & 1;
    return a7_is_ordinary && has_arguments && scan.a0_calls > 2 * scan.a7_calls
               ? EVIDENCE_A0_SERVICE
               : EVIDENCE_SERVICE;
}
