"""The peripheral models that no emulator has, against their datasheets; notes about slips."""

import pytest

from bare import (pin_changes, program, run_in_rvbox, run_model, show, show_csr, store, wait_for)
from harness import ROOT, Terminal, run_source, rvbox

SIO, IO, PADS, RESETS = 0xd0000000, 0x40028000, 0x40038000, 0x40020000
PWM, ADC, SPI0, I2C0, UART1 = 0x400a8000, 0x400a0000, 0x40080000, 0x40090000, 0x40078000
DE1 = 0xff200000
LABS = sorted(folder.name for folder in (ROOT / "examples" / "labs").iterdir())


def release(bit):
    return store(RESETS + 0x3000, 1 << bit) + wait_for(RESETS + 8, 1 << bit)


def connect(pin, function, pad=0x50):
    return store(IO + 4 + 8 * pin, function) + store(PADS + 4 + 4 * pin, pad)


def pause(steps):
    return f"li t0, {steps // 2}; 1: addi t0, t0, -1; bnez t0, 1b\n"


def timed_changes(log, pin):
    rows = [line.split() for line in log.read_text().splitlines()]
    return [int(row[0]) for row in rows if row[1:3] == ["pin", str(pin)]]


def gaps(times):
    return [later - earlier for earlier, later in zip(times, times[1:])]


@pytest.mark.parametrize("lab", LABS)
def test_each_lab_passes_its_cases_and_an_empty_program_fails_them(tmp_path, lab):
    folder = ROOT / "examples" / "labs" / lab
    (tmp_path / "empty.s").write_text("_start: j _start\n")
    result = rvbox("test", folder / "cases", folder / f"{lab}.s", tmp_path / "empty.s")
    verdicts = {line.split()[-1].split("/")[-1]: line.split()[0]
                for line in result.stdout.decode().splitlines() if line[:4] in ("PASS", "FAIL")}
    assert verdicts == {f"{lab}.s": "PASS", "empty.s": "FAIL"}, result.stdout + result.stderr


def test_a_lab_needs_no_option_and_gives_no_note():
    result = run_in_rvbox(ROOT / "examples/labs/eeprom/eeprom.s")
    assert result.stdout == b"hello\n"
    assert len(result.stderr.splitlines()) == 1 and b"pico2" in result.stderr


@pytest.mark.parametrize("source, machine, output", [
    ("_start: li t0, 0x10000000; li t1, 'A'; sb t1, 0(t0); 1: j 1b", "virt", b"A"),
    ("_start: li t0, 0x10013000; li t1, 'B'; sw t1, 0(t0); 1: j 1b", "hifive1", b"B"),
    ("_start: li t0, 0x40070000; li t1, 'C'; sw t1, 0(t0); 1: j 1b", "pico2", b"C"),
    ("_start: li t0, 0xff201000; li t1, 'D'; sw t1, 0(t0); 1: j 1b", "de1soc", b"D"),
    ("_start: li a0, 0x10012000; jal 2f; 1: j 1b; 2: sw a0, 8(a0); ret", "hifive1", b""),
    ("_start: li t0, 0x10000000; sw t0, 0(t0); sw t0, 8(t0); 1: j 1b", "rars", b""),
    ("_start: li t0, 0x10000000; li a0, 7; sw a0, 0(t0); li a7, 1; ecall", "rars", b"7"),
])
def test_the_machine_is_chosen_by_the_registers_used(source, machine, output):
    result = run_source(".globl _start\n" + source.replace(";", "\n") + "\n")
    assert (result.returncode, result.stdout, result.report["machine"]) == (0, output, machine)


def test_the_finisher_gives_the_exit_status():
    assert run_source(store(0x100000, 5 << 16 | 0x3333).replace(";", "\n")).returncode == 5


