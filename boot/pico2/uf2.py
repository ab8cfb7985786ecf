"""Wrap a flash image in UF2 blocks.  usage: uf2.py IMAGE ADDRESS FAMILY OUTPUT"""

import struct
import sys
from pathlib import Path

MAGIC_START = (0x0A324655, 0x9E5D5157)
MAGIC_END = 0x0AB16F30
FAMILY_PRESENT = 0x2000
PAYLOAD = 256
BLOCK = struct.Struct("<8I476sI")

# Erratum E10: on a chip with a partition table, a copy to the drive fails unless it begins with a
# block of the "absolute" family. Like the Pico SDK's, this one is half of a download that is never
# finished, is aimed at the flash's last page, and is marked for newer chips to ignore.
HAS_EXTENSIONS, IGNORE_BLOCK, ABSOLUTE_FAMILY = 0x8000, 0x9957E304, 0xE48BFF57
E10_BLOCK = BLOCK.pack(*MAGIC_START, FAMILY_PRESENT | HAS_EXTENSIONS, 0x10FFFF00, PAYLOAD, 0, 2,
                       ABSOLUTE_FAMILY, b"\xef" * PAYLOAD + struct.pack("<I", IGNORE_BLOCK),
                       MAGIC_END)


def to_uf2(image: bytes, address: int, family: int) -> bytes:
    offsets = range(0, len(image), PAYLOAD)
    return E10_BLOCK + b"".join(
        BLOCK.pack(*MAGIC_START, FAMILY_PRESENT, address + offset, PAYLOAD, number, len(offsets),
                   family, image[offset:offset + PAYLOAD], MAGIC_END)
        for number, offset in enumerate(offsets))


if __name__ == "__main__":
    image, address, family, output = sys.argv[1:]
    Path(output).write_bytes(to_uf2(Path(image).read_bytes(), int(address, 0), int(family, 0)))
