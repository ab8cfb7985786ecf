// Emits code and data, and later patches in the values that were not known. See fixups.h.
#include "apps/asm/assembler.h"
#include "kernel/lib/bytes.h"

#include <stdlib.h>

enum { SHORT_SIZE = offsetof(Fixup, addend) };

uint32_t fixup_load(const Assembler *as, uint32_t offset, Fixup *fixup) {
    const Fixup *stored = (const Fixup *)(as->fixups.list.bytes + offset);
    if (stored->is_full) {
        *fixup = *stored;
        return offset + sizeof *fixup;
    }
    *fixup = (Fixup){.symbol = stored->symbol,
                     .at = stored->at,
                     .kind = stored->kind,
                     .pc = as->program->map->text + stored->at};
    return offset + SHORT_SIZE;
}

void fixup_store(Assembler *as, uint32_t offset, const Fixup *fixup) {
    if (fixup->is_full)
        memcpy(__builtin_assume_aligned(as->fixups.list.bytes + offset, 4), fixup, sizeof *fixup);
    else
        memcpy(__builtin_assume_aligned(as->fixups.list.bytes + offset, 4), fixup, SHORT_SIZE);
}

// The number to patch in, if the value gives one yet. `pc` is an offset into `section`.
static bool number_for(FixKind kind, const Value *value, uint32_t section, uint32_t pc,
                       int64_t *number) {
    bool relative = fix_is_relative(kind);
    if (value->symbol || value->section != (relative ? section : 0))
        return false;
    *number = relative && fits_word(value->number) ? (int32_t)((uint32_t)value->number - pc)
                                                   : value->number;
    return true;
}

// %pcrel_lo(label) takes its value from the auipc at that label, which may be anywhere. So both
// halves wait for the link, which does all the high halves first and remembers their distances.
static bool waits_for_link(FixKind kind) {
    return kind == FIX_PCREL_HI || kind == FIX_GOT_HI || kind == FIX_PCREL_LO;
}

static bool add_fixup(Assembler *as, const Code *code, Fixup *fixup, bool has_line) {
    fixup->symbol = code->value.symbol;
    fixup->kind = code->fix;
    fixup->addend = (int32_t)code->value.number;
    fixup->target_section = code->value.section;
    fixup->file = as->input.frame.origin.file;
    fixup->line = as->input.frame.origin.line;
    fixup->is_full = fixup->in_image || fixup->addend || !fixup->symbol || !has_line;
    uint32_t offset = as->fixups.list.size;
    if ((fixup->in_image ? as->program->image : as->program->text).size > LIMIT_PROGRAM_BYTES)
        return stop_at_limit(as, (Span){0}, "bytes of code and initialised data",
                             LIMIT_PROGRAM_BYTES);
    if (!grow(as, &as->fixups.list, fixup->is_full ? sizeof *fixup : SHORT_SIZE))
        return false;
    fixup_store(as, offset, fixup);
    return true;
}

static bool add_lines(Assembler *as, uint32_t section, uint32_t pc, uint32_t size) {
    for (uint32_t done = 0; done < size; done += 4)
        if (!program_add_line(as->program, &as->sections.lines, section, pc + done,
                              as->input.frame.origin))
            return out_of_memory(as);
    return true;
}

static __attribute__((noinline)) bool emit_slowly(Assembler *as, const Code *code, bool ready,
                                                  bool has_line) {
    uint32_t pc = as->section.pc, section = here(as).section;
    uint32_t size = code->count ? 4 * code->count : patch_size(code->fix);
    if (as->program->listing)
        listing_group_next(as, size);
    if (ready && !has_line)
        return section_put(as, code->words, size);
    uint8_t *place = section_reserve(as, size);
    if (!place)
        return false;
    copy_words(place, code->words, size);
    if (!ready) {
        bool flat = as->section.flat;
        const Buffer *home = flat ? &as->program->text : &as->program->image;
        Fixup fixup = {.at = place - home->bytes, .pc = pc, .section = section, .in_image = !flat};
        if (!add_fixup(as, code, &fixup, has_line))
            return false;
    }
    return !has_line || add_lines(as, section, pc, size);
}

