"""rvbox gdbserver and rvbox gdb, driven by the real GDB, and the DWARF in our ELF files."""

import contextlib
import os
import random
import re
import subprocess

import pexpect
import pytest

from cable import Cable
from harness import BUILD, CROSS, TIME_LIMIT, rvbox

SOURCE = """        .data
total:  .word 0
table:  .word 1, 2, 3, 4
text:   .string "fact = "
        .text
main:   li   a7, 5
        ecall
        jal  fact
after:  sw   a0, total, t0
        mv   s0, a0
        la   a0, text
        li   a7, 4
        ecall
        lw   a0, total
        li   a7, 1
        ecall
        fcvt.d.w fa0, s0
        lw   a0, 0(zero)
fact:   addi sp, sp, -8
        sw   ra, 4(sp)
        sw   s0, 0(sp)
        mv   s0, a0
        li   a0, 1
        blez s0, base
again:  addi a0, s0, -1
        call fact
        mul  a0, a0, s0
base:   lw   ra, 4(sp)
        lw   s0, 0(sp)
        addi sp, sp, 8
        ret
"""
# Each command, and a pattern for what GDB must say to it.
TOUR = [
    ("break base", r"file f.s, line 28"), ("continue", r"Breakpoint 1, fact \(\) at f.s:28"),
    ("backtrace", r"#3 .* fact \(\) at f.s:26\n#4 .* main \(\) at f.s:8\n$"),
    ("up 2", ""), ("print/d $s0", "= 2"), ("frame 0", ""), ("delete", ""),
    ("finish", "27\t +mul"), ("reverse-stepi", "31\t +ret"), ("stepi", "27\t"),
    ("watch total", "Hardware"), ("continue", r"New value = 6\n.*f.s:10"),
    ("reverse-continue", r"Old value = 6\nNew value = 0\n.*f.s:9"), ("delete", ""),
    ("next", "10\t"), ("print table", "{1, 2, 3, 4}"), ("print text", '"fact = "'),
    ("set var total = 42", ""), ("set $a0 = 9", ""), ("rwatch total", ""),
    ("continue", r"fact = [^$]*Value = 42\n.*f.s:15"), ("delete", ""),
    ("continue", r"42\nf.s:18: error: [^$]*SIGSEGV"), ("print $fa0.double", "= 9"),
    ("set $fa1.double = 1.5", ""), ("monitor print fa1", "1.5"),
    ("set $fcsr = 1", ""), ("info registers fflags", "NX:1"), ("x/x 0", "Cannot access"),
    ("break after", ""), ("run", "Breakpoint . *, main"), ("print $a0", "= 6"),
    ("reverse-continue", "No more reverse-execution history|end of recorded history"),
    ("delete", ""),
    ("next 3", "9\tafter"), ("print ((int (*)(int))fact)(5)", "= 120"),
    ("continue", "SIGSEGV"), ("continue", "terminated with signal"),
]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "f.s").write_text(SOURCE)
    (tmp_path / "input").write_text("3\n")
    return tmp_path


def run_gdb(folder, target, commands, *words):
    """What GDB says to each command."""
    script = [word for command in commands for word in ("-ex", "echo @@", "-ex", command)]
    result = subprocess.run(["gdb-multiarch", "-nx", "-batch", "-ex", "set confirm off", *words,
                             "-ex", f"target extended-remote {target}", *script], cwd=folder,
                            input="", stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                            text=True, timeout=4 * TIME_LIMIT, check=False)
    return result.stdout.split("@@")[1:]


def take_tour(folder, options):
    target = f"| {BUILD}/rvbox gdbserver f.s --input input {options}"
    answers = run_gdb(folder, target, [command for command, _ in TOUR])
    for (command, pattern), answer in zip(TOUR, answers, strict=True):
        assert re.search(pattern, answer), (command, answer)


def test_every_feature_on_virt(folder):
    take_tour(folder, "")


def test_every_feature_over_a_port_to_the_pico2(folder):
    with Cable("pico2") as cable:
        take_tour(folder, f"--port {cable.port}")