@pytest.mark.parametrize("machine, status, ready, data, instruction", [
    ("virt", 0x10000005, 1, 0x10000000, "lbu"),
    ("hifive1", 0x10013014, 2, 0x10013004, "lw"),
    ("pico2", 0x4007003c, 0x10, 0x40070000, "lw"),
])
def test_the_console_uart_reads_standard_input(tmp_path, machine, status, ready, data, instruction):
    one = (f"li t0, {status:#x}; 1: {instruction} t1, 0(t0); andi t1, t1, {ready}; beqz t1, 1b\n" +
           show(data, 0xff, instruction))
    assert run_model(tmp_path, machine, 3 * one, typed="xyz")[0] == list(b"xyz")


LED_ON = store(SIO + 0x38, 1 << 25) + store(SIO + 0x18, 1 << 25)


@pytest.mark.parametrize("body, note", [
    (store(IO + 4 + 8 * 25, 5) + LED_ON, "PADS_BANK0.GPIO25 still isolates the pad"),
    (LED_ON + pause(5000), "IO_BANK0.GPIO25_CTRL gives the pin another function"),
    (connect(25, 5) + store(SIO + 0x18, 1 << 25), "SIO.GPIO_OE makes no pin an output"),
    (f"li t0, {RESETS:#x}; li t1, 200; 1: lw t2, 8(t0); addi t1, t1, -1; bnez t1, 1b",
     "RESETS.RESET_DONE will not change until"),
    (release(4) + connect(4, 3) + store(I2C0 + 0x6c, 1) + store(I2C0 + 0x10, 0x200),
     "I2C0 lacks a pin"),
    (connect(25, 2) + LED_ON, "IO_BANK0.GPIO25_CTRL gives the pin another function"),
    (store(PWM, 1), "PWM is still held in reset, and does nothing: clear bit 16 of RESETS.RESET"),
    (connect(3, 5, pad=0x10) + show(SIO + 4), "PADS_BANK0.GPIO3 makes the pin read as 0"),
    (2 * store(SIO + 0x54, 1), "SIO.FIFO_WR is not modelled"),
    (2 * store(0x50000000, 1), "DMA is not modelled"),
    (release(11) + store(0x50200000, 1), "PIO0 is not modelled: it works only on a real Pico 2"),
])
def test_a_slip_is_explained_once_and_drives_no_pin(tmp_path, body, note):
    _, errors = run_model(tmp_path, "pico2", body, "--pins-out", tmp_path / "log")
    assert errors.count(note) == 1, errors
    assert not pin_changes(tmp_path / "log")


def test_a_hifive1_pin_that_is_no_output_is_explained(tmp_path):
    note = "GPIO.output_en makes no pin an output"
    assert note in run_model(tmp_path, "hifive1", store(0x1001200c, 1))[1]
    enabled_later = store(0x1001200c, 1) + store(0x10012008, 1)
    assert note not in run_model(tmp_path, "hifive1", enabled_later)[1]


VIRT_ASKS = store(0x10000001, 2, "sb")  # its UART has room to send
PICO2_ASKS = store(0x400b0040, 1) + store(0x400b0044, 1)  # TIMER0's first alarm is forced


@pytest.mark.parametrize("machine, body, note", [
    ("virt", VIRT_ASKS, "set its source's bit in PLIC.ENABLE"),
    ("virt", VIRT_ASKS + store(0x0c002000, 1 << 10), "a PLIC.PRIORITY above PLIC.THRESHOLD"),
    ("virt", VIRT_ASKS + store(0x0c002000, 1 << 10) + store(0x0c000028, 1), "set bit 11 of mie"),
    ("pico2", PICO2_ASKS, "TIMER0 asks for an interrupt that cannot come: enable its line"),
    ("de1soc", store(DE1 + 0x2008, 100) + store(DE1 + 0x200c, 0) + store(DE1 + 0x2004, 5) +
     pause(500), "set the bit of mie that has its IRQ number"),
])
def test_a_wait_for_an_interrupt_that_is_not_enabled_is_explained(machine, body, note):
    result = run_source(f"_start: {body}; wfi; 1: j 1b\n".replace(";", "\n"), "--machine", machine,
                        "--clock", "steps")
    assert note in result.stderr.decode()


