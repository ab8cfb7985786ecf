"""A pseudo-terminal with an emulated board's UART behind it, for --port. It can misbehave."""

import os
import pty
import select
import subprocess
import threading
import tty

from harness import emulator_command


class Cable:
    """A context manager. `port` is the device, and `carried` counts bytes "up" and "down"."""

    def __init__(self, board="virt"):
        self.master, self.slave = pty.openpty()
        tty.setraw(self.slave)
        self.port = os.ttyname(self.slave)
        self.board = subprocess.Popen(emulator_command(board), stdin=subprocess.PIPE,
                                      stdout=subprocess.PIPE, bufsize=0)
        self.carried = {"up": 0, "down": 0}
        self.fault = None
        self.deaf = False  # as a board that is still in its boot loader
        self.plugged = True
        self.thread = threading.Thread(target=self._carry)
        self.thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.unplug()
        self.board.terminate()
        self.board.communicate()

    def unplug(self):
        if self.plugged:
            self.plugged = False
            self.thread.join()
            os.close(self.master)
            os.close(self.slave)

    def spoil(self, direction, offset, flip):
        """XORs `flip` into the byte that is `offset` from now; 0 drops it."""
        self.fault = (direction, self.carried[direction] + offset, flip)

    def chatter(self, text):
        os.write(self.master, text)

    def _pass(self, direction, data):
        start = self.carried[direction]
        self.carried[direction] += len(data)
        where, position, flip = self.fault or (None, 0, 0)
        index = position - start
        if where == direction and 0 <= index < len(data):
            data = data[:index] + (bytes([data[index] ^ flip]) if flip else b"") + data[index + 1:]
        return b"" if self.deaf else data

    def _carry(self):
        to_board, from_board = self.board.stdin.fileno(), self.board.stdout.fileno()
        routes = {self.master: ("down", to_board), from_board: ("up", self.master)}
        waiting = {to_board: b"", self.master: b""}
        for descriptor in waiting:
            os.set_blocking(descriptor, False)
        while self.plugged:
            busy = [descriptor for descriptor in waiting if waiting[descriptor]]
            readable, writable, _ = select.select(list(routes), busy, [], 0.05)
            for source in readable:
                direction, sink = routes[source]
                waiting[sink] += self._pass(direction, os.read(source, 65536))
            for sink in writable:
                waiting[sink] = waiting[sink][os.write(sink, waiting[sink][:1024]):]
