"""Runs each *.test.mjs of this folder, which drive the built page in headless Chromium.

One alone: node --test --test-name-pattern=breakpoint tests/web/debugging.test.mjs
"""

import re
import subprocess
from pathlib import Path

import pytest

from harness import BUILD

SUITES = sorted(Path(__file__).parent.glob("*.test.mjs"))


@pytest.mark.parametrize("suite", SUITES, ids=lambda path: path.name.split(".")[0])
def test_in_chromium(suite):
    result = subprocess.run(["node", "--test", "--test-reporter=tap", suite], capture_output=True,
                            text=True, timeout=900, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    assert re.search(r"(?m)^# pass [1-9]", result.stdout)


def test_the_page_is_one_small_file():
    page = (BUILD / "web" / "rvbox.html").read_text()
    assert len(page.encode()) < 4_000_000
    assert "default-src 'none'" in page
    assert not re.search(r"<(script|link|img)[^>]* (src|href)=\"(?!data:)", page)
