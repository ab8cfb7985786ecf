// Directives that choose a section, or make room in one.
#include "apps/asm/dialects/standard/standard.h"
#include "kernel/lib/bytes.h"

enum { NOP = 0x00000013, COMPRESSED_NOP = 0x0001, LARGEST_ALIGNMENT = 22 };

static bool starts_with(Span name, const char *prefix) {
    return name.length >= strlen(prefix) && !strncmp(name.start, prefix, strlen(prefix));
}

// RARS's files all add to one .text and one .data. Each of GNU's has its own, and only the first
// file's can have their addresses from the start, unless another dialect has taken those.
static bool select_plain(Assembler *as, Rank rank) {
    bool is_text = rank == RANK_TEXT;
    if (assembling_gnu(as) && (as->names.scope || as->dialects.state))
        return section_select(as, text_span(is_text ? ".text" : ".data"), rank);
    section_switch(as, is_text ? SECTION_TEXT : SECTION_DATA);
    if (!is_text)
        as->file.packed = false;
    return true;
}

bool select_text(Assembler *as) {
    return select_plain(as, RANK_TEXT);
}

static bool move_to_address(Assembler *as) {
    const char *start = as->parser.token.text.start;
    int64_t address;
    if (!parse_constant(&as->parser, 0, UINT32_MAX, &address))
        return false;
    Span where = lex_since(&as->parser, start);
    if (in_code(as) && (address < as->section.pc || address >= as->section.limit || address & 3))
        return parser_fail(&as->parser, where,
                           "code can go on at a multiple of 4 from 0x%08x to 0x%08x",
                           as->section.pc, as->section.limit - 4);
    return section_set_pc(as, where, address);
}

// RARS takes an address here, and ignores anything else.
bool text_directive(Assembler *as, int rank) {
    Parser *parser = &as->parser;
    lex_accept(parser, ':');
    if (!select_plain(as, rank) || !lex_more(parser))
        return !parser_failed(parser);
    if (!assembling_gnu(as) &&
        (parser->token.kind == TOKEN_NUMBER || name_is_defined(parser, parser->token.text)))
        return move_to_address(as);
    parser_warn(parser, parser->token.text, "the rest of the line is ignored");
    return skip_rest(as, 0);
}

static Rank rank_of(Span name, Span flags) {
    static const char discarded[][18] = {".debug", ".gcc_except_table", ".comment",
                                         ".note",  ".eh_frame",         ".llvm_"};
    for (size_t i = 0; i < COUNT_OF(discarded); i++)
        if (starts_with(name, discarded[i]))
            return RANK_DISCARDED;
    if (starts_with(name, ".text") || memchr(flags.start, 'x', flags.length))
        return span_equals(name, ".text") ? RANK_TEXT : RANK_NAMED_TEXT;
    if (starts_with(name, ".bss") || starts_with(name, ".sbss") || starts_with(name, ".tbss"))
        return RANK_BSS;
    if (starts_with(name, ".init_array") || starts_with(name, ".preinit_array") ||
        starts_with(name, ".ctors"))
        return RANK_INIT_ARRAY;
    if (starts_with(name, ".fini_array") || starts_with(name, ".dtors"))
        return RANK_FINI_ARRAY;
    return span_equals(name, ".data") ? RANK_DATA : RANK_NAMED_DATA;
}

// .preinit_array, then .init_array.00101 and so on by number, then plain .init_array. The numbers
// of the older .ctors and .dtors count the other way.
static bool select_array(Assembler *as, Span name, Rank rank) {
    const char *dot = memchr(name.start + 1, '.', name.length - 1);
    uint64_t number;
    if (!section_select(as, name, rank))
        return false;
    as->sections.has_arrays = true;
    as->section.priority = starts_with(name, ".pre") ? 0 : UINT16_MAX;
    if (dot && span_digits(span_between(dot + 1, span_end(name)), 10, &number))
        as->section.priority = name.start[2] == 't' ? UINT16_MAX - number : number;
    return true;
}

