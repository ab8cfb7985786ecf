"""The workloads: the files of this folder, and sources that are made afresh from a seed."""

import random
from pathlib import Path

from measure import ROOT, SCRATCH, Program, run

HERE = ROOT / "bench"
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
