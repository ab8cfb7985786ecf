"""The engines against each other and against QEMU, the workloads, and programs that go wrong."""

import random
import re
import subprocess

import pytest

from harness import BUILD, CROSS, ROOT, Terminal, native, run_source, rvbox

ENGINES = ("translate", "interpret")
EXIT = "li a7, 10\necall\n"


def totals(text):
    return {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", text)}


@pytest.mark.parametrize("board, first, count", [("virt", 0, 700), ("pico2", 2000, 700),
                                                 ("hifive1", 4000, 500)])
def test_engines_agree_on_random_programs(board, first, count):
    result = subprocess.run(
        ["qemu-system-riscv32", "-M", "virt", "-display", "none", "-monitor", "none", "-serial",
         "none", "-bios", BUILD / board / "engines.elf", "-semihosting-config",
         f"enable=on,arg=engines,arg={first},arg={count}"],
        capture_output=True, text=True, timeout=120)
    seen = totals(result.stderr)
    assert seen.get("agreed") == count, result.stderr
    assert seen["faulted"] > count / 20 and seen["trapped"] > count / 5
    assert min(seen["interrupted"], seen["devices"], seen["floats"]) > count / 20
    assert seen["breaks"] > count and (board == "hifive1" or seen["filled"] > 0)
    assert board == "hifive1" or (seen["translated"] > count * 3 / 4 and seen["most_words"] > 4000)


def test_random_programs_pass_the_sanitizers():
    assert totals(native("engines", 3000, 500))["agreed"] == 500


def test_memory_behaves_as_a_flat_array_until_it_is_full():
    seen = totals(native("memory"))
    assert seen["written"] > 10000 and seen["refused"] > 100


REGISTER_OPS = "add sub and or xor sll srl sra slt sltu mul mulh mulhsu mulhu div divu rem remu"
BIT_OPS = "sh1add sh2add sh3add andn orn xnor max maxu min minu rol ror bclr bext binv bset"
UNARY_OPS = "clz ctz cpop sext.b sext.h zext.h orc.b rev8"
SHIFTS = "slli srli srai slli srli srai rori bclri bexti binvi bseti"
ACCESS_SIZES = {"lb": 1, "lbu": 1, "lh": 2, "lhu": 2, "lw": 4, "sb": 1, "sh": 2, "sw": 4}
AMOS = "swap add xor and or min max minu maxu"
AREA_BYTES = 256


def random_instruction(rng):
    """x30 counts the loop and x31 points at the data."""
    rd, rs1, rs2 = (f"x{rng.randrange(30)}" for _ in range(3))
    access, size = rng.choice(list(ACCESS_SIZES.items()))
    return rng.choice([
        f"{rng.choice(REGISTER_OPS.split())} {rd}, {rs1}, {rs2}",
        f"{rng.choice(REGISTER_OPS.split())} {rd}, {rs1}, {rs2}",
        f"{rng.choice('addi andi ori xori slti sltiu'.split())} {rd}, {rs1}, "
        f"{rng.choice([-2048, -1, 0, 1, 2047, rng.randrange(-2048, 2048)])}",
        rng.choice([f"{rng.choice(BIT_OPS.split())} {rd}, {rs1}, {rs2}",
                    f"{rng.choice(UNARY_OPS.split())} {rd}, {rs1}"]),
        f"{rng.choice(SHIFTS.split())} {rd}, {rs1}, {rng.randrange(32)}",
        f"{rng.choice(['lui', 'auipc'])} {rd}, {rng.choice([0x80000, rng.randrange(1 << 20)])}",
        f"{access} {rd}, {rng.randrange(0, AREA_BYTES, size)}(x31)",
        f"{access} {rd}, {rng.randrange(0, AREA_BYTES, size)}(x31)"])


def random_piece(rng, label):
    if rng.random() < 0.02:
        return f"amo{rng.choice(AMOS.split())}.w x{rng.randrange(30)}, x{rng.randrange(30)}, (x31)"
    if rng.random() < 0.8:
        return random_instruction(rng)
    branch = rng.choice("beq bne blt bge bltu bgeu".split())
    jump = rng.choice([f"{branch} x{rng.randrange(30)}, x{rng.randrange(30)},"] * 4
                      + [f"jal x{rng.randrange(30)},"])
    return f"{jump} {label}\n{random_instruction(rng)}\n{label}:"


def random_program(rng, loops):
    """Loops of random code. After each, the data and the registers go to standard output."""
    registers = range(1, 30)
    words = ", ".join(str(rng.randrange(1 << 31)) for _ in range(AREA_BYTES // 4))
    lines = ['.attribute arch, "rv32ima_zba_zbb_zbs"', ".data", f"area: .word {words}",
             ".space 128", ".text", ".globl _start", "_start:", "lui x31, 0x10010"]
    for loop in range(loops):
        lines += [f"lw x{n}, {rng.randrange(0, AREA_BYTES, 4)}(x31)" for n in registers]
        lines += ["addi x30, x0, 100", f"loop{loop}:"]
        lines += [random_piece(rng, f"skip{loop}_{n}") for n in range(rng.randrange(5, 50))]
        lines += ["addi x30, x30, -1", f"bne x30, x0, loop{loop}"]
        lines += [f"sw x{n}, {AREA_BYTES + 4 * n}(x31)" for n in registers]
        lines += ["li a0, 1", "mv a1, x31", f"li a2, {AREA_BYTES + 128}", "li a7, 64", "ecall"]
    return "\n".join(lines + ["li a0, 0", "li a7, 93", "ecall", ""])


@pytest.mark.parametrize("options, loops", [(("--engine", "translate"), 150),
                                            (("--engine", "interpret"), 150),
                                            (("--board", "hifive1"), 6),
                                            (("--board", "pico2"), 60)])
def test_random_programs_end_as_on_qemu(options, loops, tmp_path):
    source = random_program(random.Random(options[1]), loops)
    (tmp_path / "random.s").write_text(source)
    subprocess.run([CROSS + "gcc", "-march=rv32ima_zba_zbb_zbs", "-mabi=ilp32", "-nostdlib",
                    "-mno-relax", "-Wl,-Ttext=0x400000,-Tdata=0x10010000", "random.s", "-o",
                    "random"], cwd=tmp_path, check=True)
    expected = subprocess.run(["qemu-riscv32", "random"], cwd=tmp_path, capture_output=True,
                              check=True, timeout=60).stdout
    assert len(expected) == loops * (AREA_BYTES + 128)
    assert run_source(source, "--dialect", "gnu", "--machine", "rars", *options).stdout == expected


@pytest.mark.parametrize("board", ["virt", "hifive1"])
@pytest.mark.parametrize("name, prints, instructions", [
    ("sieve", b"225600", 24522410), ("fib", b"832040", 28271636),
    ("matmul", b"-1871413248", 29124464), ("crc32", b"2019282202", 24400009),
    ("compiled", b"799999", 32000011)])
def test_workload(board, name, prints, instructions):
    result = run_source((ROOT / "bench" / f"{name}.s").read_text(), "--board", board)
    assert (result.stdout, result.report["instructions"]) == (prints, instructions)


def test_translator_runs_on_pico2():
    source = (ROOT / "bench" / "fib.s").read_text().replace("a0, 30", "a0, 22")
    result = run_source(source, "--board", "pico2", "--count")
    assert result.stdout == b"17711"
    assert result.report["firmware_instructions"] <= 4 * result.report["instructions"]


def test_translated_calls_cost_at_most_three_instructions_each():
    report = run_source((ROOT / "bench" / "fib.s").read_text(), "--count").report
    assert report["firmware_instructions"] <= 3 * report["instructions"]


@pytest.mark.parametrize("engine", ENGINES)
def test_step_limit_stops_on_the_exact_instruction(engine):
    result = run_source("loop: addi t0, t0, 1\naddi t1, t1, 1\nj loop\n", "--engine", engine,
                        "--max-steps", 1000000)
    registers = result.report["registers"]
    assert (result.returncode, registers["t0"], registers["t1"]) == (124, 333334, 333333)


@pytest.mark.parametrize("engine", ENGINES)
def test_hot_code_can_be_changed_with_smc(engine):
    source = f"""
        li s0, 3
outer:  li s1, 50000
inner:  addi a0, a0, 1
        addi s1, s1, -1
        bnez s1, inner
        la t0, inner
        lh t1, 2(t0)
        addi t1, t1, 16
        sh t1, 2(t0)
        addi s0, s0, -1
        bnez s0, outer
        li a7, 1
        ecall
        {EXIT}"""
    assert run_source(source, "--smc", "--engine", engine).stdout == b"300000"


@pytest.mark.parametrize("source, status, instructions", [
    ("nop\nnop\n", 0, 2),
    ("nop\nend: j end\n", 0, 1),
    ("nop\nend: beqz zero, end\n", 0, 1),
    ("nop\nend: beq x2, x2, end\n", 0, 1),
    ("nop\nend: bgeu sp, zero, end\n", 0, 1),
    ("nop\npass: bnez t0, pass\n", 0, 2),
    ("li t0, 3\nspin: bnez t0, spin\n", 124, 1),
    ("nop\nspin: beqz t0, spin\n", 124, 1),
    ("nop\nspin: jal spin\n", 124, 1),
    ("jal f\nret\nf: ret\n", 124, 2),
    (".globl main\nhelper: ret\nmain: li a0, 7\nret\n", 7, 2)])
def test_ways_to_end(source, status, instructions):
    result = run_source(source)
    assert (result.returncode, result.report["instructions"]) == (status, instructions)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_hot_return_to_itself_is_found_at_once(engine):
    source = """li s0, 30000
        again: jal back\njal back\njal back\njal back\naddi s0, s0, -1\nbnez s0, again
        la ra, back\nback: ret\n"""
    result = run_source(source, "--engine", engine)
    assert (result.returncode, result.report["instructions"]) == (124, 300004)


@pytest.mark.parametrize("engine", ENGINES)
def test_hot_code_sees_the_device_segment_become_memory(engine):
    source = f"""li s0, 0xffff0000\nli s1, 2\nsw zero, 0x20(s0)
        twice: li s2, 50000
        loop: lw a0, 8(s0)\naddi s2, s2, -1\nbnez s2, loop
        li a7, 1\necall\nli t0, 77\nsw t0, 0(s0)\nsw t0, 8(s0)
        addi s1, s1, -1\nbnez s1, twice\n{EXIT}"""
    assert run_source(source, "--engine", engine).stdout == b"177"


@pytest.mark.parametrize("engine", ENGINES)
def test_hot_code_cannot_store_past_the_top_of_memory(engine):
    source = """li a0, -12\nli s0, 100000
        loop: lb t0, -8(a0)\nsw s0, 8(a0)\naddi s0, s0, -1\nseqz t1, s0\nsh2add a0, t1, a0
        j loop\n"""
    result = run_source(source, "--engine", engine)
    assert (result.returncode, result.report["instructions"]) == (123, 600004)


RECURSION = "down: addi sp, sp, -16\nsw ra, 0(sp)\njal down\n"


@pytest.mark.parametrize("source, line, words", [
    ("li t0, 8\nsw t0, 0(t0)\n", 2, ["store to unmapped address 0x00000008", "la loads"]),
    ("lui t0, 0x80000\nlw t1, 0(t0)\n", 2, ["0x80000000", "past the end of the stack segment"]),
    ("here: la t0, here\nsw t0, 4(t0)\n", 2, ["(here+4), which is read-only", "--smc"]),
    (".data\nv: .word 1, 2\n.text\nla t0, v\nlw t1, 2(t0)\n", 5,
     ["misaligned load from 0x10010002 (v+2)"]),
    ("lui t0, 0x12345\njr t0\n", 2, ["jump to 0x12345000", "no code"]),
    ("nop\nret\n", 2, ["jump to 0x00000000", "nothing called this code"]),
    ("here: la t0, here\njalr 2(t0)\n", 2, ["jump to misaligned address 0x00400002 (here+2)"]),
    (RECURSION, 2, ["stack overflow", "base case"])])
def test_fault_is_explained_and_the_next_program_runs(each_terminal, source, line, words):
    said = each_terminal.run(source)
    assert all(word in said for word in words) and f":{line}:" in said, said
    assert "42" in each_terminal.run(f"li a0, 42\nli a7, 1\necall\n{EXIT}")


def test_ctrl_c_leaves_translated_code_ready_to_step(terminal):
    terminal.paste("li a0, 33\nli a7, 11\necall\nloop: addi t0, t0, 1\naddi t1, t1, 1\nj loop\n")
    terminal.send("run\r")
    terminal.expect("!")
    terminal.send("\x03")
    terminal.expect("rvbox> ")
    terminal.command("step 3")
    assert re.search(r"\b[01]\b", terminal.command("print t0 - t1"))


def test_untouched_memory_costs_no_ram():
    source = f"""
        lui t0, 0x10000
        lui t1, 0x10400
        li t2, 5
        sw t2, 0(t0)
        sw t2, -4(t1)
        li t3, 1020
scan:   lw t2, 0(t0)
        add a0, a0, t2
        sw zero, 4(t0)
        add t0, t0, t3
        bltu t0, t1, scan
        lw t2, -4(t1)
        add a0, a0, t2
        li a7, 1
        ecall
        {EXIT}"""
    assert run_source(source, "--board", "hifive1").stdout == b"10"


def test_jim_user_mode_cannot_follow_a_link_that_machine_mode_made():
    source = """
        la t0, caught
        csrw MTVEC, t0
        li s0, 100
again   call high
        subi s0, s0, 1
        bnez s0, again
        la t0, high
        csrw MEPC, t0
        li t0, 3 << 11
        csrc MSTATUS, t0
        mret
low     addi s1, s1, 1
        ret
caught  csrr s2, MCAUSE
        j .
        ORG 0x40000
high    j low
"""
    registers = run_source(source, "--dialect", "jim").report["registers"]
    assert (registers["s1"], registers["s2"]) == (100, 1)


def test_running_out_of_ram_names_the_limit():
    with Terminal("hifive1") as board:
        said = board.run("lui t0, 0x10010\nfill: sw t0, 0(t0)\naddi t0, t0, 4\nj fill\n")
    assert re.search(r"out of memory at 0x1001\w+ .* has \d+ bytes", said), said


def test_engines_agree_on_compiled_c(tmp_path):
    source, program = ROOT / "bench" / "mixed.c", tmp_path / "mixed"
    subprocess.run(["cc", source, "-o", program], check=True)
    expected = subprocess.run([program], capture_output=True, check=True).stdout
    subprocess.run([ROOT / "sdk" / "rvbox-cc", "-O2", source, "-o", program], check=True)
    for engine in ENGINES:
        assert rvbox("run", "--engine", engine, program).stdout == expected
