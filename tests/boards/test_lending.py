"""The kernel's checked access to the chips' own peripherals, on the hardware layer alone."""

import random
import re
import time

import pytest

from hardware import Hardware

MODELLED, PERFORMED, REFUSED = range(3)
ALL = 2**32 - 1

XOR, SET, CLEAR = 0x1000, 0x2000, 0x3000
RESETS, IO_BANK0, PADS, SIO = 0x40020000, 0x40028000, 0x40038000, 0xD0000000
PWM, TIMER0, PIO0, ADC = 0x400A8000, 0x400B0000, 0x50200000, 0x400A0000
GPIO_IN, GPIO_OUT, GPIO_OUT_SET, GPIO_OE = SIO + 4, SIO + 0x10, SIO + 0x18, SIO + 0x30
LED = 25

GPIO, UART1 = 0x10012000, 0x10023000


def control(pin):
    return IO_BANK0 + 4 + 8 * pin


class Chip(Hardware):
    def load(self, address, size=4):
        return self.ask("x", address, size, 0, 0)

    def store(self, address, value, size=4):
        return self.ask("x", address, size, 1, value)

    def read(self, address):
        answer = self.load(address)
        assert answer["verdict"] == PERFORMED
        return answer["value"]

    def connect(self, pin, function, pad=0x52):
        self.store(PADS + 4 + 4 * pin, pad)
        self.store(control(pin), function)

    def await_line(self, line):
        deadline = time.monotonic() + 20
        while not self.load(RESETS)["lines"] >> line & 1:
            assert time.monotonic() < deadline

    def release(self):
        self.tell("X")
        assert self.ask("d") == self.facts


@pytest.fixture(scope="module")
def booted():
    with Chip("pico2") as pico2, Chip("hifive1") as hifive1:
        yield {"pico2": pico2, "hifive1": hifive1}


@pytest.fixture
def pico2(booted):
    booted["pico2"].release()
    return booted["pico2"]


@pytest.fixture
def hifive1(booted):
    booted["hifive1"].release()
    return booted["hifive1"]


def test_a_guest_finds_the_pico2_as_the_boot_rom_leaves_it(pico2):
    assert (pico2.read(control(LED)), pico2.read(PADS + 4 + 4 * LED)) == (31, 0x116)
    assert pico2.read(RESETS + 8) == 1 << 23


def test_the_consoles_bits_survive_every_alias(pico2):
    for alias in (0, XOR, SET, CLEAR):
        for value in (ALL, 0):
            answer = pico2.store(RESETS + alias, value)
            assert answer["verdict"] == PERFORMED and answer["kept"] & 0x1400C240 == 0x1400C240
    assert pico2.store(GPIO_OE, ALL)["kept"] == 0xE1800003
    assert pico2.echo(b"alive") == b"alivelost=0\n"


@pytest.mark.parametrize("address", [
    0x50000000, 0x50003000, 0x400D0000, 0x40120000, 0x40010000, 0x40050000, 0x400D8000, 0x40100000,
    0x50110000, SIO + 0x54, control(0), control(1) + SET, PADS, PADS + 8, 0x40030000, 0x40060000])
def test_what_is_dangerous_is_left_alone_with_a_reason(pico2, address):
    answer = pico2.store(address, ALL)
    assert (answer["verdict"], answer["reason"]) == (MODELLED, 1)


def test_a_pins_function_is_judged_by_what_it_would_become(pico2):
    pico2.store(control(8), 8)
    for alias, value in ((0, 9), (SET, 1), (XOR, 2), (CLEAR, 8)):
        answer = pico2.store(control(8) + alias, value)
        assert (answer["verdict"], answer["reason"]) == (REFUSED, 1)
    assert pico2.store(control(8) + 3, 9, size=1)["verdict"] == REFUSED  # the bus repeats a byte
    assert pico2.read(control(8)) == 8


def test_a_pin_given_to_the_consoles_uart_reads_back_so(pico2):
    pico2.store(control(17), 2)
    assert pico2.read(control(17)) == 2
    pico2.store(control(17) + XOR, 2 ^ 5)
    assert pico2.load(control(17), size=1)["value"] == 5


def test_a_pull_up_and_an_edge_raise_the_pins_interrupt(pico2):
    pico2.connect(15, 5, pad=0x4A)
    assert pico2.read(GPIO_IN) == 1 << 15
    pico2.store(IO_BANK0 + 0x234, ALL)
    assert pico2.store(IO_BANK0 + 0x24C + SET, 4 << 28)["lines"] == 0
    assert pico2.store(GPIO_OE, 1 << 15)["lines"] == 1 << 21
    assert pico2.store(IO_BANK0 + 0x234, 4 << 28)["lines"] == 0


