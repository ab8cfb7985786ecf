"""rvbox test: verdicts, the case format, isolation, and reports."""

import csv
import json
import os
import signal
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness import BUILD, ROOT, TIME_LIMIT, as_bytes, rvbox

DOUBLE = "li a7, 5\necall\nslli a0, a0, 1\nli a7, 1\necall\n"
SPIN = "loop: addi t0, t0, 1\nj loop\n"
FUNCTIONS = """
        .data
total:  .word 0
table:  .half 1, -2
        .text
sum:    li   t0, 0               # (array, count): also stores the sum, and clears the first word
        mv   t2, a0
1:      lw   t1, 0(a0)
        add  t0, t0, t1
        addi a0, a0, 4
        addi a1, a1, -1
        bnez a1, 1b
        sw   zero, 0(t2)
        sw   t0, total, t1
        mv   a0, t0
        ret
shout:  lbu  t0, 0(a0)
        addi t0, t0, -32
        sb   t0, 0(a0)
        addi a0, a0, 1
        ret
halve:  li   t0, 2
        fcvt.s.w ft0, t0
        fdiv.s fa0, fa0, ft0
        ret
fetch:  lw   a0, total
        ret
careless:
        li   s3, 0
        fmv.w.x fs1, zero
        sw   ra, 0(sp)
        addi sp, sp, -4
        ret
trusting:
        mv   a0, t3
        ret
stale:  addi sp, sp, -16
        sw   ra, 12(sp)
        li   t4, 1
        call fetch
        mv   a0, t4
        lw   ra, 12(sp)
        addi sp, sp, 16
        ret
quits:  li   a7, 10
        ecall
falls:  nop
"""


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))


def grade(folder, files, *arguments):
    """The results, as {submission: {case: result}}."""
    write(folder, files)
    result = rvbox("test", "--json", "-", *(arguments or ["."]), cwd=folder)
    assert result.returncode in (0, 1), result.stderr
    return {submission["name"]: {case["name"]: case for case in submission["cases"]}
            for submission in json.loads(result.stdout)["submissions"]}


def judge(folder, source, cases, files=None):
    """Checks rows of (text of a .case file, verdict, part of the details) on one program."""
    results = grade(folder, {"p.s": source, **(files or {}),
                             **{f"{i}.case": case[0] for i, case in enumerate(cases)}})["p.s"]
    for index, (text, verdict, details) in enumerate(cases):
        result = results[str(index)]
        assert result["verdict"] == verdict and details in result["details"], (text, result)


def opening(path, mode):
    """A program that prints 1 if it can open the file, and 0 if not."""
    return (f'.data\np: .string "{path}"\n.text\nla a0, p\nli a1, {mode}\nli a7, 1024\necall\n'
            "sgtz a0, a0\nli a7, 1\necall\n")


def test_the_example_assignment():
    result = rvbox("test", ROOT / "examples" / "assignment")
    marks = [line for line in result.stdout.decode().splitlines() if line[0] != " "]
    assert marks == ["PASS 5/5  correct.s", "FAIL 2/5  faulty.s", "PASS 5/5  in-two-files",
                     "2 of 3 programs passed, and 12 of 15 cases"]
    assert result.returncode == 1 and b"gcd did not restore s1" in result.stdout


def test_verdicts_for_a_broken_class(tmp_path):
    programs = {
        "good.s": (DOUBLE, "pass"),
        "sleeps.s": ("li a0, 4000\nli a7, 32\necall\n" + DOUBLE, "pass"),
        "oversleeps.s": ("li a0, 1000000000\nli a7, 32\necall\n" + DOUBLE, "time_limit"),
        "dozes.s": ("li a0, 10\nli a7, 32\nloop: ecall\nj loop", "time_limit"),
        "waits.s": ("li a7, 8\nli a1, 9\nloop: mv a0, gp\necall\nj loop", "time_limit"),
        "polls.s": ("li t0, 0xffff0000\nloop: lw t1, 0(t0)\nlw t1, 4(t0)\nj loop", "time_limit"),
        "wrong.s": (DOUBLE.replace("a0, 1", "a0, 2"), "wrong"),
        "exits.s": (DOUBLE + "li a0, 1\nli a7, 93\necall", "wrong"),
        "empty.s": ("", None),
        "typo.s": ("adi a0, a0, 1", "assembly_error"),
        "crashes.s": (DOUBLE + "sw a0, 0(zero)", "fault"),
        "greedy.s": (DOUBLE + DOUBLE, "fault"),
        "spins.s": (DOUBLE + SPIN, "step_limit"),
        "floods.s": ("li a7, 1\nloop: ecall\nj loop", "output_limit"),
    }
    files = {f"submissions/{name}": source for name, (source, _) in programs.items()}
    results = grade(tmp_path, {**files, "cases/a.in": "4\n", "cases/a.out": "8\n",
                               "cases/b.in": "-1", "cases/b.out": "-2", "submissions/x.txt": ""})
    assert results.keys() == programs.keys()
    for name, (_, verdict) in programs.items():
        for result in results[name].values():
            assert result["verdict"] == verdict if verdict else result["verdict"] != "pass", name