def test_set_up_in_the_datasheets_order_gives_no_note(tmp_path):
    _, errors = run_model(tmp_path, "pico2", LED_ON + connect(25, 5), "--pins-out",
                          tmp_path / "log")
    assert "GPIO25" not in errors
    assert pin_changes(tmp_path / "log") == {25: [1]}


def test_pulls_overrides_and_narrow_stores(tmp_path):
    body = (connect(3, 5, pad=0x5a) + connect(4, 5, pad=0x56) + show(SIO + 4) +
            store(IO + 4 + 8 * 4 + 0x2000, 1 << 16) + show(SIO + 4) +
            store(0x400d800c, 0xa5, "sb") + show(0x400d800c))
    assert run_model(tmp_path, "pico2", body)[0] == [1 << 3, 3 << 3, 0xa5a5a5a5]


@pytest.mark.parametrize("control, high, low", [(1, 30, 70), (3, 60, 140)])
def test_pico2_pwm_has_its_period_and_duty(tmp_path, control, high, low):
    body = (release(16) + connect(2, 4) + store(PWM + 0x18, 150 << 4) + store(PWM + 0x24, 99) +
            store(PWM + 0x20, 30) + store(PWM + 0x14, control) + pause(1000))
    run_model(tmp_path, "pico2", body, "--pins-out", tmp_path / "log")
    assert gaps(timed_changes(tmp_path / "log", 2))[1:5] == [low, high, low, high]


def test_hifive1_pwm_has_its_period_and_duty(tmp_path):
    pwm, gpio = 0x10025000, 0x10012000
    body = (store(pwm + 0x20, 100) + store(pwm + 0x24, 30) + store(gpio + 0x3c, 1 << 19) +
            store(gpio + 0x38, 1 << 19) + store(pwm, 0x1208) + pause(1000))
    run_model(tmp_path, "hifive1", body, "--pins-out", tmp_path / "log")
    assert gaps(timed_changes(tmp_path / "log", 19))[:4] == pytest.approx([71, 29, 71, 29], abs=1)


def test_pico2_spi_and_second_uart_are_looped_back(tmp_path):
    body = (release(18) + release(27) + connect(3, 1) + connect(4, 2) + store(SPI0, 0xb) +
            store(SPI0 + 4, 2) + store(SPI0 + 8, 0xfabc) + show(SPI0 + 0xc) + show(SPI0 + 8) +
            show(SPI0 + 0xc) + store(UART1 + 0x30, 0x301) + store(UART1, 0x5a) +
            show(UART1 + 0x18) + show(UART1) + show(UART1 + 0x18))
    assert run_model(tmp_path, "pico2", body)[0] == [7, 0xabc, 3, 0x80, 0x5a, 0x90]


def test_pico2_i2c_aborts_when_no_part_answers(tmp_path):
    body = (release(4) + connect(4, 3) + store(I2C0 + 4, 0x3c) + store(I2C0 + 0x6c, 1) +
            store(I2C0 + 0x10, 0x200) + show(I2C0 + 0x80) + show(I2C0 + 0x54) + show(I2C0 + 0x80))
    words, errors = run_model(tmp_path, "pico2", body)
    assert words == [1, 1, 0]
    assert "EEPROM at 0x50" in errors


def test_hifive1_spi_and_eeprom_whose_writes_wrap_in_a_page(tmp_path):
    spi, i2c = 0x10024000, 0x10016000

    def send(byte, command=0x10):
        return store(i2c + 0xc, byte) + store(i2c + 0x10, command)

    def read_at(place):
        return (send(0xa0, 0x90) + send(place) + send(0xa1, 0x90) + store(i2c + 0x10, 0x68) +
                show(i2c + 0xc))

    body = (store(spi + 0x48, 0x42) + show(spi + 0x4c) + show(spi + 0x4c) + store(i2c + 8, 0x80) +
            send(0xa0, 0x90) + send(7) + send(1) + send(2, 0x50) + read_at(7) + read_at(0) +
            read_at(8) + send(0x10, 0x90) + show(i2c + 0x10, 0x80))
    assert run_model(tmp_path, "hifive1", body)[0] == [0x42, 0x80000000, 1, 2, 0xff, 0x80]


