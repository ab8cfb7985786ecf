"""A USB host enumerates the Pico 2's image in the order that Linux and Windows do."""

import struct
import subprocess

import pytest

from harness import BUILD, ROOT

GET_STATUS, CLEAR_FEATURE, SET_FEATURE, SET_ADDRESS, GET_DESCRIPTOR = 0, 1, 3, 5, 6
GET_CONFIGURATION, SET_CONFIGURATION, GET_INTERFACE, SET_INTERFACE = 8, 9, 10, 11
SET_LINE_CODING, GET_LINE_CODING, SET_CONTROL_LINES = 0x20, 0x21, 0x22
DEVICE, CONFIGURATION, STRING, INTERFACE, ENDPOINT, QUALIFIER, ASSOCIATION = 1, 2, 3, 4, 5, 6, 11
CS_INTERFACE, ENGLISH, PACKET, DATA = 0x24, 0x0409, 64, 2


class Stall(Exception):
    pass


class Host:
    def __init__(self):
        self.bus = subprocess.Popen(
            ["timeout", "120", "node", ROOT / "tests/usb_bus.js", BUILD / "pico2/rvbox.uf2"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)
        self.address, self.toggles = 0, {}

    def token(self, *words):
        print(*words, file=self.bus.stdin)
        return self.bus.stdout.readline().split()

    def patiently(self, *words):
        for _ in range(2000):
            if (reply := self.token(*words)) == ["stall"]:
                raise Stall
            if reply != ["nak"]:
                return reply
        raise AssertionError(f"nothing but NAK to {words}")

    def next_toggle(self, endpoint):
        self.toggles[endpoint] = 1 - (toggle := self.toggles.get(endpoint, 0))
        return toggle

    def read(self, endpoint):
        kind, toggle, *data = self.patiently("in", self.address, endpoint)
        assert (kind, int(toggle)) == ("data", self.next_toggle(0x80 | endpoint))
        return bytes.fromhex("".join(data))

    def write(self, endpoint, data):
        toggle = self.next_toggle(endpoint)
        assert self.patiently("out", self.address, endpoint, toggle, data.hex()) == ["ack"]

    def setup(self, *fields):
        assert self.token("setup", self.address, 0, struct.pack("<BBHHH", *fields).hex()) == ["ack"]
        self.toggles.update({0: 1, 0x80: 1})

    def get(self, kind, request, value, index, length):
        self.setup(0x80 | kind, request, value, index, length)
        data = packet = self.read(0)
        while len(packet) == PACKET and len(data) < length:
            data += (packet := self.read(0))
        assert len(data) <= length
        self.write(0, b"")
        return data

    def set(self, kind, request, value, index=0, data=b""):
        self.setup(kind, request, value, index, len(data))
        if data:
            self.write(0, data)
        assert self.read(0) == b""

    def descriptor(self, kind, length, index=0, language=0):
        return self.get(0, GET_DESCRIPTOR, kind << 8 | index, language, length)

    def string(self, index):
        data = self.descriptor(STRING, 255, index, ENGLISH if index else 0)
        assert (data[0], data[1]) == (len(data), STRING)
        return data[2:].decode("utf-16-le")

    def reset(self):
        self.token("reset")
        self.address, self.toggles = 0, {}

    def begin(self, address):
        """Both systems read 64 bytes of the device descriptor, reset again and set an address."""
        assert self.token("attached") == ["yes"]
        self.reset()
        assert self.descriptor(DEVICE, 64)[7] == PACKET
        self.reset()
        self.set(0, SET_ADDRESS, address)
        assert self.token("in", 0, 0) == ["silent"]
        self.address = address

    def converse(self, text, until):
        for start in range(0, len(text), PACKET):
            self.write(DATA, text[start:start + PACKET])
        said = b""
        while until not in said:
            said += (packet := self.read(DATA))
            assert len(packet) < PACKET  # or the host's transfer would not end
        return said


@pytest.fixture(scope="module")
def host():
    connected = Host()
    yield connected
    connected.bus.communicate()


@pytest.fixture
def opened(host):
    host.begin(9)
    host.set(0, SET_CONFIGURATION, 1)
    host.set(0x21, SET_CONTROL_LINES, 3)
    return host


def split(descriptors):
    while descriptors:
        assert 2 <= descriptors[0] <= len(descriptors)
        yield tuple(descriptors[1:descriptors[0]])
        descriptors = descriptors[descriptors[0]:]


def check_device(data):
    assert struct.unpack("<BBHBBBBHHHBBBB", data) == (
        18, DEVICE, 0x0200, 0xEF, 2, 1, PACKET, 0x2E8A, 0x0009, 0x0100, 1, 2, 3, 1)


def check_configuration(data):
    assert list(split(data)) == [
        (CONFIGURATION, len(data), 0, 3, 1, 0, 0x80, 125),
        (ASSOCIATION, 0, 2, 2, 2, 0, 0),
        (INTERFACE, 0, 0, 1, 2, 2, 0, 0),
        (CS_INTERFACE, 0, 0x20, 0x01), (CS_INTERFACE, 1, 0, 1), (CS_INTERFACE, 2, 2),
        (CS_INTERFACE, 6, 0, 1),
        (ENDPOINT, 0x81, 3, 16, 0, 255),
        (INTERFACE, 1, 0, 2, 10, 0, 0, 0),
        (ENDPOINT, DATA, 2, PACKET, 0, 0), (ENDPOINT, 0x80 | DATA, 2, PACKET, 0, 0),
        (INTERFACE, 2, 0, 0, 0xFF, 0, 1, 0)]


def read_configuration(host):
    total, = struct.unpack_from("<H", host.descriptor(CONFIGURATION, 9), 2)
    return host.descriptor(CONFIGURATION, total)


def test_linux_enumerates_it_and_gets_the_prompt(host):
    host.begin(5)
    check_device(host.descriptor(DEVICE, 18))
    for _ in range(3):
        with pytest.raises(Stall):
            host.descriptor(QUALIFIER, 10)
    check_configuration(read_configuration(host))
    assert [host.string(index) for index in (0, 2, 1)] == [chr(ENGLISH), "rvbox console", "rvbox"]
    host.set(0, SET_CONFIGURATION, 1)
    host.set(0x21, SET_LINE_CODING, 0, 0, struct.pack("<IBBB", 9600, 0, 0, 8))
    assert host.token("in", 5, 1) == ["nak"]
    host.set(0x21, SET_CONTROL_LINES, 3)
    host.converse(b"\r", b"rvbox> ")
    assert b"pico2" in host.converse(b"info\r", b"rvbox> ")


def test_windows_enumerates_it_and_runs_a_program(host):
    host.begin(127)
    check_device(host.descriptor(DEVICE, 18))
    check_configuration(host.descriptor(CONFIGURATION, 255))
    with pytest.raises(Stall):
        host.descriptor(STRING, 18, 0xEE)  # Microsoft's OS descriptor
    assert [host.string(0), host.string(2)] == [chr(ENGLISH), "rvbox console"]
    with pytest.raises(Stall):
        host.descriptor(QUALIFIER, 10)
    check_device(host.descriptor(DEVICE, 18))
    check_configuration(read_configuration(host))
    assert host.get(0, GET_STATUS, 0, 0, 2) == b"\0\0"
    host.set(0, SET_CONFIGURATION, 1)
    assert len(host.get(0x21, GET_LINE_CODING, 0, 0, 7)) == 7
    host.set(0x21, SET_CONTROL_LINES, 0)
    host.set(0x21, SET_LINE_CODING, 0, 0, coding := struct.pack("<IBBB", 57600, 0, 0, 8))
    assert host.get(0x21, GET_LINE_CODING, 0, 0, 7) == coding
    host.converse(b"new\rli a0, 1234 # a comment that runs on into a second packet of input\r"
                  b"slli a0, a0, 1\rli a7, 1\recall\rrun\r", b"2468")


def test_a_reply_can_be_cut_short_or_abandoned(opened):
    whole = read_configuration(opened)
    assert opened.descriptor(CONFIGURATION, PACKET) == whole[:PACKET]
    opened.setup(0x80, GET_DESCRIPTOR, CONFIGURATION << 8, 0, 255)
    assert opened.read(0) == whole[:PACKET]
    assert opened.get(0, GET_CONFIGURATION, 0, 0, 1) == b"\1"


@pytest.mark.parametrize("fields", [
    (0x80, GET_DESCRIPTOR, STRING << 8 | 4, ENGLISH, 255), (0xC0, 1, 0, 0, 8),
    (0x80, GET_DESCRIPTOR, CONFIGURATION << 8 | 1, 0, 9), (0x00, SET_CONFIGURATION, 2, 0, 0),
    (0x01, SET_INTERFACE, 1, 1, 0), (0x81, GET_INTERFACE, 0, 3, 1), (0x82, GET_STATUS, 0, 0x85, 2),
    (0x21, SET_LINE_CODING, 0, 0, 64), (0x21, 3, 0, 2, 0)])
def test_an_unknown_request_stalls_and_the_next_works(opened, fields):
    opened.setup(*fields)
    with pytest.raises(Stall):
        opened.read(0)
    assert opened.get(1, GET_INTERFACE, 0, 1, 1) == b"\0"


def test_clearing_a_halt_restarts_the_toggle(opened):
    opened.converse(b"\r", b"rvbox> ")
    for endpoint in (DATA, 0x80 | DATA):
        opened.set(2, SET_FEATURE, 0, endpoint)
        assert opened.get(2, GET_STATUS, 0, endpoint, 2) == b"\1\0"
        opened.set(2, CLEAR_FEATURE, 0, endpoint)
        opened.toggles[endpoint] = 0
    opened.converse(b"\r", b"rvbox> ")


@pytest.mark.parametrize("leave", [lambda host: host.token("suspend"),
                                   lambda host: host.set(0x21, SET_CONTROL_LINES, 0)],
                         ids=["unplugged", "closed"])
def test_output_to_a_host_that_has_gone_does_not_hold_up_the_uart(opened, leave):
    opened.write(DATA, b"help\r")
    leave(opened)
    said = b"".join(bytes.fromhex("".join(opened.token("uart", "0d"))) for _ in range(10))
    assert b"rvbox> " in said


def test_the_serial_number_is_the_chips_own(opened):
    assert opened.string(3) == "0123456789ABCDEF"


def test_picotools_request_has_the_rom_reboot_to_its_boot_loader(opened):
    assert opened.token("reboot") == ["none"]
    opened.set(0x21, 1, 0, 2)
    assert opened.token("reboot") == ["2"]
