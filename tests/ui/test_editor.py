"""The full-screen editor, as a terminal emulator shows it."""

import random
import re
import time

import pyte
import pytest

from harness import PROMPT, TIME_LIMIT, Terminal

UP, DOWN, RIGHT, LEFT, END = (f"\x1b[{letter}" for letter in "ABCDF")
SHIFT_DOWN, SHIFT_RIGHT, PAGE_DOWN, DELETE = "\x1b[1;2B", "\x1b[1;2C", "\x1b[6~", "\x1b[3~"
SAVE, RUN, SEARCH, CUT, PASTE, GO_TO, NEXT_ERROR, EXIT = "\x0f\x12\x17\x0b\x15\x1f\x14\x18"
UNDO, REDO, COPY, REDRAW, BACKSPACE = "\x1bu", "\x1be", "\x1b6", "\x0c", "\x7f"
ASK_FOR_KEYS, NEXT_WORD = "\x07", "\x1b[1;5C"
PRINT_7 = "li a0, 7\nli a7, 1\necall\n"


class Editor:
    def __init__(self, terminal, command="edit"):
        self.terminal = terminal
        self.screen = pyte.Screen(80, 24)
        self.stream = pyte.ByteStream(self.screen)
        terminal.send(command + "\r")
        terminal.expect_raw(b"\x1b[6n")
        self.press("\x1b[24;80R", until="^X Exit")

    def receive(self, seconds):
        self.terminal._transfer(b"", seconds)
        received, self.terminal.unread = self.terminal.unread, b""
        self.stream.feed(received)
        return len(received)

    def press(self, keys, until=""):
        """Sends keys and waits for some text. Gives the bytes that came, up to a short silence."""
        self.terminal.send(keys)
        size, deadline = self.receive(TIME_LIMIT), time.monotonic() + TIME_LIMIT
        while until not in self.text:
            assert time.monotonic() < deadline, self.text
            size += self.receive(1)
        while more := self.receive(0.005):
            size += more
        return size

    def settle(self):
        """Waits until every key has been served."""
        self.press(ASK_FOR_KEYS, until="M-E Redo")

    def leave(self, key=EXIT):
        self.terminal.send(key)
        return self.terminal.expect(PROMPT).split("\x1b[?1049l")[-1]

    @property
    def text(self):
        return "\n".join(self.screen.display)

    @property
    def lines(self):
        return "\n".join(row[1:].rstrip() for row in self.screen.display[1:21]).rstrip() + "\n"

    @property
    def marked(self):
        return [y for y, row in enumerate(self.screen.display[:21]) if row[0] == "!"]


@pytest.mark.parametrize("board", ["virt", "pico2"])
def test_a_program_is_written_mended_run_saved_and_found_after_a_restart(board, tmp_path):
    with Terminal(board, "--disk", tmp_path / "disk") as terminal:
        editor = Editor(terminal)
        for key in "li a0, 7\rlii a7, 1\recall":
            terminal.send(key)
        editor.press(RUN, until="line 2: unknown instruction 'lii'")
        editor.settle()
        assert editor.marked == [2] and editor.screen.cursor.y == 2
        editor.press(RIGHT + DELETE + SAVE + "seven.s\r", until="Saved seven.s")
        assert editor.marked == [] and editor.lines == PRINT_7
        assert editor.leave(RUN).startswith("7\nexited with 0")
    with Terminal(board, "--disk", tmp_path / "disk") as terminal:
        assert terminal.command("cat seven.s") == PRINT_7
        editor = Editor(terminal, "edit seven.s")
        assert editor.leave(RUN).startswith("7\n")


@pytest.fixture
def native(tmp_path):
    with Terminal("native", "--disk", tmp_path / "disk") as terminal:
        yield terminal


def test_it_opens_at_the_first_error_and_goes_round_them(native):
    native.paste("nop\n" * 30 + "addi a0, a0, 9999\nnop\nj nowhere\n")
    editor = Editor(native)
    editor.press(REDRAW, until="line 31: ")
    assert "line 31," in editor.text and "column 14" in editor.text and len(editor.marked) == 2
    editor.press(NEXT_ERROR, until="line 33: 'nowhere' is not defined")
    editor.press(NEXT_ERROR, until="line 31: ")