def test_a_timers_alarm_raises_its_line_until_release(pico2):
    pico2.store(TIMER0 + 0x40, 2)
    pico2.store(TIMER0 + 0x14, pico2.read(TIMER0 + 0x28) + 300000)
    pico2.await_line(1)
    pico2.release()
    assert pico2.load(TIMER0 + 0x40)["lines"] == 0


def test_the_adc_converts(pico2):
    pico2.store(RESETS + CLEAR, 1)
    for offset, value in ((0x08, 1 << 24 | 1), (0x18, 1), (0x00, 5)):
        pico2.store(ADC + offset, value)
    pico2.await_line(35)


def test_pwm_and_pio_drive_lent_pins_only_and_stop_at_release(tmp_path, monkeypatch):
    monkeypatch.setenv("RVBOX_GPIO_LOG", str(log := tmp_path / "pins"))
    with Chip("pico2", "--count") as chip:
        chip.store(RESETS + CLEAR, 1 << 16 | 1 << 11)
        for pin, function in ((0, 4), (1, 6), (16, 4), (2, 6)):
            chip.connect(pin, function)
        for offset, value in ((0x04, 0xFF0), (0x0C, 50), (0x10, 99), (0x00, 1)):
            chip.store(PWM + offset, value)
        set_directions, set_high, set_low, jump = 0xE09F, 0xE01F, 0xE000, 0x0001
        for index, instruction in enumerate((set_directions, set_high, set_low, jump)):
            chip.store(PIO0 + 0x48 + 4 * index, instruction)
        for offset, value in ((0xC8, 100 << 16), (0xDC, 5 << 26), (0x00, 1)):  # pins 0 to 4
            chip.store(PIO0 + offset, value)
        while min(log.read_text().split("\n").count(f"{pin} 1") for pin in (2, 16)) < 3:
            chip.load(PWM)
        chip.release()
        before = log.read_text()
        chip.ask("z", 10000)
        assert log.read_text() == before
        assert set(re.findall(r"^\d+", before, re.M)) == {"2", "16"}
        assert chip.ask("p", 1 << LED, ALL)["levels"] == 1 << LED


def test_the_hifive1s_gpio_is_lent_less_the_consoles_pins(hifive1):
    assert [hifive1.read(GPIO + offset) for offset in (4, 8, 0x38, 0x40)] == [0] * 4
    assert hifive1.store(GPIO + 0x38, ALL)["kept"] == 0x30600
    assert hifive1.store(GPIO + 0x3A, 0, size=1)["kept"] == 3
    hifive1.store(GPIO + 0x38, 0)
    for offset in (4, 8, 0x18):
        hifive1.store(GPIO + offset, 1 << 5)
    assert hifive1.store(GPIO + 0x0C, ALL)["lines"] == 1 << 8 + 5
    assert hifive1.read(GPIO) == 1 << 5
    assert hifive1.store(GPIO + 0x1C, 1 << 5)["lines"] == 0
    hifive1.release()
    assert hifive1.ask("p", ALL, 0)["levels"] == 0


def test_the_hifive1s_second_uart_is_lent_and_its_flash_is_not(hifive1):
    hifive1.store(UART1 + 0x08, 1 << 16 | 1)
    assert hifive1.store(UART1 + 0x10, 1)["lines"] == 1 << 4
    for address in (0x10014060, 0x10008008, 0x10000000, 0x10010000):
        answer = hifive1.store(address, 0)
        assert (answer["verdict"], answer["reason"]) == (MODELLED, 1)
    assert hifive1.store(UART1 + 1, 0)["verdict"] == REFUSED


@pytest.mark.parametrize("board, blocks", [
    ("pico2", [*range(0x40000000, 0x40160000, 0x8000), *range(0x50000000, 0x50700000, 1 << 20),
               *[RESETS, IO_BANK0, PADS, SIO] * 8]),
    ("hifive1", [0x02004000, 0x0C002000, *range(0x10000000, 0x10036000, 0x1000), *[GPIO] * 30])],
    ids=["pico2", "hifive1"])
def test_random_stores_leave_the_console_and_the_timer_working(booted, board, blocks):
    chip, chooser = booted[board], random.Random(18)
    verdicts = set()
    for _ in range(600):
        size, reach = chooser.choice((1, 2, 4, 4)), chooser.choice((8, 0x50, 0x300))
        address = chooser.choice(blocks) + chooser.randrange(0, reach, size)
        address += chooser.randrange(4) << 12 if board == "pico2" else 0
        verdicts.add(chip.store(address, chooser.getrandbits(32), size)["verdict"])
    assert {MODELLED, PERFORMED} <= verdicts
    assert chip.echo(b"alive") == b"alivelost=0\n" and chip.ask("s")["returned"] == 1
    chip.release()
