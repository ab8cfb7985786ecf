"""Decoding and names, against GNU binutils."""

import random
import re
import subprocess

from harness import CROSS, native

ARCH = "-march=rv32imafdc_zicsr_zifencei_zba_zbb_zbs"
ABI_NAMES = ("zero ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 s2 s3 s4 s5 s6 s7 s8 s9 "
             "s10 s11 t3 t4 t5 t6 ft0 ft1 ft2 ft3 ft4 ft5 ft6 ft7 fs0 fs1 fa0 fa1 fa2 fa3 fa4 "
             "fa5 fa6 fa7 fs2 fs3 fs4 fs5 fs6 fs7 fs8 fs9 fs10 fs11 ft8 ft9 ft10 ft11").split()


def decode(values):
    lines = native("isa", stdin="".join(f"w {value:x}\n" for value in values)).splitlines()
    return [(int(line[:8], 16), line[9:]) for line in lines]


def objdump(folder, lines, *options):
    """Assembles the lines with GNU as, and returns (address, bits, text) for each instruction."""
    subprocess.run([CROSS + "as", ARCH, "-o", folder / "k.o"],
                   input="\n".join(lines) + "\n", text=True, check=True)
    listing = subprocess.run([CROSS + "objdump", "-dz", *options, folder / "k.o"], text=True,
                             capture_output=True, check=True).stdout
    rows = re.findall(r"^ *([0-9a-f]+):\t([0-9a-f]+) +\t([^#<\n]*)", listing, re.M)
    return [(int(address, 16), int(bits, 16), text.strip()) for address, bits, text in rows]


def relative(text, address):
    """Rewrites a branch or jump's absolute target as an offset from the instruction."""
    if not re.match(r"(b(eq|ne|lt|ge|gt|le)[uz]?|j|jal)\s", text):
        return text
    target = re.search(r"(0x)?[0-9a-f]+$", text)
    offset = (int(target[0], 16) - address + 2**31) % 2**32 - 2**31
    return f"{text[:target.start()]}.{offset:+d}"


def test_every_compressed_instruction_expands_as_binutils_reads_it(tmp_path):
    halves = [half for half in range(0x10000) if half & 3 != 3]
    theirs = objdump(tmp_path, [f".insn 2, {half}" for half in halves])
    ours = decode(halves)
    # Hints keep a c. name in objdump. It also reads three things that RV32 reserves: the zero
    # word, shifts by 32 and more, and c.addi16sp of zero.
    reserved = re.compile(r"\.2byte|\.insn|unimp|(c\.)?s(ll|rl|ra)i?\s.*0x[23].$|"
                          r"addi?\s+sp,sp,0$")
    pairs = []
    for (address, _, text), (word, our_text) in zip(theirs, ours, strict=True):
        if our_text.startswith(".word"):
            assert reserved.match(text), text
        elif not text.startswith("c."):
            pairs.append((re.sub(r"^mv\s+(\w+),", r"add \1,zero,", relative(text, address)), word))
    expanded = objdump(tmp_path, [".option norvc", *(text for text, _ in pairs)])
    assert len(pairs) > 44000
    assert [bits for _, bits, _ in expanded] == [word for _, word in pairs]


def test_random_words_disassemble_to_text_that_gnu_as_encodes_back(tmp_path):
    generator = random.Random(1)
    sparse = [0xffffffff, 0x41ffffff, 0xf2107fff]  # so that rare function codes come up too
    words = [generator.getrandbits(32) & generator.choice(sparse) | 3 for _ in range(60000)]
    words += [0x08004033, 0x28705013, 0x69805013, *(0x60001013 | n << 20 for n in range(8))]
    # GNU as has no spelling for reserved rounding modes and fence fields, nor for a rounding
    # mode on the conversions that are exact.
    unspellable = re.compile(r"\.word|fence |fcvt\.d\.|f.*, [56]$")
    pairs = [(relative(text, 0), word) for word, text in decode(words)
             if not unspellable.match(text)]
    encoded = objdump(tmp_path, [".option norvc", *(text for text, _ in pairs)])
    assert len({text.split()[0] for text, _ in pairs}) > 90
    assert [bits for _, bits, _ in encoded] == [word for _, word in pairs]


def test_register_names():
    expected = {name: index for index, name in enumerate(ABI_NAMES)}
    expected |= {f"x{n}": n for n in range(32)} | {f"f{n}": 32 + n for n in range(32)}
    expected |= {"fp": 8} | {name.upper(): index for name, index in expected.items()}
    expected |= dict.fromkeys("x32 f32 a8 t7 s12 ft12 fa8 x01 fx1 ff1 r1 x xx zer s1a".split(), -1)
    found = native("isa", stdin="".join(f"r {name}\n" for name in expected)).split()
    assert dict(zip(expected, map(int, found))) == expected
