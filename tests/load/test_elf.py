"""ELF executables from the GNU toolchain, and the kit in sdk/ that builds them."""

import struct
import subprocess

import pytest

from harness import CROSS, ROOT, rvbox
from linking import link

REPORT = ROOT / "tests" / "data" / "elf" / "report.c"
NUMBERS = "5 -3\n 12 0\n99\n"

# Uses initialised data, zeroed data, constants, the stack and the heap; prints "ok" and exits 42.


def results(result, folder):
    files = {path.name: path.read_bytes() for path in folder.glob("*.txt")}
    return result.stdout, result.stderr, result.returncode, files


@pytest.fixture(scope="module")
def on_host(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host")
    subprocess.run(["cc", REPORT, "-lm", "-o", "report"], cwd=folder, check=True)
    return results(subprocess.run(["./report", "one", "t w o"], input=NUMBERS.encode(), cwd=folder,
                                  capture_output=True, check=False), folder)


@pytest.mark.parametrize("build, run", [
    ("", ""),
    ("-O0", "--engine interpret"),
    ("-Os -march=rv32imafdc -mabi=ilp32d", "--timing sifive7"),
    ("", "--board pico2"),
])
def test_a_c_program_does_what_it_does_on_the_host(tmp_path, on_host, build, run):
    subprocess.run([ROOT / "sdk" / "rvbox-cc", *build.split(), REPORT, "-o", "report.elf"],
                   cwd=tmp_path, check=True)
    result = rvbox("run", *run.split(), "report.elf", "--", "one", "t w o", stdin=NUMBERS,
                   cwd=tmp_path)
    result.stderr = result.stderr.split(b"sifive7:")[0].rstrip()
    assert results(result, tmp_path) == on_host


def compile_c(folder, source):
    (folder / "a.c").write_text(source)
    subprocess.run([ROOT / "sdk" / "rvbox-cc", "-Werror", "a.c", "-o", "a.elf"], cwd=folder,
                   check=True)
    return folder / "a.elf"


def test_c_has_processes_and_reads_the_time_only_when_asked(tmp_path):
    program = compile_c(tmp_path, """
        #include <errno.h>
        #include <sched.h>
        #include <sys/wait.h>
        #include <time.h>
        #include <unistd.h>
        int main(int count, char **arguments) {
            int status;
            if (count != 2)
                return count == 3 ? *arguments[2] : *(volatile int *)4;
            clock_t began = clock();
            if (fork() == 0 && execv("none", 0) < 0 && errno == ENOENT)
                execv("a.elf", (char *[]){"name", "one", "(", 0});
            sched_yield();
            wait(&status);
            sleep(2);
            return WEXITSTATUS(status) + (clock() - began) / CLOCKS_PER_SEC;
        }""")
    assert rvbox("run", "--clock", "steps", program, "--", "x", cwd=tmp_path).returncode == 42
    assert b"undone:" in rvbox("console", program, stdin="run\nback\n").stdout


@pytest.mark.parametrize("options", [
    "",
    "-s -mno-relax",
    "-Wl,-N",
    "-march=rv32im -Wl,-Ttext=0x80000000",
    "-Wl,-Ttext=0",
    "-Wl,-Ttext=0x7ff00000",
    "-Wl,-Ttext=0x20000000,-Tdata=0x1000",
    "-Wl,-Ttext=0x400000,-Tdata=0x10010000",
])
def test_it_runs_wherever_it_was_linked(tmp_path, options):
    result = rvbox("run", link(tmp_path, *options.split()))
    assert (result.stdout, result.returncode) == (b"ok", 42), result.stderr


def test_picolibcs_own_start_up_finds_its_data_in_rom(tmp_path):
    (tmp_path / "a.c").write_text(
        'volatile int value = 42; int main(void) { register int a0 __asm__("a0") = value;'
        '__asm__ volatile("li a7, 93; ecall" :: "r"(a0)); }')
    subprocess.run([CROSS + "gcc", "-march=rv32imac", "-mabi=ilp32", "--specs=picolibc.specs",
                    "a.c"], cwd=tmp_path, check=True)
    assert rvbox("run", tmp_path / "a.out").returncode == 42


def test_returning_from_main_exits(tmp_path):
    program = link(tmp_path, "-Wl,-emain", source=".globl main\nmain: li a0, 7\nret\n")
    assert rvbox("run", program).returncode == 7


def test_the_smallest_board_runs_one(tmp_path):
    result = rvbox("run", "--board", "hifive1", link(tmp_path))
    assert (result.stdout, result.returncode) == (b"ok", 42), result.stderr


def test_the_debugger_knows_its_symbols(tmp_path):
    result = rvbox("console", link(tmp_path), stdin="break finish\nrun\nprint a0 + *forty\n")
    assert b"finish" in result.stdout and b"= 80 " in result.stdout, result.stdout


def patched(original, offset, layout, value):
    copy = bytearray(original)
    struct.pack_into(layout, copy, offset, value)
    return bytes(copy)


def test_each_wrong_or_damaged_file_is_explained(tmp_path):
    good = link(tmp_path).read_bytes()
    text, data = [offset for offset in range(52, 52 + 3 * 32, 32) if good[offset] == 1]
    text_address, = struct.unpack_from("<I", good, text + 8)
    cases = [
        (link(tmp_path, "-c").read_bytes(), "an object file"),
        (link(tmp_path, "-march=rv64imac", "-mabi=lp64").read_bytes(), "for RV64"),
        (patched(good, 18, "<H", 62), "another processor"),
        (patched(good, 5, "B", 2), "not little-endian"),
        (patched(good, 16, "<H", 3), "-static -no-pie"),
        (patched(good, data, "<I", 2), "shared libraries"),
        (patched(good, 42, "<H", 31), "header is damaged"),
        (patched(good, 24, "<I", 0x5000), "entry point"),
        (patched(good, data + 8, "<I", text_address), "overlap"),
        (patched(good, data + 8, "<I", 0xfffeff00), "reaches the devices"),
        (patched(good, data + 20, "<I", 1), "sizes disagree"),
        (patched(good, data + 4, "<I", 0xffffffff), "cut short"),
        (good[:20], "cut short"),
        (good[:-1], "cut short"),
    ]
    for number, (contents, _) in enumerate(cases):
        (tmp_path / f"{number}.elf").write_bytes(contents)
    result = rvbox("console", cwd=tmp_path,
                   stdin="".join(f"load {number}.elf\n" for number in range(len(cases))))
    answers = result.stdout.decode().split(".elf: error: ")[1:]
    assert len(answers) == len(cases), result.stdout
    for answer, (_, words) in zip(answers, cases):
        assert words in answer
    assert rvbox("run", "0.elf", cwd=tmp_path).returncode == 122


def test_constructors_run_or_the_file_is_refused(tmp_path):
    program = compile_c(tmp_path, """
        #include <stdio.h>
        static int value;
        __attribute__((constructor)) static void first(void) { value = 42; }
        __attribute__((destructor)) static void last(void) { printf("%d", value); }
        int main(void) { return value; }""")
    result = rvbox("run", program)
    assert (result.stdout, result.returncode) == (b"42", 42)
    source = '.globl main\nmain: li a0, 0\nret\n.section .init_array, "aw"\n.word main\n'
    result = rvbox("run", link(tmp_path, "-Wl,-emain", source=source))
    assert result.returncode == 122 and b"its constructors" in result.stderr


BARE_METAL = """
    .globl _start, message
_start:
    la t0, message; lbu s0, 0(t0)   # nothing is at the run address until it is copied
    la t1, stored; lw t2, 0(t1); sw t2, 0(t0)
    li t1, 0x10000000
1:  lbu t2, 0(t0); beqz t2, 2f; add t2, t2, s0; sb t2, 0(t1); addi t0, t0, 1; j 1b
2:  li t0, 0x100000; li t1, 0x73333; sw t1, 0(t0); j .
    .data
message: .asciz "ok\\n"
"""
ROM_SCRIPT = """SECTIONS {
    .text 0x80000000 : { *(.text) }
    .data 0x80400000 : AT(0x80200000) { *(.data) }
    stored = LOADADDR(.data);
}"""


@pytest.mark.parametrize("options", ["-Trom.ld", "-Wl,-Ttext=0x80000000,--defsym=stored=message"])
def test_a_bare_metal_file_is_loaded_as_qemu_loads_it(tmp_path, options):
    (tmp_path / "rom.ld").write_text(ROM_SCRIPT)
    program = link(tmp_path, options, "-mno-relax", source=BARE_METAL)
    ours = rvbox("run", "--machine", "virt", program)
    theirs = subprocess.run(["qemu-system-riscv32", "-M", "virt", "-bios", "none", "-nographic",
                             "-device", f"loader,file={program},cpu-num=0"], capture_output=True,
                            stdin=subprocess.DEVNULL, timeout=60, check=False)
    assert (ours.stdout, ours.returncode) == (theirs.stdout, 7), ours.stderr
    assert len(ours.stdout) == 3


def test_a_bare_metal_machine_names_an_address_that_it_lacks(tmp_path):
    result = rvbox("run", "--machine", "virt", link(tmp_path))
    assert result.returncode == 122 and b"uses 0x00010000, where the virt" in result.stderr
