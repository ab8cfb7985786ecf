"""The workloads: the files of this folder, and sources that are made afresh from a seed."""

import random
import re
from pathlib import Path

from measure import ROOT, SCRATCH, Program, run

HERE = ROOT / "bench"
CORNERS = HERE / "corners"
CASES = ROOT / "tests" / "cases"
PRINT_AND_EXIT = "li a7, 1\necall\nli a7, 10\necall\n"

INTEGER = [
    Program(HERE / "sieve.s", b"225600"),
    Program(HERE / "fib.s", b"832040"),
    Program(HERE / "matmul.s", b"-1871413248"),
    Program(HERE / "crc32.s", b"2019282202"),
    Program(HERE / "compiled.s", b"799999"),
]
MANDEL = Program(HERE / "mandel.s", b"285027")
PRINT = Program(HERE / "print.s", "".join(f"{n}\n" for n in range(20000)).encode())
FLOATS = [Program(CORNERS / "fmatmul-s.s", b"83"), Program(CORNERS / "fdist-d.s", b"378431242")]
POLLS = [Program(CORNERS / "poll-key.s", b"0"), Program(CORNERS / "poll-time.s", b"0")]
ECALLS = [Program(CORNERS / "ecall-char.s"), Program(CORNERS / "ecall-rand.s", b"49558466")]
BITMAP = Program(CORNERS / "bitmap-mmio.s", b"101")
TIMER = Program(CORNERS / "timer100.s", b"431938038", options=("--clock", "steps"))
FILE = Program(CORNERS / "file4096.s", b"10485760")
FILE_BYTES = 2 * 10485760  # written, then read
LOOP_300 = Program(CORNERS / "loop300.s", b"-1094029897")
CONDITION = Program(CORNERS / "condition.s", b"0")
CONDITION_HITS = 100000
HELLO = Program(ROOT / "examples" / "hello.s")
SMALL = Program(CASES / "course-compiler.s", (CASES / "course-compiler.out").read_bytes())


def save(name: str, text: str) -> Path:
    path = SCRATCH / name
    path.write_text(text)
    return path


def reader(lines: int) -> Program:
    source = (f"li s0, {lines}\nnext: li a7, 5\necall\nadd s1, s1, a0\naddi s0, s0, -1\n"
              f"bnez s0, next\nmv a0, s1\n{PRINT_AND_EXIT}")
    stdin = "".join(f"{n}\n" for n in range(lines))
    return Program(save("read.s", source), str(sum(range(lines))).encode(), stdin.encode())


def straight_line(lines: int) -> Program:
    """About 22 bytes a line."""
    body = "".join(f"    addi t{n % 7}, t{n % 5}, {1000 + n % 1000}\n" for n in range(lines))
    return Program(save(f"lines-{lines}.s", f"{body}li a0, 7\n{PRINT_AND_EXIT}"), b"7")


def all_registers() -> Program:
    """One loop that keeps all 31 registers busy."""
    rng = random.Random(1)
    start = "".join(f"li x{n}, {rng.randrange(1 << 30)}\n" for n in range(1, 31))
    body = "".join(f"{rng.choice(['add', 'xor', 'sub'])} x{n}, x{n}, x{(n + step) % 31 + 1}\n"
                   for step in (0, 6, 12) for n in range(1, 31))
    return Program(save("registers.s", f"{start}li x31, 250000\nloop:\n{body}"
                        f"addi x31, x31, -1\nbnez x31, loop\n{PRINT_AND_EXIT}"))


def branchy_function(rng: random.Random, number: int) -> str:
    text = f"part{number}: addi sp, sp, -8\nsw s0, 0(sp)\nsw s1, 4(sp)\nla s0, table\n"
    for part in range(4):
        text += (f"srli t0, a0, {rng.randrange(20)}\nandi t0, t0, 1020\nadd t0, t0, s0\n"
                 f"lw s1, 0(t0)\nxor a0, a0, s1\nandi t1, a0, {rng.choice([1, 6, 56])}\n"
                 f"bnez t1, part{number}_{part}\nsw a0, 0(t0)\nmul a0, a0, s2\n"
                 f"part{number}_{part}: addi a0, a0, {rng.randrange(2000)}\n")
    return text + "lw s0, 0(sp)\nlw s1, 4(sp)\naddi sp, sp, 8\nret\n"


def large() -> Program:
    """100 functions, 5,000 instructions, all of them hot, with branches that go either way."""
    rng = random.Random(2)
    calls = "".join(f"jal part{n}\n" for n in range(100))
    functions = "".join(branchy_function(rng, n) for n in range(100))
    return Program(save("large.s", ".data\ntable: .space 1024\n.text\nli s2, 1103515245\n"
                        f"li s3, 5000\nround:\n{calls}addi s3, s3, -1\nbnez s3, round\n"
                        f"{PRINT_AND_EXIT}{functions}"))


