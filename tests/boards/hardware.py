"""Drives tests/firmware/hardware.c, a firmware of the hardware layer alone."""

import re
import struct

from harness import BUILD, ROOT, Terminal


def emulator(board, *options):
    script, firmware = ROOT / "qemu" / f"{board}.sh", BUILD / board / "hardware.elf"
    return ["timeout", "300", script, firmware, *map(str, options)]


class Hardware(Terminal):
    def __init__(self, board, *options):
        super().__init__(board, command=emulator(board, *options), wait=False)

    def __enter__(self):
        self.facts = self.first_answer()
        return self

    def first_answer(self):
        self.send(b"..")  # the 16550 may lose a byte that comes before it is set up
        return self.ask("d")

    def tell(self, letter, *words, data=b""):
        self.send(letter.encode() + struct.pack(f"<{len(words)}I", *words) + data)

    def ask(self, letter, *words, data=b""):
        self.tell(letter, *words, data=data)
        pairs = re.findall(r"(\w+)=(\w+)", self.expect("\n"))
        return {name: int(value) if value.isdigit() else value for name, value in pairs}

    def echo(self, data):
        self.tell("e", len(data), data=data)
        return self.expect_raw(re.compile(rb"lost=\d\n"))
