"""Seeded bare-metal programs give the same UART bytes and pin changes under rvbox as alone on QEMU
and on rp2350js: with the models, and with the accesses passed on to the emulated chip."""

import random

import pytest

from bare import (link, pin_changes, program, run_alone, run_in_rvbox, show, show_csr, store,
                  wait_for)

PLIC, CLINT = 0x0c000000, 0x02000000
CLAIM = PLIC + 0x200004
MSIE, MTIE, MEIE = 0x8, 0x80, 0x800

# Lets any pending interrupt in, and then no more.
WINDOW = "csrsi mstatus, 8; nop; j 1f; 1: nop; csrci mstatus, 8\n"


def wait_for_trap(enabled):
    """The handlers set s1."""
    return (f"li s1, 0; li t0, {enabled}; csrw mie, t0\n"
            f"4: wfi; {WINDOW} beqz s1, 4b; csrw mie, zero\n")


# Shows the cause, and quietens it. `on_claim` runs between the claim and its completion.
def plic_handler(on_claim):
    return f"""
    {show_csr("mcause")}
    li s1, 1
    csrr t0, mcause; bgez t0, exception
    {store(CLINT, 0)} {store(CLINT + 0x4004, -1)}
    li t0, {CLAIM}; lw s2, 0(t0); mv a1, s2; jal t4, print_a1
    {on_claim}
    li t0, {CLAIM}; sw s2, 0(t0)
    mret
exception:
    csrr t0, mepc; addi t0, t0, 4; csrw mepc, t0
    li t0, 0x1800; csrs mstatus, t0
    mret
"""


def clint_step(rng):
    if rng.random() < 0.5:
        return store(CLINT, 1) + show(CLINT) + wait_for_trap(MSIE) + show(CLINT)
    return (f"li t0, {CLINT + 0xbff8}; lw t1, 0(t0); addi t1, t1, {rng.randrange(1, 30)}\n"
            f"li t0, {CLINT + 0x4000}; sw t1, 0(t0); sw zero, 4(t0)\n" + wait_for_trap(MTIE))


def user_mode_step(_):
    return ("li t0, -1; csrw pmpaddr0, t0; li t0, 0xf; csrw pmpcfg0, t0\n"
            "la t0, 1f; csrw mepc, t0; li t0, 0x1880; csrc mstatus, t0; mret\n"
            "1: ecall\n csrci mstatus, 8\n")


def virt_program(rng):
    uart = 0x10000000

    def divisor(_):
        return (store(uart + 3, 0x83, "sb") + store(uart, rng.randrange(1, 256), "sb") +
                f"li t0, {uart}; lbu s3, 0(t0)\n" + store(uart + 3, 3, "sb") +
                "mv a1, s3; jal t4, print_a1\n")

    def scratch(_):
        register = uart + rng.choice([4, 7])
        return store(register, rng.randrange(16), "sb") + show(register, instruction="lbu")

    def transmit_interrupt(_):
        return (store(PLIC + 4 * 10, rng.randrange(2, 8)) + store(PLIC + 0x2000, 1 << 10) +
                store(PLIC + 0x200000, rng.randrange(2)) + store(uart + 1, 2, "sb") +
                wait_for_trap(MEIE) + show(PLIC + 4 * 10) + show(uart + 2, instruction="lbu"))

    steps = [divisor, scratch, transmit_interrupt, clint_step, user_mode_step]
    body = "".join(rng.choice(steps)(rng) for _ in range(40))
    return program("virt", body, store(uart + 1, 0, "sb") + plic_handler(""))


GPIO = 0x10012000
HIFIVE1_PINS = [0, 1, 2, 11, 12, 13, 18, 19, 20, 21, 22, 23]
HIFIVE1_MASK = sum(1 << pin for pin in HIFIVE1_PINS)
LEVELS = "li a0, 'p'; li t6, 0x10013000; 9: lw t5, 0(t6); bltz t5, 9b; sw a0, 0(t6)\n"


def hifive1_program(rng):
    def outputs(_):
        register = rng.choice([0x08, 0x0c, 0x0c, 0x10, 0x40])
        return (store(GPIO + register, rng.getrandbits(32) & HIFIVE1_MASK) + driven() +
                show(GPIO, HIFIVE1_MASK))

    def driven():
        """Shows, after a p, the pins that are driven high."""
        return (LEVELS + f"li t0, {GPIO}; lw a1, 0(t0); lw t1, 8(t0); and a1, a1, t1\n"
                "jal t4, print_a1\n")

    def edges(_):
        register = GPIO + rng.choice([0x1c, 0x24, 0x2c, 0x34])
        return show(register, HIFIVE1_MASK) + store(register, rng.getrandbits(32) & HIFIVE1_MASK)

    def edge_interrupt(_):
        pin = rng.choice(HIFIVE1_PINS)
        bit, source = 1 << pin, 8 + pin
        return (store(GPIO + 0x0c, 0) + driven() + store(GPIO + 0x40, 0) + driven() +
                store(GPIO + 0x08, bit) + driven() + store(GPIO + 0x1c, bit) +
                store(PLIC + 4 * source, 1) + store(PLIC + 0x2000, 1 << source) +
                store(GPIO + 0x18, bit) + store(GPIO + 0x0c, bit) + driven() + wait_for_trap(MEIE))

    steps = [outputs, outputs, outputs, edges, edge_interrupt, clint_step]
    body = store(GPIO + 4, HIFIVE1_MASK) + "".join(rng.choice(steps)(rng) for _ in range(30))
    return program("hifive1", body, plic_handler(store(GPIO + 0x18, 0)))