// To RARS, the usual names are just other words for .text and .data.
static bool select_named(Assembler *as, Span name, Rank rank) {
    if (rank == RANK_TEXT || rank == RANK_DATA)
        return select_plain(as, rank);
    if (rank == RANK_INIT_ARRAY || rank == RANK_FINI_ARRAY)
        return select_array(as, name, rank);
    if (!assembling_gnu(as) && starts_with(name, ".text"))
        return select_plain(as, RANK_TEXT);
    if (!assembling_gnu(as) &&
        (starts_with(name, ".data") || starts_with(name, ".rodata") || starts_with(name, ".sdata")))
        return select_plain(as, RANK_DATA);
    return section_select(as, rank == RANK_DISCARDED ? text_span(".debug") : name, rank);
}

bool named_section_directive(Assembler *as, int rank) {
    lex_accept(&as->parser, ':');
    return select_named(as, text_span(rank == RANK_BSS ? ".bss" : ".rodata"), rank);
}

static bool push_section(Assembler *as) {
    if (as->file.pushed_count == LIMIT_SECTION_DEPTH)
        return stop_at_limit(as, (Span){0}, "pushed sections", LIMIT_SECTION_DEPTH);
    as->file.pushed[as->file.pushed_count][0] = as->sections.index;
    as->file.pushed[as->file.pushed_count++][1] = as->sections.previous;
    return true;
}

// section = name ["," flags ...]. A name may hold characters that others cannot.
bool section_directive(Assembler *as, int pushes) {
    Parser *parser = &as->parser;
    if (!lex_more(parser)) {
        parser_warn(parser, statement_word(as->line.text),
                    "no section is named, so the line is ignored");
        return true;
    }
    const char *start = parser->token.text.start + (parser->token.kind == TOKEN_STRING);
    Span name = {start, strcspn(start, "\", \t;#")};
    lex_from(parser, span_end(name) + (*span_end(name) == '"'));
    Span flags =
        lex_more(parser) && parser->token.kind == TOKEN_STRING ? parser->token.text : text_span("");
    Rank rank = rank_of(name, flags);
    if (rank == RANK_TEXT || rank == RANK_DATA || flags.length)
        note_gnu_idiom(as);
    return (!pushes || push_section(as)) && select_named(as, name, rank) && skip_rest(as, 0);
}

bool previous_directive(Assembler *as, int pops) {
    if (!pops) {
        section_switch(as, as->sections.previous);
        return true;
    }
    if (!as->file.pushed_count)
        return parser_fail(&as->parser, statement_word(as->line.text),
                           "no section has been pushed");
    const uint16_t *pushed = as->file.pushed[--as->file.pushed_count];
    section_switch(as, pushed[0]);
    as->sections.previous = pushed[1];
    return true;
}

static uint32_t padding(Assembler *as, unsigned power) {
    as->section.alignment = MAX_OF(as->section.alignment, power);
    return -as->section.pc & ((1u << power) - 1);
}

// RARS takes the labels along.
static bool skip_with_labels(Assembler *as, Span where, uint32_t size) {
    Symbol *fresh = as->names.fresh_label;
    move_fresh_labels(as, as->section.pc + size);
    bool skipped = section_skip(as, where, size);
    as->names.fresh_label = fresh;
    return skipped;
}

bool align_naturally(Assembler *as, uint32_t size) {
    bool packed = as->file.packed || parser_means(&as->parser, MEANS_PACKED_DATA);
    if (assembling_gnu(as) || (packed && !in_code(as)))
        return true;
    uint32_t missing = padding(as, size / 2 - size / 8); // 1, 2, 4 or 8 as a power of two
    return !missing || skip_with_labels(as, (Span){0}, missing);
}

