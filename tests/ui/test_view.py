"""The full-screen view, as a terminal emulator shows it."""

import re

import pyte
import pytest

from harness import PROMPT, ROOT, Terminal

SQUARES = (ROOT / "tests/data/debug/squares.s").read_text()
FIB = (ROOT / "bench/fib.s").read_text()
END_OF_FRAME = b"\x1b[H"


class View:
    def __init__(self, terminal, source, columns=80, rows=24, commands=()):
        self.terminal = terminal
        self.screen = pyte.Screen(columns, rows)
        self.stream = pyte.ByteStream(self.screen)
        terminal.command("new")
        terminal.paste(source)
        for command in commands:
            terminal.command(command)
        terminal.send("view\r")
        terminal.expect_raw(b"\x1b[6n")
        self.press(f"\x1b[{rows};{columns}R")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.terminal.send("q")
        assert "\x1b[?1049l" in self.terminal.expect(PROMPT)

    def next_frame(self):
        frame = self.terminal.expect_raw(END_OF_FRAME)
        self.stream.feed(frame)
        return len(frame)

    def press(self, key):
        """Gives the bytes sent until the view is at rest."""
        self.terminal.send(key)
        size = self.next_frame()
        while self.footer.startswith("running"):
            size += self.next_frame()
        return size

    def type(self, keys):
        for key in keys:
            self.press(key)

    @property
    def text(self):
        return "\n".join(self.screen.display)

    @property
    def footer(self):
        return self.screen.display[-1]

    @property
    def line(self):
        return int(re.search(r"^. *(\d+)>", self.text, re.M)[1])

    @property
    def highlighted(self):
        rows = ("".join(cell.data if cell.fg == "brown" else " " for _, cell in sorted(row.items()))
                for row in (self.screen.buffer[y] for y in range(self.screen.lines - 1)))
        return " ".join(rows).split()


@pytest.fixture(scope="module", params=["virt", "hifive1"])
def board(request):
    with Terminal(request.param) as terminal:
        yield terminal


def test_stepping_shows_the_line_and_what_changed(board):
    with View(board, SQUARES) as view:
        assert (view.line, view.highlighted) == (7, [])
        assert "10010000: 3a6d7573" in view.text
        view.press("s")
        assert (view.line, view.highlighted) == (8, ["10010008"])
        assert "s0 10010008" in view.text
        for key in "ssssss":
            view.press(key)
        assert (view.line, view.highlighted) == (29, ["00400018"])
        assert "7fffeff8: 00400018 fill+8" in view.text
        view.press("b")
        assert view.line == 28 and "7fffeff8: 00000000" in view.text
        view.press("f")
        assert view.line == 12


def test_breakpoints_running_and_reversing(board):
    with View(board, SQUARES) as view:
        for key in ["\x1b[B"] * 5 + ["p"]:
            view.press(key)
        assert re.search(r"^\* 12 ", view.text, re.M)
        for key, square in zip("rrrrv", [0, 1, 4, 9, 4]):
            view.press(key)
            assert view.line == 12 and f"a0 {square:08x}" in view.text
            assert view.footer.startswith("breakpoint 1")
        view.press("p")
        view.press("r")
        assert " sum: 285 " in view.text and view.footer.startswith("exited with 0")
        view.press("0")
        assert view.line == 7 and "285" not in view.text


@pytest.mark.parametrize("source", [SQUARES, FIB], ids=["squares", "fib"])
def test_a_step_sends_little_and_leaves_a_true_screen(board, source):
    with View(board, source) as view:
        sizes = [view.press("s") for _ in range(100)]
        assert sum(sizes) / len(sizes) <= 400
        patched = view.text
        view.press("\x0c")
        assert view.text == patched


def test_input_ctrl_c_and_speed(board):
    source = "li a7, 5\necall\nloop: addi a0, a0, 1 # año\nj loop\n"
    with View(board, source, commands=["speed 20"]) as view:
        assert "# año" in view.text
        view.press("r")
        assert "waiting for input" in view.footer
        board.send("16\r")
        seen = set()
        while "a0 00000013" not in view.text:
            view.next_frame()
            seen.add(view.line)
        assert seen >= {3, 4}
        view.press("\x03")
        assert "interrupted" in view.footer
        line = view.line
        view.press("s")
        assert view.line == 7 - line
    board.command("speed 0")


def test_history_from_the_prompt_is_kept(board):
    with View(board, SQUARES, commands=["until 18"]) as view:
        view.press("b")
        assert view.line == 17


def test_going_back_from_a_plain_run_that_faulted(board):
    with View(board, (ROOT / "examples/crash.s").read_text(), commands=["run"]) as view:
        assert view.line == 20
        view.press("b")
        view.press("b")
        assert view.line == 18


def test_a_large_terminal_shows_more(terminal):
    source = SQUARES.replace("li   s2, 0", "li   s2, -7").replace(
        "times:", "times:  li t1, 0xffff0010\nli t2, 0x3f\nsb t2, 0(t1)\n")
    with View(terminal, source, 132, 60, ["timing five-stage", "step 14"]) as view:
        assert "fffffff9 -7" in view.text
        assert all(f"-- {pane} " in view.text for pane in ("pipeline", "devices", "data"))
        assert " EX " in view.text


def test_the_pipeline_fits_80_columns_and_keys_press_pins(terminal):
    source = "lui s0, 0xffff0\npoll: lw t0, 0x40(s0)\nbeqz t0, poll\nebreak\nnop\n"
    with View(terminal, source, commands=["timing five-stage", "step 3"]) as view:
        assert re.search(r"^beq t0,zero,\S* +IF ID -- EX ME WB", view.text, re.M)
        view.press("r4")
        assert " t0 00000010" in view.text
    terminal.command("timing off")


def test_formats_and_labels(board):
    with View(board, SQUARES, commands=["until 18", "set t3 -2", "set t4 'A'"]) as view:
        assert re.search(r"^ 10010000: 3a6d7573 00000020 +title", view.text, re.M)
        assert re.search(r"^ 10010008: 00000000 00000001 00000004 table", view.text, re.M)
        for shown, data in [("t3 +-2", "1 table"), ("t3 4294967294", "1 table"),
                            ("t4 +'A'", "10010000: sum: "), ("t3 fffffffe", "00000001")]:
            view.press("x")
            assert re.search(shown, view.text) and data in view.text


def test_going_to_a_place_and_setting_a_register(board):
    with View(board, SQUARES) as view:
        view.type("gratio\r")
        assert re.search(r"^ 10010030: 3fc00000 .*ratio", view.text, re.M)
        view.type("gtimes\rp")
        assert re.search(r"^\* 35 +times:", view.text, re.M)
        view.type("g0x80000000\r")
        assert "no memory at 0x80000000" in view.footer
        view.type("=a3 tabx\x7fle+4\r")
        assert "a3 1001000c" in view.text and view.highlighted == ["1001000c"]
        view.press("b")
        assert "a3 00000000" in view.text


def test_e_opens_the_editor_at_the_cursor(terminal):
    with View(terminal, SQUARES, commands=["break 18"]) as view:
        view.type("g9\r")
        terminal.send("e")
        terminal.expect_raw(b"\x1b[6n")
        terminal.send("\x1b[24;80R" + "li s3, 7\r" + "\x18")
        terminal.expect_raw(b"\x1b[?1049l")
        view.next_frame()
        view.press("r")
        assert view.line == 19 and "s3 00000007" in view.text
