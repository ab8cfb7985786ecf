"""The host command: streams, statuses, reports, the emulator's life, and file confinement."""

import json
import os
import re
import select
import signal
import subprocess
import time
from pathlib import Path

import pexpect
import pytest

from harness import BUILD, TIME_LIMIT, run_source, rvbox

CAT = """
        .data
buffer: .space 200
        .text
next:   li   a0, 0
        la   a1, buffer
        li   a2, 200
        li   a7, 63
        ecall
        blez a0, end
        mv   a2, a0
        li   a0, 1
        li   a7, 64
        ecall
        j    next
end:
"""
ASK = """
        .data
prompt: .string "number? "
        .text
        la   a0, prompt
        li   a7, 4
        ecall
        li   a7, 5
        ecall
        slli a0, a0, 1
        li   a7, 1
        ecall
"""
FLOOD = "li a0, 'x'\nli a7, 11\nloop: ecall\nj loop\n"
SPIN = "loop: addi t0, t0, 1\nj loop\n"


def start(folder, source, *options):
    (folder / "main.s").write_text(source)
    return subprocess.Popen([BUILD / "rvbox", "run", *options, "main.s"], cwd=folder, bufsize=0,
                            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def emulator_of(process):
    """Its id, once the program has printed something."""
    assert process.stdout.read(1)
    return int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text())


@pytest.mark.parametrize("source, options, code, status", [
    ("li a0, 42\nli a7, 93\necall", [], 42, "exit"),
    ("li a0, 123\nli a7, 93\necall", [], 123, "exit"),
    ("addi a0, a0, 9999", [], 122, "assembly_error"),
    ("lw a0, 0(zero)", [], 123, "fault"),
    (SPIN, ["--max-steps", "1000"], 124, "step_limit"),
    (SPIN, ["--timeout=0.05"], 124, "time_limit"),
    (FLOOD, ["--max-output", "100"], 124, "output_limit"),
    ("nop", ["--timing", "nonesuch"], 125, "failed"),
])
def test_exit_status_and_report(source, options, code, status):
    result = run_source(source, *options)
    assert (result.returncode, result.report["exit_code"]) == (code, code)
    assert result.report["status"] == status
    assert bool(result.stderr) == (status != "exit")


def test_report_holds_registers_counts_and_valid_text(tmp_path):
    report = run_source("li t0, -1\nnop", "--count").report
    assert (report["registers"]["t0"], report["instructions"]) == (0xffffffff, 2)
    assert report["firmware_instructions"] > 2

    name = os.fsdecode(b'a"\\\n\xff\xed\xa0\x80\xc3\xa9.s')
    (tmp_path / name).write_text("nop\n  bogus a0\n")
    diagnostic = json.loads(rvbox("run", "--json", "-", name, cwd=tmp_path).stdout.decode())[
        "diagnostics"][0]
    assert diagnostic["file"] == 'a"\\\n' + 4 * "\ufffd" + "é.s"
    assert (diagnostic["line"], diagnostic["column"], diagnostic["severity"]) == (2, 3, "error")


