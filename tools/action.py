#!/usr/bin/python3
"""The grading step of action.yml: runs `rvbox test`, and hands its marks to GitHub Classroom."""

import base64
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

RVBOX = Path(__file__).resolve().parent.parent / "build" / "rvbox"


def classroom_result(submission: dict[str, Any]) -> str:
    """The form that classroom-resources/autograding-grading-reporter reads."""
    tests = [{"name": case["name"], "status": "pass" if case["verdict"] == "pass" else "fail",
              "score": case["points"], "message": case["verdict"], "test_code": "",
              "filename": "", "line_no": 0, "duration": round(case["elapsed_us"] / 1000)}
             for case in submission["cases"]]
    status = "pass" if submission["passed"] == len(tests) else "fail"
    result = {"version": 1, "status": status, "max_score": submission["max_points"], "tests": tests}
    return base64.b64encode(json.dumps(result).encode()).decode()


def main() -> int:
    given = os.environ
    graded = [given["CLASS"]] if given["CLASS"] else ["--project", given["SUBMISSION"]]
    report = Path(given["RUNNER_TEMP"], "rvbox.json")
    report.unlink(missing_ok=True)
    status = subprocess.call([str(RVBOX), "test", given["CASES"], *graded,
                              *shlex.split(given["OPTIONS"]), "--json", str(report)])
    if report.exists() and not given["CLASS"]:
        submission = json.loads(report.read_text(encoding="utf-8"))["submissions"][0]
        with open(given["GITHUB_OUTPUT"], "a", encoding="utf-8") as outputs:
            print(f"result={classroom_result(submission)}", file=outputs)
    return status


if __name__ == "__main__":
    sys.exit(main())
