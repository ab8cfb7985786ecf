"""The assembler against GNU as and ld, and GCC's output against the host compiler's build."""

import random
import re
import shutil
import subprocess

import pytest

from assembling import DATA, assemble_files
from harness import CROSS, ROOT, run_source, rvbox

ARCH = "-march=rv32imafd_zicsr_zifencei_zba_zbs"
INPUT = b"2.1 -.125e+3 314.15E-7 2 0x1F -017 12345\n-12,0xfF abc\nhello there\n"


def binutils(folder, sources):
    """The text and the data that GNU as and ld make without relaxation."""
    objects = [folder / f"{number}.o" for number in range(len(sources))]
    for source, output in zip(sources, objects):
        subprocess.run([CROSS + "as", ARCH, "-mno-relax", "-I", DATA, source, "-o", output],
                       check=True)
    subprocess.run([CROSS + "ld", "-m", "elf32lriscv", "--no-relax", "-e", "0", "-T",
                    DATA / "gnu.ld", *objects, "-o", folder / "k.elf"], check=True)
    for section in ("text", "data"):
        subprocess.run([CROSS + "objcopy", "-O", "binary", "-j", "." + section, folder / "k.elf",
                        folder / section], check=True)
    return (folder / "text").read_bytes(), (folder / "data").read_bytes()


def assert_same_bytes(folder, sources):
    text, data = binutils(folder, sources)
    ours, = assemble_files([sources], "--gnu")
    assert ours.messages == ""
    assert ours.text.hex(" ", -4).split() == text.hex(" ", -4).split()
    assert ours.data.rstrip(b"\0").hex(" ", -4).split() == data.rstrip(b"\0").hex(" ", -4).split()
    return ours


def real_instructions():
    """(mnemonic, operand letters) for each row of the instruction table."""
    rows = subprocess.run(
        ["cc", "-E", "-P", "-I", ROOT, "-"], text=True, capture_output=True, check=True,
        input='#include "apps/isa/table.h"\n#define ROW(id, name, match, form, ...) <name|form>\n'
              '#define FORM(id, format, letters, mask) [id letters]\n'
              'ISA_TABLE(ROW) ISA_FORMS(FORM)').stdout
    letters = dict(re.findall(r'\[(\w+) "(\w*)"\]', rows))
    return [(re.sub(r'[" ]', "", name), letters[form])
            for name, form in re.findall(r"<([^|]+)\|(\w+)>", rows)]


PSEUDO_INSTRUCTIONS = [
    *((name, "ds") for name in "mv not neg seqz snez sltz sgtz sext.h zext.b".split()),
    *((name, "sb") for name in "beqz bnez bltz bgez bgtz blez".split()),
    *((name, "stb") for name in "bgt ble bgtu bleu".split()),
    *((name, "A") for name in "j jal call tail".split()),
    ("li", "dv"), ("li", "di"), ("la", "dA"), ("lw", "dA"), ("sb", "tAs"), ("fld", "DAs"),
    ("sgt", "dst"), ("add", "dsi"), ("sra", "dsh"), ("jr", "s"), ("ret", ""), ("fabs.s", "DS"),
    ("fge.d", "dST"), ("csrr", "dc"), ("csrc", "cs"), ("csrwi", "cz"), ("fsflags", "ds"),
]


def random_operand(generator, letter, here):
    def number(low, high):
        value = generator.choice([low, high, generator.randint(low, high)])
        return generator.choice([str, str, hex])(value)

    def register(letters="x"):
        names = {"x": "zero ra sp fp t0 t6 s11 a7", "f": "ft0 ft11 fs1 fa7"}[letters].split()
        return generator.choice([f"{letters}{generator.randrange(1, 32)}", *names[1:]])

    return {
        **dict.fromkeys("dst", register), **dict.fromkeys("DSTR", lambda: register("f")),
        **dict.fromkeys("lw", lambda: f"{number(-2048, 2047)}({register()})"),
        **dict.fromkeys("bjA", lambda: f"L{max(0, here + generator.randint(-40, 40))}"),
        **dict.fromkeys("hz", lambda: number(0, 31)),
        "i": lambda: number(-2048, 2047), "u": lambda: number(0, 0xfffff),
        "v": lambda: str(generator.randint(-2**31, 2**32 - 1) & ~generator.choice([0, 0xfff])),
        "a": lambda: f"({register()})", "f": lambda: "rw, io",
        "c": lambda: generator.choice(["fcsr", "mepc", "cycle", number(0, 4095)]),
        "m": lambda: generator.choice(["rne", "rtz", "rdn", "rup", "rmm", "dyn"]),
    }[letter]()


