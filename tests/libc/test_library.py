"""The C library that assembled programs are linked with, against the host's glibc."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness import CROSS, ROOT, rvbox

HERE = Path(__file__).parent
SOFT, SINGLE, DOUBLE = ("-march=rv32im -mabi=ilp32", "-march=rv32imf -mabi=ilp32f",
                        "-march=rv32imfd -mabi=ilp32d")


def compile_to_assembly(folder, source, options=SOFT):
    output = folder / (Path(source).stem + ".s")
    subprocess.run([CROSS + "gcc", "--specs=picolibc.specs", "-w", "-S", *options.split(), source,
                    "-o", output], cwd=folder, check=True)
    return output


def run_c(folder, text, *options, build=SOFT, stdin=b""):
    (folder / "a.c").write_text("#include <stdio.h>\n#include <stdlib.h>\n" + text)
    return rvbox("run", *options, compile_to_assembly(folder, "a.c", build), stdin=stdin,
                 cwd=folder)


@pytest.fixture(scope="module")
def on_host(tmp_path_factory):
    folder, results = tmp_path_factory.mktemp("host"), {}
    for name in ("numbers.c", "hosted.c"):
        subprocess.run(["cc", "-w", HERE / name, "-lm"], cwd=folder, check=True)
        results[name] = subprocess.run(["./a.out"], cwd=folder, capture_output=True, check=False)
    return results


@pytest.mark.parametrize("name, build, run", [
    ("numbers.c", f"-O2 {SOFT} -D__PICOLIBC_ERRNO_FUNCTION=__errno_location", ""),
    ("hosted.c", f"-O0 {SOFT}", "--machine rars"),
    ("hosted.c", f"-O2 {SINGLE} -fstack-protector-all", "--machine linux"),
    ("hosted.c", f"-Os {DOUBLE} -msave-restore", ""),
    ("hosted.c", "-O2 -march=rv32imfd -mabi=ilp32", ""),
    ("hosted.c", "-O2 -march=rv32imfd -mabi=ilp32f", "--board pico2"),
])
def test_a_program_prints_what_it_prints_with_glibc(tmp_path, on_host, name, build, run):
    program = compile_to_assembly(tmp_path, HERE / name, build)
    result = rvbox("run", *run.split(), program, cwd=tmp_path)
    assert result.stdout.splitlines() == on_host[name].stdout.splitlines(), result.stderr
    assert result.returncode == on_host[name].returncode


def test_on_linux_it_makes_the_calls_that_qemu_user_expects(tmp_path, on_host):
    program = compile_to_assembly(tmp_path, HERE / "hosted.c", f"-O1 {DOUBLE}")
    assert rvbox("asm", "--machine", "linux", program, "-o", tmp_path / "a.elf").returncode == 0
    (tmp_path / "a.elf").chmod(0o755)
    result = subprocess.run(["qemu-riscv32", "a.elf"], cwd=tmp_path, capture_output=True,
                            check=False)
    assert (result.stdout, result.returncode) == (on_host["hosted.c"].stdout, 3)


def test_cpp_objects_are_constructed_and_destroyed(tmp_path):
    result = rvbox("run", compile_to_assembly(tmp_path, HERE / "shapes.cc", f"-O1 {SOFT}"))
    assert result.stdout == b"square 2\nsquare 3\nsquare 4\ngone\ngone\ngone\n", result.stderr
    assert result.returncode == 9 + 16 + 16


def test_cpp_exceptions_are_refused_by_name(tmp_path):
    (tmp_path / "a.cc").write_text("int main() { throw 1; }")
    result = rvbox("run", compile_to_assembly(tmp_path, "a.cc"))
    assert result.returncode == 122 and b"C++ exceptions are not supported" in result.stderr


def test_glibcs_ctype_tables_have_its_bits(tmp_path):
    text = """
        const unsigned short **__ctype_b_loc(void);
        const int **__ctype_toupper_loc(void), **__ctype_tolower_loc(void);
        int main(void) {
            for (int c = -1; c < 256; c++)
                printf("%x %d %d\\n", (*__ctype_b_loc())[c], (*__ctype_toupper_loc())[c],
                       (*__ctype_tolower_loc())[c]);
        }"""
    result = run_c(tmp_path, text)
    subprocess.run(["cc", "a.c"], cwd=tmp_path, check=True)
    assert result.stdout == subprocess.check_output(["./a.out"], cwd=tmp_path)


@pytest.mark.parametrize("body, words", [
    ('printf("%2$d %1$d", 1, 2);', b"unknown conversion"),
    ("char *volatile p = malloc(4); free(p); free(p);", b"already freed"),
    ('char a[4], *volatile p = a; sprintf(p, "%8d", 1);', b"stack smashing"),
    ('char a[4], *volatile p = "four"; __builtin___strcpy_chk(a, p, 4);', b"buffer overflow"),
])
def test_misuse_aborts_with_a_message(tmp_path, body, words):
    result = run_c(tmp_path, f"int main(void) {{ {body} }}", build=f"{SOFT} -fstack-protector-all")
    assert result.returncode == 134 and words in result.stderr


def test_sysy_output_needs_no_option(tmp_path):
    (tmp_path / "a.s").write_text("""
        .globl main
        main: mv s0, ra; call getint; call putint; li a0, 10; call putch
              la a0, values; call getarray; la a1, values; call putarray
              li a0, 0; jr s0
        .data
        values: .space 16""")
    result = rvbox("run", tmp_path / "a.s", stdin="-12\n3 7 8\n9\n")
    assert (result.stdout, result.returncode) == (b"-12\n3: 7 8 9\n", 0), result.stderr


@pytest.mark.parametrize("push", [0, 4])
def test_hand_written_calls_work_however_sp_is_aligned(tmp_path, push):
    (tmp_path / "a.s").write_text(f"""
        addi sp, sp, -{push}
        fld fa0, two, t0; call log2; fsd fa0, two, t0
        la a0, format; lw a2, two; lw a3, two + 4; li a4, 7; li a6, 8; li a7, 0; call printf
        .data
        two: .double 2
        format: .string "%.1f %d %lld"
        """)
    result = rvbox("run", "--libc", tmp_path / "a.s")
    assert (result.stdout, result.returncode) == (b"1.0 7 8", 0), result.stderr


def test_only_what_is_called_is_linked(tmp_path):
    (tmp_path / "a.s").write_text("call strlen")
    listing = rvbox("asm", "--libc", "--format", "kmd", tmp_path / "a.s").stdout.decode()
    assert re.findall(r"(?m)^: (\w+)", listing) == ["strlen"]


def test_the_small_board_runs_its_share_and_names_what_it_lacks(tmp_path):
    result = run_c(tmp_path, """int main(void) {
        int *count = malloc(sizeof *count);
        double price;
        scanf("%d %lf", count, &price);
        printf("%5d %.2f", *count, *count * price);
    }""", "--board", "hifive1", build=f"-Os {SOFT}", stdin="3 1.25\n")
    assert result.stdout == b"    3 3.75", result.stderr
    result = run_c(tmp_path, 'int main(void) { fopen("a", "r"); }', "--board", "hifive1")
    assert result.returncode == 122 and b"only part of the C library" in result.stderr


def test_the_tables_are_empty_without_a_cross_compiler(tmp_path):
    for folder in ("sdk", "mk"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    subprocess.run(["make", "-sf", "mk/libc.mk", "CROSS=absent-", f"PYTHON={sys.executable}",
                    "build/libc/full.inc"], cwd=tmp_path, check=True)
    subprocess.run(["cc", "-Werror", "-fsyntax-only", "-include", ROOT / "apps/asm/libc/archive.h",
                    "-xc", "build/libc/full.inc"], cwd=tmp_path, check=True)
    assert "archive_export_count = 0;" in (tmp_path / "build/libc/full.inc").read_text()


FILE_CHANGES = """
    #include <errno.h>
    #define SHOW(call) (errno = 0, call, printf("%d ", errno))
    int main(void) {
        FILE *file = fopen("new", "w");
        fputs("text", file);
        fclose(file);
        SHOW(rename("new", "old")); SHOW(rename("old", "./old")); SHOW(remove("new"));
        SHOW(rename("new", "old")); SHOW(remove("spare"));
        SHOW(remove("../outside")); SHOW(rename("old", "../outside"));
        SHOW(rename("../outside", "here")); SHOW(remove("up/outside")); SHOW(remove("link"));
        SHOW(rename("old", "link")); SHOW(remove("a.s")); SHOW(rename("old", "a.s"));
        SHOW(rename("a.s", "b.s")); SHOW(remove("folder")); SHOW(rename("folder/..", "x"));
        SHOW(rename("script", "folder/script"));
    }"""


def test_a_program_may_remove_or_rename_only_what_it_could_overwrite(tmp_path):
    work = tmp_path / "work"
    (work / "folder").mkdir(parents=True)
    for path in (tmp_path / "outside", work / "old", work / "spare", work / "script"):
        path.write_text("before")
    (work / "script").chmod(0o755)
    (work / "up").symlink_to("..")
    (work / "link").symlink_to("old")
    result = run_c(work, FILE_CHANGES)
    assert result.stdout == b"0 0 2 2 0 " + b"13 " * 11 + b"0 ", result.stderr
    assert b"may not remove or rename ../outside" in result.stderr
    assert {path.name for path in work.iterdir()} == {"a.c", "a.s", "folder", "link", "old", "up"}
    assert ((tmp_path / "outside").read_text(), (work / "old").read_text()) == ("before", "text")
    assert (work / "folder/script").stat().st_mode & 0o777 == 0o644


def test_a_graded_program_renames_and_removes_within_its_own_folder(tmp_path):
    (tmp_path / "kept").write_text("")
    (tmp_path / "a.c").write_text(f"""#include <stdio.h>
    int main(void) {{
        fclose(fopen("a", "w"));
        printf("%d", rename("a", "b")); printf("%d", !fopen("a", "r"));
        printf("%d", remove("b")); printf("%d", !fopen("b", "r"));
        printf(" %d", remove("{tmp_path}/kept"));
    }}""")
    compile_to_assembly(tmp_path, "a.c")
    (tmp_path / "cases").mkdir()
    (tmp_path / "cases/a.case").write_text('stdout: "0101 -1"\n')
    result = rvbox("test", "--board", "native", "cases", "a.s", cwd=tmp_path)
    assert result.returncode == 0 and (tmp_path / "kept").exists(), result.stdout


@pytest.mark.parametrize("size", [8, 5000])
def test_check_finds_a_use_after_free_however_long_ago(tmp_path, size):
    result = run_c(tmp_path, f"""int main(void) {{
        char *stale = malloc({size});
        free(stale);
        for (int i = 0; i < 200; i++) free(malloc({size}));
        for (int i = 0; i < 200; i++) *(char *)malloc({size}) = 1;
        return *stale = 0;
    }}""", "--check", "--board", "native")
    assert result.returncode == 123 and re.search(rb"error:[^\n]*free", result.stderr)


def test_check_lets_the_heap_be_reused_once_it_is_large(tmp_path):
    result = run_c(tmp_path, """int main(void) {
        for (int i = 0; i < 1000; i++) { char *block = malloc(16 << 20); *block = 1; free(block); }
    }""", "--check", "--board", "native")
    assert result.returncode == 0, result.stderr
