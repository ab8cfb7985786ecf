"""Floating point against QEMU, and floats as text against Python and RARS."""

import os
import random
import struct
import subprocess
from collections import namedtuple
from fractions import Fraction

import pytest

from harness import CROSS, ROOT, native, rars_jar, run_source

# FPU_CASES=2000000 makes a longer search.
CASE_COUNT = int(os.environ.get("FPU_CASES", 60000))
BOX = 0xffffffff << 32
DYNAMIC = 7

Format = namedtuple("Format", "letter fmt fraction bias code")
SINGLE, DOUBLE = Format("s", 0, 23, 127, "f"), Format("d", 1, 52, 1023, "d")
Operation = namedtuple("Operation", "word source rounds")
Case = namedtuple("Case", "word frm operands")


def operations(f):
    """Every instruction of one width, from fa1, fa2, fa3 or a1 to fa0 or a0."""
    def op(function, rs2=12, funct3=None, opcode=0x53, source=f):
        word = function << 27 | f.fmt << 25 | rs2 << 20 | 11 << 15 | 10 << 7 | opcode
        return Operation(word | (funct3 or 0) << 12, source, funct3 is None)

    arithmetic = [op(function) for function in range(4)] + [op(11, 0)]
    arithmetic += [op(13, opcode=opcode) for opcode in (0x43, 0x47, 0x4b, 0x4f)]
    others = [op(function, funct3=n) for function, count in ((4, 3), (5, 2), (20, 3))
              for n in range(count)]
    others += [op(function, unsigned) for function in (24, 26) for unsigned in (0, 1)]
    others += [op(28, 0, 1), op(8, 1 - f.fmt, source=DOUBLE if f is SINGLE else SINGLE)]
    return 3 * arithmetic + others + ([op(28, 0, 0), op(30, 0, 0)] if f is SINGLE else [])


def value_of(f, bits):
    return struct.unpack(f.code, bits.to_bytes(struct.calcsize(f.code), "little"))[0]


def bits_of(f, value):
    return int.from_bytes(struct.pack(f.code, value), "little")


def random_bits(rng, f):
    """Mostly what is hard to round: runs of ones and zeros, at the edges of the ranges."""
    top = 2 * f.bias + 1
    exponent = rng.choice((0, top, rng.randrange(4), top - rng.randrange(4), rng.randrange(top),
                           f.bias // 2 + rng.randrange(-30, 3), f.bias + rng.randrange(29, 34),
                           1023 - rng.randrange(124, 152) if f is DOUBLE else f.bias,
                           *(f.bias + rng.randrange(-n, n) for n in (2, 2, 5, 5, 30, 60))))
    run = (1 << rng.randrange(f.fraction + 1)) - (1 << rng.randrange(f.fraction + 1))
    noise = rng.getrandbits(f.fraction)
    fraction = rng.choice((0, -1, run, ~run, noise, noise, noise, noise & run))
    sign = rng.getrandbits(1) * (top + 1)
    return (sign | exponent) << f.fraction | fraction % (1 << f.fraction)


def random_operands(rng, f):
    a, b, c = (random_bits(rng, f) for _ in range(3))
    nudge = rng.choice((0, 0, 1, rng.getrandbits(rng.randrange(1, 30))))
    if rng.random() < 0.1:
        b = a ^ nudge
    if rng.random() < 0.2 and abs(product := value_of(f, a) * value_of(f, b)) < 1e38:
        c = bits_of(f, product) ^ nudge  # so that a fused operation cancels
    return [n | BOX if f is SINGLE and rng.random() < 0.99 else n for n in (a, b, c)]


def random_case(rng, choices):
    operation, frm = rng.choice(choices), rng.choice((0, 0, 0, 1, 2, 3, 4))
    mode = rng.choice((DYNAMIC, rng.randrange(5))) if operation.rounds else 0
    return Case(operation.word | mode << 12, frm, random_operands(rng, operation.source))


class Suite:
    """Seeded cases, the program that runs them, and what QEMU makes of them."""

    def __init__(self, folder):
        rng, choices = random.Random(754), operations(SINGLE) + operations(DOUBLE)
        self.cases = [random_case(rng, choices) for _ in range(CASE_COUNT)]
        stubs = {word: n for n, word in enumerate(sorted({case.word for case in self.cases}))}
        self.input = b"".join(struct.pack("<II3Q", word, stubs[word] << 3 | frm, *operands)
                              for word, frm, operands in self.cases)
        self.source = (ROOT / "tests/data/fpu/driver.s").read_text() + "stubs:\n" + "".join(
            f".word {word:#x}\nret\n" for word in stubs)
        subprocess.run([CROSS + "gcc", "-march=rv32imfd", "-mabi=ilp32", "-mno-relax", "-nostdlib",
                        "-xassembler", "-", "-o", folder / "driver"],
                       input=self.source.encode(), check=True)
        self.expected = self.decode(subprocess.run(
            ["qemu-riscv32", folder / "driver"], input=self.input, capture_output=True,
            timeout=300, check=True).stdout)

    @staticmethod
    def decode(output):
        return ["%x %x %x" % fields for fields in struct.iter_unpack("<QII", output)]

    def check(self, results, count):
        assert len(results) == count
        wrong = [f"{case.word:08x} frm {case.frm} {[hex(n) for n in case.operands]}: "
                 f"{got}, not {wanted}"
                 for case, got, wanted in zip(self.cases, results, self.expected) if got != wanted]
        assert not wrong, "\n".join([f"{len(wrong)} wrong"] + wrong[:10])


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    return Suite(tmp_path_factory.mktemp("fpu"))


