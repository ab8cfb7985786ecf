"""The machines venus, ripes, fpgrars and linux, and the rules that choose one."""

import os
import random
import shutil
import struct
import subprocess

import pytest

from harness import BUILD, CROSS, run_source, rvbox
from test_devices import read_png

QUICK = ("--board", "native")


def run(source, *options, **keywords):
    return run_source(source.replace("; ", "\n") + "\n", *QUICK, *options, **keywords)


def run_in(folder, source, *options, stdin=b""):
    (folder / "main.s").write_text(source.replace("; ", "\n") + "\n")
    return rvbox("run", *QUICK, "main.s", *options, stdin=stdin, cwd=folder)


def picture(path):
    """The width, the height and a function that gives a pixel as RRGGBB."""
    rows = read_png(path)
    return len(rows[0]), len(rows), lambda x, y: f"{rows[y][x]:06x}"


PRINT_A1 = "li a0, 1; ecall"
PRINT_A0 = "li a7, 1; ecall"
LINUX_EXIT = "li a7, 93; ecall"


@pytest.mark.parametrize("machine, line, source", [
    ("venus", 3, f"li a1, 5; {PRINT_A1}"),
    ("venus", 6, f"li a7, 10; l: addi t0, t0, 1; blt t0, a7, l; li a1, 5; {PRINT_A1}"),
    ("venus", 1, "@f: nop"),
    ("venus", 2, "#define EXIT 10; li a0, EXIT; ecall"),
    ("ripes", 3, "li t0, 0xf0000000; add t0, t0, a0; sw t0, 8(t0)"),
    ("fpgrars", 4, "li t0, 0xff000000; add t1, a0, t0; addi t1, t1, 4; sb t0, 0(t1)"),
    ("linux", 1, "li a7, __NR_exit; ecall"),
    ("ripes", 2, "nop; li t0, D_PAD_0_UP"),
    ("ripes", 2, "li t0, 0xf0000000; sw t0, 8(t0)"),
    ("fpgrars", 3, "li t0, 0xff0; slli t0, t0, 20; sb t0, 0(t0)"),
    ("fpgrars", 2, "li t0, 0xff200000; lw t1, 4(t0)"),
    ("linux", 1, '.file "x.c"; .globl main; main: li a0, 0; ret'),
    ("linux", 5, f".section .text; .globl _start; _start: li a0, 0; {LINUX_EXIT}"),
])
def test_another_machine_is_announced_in_one_line_with_its_evidence(machine, line, source):
    result = run(source)
    assert result.report["machine"] == machine
    said = [each for each in result.stderr.decode().splitlines() if "note:" in each]
    assert len(said) == 1 and said[0].startswith(f"main.s:{line}: note:"), said
    assert f"the {machine} machine, because" in said[0]


@pytest.mark.parametrize("source", [
    "nop",
    f"li a0, 1; {PRINT_A0}; li a0, 4; ecall",
    ".data; n: .word 32; .text; la a7, n; lw a7, 0(a7); li a1, 0; li a0, 1; ecall",
    "li a7, 1; j print; print: li a0, 4; ecall",
    "li t0, 0xff000000; and a0, a0, t0; li t1, 0xf0000000; li t2, 0xff100000; and a0, a0, zero",
    "li t0, 0xff000000; add t0, t0, a0; sw t0, 0(gp); li t1, -0x1000000; add t1, t1, sp",
    ".data; .word 0xff000000, 0xff200000; .text; and a0, a0, zero",
    f".globl _start; _start: li a0, 1; li a2, 0; la a1, _start; li a7, 64; ecall; {LINUX_EXIT}",
    f'.file "x.c"; .globl main; main: {PRINT_A0}; li a0, 0; ret',
    "la t0, h; csrw t0, utvec; csrsi ustatus, 1; li a0, 10; ecall; h: nop",
])
def test_a_program_that_rars_runs_stays_on_rars_without_a_word(source):
    result = run(source)
    assert (result.report["machine"], result.stderr) == ("rars", b"")


