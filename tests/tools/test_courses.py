"""What courses plug rvbox into: Gradescope, GitHub Classroom, lcov and VS Code."""

import base64
import json
import os
import re
import shutil
import subprocess

import pexpect

from harness import BUILD, ROOT, TIME_LIMIT, rvbox
from test_grading import grade, write

EXAMPLE = ROOT / "examples" / "assignment"
PATH = f"{BUILD}:{os.environ['PATH']}"
COUNT = "li a7, 5\necall\nbeqz a0, end\nloop: addi a0 a0 -1\nbnez a0, loop\nj end\nnop\nend: nop\n"


def test_the_gradescope_example(tmp_path):
    shutil.copytree(EXAMPLE / "cases", tmp_path / "source" / "cases")
    write(tmp_path, {"results/stdout": "", "submission/scratch.s": "not assembly",
                     "submission/gcd.s": (EXAMPLE / "submissions" / "faulty.s").read_text()})
    subprocess.run([EXAMPLE / "gradescope" / "run_autograder"], cwd=tmp_path, env={"PATH": PATH},
                   timeout=TIME_LIMIT, check=True)
    results = json.loads((tmp_path / "results" / "results.json").read_text())
    assert results["output"] == "2 of 5 cases passed without scratch.s"
    assert results["score"] == sum(test["score"] for test in results["tests"]) == 2
    assert results["tests"][0] == {
        "name": "function", "name_format": "text", "score": 0, "max_score": 2, "status": "failed",
        "output": "wrong\ngcd did not restore s1\n", "output_format": "text",
        "visibility": "visible"}
    assert rvbox("test", EXAMPLE, "--gradescope", tmp_path / "r.json").returncode == 125


def test_a_hidden_case_shows_only_its_verdict(tmp_path):
    write(tmp_path, {"defaults": "hidden: on", "a.in": "31337", "a.out": "271828",
                     "b.case": 'hidden: off\nstdin: "5"\nstdout: "6"',
                     "p.s": "li a7, 5\necall\nli a7, 1\necall"})
    reports = ["--json", "j", "--junit", "x", "--csv", "c", "--gradescope", "g"]
    printed = rvbox("test", ".", "p.s", *reports, cwd=tmp_path).stdout.decode()
    assert "case a: wrong\n  case b: wrong\n    | stdout differs" in printed
    for text in [printed] + [(tmp_path / name).read_text() for name in reports[1::2]]:
        assert "31337" not in text and "271828" not in text
    assert b"271828" in rvbox("test", ".", "p.s", "--show-hidden", cwd=tmp_path).stdout


def counts_in(path):
    return {int(line): int(runs) for line, runs in re.findall(r"DA:(\d+),(\d+)", path.read_text())}


def test_coverage(tmp_path):
    write(tmp_path, {"p.s": COUNT, "a.case": 'stdin: "3"\nexit: 0',
                     "b.case": 'stdin: "0"\nexit: 0'})
    assert rvbox("run", "p.s", "--coverage", "run.info", stdin="3", cwd=tmp_path).returncode == 0
    assert counts_in(tmp_path / "run.info") == {1: 1, 2: 1, 3: 1, 4: 3, 5: 3, 6: 1, 7: 0, 8: 1}
    assert rvbox("test", ".", "p.s", "--coverage", "all.info", cwd=tmp_path).returncode == 0
    assert counts_in(tmp_path / "all.info") == {1: 2, 2: 2, 3: 2, 4: 3, 5: 3, 6: 1, 7: 0, 8: 2}
    assert f"SF:{tmp_path}/p.s\n" in (tmp_path / "all.info").read_text()
    summary = subprocess.run(["lcov", "--summary", tmp_path / "all.info"], stdout=subprocess.PIPE,
                             stderr=subprocess.STDOUT, check=True).stdout
    assert b"(7 of 8 lines)" in summary


