"""rvbox asm and --bitmap: each format, read back by GNU's tools where they can."""

import json
import re
import struct
import subprocess
import zlib

import pytest

from harness import CROSS, ROOT, rvbox

SOURCE = """\
        .eqv  COUNT 3
        .data
first:  .word 0x11223344
        .space 70000
last:   .byte 1, 2, 3
        .text
helper: ret
        .globl main
main:   la    a0, last    # two instructions
        lbu   a0, 2(a0)
        ret
"""
TEXT = [0x00008067, 0x0fc21517, 0x17050513, 0x00254503, 0x00008067]
DATA = struct.pack("<I", 0x11223344) + bytes(70000) + b"\1\2\3"


@pytest.fixture
def assemble(tmp_path):
    def to_file(name, *options):
        result = rvbox("asm", *options, "main.s", "-o", name, cwd=tmp_path)
        assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")
        return tmp_path / name

    (tmp_path / "main.s").write_text(SOURCE)
    return to_file


def gnu(tool, *arguments):
    result = subprocess.run([CROSS + tool, *arguments], capture_output=True, text=True, check=True)
    assert result.stderr == ""
    return result.stdout


@pytest.mark.parametrize("board", ["virt", "hifive1"])
def test_hex_and_bin(assemble, board):
    assert assemble("out", "--board", board).read_text() == "".join(f"{w:08x}\n" for w in TEXT)
    assert assemble("out.bin", "--board", board, "--section", "data").read_bytes() == DATA


def test_data_as_hex_fills_its_last_word(assemble):
    words = assemble("out", "--format", "hex", "--section", "data").read_text().split()
    assert (words[0], words[-1], len(words)) == ("11223344", "00030201", 17502)


def test_intel_hex(assemble, tmp_path):
    path = assemble("out", "--format", "ihex", "--section", "data")
    gnu("objcopy", "-I", "ihex", "-O", "binary", path, tmp_path / "back")
    assert (tmp_path / "back").read_bytes() == DATA
    assert "10010000" in gnu("objdump", "-h", "-b", "ihex", path)


def test_elf(assemble, tmp_path):
    path = assemble("out.elf")
    assert re.search(r"00400004 <main>:\n.*auipc\s+a0,0xfc21", gnu("objdump", "-d", path))
    assert {"00400000 t helper", "00400004 T main", "10021174 d last"} <= set(
        gnu("nm", path).splitlines())
    assert re.search(r"Entry point address:\s+0x400004", gnu("readelf", "-a", path))
    gnu("objcopy", "-O", "binary", "-j", ".data", path, tmp_path / "back")
    assert (tmp_path / "back").read_bytes() == DATA


ON_ANY_MACHINE = ".data\nv: .word 7, 8\n.text\n_start: la t0, v\nlw a0, 4(t0)\nend: j end\n"


@pytest.mark.parametrize("machine", ["rars", "venus", "ripes", "fpgrars", "linux", "virt",
                                     "hifive1", "pico2", "de1soc"])
def test_data_and_machine_are_written_out_for_each_machine(tmp_path, machine):
    def write(*arguments):
        return rvbox("asm", "--board", "native", "--machine", machine, "-", *arguments,
                     stdin=ON_ANY_MACHINE).stdout

    assert write("--section", "data").split() == [b"00000007", b"00000008"]
    for written in (tmp_path / "a.elf", tmp_path / "a.kmd"):
        write("-o", written)
        result = rvbox("run", "--board", "native", "--json", tmp_path / "a.json", written)
        report = json.loads((tmp_path / "a.json").read_text())
        assert (result.returncode, report["machine"], report["registers"]["a0"]) == (0, machine, 8)


def test_a_jim_program_runs_from_its_elf_file(tmp_path):
    source = ROOT / "examples" / "jim-clock.s"
    rvbox("asm", source, "-o", tmp_path / "a.elf")
    results = [rvbox("run", "--clock", "steps", path) for path in (source, tmp_path / "a.elf")]
    assert [(each.returncode, each.stdout) for each in results] == [(0, results[0].stdout)] * 2


def test_the_debugger_shows_data_that_follows_the_code(tmp_path):
    (tmp_path / "a.s").write_text(ON_ANY_MACHINE)
    result = rvbox("console", "--machine", "virt", tmp_path / "a.s", stdin="mem\n")
    assert re.search(rb"^0x80000010: 0x00000007 0x00000008 .* v$", result.stdout, re.M)


def test_listing_and_map(assemble):
    listing = assemble("out", "--format", "listing").read_text()
    assert re.search(r"0x00400004  0x0fc21517  auipc a0, 0xfc21 +9  main: +la +a0, last +# two.*\n"
                     r"0x00400008  0x17050513  addi a0, a0, 368\n", listing)
    lines = assemble("out.map").read_text().splitlines()
    assert {"0x10021174  data   local   last", "0x00400004  text   global  main",
            "0x00400008  main.s:9", "0x0040000c  main.s:10"} <= set(lines)


def test_an_error_leaves_the_output_alone(tmp_path):
    (tmp_path / "out").write_text("kept")
    assert rvbox("asm", "-", "-o", tmp_path / "out", stdin="bogus\n").returncode == 122
    assert (tmp_path / "out").read_text() == "kept"


def test_bitmap(tmp_path):
    result = rvbox("run", "--bitmap", tmp_path / "out.png", "--bitmap-size", "4x2", "--bitmap-unit",
                   "2x2", "-", stdin=".data\n.word 0xff0000, 0x0080ff\n.text\nnop\n")
    picture = (tmp_path / "out.png").read_bytes()
    assert result.returncode == 0 and struct.unpack(">II", picture[16:24]) == (4, 2)
    rows = zlib.decompressobj().decompress(picture[picture.index(b"IDAT") + 4:])
    assert rows[1:4] == b"\xff\0\0"  # no PNG filter changes the very first pixel
