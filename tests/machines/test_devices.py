"""RARS's devices, the timer and the pins, through the lab examples and small programs."""

import re
import struct
import zlib

import pyte
import pytest

from harness import PROMPT, ROOT, Terminal, run_source, rvbox

EXAMPLES = ROOT / "examples"
STEPS = ("--clock", "steps")
ENGINES = ("interpret", "translate")

MACROS = """
.macro print(%register)
    mv a0, %register
    li a7, 34
    ecall
    li a0, ' '
    li a7, 11
    ecall
.end_macro
.macro exit
    li a7, 10
    ecall
.end_macro
.macro user_traps(%enabled)
    la t0, handler
    csrrw zero, utvec, t0
    li t0, %enabled
    csrrw zero, uie, t0
    csrrsi zero, ustatus, 1
.end_macro
    lui s0, 0xffff0
"""

KEYPAD = MACROS + """
    user_traps(0x100)
    li t0, 0x8f
    sb t0, 0x12(s0)
idle: wfi
    j idle
handler:
    li t0, 1
scan: sb t0, 0x12(s0)
    lbu s1, 0x14(s0)
    slli t0, t0, 1
    beqz s1, scan
    sb s1, 0x10(s0)
    csrr t0, utval
    print(t0)
    print(s1)
    li t0, 0x8f
    sb t0, 0x12(s0)
    uret
"""

FAST_BLINK = (EXAMPLES / "blink.s").read_text().replace("250000", "2000")


def printed(result):
    return [int(word, 16) for word in result.stdout.split()]


def run_with_script(folder, source, script, *options):
    """Runs under the step clock. The result's `log` is the output log's lines."""
    (folder / "in").write_bytes(script if isinstance(script, bytes) else script.encode())
    result = run_source(source, *STEPS, "--pins-in", folder / "in", "--pins-out", folder / "out",
                        *options)
    result.log = (folder / "out").read_text().splitlines()
    return result


