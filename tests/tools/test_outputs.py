"""No output of the host command replaces an input, and no failed write is a success."""

import os
import resource
import subprocess

import pytest

from harness import BUILD, TIME_LIMIT, rvbox

FILES = {"p.s": '.include "table.inc"\n.text\nla a0, name\nli a1, 0\nli a7, 1024\necall\n'
                'li a7, 57\necall\n',
         "table.inc": '.data\nname: .string "data.txt"\n', "data.txt": "1\n",
         "in.pins": "1ms pin 4 1\n"}


@pytest.fixture
def folder(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    os.link(tmp_path / "table.inc", tmp_path / "hard")
    (tmp_path / "soft").symlink_to("in.pins")
    return tmp_path


def is_intact(folder):
    return all((folder / name).read_text() == text for name, text in FILES.items())


def writing(name, size):
    return (f'.data\np: .string "{name}"\n.text\nla a0, p\nli a1, 1\nli a7, 1024\necall\n'
            f"la a1, p\nli a2, {size}\nli a7, 64\necall\n")


@pytest.mark.parametrize("line, stdin", [
    ("console p.s", "pins out p.s\n"), ("console p.s", "pins out table.inc\n"),
    ("console p.s", "pins in in.pins\npins out soft\n"),
    ("run p.s --pins-in in.pins --pins-out soft", ""), ("run p.s --pins-out table.inc", ""),
    ("run p.s --board pico2 --disk p.s", ""),
    ("asm p.s -o table.inc", ""), ("asm p.s -o hard", ""), ("run p.s --json data.txt", ""),
    ("run p.s --bitmap table.inc", ""), ("rars p.s dump .text HexText table.inc", ""),
])
def test_an_output_never_replaces_an_input(folder, line, stdin):
    result = rvbox(*line.split(), stdin=stdin, cwd=folder)
    assert result.returncode == 125 and b"not be overwritten" in result.stdout + result.stderr
    assert is_intact(folder)


def test_standard_input_and_other_outputs_are_kept_too(folder):
    with open(folder / "in.pins", "rb") as stdin:
        result = subprocess.run([BUILD / "rvbox", "run", "p.s", "--json", "in.pins"], cwd=folder,
                                stdin=stdin, capture_output=True, timeout=TIME_LIMIT, check=False)
    assert result.returncode == 125 and is_intact(folder)
    result = rvbox("run", "p.s", "--json", "x", "--bitmap", "./x", cwd=folder)
    assert result.returncode == 125 and b"two outputs" in result.stderr


def test_a_guest_may_rewrite_its_data_but_not_its_source(folder):
    (folder / "w.s").write_text(writing("data.txt", 4) + writing("table.inc", 4).replace("p:", "q:")
                                .replace(", p", ", q"))
    result = rvbox("run", "p.s", "w.s", cwd=folder)
    assert (folder / "data.txt").read_text() == "data" and b"one of the inputs" in result.stderr
    assert (folder / "table.inc").read_text() == FILES["table.inc"]


def test_a_disk_in_use_is_locked(folder):
    with subprocess.Popen([BUILD / "rvbox", "console", "--disk", "d.img"], cwd=folder, bufsize=0,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as console:
        console.stdin.write(b"print 1\n")
        console.stdout.readline()
        for line in ("cp --disk d.img p.s :", "run p.s --json d.img"):
            result = rvbox(*line.split(), cwd=folder)
            assert result.returncode == 125 and b"in use" in result.stderr
        console.communicate(timeout=TIME_LIMIT)
    assert rvbox("cp", "--disk", "d.img", "p.s", ":", cwd=folder).returncode == 0
    for line in ("run p.s --json d.img", "cp :p.s d.img"):
        assert rvbox(*line.split(), "--disk", "d.img", cwd=folder).returncode == 125
    assert rvbox("cp", "--disk", "d.img", ":p.s", "back.s", cwd=folder).returncode == 0
    assert (folder / "back.s").read_text() == FILES["p.s"]


def test_a_failed_write_is_a_failure(folder):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    (folder / "w.s").write_text(writing("big", 1000))
    result = subprocess.run([BUILD / "rvbox", "run", "w.s"], cwd=folder, capture_output=True,
                            preexec_fn=limit_file_size, timeout=TIME_LIMIT, check=False)
    assert result.returncode == 125 and b"cannot write big" in result.stderr
    assert rvbox("rars", "p.s", "dump", ".text", "HEX", "/dev/full", cwd=folder).returncode == 125
    (folder / "x.case").write_text("exit: 0")
    for line in ("--help", "rars a p.s", "test . w.s"):
        with open("/dev/full", "wb") as full:
            assert subprocess.run([BUILD / "rvbox", *line.split()], cwd=folder, stdout=full,
                                  timeout=TIME_LIMIT, check=False).returncode == 125


def test_a_piped_console_keeps_its_first_failure():
    assert rvbox("console", stdin="rm nothere\nls\n").returncode == 125


def test_save_writes_back_an_included_file_from_outside(tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work" / "p.s").write_text('.include "../lib.s"\n')
    (tmp_path / "lib.s").write_text("nop\n")
    (tmp_path / "lib.s").chmod(0o640)
    result = rvbox("console", "p.s", stdin="edit ../lib.s:1 ret\nsave\n", cwd=tmp_path / "work")
    assert (result.returncode, result.stderr) == (0, b"")
    assert (tmp_path / "lib.s").read_text() == "ret\n"
    assert (tmp_path / "lib.s").stat().st_mode & 0o777 == 0o640
    assert sorted(os.listdir(tmp_path)) == ["lib.s", "work"]


def test_save_refuses_once_to_replace_a_newer_file(tmp_path):
    (tmp_path / "p.s").write_text("nop\n")
    with subprocess.Popen([BUILD / "rvbox", "console", "p.s"], cwd=tmp_path, bufsize=0,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as console:
        def ask(line):
            console.stdin.write(line)
            return console.stdout.readline()

        ask(b"edit 1 ret\n")
        (tmp_path / "p.s").write_text("# from an editor\n")
        assert b"changed on the host" in ask(b"save\n")
        assert (tmp_path / "p.s").read_text() == "# from an editor\n"
        assert b"saved" in ask(b"save\n") and (tmp_path / "p.s").read_text() == "ret\n"
        console.communicate(timeout=TIME_LIMIT)