def test_pico2_adc_takes_turns_and_fills_its_queue(tmp_path):
    (tmp_path / "volts").write_text("0 pin 26 1.65V\n0 pin 27 3.3V\n")
    body = (release(0) + store(ADC + 8, 1) + store(ADC, 3 << 16 | 9) + pause(100) + store(ADC, 1) +
            show(ADC + 8, 0xf0f00) + 3 * show(ADC + 0xc))
    words, _ = run_model(tmp_path, "pico2", body, "--pins-in", tmp_path / "volts")
    assert words == [0x80a00, 2048, 4095, 2048]


def test_hazard3_takes_the_more_urgent_line_first_and_nests(tmp_path):
    """Lines 1 and 2 are forced; 2 has priority 3. The handler turns interrupts back on."""
    body = ("li t0, 0x60000; csrs 0xbe0, t0; csrs 0xbe2, t0; li t0, 0x3000000; csrs 0xbe3, t0\n"
            "li t0, 0x800; csrw mie, t0; csrsi mstatus, 8; nop; csrci mstatus, 8\n" +
            show_csr("0xbe5"))
    handler = ("5: csrrsi s1, 0xbe4, 1; bltz s1, 6f; csrsi mstatus, 8; mv a1, s1\n"
               "jal t4, print_a1; csrci mstatus, 8; j 5b\n6: mret")
    assert run_model(tmp_path, "pico2", body, handler=handler)[0] == [8, 4, 0x8000]


def test_de1soc_timer_and_key_interrupt_and_drive_the_leds(tmp_path):
    (tmp_path / "keys").write_text("2500us button 1 down\n2600us button 1 up\n")
    timer = DE1 + 0x2000
    body = (store(timer + 8, 99999 & 0xffff) + store(timer + 12, 99999 >> 16) +
            store(timer + 4, 7) + store(DE1 + 0x58, 0xf) +
            "li t0, 0x50000; csrw mie, t0; csrsi mstatus, 8; li s2, 4; 1: wfi; bne s1, s2, 1b\n")
    handler = (f"addi s1, s1, 1; li t0, {DE1:#x}; sw s1, 0(t0)\n" + show_csr("mcause") +
               store(timer, 0) + store(DE1 + 0x5c, 0xf) + "mret")
    words, _ = run_model(tmp_path, "de1soc", body, "--pins-in", tmp_path / "keys", "--pins-out",
                         tmp_path / "log", handler=handler)
    assert words == [0x80000010, 0x80000010, 0x80000012, 0x80000010]
    times = [int(line.split()[0]) for line in (tmp_path / "log").read_text().splitlines()]
    assert (times[1] - times[0], times[3] - times[1]) == (1000, 1000)


def test_de1soc_swaps_its_buffers_and_turns_keys_into_scan_codes(tmp_path):
    video = DE1 + 0x3020
    code = (f"li t0, {DE1 + 0x100:#x}; 1: lw a1, 0(t0); slli t1, a1, 16; bgez t1, 1b\n"
            "andi a1, a1, 0xff; jal t4, print_a1\n")
    body = (store(video + 4, 0x100000) + store(video, 1) + show(video + 12, 1) + pause(17000) +
            show(video + 12, 1) + show(video) + show(video + 4) + 3 * code)
    words, _ = run_model(tmp_path, "de1soc", body, typed="a")
    assert words == [1, 0, 0x100000, 0x08000000, 0x1c, 0xf0, 0x1c]


def test_registers_are_named_at_the_prompt_and_back_undoes_a_store():
    with Terminal("virt") as board:
        board.command("machine pico2")
        board.paste(program("pico2", connect(25, 5) + LED_ON + "here: nop").replace(";", "\n"))
        board.command("break here")
        board.command("run")
        shown = board.command("mem 0xd0000010 1")
        assert "SIO.GPIO_OUT" in shown and "02000000" in shown
        assert "02000000" in board.command("mem sio.gpio_out 1")
        assert "400280cc" in board.command("print IO_BANK0.GPIO25_CTRL")
        board.command("back")
        assert "02000000" not in board.command("mem 0xd0000010 1")
        assert "SIO.GPIO_OUT_SET" in board.command("step")


