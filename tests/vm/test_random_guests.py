"""Random words as guests on the real image. RANDOM_GUESTS says how many; make fuzz runs 10,000."""

import json
import os
import random
import re
import socket
import subprocess

from harness import CROSS, PROMPT, Terminal, image

GUESTS = int(os.environ.get("RANDOM_GUESTS", 300))
OPCODES = [0x03, 0x03, 0x07, 0x0f, 0x13, 0x17, 0x23, 0x23, 0x23, 0x27, 0x2f, 0x33, 0x37, 0x43,
           0x53, 0x63, 0x67, 0x6f, 0x73]
# The guest's own segments and their edges, then the real board's kernel, UART, timer and power.
ADDRESSES = [0x00400000, 0x10000000, 0x10010000, 0x10400000, 0x7fc00000, 0x7ffffffc, 0xffff0000,
             0x80000000, 0x80060000, 0x80200000, 0x02004000, 0x00100000, 0]
SERVICES = [1, 2, 3, 4, 9, 11, 17, 30, 34, 40, 42, 57, 62, 64, 172, 214, 220, 221, 260, 1024]
ENDING = re.compile(rb"after \d+ instructions? in .*\n|ebreak|rvbox:|bug")
# A handler that skips each word that faults, so that the later ones run too.
SKIPPER = ("la t0, skip\ncsrw mtvec, t0\nj begin\n"
           "skip: csrr tp, mepc\naddi tp, tp, 4\ncsrw mepc, tp\nmret\nbegin:\n")


def random_word(generator):
    word = generator.getrandbits(32)
    if generator.random() < 0.05:
        return generator.choice([word, 0x73])
    # Clearing funct7 and one bit of funct3 makes most words legal, with small offsets.
    return word & generator.choice([0xffffff80, 0x01cfb080 | 0xc00]) | generator.choice(OPCODES)


def random_guest(generator):
    setup = [f"li x{number}, {generator.choice(ADDRESSES) + 4 * generator.randrange(4)}"
             for number in generator.sample(range(1, 32), 20)]
    words = ", ".join(str(random_word(generator)) for _ in range(60))
    return "\n".join([SKIPPER if generator.random() < 0.8 else "", *setup,
                      f"li a7, {generator.choice(SERVICES)}", f".word {words}", ""])


def read_only_kernel(qmp_path, folder):
    """The firmware's code and constants as they now are in RAM, read from outside."""
    sections = subprocess.run([CROSS + "objdump", "-h", image("virt")], text=True, check=True,
                              capture_output=True).stdout
    rows = re.findall(r"\d+ \S+ +(\w+) +(\w+) .*\n.*LOAD, READONLY", sections)
    start = min(int(address, 16) for _, address in rows)
    end = max(int(address, 16) + int(size, 16) for size, address in rows)
    with socket.socket(socket.AF_UNIX) as monitor:
        monitor.connect(str(qmp_path))
        stream = monitor.makefile("rw")
        save = {"val": start, "size": end - start, "filename": str(folder / "dump")}
        for request in [{"execute": "qmp_capabilities"},
                        {"execute": "pmemsave", "arguments": save}]:
            print(json.dumps(request), file=stream, flush=True)
            while "return" not in json.loads(stream.readline()):
                continue
    return (folder / "dump").read_bytes()


def test_random_guests_leave_the_kernel_intact_and_the_prompt_alive(tmp_path):
    generator, qmp = random.Random(7), tmp_path / "qmp"
    with Terminal("virt", "--fast", "--", "-qmp", f"unix:{qmp},server=on,wait=off",
                  wait=False) as terminal:
        terminal.send("\r")
        terminal.expect(PROMPT)
        kernel = read_only_kernel(qmp, tmp_path)
        for setting in ["max-steps 3000", "timeout 100", "max-output 200"]:
            terminal.command(f"option {setting}")
        instructions = 0
        for number in range(GUESTS):
            source = random_guest(generator)
            engine, smc = ["translate", "interpret"][number % 2], ["off", "off", "on"][number % 3]
            terminal.send(f"option engine {engine}\roption smc {smc}\r{source}run\r")
            said = terminal.expect(ENDING)
            assert "bug" not in said and "rvbox:" not in said, source + said
            instructions += sum(map(int, re.findall(r"after (\d+) instruction", said)))
        assert "7\nexited with 0" in terminal.run("li a0, 7\nli a7, 1\necall\n")
        assert len(kernel) > 100000 and read_only_kernel(qmp, tmp_path) == kernel
        assert instructions > 100 * GUESTS
