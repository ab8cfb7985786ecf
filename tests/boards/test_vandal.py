"""A guest that stores random values all over its chip's peripherals, on each whole image."""

import re

import pytest

from harness import PROMPT, ROOT, Terminal
from memory import constant_sections, emulator_options, kernel_variables, read_memory

# For each machine, blocks of (address, mask of the random offset). The small masks find the
# registers, the large ones the gaps, the aliases and the blocks that nobody listed.
TARGETS = {
    "pico2": [(0x40000000, 0x1FB0FC), (0x40000000, 0x1FB01C), (0x40020000, 0x300C),
              (0x40028000, 0x33FC), (0x40038000, 0x307C), (0x50000000, 0x7131FC),
              (0xD0000000, 0x1FC), (0x40080000, 0x3B03C)],
    "hifive1": [(0x10000000, 0x3F07C), (0x10012000, 0x7C), (0x10012000, 0x7C), (0x10000000, 0x1FC),
                (0x10023000, 0x1C), (0x0C000000, 0x2020FC), (0x02000000, 0xFFFC),
                (0x10008000, 0x600C)],
    "virt": [(0x10000000, 0xF0FC), (0x10001000, 0xFC), (0x0C000000, 0x2020FC), (0x02000000, 0xFFFC),
             (0x22000000, 0xFFFC), (0x20000000, 0xFFFC), (0x00101000, 0xFC), (0x10000000, 0x4)],
}

VANDAL = """# rvbox: machine {machine}
        la t0, refused
        csrw mtvec, t0
        li s0, 20240607
        li s1, {count}
next:   jal random
        andi t0, s0, 56
        la t1, blocks
        add t1, t1, t0
        lw s2, 0(t1)
        lw s3, 4(t1)
        jal random
        and s3, s3, s0
        add s2, s2, s3
        jal random
        sw s0, 0(s2)
        lw t0, 0(s2)
        andi t0, s0, 3
        add s2, s2, t0
        sb s0, 0(s2)
refused: addi s1, s1, -1
        bnez s1, next
done:   j done
random: slli t0, s0, 13
        xor s0, s0, t0
        srli t0, s0, 17
        xor s0, s0, t0
        slli t0, s0, 5
        xor s0, s0, t0
        ret
blocks: .word {blocks}
"""

# The kernel's variables that any run changes: the console's queues, and the state of the sandbox,
# the timer and the lent peripherals.
BUSY = {"ring", "head", "tail", "waiting", "waiting_count", "message", "message_size", "line_open",
        "overlay_shown", "active_port", "holding", "held_at_ms", "sender_paused",
        "running", "opened", "ignored_slices", "counted_asleep", "in_use", "functions"}


def snapshot(board, path, places):
    return {name: read_memory(board, path, *place) for name, place in places.items()}


@pytest.mark.parametrize("board", TARGETS)
def test_random_stores_leave_the_prompt_the_files_and_the_kernel_intact(board, tmp_path):
    disk = () if board == "hifive1" else ("--disk", tmp_path / "disk")
    blocks = ", ".join(f"{address}, {mask}" for address, mask in TARGETS[board])
    source = VANDAL.format(machine=board, count=2000, blocks=blocks)
    places = constant_sections(board) | {name: place
                                         for name, place in kernel_variables(board).items()
                                         if name.split()[0] not in BUSY}
    assert {".text", ".rodata", "enforced", "tick_whole"} <= {name.split()[0] for name in places}
    path = tmp_path / "memory"
    with Terminal(board, *disk, *emulator_options(board, path)) as terminal:
        facts = terminal.command("info").split("stack")[0]
        terminal.paste(source)
        if disk:
            terminal.command("save kept.s")
        image = disk and disk[1].read_bytes()
        before = snapshot(board, path, places)
        assert b"kernel fault" in before[".rodata"]
        terminal.send("run\r")
        said = terminal.expect_raw(re.compile(rb"after [\d,]+ instructions"), timeout=120)
        assert b"kernel fault" not in said and b"bug in rvbox" not in said
        terminal.expect(PROMPT)
        after = snapshot(board, path, places)
        assert [name for name in places if after[name] != before[name]] == []
        assert re.search(r"\b0x00000000\b|= 0\b", terminal.command("print s1"))
        assert terminal.command("info").split("stack")[0] == facts
        assert "42\n" in terminal.run("li a0, 42\nli a7, 1\necall\n")
        assert terminal.command("cat hello.s") == (ROOT / "examples/hello.s").read_text()
        if disk:
            assert disk[1].read_bytes() == image
            assert terminal.command("cat kept.s") == source
