"""The board's files, through the prompt and `rvbox cp`."""

import gzip
import random
import struct
import zlib

import pytest

from harness import PROMPT, ROOT, Terminal, rvbox
from linking import link

HELLO = 'la a0, text\nli a7, 4\necall\n.data\ntext: .string "from flash\\n"\n'
FIXTURE = ROOT / "tests" / "data" / "store" / "format1.virt.gz"
VIRT_BYTES, VIRT_BLOCK = 32 << 20, 256 << 10

WRITER = """
    la a0, name; li a1, 9; li a7, 1024; ecall
    mv s0, a0; la a1, name; li a2, 3; li a7, 64; ecall
    mv a0, s0; li a7, 57; ecall
    .data
name: .string "log"
"""


@pytest.fixture
def disk(tmp_path):
    path = tmp_path / "flash"
    yield path
    path.unlink(missing_ok=True)


def zeroed(disk, start=b""):
    with disk.open("wb") as file:
        file.write(start)
        file.truncate(VIRT_BYTES)
    return disk


def console(disk, *lines):
    result = rvbox("console", "--disk", disk, stdin="".join(line + "\n" for line in lines),
                   cwd=disk.parent)
    return result.stdout.decode()


def own_files(listing):
    rows = [line.split(None, 1) for line in listing.splitlines() if line.startswith(" ")]
    return {name: int(size) for size, name in rows if not name.startswith("examples/")}


@pytest.mark.parametrize("board", ["virt", "pico2"])
def test_files_survive_a_restart(board, disk):
    with Terminal(board, "--disk", disk) as terminal:
        terminal.paste(HELLO)
        for line in ("save draft.s", "rename draft.s hello.s", "touch gone", 'touch "a b"',
                     "rm gone", "autorun hello.s"):
            assert "error" not in terminal.command(line)
        terminal.run(WRITER)
    with Terminal(board, "--disk", disk) as terminal:
        assert "from flash" in terminal.banner
        assert terminal.command("autorun off") == ""
        assert terminal.command("cat hello.s") == HELLO
        terminal.run(WRITER)
        assert terminal.command("cat log") == "loglog\n"
        assert "from flash" in terminal.run('.include "hello.s"\n')
        assert own_files(terminal.command("ls")) == {"a b": 0, "hello.s": len(HELLO), "log": 6}
        assert terminal.command("df").startswith("3 of ")


def test_ctrl_c_gets_past_a_file_that_runs_at_power_on(disk, tmp_path):
    program = link(tmp_path, source=".globl _start\n_start: li a0, 64; li a7, 11; ecall\n"
                                    "1: nop; j 1b\n")
    assert rvbox("cp", "--disk", zeroed(disk), program, ":forever").returncode == 0
    assert console(disk, "autorun forever", "autorun") == "forever runs at power-on\n"
    with Terminal("virt", "--disk", disk, wait=False) as terminal:
        terminal.expect("@")
        terminal.send("\x03")
        terminal.expect(PROMPT)
        assert "forever" in terminal.command("ls")


def test_the_examples_are_built_in_and_read_only(each_terminal):
    listing = each_terminal.command("ls")
    for example in (ROOT / "examples").glob("*.s"):
        assert f"{example.stat().st_size}  examples/{example.name}\n" in listing
    text = (ROOT / "examples" / "schedule.s").read_text()
    assert each_terminal.command("cat examples/schedule.s") == text
    assert "error" not in each_terminal.command("load schedule.s")
    assert "read-only" in each_terminal.command("rm schedule.s")
    assert "read-only" in each_terminal.command("touch examples/new.s")


def test_mistakes_are_explained_and_lose_nothing(disk):
    with Terminal("virt", "--disk", zeroed(disk)) as terminal:
        terminal.paste(HELLO)
        terminal.command("save a")
        terminal.command("touch b")
        for line, words in [("cat c", "no such file"), ("rm c", "no such file"), ("cat", "usage"),
                            ("rename b a", "rm it first"), ("touch " + "x" * 64, "1 to 63 bytes"),
                            ("format", "`format yes`"), ("autorun c", "no such file")]:
            assert words in terminal.command(line)
        terminal.command("touch a")
        terminal.command("new")
        assert "no program" in terminal.command("save a")
        assert terminal.command("cat a") == HELLO


def test_a_program_with_an_error_can_be_saved(disk):
    with Terminal("virt", "--disk", zeroed(disk)) as terminal:
        terminal.paste("nop\nj unfinished\n")
        terminal.command("save draft.s")
        assert terminal.command("cat draft.s") == "nop\nj unfinished\n"


@pytest.mark.parametrize("board", ["virt", "pico2"])
def test_cp_copies_any_bytes_both_ways(board, disk, tmp_path):
    contents = random.Random(1).randbytes(9001)
    (tmp_path / "data.bin").write_bytes(contents)
    (tmp_path / "out").mkdir()
    for names in ((tmp_path / "data.bin", ":"), (":data.bin", tmp_path / "out")):
        result = rvbox("cp", "--board", board, "--disk", disk, *names)
        assert result.returncode == 0, result.stderr
    assert (tmp_path / "out" / "data.bin").read_bytes() == contents


def test_a_failed_cp_keeps_the_target(disk, tmp_path):
    kept = tmp_path / "kept"
    kept.write_text("precious")
    assert rvbox("cp", "--disk", zeroed(disk), kept, ":kept").returncode == 0
    with disk.open("r+b") as file:
        file.seek(file.read(4096).index(b"precious"))
        file.write(b"P")
    for name, words in ((":kept", b"damaged"), (":absent", b"no such file")):
        result = rvbox("cp", "--disk", disk, name, kept)
        assert result.returncode == 125 and words in result.stderr
    assert kept.read_text() == "precious"
    assert b"needs --disk" in rvbox("cp", kept, ":kept").stderr


def block_header(version):
    header = struct.pack("<8s4I", b"rvboxfs", version, VIRT_BLOCK, 127, 0)
    return header + struct.pack("<2I", zlib.crc32(header), 0xffffffff)


@pytest.mark.parametrize("start, words", [
    (b"someone else's data", "not rvbox's files"),
    (block_header(2), "another version"),
    (block_header(1) + b"no record looks like this", "damaged"),
])
def test_a_strange_disk_is_reported_and_formatted_only_on_request(disk, start, words):
    assert console(zeroed(disk, start), "ls", "touch a", "df", "format").count(words) == 3
    assert disk.read_bytes() == start.ljust(VIRT_BYTES, b"\0")
    assert own_files(console(disk, "format yes", "touch a", "ls")) == {"a": 0}


def test_a_disk_of_format_1_can_still_be_used(disk):
    zeroed(disk, gzip.decompress(FIXTURE.read_bytes()))
    assert disk.read_bytes().startswith(block_header(1))
    answer = console(disk, "touch new", "ls", "cat hello.s", "cat log", "cat numbers")
    numbers = "".join(f"{number}\n" for number in range(1000))
    assert own_files(answer) == {"hello.s": len(HELLO), "log": 6, "new": 0, "numbers": len(numbers)}
    assert HELLO in answer and "loglog" in answer and numbers in answer