def test_the_c_library_is_no_evidence():
    body = ".globl main; main: li a0, 0; call time; call fopen"
    assert run(f'.file "x.c"; {body}').report["machine"] == "linux"
    assert run(body, "--libc").report["machine"] == "rars"


@pytest.mark.parametrize("source", [f"li a0, 10; ecall; li a0, 7; {PRINT_A0}",
                                    "li a0, 1; ecall; li a0, 10; ecall"])
def test_a_forgotten_a7_is_no_reason_for_venus(source):
    result = run(source)
    assert result.returncode == 123 and b"put the service number in a7" in result.stderr


def test_a_machine_that_is_named_is_not_announced():
    for result in (run(f"# rvbox: machine venus; li a1, 5; {PRINT_A1}"),
                   run(f"#  \tRVBox :  Machine  VENUS ; li a1, 5; {PRINT_A1}"),
                   run(f"li a1, 5; {PRINT_A1}", "--machine", "venus")):
        assert (result.stdout, result.stderr, result.report["machine"]) == (b"5", b"", "venus")
    assert run(f"li a1, 5; {PRINT_A1}", "--machine", "rars").returncode == 123


def test_evidence_that_conflicts_is_an_error_that_names_the_candidates():
    result = run(f"li t0, LED_MATRIX_0_BASE; li a1, 5; {PRINT_A1}")
    assert (result.returncode, result.stdout) == (122, b"")
    for words in (b"venus or ripes", b"--machine", b"main.s:1: note: for ripes", b"main.s:4: note"):
        assert words in result.stderr


@pytest.mark.parametrize("source, status, words", [
    (".data; p: .word 0xff000010; .text; lw t0, p; sw t0, 0(t0)", 123, "--machine fpgrars"),
    (".data; p: .word 0xf0000db0; .text; lw t0, p; lw t0, 0(t0)", 123, "D_PAD_0"),
    (".data; p: .word 0x10000000; .text; lw t0, p; li t1, 65; sb t1, 0(t0)", 0, "--machine virt"),
    (".data; p: .word 0, 0; .text; la t0, p; lw t0, 1(t0)", 123, "--machine ripes"),
])
def test_a_fault_or_a_silent_run_names_the_machine_that_has_something_there(source, status, words):
    result = run(source)
    assert result.returncode == status and words in result.stderr.decode()
    assert b"--machine" not in run(source, "--machine", "rars").stderr


@pytest.mark.parametrize("source, status, words", [
    (".globl __start; __start: li a0, 10; ecall", 122, "no machine for Jupiter"),
    ("li a7, 2200; ecall", 122, "no machine for ALE"),
    (".globl _start; _start: li t0, 0xffffc000; sw t0, 12(t0)", 122, "no machine for QtRvSim"),
    ("li a0, 0x100; ecall; li a0, 10; ecall", 123, "Venus for VS Code"),
])
def test_a_program_for_a_simulator_that_is_not_there_is_refused_by_name(source, status, words):
    result = run(source)
    assert result.returncode == status and words in result.stderr.decode()


def test_input_may_be_read_over_the_registers_of_rars():
    result = run("li a0, 0; li a1, 0xffff0000; li a2, 6; li a7, 63; ecall; mv a0, a1; li a7, 4; "
                 f"ecall; lbu a0, 4(a1); {PRINT_A0}", stdin="abcde\n")
    assert result.stdout == b"abcde\n101"


def test_a_string_may_be_built_over_the_registers_of_rars():
    result = run("li a0, 0xffff0000; li t0, 65; li t1, 91; mv t2, a0; l: sb t0, 0(t2); "
                 "addi t0, t0, 1; addi t2, t2, 1; blt t0, t1, l; li a7, 4; ecall")
    assert result.stdout == b"ABCDEFGHIJKLMNOPQRSTUVWXYZ"


