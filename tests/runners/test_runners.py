"""The corpus runners tell a match from each kind of mismatch."""

import hashlib
import json
import subprocess
import sys

from harness import ROOT


def test_the_corpus_runner_reports_what_differs(tmp_path):
    checkout = tmp_path / "owner" / "repo"
    checkout.mkdir(parents=True)
    (checkout / "é cho.s").write_text("li a7, 5\necall\nli a7, 1\necall\nli a7, 93\necall\n")
    (tmp_path / "stdin.txt").write_text("7\n")
    rows = [f"owner/repo\té cho.s\t{status}\t{count}\t{hashlib.sha256(text).hexdigest()}\n"
            for status, count, text in ((7, 5, b"7"), (0, 5, b"7"), (7, 6, b"7"), (7, 5, b"8"))]
    listing = tmp_path / "list.tsv"
    listing.write_text("repo\tpath\texit\tinstructions\tstdout_sha256\n" + "".join(rows))
    result = subprocess.run([sys.executable, ROOT / "tests/runners/corpus.py", listing, tmp_path],
                            capture_output=True, text=True, timeout=120, check=False)
    assert result.returncode == 1
    for words in ("(recorded: 0)", "5 instructions, not 6", "other output", "1 of 4 passed"):
        assert words in result.stdout


def test_the_projects_runner_reports_what_differs(tmp_path):
    checkout = tmp_path / "owner" / "repo"
    checkout.mkdir(parents=True)
    (checkout / "prints.s").write_text("li a1, 7\nli a0, 1\necall\nli a0, 10\necall\n")
    (checkout / "blank.s").write_text("li t0, 0xff000000\nsb zero, 0(t0)\n")
    (checkout / "draws.s").write_text("li t0, 0xff000000\nli t1, 7\nsb t1, 400(t0)\n")
    (checkout / "faults.s").write_text("lw t0, -4(zero)\n")
    common = {"repo": "owner/repo", "cwd": ".", "args": [], "stdin": "", "exit": 0}
    prints = {**common, "machine": "venus", "files": ["prints.s"],
              "stdout_sha256": hashlib.sha256(b"7").hexdigest()}
    rows = [prints, {**prints, "exit": 1}, {**prints, "stdout_sha256": ""},
            {**prints, "files_sha256": {"out.bin": ""}},
            *({**common, "machine": "fpgrars", "files": [name], "draws": True}
              for name in ("draws.s", "blank.s", "faults.s"))]
    listing = tmp_path / "list.jsonl"
    listing.write_text("".join(json.dumps(row) + "\n" for row in rows))
    result = subprocess.run([sys.executable, ROOT / "tests/runners/projects.py", listing, tmp_path,
                             "--board", "native"],
                            capture_output=True, text=True, timeout=120, check=False)
    assert result.returncode == 1
    for words in ("(recorded: 1)", "other output", "out.bin is missing", "blank.s: its display",
                  "faults.s: exit status 123", "2 of 7 passed"):
        assert words in result.stdout