def test_select_cut_paste_search_and_undo(native):
    native.paste("one: nop\ntwo: nop # año\nthree: nop\n")
    editor = Editor(native)
    for keys, lines in [
        (CUT + CUT + DOWN + PASTE, "three: nop\none: nop\ntwo: nop # año\n"),
        (SEARCH + "TWO\r" + SHIFT_RIGHT * 3 + COPY + END + BACKSPACE * 2 + PASTE,
         "three: nop\none: nop\ntwo: nop # atwo\n"),
        (GO_TO + "1\r" + SHIFT_DOWN + DELETE, "one: nop\ntwo: nop # atwo\n"),
        (UNDO * 5, "one: nop\ntwo: nop # año\nthree: nop\n"),
        (REDO, "three: nop\n"),
        ("\x1b[200~\tli a0, 1\r\x1b[201~", "        li a0, 1\nthree: nop\n"),
    ]:
        native.send(keys)
        editor.press(GO_TO, until="Go to line:")
        editor.press("\x18")
        assert editor.lines == lines
    assert "not saved" in editor.leave()
    native.command("undo")
    assert re.findall(r"\| (.*)", native.command("list")) == ["three: nop"]


def test_source_is_coloured(native):
    native.paste('go: li a0, 12 # "why"\n')
    editor = Editor(native)
    editor.settle()
    colours = [editor.screen.buffer[1][x].fg for x in (1, 5, 8, 10, 12, 18)]
    assert colours == ["brown", "cyan", "magenta", "magenta", "red", "green"]


def test_looking_keeps_the_guest_and_a_change_keeps_the_breakpoints(native):
    native.paste(PRINT_7)
    native.command("break 3")
    native.command("run")
    editor = Editor(native)
    editor.press(REDRAW, until="line 3,")
    editor.leave()
    assert "a0 = 7" in native.command("p a0")
    editor = Editor(native)
    editor.press(UP + "nop\r", until="line 3,")
    assert re.search(r"=> +4 \| ecall", editor.leave(RUN))


def test_a_key_in_a_long_file_costs_under_200_bytes_and_the_screen_stays_right(native):
    native.paste("".join(f"item_{n}:\taddi t{n % 7}, s{n % 12}, {n}\t# the line that adds {n} to"
                         f"{' it' * (n % 4)}\n" for n in range(2000)))
    editor = Editor(native)
    editor.press(GO_TO + "1000\r", until="line 1000,")
    chance = random.Random(16)
    keys = [UP, DOWN, RIGHT, LEFT, NEXT_WORD, "a", "#", " ", "\t", "\r", BACKSPACE, CUT]
    for key in chance.choices(keys, k=150):
        top = editor.screen.display[1]
        size = editor.press(key)
        assert size < 200 or editor.screen.display[1] != top, (key, editor.text)
    native.send(NEXT_ERROR)
    editor.settle()
    patched = editor.text
    editor.press(REDRAW + GO_TO, until="Go to line:")
    editor.press("\x18")
    editor.settle()
    assert editor.text == patched


def test_moving_in_lines_wider_than_the_screen_costs_under_200_bytes(native):
    native.paste("".join(f"item_{n}:\taddi t{n % 7}, s{n}, {n}\t# " + f"{n} is added to it; " * 4
                         + "and that is all\n" for n in range(12)))
    editor = Editor(native)
    editor.settle()
    for key in 3 * [END, DOWN, DOWN, UP, RIGHT, LEFT, "\x1b[H", *25 * [NEXT_WORD], DOWN]:
        assert editor.press(key) < 200, (key, editor.text)
    editor.press(END)
    assert "<" in editor.text and "to it; and that is all" in editor.text


def test_hifive1_mends_and_runs_forty_lines_within_its_stack():
    with Terminal("hifive1") as terminal:
        terminal.paste(37 * "addi a0, a0, 1      # one more\n" + "lii a7, 1\necall\nli a7, 10\n")
        editor = Editor(terminal)
        editor.settle()
        editor.press(RIGHT + DELETE + UP + CUT + PASTE + PASTE + CUT + UNDO + REDO + UNDO)
        editor.press(SEARCH + "ecall\r")
        editor.settle()
        assert editor.leave(RUN).startswith("38\nexited with 0")
        used, size = re.search(r"stack +(\d+) of (\d+)", terminal.command("info")).groups()
        assert int(used) < int(size) - 128