# What Venus's jar prints for each, and its exit status.
VENUS = [
    (f"mv a1, sp; srli a1, a1, 12; {PRINT_A1}; mv a1, gp; li a0, 34; ecall; li a0, 10; ecall",
     "5242870x10000000", 0),
    (".data; v: .word 1; .text; la a1, v; li a0, 34; ecall; auipc a1, 0; li a0, 1; ecall; "
     "li a0, 10; ecall", "0x1000000016", 0),
    ("li a0, 9; li a1, 3; ecall; li a0, 9; ecall; mv a1, a0; li a0, 34; ecall; li a0, 10; ecall",
     "0x10008003", 0),
    (f"li t0, 0x01020304; sw t0, 0x201(zero); lh a1, 0x202(zero); {PRINT_A1}; li a0, 10; ecall",
     "515", 0),
    ("li a0, 7", "", 7),
    ("li a0, 77; ecall; li a0, 0", "Invalid ecall 77", 0),
    (".globl main; f: ret; main: li a0, 3; ret", "", 3),
    (f"mv a1, a0; {PRINT_A1}; li a0, 10; ecall", "0", 0),
    ("li a0, 0x3cc; li a6, 1; li a1, 8; ecall; mv a1, a0; li a0, 0x3cc; li a6, 4; ecall; "
     f"li a0, 0x3cc; ecall; li a0, 0x3cc; li a6, 5; ecall; mv a1, a0; {PRINT_A1}; li a0, 10; ecall",
     "0", 0),
    ('.data; n: .string "f"; .text; li a0, 13; la a1, n; li a2, 4; ecall; mv s0, a0; li a0, 15; '
     "mv a1, s0; la a2, n; li a3, 1; li a4, 1; ecall; li a0, 16; ecall; li a0, 13; la a1, n; "
     "li a2, 3; ecall; mv a1, a0; li a0, 14; addi a2, sp, 0; li a3, 4; ecall; mv a1, a0; "
     f"{PRINT_A1}; lb a1, 0(sp); li a0, 11; ecall; li a0, 10; ecall", "1f", 0),
]


@pytest.mark.parametrize("source, printed, status", VENUS)
def test_venus(source, printed, status, tmp_path):
    result = run_in(tmp_path, source, "--machine", "venus")
    assert (result.stdout.decode(), result.returncode) == (printed, status), result.stderr


@pytest.mark.skipif("VENUS_JAR" not in os.environ, reason="VENUS_JAR is not set")
@pytest.mark.parametrize("source, printed, status", VENUS)
def test_venus_itself_agrees(source, printed, status, tmp_path):
    (tmp_path / "main.s").write_text(source.replace("; ", "\n") + "\n")
    result = subprocess.run(["java", "-jar", os.environ["VENUS_JAR"], "main.s"], cwd=tmp_path,
                            capture_output=True, text=True, timeout=120, check=False)
    assert (result.stdout.rstrip("\n"), result.returncode) == (printed, status)


def test_chocopy_reads_a_line_in_two_steps():
    result = run(".equiv @fill_line_buffer, 18; again: li a0, @fill_line_buffer; ecall; "
                 "bltz a0, end; mv a2, a0; li a1, 0x200; li a0, 8; ecall; sb zero, 0x200(a0); "
                 "li a0, 4; ecall; j again; end: li a0, 10; ecall", stdin="one\n\nxy\n")
    assert result.stdout == b"onexy"


def test_a_large_array_and_a_large_heap_fit_on_virt():
    result = run_source(".data\na: .space 16000000\nb: .word 5\n.text\nli a0, 0x2000000\nli a7, 9\n"
                        "ecall\nli t0, 0x1fffffc\nadd t0, t0, a0\nlw t1, b\nsw t1, 0(t0)\n"
                        "lw a0, 0(t0)\nli a7, 1\necall\n")
    assert result.stdout == b"5"


