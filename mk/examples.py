"""Writes the built-in examples as C, for kernel/store/examples.c.  usage: examples.py FILE...

The text is packed by byte-pair encoding: again and again, the commonest pair of neighbouring bytes
is replaced by a byte value that no file uses. Unpacking then needs no buffer.
"""

import sys
from collections import Counter
from pathlib import Path


def pack(texts: list[bytes]) -> tuple[list[bytes], dict[int, bytes]]:
    """The packed texts, and the pair that each new byte value stands for."""
    pairs: dict[int, bytes] = {}
    for code in sorted(set(range(1, 256)).difference(*texts)):
        counts = Counter(pair for text in texts for pair in zip(text, text[1:]))
        pairs[code] = bytes(counts.most_common(1)[0][0])
        texts = [text.replace(pairs[code], bytes([code])) for text in texts]
    return texts, pairs


def numbers(data: bytes) -> str:
    return "{" + ",".join(map(str, data)) + "}"


def main() -> None:
    paths = [Path(name) for name in sys.argv[1:]]
    packed, pairs = pack([path.read_bytes() for path in paths])
    print("static const uint8_t pairs[256][2] = {")
    for code, pair in pairs.items():
        print(f"[{code}] = {numbers(pair)},")
    print("};\nconst Example examples[] = {")
    for path, text in zip(paths, packed):
        print(f'{{"{path.name}", {path.stat().st_size}, (const uint8_t[]){numbers(text)}}},')
    print("{0}};")


if __name__ == "__main__":
    main()