def test_random_instructions_encode_as_in_gnu_as(tmp_path):
    generator = random.Random(2)
    zbb = "andn orn xnor clz ctz cpop max maxu min minu rol ror rori orc.b rev8".split()
    forms = [form for form in real_instructions() if form[0] not in zbb] + PSEUDO_INSTRUCTIONS
    assert len(forms) > 150
    lines = []
    for here in range(10000):
        name, letters = generator.choice(forms)
        if name.startswith("fcvt.d.") or generator.random() < 0.5:
            letters = letters.rstrip("m")
        operands = ", ".join(random_operand(generator, letter, here) for letter in letters)
        lines.append(f"L{here}: {name} {operands}{generator.choice(['', ';'])}")
    lines += [f"L{here}:" for here in range(10000, 10041)]
    (tmp_path / "random.s").write_text("\n".join(lines) + "\n")
    assert_same_bytes(tmp_path, [tmp_path / "random.s"])


def test_directives_macros_and_sections_give_gnu_bytes(tmp_path):
    assert_same_bytes(tmp_path, [DATA / "gnu.s", DATA / "gnu-second.s"])


def test_rare_directives_give_gnu_bytes(tmp_path):
    assert_same_bytes(tmp_path, [DATA / "gnu-rare.s"])


def test_compressed_instructions_give_gnu_bytes(tmp_path):
    (tmp_path / "c.s").write_text(""".option rvc
        top: c.addi4spn s0, sp, 1020; c.lw a5, 124(s1); c.sw s0, 4(a0); c.flw fa0, 8(a1)
        c.fld fs0, 248(a2); c.fsw fa5, (a3); c.fsd fs1, 8(a4); c.nop; c.addi t6, -32; c.jal top
        c.li ra, 31; c.addi16sp sp, -512; c.lui t0, 0xfffff; c.lui a0, 1; c.srli a0, 31
        c.srai s1, 1; c.andi a5, -1; c.sub a0, a1; c.xor a2, a3; c.or a4, a5; c.and s0, s1
        c.j bottom; c.beqz a0, top; c.bnez s1, bottom; c.slli t3, 7; c.lwsp ra, 252(sp)
        c.fldsp ft0, 504(sp); c.flwsp ft11, 4(sp); c.jr ra; c.mv a0, t6; c.ebreak; c.jalr t1
        c.add sp, a0; c.swsp ra, 12(sp); c.fsdsp fa0, 8(sp); c.fswsp fa1, 0(sp); c.unimp
        mul a0, a1, a2; .insn 2, 0x4505
        bottom: mul a0, a1, a2
        """)
    assert_same_bytes(tmp_path, [tmp_path / "c.s"])


def test_any_number_of_far_branches_may_wait():
    branches = "".join(f"addi t0, t0, -1\nbeqz t0, to{n}\n" for n in range(900))
    targets = "".join(f"to{n}: addi a0, a0, 1\n" for n in range(900))
    source = f"li t0, 700\n{branches}.rept 3000\nebreak\n.endr\n{targets}li a7, 93\necall"
    assert run_source(source, "--dialect", "gnu").returncode == 201


def compile_c(folder, name, *options):
    output = folder / f"{name}.s"
    subprocess.run([CROSS + "gcc", "--specs=picolibc.specs", "-w", "-S", *options,
                    DATA / f"{name}.c", "-o", output], check=True)
    return output


@pytest.mark.parametrize("options", [
    "-O0", "-O2 -g", "-Os -ffunction-sections -mcmodel=medany -mexplicit-relocs"])
