"""The hardware layer alone, through tests/firmware/hardware.c, and the files that flash a board."""

import itertools
import os
import random
import re
import shutil
import socket
import struct
import subprocess
import time

import pytest

from hardware import Hardware, emulator
from harness import BOARDS, BUILD, CROSS, ROOT, TIME_LIMIT

LOAD_FAULT, STORE_FAULT = 5, 7
WITH_PMP = ("virt", "hifive1")


@pytest.fixture(scope="module", params=BOARDS)
def hardware(request):
    with Hardware(request.param) as booted:
        yield booted


def test_the_boot_probe_finds_pmp_only_where_it_is(hardware):
    assert hardware.facts["board"] == hardware.board
    assert hardware.facts["enforced"] == (hardware.board in WITH_PMP)


@pytest.mark.parametrize("board", WITH_PMP)
def test_pmp_itself_stops_user_mode(board):
    with Hardware(board) as hardware:
        assert hardware.ask("w") == {
            "first_word": 0, "last_word": 0, "own_stack": 0, "read_code": 0,
            "below": STORE_FAULT, "above": STORE_FAULT, "former_range": STORE_FAULT,
            "kernel": STORE_FAULT, "read_kernel": LOAD_FAULT, "kernel_stack": STORE_FAULT,
            "write_code": STORE_FAULT, "uart": STORE_FAULT, "timer": STORE_FAULT, "kernel_word": 0}


def test_slices_and_requests_keep_the_sandboxs_registers_and_errno(hardware):
    answer = hardware.ask("s")
    assert answer.pop("us") >= 30000
    assert answer == {"returned": 1, "sum": 11, "scrambled": 7}


def test_a_sandbox_that_never_yields_is_abandoned():
    with Hardware("virt", "--", "-icount", "shift=10") as hardware:  # a microsecond an instruction
        hardware.tell("a")
        assert hardware.expect("\n") == "returned=0 time slice ignored\n"
        assert hardware.ask("s")["returned"] == 1


def test_sleep_takes_real_time_and_does_not_poll(hardware):
    start = time.monotonic()
    answer = hardware.ask("z", 100000)
    assert time.monotonic() - start >= 0.099
    assert answer["us"] >= 100000 and answer["wakes"] <= 2


@pytest.mark.parametrize("options", [(), ("--count",)])
def test_hifive1_measures_qemus_timer(options):
    version = subprocess.check_output(["qemu-system-riscv32", "--version"], text=True)
    has_real_rate = tuple(map(int, re.search(r"(\d+)\.(\d+)", version).groups())) >= (8, 1)
    with Hardware("hifive1", *options) as hardware:
        assert hardware.facts["timer_hz"] == (32768 if has_real_rate else 10000000)


def test_ticks_become_microseconds_at_every_boards_rate():
    with Hardware("hifive1") as hardware:
        for hz, high in itertools.product((32768, 1000000, 10000000), (0, 300)):
            answer = hardware.ask("t", hz, high)
            before, after = (((high << 32) + answer[key]) * 1e6 / hz for key in ("before", "after"))
            assert before - 1 <= answer["us"] <= after * (1 + 1e-8)


@pytest.mark.parametrize("board, options, port, size", [
    ("virt", (), "uart", 3000), ("virt", ("--fast",), "virtio", 80000),
    ("hifive1", (), "uart", 3000), ("pico2", (), "uart", 3000), ("pico2", ("--usb",), "usb", 1000)])
def test_every_port_carries_every_byte(board, options, port, size):
    data = random.Random(size).randbytes(size)
    with Hardware(board, *options) as hardware:
        assert (hardware.facts["port"], hardware.facts["holds_sender"]) == (port, 1)
        assert hardware.echo(data) == data + b"lost=0\n"


def test_the_pico2s_uart_reports_an_overrun():
    data = bytes(range(200))
    with Hardware("pico2", "--drop", 400) as hardware:
        assert hardware.facts["holds_sender"] == 0
        assert hardware.echo(data) == data + b"lost=0\n"
        hardware.tell("e", len(data) - 1, data=data)
        echoed = hardware.expect_raw(b"lost=1\n")[:-7]
        assert len(set(data) - set(echoed)) == 1


def test_a_kernel_fault_is_reported_and_the_board_restarts(hardware):
    hardware.tell("k")
    hardware.expect(re.compile(rb"kernel fault: breakpoint at pc 0x[0-9a-f]{8}, .*restarting\r\n"))
    time.sleep(0.1)
    assert hardware.first_answer() == hardware.facts


def test_the_stack_is_measured_and_its_overflow_faults():
    with Hardware("hifive1") as hardware:
        shallow, deep = hardware.ask("r", 0), hardware.ask("r", 24)
        assert shallow["peak"] < 24 * 64 < deep["peak"] < deep["size"]
        hardware.tell("r", 1000)
        hardware.expect("kernel fault: stack overflow at pc")


@pytest.mark.parametrize("board", BOARDS)
def test_the_firmware_can_stop_its_emulator(board):
    with Hardware(board) as hardware:
        hardware.tell("q")
        assert hardware.process.wait(TIME_LIMIT) == 0


@pytest.mark.parametrize("board", ["virt", "pico2"])
def test_flash_survives_a_power_cut(board, tmp_path):
    disk, data = tmp_path / "a, disk", random.Random(10).randbytes(3000)
    with Hardware(board, "--disk", disk) as hardware:
        for contents in (bytes(3400), data):
            assert hardware.ask("F", len(contents), data=contents) == {"erased": 1, "written": 1}
    with Hardware(board, "--disk", disk) as hardware:
        hardware.tell("f", 4096)
        assert bytes.fromhex(hardware.expect("\n")) == (b"\xff" * 252 + data).ljust(4096, b"\xff")