def test_calling_functions(tmp_path):
    judge(tmp_path, FUNCTIONS, [
        ("call: sum [1, 2, -7] 3\na0: -4\nmemory total: -4\nmemory arg1: [0, 2, -7]", "pass", ""),
        ("call: sum [1, 2], 2\na0: 4", "wrong", "a0 is 3 (0x00000003), expected 4"),
        ("call: sum [1, 2], 2\nmemory arg1: [0, 3]", "wrong", "- [0, 3]\n+ [0, 2]"),
        ('call: shout "a#b"\nmemory arg1: "A#b"\na0: arg1+1\nmemory a0: "#b"', "pass", ""),
        ('call: shout "abc"\nmemory arg1: "Ab"', "wrong", '+ "Abc"'),
        ("call: shout space[2]\nmemory arg1: byte[224, 0]", "pass", ""),
        ("call: halve 0.2f\nfa0: 0.1", "pass", ""),
        ("call: halve 1.0f\nfa0: 0.51 +- 0.02", "pass", ""),
        ("call: halve 1.0f\nfa0: 0.51", "wrong", "fa0 is 0.5"),
        ("call: fetch\na0: 0\nmemory table: half[1, -2]", "pass", ""),
        ("call: fetch\nset total: 'x'\nA0: 0x78 # comment", "pass", ""),
        ("call: fetch\nmemory 8: 0", "wrong", "no memory at 8"),
        ("call: fetch\nmemory nowhere: 0", "wrong", "nowhere"),
        ("call: absent\na0: 0", "assembly_error", "absent"),
        ("call: careless\nexit: 0", "wrong", "did not restore sp, fs1, s3\ncareless wrote to its"),
        ("call: careless\nexit: 0\nconvention: off", "pass", ""),
        ("call: trusting\na0: 0", "wrong", "0xbad0"),
        ("call: trusting\nset t3: 9\na0: 9", "pass", ""),
        ("call: trusting\nset t3: 0\nset fs1: 2.5\na0: 0\nfs1: 2.5", "pass", ""),
        ("call: stale\na0: 1", "pass", ""),
        ("call: stale\na0: 1\ncheck: on", "fault", "t4 is a temporary"),
        ("call: sum [5] 1\na0: 5\ncheck: on", "pass", ""),
        ("call: quits\nexit: 0", "wrong", "did not return"),
        ("call: falls\nexit: 0", "wrong", "did not return"),
        ("call: sum [1 2] 2\ntiming: five-stage\nmax-cycles: 100", "pass", ""),
        ("call: sum [1 2] 2\ntiming: five-stage\nmax-cycles: 10", "wrong", "the budget is 10"),
        ("call: sum [1 2] 2\nmax-steps: 5\nstatus: step_limit", "pass", ""),
    ])


def test_a_file_that_a_folder_includes_is_assembled_once(tmp_path):
    library = ".globl show\nshow: li a7, 1\necall\nret\n"
    program = "li a0, 8\ncall show\nj .\n"
    results = grade(tmp_path, {
        "a.out": "8", "ann/lib.s": library, "ann/prog.s": program + '.INCLUDE "./lib.s"\r\n',
        "ben/lib.s": library, "ben/main.s": program + '# .include "lib.s"\n// .include "lib.s"'})
    assert [cases["a"]["verdict"] for cases in results.values()] == ["pass", "pass"]