static bool pad_with_nops(Assembler *as, Span where, uint32_t size) {
    static const uint32_t nop = NOP, short_nop = COMPRESSED_NOP;
    return section_skip(as, where, size & 1) && section_put(as, &short_nop, size & 2) &&
           section_fill(as, where, size / 4, &nop, 4);
}

// RARS never pads its text: there, .align applies to the data.
static bool align_as_rars(Assembler *as, Span where, unsigned power) {
    uint16_t index = as->sections.index, previous = as->sections.previous;
    if (!in_code(as)) {
        as->file.packed |= !power;
        return skip_with_labels(as, where, padding(as, power));
    }
    if (!align_naturally(as, 4))
        return false;
    section_switch(as, SECTION_DATA);
    bool skipped = section_skip(as, where, padding(as, MAX_OF(power, 2)));
    section_switch(as, index);
    as->sections.previous = previous;
    return skipped;
}

// optional = ["," [constant]]
static bool optional_constant(Parser *parser, int64_t low, int64_t high, int64_t *number) {
    lex_accept(parser, ',');
    return parser->token.kind == ',' || parser->token.kind == TOKEN_END ||
           parse_constant(parser, low, high, number);
}

static bool parse_alignment(Parser *parser, bool in_bytes, unsigned *power) {
    int64_t number;
    const char *start = parser->token.text.start;
    if (!parse_constant(parser, 0, in_bytes ? 1 << LARGEST_ALIGNMENT : LARGEST_ALIGNMENT, &number))
        return false;
    *power = !in_bytes ? number : number ? __builtin_ctz(number) : 0;
    return !in_bytes || !(number & (number - 1)) ||
           parser_fail(parser, lex_since(parser, start), "an alignment must be a power of two");
}

// Any number of bytes will do. Padding in code must still be whole instructions.
static bool align_as_ripes(Assembler *as, Span where) {
    int64_t boundary, fill = 0, most = 0;
    if (!parse_constant(&as->parser, 0, 1 << LARGEST_ALIGNMENT, &boundary) ||
        !optional_constant(&as->parser, 0, 255, &fill) ||
        !optional_constant(&as->parser, 0, INT32_MAX, &most))
        return false;
    uint32_t unit = MAX_OF(boundary, 1), size = (unit - as->section.pc % unit) % unit;
    if (most && size > most)
        return true;
    padding(as, __builtin_ctz(unit));
    return in_code(as) ? pad_with_nops(as, where, size + (-(as->section.pc + size) & 3))
                       : section_fill(as, where, size, &fill, 1);
}

// align = boundary ["," [fill] ["," most]]
bool align_directive(Assembler *as, int style) {
    Parser *parser = &as->parser;
    Span where = parser->token.text;
    unsigned power;
    int64_t fill = INT64_MIN, most = UINT32_MAX;
    uint32_t unit = MAX_OF((style & (FILL_HALVES | FILL_WORDS)) / 2, 1);
    style &= ~(FILL_HALVES | FILL_WORDS);
    if (style == ALIGN_PLAIN && parser_means(parser, MEANS_ALIGN_BYTES))
        return align_as_ripes(as, where);
    if (!parse_alignment(parser, style == ALIGN_BYTES, &power) ||
        !optional_constant(parser, unit > 1 ? INT32_MIN : -128, unit > 1 ? UINT32_MAX : 255,
                           &fill) ||
        !optional_constant(parser, 0, UINT32_MAX, &most))
        return false;
    if (style == ALIGN_PLAIN && fill == INT64_MIN && !assembling_gnu(as) &&
        !(in_code(as) && as->file.gnu_idioms))
        return align_as_rars(as, where, power);
    uint32_t size = padding(as, power);
    if (most && size > most)
        return true;
    if (fill == INT64_MIN)
        return in_code(as) ? pad_with_nops(as, where, size) : section_skip(as, where, size);
    return section_skip(as, where, size % unit) &&
           section_fill(as, where, size / unit, &fill, unit);
}

