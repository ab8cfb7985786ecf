#!/usr/bin/env python3
"""Makes the tables of apps/asm/libc/archive.h from the library's object file.

    pack.py roots                 the linker options that pull in every name of names.txt
    pack.py full|small [OBJECT]   the tables, as C; without an object they are empty
"""

import re
import sys
from pathlib import Path
from typing import NamedTuple

from objects import Piece, Place, read_object, shortened, simplify

# What the library may ask of the program.
IMPORTS = {"", "main", "__init_array_start", "__init_array_end", "__fini_array_start",
           "__fini_array_end"}
ENTRY = "entry_"  # see float_entries.c


class Name(NamedTuple):
    symbol: str
    groups: list[str]


def read_names() -> dict[str, Name]:
    names, groups = {}, []
    for line in Path(__file__).with_name("names.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            groups = line.strip("[]").split()
            continue
        for word in line.partition("#")[0].split():
            if series := re.fullmatch(r"(\w+)\{(.+)\}", word):
                for number in series[2].split(","):
                    names[f"{series[1]}{number}"] = Name(f"{series[1]}{number}", groups)
            else:
                names[word.partition("=")[0]] = Name(word.rpartition("=")[2], groups)
    return names


def choose_exports(size: str, symbols: dict[str, Place]) -> dict[str, Name]:
    names = read_names()
    for symbol, place in symbols.items():
        if symbol.startswith(ENTRY):
            name = place.piece.name = symbol.removeprefix(ENTRY)
            names[name] = Name(symbol, names[name].groups if name in names else ["full"])
    exports = {name: names[name] for name in sorted(names)
               if size == "full" or "full" not in names[name].groups}
    for piece in reachable([symbols[name.symbol].piece for name in exports.values()]):
        if size == "small" and piece.kind == "CODE" and piece.name not in exports:
            piece.name = ""  # each label costs the board RAM
    symbols["__float_registers"].piece.name = "__float_registers"
    return exports


def reachable(roots: list[Piece]) -> dict[Piece, int]:
    """Numbers the pieces that these need, directly or not."""
    numbers: dict[Piece, int] = {}
    waiting = roots[::-1]
    while waiting:
        piece = waiting.pop()
        if piece not in numbers:
            numbers[piece] = len(numbers)
            waiting += [relocation.target.piece for relocation in piece.relocations]
    missing = {piece.name for piece in numbers if piece.kind == "IMPORT"} - IMPORTS
    if missing:
        sys.exit(f"the guests' C library needs {', '.join(sorted(missing))}")
    return numbers


def table(declaration: str, rows: list[str]) -> str:
    return f"const {declaration}[] = {{\n" + "".join(f"{row},\n" for row in rows) + "};\n"


def tables(exports: dict[str, Name], symbols: dict[str, Place]) -> str:
    numbers = reachable([symbols[name.symbol].piece for name in exports.values()])
    names, contents = bytearray(1), bytearray()
    pieces: list[str] = []
    patches: list[str] = []

    def name_offset(name: str) -> int:
        if name.encode() + b"\0" not in names:
            names.extend(name.encode() + b"\0")
        return names.index(name.encode() + b"\0")

    rows = [f"{{{name_offset(name)}, {numbers[place.piece]}, {place.offset},"
            f" {int('sysy' in groups)}}}"
            for name, (symbol, groups) in exports.items() for place in [shortened(symbols[symbol])]]
    for piece in numbers:
        data, left = simplify(piece)
        pieces.append(f"{{{len(contents)}, {len(data)}, {len(patches)}, {name_offset(piece.name)},"
                      f" PIECE_{piece.kind}, {piece.alignment}}}")
        patched = max((offset + 4 for offset, _, _ in left), default=0)
        stored = max(patched, len(data.rstrip(b"\0"))) if piece.kind == "DATA" else len(data)
        contents += data[:stored]
        patches += [f"{{{offset}, {numbers[target.piece]}, {target.offset}, PATCH_{kind}}}"
                    for offset, kind, target in sorted(left, key=lambda patch: patch[0])]
    pieces.append(f"{{{len(contents)}, 0, {len(patches)}, 0, PIECE_DATA, 1}}")
    return (f"const unsigned archive_export_count = {len(rows)};\n"
            f"const unsigned archive_piece_count = {len(numbers)};\n"
            + table("ArchiveExport archive_exports", rows or ["{0}"])
            + table("ArchivePiece archive_pieces", pieces)
            + table("ArchivePatch archive_patches", patches or ["{0}"])
            + table("char archive_names", [",".join(map(str, names))])
            + table("uint8_t archive_bytes", [",".join(map(str, contents or b"\0"))]))


def main(command: str, path: str = "") -> None:
    if command == "roots":
        print(*(f"-Wl,-u,{name.symbol}" for name in read_names().values()))
    elif path:
        symbols = read_object(Path(path).read_bytes())
        print(tables(choose_exports(command, symbols), symbols))
    else:
        print(tables({}, {}))


if __name__ == "__main__":
    main(*sys.argv[1:])