def test_comparing_output(tmp_path):
    source = '.data\ns: .string "one\\ntwo \\nthree"\n.text\nla a0, s\nli a7, 4\necall\n'
    judge(tmp_path, source, [
        ("stdout: saved.txt", "pass", ""),
        ('stdout: "one\\rtwo \\rthree\\r"', "pass", ""),
        ('\ufeffstdout: "one\\ntwo \\nthree"\r\ncompare: exact\r\n', "pass", ""),
        ('stdout: "one\\ntwo \\nthree\\n"\ncompare: exact', "wrong", "+ three<no line end>"),
        ('stdout: "one two three"\ncompare: words', "pass", ""),
        ('stdout: "one\\ntwo\\nthree"', "wrong",
         "line 2 (- expected, + actual)\n  one\n- two\n+ two <line end>\n  three\n"),
        ('stdout: ""', "wrong", "+ one"),
        ('stderr: "x"', "wrong", "stderr differs"),
        ("exit: 3", "wrong", "exit status is 0, expected 3"),
        ("status: fault", "wrong", "expected fault"),
    ], {"saved.txt": "\ufeffone\r\ntwo \r\nthree\r\n"})


def test_arguments_files_and_drivers(tmp_path):
    copy = """
        .include "macros.s"
        .globl copy
copy:   lw a0, 0(a1)
        li a1, 0
        service(1024)
        addi a1, sp, -64
        li a2, 60
        service(63)
        mv a2, a0
        la a0, name
        li a1, 1
        service(1024)
        addi a1, sp, -64
        service(64)
        ret
        .data
name:   .string "copy.txt"
"""
    judge(tmp_path, copy, [
        ('args: in\nfile in: "text"\nwrites copy.txt: "text"', "pass", ""),
        ('args: in\nfile in: "text"\nwrites copy.txt: "\ufefftext"', "pass", ""),
        ('args: in\nfile in: "text"\nwrites copy.txt: "other"', "wrong", "copy.txt differs"),
        ('args: in\nfile in: "text"\nwrites absent: ""', "wrong", "absent was not written"),
    ], {"defaults": "with: driver.s\nfile macros.s: macros.s", "driver.s": "call copy\nj .",
        "macros.s": ".macro service(%n)\nli a7, %n\necall\n.end_macro\n"})


@pytest.mark.parametrize("options", [[], ["--allow", "/"]])
def test_no_submission_reaches_another_or_the_expected_results(tmp_path, options):
    targets = ["a.out", "../a.out", f"{tmp_path}/a.out", f"{tmp_path}/good.s",
               f"{tmp_path}/team/main.s"]
    files = {f"open{i}-{mode}.s": opening(path, mode)
             for i, path in enumerate(targets) for mode in (0, 1) if (i, mode) != (0, 1)}
    files |= {"good.s": "li a0, 0\nli a7, 1\necall", "team/main.s": '.include "../good.s"',
              "copies.s": '.include "good.s"', "peeks.s": '.include "a.out"', "a.out": "0",
              "linked/notes": "", "b.out": "0"}
    (tmp_path / "link.s").symlink_to("good.s")
    write(tmp_path, files)
    (tmp_path / "linked" / "main.s").symlink_to("../good.s")
    results = grade(tmp_path, {}, *options, ".")
    refused = {"team", "copies.s", "peeks.s", "link.s", "linked"}
    assert refused < results.keys()
    for name, cases in results.items():
        assert cases["a"]["verdict"] == ("assembly_error" if name in refused else "pass"), name
    assert all((tmp_path / name).read_text() == text for name, text in files.items())


def test_nothing_is_left_for_the_next_run(tmp_path):
    look_then_leave = (opening("note", 0) + "lw a0, -400(sp)\necall\nlw a0, 0(gp)\necall\n"
                       "sw sp, -400(sp)\nsw sp, 0(gp)\nla a0, p\nli a1, 1\nli a7, 1024\necall\n")
    results = grade(tmp_path, {"a.out": "000", "b.out": "000", "1.s": look_then_leave,
                               "2.s": look_then_leave}, "--jobs", "1", ".")
    verdicts = [case["verdict"] for cases in results.values() for case in cases.values()]
    assert verdicts == 4 * ["pass"]