@pytest.mark.parametrize("source, stdin, printed", [
    ("li a0, 42; li a7, 34; ecall; li a0, 0x12345; ecall", "", "0x002a0x12345"),
    (f"li a0, 0; li a1, 0x3000; li a2, 9; li a7, 63; ecall; {PRINT_A0}", "ab\ncd\n", "3"),
    (f"mv a0, sp; li a7, 214; ecall; {PRINT_A0}; mv a0, gp; li a7, 34; ecall", "", "-10x10000000"),
])
def test_ripes_services(source, stdin, printed):
    assert run(source, "--machine", "ripes", stdin=stdin).stdout.decode() == printed


def test_ripes_prints_a_float_as_c_does():
    generator = random.Random(17)
    values = [0.0, -0.0, 0.5, 1e-4, 9.9999995e-5, 999999.5, 100000, 1e6, 1.015625, 1234565, 1e-45,
              float("inf"), *(generator.uniform(-9, 9) ** 7 for _ in range(150))]
    words = [struct.unpack("I", struct.pack("f", value))[0] for value in values]
    words += [generator.randrange(0x7f800000) for _ in range(150)]
    result = run("; ".join(f"li a0, {word}; li a7, 2; ecall; li a0, 32; li a7, 11; ecall"
                           for word in words), "--machine", "ripes")
    assert result.stdout.decode().split() == [
        "%g" % struct.unpack("f", struct.pack("I", word)) for word in words]


def test_a_file_that_is_sought_in_often_is_read_rightly_until_it_is_written(tmp_path):
    data = bytes(random.Random(3).choices(b"abcdefghijklm", k=40000))
    (tmp_path / "f").write_bytes(data)
    show = "li a0, 3; mv a1, gp; li a2, 3; li a7, 63; ecall; mv a2, a0; li a0, 1; li a7, 64; ecall"
    places = [*range(39999, 0, -3001), 50000]
    seeks = [f"li a0, 3; li a1, {place}; li a2, 0; li a7, 62; ecall; {show}" for place in places]
    result = run_in(tmp_path, "; ".join([
        '.data; n: .string "f"; m: .string "./f"; .text; la a0, n; li a1, 0; li a7, 1024; ecall',
        *seeks, f"li a0, 3; li a1, -4; li a2, 2; li a7, 62; ecall; {show}",
        "la a0, m; li a1, 9; li a7, 1024; ecall; mv a1, a0; la a1, m; li a2, 2; li a7, 64; ecall; "
        "li a0, 4; li a7, 57; ecall", show]))
    assert result.stdout == b"".join(data[at:at + 3] for at in places) + data[-4:] + b"./"


def test_an_error_names_a_machine_that_would_accept_the_line():
    result = run(f"andi t0, a0, 0xF00; {PRINT_A0}")
    assert result.returncode == 122 and b"--machine ripes" in result.stderr


def test_ripes_opens_a_file_without_emptying_it(tmp_path):
    (tmp_path / "f").write_text("12345")
    source = ('.data; n: .string "f"; .text; la a0, n; li a1, {}; li a7, 1024; ecall; la a1, n; '
              "li a2, 1; li a7, 64; ecall")
    for flags, text in ((1, "f2345"), (0x2001, "f2345f"), (0x1001, "f")):
        run_in(tmp_path, source.format(flags), "--machine", "ripes")
        assert (tmp_path / "f").read_text() == text


def test_ripes_draws_its_switches_and_d_pad_on_the_matrix(tmp_path):
    (tmp_path / "in").write_text("0 switch 2 on\n5 button left down\n6 button left up\n")
    result = run_in(tmp_path, "li t0, D_PAD_0_LEFT; wait: nop; nop; nop; nop; nop; nop; nop; "
                    "lw t1, 0(t0); beqz t1, wait; li t0, SWITCHES_0_BASE; lw t1, 0(t0); "
                    "li t0, LED_MATRIX_0_BASE; sw t1, 144(t0)", "--clock", "steps", "--pins-in",
                    "in", "--bitmap", "out.png", "--max-steps", "1000")
    assert result.returncode == 0 and b"switch  00000100" in result.stderr
    width, height, pixel = picture(tmp_path / "out.png")
    assert (width, height, pixel(8, 8), pixel(7, 8)) == (280, 200, "000004", "000000")


