"""The serial prompt, through the UART of each real image."""

import re
import subprocess
import time

import pytest

from harness import CASES, PROMPT, Terminal, image

COMPILER = (CASES / "course-compiler.s").read_text()
COMPILER_OUTPUT = (CASES / "course-compiler.out").read_text()
SUMMARY = re.compile(rb"(exited with -?\d+|stopped) after \d+ instructions? in [\d.]+ ms\r\n")
PRINT_7 = "li a0, 7\nli a7, 1\necall\n"
ENDLESS = "li s0, 77\nspin: addi t0, t0, 1\nj spin\n"


def paste_and_run(terminal, source, line_end="\n"):
    """A plain paste, as from a terminal that knows nothing of rvbox."""
    terminal.send((source + "run\n").replace("\n", line_end))
    return terminal.expect(SUMMARY) + terminal.expect(PROMPT)


def interrupt(terminal):
    terminal.send("\x03")
    return terminal.expect(PROMPT)


def test_the_documented_qemu_command_runs_a_paste():
    command = ["timeout", "60", "qemu-system-riscv32", "-M", "virt", "-bios", image("virt"),
               "-nographic"]
    with Terminal(command=command) as terminal:
        assert COMPILER_OUTPUT in paste_and_run(terminal, COMPILER)
        terminal.send("exit\n")
        assert terminal.process.wait(30) == 0


@pytest.mark.parametrize("line_end", ["\n", "\r", "\r\n"])
def test_pasting_again_and_again_with_any_line_end(each_terminal, line_end):
    said = paste_and_run(each_terminal, COMPILER, line_end)
    assert COMPILER_OUTPUT + "exited with 0 after" in said


@pytest.mark.parametrize("source, words", [
    ("li t0, 0x90000000\nsw t0, 0(t0)\n", ["input:2", "0x90000000"]),
    ("li t0, 0x1234560\njr t0\n", ["0x01234560"]),
    ("again: addi sp, sp, -256\nsw ra, 0(sp)\njal again\n", ["stack"]),
])
def test_a_fault_is_explained_and_the_next_program_runs(each_terminal, source, words):
    said = paste_and_run(each_terminal, source).split("run\n")[-1]
    assert all(word in said for word in ["error:", *words]), said
    assert "7\nexited with 0" in paste_and_run(each_terminal, PRINT_7)


def test_ctrl_c_keeps_the_state_of_an_endless_loop(each_terminal):
    each_terminal.send("li a0, 5\nli a7, 1\necall\n" + ENDLESS + "run\n")
    each_terminal.expect("run\r\n5")
    assert "interrupted" in interrupt(each_terminal)
    assert "77" in each_terminal.command("print s0")
    assert "7\nexited with 0" in paste_and_run(each_terminal, PRINT_7)


def test_a_guest_reads_an_edited_line_and_leaves_the_next_command(each_terminal):
    each_terminal.send("li a7, 5\necall\nli a7, 1\necall\nrun\n129\x7f3\r\ninfo\n")
    assert "3\n123\nexited with 0" in each_terminal.expect(SUMMARY)
    assert each_terminal.board in each_terminal.expect("at most")
    each_terminal.expect(PROMPT)


def test_the_stack_has_room_after_all_of_that(each_terminal):
    used, size = re.search(r"stack +(\d+) of (\d+)", each_terminal.command("info")).groups()
    assert 0 < int(used) < int(size) - 64


def test_errors_are_all_shown_and_a_corrected_paste_just_works(terminal):
    terminal.send("addi t0, t0, 5000\nli a0, 99\nli a7, 1\necall\nj nowhere\nrun\n")
    said = terminal.expect("2 errors; nothing was run")
    assert "input:1:14: error" in said and "input:5:3: error" in said
    assert "7\nexited with 0" in paste_and_run(terminal, PRINT_7)


def test_errors_come_by_themselves_when_the_paste_is_over(terminal):
    terminal.send("addi t0, t0, 5000\nnop\n")
    assert "input:1:14: error" in terminal.expect("1 error; nothing was run")
    assert "7\nexited with 0" in paste_and_run(terminal, PRINT_7)


def test_run_typed_after_a_paste_with_no_final_newline(terminal):
    terminal.send(PRINT_7.rstrip())
    terminal.expect("ecall")
    time.sleep(1)
    assert "7\nexited with 0" in paste_and_run(terminal, "")


def test_leading_blank_lines_count(terminal):
    terminal.send("\n\naddi t0, t0, 5000\nrun\n")
    assert "input:3:14: error" in terminal.expect("nothing was run")


def test_macros_and_labels_hide_commands_and_a_colon_finds_them(terminal):
    macros = ".macro run\n" + PRINT_7 + ".end_macro\n.macro exit\nli a7, 10\necall\n.end_macro\n"
    assert terminal.paste(macros) == ""
    assert ":run is the command" in terminal.command("run")
    terminal.send("list : nop\nstep:\nexit\n:run\n")
    assert "7\nexited with 0 after 5 instructions" in terminal.expect(SUMMARY)


def test_a_missing_macro_named_exit_does_not_leave(terminal):
    terminal.send('.include "macros.s"\nprint a0\nexit\nrun\n')
    assert "cannot open macros.s" in terminal.expect("nothing was run")
    assert "7\nexited with 0" in paste_and_run(terminal, PRINT_7)