// The usual case: one finished word at the end of the text, which has room for it.
static bool append_word(Assembler *as, uint32_t word) {
    Buffer *text = &as->program->text;
    uint32_t pc = as->section.pc;
    if (!as->section.flat || pc - as->program->map->text != text->size || pc & 3 ||
        text->size == text->capacity || pc == as->section.limit || as->program->listing)
        return false;
    *(uint32_t *)(text->bytes + text->size) = word;
    text->size += 4;
    as->section.pc += 4;
    as->names.fresh_label = NULL;
    return true;
}

bool emit_code(Assembler *as, Code *code, bool has_line) {
    uint32_t pc = as->section.pc;
    if (code->fix) {
        int64_t number;
        if (waits_for_link(code->fix) ||
            !number_for(code->fix, &code->value, here(as).section, pc, &number))
            return emit_slowly(as, code, false, has_line);
        if (!patch_words(&as->parser, code->fix, code->words, number, code->where))
            return false;
    }
    if (!BOARD_FAVOURS_SIZE && code->count == 1 && append_word(as, code->words[0]))
        return program_add_line(as->program, &as->sections.lines, 0, pc, as->input.frame.origin) ||
               out_of_memory(as);
    return emit_slowly(as, code, true, has_line);
}

// A short fix-up has no line of its own. The line table is not sorted yet, so this is slow.
static SourceLine line_of(Assembler *as, const Fixup *fixup) {
    SourceLine line = {fixup->file, fixup->line};
    if (!fixup->is_full)
        program_search_lines(as->program, fixup->pc, &line);
    return line;
}

static uint8_t *place_of(const Assembler *as, const Fixup *fixup) {
    return (fixup->in_image ? as->program->image : as->program->text).bytes + fixup->at;
}

void fixup_patch(Assembler *as, const Fixup *fixup, int64_t number) {
    uint8_t *place = place_of(as, fixup);
    uint32_t words[2] = {0}, size = patch_size(fixup->kind);
    copy_words(words, place, size);
    if (patch_words(&as->parser, fixup->kind, words, number, (Span){0}))
        copy_words(place, words, size);
    if (as->parser.problem.present)
        report_at(as, line_of(as, fixup), fixup->symbol ? symbol_name(fixup->symbol) : (Span){0});
}

static bool resolve(const Assembler *as, const Fixup *fixup, bool linking, int64_t *number) {
    Value value = {
        .number = fixup->addend, .symbol = fixup->symbol, .section = fixup->target_section};
    uint32_t pc = fixup->pc + (linking ? section_base(as, fixup->section) : 0);
    return value_resolve(as, &value, linking) &&
           number_for(fixup->kind, &value, linking ? 0 : fixup->section, pc, number);
}

static bool fixup_try(Assembler *as, const Fixup *fixup, bool linking) {
    int64_t number;
    if (!resolve(as, fixup, linking, &number))
        return false;
    fixup_patch(as, fixup, number);
    return true;
}

void fixups_sweep(Assembler *as) {
    uint32_t kept = 0;
    as->fixups.first_branch = UINT32_MAX;
    for (uint32_t offset = 0; offset < as->fixups.list.size && !as->stopped;) {
        Fixup fixup;
        uint32_t next = fixup_load(as, offset, &fixup);
        bool hopeless = waits_for_link(fixup.kind) || (fixup.symbol && !fixup.symbol->kind);
        if (fixup.kind && (hopeless || !fixup_try(as, &fixup, false))) {
            if (fixup.kind == FIX_BRANCH && kept < as->fixups.first_branch)
                as->fixups.first_branch = kept;
            fixup_store(as, kept, &fixup);
            kept += next - offset;
        }
        offset = next;
    }
    as->fixups.list.size = kept;
    if (as->fixups.first_branch > kept)
        as->fixups.first_branch = kept;
    as->fixups.sweep_due = kept + kept / ASM_SWEEP_DIVISOR + ASM_SWEEP_SLACK_BYTES;
}

