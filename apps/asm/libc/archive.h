// The C library as the firmware carries it: machine code and data in pieces, each one function or
// variable, so that a program gets only those that it needs. sdk/libc/pack.py makes the tables.
#pragma once

#include <stdint.h>

// An import is a name that the program supplies, such as main. It has no bytes.
typedef enum { PIECE_CODE, PIECE_DATA, PIECE_IMPORT } PieceKind;

// Its bytes and patches end where the next piece's begin. Past its bytes, up to its size, are
// zeros.
typedef struct ArchivePiece {
    uint32_t first_byte;
    uint16_t size, first_patch;
    uint16_t name; // an offset into archive_names; that name may be empty
    uint8_t kind, alignment;
} ArchivePiece;

typedef enum {
    PATCH_WORD,  // adds the address to a word
    PATCH_MINUS, // subtracts it; a jump table has both
    PATCH_HIGH,  // %hi, in a lui
    PATCH_LOAD,  // %lo, in a load or an addi
    PATCH_STORE, // %lo, in a store
    PATCH_JUMP,  // the distance to it, in a jal
} PatchKind;

// A word of a piece that needs the address of another piece, plus the addend.
typedef struct ArchivePatch {
    uint16_t offset, target;
    int16_t addend;
    uint8_t kind;
} ArchivePatch;

// A name that programs may use.
typedef struct ArchiveExport {
    uint16_t name, piece, offset;
    uint8_t for_any_source; // even hand-written source gets it without --libc
} ArchiveExport;

extern const unsigned archive_export_count, archive_piece_count;
extern const ArchiveExport archive_exports[]; // sorted by name
extern const ArchivePiece archive_pieces[];   // one more row ends the last piece
extern const ArchivePatch archive_patches[];  // by piece, then by offset
extern const char archive_names[];
extern const uint8_t archive_bytes[];
