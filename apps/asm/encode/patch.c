// Puts a value into an instruction or a datum, or says why it does not fit.
#include "apps/asm/encode/instruction.h"

enum { MAJOR_MASK = 0x7f, MAJOR_STORE = 0x23, MAJOR_FLOAT_STORE = 0x27 };

unsigned patch_size(FixKind kind) {
    switch (kind) {
    case FIX_BYTE: return 1;
    case FIX_HALF:
    case FIX_SHORT_TARGET: return 2;
    case FIX_PAIR:
    case FIX_PCREL_PAIR:
    case FIX_DOUBLEWORD: return 8;
    default: return 4;
    }
}

static uint32_t with_low(uint32_t word, uint32_t value) {
    unsigned major = word & MAJOR_MASK;
    if (major == MAJOR_STORE || major == MAJOR_FLOAT_STORE)
        return word | isa_place_immediate('S', (int32_t)value);
    return word | value << 20;
}

// Rounded up when the low 12 bits will count as negative.
static uint32_t with_high(uint32_t word, uint32_t value) {
    return word | ((value + 0x800) & 0xfffff000);
}

static const char *mnemonic_of(uint32_t word) {
    return isa_ops[isa_decode(word).op].mnemonic;
}

static __attribute__((cold, noinline)) bool
refuse_range(Parser *parser, uint32_t word, int32_t value, Span where, int low, int high) {
    return parser_fail(parser, where, "%d does not fit %s's range, %d to %d", value,
                       mnemonic_of(word), low, high);
}

static const char *spare_register(const Insn *insn) {
    unsigned spare = REG_T1;
    while (spare == insn->rd || spare == insn->rs1 || spare == insn->rs2)
        spare = spare == REG_T2 ? 28 : spare + 1;
    return isa_register_names[spare];
}

static bool is_written_as_bits(Span where) {
    return where.length > 2 && where.start[0] == '0' && strchr("xXbB", where.start[1]);
}

static void warn_unless_mask(Parser *parser, int32_t value, Span where) {
    if (!is_written_as_bits(where))
        parser_warn(parser, where, "%d is taken as %d, which has the same 12 bits", value,
                    value - 4096);
}

// The register form of addi is add, and of sltiu sltu.
static __attribute__((cold, noinline)) bool refuse_immediate(Parser *parser, uint32_t word,
                                                             int32_t value, Span where) {
    refuse_range(parser, word, value, where, -2048, 2047);
    Insn insn = isa_decode(word);
    const char *spare = spare_register(&insn), *name = isa_ops[insn.op].mnemonic;
    if (value >= 2048 && value < 4096 && is_written_as_bits(where)) {
        parser->problem.clue = CLUE_WIDE_MASK;
        if (insn.op == OP_ANDI || insn.op == OP_ORI || insn.op == OP_XORI)
            parser_help(parser, "for these 12 bits, sign-extended, write %d; else ", value - 4096);
    }
    parser_help(parser, "load it first: li %s, ", spare);
    if (where.start)
        parser_help(parser, "%.*s, then ", SPAN(where));
    else
        parser_help(parser, "%d, then ", value);
    if (insn.kind != CLASS_ALU)
        return parser_help(parser, "add %s, %s, %s and use 0(%s)", spare, spare,
                           isa_register_names[insn.rs1], spare);
    const char *mark = strrchr(name, 'i');
    return parser_help(parser, "%.*s%s %s, %s, %s", (int)(mark - name), name, mark + 1,
                       isa_register_names[insn.rd], isa_register_names[insn.rs1], spare);
}

static __attribute__((noinline)) bool patch_target(Parser *parser, char format, uint32_t *word,
                                                   int32_t distance, Span where) {
    int32_t reach = format == 'B' ? 1 << 12 : 1 << 20;
    if (distance < -reach || distance >= reach) {
        parser_fail(parser, where, "the target is %d bytes away; %s's range is %d to %d", distance,
                    mnemonic_of(*word), -reach, reach - 2);
        if ((uint32_t)distance + LIMIT_PROGRAM_BYTES > 2 * LIMIT_PROGRAM_BYTES)
            return parser_help(parser,
                               "no code is that far away: does the label stand after .text?");
        if (format == 'B')
            parser->problem.clue = CLUE_FAR_BRANCH;
        return parser_help(parser, format == 'B' ? "branch on the opposite condition over a j"
                                                 : "call and tail reach any address");
    }
    if (distance & 1)
        return parser_fail(parser, where, "the target is an odd number of bytes away, %d",
                           distance);
    *word |= isa_place_immediate(format, distance);
    return true;
}

static bool patch_short_target(Parser *parser, uint32_t *bits, int32_t distance, Span where) {
    uint16_t half = (uint16_t)*bits;
    uint32_t word = isa_expand(half);
    char format = isa_decode(word).op == OP_JAL ? 'J' : 'B';
    if (!patch_target(parser, format, &word, distance, where))
        return false;
    if (!isa_compress(word, half, &half))
        return parser_fail(parser, where, "the target is %d bytes away, too far for 16 bits",
                           distance);
    *bits = half;
    return true;
}

// RARS and GNU as both keep the low bits and warn.
static void patch_datum(Parser *parser, FixKind kind, uint32_t words[2], int64_t number,
                        Span where) {
    unsigned bits = 8 * patch_size(kind);
    words[0] = (uint32_t)number;
    words[1] = (uint64_t)number >> 32;
    if (bits == 64 ||
        (fits_word(number) && (bits == 32 || (uint32_t)((int32_t)number >> bits) + 1 <= 1)))
        return;
    parser_warn(parser, where, "the value does not fit in %u bits, and is cut to 0x%x", bits,
                words[0] & UINT32_MAX >> (32 - bits));
}

bool patch_words(Parser *parser, FixKind kind, uint32_t words[2], int64_t number, Span where) {
    int32_t value = (int32_t)number;
    if (kind >= FIX_BYTE && kind <= FIX_DOUBLEWORD) {
        patch_datum(parser, kind, words, number, where);
        return true;
    }
    if (!fits_word(number))
        return parser_fail(parser, where,
                           "the value does not fit in 32 bits; this is RV32, not RV64");
    switch (kind) {
    case FIX_IMMEDIATE:
        if (value >= 2048 && value < 4096 && parser_means(parser, MEANS_WIDE_MASKS))
            warn_unless_mask(parser, value, where);
        else if (value < -2048 || value > 2047)
            return refuse_immediate(parser, words[0], value, where);
        // fall through
    case FIX_LO:
    case FIX_PCREL_LO: words[0] = with_low(words[0], value); break;
    case FIX_SHIFT:
        if (value < 0 || value > 31)
            return refuse_range(parser, words[0], value, where, 0, 31);
        words[0] |= value << 20;
        break;
    case FIX_UPPER:
        if (value < -0x80000 || value > 0xfffff) {
            refuse_range(parser, words[0], value, where, 0, 0xfffff);
            return parser_help(parser, "it takes only the upper 20 bits; li loads any value");
        }
        words[0] |= (uint32_t)value << 12;
        break;
    case FIX_PAIR:
    case FIX_PCREL_PAIR: words[1] = with_low(words[1], value); // fall through
    case FIX_HI:
    case FIX_GOT_HI:
    case FIX_PCREL_HI: words[0] = with_high(words[0], value); break;
    case FIX_SHORT_TARGET: return patch_short_target(parser, words, value, where);
    case FIX_BRANCH: return patch_target(parser, 'B', words, value, where);
    case FIX_JUMP: return patch_target(parser, 'J', words, value, where);
    default: break;
    }
    return true;
}