def test_names_and_output_stay_text_in_reports(tmp_path):
    names = ['=cmd|"x",y.s', "<a>&\n\x1b.s", os.fsdecode(b"@\xff\xef\xbf\xbe.s")]
    source = '.data\ns: .byte 27, 60, 38, 255, 93, 93, 62, 1, 0\n.text\nla a0, s\nli a7, 4\necall'
    write(tmp_path, {"+1.out": "x", **{name: source for name in names}})
    result = rvbox("test", ".", "--junit", "r.xml", "--csv", "r.csv", "--json", "r.json",
                   cwd=tmp_path)
    assert result.returncode == 1 and "\x1b" not in result.stdout.decode()

    suites = ElementTree.parse(tmp_path / "r.xml").getroot()
    assert [suite.get("name") for suite in suites] == [
        r"<a>&\n\x1b.s", names[0], r"@\xff\xef\xbf\xbe.s"]
    assert r"+ \x1b<&" in suites.find("testsuite/testcase/failure").text
    with open(tmp_path / "r.csv", newline="", encoding="utf-8") as file:
        rows = list(csv.reader(file))
    assert rows[0][-1] == "'+1" and rows[2] == ["'" + names[0], "0", "1", "0", "1", "wrong"]
    assert json.loads((tmp_path / "r.json").read_text())["submissions"][0]["name"] == names[1]


@pytest.mark.parametrize("case, cause", [
    ("colour: red", "x.case:1: unknown key"), ("\r\n\r\nexit 0", "x.case:3: expected KEY: VALUE"),
    ("a0: 5000000000", "32 bits"), ('stdout: "open', "closing quote"), ("stdout: gone", "No such"),
    ("stdin: \"1\"", "expects nothing"), ("max-cycles: 5", "timing"), ("a0: [1]", "integer"),
    ("memory x: byte[256]", "does not fit"), ("exit: 0".encode("utf-16"), "UTF-16"),
    ("exit: 0\ntiming: nonesuch", "refuses an option"), ('file ../x: ""', "folder"),
])
def test_a_mistake_in_a_case_grades_nobody(tmp_path, case, cause):
    write(tmp_path, {"x.case": case, "p.s": "nop"})
    result = rvbox("test", tmp_path)
    assert (result.returncode, result.stdout) == (125, b"") and cause in result.stderr.decode()


