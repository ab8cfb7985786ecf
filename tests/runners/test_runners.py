"""The corpus runner tells a match from each kind of mismatch."""

import hashlib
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
