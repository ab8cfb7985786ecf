"""Reads a running image's memory from outside, through its emulator."""

import json
import re
import socket
import subprocess

from harness import BUILD, CROSS, TIME_LIMIT


def emulator_options(board, path):
    """Makes the emulator listen on a Unix socket. These must be its last options."""
    if board == "pico2":
        return "--memory-socket", path
    return "--", "-qmp", f"unix:{path},server=on,wait=off"


def read_memory(board, path, address, size):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(TIME_LIMIT)
        connection.connect(str(path))
        stream = connection.makefile("rb")
        if board == "pico2":
            connection.sendall(f"{address} {size}\n".encode())
            return stream.read(size)
        dump = path.with_suffix(".bin")
        save = {"val": address, "size": size, "filename": str(dump)}
        for command, arguments in ("qmp_capabilities", {}), ("pmemsave", save):
            connection.sendall(json.dumps({"execute": command, "arguments": arguments}).encode())
            while "return" not in (answer := json.loads(stream.readline())):
                assert "error" not in answer
        return dump.read_bytes()


def inspect(board, tool, option):
    return subprocess.check_output([CROSS + tool, option, BUILD / board / "rvbox.elf"], text=True)


def constant_sections(board):
    """The code and the constants, as {name: (address, size)}."""
    rows = re.findall(r"\] (\S+) +PROGBITS +(\w+) \w+ (\w+) \w+ +AX? ",
                      inspect(board, "readelf", "-SW"))
    return {name: (int(address, 16), int(size, 16)) for name, address, size in rows}


def variables(board):
    """Each as (name, address, size, source). The hifive1 image does not know its sources."""
    rows = re.findall(r"^(\w+) (\w+) [bBdDtT] ([A-Za-z_]\w*)\S*\t?(.*)",
                      inspect(board, "nm", "-lS"), re.M)
    code = constant_sections(board).values()
    return [(name, int(address, 16), int(size, 16), source) for address, size, name, source in rows
            if not any(0 <= int(address, 16) - start < length for start, length in code)]


def kernel_variables(board):
    """Those of the kernel, the drivers and the board, as {name: (address, size)}."""
    names = {name for name, _, _, source in variables("virt" if board == "hifive1" else board)
             if re.search("/(kernel|drivers|boot)/", source)} | {"uart", "in_use"}
    return {f"{name} at {address:#x}": (address, size)
            for name, address, size, source in variables(board)
            if name in names and "/apps/" not in source}