def changes_shown(output):
    changes, before = {}, 0
    for line in output.splitlines():
        now = int(line[1:], 16) if line.startswith("p") else before
        for pin in range(32):
            if (now ^ before) >> pin & 1:
                changes.setdefault(pin, []).append(now >> pin & 1)
        before = now
    return changes


SIO, IO, PADS, TIMER, PWM = 0xd0000000, 0x40028000, 0x40038000, 0x400b0000, 0x400a8000
RESETS, SET, CLEAR = 0x40020000, 0x2000, 0x3000


def pico2_program(rng):
    pins = rng.sample([*range(2, 16), 25, 26], 6)
    mask = sum(1 << pin for pin in pins)
    # The edge flags that a handler may have to clear.
    edge_words = sorted({IO + 0x230 + 4 * (pin // 8) for pin in pins})

    def outputs(_):
        register = SIO + rng.choice([0x10, 0x18, 0x20, 0x28])
        return store(register, rng.getrandbits(32) & mask) + show(SIO + 4, mask)

    def aliases(_):
        register = rng.choice([PWM + 0x0c + 0x14 * 7, PWM + 0x10 + 0x14 * 7])
        return store(register + rng.randrange(4) * 0x1000, rng.getrandbits(16)) + show(register)

    def enable(irq):
        return f"li t0, {0x10000 << irq % 16 | irq // 16}; csrs 0xbe0, t0\n"

    def alarm(_):
        """On a busy host the time may pass before the alarm is set. It is then set again."""
        number = rng.randrange(4)
        return (store(TIMER + 0x40, 1 << number) + enable(number) +
                f"li t0, {TIMER}; li t2, 1000\n"
                f"1: lw t1, 0x28(t0); add t1, t1, t2; sw t1, {0x10 + 4 * number}(t0)\n"
                "add t2, t2, t2\n"
                "2: lw t3, 0x28(t0); lw t4, 0x3c(t0); bnez t4, 3f; ble t3, t1, 2b; j 1b\n3:\n" +
                show(TIMER + 0x48) + wait_for_trap(MEIE) + show(TIMER + 0x20))

    def edge_interrupt(_):
        pin = rng.choice(pins)
        word, flag = 4 * (pin // 8), 8 << 4 * (pin % 8)
        return (store(SIO + 0x20, 1 << pin) + store(IO + 0x230 + word, flag) + enable(21) +
                store(IO + 0x248 + word, flag) + store(SIO + 0x18, 1 << pin) +
                show(IO + 0x278 + word) + wait_for_trap(MEIE) + store(IO + 0x248 + word, 0))

    blocks = 1 << 23 | 1 << 16  # TIMER0 and PWM
    body = store(RESETS + SET, blocks) + store(RESETS + CLEAR, blocks)
    body += wait_for(RESETS + 8, blocks)
    for pin in pins:
        body += store(IO + 4 + 8 * pin, 5) + store(PADS + 4 + 4 * pin, 0x50)
    body += store(SIO + 0x38, mask)
    steps = [outputs, outputs, outputs, aliases, alarm, edge_interrupt]
    body += "".join(rng.choice(steps)(rng) for _ in range(30))
    handler = (show_csr("mcause") + "csrrsi a1, 0xbe4, 1; jal t4, print_a1; li s1, 1\n" +
               store(TIMER + 0x3c, 0xf) + "".join(store(word, -1) for word in edge_words) + "mret")
    return program("pico2", body, handler)


@pytest.mark.parametrize("seed", range(3))
def test_virt(tmp_path, seed):
    elf = link(tmp_path, "virt", virt_program(random.Random(seed)))
    result = run_in_rvbox(elf, "--machine", "virt")
    assert result.stdout.decode() == run_alone("virt", elf)


@pytest.mark.parametrize("seed", range(2))
def test_hifive1(tmp_path, seed):
    elf = link(tmp_path, "hifive1", hifive1_program(random.Random(seed)))
    alone = run_alone("hifive1", elf)
    assert changes_shown(alone)
    for board in "virt", "hifive1":
        log = tmp_path / f"{board}.log"
        result = run_in_rvbox(elf, "--machine", "hifive1", "--board", board, "--pins-out", log)
        assert result.stdout.decode() == alone, board
        assert pin_changes(log) == changes_shown(alone), board


@pytest.mark.parametrize("seed", range(2))
def test_pico2(tmp_path, seed):
    elf = link(tmp_path, "pico2", pico2_program(random.Random(seed)))
    alone = run_alone("pico2", elf, gpio_log=tmp_path / "alone.log")
    expected = pin_changes(tmp_path / "alone.log")
    assert expected

    modelled = run_in_rvbox(elf, "--machine", "pico2", "--pins-out", tmp_path / "model.log")
    assert modelled.stdout.decode() == alone
    assert pin_changes(tmp_path / "model.log") == expected

    passed_on = run_in_rvbox(elf, "--machine", "pico2", "--board", "pico2",
                             gpio_log=tmp_path / "chip.log")
    assert passed_on.stdout.decode() == alone
    assert pin_changes(tmp_path / "chip.log") == expected