def repository(folder):
    shutil.copytree(EXAMPLE / "cases", folder / "cases")
    shutil.copytree(EXAMPLE / "submissions" / "in-two-files", folder, dirs_exist_ok=True)
    write(folder, {".git/HEAD": "", "scratch.s": ".globl gcd\ngcd: ret"})


def test_a_stray_file_is_not_a_second_student(tmp_path):
    repository(tmp_path)
    assert rvbox("test", ".", cwd=tmp_path).stdout.startswith(b"PASS 5/5  . without scratch.s\n1 ")
    shutil.rmtree(tmp_path / ".git")
    assert list(grade(tmp_path, {}, ".", "--source", "main.s", "--source", "gcd.s")) == ["."]


def test_a_folder_that_was_zipped_whole(tmp_path):
    right = (EXAMPLE / "submissions/correct.s").read_text()
    shutil.copytree(EXAMPLE / "cases", tmp_path / "cases")
    files = {"class/zipped/hw1/src/p.s": right, "class/zipped/__MACOSX/x": "",
             "class/two/a/p.s": right, "class/two/b/p.s": right}
    (tmp_path / "class/linked").mkdir(parents=True)
    (tmp_path / "class/linked/hw1").symlink_to("../zipped/hw1")

    def passing(*options):
        results = grade(tmp_path, files, "cases", "class", *options)
        return [name for name, cases in results.items() if cases["small"]["verdict"] == "pass"]
    assert passing() == passing("--source", "src/p.s") == ["zipped"]


def test_the_action(tmp_path):
    repository(tmp_path)
    inputs = dict(re.findall(r"  (\w+):\n    description.*\n    default: \"?([^\"\n]*)",
                             (ROOT / "action.yml").read_text()))
    given = {name.upper(): value for name, value in inputs.items()}
    subprocess.run([ROOT / "tools" / "action.py"], cwd=tmp_path, timeout=TIME_LIMIT, check=True,
                   env={**given, "PATH": PATH, "RUNNER_TEMP": str(tmp_path), "GITHUB_OUTPUT": "o"})
    result = json.loads(base64.b64decode((tmp_path / "o").read_text().removeprefix("result=")))
    assert result["status"] == "pass"
    assert result["max_score"] == sum(test["score"] for test in result["tests"]) == 6


def test_a_class_shows_progress():
    printed = pexpect.run(f"{BUILD}/rvbox test {EXAMPLE} --jobs 1", timeout=TIME_LIMIT)
    assert re.findall(rb"graded (\d) of 3", printed) == [b"0", b"1", b"2"]


def test_vs_codes_tasks_and_launch_commands(tmp_path):
    def read(name):
        text = (ROOT / "examples" / "vscode" / name).read_text()
        for variable, value in (("fileDirname", tmp_path), ("fileBasenameNoExtension", "a b"),
                                ("file", tmp_path / "a b.s")):
            text = text.replace("${%s}" % variable, str(value))
        return json.loads(text)

    assemble, run = read("tasks.json")["tasks"]
    for task, source, column in ((assemble, "nop\n adi", "2"), (run, "nop\nlw a0, 0(zero)", None)):
        (tmp_path / "a b.s").write_text(source)
        first = rvbox(*task["args"]).stderr.decode().splitlines()[0]
        found = re.match(task["problemMatcher"]["pattern"]["regexp"], first)
        assert found.groups()[:4] == (str(tmp_path / "a b.s"), "2", column, "error")

    assert rvbox(*assemble["args"]).returncode == 0
    launch = read("launch.json")["configurations"][0]
    gdb = pexpect.spawn(launch["miDebuggerPath"], ["-nx", "--interpreter=mi"], timeout=TIME_LIMIT,
                        env={**os.environ, "PATH": PATH})
    for command in [each["text"] for each in launch["customLaunchSetupCommands"]] + [
            f'-break-insert "{tmp_path}/a b.s:2"', "-" + launch["launchCompleteCommand"]]:
        gdb.sendline(command)
        gdb.expect(r"\^(done|connected|running)")
    gdb.expect(r'reason="breakpoint-hit".*line="2"')
    gdb.close(force=True)
