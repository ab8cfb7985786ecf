"""sifive7 against GCC's scheduler: the issue cycle of every instruction of random functions."""

import random
import re
import subprocess

from harness import CROSS, rvbox

FUNCTIONS = 450
PARAMETERS = ("int *p, int **q, float *r, double *s, int i0, int i1, int i2, "
              "float f0, float f1, double d0, double d1")
PRELUDE = "typedef union { int i; float f; } Bits;"
TYPES = {"i": "int", "f": "float", "d": "double"}

# {i}, {f} and {d} are earlier values, {n} a small number and {k} a large one.
INTEGER = [
    "i = {i} + {i}", "i = {i} - {i}", "i = {i} ^ {i}", "i = {i} | {n}", "i = {i} << {n}",
    "i = {i} >> ({i} & 31)", "i = {i} < {i}", "i = {i} * {i}", "i = {i} / {i}",
    "i = (unsigned){i} % (unsigned){i}", "i = (long long){i} * {i} >> 32", "i = {i} ^ {k}",
    "i = p[{n}]", "i = p[{i} & 7]", "i = q[{n}][{n}]", "i = ((short *)p)[{n}]",
    "i = ((unsigned char *)p)[{n}]", "p[{n}] = {i}", "p[{i} & 7] = {i}", "q[{n}][{n}] = {i}",
    "p[{n}] = {n}", "i = {i} < {i} ? {i} : {i}",
]
FLOAT = [
    "f = {f} + {f}", "f = {f} * {f}", "f = {f} / {f}", "f = __builtin_sqrtf({f})",
    "f = __builtin_fmaf({f}, {f}, {f})", "f = __builtin_fabsf({f})", "f = {i}", "f = {d}",
    "d = {d} - {d}", "d = {d} * {d}", "d = {d} / {d}", "d = __builtin_sqrt({d})", "d = -{d}",
    "d = __builtin_fma({d}, {d}, {d})", "d = {i}", "d = {f}", "i = {f}", "i = {d}",
    "i = {f} < {f}", "i = {d} == {d}", "f = ((Bits){{.i = {i}}}).f", "i = ((Bits){{.f = {f}}}).i",
    "f = r[{n}]", "d = s[{n}]", "r[{n}] = {f}", "s[{n}] = {d}",
]

# The nops let every result arrive before the next function starts.
CALL = "la a0, cells; la a1, pointers; mv a2, a0; mv a3, a0; jal drain; jal {}\n"
DRIVER = """
    li a0, 0; li a7, 93; ecall
drain: .rept 120; nop; .endr; ret
    .data; .align 3
cells: .space 256
pointers: .rept 16; .word cells; .endr
"""


def random_function(name, templates, chance):
    values = {"i": ["i0", "i1", "i2"], "f": ["f0", "f1"], "d": ["d0", "d1"]}

    def operand(match):
        kind = match[1]
        if kind in values:
            return chance.choice(values[kind][-4:])
        return str(chance.randrange(1, 16 if kind == "n" else 1 << 30))

    body = []
    for number in range(3, chance.randrange(10, 28)):
        line = re.sub(r"{(\w)}", operand, chance.choice(templates)).format()
        if line[1] == " ":
            values[line[0]].append(f"{line[0]}{number}")
            line = f"{TYPES[line[0]]} {line[0]}{number}{line[1:]}"
        body.append(line + ";")
    if templates is not INTEGER:
        body.append(f"r[16] = {values['f'][-1]}; s[17] = {values['d'][-1]};")
    return f"int {name}({PARAMETERS}) {{ {' '.join(body)} return {' ^ '.join(values['i'][-2:])}; }}"


def scheduled_cycles(assembly, dump):
    """(instruction, cycle) in the order of the code, for each function that is one basic block.
    One with a stack frame is left out: GCC gives a pipe to a barrier there that is no instruction.
    """
    # GCC 14 has other names for two moves, and writes a conditional one on three lines.
    assembly = assembly.replace("fmv.x.s", "fmv.x.w").replace("fmv.s.x", "fmv.w.x")
    assembly = re.sub(r"\t(# movcc.*)\n\t(.*)\n1:", r"; \2; 1: \1", assembly)
    sections = re.split(r";; Function (\w+)", dump)[1:]
    for name, section in zip(sections[::2], sections[1::2]):
        cycles = {number: int(cycle)
                  for cycle, number in re.findall(r"(\d+)--> b +\d+: i +(\d+) ", section)}
        code = assembly.split(f"\n{name}:\n")[1].split("\t.size")[0]
        if ".L" not in code and "sp" not in re.findall(r"\w+", code):
            yield name, [(text.strip(), cycles[number])
                         for line, number in re.findall(r"^\t([^#\n]+).*# (\d+)\t", code, re.M)
                         for text in line.split(";")[:2]]


def timed_cycles(listing):
    """Each function's issue cycles by offset, from the cycles that `timing lines` charges."""
    functions = {}
    for name, rows in re.findall(r"^(\w+):\n((?:.{8} .*\n)+)", listing, re.M):
        functions[name], cycle = {}, -1
        rows = re.findall(r"^(\w{8}) +\d+ +(\d+)", rows, re.M)
        for address, cycles in rows:
            cycle += int(cycles)
            functions[name][(int(address, 16) - int(rows[0][0], 16)) // 4] = cycle
    return functions


def test_sifive7_issues_every_instruction_when_gcc_does(tmp_path):
    chance = random.Random(7)
    names = [f"function{number}" for number in range(FUNCTIONS)]
    functions = [random_function(name, INTEGER + FLOAT if number % 2 else INTEGER, chance)
                 for number, name in enumerate(names)]
    (tmp_path / "k.c").write_text("\n".join([PRELUDE, *functions]))
    (tmp_path / "start.s").write_text(
        ".globl _start\n_start:\n" + "".join(map(CALL.format, names)) + DRIVER)
    gcc = [CROSS + "gcc", "-march=rv32imfd", "-mabi=ilp32d", "-mno-relax"]
    subprocess.run([*gcc, "-O2", "-mtune=sifive-7-series", "-fno-math-errno", "-fno-ipa-icf",
                    "-fno-isolate-erroneous-paths-dereference",
                    "-fsched-verbose=1", "-fdump-rtl-sched2=k.sched2", "-dp", "-S", "k.c"],
                   cwd=tmp_path, check=True)
    subprocess.run([*gcc, "-nostdlib", "start.s", "k.s", "-o", "k.elf"], cwd=tmp_path, check=True)
    result = rvbox("run", "--timing", "sifive7", "--timing-lines", "k.elf", cwd=tmp_path)
    assert result.returncode == 0, result.stderr[-2000:]
    timed = timed_cycles(result.stderr.decode())
    scheduled = dict(scheduled_cycles((tmp_path / "k.s").read_text(),
                                      (tmp_path / "k.sched2").read_text()))
    for name, expected in scheduled.items():
        # Only the instruction that a fused branch skips may be missing.
        found = [(text, timed[name].get(index, timed[name].get(index - 1)))
                 for index, (text, _) in enumerate(expected)]
        assert found == expected, name
    mnemonics = {text.split()[0] for expected in scheduled.values() for text, _ in expected}
    assert len(scheduled) >= 300
    assert mnemonics >= {"div", "mulh", "lh", "bge", "fdiv.d", "fsqrt.s", "fmadd.d", "fmv.x.w",
                         "fmv.w.x", "flt.s", "fcvt.w.d", "fld", "fsw", "li"}
