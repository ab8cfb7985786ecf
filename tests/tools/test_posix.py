"""The host command with tools/os/posix.c, as it is built for systems other than Linux."""

import os
import select
import subprocess

import pytest

import harness
import test_grading
import test_host
from harness import BUILD, ROOT, TIME_LIMIT
from test_host import tree  # noqa: F401


@pytest.fixture(autouse=True)
def posix_form(tmp_path_factory, monkeypatch):
    """Points the other files' tests at build/rvbox-posix."""
    folder = tmp_path_factory.mktemp("posix")
    (folder / "rvbox").symlink_to(BUILD / "rvbox-posix")
    for module in (harness, test_host, test_grading):
        monkeypatch.setattr(module, "BUILD", folder)
    return folder


def test_files_are_confined(tree):  # noqa: F811
    test_host.test_files_are_confined(tree)
    test_host.test_includes_are_confined(tree)


def test_a_class_is_graded(tmp_path):
    test_grading.test_the_example_assignment()
    test_grading.test_no_submission_reaches_another_or_the_expected_results(tmp_path, [])
    test_grading.judge(tmp_path / "spin", test_grading.SPIN, [
        ("max-steps: 0\ntimeout: 0.1\nexit: 0", "time_limit", "100 ms")])


def test_it_finds_its_files_through_the_path(posix_form):
    result = subprocess.run(["rvbox", "run", "--board", "native", ROOT / "examples" / "hello.s"],
                            env={"PATH": f"/nowhere:{posix_form}"}, capture_output=True,
                            timeout=TIME_LIMIT, check=True)
    assert b"Hello" in result.stdout


def test_the_emulator_is_never_left_behind(tmp_path):
    with test_host.start(tmp_path, test_host.ASK) as process:
        emulator = os.pidfd_open(test_host.emulator_of(process))
        process.kill()
        assert select.select([emulator], [], [], TIME_LIMIT)[0]
        os.close(emulator)
