"""The Jim course machine's devices, driven by programs in the standard dialect."""

import pytest

from harness import ROOT, run_source

JIM = ("--map", "jim", "--clock", "steps")


@pytest.mark.parametrize("options", [("--engine", "interpret"), ("--engine", "translate"),
                                     ("--board", "hifive1")])
def test_a_lab_with_its_own_ecall_handler_and_timer_writes_to_the_lcd(options):
    result = run_source((ROOT / "tests/data/jim-machine/clock.s").read_text(), *JIM, *options)
    registers = result.report["registers"]
    assert result.report["devices"] == {"leds": 3, "lcd1": f"|{'':16}|", "lcd2": f"|{'  123':16}|"}
    assert registers["s2"] == 5 and registers["s3"] // 40000 == 3
    assert "│  123           │" in result.stderr.decode() and "○○○○○○●●" in result.stderr.decode()
    assert (result.returncode, result.stdout) == (0, b"")


def lcd_after(*transfers):
    """Numbers are instructions, and text is data."""
    lines = ["li t0, 0x10100"]
    for transfer in transfers:
        is_text = isinstance(transfer, str)
        for code in transfer.encode() if is_text else [transfer]:
            lines += [f"li t1, {code | (0x600 if is_text else 0x400)}", "sh t1, 0(t0)",
                      f"li t1, {2 * is_text}", "sb t1, 1(t0)"]
    devices = run_source("\n".join(lines), *JIM).report["devices"]
    return devices["lcd1"][1:-1].rstrip(), devices["lcd2"][1:-1].rstrip()


@pytest.mark.parametrize("transfers, lines", [
    (("old", 0x01, 0x38, 0x0c, "new", 0x02, "N", 0x14, "W"), ("NeW", "")),
    ((0x80 + 39, "-ab", 0x04, 0x85, "xy", 0x06, 0x40, "pattern"), ("    yx", "ab")),
    (("0123456789abcdefg", 0x18, 0x18, 0x1c), ("123456789abcdefg", "")),
    (("hidden", 0x08), ("", "")),
])
def test_the_lcd_obeys_its_instructions(transfers, lines):
    assert lcd_after(*transfers) == lines


def test_the_uart_is_standard_input_and_output():
    result = run_source("""
        li s0, 0x10500
    receive: lbu t0, 4(s0)
        andi t0, t0, 2
        beqz t0, receive
        lbu t1, 0(s0)
    send: lbu t0, 4(s0)
        andi t0, t0, 1
        beqz t0, send
        sb t1, 0(s0)
        li t0, 10
        bne t1, t0, receive
    stop: j stop
    """, *JIM, stdin="hello\nmore")
    assert (result.returncode, result.stdout) == (0, b"hello\n")


def test_a_button_edge_mtime_and_a_one_shot_timer(tmp_path):
    (tmp_path / "in").write_text("1ms button 3 down\n2ms button 3 up\n2ms pin 9 1\n")
    registers = run_source("""
        li s0, 0x10000
        li t0, 0x20
        sw t0, 0x40c(s0)
        sw t0, 0x404(s0)
        li t0, 0x800
        csrw mie, t0
        wfi
        lbu a0, 1(s0)
        lw a1, 0x408(s0)
        sw a1, 0x410(s0)
        lw a2, 0x408(s0)

        li t0, 9
        sw t0, 0x204(s0)
        li t0, 5
        sw t0, 0x20c(s0)
        li t0, 120000
        sw t0, 0x718(s0)
        sw zero, 0x71c(s0)
        li t0, 0x80
        csrw mie, t0
        wfi
        lw a3, 0x710(s0)
        lw a4, 0x20c(s0)
        lw a5, 0x300(s0)
    """, *JIM, "--pins-in", tmp_path / "in").report["registers"]
    assert [registers[f"a{n}"] for n in range(6)] == [4, 0x20, 0, 120000, 0x80000004, 0x200]