def test_results_and_flags_are_qemus_natively(suite):
    suite.check(native("fpu", "execute", stdin=suite.input).splitlines(), CASE_COUNT)


@pytest.mark.parametrize("board, engine, count", [
    ("virt", "translate", 30000), ("virt", "interpret", 5000), ("hifive1", "interpret", 500)])
def test_results_and_flags_are_qemus_on_the_image(suite, board, engine, count):
    result = run_source(suite.source, "--board", board, "--engine", engine,
                        stdin=suite.input[:32 * count])
    assert result.returncode == 0, result.stderr
    suite.check(suite.decode(result.stdout), count)


def test_a_reserved_rounding_mode_faults():
    result = run_source("csrwi frm, 5\nfadd.s f0, f0, f0, rne\nfadd.s f0, f0, f0, dyn\n")
    assert (result.returncode, result.report["instructions"]) == (123, 2)
    assert b"rounding mode" in result.stderr


def text_samples(f, count):
    """Finite numbers: hard ones, powers of two, and short decimals as people write them."""
    rng = random.Random(f.fraction)
    samples = [random_bits(rng, f) for _ in range(count)]
    samples += [bits_of(f, float(f"{rng.randrange(10 ** rng.randrange(1, 8))}e{exponent}"))
                for exponent in rng.choices(range(-30, 30), k=count)]
    samples += [exponent << f.fraction for exponent in range(2 * f.bias + 1)]
    return [bits for bits in samples if value_of(f, bits) * 0 == 0]


def formatted(f, samples):
    return native("fpu", "format", stdin="".join(f"{f.letter} {n:x}\n" for n in samples)).split()


def parsed(texts):
    lines = native("fpu", "parse", stdin="".join(text + "\n" for text in texts)).splitlines()
    return [None if line == "invalid" else [int(n, 16) for n in line.split()] for line in lines]


@pytest.mark.parametrize("f, texts", [
    (SINGLE, "0.0 -0.0 1.0 100.0 0.001 9.0E-4 9999999.0 1.0E7 1.23456788E10 1.4E-45 3.4028235E38 "
             "NaN -Infinity"),
    (DOUBLE, "0.1 -123456.789 9.999999999999999E22 1.9999999999999998E23 4.9E-324 "
             "1.7976931348623157E308 2.2250738585072014E-308 Infinity")])
def test_floats_print_as_java_17_does(f, texts):
    assert formatted(f, [bits_of(f, float(text)) for text in texts.split()]) == texts.split()


@pytest.mark.parametrize("f", [SINGLE, DOUBLE])
def test_printed_floats_read_back(f):
    samples = text_samples(f, 2000)
    assert [both[f.fmt] for both in parsed(formatted(f, samples))] == samples


@pytest.mark.skipif(not rars_jar(), reason="RARS_JAR is not set")
@pytest.mark.parametrize("f", [SINGLE, DOUBLE])
def test_floats_print_as_rars_prints_them(f, tmp_path):
    samples = text_samples(f, 4000)
    (tmp_path / "print.s").write_text(".data\nfirst:\n" + "".join(
        f".word {n & 0xffffffff:#x}, {n >> 32:#x}\n" for n in samples) + f"""last:
        .text
        la s0, first
        la s1, last
        next: {"fld" if f.fmt else "flw"} fa0, (s0)
        li a7, {2 + f.fmt}
        ecall
        li a0, 10
        li a7, 11
        ecall
        addi s0, s0, 8
        bltu s0, s1, next""")
    printed = subprocess.check_output(["java", "-jar", rars_jar(), "nc", "me", "print.s"],
                                      cwd=tmp_path, text=True, timeout=60)
    assert formatted(f, samples) == printed.split()


def test_reading_rounds_correctly():
    rng = random.Random(17)
    texts = [f"{rng.randrange(10 ** rng.randrange(1, 120))}e{rng.randrange(-440, 320)}"
             for _ in range(3000)]
    assert [both[1] for both in parsed(texts)] == [bits_of(DOUBLE, float(text)) for text in texts]


def test_reading_a_single_does_not_round_twice():
    halfway = (1 + Fraction(1, 2 ** 24)) * 10 ** 40
    texts = [f"{int(halfway) + n}e-40" for n in (-1, 0, 1)]
    assert [both[0] for both in parsed(texts)] == [0x3f800000, 0x3f800000, 0x3f800001]


def test_reading_takes_what_java_takes():
    valid = {"+.5": 0.5, "5.": 5, "2.5f": 2.5, "1E2D": 100, "0x1.8p1": 3, "-0": -0.0,
             "-Infinity": float("-inf"), "1e99999999999": float("inf"), "1e-99999999999": 0,
             "0." + "0" * 2000 + "1e2001": 1}
    assert [both[1] for both in parsed(valid)] == [bits_of(DOUBLE, n) for n in valid.values()]
    invalid = ["", ".", "-", "1e", "1e+", "0x10", "1,5", "1 2", "inf", "nan", "1ff", "--1"]
    assert parsed(invalid) == [None] * len(invalid)
