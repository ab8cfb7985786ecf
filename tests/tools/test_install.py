"""make install and make dist, and rvbox flash against a mock drive and a mock OpenOCD."""

import os
import re
import shutil
import subprocess

import pytest

from harness import BOARDS, BUILD, CASES, ROOT, TIME_LIMIT, image, rvbox


def output_of(*command, **options):
    return subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True,
                          timeout=5 * TIME_LIMIT, check=True, **options).stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """The package, unpacked where nothing expects it."""
    folder = tmp_path_factory.mktemp("some where, else")
    output_of("make", "-o", "all", "-o", "web", "dist", cwd=ROOT)
    package = max(BUILD.glob("rvbox-*.tar.gz"), key=os.path.getmtime)
    output_of("tar", "-xzf", package, "--strip-components=1", cwd=folder)
    return folder


@pytest.mark.parametrize("board", BOARDS + ("native",))
def test_the_package_runs_anywhere(prefix, board, tmp_path):
    (tmp_path / "link").symlink_to(prefix / "bin" / "rvbox")
    shutil.copy(CASES / "course-compiler.s", tmp_path)
    printed = output_of("./link", "run", "--board", board, "course-compiler.s", cwd=tmp_path)
    assert printed == (CASES / "course-compiler.out").read_text()


def test_the_debian_package(prefix, tmp_path):
    package = max(BUILD.glob("rvbox_*.deb"), key=os.path.getmtime)
    output_of("dpkg-deb", "--extract", package, tmp_path)
    for tree in (prefix, tmp_path / "usr"):
        assert (tree / "share/rvbox/rvbox.html").stat().st_size > 100000
        assert "5 of 5 cases" in output_of(tree / "bin/rvbox", "test", ".", "submissions/correct.s",
                                           cwd=tree / "share/doc/rvbox/examples/assignment")
    depends = output_of("dpkg-deb", "--field", package, "Depends")
    libraries = re.findall(r"NEEDED +(lib[a-z]+)", output_of("objdump", "-p", prefix / "bin/rvbox"))
    assert all(name in depends for name in set(libraries) - {"libm"}) and "qemu" in depends


def test_manual_and_completion(prefix):
    assert r"\-\-max\-steps N" in (prefix / "share/man/man1/rvbox.1").read_text()

    def complete(*words):
        script = ('. share/bash-completion/completions/rvbox; COMP_WORDS=(bin/rvbox "$@"); '
                  'COMP_CWORD=$#; _rvbox rvbox "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; '
                  'echo "${COMPREPLY[@]}"')
        return output_of("bash", "-c", script, "bash", *words, cwd=prefix).split()

    assert complete("r") == ["run", "rars"]
    assert complete("run", "--max-s") == ["--max-steps"]
    assert complete("asm", "--format", "i") == ["ihex"]
    assert complete("run", "") == []


def test_install_and_uninstall(tmp_path):
    place = (f"DESTDIR={tmp_path}", "PREFIX=/opt/lab")
    output_of("make", "-o", "all", "-o", "web", "install", *place, cwd=ROOT)
    assert "addi" in output_of(tmp_path / "opt/lab/bin/rvbox", "explain", "0x00100513", cwd="/")
    output_of("make", "uninstall", *place, cwd=ROOT)
    assert [path for path in tmp_path.rglob("*") if not path.is_dir()] == []


def test_flash_copies_a_uf2_file_only_to_a_boot_drive(tmp_path):
    refused = rvbox("flash", "--board", "pico2", "--drive", tmp_path)
    assert refused.returncode == 125 and not list(tmp_path.iterdir())
    (tmp_path / "INFO_UF2.TXT").write_text("UF2 Bootloader v1.0\nBoard-ID: RP2350\n")
    assert rvbox("flash", "--board", "pico2", "--drive", tmp_path).returncode == 0
    assert (tmp_path / "rvbox.uf2").read_bytes() == image("pico2").read_bytes()


def test_flash_through_openocd(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert b"install OpenOCD" in rvbox("flash", "--board", "hifive1").stderr
    assert b"nothing to flash" in rvbox("flash", "--board", "virt").stderr

    mock = tmp_path / "openocd"
    mock.write_text('#!/bin/sh\ntest -f "$2" && echo "$@"\nexit $MOCK_STATUS\n')
    mock.chmod(0o755)
    monkeypatch.setenv("MOCK_STATUS", "0")
    assert rvbox("flash", "--board", "hifive1").stdout == (
        b"-f boot/hifive1/openocd.cfg -c program build/hifive1/rvbox.elf verify reset exit\n")
    monkeypatch.setenv("MOCK_STATUS", "1")
    failed = rvbox("flash", "--board", "pico2", "--openocd")
    assert failed.returncode == 125 and b"probe" in failed.stderr
