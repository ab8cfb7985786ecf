// Links the C library: finds the pieces that the program needs, places them after its own code and
// data, and fills in the addresses by which they refer to each other.
#include "apps/asm/assembler.h"
#include "apps/asm/libc/archive.h"
#include "kernel/lib/bytes.h"

#include <stdlib.h>

// In place of a piece's address:
#define UNUSED UINT32_MAX
#define NEEDED 0

enum { BLOCK_BYTES = 64 };

typedef struct Linker {
    Assembler *as;
    Buffer addresses; // of each piece
} Linker;

// Stale after any allocation in the arena.
static uint32_t *address_of(const Linker *linker, unsigned piece) {
    return (uint32_t *)linker->addresses.bytes + piece;
}

static int compare_name(const void *key, const void *row) {
    const Span *name = key;
    const char *other = archive_names + ((const ArchiveExport *)row)->name;
    int order = strncmp(name->start, other, name->length);
    return order ? order : -(other[name->length] != '\0');
}

static const ArchiveExport *find_export(Span name) {
    return bsearch(&name, archive_exports, archive_export_count, sizeof *archive_exports,
                   compare_name);
}

bool library_has(Span name) {
    return find_export(name) != NULL;
}

bool library_is_for_any_source(Span name) {
    const ArchiveExport *export = find_export(name);
    return export && export->for_any_source;
}

static bool begins(Span name, const char *prefix) {
    return name.length >= strlen(prefix) && memcmp(name.start, prefix, strlen(prefix)) == 0;
}

const char *library_absence(Span name) {
    if (span_equals(name, "__cxa_throw") || span_equals(name, "__cxa_allocate_exception"))
        return "C++ exceptions are not supported";
    if (begins(name, "_ZSt") || begins(name, "_ZNKSt") || begins(name, "_ZNS") ||
        span_equals(name, "__dynamic_cast"))
        return "the C++ standard library is not supported";
    if (!archive_export_count)
        return "this build has no C library: install the RISC-V GCC and picolibc, and make again";
    return BOARD_HAS_FULL_C_LIBRARY ? NULL
                                    : "this board has only part of the C library; try --board virt";
}

// The recursion is as deep as the library's own calls.
static void need(Linker *linker, unsigned piece) {
    if (*address_of(linker, piece) != UNUSED)
        return;
    *address_of(linker, piece) = NEEDED;
    for (unsigned i = archive_pieces[piece].first_patch; i < archive_pieces[piece + 1].first_patch;
         i++)
        need(linker, archive_patches[i].target);
}

// Leaves `addresses` empty if the program needs nothing.
static bool choose_pieces(Linker *linker) {
    size_t size = archive_piece_count * sizeof(uint32_t);
    Span name;
    for (uint32_t cursor = 0; link_next_wanted(linker->as, &cursor, &name);) {
        const ArchiveExport *export = find_export(name);
        if (export && !linker->addresses.size) {
            if (!grow(linker->as, &linker->addresses, size))
                return false;
            memset(linker->addresses.bytes, 0xff, size);
        }
        if (export)
            need(linker, export->piece);
    }
    return linker->addresses.size != 0;
}

static bool is_chosen(const Linker *linker, unsigned piece, PieceKind kind) {
    return archive_pieces[piece].kind == kind && *address_of(linker, piece) != UNUSED;
}

// An import that the program lacks is 0, as a weak symbol would be.
static void find_imports(Linker *linker) {
    for (unsigned i = 0; i < archive_piece_count; i++) {
        uint32_t address;
        if (is_chosen(linker, i, PIECE_IMPORT) &&
            link_find(linker->as, text_span(archive_names + archive_pieces[i].name), &address))
            *address_of(linker, i) = address;
    }
}

// A program that runs off its last instruction must not run on into the library.
static bool add_exit(Assembler *as) {
    static const uint32_t words[] = {0x00000513, 0x05d00893, 0x73}; // li a0, 0; li a7, 93; ecall
    uint32_t address;
    return link_add_bytes(as, true, 2, words, sizeof words, &address);
}

// Works out where add_pieces will put them, since each may refer to one that comes later.
static bool place_pieces(Linker *linker, PieceKind kind) {
    uint32_t next;
    if (!link_add_bytes(linker->as, kind == PIECE_CODE, 2, NULL, 0, &next))
        return false;
    for (unsigned i = 0; i < archive_piece_count; i++) {
        if (!is_chosen(linker, i, kind))
            continue;
        next += -next & (archive_pieces[i].alignment - 1);
        *address_of(linker, i) = next;
        next += archive_pieces[i].size;
    }
    return true;
}

