// Emits code and data, and patches what was not known then. Fix-ups are swept up as they pile up,
// so a long program needs room only for those that still wait.
#include "apps/asm/fixup.h"

#include <stdlib.h>

enum { SHORT_SIZE = offsetof(Fixup, addend), SWEEP_SLACK = BY_RAM(64, 1024, 4096) };

uint32_t fixup_load(const Assembler *as, uint32_t offset, Fixup *fixup) {
    const Fixup *stored = (const Fixup *)(as->fixups.bytes + offset);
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
        memcpy(__builtin_assume_aligned(as->fixups.bytes + offset, 4), fixup, sizeof *fixup);
    else
        memcpy(__builtin_assume_aligned(as->fixups.bytes + offset, 4), fixup, SHORT_SIZE);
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

// A %pcrel_lo may come anywhere, so both halves wait for the link.
static bool waits_for_link(FixKind kind) {
    return kind == FIX_PCREL_HI || kind == FIX_PCREL_LO;
}

static bool add_fixup(Assembler *as, const Code *code, Fixup *fixup, bool has_line) {
    fixup->symbol = code->value.symbol;
    fixup->kind = code->fix;
    fixup->addend = (int32_t)code->value.number;
    fixup->target_section = code->value.section;
    fixup->file = as->frame.origin.file;
    fixup->line = as->frame.origin.line;
    fixup->is_full = fixup->in_image || fixup->addend || !fixup->symbol || !has_line;
    uint32_t offset = as->fixups.size;
    if (!grow(as, &as->fixups, fixup->is_full ? sizeof *fixup : SHORT_SIZE))
        return false;
    fixup_store(as, offset, fixup);
    return true;
}

static bool add_lines(Assembler *as, uint32_t section, uint32_t pc, uint32_t size) {
    for (uint32_t done = 0; done < size; done += 4)
        if (!program_add_line(as->program, &as->lines, section, pc + done, as->frame.origin))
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
    as->fresh_label = NULL;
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
    if (code->count == 1 && append_word(as, code->words[0]))
        return program_add_line(as->program, &as->lines, 0, pc, as->frame.origin) ||
               out_of_memory(as);
    return emit_slowly(as, code, true, has_line);
}

// Until the link, the line table is in no order if code has gone to more than one section.
static SourceLine line_of(Assembler *as, const Fixup *fixup) {
    SourceLine line = {fixup->file, fixup->line};
    if (!fixup->is_full)
        program_search_lines(as->program, fixup->pc, &line);
    return line;
}

void fixup_patch(Assembler *as, const Fixup *fixup, int64_t number) {
    uint8_t *place = (fixup->in_image ? as->program->image : as->program->text).bytes + fixup->at;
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

bool fixup_try(Assembler *as, const Fixup *fixup, bool linking) {
    int64_t number;
    if (!resolve(as, fixup, linking, &number))
        return false;
    fixup_patch(as, fixup, number);
    return true;
}

void fixups_sweep(Assembler *as) {
    uint32_t kept = 0;
    as->first_branch = UINT32_MAX;
    for (uint32_t offset = 0; offset < as->fixups.size && !as->stopped;) {
        Fixup fixup;
        uint32_t next = fixup_load(as, offset, &fixup);
        bool hopeless = waits_for_link(fixup.kind) || (fixup.symbol && !fixup.symbol->kind);
        if (fixup.kind && (hopeless || !fixup_try(as, &fixup, false))) {
            if (fixup.kind == FIX_BRANCH && kept < as->first_branch)
                as->first_branch = kept;
            fixup_store(as, kept, &fixup);
            kept += next - offset;
        }
        offset = next;
    }
    as->fixups.size = kept;
    if (as->first_branch > kept)
        as->first_branch = kept;
    as->sweep_due = kept + kept / BY_RAM(8, 2, 1) + SWEEP_SLACK;
}

// What an auipc with %pcrel_hi reaches for.
typedef struct Reach {
    uint32_t address;
    int32_t distance;
} Reach;

static int compare_reaches(const void *left, const void *right) {
    const Reach *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

static void link_low_half(Assembler *as, const Fixup *fixup, const Buffer *reaches,
                          uint32_t value) {
    uint32_t addend = fixup->symbol ? fixup->addend : 0;
    const Reach key = {.address = value - addend}, *reach = NULL;
    if (reaches->size)
        reach =
            bsearch(&key, reaches->bytes, reaches->size / sizeof key, sizeof key, compare_reaches);
    if (reach) {
        fixup_patch(as, fixup, (uint32_t)reach->distance + addend);
    } else if (!as->errors) {
        parser_fail(&as->parser, (Span){0},
                    "%%pcrel_lo needs the label of an auipc with %%pcrel_hi");
        report_at(as, line_of(as, fixup), (Span){"%pcrel_lo", 9});
    }
}

static void link_one(Assembler *as, const Fixup *fixup, Buffer *reaches) {
    int64_t number;
    if (!resolve(as, fixup, true, &number)) {
        if (symbol_is_missing(as, fixup->symbol))
            report_undefined(as, line_of(as, fixup), fixup->symbol);
    } else if (fixup->kind == FIX_PCREL_LO) {
        link_low_half(as, fixup, reaches, (uint32_t)number);
    } else {
        fixup_patch(as, fixup, number);
        Reach reach = {fixup->pc + section_base(as, fixup->section), (int32_t)number};
        if (fixup->kind == FIX_PCREL_HI)
            append(as, reaches, (Span){(const char *)&reach, sizeof reach});
    }
}

void fixups_link(Assembler *as) {
    Buffer reaches = {0};
    for (int low_halves = 0; low_halves < 2; low_halves++) {
        Fixup fixup;
        for (uint32_t offset = 0; offset < as->fixups.size && !as->stopped;) {
            offset = fixup_load(as, offset, &fixup);
            if (fixup.kind && (fixup.kind == FIX_PCREL_LO) == low_halves)
                link_one(as, &fixup, &reaches);
        }
        if (reaches.size && !low_halves)
            qsort(reaches.bytes, reaches.size / sizeof(Reach), sizeof(Reach), compare_reaches);
    }
    buffer_free(as->arena, &reaches);
    buffer_free(as->arena, &as->fixups);
}
