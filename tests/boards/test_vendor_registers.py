"""The tables of lent registers, read from the images, against the vendors' own definitions.

Set PICO_SDK and FREEDOM_E_SDK to checkouts of those repositories; otherwise the tests that need
them are skipped.
"""

import os
import re
import struct
import subprocess
from pathlib import Path

import pytest

from harness import BUILD, CROSS

ALL = 2**32 - 1
LENT_BLOCKS = "ADC|I2C[01]|PIO[012]|PWM|SPI[01]|TIMER[01]|UART1"
PICO2_PINS = {*range(2, 23), *range(25, 29)}


def lent_rows(board):
    """Each row as (address, bits, count, zero_is_idle)."""
    image = BUILD / board / "hardware.elf"
    symbols = subprocess.check_output([f"{CROSS}nm", "-S", image], text=True)
    start, size = (int(word, 16) for word in re.search(r"(\w+) (\w+) r lent\n", symbols).groups())
    dump = subprocess.check_output([f"{CROSS}objdump", "-s", "-j", ".rodata", image,
                                    f"--start-address={start}", f"--stop-address={start + size}"])
    lines = re.findall(rb"^ [0-9a-f]{8} (.{35})", dump, re.M)
    return list(struct.iter_unpack("<IIB?xx", bytes.fromhex(b"".join(lines).decode())))


def lent_words(board):
    return {address + 4 * index: (bits, zero_is_idle)
            for address, bits, count, zero_is_idle in lent_rows(board) for index in range(count)}


def checkout(variable):
    if variable not in os.environ:
        pytest.skip(f"needs {variable}")
    return Path(os.environ[variable])


@pytest.mark.parametrize("board", ["pico2", "hifive1"])
def test_rows_are_in_order_as_the_search_needs(board):
    rows = lent_rows(board)
    assert len(rows) > 10
    assert all(row[0] + 4 * row[2] <= later[0] for row, later in zip(rows, rows[1:]))


def sdk_registers(block):
    """Each register of a block of the RP2350, as (name, address, {field: (bits, access)})."""
    folder = checkout("PICO_SDK") / "src/rp2350/hardware_regs/include/hardware/regs"
    kind = block if block.endswith("BANK0") else block.rstrip("012")
    base = re.search(rf"{block}_BASE _u\((\w+)", (folder / "addressmap.h").read_text())[1]
    text = (folder / f"{kind.lower()}.h").read_text()
    for part in text.split("// Register    : ")[1:]:
        name, offset = re.search(rf"#define {kind}_(\w+)_OFFSET _u\((\w+)", part).groups()
        fields = re.findall(r'#define (\w+)_BITS +_u\((\w+)\)\n'
                            r'(?:#define \1_(?:RESET|MSB|LSB) .*\n)+'
                            r'#define \1_ACCESS "(\w+)"', part)
        yield name, int(base, 16) + int(offset, 16), {
            field: (int(bits, 16), access) for field, bits, access in fields}


def is_the_guests(block, register, field):
    if block == "RESETS":
        return register != "WDSEL" and bool(re.search(f"_({LENT_BLOCKS})$", field))
    pin = re.search(r"GPIO(\d+)", field)
    is_ours = re.match(r"GPIO\d|INTR|PROC0_INT|IRQSUMMARY_PROC0_SECURE", register)
    return bool(is_ours and pin and int(pin[1]) in PICO2_PINS)


def test_the_pico2_lends_exactly_these_fields():
    lent, named = lent_words("pico2"), set()
    for block in ("RESETS", "IO_BANK0", "PADS_BANK0"):
        for register, address, fields in sdk_registers(block):
            named.add(address)
            bits, zero_is_idle = lent.get(address, (0, True))
            for field, (mask, access) in fields.items():
                assert bits & mask == (mask if is_the_guests(block, register, field) else 0), field
                assert bits in (0, ALL) or zero_is_idle == (access != "RW"), field
    for register, address, _ in sdk_registers("SIO"):
        named.add(address)
        plain = register in ("GPIO_OUT", "GPIO_OE")
        expected = (sum(1 << pin for pin in PICO2_PINS), not plain)
        assert lent.get(address) == (expected if re.match("GPIO_(?!HI)", register) else None)
    for block in "ADC I2C0 I2C1 PIO0 PIO1 PIO2 PWM SPI0 SPI1 TIMER0 TIMER1 UART1".split():
        addresses = [address for name, address, _ in sdk_registers(block)
                     if not re.search("(PERIPH|PCELL)ID", name)]
        assert all(lent[address][0] == ALL for address in addresses), block
        named.update(range(min(addresses), max(addresses) + 4, 4))
    assert set(lent) <= named


def test_the_hifive1_lends_exactly_these_registers():
    package = checkout("FREEDOM_E_SDK") / "bsp/sifive-hifive1-revb"
    text, tree = (package / "metal-platform.h").read_text(), (package / "core.dts").read_text()
    console = int(re.search(r"serial@10013000.*?pinmux = <&gpio0 \w+ (\w+)", tree, re.S)[1], 16)
    lent, named = lent_words("hifive1"), set()
    for kind, units in {"GPIO0": "0", "PWM0": "012", "I2C0": "0", "UART0": "1", "SPI0": "12",
                        "RTC0": "0"}.items():
        offsets = dict(re.findall(rf"METAL_SIFIVE_{kind}_([A-Z]\w*) (\d+)UL", text))
        for unit in units:
            owner = "AON0" if kind == "RTC0" else kind
            base = int(re.search(rf"METAL_SIFIVE_{owner}_{unit}_BASE_ADDRESS (\d+)", text)[1])
            addresses = {name: base + int(offset) for name, offset in offsets.items()}
            bits = ALL & ~(console | 3 << 9) if kind == "GPIO0" else ALL
            for name, address in addresses.items():
                assert lent[address] == (bits, kind == "GPIO0" and name.endswith("_IP")), name
            named.update(range(min(addresses.values()), max(addresses.values()) + 4, 4))
    assert set(lent) == named
