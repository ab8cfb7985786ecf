"""The PMP values, read back by the privileged specification's rules and by the RP2350's."""

import random

import pytest

from harness import native

STANDARD_BITS = {"r": 1, "w": 2, "x": 4}
RP2350_BITS = {"r": 4, "w": 2, "x": 1}  # erratum E6
OFF, TOR, NA4, NAPOT = range(4)
RP2350_HARDWIRED_OPEN = [(0, 0x10000000), (0x40000000, 0x60000000), (0xD0000000, 0xE0000000)]

PICO_CODE, PICO_STACK = (0x10000000, 0x10100000), (0x20000000, 0x20002000)
PICO_END = 0x20082000
HIFIVE_CODE, HIFIVE_STACK = (0x20010000, 0x20400000), (0x80000000, 0x80000500)


def plan(shape, granule, code, stack, ranges):
    """For each free range: the fitted memory, the pmpaddr values and the pmpcfg values."""
    lines = "".join(" ".join(map(str, code + stack + free)) + "\n" for free in ranges)
    for line in native("pmp", shape, granule, stdin=lines).splitlines():
        numbers = list(map(int, line.split()))
        yield tuple(numbers[:2]), numbers[2:10], numbers[10:]


def regions(addresses, words):
    """(start, end, mode, configuration byte) of each entry that is on, in order of priority."""
    for entry, address in enumerate(addresses):
        config = words[entry // 4] >> 8 * (entry % 4) & 0xFF
        mode = config >> 3 & 3
        if mode == TOR:
            yield 4 * addresses[entry - 1] if entry else 0, 4 * address, mode, config
        elif mode != OFF:
            mask = address ^ (address + 1) if mode == NAPOT else 0
            yield 4 * (address & ~mask), 4 * ((address | mask) + 1), mode, config


def rights(table, bits, address):
    config = next((config for start, end, _, config in table if start <= address < end), 0)
    return "".join(right for right, bit in bits.items() if config & bit)


def assert_opens_exactly(table, bits, code, stack, memory):
    wanted = [(code, "rx"), (stack, "rwx"), (memory, "rwx")]
    edges = {0, *code, *stack, *memory, *(edge for entry in table for edge in entry[:2])}
    for address in {(edge + step) % 2**32 for edge in edges for step in (-1, 0)}:
        expected = next((text for (start, end), text in wanted if start <= address < end), "")
        assert rights(table, bits, address) == expected, hex(address)


def random_ranges(low, high, count=300):
    choose = random.Random(4)
    return [(low, high), (low, low), (low + 1, low + 9)] + [
        tuple(sorted(choose.randint(low, high) for _ in range(2))) for _ in range(count)]


def test_the_pico2_values_by_hand():
    free = (0x2000B123, PICO_END)
    [(memory, addresses, words)] = plan("napot", 32, PICO_CODE, PICO_STACK, [free])
    assert memory == (0x2000C000, PICO_END)
    assert addresses == [0x0401FFFF, 0x080003FF, 0x080037FF, 0x08005FFF, 0x0800BFFF, 0x08017FFF,
                         0x080203FF, 0x1FFFFFFF]
    assert words == [0x1F1F1F1D, 0x181F1F1F]


@pytest.mark.parametrize("bits", [RP2350_BITS, STANDARD_BITS], ids=["E6", "standard"])
def test_the_rp2350_opens_the_sandbox_and_closes_its_hardwired_holes(bits):
    ranges = random_ranges(0x20005000, PICO_END)
    for free, (memory, addresses, words) in zip(ranges, plan("napot", 32, PICO_CODE, PICO_STACK,
                                                             ranges), strict=True):
        table = list(regions(addresses, words))
        assert all(mode == NAPOT and end - start >= 32 and not config & 0x80
                   for start, end, mode, config in table)
        assert memory[0] == memory[1] or free[0] <= memory[0] < memory[1] <= free[1]
        assert memory[1] - memory[0] >= 0.75 * (free[1] - free[0] - 62)
        table += [(start, end, NAPOT, 7) for start, end in RP2350_HARDWIRED_OPEN]
        assert_opens_exactly(table, bits, PICO_CODE, PICO_STACK, memory)


def test_top_of_range_entries_open_all_the_memory_and_no_more():
    ranges = random_ranges(0x80000A00, 0x80004000)
    for free, (memory, addresses, words) in zip(ranges, plan("tor", 8, HIFIVE_CODE, HIFIVE_STACK,
                                                             ranges), strict=True):
        assert memory[0] == memory[1] or free[0] <= memory[0] < memory[1] <= free[1]
        assert memory[1] - memory[0] >= free[1] - free[0] - 14
        assert_opens_exactly(list(regions(addresses, words)), STANDARD_BITS, HIFIVE_CODE,
                             HIFIVE_STACK, memory)