def read_png(path):
    """Rows of 0xRRGGBB, from a PNG of 8-bit RGB."""
    data, offset, chunks = path.read_bytes(), 8, {}
    while offset < len(data):
        size, kind = struct.unpack_from(">I4s", data, offset)
        chunks[kind] = chunks.get(kind, b"") + data[offset + 8:offset + 8 + size]
        offset += size + 12
    width, height, depth, colour = struct.unpack_from(">IIBB", chunks[b"IHDR"])
    assert (depth, colour) == (8, 2)
    raw, stride = zlib.decompress(chunks[b"IDAT"]), 3 * width + 1
    rows, above = [], bytes(stride + 2)
    for start in range(0, height * stride, stride):
        row = bytearray(3) + raw[start + 1:start + stride]
        for i in range(3, len(row)):
            a, b, c = row[i - 3], above[i], above[i - 3]
            paeth = min((a, b, c), key=lambda guess: abs(a + b - c - guess))
            row[i] = (row[i] + (0, a, b, (a + b) // 2, paeth)[raw[start]]) & 0xff
        rows.append([int.from_bytes(row[i:i + 3], "big") for i in range(3, len(row), 3)])
        above = row
    return rows


def screen_after(data):
    screen = pyte.Screen(80, 24)
    pyte.ByteStream(screen).feed(data)
    return screen


@pytest.mark.parametrize("board", ("virt", "hifive1"))
def test_blink_logs_the_same_times_on_every_board(tmp_path, board):
    result = run_with_script(tmp_path, (EXAMPLES / "blink.s").read_text(), "", "--board", board)
    assert result.log == [f"{250000 * n + 7} pin 0 {n % 2}" for n in range(1, 9)]
    assert (result.returncode, result.stdout) == (0, b"")


def test_the_real_clock_makes_blink_wait(tmp_path):
    result = run_source(FAST_BLINK, "--pins-out", tmp_path / "out")
    times = [int(line.split()[0]) for line in (tmp_path / "out").read_text().splitlines()]
    assert len(times) == 8 and all(time >= 2000 * (n + 1) for n, time in enumerate(times))
    assert result.report["elapsed_us"] >= 16000 and result.report["instructions"] < 200


def test_blink_toggles_the_gpio_register_of_the_hifive1(tmp_path, monkeypatch):
    monkeypatch.setenv("RVBOX_QEMU_ARGS", f"-trace sifive_gpio_write -D {tmp_path}/trace")
    with Terminal("hifive1") as terminal:
        terminal.run(FAST_BLINK)
    writes = re.findall(r"offset 0xc value (\w+)", (tmp_path / "trace").read_text())
    values = [int(value, 16) for value in writes]
    assert [new ^ old for old, new in zip(values, values[1:]) if new != old] == [1 << 19] * 8


def test_blink_toggles_the_led_of_the_pico2_also_from_the_background(tmp_path, monkeypatch):
    monkeypatch.setenv("RVBOX_GPIO_LOG", str(tmp_path / "log"))
    with Terminal("pico2", "--disk", tmp_path / "disk") as terminal:
        terminal.run(FAST_BLINK)
        terminal.command("save fast.s")
        terminal.send("start fast.s\r")
        terminal.expect("exited with 0")
    lines = (tmp_path / "log").read_text().splitlines()
    assert lines[lines.index("25 1"):] == ["25 1", "25 0"] * 8


def test_back_undoes_a_store_between_the_registers(tmp_path):
    (tmp_path / "a.s").write_text("lui s0, 0xffff0\nsw sp, 0x100(s0)\nsb zero, 0x101(s0)\nnop\n")
    look = "back\nmem 0xffff0100 1\n"
    said = rvbox("console", tmp_path / "a.s", stdin="step 3\n" + 2 * look).stdout.decode()
    assert re.findall(r"0xffff0100: (\w+)", said) == ["0x7fffeffc", "0x00000000"]


def test_a_log_in_flash_is_whole_after_each_run(tmp_path):
    with Terminal("virt", "--disk", tmp_path / "disk") as terminal:
        for line in ("clock steps", "pins out log", "load blink.s", "run", "run"):
            terminal.command(line)
    log = rvbox("console", "--disk", tmp_path / "disk", stdin="cat log\n").stdout
    assert log.count(b"pin 0") == 16


@pytest.mark.parametrize("name", ["blink", "exceptions", "scheduler"])
def test_a_lab_passes_the_checks(name):
    assert rvbox("run", "--check", *STEPS, EXAMPLES / f"{name}.s").returncode == 0


def test_no_guest_pin_reaches_the_console_of_the_hifive1():
    with Terminal("hifive1") as terminal:
        terminal.run("lui s0, 0xffff0\nli t0, -1\nsw t0, 0x44(s0)\nsw t0, 0x48(s0)\n")
        gpios = re.findall(r"output +1 +GPIO (\d+)", terminal.command("pins"))
    assert gpios == "19 21 22 0 1 2 11 12 13 18 20 23".split()


def test_the_button_is_debounced(tmp_path):
    result = run_with_script(tmp_path, (EXAMPLES / "button.s").read_text(),
                             (EXAMPLES / "button.pins").read_text())
    assert result.stdout == b"press 1\npress 2\npress 3\n"
    assert [int(line.split()[0]) // 1000 for line in result.log] == [123, 420, 621]


def test_interrupt_echo_loses_no_key():
    text = "the quick brown fox, 123\n" * 20 + "."
    result = rvbox("run", EXAMPLES / "interrupt-echo.s", stdin=text + "unread")
    assert (result.returncode, result.stdout.decode()) == (0, text.upper())


def test_the_exception_handler_names_each_fault():
    result = rvbox("run", EXAMPLES / "exceptions.s")
    assert re.findall(r"(.+) at \w+, mtval (\w+)", result.stdout.decode()) == [
        ("misaligned address", "0x10010001"), ("unmapped address", "0x00000000"),
        ("illegal instruction", "0x300024f3"), ("breakpoint", "0x00000000")]
    assert result.returncode == 0


def test_the_scheduler_interleaves_alike_in_both_engines():
    first, second = (run_source((EXAMPLES / "scheduler.s").read_text(), *STEPS, "--engine", engine)
                     for engine in ENGINES)
    assert sorted(first.stdout.decode()) == ["\n"] + ["B"] * 10 + ["a"] * 10
    assert len(re.findall(b"aB|Ba", first.stdout)) >= 6
    assert (first.stdout, first.report["instructions"], first.report["registers"]) == (
        second.stdout, second.report["instructions"], second.report["registers"])


def test_snake_eats_and_its_last_frame_is_saved(tmp_path):
    result = rvbox("run", *STEPS, "--bitmap", tmp_path / "out.png", "--bitmap-size", "32x48",
                   "--bitmap-unit", "2x3", "--bitmap-base", "screen", EXAMPLES / "snake.s",
                   stdin="ddsq")
    rows = read_png(tmp_path / "out.png")
    assert result.stdout == b"score 1\n" and (len(rows[0]), len(rows)) == (32, 48)
    assert rows[0] == [0x505050] * 32
    assert {(x // 2, y // 3) for y, row in enumerate(rows) for x, colour in enumerate(row)
            if colour == 0x30d030} == {(9, 9), (9, 10)}


def test_a_bitmap_may_lie_over_the_registers(tmp_path):
    result = run_source(MACROS + "li t0, 0x414243\nsw t0, 12(s0)\nsw t0, 256(s0)\n", "--bitmap",
                        tmp_path / "out.png", "--bitmap-size", "64x2", "--bitmap-base",
                        "0xffff0000")
    rows = read_png(tmp_path / "out.png")
    assert (rows[0][2:5], rows[1][0], result.stdout) == ([0, 0x414243, 0], 0x414243, b"")


def test_interrupts_land_on_the_same_instruction_everywhere():
    source = """
        la t0, handler
        csrw mtvec, t0
        li s1, 0x02004000
        li s2, 300
        li t0, 0x80
        csrw mie, t0
        csrsi mstatus, 8
    work:
        addi a1, a1, 3
        xor a2, a2, a1
        sw a2, 0(gp)
        andi a3, a1, 4
        beqz a3, work
        mul a4, a2, a1
        bnez s2, work
        li a7, 10
        ecall
    handler:
        csrr t0, mepc
        rdinstret t1
        li t2, 31
        mul s3, s3, t2
        add s3, s3, t0
        add s3, s3, a1
        rdtime t0
        andi t1, s2, 63
        mul t1, t1, t1
        add t0, t0, t1
        addi t0, t0, 20
        sw t0, 0(s1)
        addi s2, s2, -1
        mret
    """
    reports = [run_source(source, *STEPS, *options).report for options in (
        ("--engine", "interpret"), ("--engine", "translate"), ("--board", "hifive1"))]
    assert reports[0]["status"] == "exit" and reports[0]["instructions"] > 300000
    assert all((report["registers"], report["instructions"]) ==
               (reports[0]["registers"], reports[0]["instructions"]) for report in reports)


def test_a_polled_keyboard_and_display_copy_their_input():
    result = run_source(MACROS + """
    key: lw t0, 0(s0)
        beqz t0, key
        lw t1, 4(s0)
    busy: lb t0, 8(s0)
        beqz t0, busy
        sb t1, 12(s0)
        li t0, '.'
        bne t1, t0, key
    """, stdin=b"caf\xc3\xa9\x00\x0c\xff.more")
    assert result.stdout == b"caf\xc3\xa9\x00\x0c\xff."


def test_the_keyboard_interrupts_m_mode_until_it_is_read():
    result = run_source(MACROS + """
        la t0, handler
        csrw mtvec, t0
        li t0, 2
        sw t0, 0(s0)
        li t0, 0x800
        csrw mie, t0
        csrsi mstatus, 8
    idle: wfi
        j idle
    handler:
        csrr t0, mcause
        print(t0)
        lw t0, 4(s0)
        print(t0)
        mret
    """, stdin="ab")
    assert printed(result) == [0x8000000b, 0x61, 0x8000000b, 0x62]


def test_a_rars_handler_need_not_read_the_keys():
    result = run_source(MACROS + """
        user_traps(0x100)
        li t0, 2
        sw t0, 0(s0)
    idle: wfi
        j idle
    handler:
        addi s1, s1, 1
        uret
    """, stdin="abc")
    assert result.report["registers"]["s1"] == 3


def test_the_timer_tool_fires_once_for_each_write():
    result = run_source(MACROS + """
        li t0, 5000
        sw t0, 0x20(s0)
        user_traps(0x10)
    idle: wfi
        j idle
    handler:
        csrr t0, ucause
        print(t0)
        csrr t0, utval
        print(t0)
        lw t0, 0x18(s0)
        print(t0)
        uret
    """, *STEPS)
    assert printed(result) == [0x80000004, 0x10, 5000]


def test_the_lab_counter_fires_every_31_instructions():
    result = run_source(MACROS + """
        user_traps(0x10)
        li s1, 3
        sb s1, 0x13(s0)
    idle: bnez s1, idle
        exit
    handler:
        rdinstret t0
        print(t0)
        addi s1, s1, -1
        uret
    """)
    first, second, third = printed(result)
    assert second - first == third - second == 31


def test_a_script_works_the_keypad_however_it_was_saved(tmp_path):
    script = "\ufeff# clé\r\n\r\n1MS\u00a0KeyPad\t2 \r2ms keypad none\r\n3000 keypad F # last"
    result = run_with_script(tmp_path, KEYPAD, script)
    assert printed(result) == [0x200, 0x41, 0x200, 0x88]
    assert [line.split()[1:] for line in result.log] == [["digits", "0x0041"],
                                                         ["digits", "0x0088"]]
    assert result.report["devices"] == {"digits": 0x88}


@pytest.mark.parametrize("script, words", [
    ("5 pin 4 1\n4 pin 4 0\n", "line 2 of the input script: expected a time no earlier"),
    ("\n\n1.5ms pin 4 1\n", "line 3 of the input script: expected a whole number"),
    ("1 pin 32 1\n", "a pin from 0 to 31"),
    ("1 lamp 1\n", "pin, keypad or button"),
    ("1 pin 4 1\n".encode("utf-16"), "UTF-16"),
])
def test_a_bad_script_is_refused(tmp_path, script, words):
    result = run_with_script(tmp_path, "nop\n", script)
    assert result.returncode == 125 and words in result.stderr.decode()


def test_a_long_log_loses_nothing(tmp_path):
    result = run_with_script(tmp_path, MACROS + """
        li t0, 3
        sw t0, 0x44(s0)
        li s1, 1500
    flip: sw t0, 0x4c(s0)
        addi s1, s1, -1
        bnez s1, flip
    """, "")
    assert result.log == [f"{4 + 3 * n} pin {pin} {1 - n % 2}" for n in range(1500)
                          for pin in (0, 1)]


def test_the_rest_of_the_device_segment_is_memory():
    result = run_source(MACROS + "li t0, -2\nsh t0, 0x402(s0)\nlw t0, 0x400(s0)\nprint(t0)\n"
                        "lw t0, -4(zero)\nprint(t0)\nlw t0, -4(s0)\n")
    assert printed(result) == [0xfffe0000, 0] and result.returncode == 123


def test_inputs_are_held_from_the_prompt(terminal):
    assert terminal.command("pins set 5 1") == terminal.command("keypad 6") == ""
    said = terminal.run(MACROS + "lw t0, 0x40(s0)\nprint(t0)\nli t0, 2\nsb t0, 0x12(s0)\n"
                        "lbu t0, 0x14(s0)\nprint(t0)\n")
    assert all(text in said for text in ("0x00000020", "0x00000042", "[6]"))
    assert re.search(r"5 +input +1 +\(set\)", terminal.command("pins"))
    for line in ("pins set 5 2", "keypad 10", "button 5 down", "clock fast", "bitmap size 0x9",
                 "bitmap size 2000", "bitmap base 3", "bitmap base nowhere", "pins in"):
        assert terminal.command(line).startswith("error:"), line


def test_typed_keys_press_the_keypad_and_digits_are_drawn_below_the_output(terminal):
    terminal.paste(KEYPAD)
    terminal.send("run\r")
    data = terminal.expect_raw("keypad")
    terminal.send("7")
    data += terminal.expect_raw("0x00000082 ") + terminal.expect_raw("[7]")
    terminal.send("0")
    data += terminal.expect_raw("0x00000011 ") + terminal.expect_raw(re.compile(rb"\[0\].*\x1b8"))
    lines = [line.rstrip() for line in screen_after(data).display]
    assert lines[1:5] == ["0x00000200 0x00000082 0x00000200 0x00000011", "             _",
                          "digits", "            |"]
    assert lines[5].startswith("keypad  [0]1") and not lines[6]
    terminal.send("\x03")
    terminal.expect(PROMPT)


def test_the_bitmap_is_drawn_in_colour(terminal):
    terminal.command("bitmap size 4x2")
    terminal.paste(".data\n.word 0xff0000, 0, 0, 0x123456, 0x00ff00, 0, 0, 0x123456\n.text\nnop\n")
    terminal.send("bitmap\r")
    terminal.expect_raw("\x1b[6n\x1b8")
    terminal.send("\x1b[24;80R")
    cells = screen_after(terminal.expect_raw(PROMPT)).buffer[0]
    assert (cells[0].data, cells[0].fg, cells[0].bg) == ("▀", "ff0000", "00ff00")
    assert (cells[1].bg, cells[3].bg, cells[4].bg) == ("000000", "123456", "default")


def test_view_shows_the_devices_in_use(terminal):
    terminal.run(MACROS + "li t0, 0x7f\nsb t0, 0x11(s0)\nsw t0, 0x44(s0)\nebreak\nnop\n")
    terminal.send("view\r")
    text = "\n".join(screen_after(terminal.expect_raw(re.compile(rb"(?s)pins.*q quit"))).display)
    assert "digits  |_|" in text and ".○○○○○○○ 0" in text
