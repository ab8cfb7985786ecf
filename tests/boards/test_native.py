"""The native port, as a program of this machine and as WebAssembly under node."""

import subprocess

import pytest

from harness import BUILD, PROMPT, ROOT, TIME_LIMIT, Terminal, run_source, rvbox

IMAGES = {"native": "rvbox.elf", "wasm": "rvbox.wasm"}
PRINT = "li a7, 1\necall\n"

COPY_THROUGH_A_FILE = """
        .data
name:   .string "kept"
buffer: .space 100000
        .text
        la a0, name
        li a1, 1
        li a7, 1024
        ecall
        mv s0, a0
again:  li a0, 0
        la a1, buffer
        li a2, 100000
        li a7, 63
        ecall
        blez a0, done
        mv a2, a0
        mv a0, s0
        li a7, 64
        ecall
        j again
done:
"""


def command(board, *options):
    return [ROOT / "qemu" / f"{board}.sh", BUILD / board / IMAGES[board], *options]


@pytest.fixture(scope="module", params=IMAGES)
def port(request):
    with Terminal(request.param, command=["timeout", "120", *command(request.param)]) as booted:
        yield booted


def test_info_admits_that_there_is_no_second_wall(port):
    said = port.command("info")
    assert "no emulator" in said and "no second wall" in said


@pytest.mark.parametrize("body", ["addi t0, t0, 1", "li a7, 30\necall", "fadd.s f0, f0, f1",
                                  "li t0, 0xffff0000\nlw t1, 0(t0)", "li a7, 32\necall"])
@pytest.mark.parametrize("setting", ["check off", "check on"])
def test_ctrl_c_stops_a_loop_although_nothing_can_interrupt_it(port, body, setting):
    port.command("new")
    port.paste(f"li a0, 77\n{PRINT}loop: {body}\nj loop\n")
    port.command(setting)
    port.send("run\r")
    port.expect("77")
    port.send("\x03")
    port.expect(PROMPT)
    assert "error" not in port.command("regs")


@pytest.mark.parametrize("board", IMAGES)
def test_a_guest_waits_for_input_and_for_the_hosts_files(board, tmp_path):
    (tmp_path / "copy.s").write_text(COPY_THROUGH_A_FILE)
    data = bytes(range(256)) * 2000
    assert rvbox("run", "--board", board, "copy.s", stdin=data, cwd=tmp_path).returncode == 0
    assert (tmp_path / "kept").read_bytes() == data


@pytest.mark.parametrize("board", IMAGES)
def test_output_far_beyond_the_links_window_arrives_whole(board):
    result = run_source(f"li t0, 200000\nloop: mv a0, t0\n{PRINT}addi t0, t0, -1\nbnez t0, loop",
                        "--board", board)
    assert result.stdout.decode() == "".join(map(str, range(200000, 0, -1)))


def test_native_and_virt_share_a_disk(tmp_path):
    disk, example = tmp_path / "disk", ROOT / "examples" / "snake.s"
    for writer, reader in (("native", "virt"), ("virt", "native")):
        assert rvbox("cp", "--board", writer, "--disk", disk, example, ":" + writer).returncode == 0
        rvbox("cp", "--board", reader, "--disk", disk, ":" + writer, tmp_path)
        assert (tmp_path / writer).read_bytes() == example.read_bytes()


@pytest.mark.parametrize("board", ["native", "virt", "pico2"])
def test_a_disk_that_a_prompt_is_using_is_refused(board, tmp_path):
    with Terminal(board, "--disk", tmp_path / "disk") as first:
        second = subprocess.run(first.process.args, input=b"", capture_output=True)
        copy = rvbox("cp", "--board", board, "--disk", tmp_path / "disk", __file__, ":")
    for refused in (second, copy):
        assert refused.returncode == 125 and b"in use" in refused.stderr


def test_native_ends_with_its_input_and_keeps_a_file_that_is_no_disk(tmp_path):
    assert b"native" in subprocess.check_output(command("native"), input=b"", timeout=TIME_LIMIT)
    (notes := tmp_path / "notes").write_text("keep me")
    result = subprocess.run(command("native", "--disk", notes), input=b"", capture_output=True)
    assert (result.returncode, notes.read_text()) == (125, "keep me")