def test_compiler_output_gives_gnu_bytes(tmp_path, options):
    source = compile_c(tmp_path, "features", "-march=rv32imfd", "-mabi=ilp32d", "-DNEAR",
                       "-fno-merge-constants", *options.split())
    # Both sides get the same stand-ins for the library.
    text = source.read_text()
    needed = set(re.findall(r"\b(?:call|tail)\s+(\w+)", text)) | {"abs", "stdin"}
    needed -= set(re.findall(r"(?m)^(\w+):", text))
    (tmp_path / "library.s").write_text("".join(f".globl {name}\n{name}: ret\n"
                                                for name in sorted(needed)))
    ours = assert_same_bytes(tmp_path, [source, tmp_path / "library.s"])
    if "-g" in options:
        theirs = subprocess.run([CROSS + "addr2line", "-e", tmp_path / "k.elf",
                                 *map(hex, ours.c_lines)], capture_output=True, text=True,
                                check=True).stdout
        assert len(ours.c_lines) > len(ours.words) * 0.9
        assert ([place.rpartition("/")[2] for place in ours.c_lines.values()]
                == re.findall(r"[^/\n]+:\d+", theirs))


@pytest.fixture(scope="module")
def host_results(tmp_path_factory):
    folder, results = tmp_path_factory.mktemp("host"), {}
    for name in ("features", "formats"):
        subprocess.run(["cc", "-w", DATA / f"{name}.c", "-lm", "-o", folder / name], check=True)
        results[name] = subprocess.run([folder / name], input=INPUT, capture_output=True,
                                       check=False)
    return results


@pytest.mark.parametrize("name, options", [
    ("features", "-O0 -march=rv32im -mabi=ilp32"),
    ("features", "-O2 -g -march=rv32imfd -mabi=ilp32d"),
    ("features", "-Os -march=rv32im -mabi=ilp32 -mcmodel=medany -mexplicit-relocs"),
    ("features", "-O2 -march=rv32i -mabi=ilp32 -fPIC -fdata-sections -fcommon"),
    ("formats", "-O0 -g -march=rv32imfd -mabi=ilp32d"),
    ("formats", "-O2 -march=rv32im -mabi=ilp32"),
])
def test_c_programs_print_what_the_host_build_prints(tmp_path, host_results, name, options):
    result = rvbox("run", compile_c(tmp_path, name, *options.split()), stdin=INPUT)
    assert re.fullmatch(rb"[^\n]*note: [^\n]*linux[^\n]*\n", result.stderr)
    assert result.stdout.decode().splitlines() == host_results[name].stdout.decode().splitlines()
    assert result.returncode == host_results[name].returncode


@pytest.mark.parametrize("compiler, options", [
    (CROSS + "g++", "-O2 -g -fPIC"),
    (CROSS + "g++", "-Os -msave-restore -march=rv32imac_zba_zbb_zbs"),
    ("clang++", "--target=riscv32-linux-gnu -fno-exceptions -O2 -g -fPIC"),
    ("clang++", "--target=riscv32 -fno-exceptions -Oz -march=rv32imac -mllvm -riscv-no-aliases"),
])
def test_cpp_prints_what_the_host_build_prints(tmp_path, compiler, options):
    """classes.out is the output of g++'s build for Linux."""
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    subprocess.run([compiler, "-std=c++17", "-march=rv32ima", "-mabi=ilp32", *options.split(), "-S",
                    DATA / "classes.cc", "-o", tmp_path / "a.s"], check=True)
    result = rvbox("run", tmp_path / "a.s")
    assert (result.stdout, result.returncode) == ((DATA / "classes.out").read_bytes(), 0)


def test_a_number_is_an_offset_where_it_can_be_no_address():
    source = "_start: li a0, 1\nbnez a0, 8\nli a0, 2\nj 8\nli a0, 3\nli a7, 93\necall\n"
    assert run_source(source, "--board", "native", "--machine", "linux").returncode == 1
    at_zero = "li a0, 5\nj 16\nli a0, 6\nli a0, 7\nli a7, 93\necall\n"
    options = ("--board", "native", "--dialect", "gnu", "--machine", "ripes")
    assert run_source(at_zero, *options).returncode == 5
