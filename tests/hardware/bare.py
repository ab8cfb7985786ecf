"""Bare-metal programs for the tests: writing them, linking them, and running them without rvbox."""

import os
import subprocess

from harness import CROSS, ROOT, TIME_LIMIT, Terminal, rvbox

END = "end\n"

# For each machine: where code goes, and how a character in a0 is sent.
CHIPS = {
    "virt": (0x80000000, "li t6, 0x10000000; sb a0, 0(t6)"),
    "hifive1": (0x20010000,
                "li t6, 0x10013000; li t5, 1; sw t5, 8(t6)\n"
                "9: lw t5, 0(t6); bltz t5, 9b; sw a0, 0(t6)"),
    "pico2": (0x10000000, "li t6, 0x40070000; sw a0, 0(t6)"),
    "de1soc": (0, "li t6, 0xff201000; sw a0, 0(t6)"),
}

# What the RP2350's boot ROM looks for: an executable RISC-V image, and its entry and stack.
IMAGE_DEF = ".word 0xffffded3, 0x11010142, 0x344, _start, 0x20082000, 0x4ff, 0, 0xab123579"


def store(address, value, instruction="sw"):
    return f"li t0, {address:#x}; li t1, {value & 0xffffffff:#x}; {instruction} t1, 0(t0)\n"


def show(address, mask=0xffffffff, instruction="lw"):
    """Prints a register as eight hex digits."""
    return (f"li t0, {address:#x}; {instruction} a1, 0(t0); li t1, {mask:#x}; and a1, a1, t1\n"
            "jal t4, print_a1\n")


def show_csr(name):
    return f"csrr a1, {name}; jal t4, print_a1\n"


def wait_for(address, mask):
    return f"li t0, {address:#x}; li t1, {mask:#x}\n1: lw t2, 0(t0); and t2, t2, t1; beqz t2, 1b\n"


def program(machine, body, handler=""):
    """A whole program. It prints END after `body`, and `handler` takes its traps."""
    send = CHIPS[machine][1]
    ending = "".join(f"li a0, {ord(letter)}; {send}\n" for letter in END)
    return f"""
    .text
    {IMAGE_DEF if machine == "pico2" else ""}
    .globl _start
_start:
    {"la t0, handler; csrw mtvec, t0" if handler else ""}
    {body}
    csrw mie, zero
    {ending}
stop: j stop
print_a1:
    li t3, 8
2:  srli a0, a1, 28; slli a1, a1, 4; li t2, 10; blt a0, t2, 3f; addi a0, a0, 39
3:  addi a0, a0, 48; {send}
    addi t3, t3, -1; bnez t3, 2b
    li a0, 10; {send}
    jr t4
    .balign 64
handler:
    {handler}
"""


def link(folder, machine, source):
    (folder / "bare.s").write_text(source)
    subprocess.run([CROSS + "gcc", "-march=rv32imac_zicsr", "-mabi=ilp32", "-nostdlib",
                    f"-Wl,-Ttext={CHIPS[machine][0]:#x},-n", "bare.s", "-o", "bare.elf"],
                   cwd=folder, check=True)
    return folder / "bare.elf"


def emulator_for(machine, elf):
    if machine == "pico2":
        binary, image = elf.with_suffix(".bin"), elf.with_suffix(".uf2")
        subprocess.run([CROSS + "objcopy", "-O", "binary", elf, binary], check=True)
        subprocess.run(["python3", ROOT / "boot/pico2/uf2.py", binary, "0x10000000", "0xe48bff5a",
                        image], check=True)
        return [ROOT / "qemu/pico2.sh", image, "--count"]
    board = ["virt", "-bios", "none"] if machine == "virt" else ["sifive_e,revb=true"]
    return ["qemu-system-riscv32", "-M", *board, "-kernel", elf, "-display", "none",
            "-monitor", "none", "-serial", "stdio"]


def run_alone(machine, elf, gpio_log="", typed=""):
    """What the program prints on its emulator, with no rvbox."""
    command = ["env", f"RVBOX_GPIO_LOG={gpio_log}", "timeout", str(TIME_LIMIT),
               *map(str, emulator_for(machine, elf))]
    with Terminal(command=command, wait=False) as emulator:
        emulator.send(typed)
        return emulator.expect(END)


def run_in_rvbox(file, *options, gpio_log="", typed=""):
    """The result of `rvbox run`, which must end normally."""
    os.environ["RVBOX_GPIO_LOG"] = str(gpio_log)
    try:
        result = rvbox("run", "--timeout", TIME_LIMIT, *options, file, stdin=typed,
                       timeout=2 * TIME_LIMIT)
    finally:
        del os.environ["RVBOX_GPIO_LOG"]
    assert result.returncode == 0, result.stderr.decode()
    return result


def run_model(folder, machine, body, *options, handler="", typed=""):
    """Runs source on the machine's models. Gives the words that it showed, and standard error."""
    (folder / "bare.s").write_text(program(machine, body, handler))
    result = run_in_rvbox(folder / "bare.s", "--machine", machine, "--clock", "steps", *options,
                          typed=typed)
    assert result.stdout.decode().endswith(END)
    return [int(word, 16) for word in result.stdout.split()[:-1]], result.stderr.decode()


def pin_changes(log):
    """Each pin's levels in turn, from a pin log of rvbox or of rp2350js. Pins start low."""
    changes = {}
    for line in log.read_text().splitlines() if log.exists() else []:
        pin, level = map(int, line.split()[-2:])
        if level != changes.get(pin, [0])[-1]:
            changes.setdefault(pin, []).append(level)
    return changes