// What to add to the word at `place`, whose field is zero, to make it refer to `target`.
static uint32_t patch_bits(PatchKind kind, uint32_t place, uint32_t target) {
    uint32_t distance = target - place;
    switch (kind) {
    case PATCH_WORD: return target;
    case PATCH_MINUS: return -target;
    case PATCH_HIGH: return (target + 0x800) & 0xfffff000;
    case PATCH_LOAD: return target << 20;
    case PATCH_STORE: return (target & 0xfe0) << 20 | (target & 0x1f) << 7;
    default:
        return (distance & 0x100000) << 11 | (distance & 0x7fe) << 20 | (distance & 0x800) << 9 |
               (distance & 0xff000);
    }
}

// It goes a block at a time. The block has room for a patched word that starts in its last bytes.
static bool add_piece(Linker *linker, unsigned index) {
    const ArchivePiece *piece = &archive_pieces[index];
    const ArchivePatch *patch = &archive_patches[piece->first_patch];
    const ArchivePatch *patches_end = &archive_patches[piece[1].first_patch];
    uint32_t stored = piece[1].first_byte - piece->first_byte, start = *address_of(linker, index);
    uint32_t done = 0, address;
    bool is_code = piece->kind == PIECE_CODE;
    if (!link_add_bytes(linker->as, is_code, __builtin_ctz(piece->alignment), NULL, 0, &address))
        return false;
    for (uint32_t size; done < stored; done += size) {
        uint8_t block[BLOCK_BYTES + 4];
        size = MIN_OF(stored - done, BLOCK_BYTES);
        memcpy(block, archive_bytes + piece->first_byte + done,
               MIN_OF(stored - done, sizeof block));
        for (; patch < patches_end && patch->offset < done + BLOCK_BYTES; patch++) {
            size = MAX_OF(size, patch->offset + 4 - done);
            uint8_t *word = block + (patch->offset - done);
            uint32_t target = *address_of(linker, patch->target) + patch->addend;
            put_le32(word, get_le32(word) + patch_bits(patch->kind, start + patch->offset, target));
        }
        if (!link_add_bytes(linker->as, is_code, 0, block, size, &address))
            return false;
    }
    return link_add_bytes(linker->as, is_code, 0, NULL, piece->size - stored, &address);
}

static bool add_pieces(Linker *linker, PieceKind kind) {
    for (unsigned i = 0; i < archive_piece_count; i++)
        if (is_chosen(linker, i, kind) && !add_piece(linker, i))
            return false;
    return true;
}

static bool define_exports(Linker *linker) {
    for (const ArchiveExport *at = archive_exports; at < archive_exports + archive_export_count;
         at++) {
        Span name = text_span(archive_names + at->name);
        uint32_t start = *address_of(linker, at->piece);
        bool is_own_name = archive_pieces[at->piece].name == at->name;
        if (start != UNUSED && (is_own_name || link_is_wanted(linker->as, name)) &&
            !link_define(linker->as, name, start + at->offset))
            return false;
    }
    return true;
}

// The other functions get labels that a program cannot refer to, for backtraces and profiles. On a
// small board they have no names, and neighbours share one label.
static bool label_functions(Linker *linker) {
    bool follows_unnamed = false;
    for (unsigned i = 0; i < archive_piece_count; i++) {
        if (!is_chosen(linker, i, PIECE_CODE))
            continue;
        Span name = text_span(archive_names + archive_pieces[i].name);
        const ArchiveExport *export = find_export(name);
        bool has_label = name.length ? export && export->piece == i : follows_unnamed;
        follows_unnamed = !name.length;
        if (!name.length)
            name = text_span("__library");
        SymbolInfo label = {name.start, name.length, *address_of(linker, i), SYMBOL_LABEL, false};
        if (!has_label && !program_add_symbol(linker->as->program, &label))
            return out_of_memory(linker->as);
    }
    return true;
}

static bool link_pieces(Linker *linker) {
    find_imports(linker);
    linker->as->program->compressed |= !BOARD_HAS_FULL_C_LIBRARY;
    return add_exit(linker->as) && place_pieces(linker, PIECE_CODE) &&
           place_pieces(linker, PIECE_DATA) && add_pieces(linker, PIECE_CODE) &&
           add_pieces(linker, PIECE_DATA) && define_exports(linker) && label_functions(linker);
}

void library_link(Assembler *as) {
    Linker linker = {.as = as};
    if (choose_pieces(&linker))
        link_pieces(&linker);
    buffer_free(as->arena, &linker.addresses);
}