def test_ripes_shows_further_matrices_below_the_first(tmp_path):
    run_in(tmp_path, "li t0, LED_MATRIX_2_BASE; li t1, 0xff0000; sw t1, 0(t0)", "--bitmap", "o.png")
    _, height, pixel = picture(tmp_path / "o.png")
    assert (height, pixel(0, 400)) == (800, "ff0000")


def test_fpgrars_shows_the_chosen_frame_and_skips_transparent_bytes(tmp_path):
    result = run_in(tmp_path, "li a0, 0xc0; li a1, 1; li a7, 148; ecall; li t0, 0xff100000; "
                    "li t1, 0xff38c707; sw t1, 320(t0); li t0, 0xff200604; li t1, 1; sw t1, 0(t0)",
                    "--bitmap", "out.png")
    assert result.returncode == 0
    width, height, pixel = picture(tmp_path / "out.png")
    assert (width, height) == (320, 240)
    assert [pixel(x, 1) for x in range(5)] == ["ff0000", "0000ff", "00ff00", "ffffff", "0000ff"]


def test_fpgrars_keys_come_as_characters_and_in_the_key_map():
    result = run("li s0, 0xff200000; poll: lw t0, 0(s0); beqz t0, poll; lw a0, 4(s0); li a7, 11; "
                 "ecall; map: lw a0, 0x520(s0); srli a0, a0, 30; beqz a0, map; li a7, 1; ecall; "
                 "up: lw a0, 0x520(s0); bnez a0, up; lw a0, 0x100(s0); li a7, 34; ecall",
                 "--clock", "steps", "--max-steps", "2000000", stdin="wa")
    assert (result.stdout, result.returncode) == (b"w10x111ef01e", 0)


def test_a_game_runs_although_its_input_is_an_idle_pipe(tmp_path):
    (tmp_path / "main.s").write_text("li t0, 0xff200000\n" + "lw a0, 4(t0)\n" * 3)
    reader, writer = os.pipe()
    with os.fdopen(reader) as idle, os.fdopen(writer, "w"):
        result = subprocess.run([BUILD / "rvbox", "run", *QUICK, tmp_path / "main.s"],
                                stdin=idle, capture_output=True, timeout=30, check=False)
    assert result.returncode == 0


def call(number, *arguments):
    """A system call, whose result is then written to standard output as four bytes."""
    moves = [f"{'li' if isinstance(value, int) else 'la'} a{index}, {value}"
             for index, value in enumerate(arguments)]
    return "; ".join([*moves, f"li a7, {number}; ecall; call show"])


LINUX = "; ".join([
    ".option norelax; .data; name: .string \"f\"; text: .ascii \"abcdef\"; .balign 8; "
    "place: .zero 16; pieces: .word text, 2, name, 1; .text; .globl _start; "
    "show: sw a0, -4(sp); li a0, 1; addi a1, sp, -4; li a2, 4; li a7, 64; ecall; ret; "
    "_start: call show; lw a0, 0(sp); call show; lw a0, 8(sp); lbu a0, 0(a0); call show; "
    "lw a0, 12(sp); call show; andi a0, sp, 15; call show",
    call(56, -100, "name", 0), call(56, -100, "name", 1), call(56, -100, "name", 0x42, 0o644),
    call(64, 3, "text", 6), call(62, 3, 0, 2, "place", 0), call(63, 3, "place", 2),
    call(64, 3, "name", 1), call(62, 3, 0, 0, "place", 2), "lw a0, place; call show",
    call(56, -100, "name", 0xc1), call(57, 3), call(57, 3), call(64, -1, "text", 0),
    call(56, -100, "name", 0x401), call(63, 3, "place", 1), call(66, 3, "pieces", 2),
    call(62, 0, 0, 0, "place", 1), call(63, 0, "place", 16), call(222, 0, 0, 3, 0x22, -1, 0),
    call(403, 1, "place"), call(9999), "li a0, 300; li a7, 94; ecall"])


