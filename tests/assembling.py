"""Running the assembler on this machine, through tests/native/asm.c."""

import re
import struct
from dataclasses import dataclass, field

from harness import ROOT, as_bytes, native

DATA = ROOT / "tests" / "data" / "asm"
TEXT_BASE, DATA_BASE = 0x00400000, 0x10010000


@dataclass
class Assembly:
    """A program, or with `text` None a failure. `messages` holds what was reported."""

    messages: str = ""
    text: bytes | None = None
    data: bytearray = field(default_factory=bytearray)
    symbols: dict = field(default_factory=dict)
    lines: dict = field(default_factory=dict)
    c_lines: dict = field(default_factory=dict)
    entry: int = 0

    @property
    def words(self):
        assert self.text is not None, self.messages
        return list(struct.unpack(f"<{len(self.text) // 4}I", self.text))

    def add(self, line):
        kind, *fields = line.split(" ")
        if kind == "text":
            self.text = bytes.fromhex(fields[0])
        elif kind == "data":
            offset, chunk = int(fields[0], 16) - DATA_BASE, bytes.fromhex(fields[1])
            self.data.extend(bytes(max(0, offset - len(self.data))))
            self.data[offset:offset + len(chunk)] = chunk
        elif kind == "symbol":
            self.symbols[fields[0]] = int(fields[1], 16)
        elif kind == "line":
            self.lines[int(fields[0], 16)] = (int(fields[1]), int(fields[2]))
        elif kind == "c":
            self.c_lines[int(fields[0], 16)] = f"{fields[1]}:{fields[2]}"
        elif kind == "entry":
            self.entry = int(fields[0], 16)
        else:
            self.messages += line + "\n"


def assemble_files(programs, *options):
    """Each program is a list of paths. One process assembles them all."""
    arguments = [word for paths in programs for word in ("--", *paths)][1:]
    assemblies = []
    for output in re.split(r"(?m)^end\n", native("asm", *options, *arguments))[:-1]:
        assemblies.append(Assembly())
        for line in output.splitlines():
            assemblies[-1].add(line)
    assert len(assemblies) == len(programs)
    return assemblies


def assemble(folder, sources, *options):
    """Each source is text, or a tuple of texts, which become a.s, b.s and so on."""
    programs = []
    for number, source in enumerate(sources):
        home = folder / str(number)
        home.mkdir(exist_ok=True)
        programs.append([])
        for name, text in zip("abcdef", source if isinstance(source, tuple) else (source,)):
            programs[-1].append(home / f"{name}.s")
            programs[-1][-1].write_bytes(as_bytes(text))
    assemblies = assemble_files(programs, *options)
    for number, assembly in enumerate(assemblies):
        assembly.messages = assembly.messages.replace(f"{folder / str(number)}/", "")
    return assemblies