def spread_functions(count: int) -> Program:
    """Small hot functions, 256 bytes apart."""
    rng = random.Random(3)
    calls = "".join(f"jal f{n}\n" for n in range(count))
    functions = "".join(f"f{n}: lw t0, {4 * rng.randrange(64)}(s1)\nadd a0, a0, t0\n"
                        f"slli t1, a0, {rng.randrange(1, 9)}\nxor a0, a0, t1\n"
                        f"addi a0, a0, {rng.randrange(2000)}\nandi t1, a0, 7\nbnez t1, r{n}\n"
                        f"sw a0, {4 * rng.randrange(64)}(s1)\nr{n}: ret\n" + 55 * "nop\n"
                        for n in range(count))
    return Program(save(f"spread-{count}.s", ".data\ntable: .space 256\n.text\nla s1, table\n"
                        f"li s0, {2500000 // count}\nround:\n{calls}addi s0, s0, -1\n"
                        f"beqz s0, done\nj round\ndone: {PRINT_AND_EXIT}{functions}"))


def loop_line(rng: random.Random, number: int) -> str:
    rd, rs1, rs2 = (rng.choice("a0 a1 a2 a3 t0 t1 t2 t3 t4 t5".split()) for _ in range(3))
    offset = 4 * rng.randrange(64)
    return rng.choice([f"add {rd}, {rs1}, {rs2}", f"xor {rd}, {rd}, {rs2}",
                       f"sub {rd}, {rs1}, {rs2}", f"addi {rd}, {rs1}, {rng.randrange(-999, 999)}",
                       f"slli {rd}, {rs1}, 3", f"lw {rd}, {offset}(s1)", f"lw {rd}, {offset}(s1)",
                       f"sw {rd}, {offset}(s1)",
                       f"blt {rs1}, {rs2}, over{number}\nxor a0, a0, {rs1}\nover{number}:"])


def long_loop(instructions: int, run_length: int) -> Program:
    """One loop of about so many instructions, with branches that go either way."""
    rng = random.Random(instructions)
    body = "".join(f"{loop_line(rng, n)}\n" for n in range(instructions * 9 // 10))
    return Program(save(f"loop-{instructions}.s",
                        f".data\ntable: .space 256\n.text\nla s1, table\nla s2, top\n"
                        f"li s0, {run_length // instructions}\ntop:\n{body}addi s0, s0, -1\n"
                        f"beqz s0, done\njr s2\ndone: {PRINT_AND_EXIT}"))


def with_unreached_label(program: Program) -> Path:
    return save(program.name, program.path.read_text() + "unreached: nop\n")


def billion() -> tuple[Program, Path]:
    """matmul.s for a billion instructions; and the same as an image for QEMU's virt, which prints
    nothing and then powers off."""
    source = (HERE / "matmul.s").read_text().replace("s3, 800", "s3, 27500")
    power_off = "li a0, 0x5555\nli a1, 0x100000\nsw a0, 0(a1)\noff: j off\n"
    bare = source[:source.index("\tli\ta7, 1\n")] + power_off
    image = SCRATCH / "billion.elf"
    run(["riscv64-unknown-elf-gcc", "-march=rv32im", "-mabi=ilp32", "-mno-relax", "-nostdlib",
         "-Wl,-Ttext=0x80000000,-Tdata=0x80100000,-e0x80000000", save("bare.s", bare), "-o", image])
    return Program(save("billion.s", source)), image


def for_fpgrars(program: Program) -> Program:
    """FPGRARS lacks two of RARS's pseudo-instructions."""
    source = re.sub(r"\bjr\s+(\w+)", r"jalr zero, \1, 0", program.path.read_text())
    source = re.sub(r"(?m)^(\w*:?\s*)b\s+(\w+)", r"\1j \2", source)
    return Program(save(f"fpgrars-{program.name}", source), program.prints)


def compiled_c(level: str) -> Program:
    """mixed.c, which must print what this machine's build of it prints."""
    source, native, target = HERE / "mixed.c", SCRATCH / "mixed", SCRATCH / f"mixed{level}.elf"
    run(["cc", "-O2", source, "-o", native])
    run([ROOT / "sdk" / "rvbox-cc", level, source, "-o", target])
    return Program(target, run([native]).output)


def grading_class(submissions: int, cases: int) -> tuple[Path, Program]:
    """An assignment, to add up the numbers from 1 to n, and one run of one submission."""
    for folder in ("cases", "submissions"):
        (SCRATCH / "class" / folder).mkdir(parents=True, exist_ok=True)
    for case in range(cases):
        n = 10 + 100 * case
        save(f"class/cases/{case}.in", f"{n}\n")
        save(f"class/cases/{case}.out", str(n * (n + 1) // 2))
    for number in range(submissions):
        total = f"s{number % 12}"
        path = save(f"class/submissions/{number}.s",
                    f"# submission {number}\nli a7, 5\necall\nloop: add {total}, {total}, a0\n"
                    f"addi a0, a0, -1\nbnez a0, loop\nmv a0, {total}\n{PRINT_AND_EXIT}")
    return SCRATCH / "class", Program(path, b"55", b"10\n")


def untuned() -> list[Program]:
    return [Program(HERE / "heap.s"), Program(HERE / "strings.s"), all_registers(), large(),
            compiled_c("-O0"), compiled_c("-O2")]