@pytest.mark.parametrize("words, cause", [
    ([], "Usage"), (["walk"], "not a subcommand"), (["run"], "needs a source file"),
    (["run", "absent.s"], "cannot read absent.s"), (["run", "."], "Is a directory"),
    (["run", "/dev/zero"], "limit of 64 MiB"), (["run", "--format", "hex"], "no option --format"),
    (["run", "--board", "x"], "hifive1"), (["run", "--max-steps", "-1"], "whole number"),
    (["run", "--timeout", "nan"], "seconds"), (["run", "--json"], "needs a value"),
    (["run", "--allow", "absent"], "no such folder"),
    (["run", "--json", "./main.s", "main.s"], "will not be overwritten"),
    (["asm", "main.s", "-o", "main.s"], "will not be overwritten"),
    (["run", "--json", "main.s", "other.s"], "will not be overwritten"),
    (["run", "main.s", "12"], "arguments go after --"),
    (["run", "--timing-lines", "main.s"], "needs a model"),
    (["main.s"], "rvbox run main.s"),
])
def test_mistakes_on_the_command_line(words, cause, tmp_path):
    (tmp_path / "main.s").write_text("nop\n")
    result = rvbox(*words, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (125, b"") and cause in result.stderr.decode()
    assert (tmp_path / "main.s").read_text() == "nop\n"


def test_every_subcommand_has_help():
    subcommands = rvbox("--complete", "", "", "").stdout.decode().split()
    assert {"run", "asm", "console", "test", "rars", "flash", "explain"} <= set(subcommands)
    for name in subcommands:
        assert rvbox(name, "--help").stdout.decode().startswith(f"Usage: rvbox {name}")
    assert re.fullmatch(rb"rvbox \d+\.\d+\.\d+\n", rvbox("--version").stdout)


@pytest.mark.parametrize("board", ["virt", "hifive1"])
def test_any_byte_passes_through(board):
    data = bytes(range(256)) * 8
    assert run_source(CAT, "--board", board, stdin=data).stdout == data


def test_source_from_a_pipe_with_arguments():
    source = "lw a0, 4(a1)\nli a7, 4\necall\n"
    assert rvbox("run", "/dev/stdin", "--", "-x", 'a "b"\n\\', stdin=source).stdout == b'a "b"\n\\'


def test_a_prompt_appears_before_the_program_waits(tmp_path):
    with start(tmp_path, ASK) as process:
        assert process.stdout.read(8) == b"number? "
        assert process.communicate(b"21\n", TIME_LIMIT)[0] == b"42"


def test_a_slow_reader_loses_nothing(tmp_path):
    source = "li s0, 400000\nli a0, 'x'\nli a7, 11\nloop: ecall\naddi s0, s0, -1\nbnez s0, loop"
    with start(tmp_path, source) as process:
        time.sleep(1.2)  # past a ping, and with the window full
        assert process.communicate(timeout=TIME_LIMIT) == (b"x" * 400000, b"")


def test_a_reader_that_leaves_and_a_full_disk(tmp_path):
    with start(tmp_path, FLOOD) as process:
        process.stdout.close()
        assert (process.wait(TIME_LIMIT), process.stderr.read()) == (141, b"")
    with open("/dev/full", "wb") as full:
        result = subprocess.run([BUILD / "rvbox", "run", tmp_path / "main.s"], stdout=full,
                                stderr=subprocess.PIPE, timeout=TIME_LIMIT)
    assert result.returncode == 125 and b"No space" in result.stderr


def test_input_that_cannot_be_read_is_not_empty_input(tmp_path):
    (tmp_path / "main.s").write_text(CAT)
    result = subprocess.run(["sh", "-c", '"$0" run main.s < .', BUILD / "rvbox"], cwd=tmp_path,
                            capture_output=True, timeout=TIME_LIMIT)
    assert result.returncode == 125 and b"cannot read the input" in result.stderr


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_the_emulator_is_never_left_behind(number, tmp_path):
    with start(tmp_path, ASK) as process:
        emulator = os.pidfd_open(emulator_of(process))
        process.send_signal(number)
        assert process.wait(TIME_LIMIT) in (-number, 128 + number)
        assert select.select([emulator], [], [], TIME_LIMIT)[0]
        os.close(emulator)


def test_an_emulator_that_dies(tmp_path):
    with start(tmp_path, ASK) as process:
        os.kill(emulator_of(process), signal.SIGKILL)
        assert process.wait(TIME_LIMIT) == 125 and b"emulator ended" in process.stderr.read()


def test_console_runs_piped_commands(tmp_path):
    (tmp_path / "main.s").write_text(ASK)
    result = rvbox("console", "main.s", stdin="run\n4\nprint a0 + 1000\n", cwd=tmp_path)
    assert result.returncode == 0 and b"number? 8" in result.stdout and b"1008" in result.stdout


def test_console_at_a_terminal(tmp_path):
    (tmp_path / "main.s").write_text("li a0, 77\nli a7, 1\necall\n" + SPIN)
    console = pexpect.spawn(str(BUILD / "rvbox"), ["console", "main.s"], cwd=tmp_path,
                            timeout=TIME_LIMIT)
    console.expect("rvbox> ")
    console.send("rux\x7fn\r")
    console.expect("77")
    console.sendintr()
    console.expect("interrupted")
    console.expect("rvbox> ")
    (tmp_path / "main.s").write_text("li a0, 88088\nli a7, 1\necall\n")
    console.send("load main.s\rrun\r")
    console.expect("88088")
    console.expect("rvbox> ")
    console.sendeof()
    console.expect(pexpect.EOF)
    assert console.getecho() and console.wait() == 0


def test_run_at_a_terminal(tmp_path):
    (tmp_path / "main.s").write_text(ASK + "li a7, 12\necall\nli a7, 93\necall\n")
    run = pexpect.spawn(str(BUILD / "rvbox"), ["run", "main.s"], cwd=tmp_path, timeout=TIME_LIMIT)
    run.expect_exact("number? ")
    run.waitnoecho()
    run.send("29\x7f1\r")
    run.expect("42")
    run.send("A")  # a key needs no Enter
    run.expect(pexpect.EOF)
    assert run.getecho() and run.wait() == ord("A")


def test_explain():
    result = rvbox("explain", "addi", "a0,", "a0,", "-1")
    assert result.returncode == 0 and b"fff50513" in result.stdout
    assert rvbox("explain", "nonesuch a0").returncode != 0


@pytest.fixture
def tree(tmp_path):
    for folder in ("work/sub", "work-other", "sources", "allowed"):
        (tmp_path / folder).mkdir(parents=True)
    for name in ("secret", "work/sub/in", "work-other/in", "sources/in", "allowed/in"):
        (tmp_path / name).write_text("nop\n")
    for name, target in (("file", "../secret"), ("up", ".."), ("dangling", "../made"),
                         ("inner", "sub/in"), ("loop", "loop")):
        (tmp_path / "work" / name).symlink_to(target)
    os.mkfifo(tmp_path / "work" / "fifo")
    return tmp_path


def test_files_are_confined(tree):
    inside = ["sub/in", "inner", "sub/../sub/in", "up/work/sub/in", f"{tree}/work/sub/in",
              "../sources/in", "../allowed/in"]
    outside = ["../secret", f"{tree}/secret", "file", "up/secret", "sub/../../secret", "dangling",
               "../made", "up/made", "../work-other/in", "absent/../../secret", "absent/../file",
               "loop", "fifo", "sub", "/dev/null", ""]
    attempts = [(path, mode) for path in inside + outside for mode in (0, 9, 1)] + [("new", 1)]
    (tree / "sources" / "main.s").write_text("".join(f"""
        .data
p{index}: .string "{path}"
        .text
        la a0, p{index}
        li a1, {mode}
        li a7, 1024
        ecall
        mv s0, a0
        li a7, 57
        ecall
        sgtz a0, s0
        li a7, 1
        ecall""" for index, (path, mode) in enumerate(attempts)))
    result = rvbox("run", "--allow", "../allowed", "../sources/main.s", cwd=tree / "work")
    assert result.stdout == b"111" * len(inside) + b"000" * len(outside) + b"1"
    assert b"--allow" in result.stderr
    assert (tree / "secret").read_text() == "nop\n" and not (tree / "made").exists()


def test_includes_are_confined(tree):
    for path, status in (("sub/in", 0), ("file", 122), ("../absent", 122)):
        (tree / "work" / "main.s").write_text(f'.include "{path}"\n')
        result = rvbox("run", "main.s", cwd=tree / "work")
        assert (result.returncode, b"--allow" in result.stderr) == (status, status != 0)


def test_any_assembly_source_may_be_included_but_not_when_grading(tree):
    work = tree / "work"
    (work / "x.case").write_text("exit: 0")
    (work / "disguised.s").symlink_to("../secret")
    for name, status in (("../a.s", 0), ("../a.S", 0), ("../a.asm", 0), ("../a.inc", 0),
                         ("../a.data", 0), ("../a.txt", 122), ("disguised.s", 122)):
        (work / name).write_text("nop\n")
        (work / "main.s").write_text(f'.include "{name}"\n')
        assert rvbox("asm", "--board", "native", "main.s", cwd=work).returncode == status, name
        assert b"assembly_error" in rvbox("test", "--board", "native", ".", "main.s",
                                          cwd=work).stdout


def test_asm_reports_the_machine(tmp_path):
    (tmp_path / "main.s").write_text("# rvbox: machine venus\nnop\n")
    result = rvbox("asm", "main.s", "-o", "x.hex", "--json", "-", cwd=tmp_path)
    assert json.loads(result.stdout)["machine"] == "venus"
