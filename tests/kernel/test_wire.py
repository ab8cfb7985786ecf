"""Pasting into the Pico 2 at 115200 baud with no flow control, in the chip's own time."""

import subprocess

from harness import PROMPT, ROOT, TIME_LIMIT, Terminal, image

ADD_ONE = "    addi s0, s0, 1      # one more, with a comment of the usual length\n"
PRINT_TOTAL = "mv a0, s0\nli a7, 1\necall\nrun\n"


def test_a_paste_larger_than_the_ring_loses_nothing():
    with Terminal("pico2", "--wire") as terminal:
        terminal.send(ADD_ONE * 125 + PRINT_TOTAL)
        assert "125\nexited with 0 after 128 " in terminal.expect(" instructions")


def test_errors_in_a_paste_do_not_make_it_lose_bytes():
    with Terminal("pico2", "--wire") as terminal:
        terminal.send("adi s0, s0, 1\n" * 200 + "run\nnew\n" + ADD_ONE * 3 + PRINT_TOTAL)
        said = terminal.expect("3\r\nexited with 0")
        assert "error:" in said and "lost" not in said


def test_a_program_that_lost_a_byte_to_an_overrun_is_refused():
    source = "li s0, 123\n" + PRINT_TOTAL
    with Terminal("pico2", "--drop", source.index("2") + 1) as terminal:  # still a valid program
        terminal.send(source)
        assert "exited" not in terminal.expect("input was lost") + terminal.expect(PROMPT)
        terminal.send(source)
        terminal.expect("123\r\nexited with 0")


def test_typical_source_costs_at_most_208_instructions_a_byte():
    files = sorted((ROOT / "examples").glob("*.s"))
    costs = subprocess.check_output(["node", ROOT / "tests/paste_cost.js", image("pico2"), *files],
                                    timeout=TIME_LIMIT)
    assert 20 < sum(map(int, costs.split())) / sum(file.stat().st_size for file in files) <= 208