// An auipc with %pcrel_hi: its own address, and how far away its target is.
typedef struct HighHalf {
    uint32_t address;
    int32_t distance;
    bool is_got;
} HighHalf;

static int compare_highs(const void *left, const void *right) {
    const HighHalf *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

static void link_low_half(Assembler *as, const Fixup *fixup, const Buffer *highs, uint32_t value) {
    uint32_t addend = fixup->symbol ? fixup->addend : 0;
    const HighHalf key = {.address = value - addend}, *high = NULL;
    if (highs->size)
        high = bsearch(&key, highs->bytes, highs->size / sizeof key, sizeof key, compare_highs);
    if (high) {
        uint8_t *place = place_of(as, fixup);
        Insn load = isa_decode(get_le32(place));
        if (high->is_got && load.op == OP_LW)
            put_le32(place, isa_encode(OP_ADDI, load.rd, load.rs1, 0, 0));
        fixup_patch(as, fixup, (uint32_t)high->distance + addend);
    } else if (!as->report.errors) {
        parser_fail(&as->parser, (Span){0},
                    "%%pcrel_lo needs the label of an auipc with %%pcrel_hi");
        report_at(as, line_of(as, fixup), (Span){"%pcrel_lo", 9});
    }
}

// A name that no file defines may be the library's or the linker's, which RARS has neither of.
static void note_supplier(Assembler *as, const Fixup *fixup) {
    const Symbol *definition = symbol_definition(as, fixup->symbol);
    Clue clue = definition ? CLUE_LIBRARY_CALL : CLUE_GNU_FORM;
    uint32_t address;
    if (!clue_seen(&as->choice.clues, clue) &&
        (definition ? definition->scope == LIBRARY_SCOPE && !as->options->libc
                    : link_supplies(as, symbol_name(fixup->symbol), &address)))
        note_clue_at(as, clue, line_of(as, fixup));
}

static void link_one(Assembler *as, const Fixup *fixup, Buffer *highs) {
    int64_t number;
    const Symbol *symbol = fixup->symbol;
    bool jumps = fixup->kind == FIX_BRANCH || fixup->kind == FIX_JUMP;
    if (jumps && symbol && !symbol->weak && symbol_is_missing(as, symbol)) {
        report_undefined(as, line_of(as, fixup), symbol); // `j _end` does not mean the linker's
        return;
    }
    if (symbol && symbol->kind == KIND_UNDEFINED && as->choice.is_open)
        note_supplier(as, fixup);
    if (!resolve(as, fixup, true, &number)) {
        if (symbol_is_missing(as, fixup->symbol))
            report_undefined(as, line_of(as, fixup), fixup->symbol);
    } else if (fixup->kind == FIX_PCREL_LO) {
        link_low_half(as, fixup, highs, (uint32_t)number);
    } else {
        fixup_patch(as, fixup, number);
        HighHalf high = {fixup->pc + section_base(as, fixup->section), (int32_t)number,
                         fixup->kind == FIX_GOT_HI};
        if (waits_for_link(fixup->kind))
            append(as, highs, (Span){(const char *)&high, sizeof high});
    }
}

void fixups_link(Assembler *as) {
    Buffer highs = {0};
    for (int low_halves = 0; low_halves < 2; low_halves++) {
        Fixup fixup;
        for (uint32_t offset = 0; offset < as->fixups.list.size && !as->stopped;) {
            offset = fixup_load(as, offset, &fixup);
            if (fixup.kind && (fixup.kind == FIX_PCREL_LO) == low_halves)
                link_one(as, &fixup, &highs);
        }
        if (highs.size && !low_halves)
            qsort(highs.bytes, highs.size / sizeof(HighHalf), sizeof(HighHalf), compare_highs);
    }
    buffer_free(as->arena, &highs);
    buffer_free(as->arena, &as->fixups.list);
}