@pytest.mark.parametrize("mebibytes", [32, 128, 512, 1024])
def test_virt_uses_the_ram_that_qemu_has(mebibytes):
    with Hardware("virt", "--", "-m", mebibytes) as hardware:
        assert hardware.facts["memory"] >> 20 == min(mebibytes, 512) - 3
        assert hardware.ask("w")["last_word"] == 0


def test_virt_has_flash_only_with_a_disk_even_one_of_zeros(tmp_path):
    with (disk := tmp_path / "zeros").open("wb") as file:
        file.truncate(32 << 20)
    for options, blocks in ((), 0), (("--disk", disk), 127):
        with Hardware("virt", *options) as hardware:
            assert hardware.facts["blocks"] == blocks


@pytest.mark.parametrize("board", BOARDS)
def test_another_file_is_not_taken_for_a_disk(board, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("keep me")
    result = subprocess.run(emulator(board, "--disk", notes), input=b"", capture_output=True)
    assert (result.returncode, notes.read_text()) == (125, "keep me")
    assert b"disk" in result.stderr


def test_outputs_read_back_and_only_safe_pins_are_driven(hardware):
    high, low = hardware.ask("p", 2**32 - 1, 2**32 - 1), hardware.ask("p", 2**32 - 1, 0)
    assert (high["levels"], low["levels"]) == (high["safe"], 0)
    assert high["leds"] & ~high["safe"] == 0
    console_pins = {"virt": 2**32 - 1, "hifive1": 3 << 16, "pico2": 3}[hardware.board]
    assert high["safe"] & console_pins == 0


def test_the_pico2s_pins_as_seen_from_outside(tmp_path, monkeypatch):
    log = tmp_path / "pins"
    monkeypatch.setenv("RVBOX_GPIO_LOG", str(log))
    with Hardware("pico2") as hardware:
        led, unsafe = 1 << 25, 1 << 23 | 1 << 0
        hardware.ask("p", led | unsafe, led | unsafe)
        hardware.ask("p", led | unsafe, 0)
    assert log.read_text() == "25 1\n25 0\n"


def test_the_uf2_holds_the_image_for_the_rp2350s_risc_v_cores():
    first, *blocks = struct.iter_unpack("<8I476sI", (BUILD / "pico2" / "hardware.uf2").read_bytes())
    assert first[2:8] == (0xA000, 0x10FFFF00, 256, 0, 2, 0xE48BFF57)  # for erratum E10
    assert first[8].rstrip(b"\0") == b"\xef" * 256 + bytes.fromhex("04e35799")
    for number, block in enumerate(blocks):
        assert block[:8] + block[9:] == (0x0A324655, 0x9E5D5157, 0x2000, 0x10000000 + 256 * number,
                                         256, number, len(blocks), 0xE48BFF5A, 0x0AB16F30)
    payload = b"".join(block[8][:256] for block in blocks)
    assert payload.rstrip(b"\0") == (BUILD / "pico2" / "hardware.bin").read_bytes().rstrip(b"\0")


@pytest.mark.parametrize("board, section, size, complaint", [
    ("hifive1", ".bss", 16 << 10, "region `RAM' overflowed"),
    ("hifive1", ".bss", 6 << 10, "under half the RAM"),
    ("pico2", ".rodata", 1 << 20, "region `ROM' overflowed")])
def test_the_link_fails_when_an_image_outgrows_its_board(board, section, size, complaint, tmp_path):
    source = f".globl _start\n_start: la a0, big\n.section {section}\nbig: .space {size}\n"
    result = subprocess.run(
        [f"{CROSS}gcc", "-march=rv32imac", "-mabi=ilp32", "-nostdlib", f"-Lboot/{board}", "-T",
         "linker.ld", "-x", "assembler", "-", "-o", tmp_path / "big.elf"],
        input=source, cwd=ROOT, capture_output=True, text=True)
    assert result.returncode != 0 and complaint in result.stderr


def test_the_hifive1_image_has_no_lr_or_sc_which_only_qemu_would_run():
    code = subprocess.check_output([f"{CROSS}objdump", "-d", BUILD / "hifive1/rvbox.elf"],
                                   text=True)
    assert "\tmret" in code and not re.search(r"\t(lr|sc)\.w", code)


@pytest.mark.skipif(not shutil.which("openocd"), reason="needs OpenOCD")
def test_openocd_loads_the_hifive1s_configuration():
    """Stops it at `init`, where it would go looking for a board."""
    stop = ('rename init {}; '
            'proc init {} {echo "[adapter name] [target names] [flash list]"; shutdown}')
    result = subprocess.run(["openocd", "-c", stop, "-f", ROOT / "boot/hifive1/openocd.cfg"],
                            capture_output=True, text=True, timeout=TIME_LIMIT)
    assert re.search(r"jlink riscv\.cpu\.0 .*fespi base 536870912", result.stderr), result.stderr
    assert "Error" not in result.stderr


@pytest.mark.skipif(not shutil.which("gdb-multiarch"), reason="needs GDB")
@pytest.mark.parametrize("board", ["virt", "pico2"])
def test_gdb_attaches_to_the_firmware(board):
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    output = subprocess.check_output(
        [ROOT / "qemu/debug.sh", board, BUILD / board / "hardware.elf", "-batch", "-ex",
         "break main", "-ex", "continue", "-ex", "print board.name"],
        env={**os.environ, "GDB_PORT": str(port)}, text=True, timeout=TIME_LIMIT)
    assert f'"{board}"' in output