BLOCKS = {
    "virt": [0x10000000, 0x0c000000, 0x0c002000, 0x0c200000, 0x02000000, 0x02004000],
    "hifive1": [0x10000000, 0x10008000, 0x10012000, 0x10013000, 0x10015000, 0x10016000, 0x10023000,
                0x10024000, 0x10025000, 0x0c000000, 0x0c002000, 0x0c200000],
    "pico2": [SIO, SIO + 0x100, IO, IO + 0x200, PADS, PWM, PWM + 0x80, ADC, SPI0, I2C0, UART1,
              0x400b0000, 0x40010000, RESETS + 0x3000],
    "de1soc": [DE1, DE1 + 0x100, DE1 + 0x2000, DE1 + 0x3000, DE1 + 0x4000],
}


@pytest.mark.parametrize("machine", BLOCKS)
def test_the_models_take_random_values(tmp_path, machine):
    """On the native board, where a division by zero would end the firmware."""
    body = f"""
        li s0, 100000; li s1, 12345
    1:  slli t0, s1, 13; xor s1, s1, t0; srli t0, s1, 17; xor s1, s1, t0
        slli t0, s1, 5; xor s1, s1, t0
        srli t0, s1, 20; li t1, {len(BLOCKS[machine])}; remu t0, t0, t1
        la t1, blocks; slli t0, t0, 2; add t0, t0, t1; lw t0, 0(t0)
        andi t1, s1, 0xfc; add t0, t0, t1
        srli t1, s1, 8; mul t2, s1, s1; srl t1, t2, t1
        sw t1, 0(t0); lw t1, 0(t0)
        addi s0, s0, -1; bnez s0, 1b
        j 2f
        .balign 4
    blocks: .word {", ".join(map(hex, BLOCKS[machine]))}
    2:  {store(0x10000003, 3, "sb") if machine == "virt" else ""}
    """
    (tmp_path / "bare.s").write_text(
        program(machine, body, "csrr t6, mepc; addi t6, t6, 4; csrw mepc, t6; mret"))
    result = run_in_rvbox(tmp_path / "bare.s", "--machine", machine, "--board", "native", "--clock",
                          "steps", "--pins-out", tmp_path / "log")
    assert result.stdout.endswith(b"end\n")


@pytest.mark.parametrize("machine, source, words", [
    ("virt", store(0x100000, 0x7777), ["FINISHER", "restarts the machine"]),
    ("pico2", "li t0, 0x400b0028; lw t0, 2(t0)", ["misaligned", "TIMER0.TIMERAWL"]),
])
def test_a_fault_at_a_register_names_it(machine, source, words):
    result = run_source(source, "--machine", machine)
    assert result.returncode == 123 and b"unmapped" not in result.stderr
    assert all(word in result.stderr.decode() for word in words), result.stderr


@pytest.mark.parametrize("engine", ["translate", "interpret"])
def test_a_loop_that_polls_sees_an_input_at_once(tmp_path, engine):
    (tmp_path / "in").write_text("50001us switch 3 on\n")
    body = wait_for(DE1 + 0x40, 8) + show(DE1 + 0x2100)
    (mtime,), _ = run_model(tmp_path, "de1soc", body, "--pins-in", tmp_path / "in",
                            "--engine", engine)
    assert 50001 <= mtime // 100 <= 50010


def test_a_polled_timer_never_goes_back_on_the_real_clock(tmp_path):
    (tmp_path / "t.s").write_text(program("virt", """
        li s0, 0x0200bff8; li s1, 20000
    1:  rdtime t0; lw t1, 0(s0); sub t0, t1, t0; bltz t0, stop
        addi s1, s1, -1; bnez s1, 1b"""))
    assert run_in_rvbox(tmp_path / "t.s", "--machine", "virt").stdout == b"end\n"
