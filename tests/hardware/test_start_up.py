"""What the vendors' start-up code needs, and what is refused by name."""

import pytest

from bare import link, program, run_in_rvbox, run_model, show, store
from harness import rvbox

ROM_ENTRY, ROM_LOOK_UP, BOOTLOCK7 = 0x7dfc, 0x7dfa, 0x400e0828


def call_rom(code):
    return (f"li t0, {ROM_LOOK_UP}; lhu t0, 0(t0); li a0, '{code[0]}' | '{code[1]}' << 8\n"
            "li a1, 1; jalr t0; jalr a0\n")


def run_elf(folder, machine, body, handler=""):
    elf = link(folder, machine, program(machine, body, handler))
    return rvbox("run", "--machine", machine, elf)


def test_the_boot_rom_starts_an_image_where_its_image_def_says(tmp_path):
    # The second time round, s1 is set and sp is the IMAGE_DEF's.
    body = (f"bnez s1, 1f; li s1, 1; li sp, 0; li t0, {ROM_ENTRY}; jr t0\n"
            "1: mv a1, sp; jal t4, print_a1\n" + call_rom("SR") +
            show(BOOTLOCK7) + show(BOOTLOCK7) + store(BOOTLOCK7, 0) + show(BOOTLOCK7))
    words, said = run_model(tmp_path, "pico2", body)
    assert (words, said) == ([0x20082000, 0x80, 0, 0x80], "")


@pytest.mark.parametrize("body, reason", [
    (call_rom("RE"), b"the boot ROM's routines"),
    (store(0xd0002038, 1), b"SIO has no set, clear or XOR aliases"),
])
def test_a_refusal_says_why_even_if_the_program_has_a_handler(tmp_path, body, reason):
    assert reason in run_elf(tmp_path, "pico2", body).stderr
    assert reason in run_elf(tmp_path, "pico2", body, handler="j stop").stderr


@pytest.mark.parametrize("machine, instruction, name", [
    ("pico2", ".option arch, +zbkb\npack a0, a1, a2", b"Zbkb"),
    ("pico2", ".option arch, +zbkb\nunzip a0, a1", b"Zbkb"),
    ("pico2", ".half 0x9d61 # c.zext.b a0", b"Zcb"),
    ("pico2", ".half 0xb842 # cm.push {ra}, -16", b"Zcmp"),
    ("pico2", ".insn i 0x0b, 4, a0, a0, 23", b"h3.bextm"),
    ("virt", "csrw stvec, t0", b"S-mode"),
    ("virt", "sret", b"S-mode"),
])
def test_what_the_real_machine_would_run_is_named_and_does_not_trap(tmp_path, machine, instruction,
                                                                    name):
    result = run_elf(tmp_path, machine, instruction, handler="j stop")
    assert result.returncode == 123 and name in result.stderr


def test_registers_that_start_up_code_only_passes_by_give_no_note(tmp_path):
    assert run_model(tmp_path, "hifive1", store(0x0c002008, -1) + show(0x0c002008)) == ([0], "")
    assert run_model(tmp_path, "de1soc", show(0xff203010, 0x3f)) == ([0x14], "")


@pytest.mark.parametrize("board, body", [("hifive1", store(0x10012008, 1 << 16)),
                                         ("pico2", store(0xd0000038, 1 << 0))])
def test_on_the_chip_a_pin_that_is_kept_says_so(tmp_path, board, body):
    (tmp_path / "kept.s").write_text(program(board, body))
    result = run_in_rvbox(tmp_path / "kept.s", "--machine", board, "--board", board)
    assert b"a pin that the console or the board needs" in result.stderr