def test_all_of_a_bracketed_paste_is_source(terminal):
    terminal.send("\x1b[200~nop\rrun\x1b[201~")
    said = terminal.expect("nothing was run")
    assert "(2 lines pasted)" in said and "input:2:1: error" in said


def test_a_mistyped_command_keeps_the_program(terminal):
    terminal.paste(PRINT_7)
    assert "did you mean run?" in terminal.command("rnu")
    assert terminal.command("run").startswith("7\n")
    assert "not reading input" in terminal.command("42")
    assert terminal.command("run").startswith("7\n")


def test_lines_longer_than_the_editor():
    with Terminal("hifive1") as terminal:
        assert "7\nexited" in paste_and_run(terminal, "# " + "long " * 300 + "\n" + PRINT_7)
        terminal.send("help " + "x" * 300 + "\n")
        terminal.expect("a command may have at most 160 bytes")
        terminal.expect(PROMPT)
        assert terminal.command("run").startswith("7\n")


def test_editing_history_and_completion(terminal):
    terminal.send("nfx\x7f\x01i\x05o\r")
    terminal.expect("sandbox ")
    terminal.expect(PROMPT)
    terminal.send("help new\r\x1b[A\x1b[A\r")
    assert "throw the program away" in terminal.expect("sandbox ")
    terminal.run("a_long_label: nop\n")
    terminal.send("symb\t")
    terminal.expect("symbols ")
    terminal.send("\x15print a_l\t")
    terminal.expect("a_long_label ")


def test_a_tab_in_a_paste_is_source(terminal):
    assert "7\nexited" in paste_and_run(terminal, "li\ta0, 7\nli\ta7, 1\nb\tend\nend:\tecall\n")


def test_no_command_is_named_like_a_mnemonic(terminal):
    commands = re.findall(r"^  ([a-z]+) ", terminal.command("help"), re.M)
    assert len(commands) > 30
    for name in commands:
        assert "unknown" in terminal.paste(f" {name}\n"), name


def test_speed_paces_steps_by_the_timer(terminal):
    terminal.command("speed 50")
    milliseconds = re.search(r"in ([\d.]+) ms", terminal.run("nop\n" * 11))[1]
    assert float(milliseconds) >= 200


def test_limits_stop_a_run_and_run_starts_again(terminal):
    terminal.command("option max-steps 1000")
    assert "step limit of 1000" in terminal.run(ENDLESS)
    assert "stopped after 1000 instructions" in terminal.command("run")
    terminal.command("option max-steps 0")
    terminal.command("option timeout 50")
    assert "time limit of 50 ms" in terminal.command("run")
    terminal.command("option max-output 10")
    terminal.command("option timeout 0")
    said = terminal.run("li a0, 'x'\nli a7, 11\nagain: ecall\nj again\n")
    assert said.startswith("x" * 10 + "\n") and "output limit" in said


def test_ctrl_c_is_seen_behind_a_full_buffer():
    with Terminal("hifive1") as terminal:
        terminal.paste(ENDLESS)
        terminal.send("run\n" + "nop\n" * 1000 + "\x03")
        terminal.expect("interrupted")
        terminal.expect(PROMPT)
        assert "7\nexited with 0 after 3 " in paste_and_run(terminal, PRINT_7)


def test_a_program_that_lost_bytes_is_refused():
    with Terminal("hifive1") as terminal:
        terminal.command("option flow on")
        terminal.paste("li a0, 3000\nli a7, 32\necall\n")
        terminal.send("run\n" + "addi s0, s0, 1\n" * 200)
        assert "\x13" in terminal.expect(SUMMARY)
        terminal.expect("\x11")
        time.sleep(0.3)
        terminal.send("\nrun\n")
        assert "exited" not in terminal.expect("input was lost")
        assert "7\nexited with 0" in paste_and_run(terminal, PRINT_7)


def test_a_stray_frame_mark_cannot_drop_source_unnoticed(terminal):
    terminal.send("li a0, 1\n\x1cli a0, 2\n\x1d")
    time.sleep(1)
    terminal.send("li a7, 1\necall\nrun\n")
    assert "exited" not in terminal.expect("input was lost")


def test_hifive1_holds_a_thousand_instructions_from_source_larger_than_its_ram():
    lines = [".data", "table:", *[".word " + ", ".join(["0x01010101"] * 8)] * 32, ".text",
             "la s1, table"]
    for block in range(100):
        lines += [f"block_{block}: lw t0, {block * 8 + 228}(s1)  # a word from the table",
                  *["    addi s0, s0, 1"] * 7, "    sw s0, 0(sp)",
                  f"    bnez t0, block_{block + 1}"]
    source = "\n".join([*lines, "block_100: lw a0, 0(sp)", "li a7, 1", "ecall", ""])
    assert len(source) > 16384
    with Terminal("hifive1") as terminal:
        assert "700\nexited with 0 after 1005 instructions" in paste_and_run(terminal, source)


def test_make_run_runs_a_file():
    root = image("virt").parents[2]
    result = subprocess.run(["make", "run", "FILE=examples/sum.s"], cwd=root, input="2\n3\n0\n",
                            text=True, capture_output=True, timeout=120, check=True)
    assert result.stdout.endswith("sum: 5\n") and "Installing" not in result.stderr