// nop = [bytes]
bool nop_directive(Assembler *as, int unused) {
    (void)unused;
    Span where = as->parser.token.text;
    int64_t size = 1;
    return optional_constant(&as->parser, 0, INT32_MAX, &size) &&
           pad_with_nops(as, where, (MAX_OF(size, 1) + 3) & ~3);
}

// org = (offset | address in this section) ["," fill]
bool org_directive(Assembler *as, int unused) {
    (void)unused;
    Parser *parser = &as->parser;
    const char *start = parser->token.text.start;
    Value target;
    int64_t fill = 0;
    if (!parse_expression(parser, &target))
        return false;
    Span where = lex_since(parser, start);
    if (!optional_constant(parser, -128, 255, &fill))
        return false;
    uint32_t pc = (uint32_t)target.number + (target.is_address ? 0 : as->section.base);
    if (target.symbol || (target.is_address && target.section != here(as).section) ||
        pc < as->section.pc)
        return parser_fail(parser, where, ".org can only move forwards within its section");
    return section_fill(as, where, pc - as->section.pc, &(uint8_t){(uint8_t)fill}, 1);
}

static bool allocate_common(Assembler *as, Span name, uint32_t size, unsigned power) {
    uint16_t index = as->sections.index, previous = as->sections.previous;
    bool allocated = section_select(as, text_span(".bss"), RANK_BSS) &&
                     section_skip(as, name, padding(as, power)) && define_label(as, name) &&
                     section_skip(as, name, size);
    section_switch(as, index);
    as->sections.previous = previous;
    return allocated;
}

// common = name "," size ["," alignment]. It is weak, so that files that each declare it share one.
bool common_directive(Assembler *as, int is_local) {
    Parser *parser = &as->parser;
    Span name;
    int64_t size;
    if (!parser_name(parser, &name) || !parse_constant(parser, 0, INT32_MAX, &size))
        return false;
    unsigned power = size >= 8 ? 3 : size >= 4 ? 2 : size >= 2;
    if (lex_more(parser) && !parse_alignment(parser, true, &power))
        return false;
    const Symbol *symbol = symbol_find(as, name, SPACE_VALUES);
    return (is_local || (symbol && symbol->local) || declare_global(as, name, true)) &&
           allocate_common(as, name, size, power);
}

static bool is_global_already(const Assembler *as, Span name) {
    const Symbol *symbol;
    for (uint32_t cursor = 0; (symbol = symbol_namesake(as, name, &cursor));)
        if (symbol->kind != KIND_UNDEFINED && (symbol->global || symbol->scope == as->names.scope))
            return true;
    return false;
}

// RARS's `.extern name size` makes a global near gp. GNU's, without a size, says nothing new.
bool extern_directive(Assembler *as, int unused) {
    Parser *parser = &as->parser;
    Span name;
    int64_t size;
    if (!parser_name(parser, &name))
        return false;
    if (!lex_more(parser) ||
        (parser->token.kind == TOKEN_NAME && !name_is_defined(parser, parser->token.text)))
        return skip_rest(as, unused);
    const MemoryMap *map = as->program->map;
    uint32_t address = map->extern_base + as->sections.extern_size;
    uint32_t end = map->data > map->extern_base ? map->data : map->heap;
    if (!parse_constant(parser, 0, INT32_MAX, &size))
        return false;
    if (is_global_already(as, name))
        return true;
    if (!map->extern_base || end <= map->extern_base) // the machine sets no room aside for these
        return declare_global(as, name, false) && allocate_common(as, name, size, 2);
    if (size > end - address)
        return parser_fail(parser, name, "past the limit of %u bytes of .extern variables",
                           end - map->extern_base) ||
               parser_help(parser, "use .globl and .space in the data");
    as->sections.extern_size += size;
    return define_symbol(as, name, &(Value){.number = address, .is_address = true}, false) &&
           declare_global(as, name, false);
}