def test_listening_with_our_own_elf_file_and_the_servers_streams(folder):
    (folder / "f.s").write_text(SOURCE.replace("lw   a0, 0(zero)", "li a7, 93\necall"))
    assert rvbox("asm", "f.s", "-o", "f.elf", cwd=folder).returncode == 0
    with subprocess.Popen([BUILD / "rvbox", "gdbserver", "f.s", "--listen", "0"], cwd=folder,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          text=True) as server:
        server.stdin.write("4\n")
        server.stdin.flush()
        address = re.fullmatch(r"listening on (127.0.0.1:\d+)\n", server.stderr.readline())[1]
        answers = run_gdb(folder, address, ["list fact", "continue"], "f.elf")
        assert server.communicate(timeout=TIME_LIMIT)[0] == "fact = 24" and server.returncode == 0
    assert "addi sp, sp, -8" in answers[0] and "exited with code 030" in answers[1]


@pytest.mark.parametrize("port", [False, True])
def test_rvbox_gdb_at_a_terminal(folder, port):
    (folder / "f.s").write_text("li a7, 5\necall\nli a7, 1\necall\nl: addi t0, t0, 1\nj l\n")
    (folder / "tmp").mkdir()
    with Cable("pico2") if port else contextlib.nullcontext() as cable:
        options = ["--port", cable.port] if port else []
        gdb = pexpect.spawn(str(BUILD / "rvbox"), ["gdb", "f.s", *options], cwd=folder,
                            timeout=TIME_LIMIT,
                            env={**os.environ, "TMPDIR": str(folder / "tmp"), "TERM": "dumb"})
        gdb.expect(r"1\s+li a7, 5")
        gdb.sendline("continue")
        gdb.expect("Continuing")
        gdb.sendline("00077")
        gdb.expect(r"00077\s+77")
        gdb.sendintr()
        gdb.expect("SIGINT")
        gdb.sendline("set confirm off")
        gdb.sendline("quit")
        gdb.expect(pexpect.EOF)
        assert gdb.wait() == 0 and not list((folder / "tmp").iterdir())


def test_an_assembly_error_starts_no_gdb(folder):
    (folder / "f.s").write_text("adi\n")
    assert rvbox("gdb", "f.s", cwd=folder).returncode == 122


def packet(payload):
    return b"$%s#%02x" % (payload, sum(payload) % 256)


def test_bad_packets_get_an_error_and_the_server_goes_on(folder):
    bad = [b"m", b"mzz,4", b"m0,4", b"m1,", b"m100000000,4", b"M10010000,4:00", b"M10010000,1:0g",
           b"X10010000,2:a", b"p", b"p9999", b"P5=01", b"P0=01000000", b"G00", b"Z0,zz,4", b"Z2",
           b"Z2,10010000,fffffff", b"z0", b"czz", b"C", b"qRcmd,7", b"vRunx", b"m" * 20000,
           b"qXfer:features:read:other.xml:0,10", b"qXfer:features:read:target.xml:"]
    noise = bytes(random.Random(1).choices(b"$#}+abc\x03\0", k=500))
    result = rvbox("gdbserver", "--board", "native", "f.s", cwd=folder, stdin=b"".join(
        map(packet, bad)) + b"$g#00" + packet(b"nonesuch") + noise + packet(b"p20"))
    assert result.stdout.startswith((b"+" + packet(b"E01")) * len(bad) + b"-+" + packet(b""))
    assert result.stdout.endswith(packet(b"00004000")) and result.returncode == 0


def test_binutils_read_our_line_table(folder):
    (folder / "lib.s").write_text("\n\nnop\n")
    assert rvbox("asm", "f.s", "lib.s", "-o", "f.elf", cwd=folder).returncode == 0
    places = rvbox("asm", "f.s", "lib.s", "--format", "map", cwd=folder).stdout.decode()
    addresses, lines = zip(*re.findall(r"(0x\w+)  (\S+:\d+)", places))
    found = subprocess.run([CROSS + "addr2line", "-s", "-e", "f.elf", *addresses], cwd=folder,
                           capture_output=True, text=True, check=True)
    assert tuple(found.stdout.split()) == lines and lines[-1] == "lib.s:3"
    assert not subprocess.run([CROSS + "readelf", "-w", "f.elf"], cwd=folder, capture_output=True,
                              check=True).stderr