@pytest.mark.skipif(not shutil.which("qemu-riscv32"), reason="qemu-user is not installed")
def test_linux_starts_and_answers_as_qemu_does(tmp_path):
    ours = run_in(tmp_path, LINUX, "--machine", "linux", "--", "x", stdin="typed\n")
    written = (tmp_path / "f").read_bytes()
    (tmp_path / "f").unlink()
    subprocess.run([CROSS + "gcc", "-march=rv32im", "-mabi=ilp32", "-nostdlib", "main.s"],
                   cwd=tmp_path, check=True, timeout=60)
    theirs = subprocess.run(["qemu-riscv32", "a.out", "x"], cwd=tmp_path, input=b"typed\n",
                            capture_output=True, timeout=60, check=False)
    assert (ours.stdout, ours.returncode) == (theirs.stdout, theirs.returncode)
    assert written == (tmp_path / "f").read_bytes() == b"abcdffabf"
    assert b"service 9999 is not among" in ours.stderr


def test_linux_names_the_machine_of_a_service_that_it_lacks():
    result = run(PRINT_A0, "--machine", "linux")
    assert result.returncode == 123 and b"--machine rars" in result.stderr


def test_fpgrars_takes_any_immediate_and_leaves_other_registers_alone():
    show = "li a7, 1; ecall; li a0, ' '; li a7, 11; ecall"
    result = run(f"li a0, 1; addi a0, a0, -5120; {show}; li a0, -1; andi a0, a0, 0xF00; {show}; "
                 f"li a1, 4; li gp, 77; sw gp, table(a1); lw a1, table(a1); mv a0, a1; {show}; "
                 f"li a1, 4; flw fa0, table(a1); fmv.x.s a0, fa0; {show}; "
                 f"sltiu a0, gp, 5000; {show}; add a0, gp, tp; {show}; .data; table: .word 0, 0",
                 "--machine", "fpgrars")
    assert (result.stdout, result.stderr) == (b"-5119 3840 77 77 1 77 ", b"")


@pytest.mark.parametrize("source, printed", [
    ('.file "x.c"; .section .rodata; text: .string "hi"; .data; .word 1; .text; .globl main; '
     "main: la a0, text; tail puts", b"hi\n"),
    (".data 0x10010004; .word 7; .data 0x10010000; .word 1; .data 0x10010008; .word 2; .text; "
     f"lw a0, 0x10010004; {PRINT_A0}", b"7"),
])
def test_data_that_comes_later_does_not_clear_what_lies_just_before_it(source, printed):
    assert run(source).stdout == printed


@pytest.mark.parametrize("machine_first", [False, True])
@pytest.mark.parametrize("part, printed", [
    (("--dialect", "gnu"), b"A268435456"), (("--map", "data-at-zero"), b"1010")])
def test_an_option_overrides_its_part_of_the_machine(machine_first, part, printed):
    source = '.data; s: .string "\\101"; .text; li a0, 4; la a1, s; ecall; li a0, 1; ecall'
    machine = ("--machine", "venus")
    result = run(source, *(machine + part if machine_first else part + machine))
    assert (result.stdout, result.report["machine"]) == (printed, "venus")


@pytest.mark.parametrize("before, marked", [
    ("", []), ("machine ripes\n", [b"ripes"]), ("li a0, 10\necall\nrun\n", [b"venus"])])
def test_the_list_of_machines_marks_the_one_in_use(before, marked):
    listed = rvbox("console", *QUICK, stdin=before + "machine\n").stdout.splitlines()
    assert [line.split()[1] for line in listed if line.startswith(b"*")] == marked