@pytest.mark.parametrize("file, arguments, cause", [
    ("y.case.txt", [], "y.case.txt would be ignored"), ("Y.OUT", [], "would be ignored"),
    ("defaults.txt", [], "would be ignored"), ("q.s", ["--csv", "q.s"], "not be overwritten"),
    ("q.s", ["--csv", "gone/marks.csv"], "cannot write gone/marks.csv"),
    ("lab2/cases/x.out", ["lab2"], "one assignment at a time"),
])
def test_a_slip_of_the_teacher_grades_nobody(tmp_path, file, arguments, cause):
    write(tmp_path, {"x.case": "exit: 0", "p.s": "nop", "lab2/submissions/p.s": "", file: "nop"})
    result = rvbox("test", ".", *arguments, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (125, b"") and cause in result.stderr.decode()
    assert (tmp_path / file).read_text() == "nop"


def test_a_file_that_is_not_graded_is_named(tmp_path):
    write(tmp_path, {"x.case": "stdout: x.out.txt", "x.out.txt": "", "p.s": "nop", "q.s.txt": "",
                     "marks.csv": "", "__MACOSX/._p.s": ""})
    result = rvbox("test", ".", "--csv", "marks.csv", cwd=tmp_path)
    assert result.returncode == 0 and b"1 of 1 programs" in result.stdout
    assert result.stderr == b"rvbox: skipping ./q.s.txt, which is not a .s or .asm file\n"


def test_a_dead_emulator_is_restarted(tmp_path):
    write(tmp_path, {"a.case": "exit: 0\nclock: real", "1.s": "nop", "3.s": "nop",
                     "2.s": "li a0, 700\nli a7, 32\necall"})
    with subprocess.Popen([BUILD / "rvbox", "test", "--jobs", "1", tmp_path],
                          stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"PASS 1/1  1.s\n"
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        os.kill(int(children.read_text()), signal.SIGKILL)
        assert b"3 of 3 programs passed" in process.communicate(timeout=TIME_LIMIT)[0]


def test_any_exit_status_still_needs_a_clean_return(tmp_path):
    judge(tmp_path, FUNCTIONS + "ret\nfails: li a0, 7\nli a7, 93\necall", [
        ("call: quits\nexit: any", "wrong", "did not return"),
        ("call: fails\nexit: any", "wrong", "did not return"),
        ("call: careless\nexit: any", "wrong", "did not restore"),
        ("call: fails\nexit: 7", "pass", ""),
    ])


def test_a_case_overrides_each_line_of_the_defaults(tmp_path):
    judge(tmp_path, '.include "n.s"\nli a1, N', [
        ("", "pass", ""), ('x11: 2\nfile n.s: ".eqv N 2"', "pass", ""),
    ], {"defaults": 'a1: 1\nfile n.s: ".eqv N 1"'})


@pytest.mark.parametrize("files, cause", [
    ({"x.case": "exit: 1\nEXIT: 0"}, "x.case:2: EXIT is repeated"),
    ({"x.case": "a0: 1\nx10: 2"}, "repeated"), ({"defaults": "max-steps: 1\n" * 2}, "repeated"),
    ({"x.case": "exit: 0\nset v+4: 1\nset v + 4: 2"}, "repeated"),
    ({"x.case": 'stdout: "1"', "x.out": "2"}, "x.out would be ignored"),
])
def test_nothing_in_a_case_silently_wins(tmp_path, files, cause):
    write(tmp_path, {"x.case": "exit: 0", "p.s": "nop", **files})
    result = rvbox("test", tmp_path)
    assert (result.returncode, result.stdout) == (125, b"") and cause in result.stderr.decode()


def test_hidden_names_are_graded(tmp_path):
    results = grade(tmp_path, {".x.case": "exit: 0", "a.s": "nop", ".b.s": "nop", "._a.s": "\0",
                               ".git/HEAD": "", ".c/main.s": "nop", ".DS_Store": ""})
    assert {name: list(cases) for name, cases in results.items()} == {
        "a.s": [".x"], ".b.s": [".x"], ".c": [".x"]}


def test_a_killed_grader_leaves_nothing_behind(tmp_path):
    write(tmp_path, {"class/a.case": 'exit: 0\nfile f: "x"\nmax-steps: 0', "class/1.s": "nop",
                     "class/2.s": SPIN})
    (tmp_path / "tmp").mkdir()
    with subprocess.Popen([BUILD / "rvbox", "test", "--jobs", "1", tmp_path / "class"],
                          env={**os.environ, "TMPDIR": str(tmp_path / "tmp")},
                          stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"PASS 1/1  1.s\n"
        process.terminate()
    assert not list((tmp_path / "tmp").iterdir())


def test_time_in_which_the_emulator_is_not_running_does_not_count(tmp_path):
    """Stopping the emulator stands in for a machine that is too busy to run it."""
    write(tmp_path, {"a.case": "exit: 0\nmax-steps: 0\ntimeout: 1", "1.s": "nop", "3.s": SPIN,
                     "2.s": "li t0, 100000000\nloop: addi t0, t0, -1\nbnez t0, loop"})
    with subprocess.Popen([BUILD / "rvbox", "test", "--jobs", "1", tmp_path],
                          stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"PASS 1/1  1.s\n"
        emulator = int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text())
        time.sleep(0.03)
        os.kill(emulator, signal.SIGSTOP)
        time.sleep(1.2)
        os.kill(emulator, signal.SIGCONT)
        printed = process.communicate(timeout=TIME_LIMIT)[0]
    assert b"PASS 1/1  2.s\nFAIL 0/1  3.s\n  case a: time_limit" in printed


@pytest.mark.parametrize("driver", ["", "main:", ".globl main\nmain:"])
def test_the_teachers_driver_always_starts(tmp_path, driver):
    right, cheat = ".globl f\nf: li a0, 7\nret\n", ".globl f\nf: ret\n"
    own = "li a0, {}\nli a7, 1\necall\nli a7, 10\necall\n"
    results = grade(tmp_path, {
        "a.case": 'with: d.s\nstdout: "7"',
        "d.s": driver + "\ncall f\nli a7, 1\necall\nli a7, 10\necall\n",
        "1.s": right + "_start: " + own.format(0), "3.s": cheat + "_start: " + own.format(7),
        "2.s": right + ".globl main\nmain: " + own.format(0),
        "4.s": cheat + ".globl main\nmain: " + own.format(7)})
    assert [cases["a"]["verdict"] for cases in results.values()] == 2 * ["pass"] + 2 * ["wrong"]


def test_a_teachers_library_leaves_the_start_to_the_submission(tmp_path):
    judge(tmp_path, ".globl main\nmain: li a0, 7\ncall show\nli a7, 10\necall",
          [('with: lib.s\nstdout: "7"', "pass", "")],
          {"lib.s": ".globl show\nshow: li a7, 1\necall\nret\n"})
