// Finds out whether a program passes floating-point values in floating-point registers, and tells
// the library's entries (sdk/libc/float_entries.c). Compiler output does not name its ABI, and
// -march does not settle it, so the evidence is in the code: only where fa0 carries arguments and
// results is it set just before a call or a return, or read just after a call.
#include "apps/asm/assembler.h"
#include "kernel/lib/bytes.h"

enum { FA0 = 10, RA = 1, SINGLE = 4, DOUBLE = 8 };
enum { LOAD_FP = 0x07, STORE_FP = 0x27, FMADD = 0x43, OP_FP = 0x53 };
enum { BRANCH = 0x63, JALR = 0x67, JAL = 0x6f, SYSTEM = 0x73 };

// OP_FP's operations, by the top five bits. Those up to LAST_BINARY have two operands.
enum { LAST_BINARY = 0x05, CONVERT = 0x08, COMPARE = 0x14, TO_INTEGER = 0x18 };
enum { FROM_INTEGER = 0x1a, MOVE_TO_INTEGER = 0x1c, MOVE_FROM_INTEGER = 0x1e };

// How many bytes of fa0 an instruction reads and writes: 0, SINGLE or DOUBLE.
typedef struct Use {
    unsigned read, written;
} Use;

typedef struct Sightings {
    unsigned widest;   // of the values that were seen to be passed in fa0
    unsigned unread;   // the size of a value in fa0 that nothing has used yet
    bool follows_call; // fa0 is as a call left it
} Sightings;

static unsigned if_fa0(uint32_t word, unsigned field, unsigned size) {
    return (word >> field & 31) == FA0 ? size : 0;
}

static Use use_of(uint32_t word) {
    unsigned opcode = word & 0x7f, operation = word >> 27;
    unsigned size = word >> 25 & 1 ? DOUBLE : SINGLE, moved = word >> 12 & 1 ? DOUBLE : SINGLE;
    unsigned rd = if_fa0(word, 7, size), rs1 = if_fa0(word, 15, size), rs2 = if_fa0(word, 20, size);
    if (opcode == LOAD_FP)
        return (Use){0, if_fa0(word, 7, moved)};
    if (opcode == STORE_FP)
        return (Use){if_fa0(word, 20, moved), 0};
    if ((opcode & 0x73) == FMADD) // or one of its three kin
        return (Use){rs1 | rs2 | if_fa0(word, 27, size), rd};
    if (opcode != OP_FP)
        return (Use){0, 0};
    switch (operation) {
    case CONVERT: return (Use){if_fa0(word, 15, SINGLE + DOUBLE - size), rd};
    case COMPARE: return (Use){rs1 | rs2, 0};
    case TO_INTEGER:
    case MOVE_TO_INTEGER: return (Use){rs1, 0};
    case FROM_INTEGER:
    case MOVE_FROM_INTEGER: return (Use){0, rd};
    default: return (Use){operation <= LAST_BINARY ? rs1 | rs2 : rs1, rd};
    }
}

static void observe(Sightings *seen, uint32_t word) {
    unsigned opcode = word & 0x7f;
    bool is_jump = opcode == JAL || opcode == JALR, is_call = is_jump && (word >> 7 & 31) == RA;
    bool is_return = opcode == JALR && (word >> 15 & 31) == RA;
    bool is_tail_call = (word & 0xfffff) == 0x30067; // jr t1
    if (is_call || is_return || is_tail_call)
        seen->widest = MAX_OF(seen->widest, seen->unread);
    if (is_jump || opcode == BRANCH || opcode == SYSTEM) {
        *seen = (Sightings){seen->widest, 0, is_call};
        return;
    }
    Use use = use_of(word);
    if (seen->follows_call)
        seen->widest = MAX_OF(seen->widest, use.read);
    if (use.read || use.written)
        *seen = (Sightings){seen->widest, use.written, false};
}

static void scan(const Program *program, Chunk code, Sightings *seen) {
    for (uint32_t at = 0; at + 4 <= code.size;) {
        uint32_t word = get_le32(code.bytes + at);
        bool is_compressed = word % 4 != 3;
        if (is_compressed)
            *seen = (Sightings){seen->widest, 0, false};
        else if (!program_is_library(program, code.address + at))
            observe(seen, word);
        at += is_compressed ? 2 : 4;
    }
}

// Walks the code that lies outside the text, as it may in a mixed map.
static bool next_code(const Program *program, uint32_t *cursor, Chunk *code) {
    while (program->map->mixed && program_next_chunk(program, cursor, code))
        if (code->address < program->library_end)
            return true;
    return false;
}

static void set_flag(Program *program, Chunk text, uint32_t address, bool value) {
    Chunk code = text;
    uint32_t cursor = 0;
    do {
        if (address - code.address < code.size)
            ((uint8_t *)code.bytes)[address - code.address] = value;
    } while (next_code(program, &cursor, &code));
}

void library_finish(Program *program) {
    static const char name[] = "__float_registers";
    SymbolInfo flags;
    if (!program->library_end || !program_find_symbol(program, name, sizeof name - 1, &flags))
        return;
    Chunk text = {program->map->text, program->text.size, program->text.bytes}, code = text;
    Sightings seen = {0};
    uint32_t cursor = 0;
    do
        scan(program, code, &seen);
    while (next_code(program, &cursor, &code));
    set_flag(program, text, flags.value, seen.widest >= SINGLE);
    set_flag(program, text, flags.value + 1, seen.widest >= DOUBLE);
}
