"""Ways into the product: a terminal on an emulated board, the host command, native drivers."""

import functools
import json
import os
import re
import select
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
CASES = ROOT / "tests" / "cases"
BOARDS = ("virt", "hifive1", "pico2")
CROSS = "riscv64-unknown-elf-"
PROMPT = b"rvbox> "
TIME_LIMIT = 30


def as_bytes(text):
    return text.encode() if isinstance(text, str) else text


def image(board):
    return BUILD / board / ("rvbox.uf2" if board == "pico2" else "rvbox.elf")


def emulator_command(board, *options, seconds=5 * TIME_LIMIT):
    script = ROOT / "qemu" / f"{board}.sh"
    return ["timeout", str(seconds), str(script), str(image(board)), *map(str, options)]


def rvbox(*arguments, stdin=b"", cwd=None, timeout=TIME_LIMIT):
    """Runs the host command. Its stdout and stderr come back as bytes."""
    return subprocess.run([str(BUILD / "rvbox"), *map(str, arguments)], input=as_bytes(stdin),
                          capture_output=True, cwd=cwd, timeout=timeout, check=False)


def run_source(source, *options, stdin=b"", timeout=TIME_LIMIT):
    """`rvbox run` on source text, saved as main.s. The result's `report` is the JSON report."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "main.s").write_bytes(as_bytes(source))
        result = rvbox("run", "--json", "report.json", *options, "main.s", stdin=stdin,
                       cwd=folder, timeout=timeout)
        report = Path(folder, "report.json")
        result.report = json.loads(report.read_text()) if report.exists() else None
        return result


def native(name, *arguments, stdin=b"", timeout=TIME_LIMIT):
    """Runs tests/native/NAME.c, which must succeed, and returns its output as text."""
    result = subprocess.run([str(BUILD / "native" / name), *map(str, arguments)],
                            input=as_bytes(stdin), capture_output=True, timeout=timeout,
                            check=False)
    assert result.returncode == 0, (result.stdout[-2000:] + result.stderr).decode(errors="replace")
    return result.stdout.decode(errors="replace")


class Terminal:
    """The serial prompt of an emulated board, as a terminal program sees it. A context manager."""

    def __init__(self, board="virt", *options, command=None, wait=True):
        self.board = board
        self.process = subprocess.Popen(command or emulator_command(board, *options),
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        os.set_blocking(self.process.stdin.fileno(), False)
        self.unread = b""
        try:
            self.banner = self.expect(PROMPT) if wait else ""
        except BaseException:
            self.close()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.process.terminate()
        self.process.communicate()

    def _transfer(self, outgoing, seconds):
        """Moves bytes both ways once, and returns what is still to be sent."""
        source, sink = self.process.stdout, self.process.stdin
        readable, writable, _ = select.select([source], [sink] if outgoing else [], [], seconds)
        if readable:
            received = os.read(source.fileno(), 65536)
            assert received, f"the emulator ended after {self.unread[-2000:]!r}"
            self.unread += received
        return outgoing[os.write(sink.fileno(), outgoing[:4096]):] if writable else outgoing

    def send(self, text):
        """Types or pastes, keeping what comes back meanwhile for `expect`."""
        outgoing, deadline = as_bytes(text), time.monotonic() + TIME_LIMIT
        while outgoing:
            assert time.monotonic() < deadline, f"input is stuck after {self.unread[-2000:]!r}"
            outgoing = self._transfer(outgoing, 1)

    def expect_raw(self, pattern, timeout=TIME_LIMIT):
        """The bytes up to and including the first match of text or a compiled bytes pattern."""
        if not isinstance(pattern, re.Pattern):
            pattern = re.compile(re.escape(as_bytes(pattern)))
        deadline = time.monotonic() + timeout
        while not (found := pattern.search(self.unread)):
            assert time.monotonic() < deadline, f"no {pattern.pattern} in {self.unread[-2000:]!r}"
            self._transfer(b"", 1)
        taken, self.unread = self.unread[:found.end()], self.unread[found.end():]
        return taken

    def expect(self, pattern, timeout=TIME_LIMIT):
        """As expect_raw, as text with plain line ends and without bracketed-paste switches."""
        text = self.expect_raw(pattern, timeout).decode(errors="replace")
        return re.sub(r"\x1b\[\?2004[hl]", "", text).replace("\r\n", "\n")

    def command(self, line, timeout=TIME_LIMIT):
        """Types one line, and returns what the board says between its echo and the next prompt."""
        self.send(as_bytes(line) + b"\r")
        self.expect(as_bytes(line) + b"\r\n", timeout)
        return self.expect(PROMPT, timeout)[:-len(PROMPT)]

    def paste(self, source):
        """Pastes source between `paste` and Ctrl-D, and returns what the board says."""
        self.send(b"paste\r" + as_bytes(source) + b"\x04")
        self.expect(re.compile(rb"\(\d+ lines? pasted\)\r\n"))
        return self.expect(PROMPT)[:-len(PROMPT)]

    def run(self, source, timeout=TIME_LIMIT):
        """Starts a new program, runs it, and returns its output with the board's messages."""
        self.command("new")
        return self.paste(source) + self.command(":run", timeout)


@functools.cache
def rars_jar():
    """The RARS to compare with, or None: tests that need it are skipped."""
    return os.environ.get("RARS_JAR")
