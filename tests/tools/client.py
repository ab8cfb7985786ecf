"""A front end's side of the link, written from docs/internals/link.md and queries.md alone."""

import json
import os
import re
import select
import struct
import subprocess
import zlib

from harness import TIME_LIMIT, as_bytes, emulator_command


class Client:
    """A context manager. `files` maps names to text; `output` and `events` gather what comes."""

    def __init__(self, board="native"):
        self.process = subprocess.Popen(emulator_command(board), stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE, bufsize=0)
        self.sequence, self.unread = 0, b""
        self.files, self.opened, self.input = {}, b"", b""
        self.output, self.data, self.event_text = b"", b"", b""
        while b"rvbox> " not in self.unread:
            self._read()
        self.send("H", struct.pack("<III", 2, 7, 1 << 30))
        assert self._receive()[0] == "w"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate()

    @property
    def events(self):
        return [json.loads(line) for line in self.event_text.split(b"\n")[:-1]]

    def _read(self):
        assert select.select([self.process.stdout], [], [], TIME_LIMIT)[0], self.unread
        received = os.read(self.process.stdout.fileno(), 65536)
        assert received, "the board ended"
        self.unread += received

    def _receive(self):
        while not (found := re.search(rb"\x1c([^\x1d]*)\x1d", self.unread)):
            self._read()
        self.unread = self.unread[found.end():]
        frame = re.sub(rb"(?s)\x1e(.)", lambda pair: bytes([pair[1][0] ^ 0x40]), found[1])
        return chr(frame[0]), frame[2:-4]

    def send(self, kind, payload=b""):
        frame = bytes([ord(kind), self.sequence % 256]) + as_bytes(payload)
        frame += struct.pack("<I", zlib.crc32(frame))
        escaped = re.sub(rb"[\x03\x11\x13\x1c-\x1e]",
                         lambda byte: bytes([0x1e, byte[0][0] ^ 0x40]), frame)
        self.process.stdin.write(b"\x1c" + escaped + b"\x1d")
        self.sequence += 1

    def serve(self):
        """Handles one frame. Gives the command's status if that was its end."""
        kind, payload = self._receive()
        if kind == "f":
            self.opened = as_bytes(self.files[payload[4:].decode()])
        elif kind == "r":
            size = min(struct.unpack("<II", payload)[1], 100)
            part, self.opened = self.opened[:size], self.opened[size:]
            self.send("R", struct.pack("<i", len(part)) + part)
        elif kind == "n":
            self.send("I", self.input)
            self.input = b""
        if kind in "fcs":
            self.send("R", struct.pack("<i", 0))
        self.output += payload * (kind == "o")
        self.data += payload * (kind == "x")
        self.event_text += payload * (kind == "E")
        return struct.unpack("<I", payload)[0] if kind == "z" else None

    def start(self, line):
        self.data = b""
        self.send("C", line)

    def finish(self):
        while (status := self.serve()) is None:
            pass
        return status

    def command(self, line):
        self.start(line)
        return self.finish()

    def query(self, line):
        assert self.command("query " + line) == 0, self.events
        return json.loads(self.data) if self.data else None

    def aside(self, line):
        """Gives the status and the answer's bytes."""
        self.data = self.event_text = b""
        self.send("A", line)
        while not any(event["event"] == "aside" for event in self.events):
            assert self.serve() is None
        return self.events[-1]["status"], self.data

    def load(self, source):
        self.files["main.s"] = source
        self.output = self.event_text = b""
        for line in ("query events on", "new", "query reset"):
            assert self.command(line) == 0
        return self.command("source main.s") or self.command("assemble")
