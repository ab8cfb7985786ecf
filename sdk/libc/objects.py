"""Reads a relocatable RV32 ELF file as pieces, one a section, that refer to each other."""

import struct
from bisect import bisect_left
from dataclasses import dataclass, field
from typing import NamedTuple

# Relocation types, from the RISC-V ELF psABI.
R_32, R_BRANCH, R_JAL, R_CALL, R_CALL_PLT = 1, 16, 17, 18, 19
R_PCREL_HI20, R_PCREL_LO12_I, R_PCREL_LO12_S, R_HI20, R_LO12_I, R_LO12_S = range(23, 29)
R_TPREL_HI20, R_TPREL_LO12_I, R_TPREL_LO12_S, R_TPREL_ADD = range(29, 33)
R_ADD32, R_SUB32, R_ALIGN, R_RVC_BRANCH, R_RVC_JUMP, R_RELAX = 35, 39, 43, 44, 45, 51

SHT_SYMTAB, SHT_RELA, SHT_NOBITS, SHF_ALLOC, SHF_EXECINSTR = 2, 4, 8, 2, 4
STB_LOCAL, STB_WEAK, STT_FUNC, SHN_UNDEF = 0, 2, 2, 0
LUI, JAL = 0x37, 0x6f

# Every address becomes absolute. So does a thread-local variable's, since there is one thread.
ABSOLUTE = {R_32: "WORD", R_ADD32: "WORD", R_SUB32: "MINUS",
            R_HI20: "HIGH", R_PCREL_HI20: "HIGH", R_TPREL_HI20: "HIGH",
            R_LO12_I: "LOAD", R_PCREL_LO12_I: "LOAD", R_TPREL_LO12_I: "LOAD",
            R_LO12_S: "STORE", R_PCREL_LO12_S: "STORE", R_TPREL_LO12_S: "STORE"}


class Place(NamedTuple):
    piece: "Piece"
    offset: int


class Relocation(NamedTuple):
    offset: int
    kind: int
    target: Place


@dataclass(eq=False)
class Piece:
    kind: str  # CODE, DATA, or IMPORT for a name that is not defined
    contents: bytearray
    alignment: int = 1
    name: str = ""
    relocations: list[Relocation] = field(default_factory=list)

    def word(self, offset: int) -> int:
        return int.from_bytes(self.contents[offset:offset + 4], "little")

    def set_word(self, offset: int, value: int) -> None:
        room = len(self.contents) - offset  # the last instruction may be a short one
        self.contents[offset:offset + 4] = value.to_bytes(4, "little")[:room]

    def calls(self) -> list[int]:
        return sorted(at for at, kind, _ in self.relocations if kind in (R_CALL, R_CALL_PLT))


class Section(NamedTuple):
    name: int
    kind: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    alignment: int
    entry_size: int


def read_object(file: bytes) -> dict[str, Place]:
    """Gives the global symbols."""
    start, count = struct.unpack_from("<I12xH", file, 32)
    sections = [Section(*struct.unpack_from("<10I", file, start + 40 * i)) for i in range(count)]

    def contents(section: Section) -> bytes:
        end = section.offset + section.size
        return bytes(section.size) if section.kind == SHT_NOBITS else file[section.offset:end]

    pieces = {index: Piece("CODE" if section.flags & SHF_EXECINSTR else "DATA",
                           bytearray(contents(section)), max(section.alignment, 1))
              for index, section in enumerate(sections) if section.flags & SHF_ALLOC}
    table = next(section for section in sections if section.kind == SHT_SYMTAB)
    names = contents(sections[table.link])
    places, found = [], {}
    for name_at, value, _, info, _, index in struct.iter_unpack("<IIIBBH", contents(table)):
        name = names[name_at:names.index(0, name_at)].decode()
        piece = pieces.get(index) or Piece("IMPORT", bytearray(), name=name)
        if index == SHN_UNDEF and info >> 4 == STB_WEAK:
            piece.name = ""  # which no program defines, so that its address is 0
        if info & 15 == STT_FUNC and not value and not piece.name:
            piece.name = name
        if info >> 4 != STB_LOCAL and index in pieces:
            found[name] = Place(piece, value)
        places.append(Place(piece, value))
    for section in sections:
        if section.kind == SHT_RELA and section.info in pieces:
            for offset, info, addend in struct.iter_unpack("<IIi", contents(section)):
                piece, value = places[info >> 8]
                if info & 255 not in (0, R_RELAX, R_ALIGN):
                    pieces[section.info].relocations.append(
                        Relocation(offset, info & 255, Place(piece, value + addend)))
    return found


def shortened(place: Place) -> Place:
    """Where a place is once each call before it has shrunk from two instructions to one."""
    return Place(place.piece, place.offset - 4 * bisect_left(place.piece.calls(), place.offset))


# Where the bits of a distance go in each kind of branch: (lowest bit, count, place).
DISTANCE_FIELDS = {
    R_BRANCH: [(1, 4, 8), (5, 6, 25), (11, 1, 7), (12, 1, 31)],
    R_JAL: [(1, 10, 21), (11, 1, 20), (12, 8, 12), (20, 1, 31)],
    R_RVC_BRANCH: [(1, 2, 3), (3, 2, 10), (5, 1, 2), (6, 2, 5), (8, 1, 12)],
    R_RVC_JUMP: [(1, 3, 3), (4, 1, 11), (5, 1, 2), (6, 1, 7), (7, 1, 6), (8, 2, 9), (10, 1, 8),
                 (11, 1, 12)]}


def with_distance(word: int, kind: int, distance: int) -> int:
    for lowest, count, place in DISTANCE_FIELDS[kind]:
        mask = (1 << count) - 1
        word = word & ~(mask << place) | (distance >> lowest & mask) << place
    return word


# The bits of an instruction that each kind of patch leaves alone.
KEPT_BITS = {"WORD": 0xffffffff, "MINUS": 0xffffffff, "HIGH": 0xf80, "LOAD": 0xfffff,
             "STORE": 0x1fff07f, "JUMP": 0xfff}


def simplify(piece: Piece) -> tuple[bytes, list[tuple[int, str, Place]]]:
    """Gives the piece's final bytes, and the patches that are left for the firmware."""
    result = Piece(piece.kind, bytearray(piece.contents))
    for call in reversed(piece.calls()):
        result.set_word(call + 4, piece.word(call + 4) & 0xf80 | JAL)
        del result.contents[call:call + 4]
    upper_halves = {at: target for at, kind, target in piece.relocations if kind == R_PCREL_HI20}
    patches = []
    for offset, kind, target in piece.relocations:
        if kind in (R_PCREL_LO12_I, R_PCREL_LO12_S):
            target = upper_halves[target.offset]
        offset, target = shortened(Place(piece, offset)).offset, shortened(target)
        word, distance = result.word(offset), target.offset - offset
        kind = R_JAL if kind in (R_CALL, R_CALL_PLT) else kind
        if kind == R_TPREL_ADD:
            word &= ~(31 << 20)  # adds x0 in place of tp
        elif kind in DISTANCE_FIELDS and target.piece is piece:
            word = with_distance(word, kind, distance)
        else:
            patch = "JUMP" if kind == R_JAL else ABSOLUTE[kind]
            word = word & KEPT_BITS[patch] | (LUI if patch == "HIGH" else 0)
            patches.append((offset, patch, target))
        result.set_word(offset, word)
    return bytes(result.contents), patches
