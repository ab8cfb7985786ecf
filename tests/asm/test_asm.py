"""The standard dialect: what it takes, what it says about mistakes, and its limits."""

import subprocess

import pytest

from assembling import DATA, DATA_BASE, TEXT_BASE, assemble, assemble_files
from harness import CASES, PROMPT, Terminal, rars_jar, run_source, rvbox


def test_every_rars_form_gives_rars_words():
    ours, = assemble_files([[CASES / "rars-forms.s"]])
    assert [f"{word:08x}" for word in ours.words] == (CASES / "rars-forms.hex").read_text().split()


def test_rars_directives_and_macros():
    assert rvbox("run", DATA / "rars.s").stdout == (DATA / "rars.out").read_bytes()


@pytest.mark.skipif(not rars_jar(), reason="RARS_JAR is not set")
def test_rars_prints_the_same():
    theirs = subprocess.run(["java", "-jar", rars_jar(), "nc", "me", DATA / "rars.s"],
                            capture_output=True, check=True)
    assert theirs.stdout == (DATA / "rars.out").read_bytes()


# Each pair assembles to the same text and data.
SAME = [
    ("beq x1, x2, -20", ".word 0xfe2086e3"),
    ("j 8", "j l\nl = . + 4"),
    ("jal 0x400000", "l: jal l"),
    ("sle a0, a1, a2\nsne a0, a1, a2",
     "slt a0, a2, a1; xori a0, a0, 1; sub a0, a1, a2; snez a0, a0"),
    ("nop # \0", "nop"),
    ("lw a0 0 a1", "lw a0, 0(a1)"),
    ("sw t1, 4(s2), t0", "sw t1, 4(s2)"),
    ("addi t0,t0-1", "addi t0, t0, -1"),
    ("li a0, 010", "li a0, 8"),
    ("li a0, 'é'", "li a0, 233"),
    ("li a0, N -1\n.equ N, 0x12346", "li a0, 0x12345"),
    (".eqv N 3\nli a0, N*4 // twelve", "li a0, 12"),
    ("addi a0, a0, (end - start) / 4\n.data\nstart: .space 12\nend:", "addi a0, a0, 3"),
    (".equ A, B + 1\n.equ B, 2\n.data\n.space A\n.byte 1", ".data\n.byte 0, 0, 0, 1"),
    ("la a0, zero\nj t0\nt0:\n.data\nzero:", "la a0, x\nj y\ny:\n.data\nx:"),
    (".eqv X1 7\nli a0, X1\nlw a0, X1(t0)", "li a0, 7\nlw a0, 7(t0)"),
    (".equiv total, t3\nmv a0, total", "mv a0, t3"),
    ("1: j 1f\n1: j 1b", "j l\nl: j l"),
    ("größe: j größe", "l: j l"),
    (".data\n.asciiz \"a\"\n.zero 1\n.word 0:2, 5", ".data\n.byte 97\n.space 11\n.byte 5"),
    (".data\n.byte 1\n1: .word 1b", ".data\n.word 1, 0x10010004"),
    (".data\n.word 1 -2, 3 - 1, 4-1", ".data\n.word 1, -2, 2, 3"),
    (".string \"abc\\n\"\nl: j l", ".word 0x0a636261, 0\nl: j l"),
    (".macro exit\nli a7, 10\n.end_macro\nexit; exit: j exit", "li a7, 10\nl: j l"),
    (".macro add %r\nnop\n.end_macro\nadd t0\nadd t0, t0, t0", "nop\nadd t0, t0, t0"),
    (".text 0x400008\nnop", ".space 8\nnop"),
    (".dialect gnu\nmv a0, a1", "addi a0, a1, 0"),
    (("call f\nl: j l", ".globl f\nl: j l\nf: ret"), "call f\nl: j l\nm: j m\nf: ret"),
    ((".import b.s\njal f", ".globl f\nf: ret"), "jal f\nf: ret"),
]


def test_spellings_that_mean_the_same(tmp_path):
    results = assemble(tmp_path, [source for pair in SAME for source in pair])
    for pair, left, right in zip(SAME, results[::2], results[1::2]):
        assert (left.messages, right.messages) == ("", ""), pair
        assert (left.text, left.data.rstrip(b"\0")) == (right.text, right.data.rstrip(b"\0")), pair


def test_entry_rule(tmp_path):
    cases = [
        ("nop\nmain: nop", 0),
        ("f: ret\nmain: nop", 0),
        (".text 0x400010\nnop", 16),
        # What RARS runs starts where RARS starts it.
        (".globl main\nnop\nmain: nop", 0),
        ("nop\n_start: nop", 0),
        (".globl main\nmain: nop\n_start: nop", 0),
        (".globl main\njal main\nmain: nop", 0),
        (".globl main\nj main\nf: ret\nmain: nop", 0),
        (".globl main\nj go\nf: ret\ngo: nop\nmain: nop", 0),
        (".globl main\ninit: jal f\nj main\nf: ret\nmain: nop", 0),
        (".globl main\nli a7, 10\necall\nf: ret\nmain: nop", 0),
        (".globl main\nl: addi t0, t0, -1\nbgtz t0, l\nmain: nop", 0),
        # Only functions come first.
        (".globl main\nf: ret\nmain: j main", 4),
        ("f: ret\n_start: nop", 4),
        (".globl main\nmain: ret\n_start: call main", 4),
        (".globl main\nf: beqz a0, out\nj f\nout: ret\nmain: nop", 12),
        (".globl main\nf: sw ra, 0(sp)\njal g\ng: ret\nmain: nop", 12),
        (".globl main\nf: tail g\nmain: nop\ng: ret", 8),
        (".globl main\nquit: li a7, 10\necall\nmain: jal quit", 8),
        (".globl main\nhandler: uret\nmain: nop", 4),
        # The GNU tools go by the label.
        ('.file "a.c"\n.globl main\nnop\nmain: call main', 4),
        (".dialect gnu\n.globl _start\nnop\n_start: nop", 4),
        (".dialect gnu\n.globl main\nnop\nmain: nop", 4),
    ]
    results = assemble(tmp_path, [source for source, _ in cases])
    assert [result.entry - TEXT_BASE for result in results] == [offset for _, offset in cases]


def test_a_submission_cannot_replace_its_driver(tmp_path):
    cases = [
        (("jal f\nli a7, 10\necall", ".globl f, _start\nf: ret\n_start: nop"), 0),
        ((".globl main\nmain: jal f", ".globl f, _start, main\nf: ret\n_start: main: nop"), 0),
        (("g: ret\nmain: jal f", ".globl f, main\nf: ret\nmain: nop"), 4),
        (("_start: jal main", '.file "a.c"\n.globl main, _start\nmain: _start: ret'), 0),
        # A teacher's functions alone are a library.
        ((".globl g\ng: ret", ".globl main\nf: ret\nmain: jal g"), 8),
        ((".globl g\ng: ret", "jal g"), 4),
    ]
    results = assemble(tmp_path, [source for source, _ in cases], "--driver")
    assert [result.entry - TEXT_BASE for result in results] == [offset for _, offset in cases]


def test_each_word_is_credited_to_its_line(tmp_path):
    steps = [1] * 40 + [2, 15, 16, 17, 1, 255, 256, 1000] * 20
    source = ".macro two\nnop\nnop\n.end_macro\ntwo\nl: la t0, l"
    source += "".join("\n" * step + "nop" for step in steps)
    expected = [5, 5, 6, 6]
    for step in steps:
        expected.append(expected[-1] + step)
    result, = assemble(tmp_path, [source])
    assert list(result.lines.values()) == [(0, line) for line in expected]


def test_files_as_saved_give_the_same_program(tmp_path):
    clean = (CASES / "course-compiler.s").read_bytes()
    sources = [clean, clean.replace(b"\n", b"\r\n"), clean.replace(b"\n", b"\r"), clean.rstrip(),
               b"\xef\xbb\xbf" + clean, clean.replace(b",", b",\xc2\xa0"),
               clean.replace(b"\t", b"\xa0"), clean.replace(b"# The", b"# \xe9\xff \"'")]
    for options in ((), ("--feed", 1), ("--feed", 7)):
        first, *others = assemble(tmp_path, sources, *options)
        assert first.text and others == [first] * len(others)


def test_an_error_shows_its_line_and_a_way_out(tmp_path):
    result, = assemble(tmp_path, ["\n" * 11 + "addi t0, a0, 0xF00 # sum"])
    assert result.messages == (
        "a.s:12:14: error: 3840 does not fit addi's range, -2048 to 2047\n"
        "   12 | addi t0, a0, 0xF00 # sum\n"
        "      |              ^~~~~\n"
        "   help: load it first: li t1, 0xF00, then add t0, a0, t1\n")


# The source, where its first message is, and what the messages say.
MISTAKES = [
    ("adid t0, t0, 1", "1:1: error", "did you mean 'addi'?"),
    ("add t0, t1", "1:1: error", "too few operands", "add rd, rs1, rs2"),
    ("ret a0", "1:5: error", "too many operands"),
    ("addi t0, t1, t2", "1:14: error", "expected a number, not the register 't2'"),
    ("mv t7, a0", "1:4: error", "t0 to t6"),
    ("mv a0, zreo", "1:8: error", "did you mean 'zero'?"),
    ("add a0, a0, a8", "1:13: error", "a0 to a7"),
    ("lw a0, 4(s12)", "1:10: error", "s0 to s11"),
    ("fadd.s f0, f1, t0", "1:16: error", "expected a float register"),
    ("loop: nop\n  j lopo", "2:5: error", "'lopo' is not defined", "did you mean 'loop'?"),
    ("lw a0, t1", "1:8: error", "0(t1)"),
    ("sw a0, x\n.data\nx:", "1:1: error", "write sw a0, x, t0"),
    ("int main(void) {", "1:1: error", "looks like C"),
    ('.file "a.c"\ncall getaddrinfo', "2:6: error", "rvbox-cc"),
    (".data\n x: .word 1\nx:", "3:1: error", "label on line 2"),
    ("main\n  nop", "1:1: error", "a label needs a colon"),
    (".data\nx .word 1", "2:1: error", "a label needs a colon"),
    ("l: nop\nl: nop", "2:1: error", "already defined", "line 1"),
    (("jal f", "f: ret"), "1:5: error", "add '.globl f' there"),
    ((".globl f\nf:", ".globl f\nf:"), "2:1: error", "already a global of a.s"),
    ("slli t0, t0, 32", "1:14: error", "0 to 31"),
    ("lui t0, 0x100000", "1:9: error", "0 to 1048575"),
    ("lw t0, 2048(sp)", "1:8: error", "-2048 to 2047", "add t1, t1, sp and use 0(t1)"),
    ("beqz t0, far\n.space 4096\nfar:", "1:10: error", "4100 bytes away", "-4096 to 4094"),
    ("jal f\n.data\nf: .word 0", "1:5: error", "after .text?"),
    ("lw t0, s0, 4", "1:8: error", "lw rd, value  |  lw rd, label"),
    ("beq t0, t1, 3", "1:13: error", "odd"),
    ("j 1f", "1:3: error", "no label '1' after"),
    ("j 1b", "1:3: error", "no label '1' before"),
    ("li a0, 09", "1:8: error", "octal"),
    ("li a0, 1.5", "1:8: error", ".float"),
    ("li a0, 1 / 0", "1:12: error", "division by zero"),
    ("li a0, 'ab'", "1:8: error", "exactly one character"),
    (".equ a, b\n.equ b, a\n.word a", "1: error", "depends on itself"),
    (".data\n.space n\n.equ n, 4", "2:8: error", "'n' must be defined before"),
    (".data\n.string \"open", "2:9: error", "no closing quote"),
    (".data\n.float 1e39", "2:8: error", "too large for a float"),
    (".data\n.byte 256", "2:7: warning", "cut to 0x0"),
    (".data\n.wrod 1", "2:1: error", "did you mean '.word'?"),
    (".data\n.wrod\n1, 2", "2:1: error", "did you mean '.word'?"),
    (".data\n.utf8 \"text\"", "2:1: error", "unknown directive"),
    (".glob main", "1:1: warning", "did you mean '.globl'?"),
    (".ent main", "1:1: warning", "ignored"),
    ("andi t0, a0, 0xF00", "1:14: error", "write -256"),
    ("j _end", "1:3: error", "'_end' is not defined"),
    (".insn q 1, 2", "1:7: error", "the format r, r4"),
    ("vadd.vv v0, v1, v2", "1:1: error", "the V extension"),
    ('.attribute arch, "rv32e1p9"', "1:19: error", "RV32E"),
    (".extern a 65536\n.extern b 4", "2:9: error", "limit of 65536 bytes of .extern"),
    (".data\n.string \"\\033\"", "2:10: warning", "--dialect gnu"),
    (".data\nli a0, 1", "2:1: warning", "put .text before"),
    ("nop ; load it", "1:7: error", "a comment starts with #"),
    ("li $v0, 4", "1:4: error", "MIPS", "have no $"),
    ("syscall", "1:1: error", "MIPS", "ecall"),
    ("sd ra, 8(sp)", "1:1: error", "RV64"),
    ("c.addi a0, 32", "1:1: error", "16 bits", "addi takes any"),
    ("c.beqz a0, l\n.space 256\nl:", "1:12: error", "too far for 16 bits"),
    (".data\n.string \u201chi\u201d", "2:9: error", "curly quote"),
    (b".data\n.string \x93hi\x94", "2:9: error", "curly quote"),
    ("addi t0, t0, \u22121", "1:14: error", "minus sign"),
    ("# x\nnop".encode("utf-16"), "1: error", "UTF-16"),
    ("nop\n/* open\n", "2: error", "never closed"),
    (".if 1\nnop", "1: error", "never closed"),
    (".macro m\nnop", "1: error", "no .end_macro"),
    (".end_macro", "1:1: error", "no block"),
    (".macro m %a\n.end_macro\nm", "3:1: error", "takes 1 argument, not 0"),
    (".macro m %a\nli a0, %b\n.end_macro\nm 1", "2:8: error", "'%b' is no parameter"),
    (".macro m a:req\n.endm\nm", "3:1: error", "needs its argument 'a'"),
    (".macro i %r\n mv %r, a0\n.end_macro\n.macro o\ni 5\n.end_macro\no", "2:5: error",
     "mv 5, a0", "a.s:5: note: in the macro 'i'", "a.s:7: note: in the macro 'o'"),
    (('nop\n.include "b.s"', "oops t0"), "1:1: error", "a.s:2: note: included from here"),
    ('.include "none.s"', "1:11: error", "cannot open none.s: no such file"),
    ("call strlen", "1:6: error", "not defined", "--libc"),
    (('.file "a.c"\ncall strlen', "strlen: ret"), "2:6: error", "add '.globl strlen' there"),
    (('.file "a.c"\ncall strlen', "call strlen"), "1:6: error", "not defined"),
    # Limits.
    (".data\n.space 0x7fffffff", "2:8: error", "limit of 1874853888 bytes in the data"),
    (".data\n.word 1:0x7fffffff", "2:7: error", "limit of 1874853888 bytes in the data"),
    (".space 0x7fffffff", "1:8: error", "bytes in the text"),
    (".macro m\nm\nm\n.end_macro\nm", "2: error", "limit of 64 macros within macros"),
    ('.include "a.s"', "1: error", "limit of 16 includes"),
    (".rept 100000\n.rept 100000\nnop\n.endr\n.endr", "4: error", "limit of 67108864 bytes"),
    (".macro m0\n.endm\n" + "".join(f".macro m{i + 1}\nm{i};m{i}\n.endm\n" for i in range(40))
     + "m40", ": error", "limit of 100000 macros"),
    (".eqv a b\n.eqv b a\nli t0, a", "3: error", "depends on itself"),
    ("li a0, " + "(" * 65 + "1" + ")" * 65, "1:73: error", "limit of 64 levels"),
    (".word " + "1," * 70000, "1: error", "limit of 131072 bytes in a line"),
    ("oops\n" * 30, "1:1: error", "a.s:20:1", "note: stopping at the limit of 20 errors"),
]


def test_mistakes_are_placed_and_explained(tmp_path):
    results = assemble(tmp_path, [source for source, *_ in MISTAKES])
    wrong = [result.messages for (_, place, *phrases), result in zip(MISTAKES, results)
             if place not in result.messages.split("\n")[0]
             or not all(phrase in result.messages for phrase in phrases)
             or (result.text is None) != place.endswith("error")]
    assert not wrong, "\n".join(wrong)


def test_messages_held_for_the_choice_of_a_machine_are_the_same(tmp_path):
    waiting = "".join(f".word (a{n} - b{n}) * 2\n" for n in range(30))
    sources = [source for source, *_ in MISTAKES] + [waiting]
    at_once, held = assemble(tmp_path, sources), assemble(tmp_path, sources, "--choose")
    assert [result.messages for result in held] == [result.messages for result in at_once]


def test_a_change_of_machine_drops_the_first_passes_errors(tmp_path):
    result, = assemble(tmp_path, ["andi a0 a0 0xF00\n# rvbox: machine ripes"], "--choose")
    assert (result.messages, result.words) == ("", [0xf0057513])


def test_what_is_just_within_the_limits_assembles(tmp_path):
    count = 100000
    for depth in range(16):
        (tmp_path / f"{depth}.s").write_text(f'.include "{depth + 1}.s"' if depth < 15 else "nop")
    deep, wide, many, included, nested = assemble(tmp_path, [
        "li a0, " + "(1 + " * 64 + "0" + ")" * 64 + " #" + "x" * 200000,
        ".data\n.byte " + "1," * 65000,
        ".data\n" + "".join(f"s{i}: .word s{count - 1 - i}\n" for i in range(count)),
        '.include "../0.s"',
        ".macro m n\n.if \\n\nm \\n-1\n.endif\nnop\n.endm\nm 63",
    ], "--arena", 64 << 20)
    assert deep.words == [64 << 20 | 0x513]
    assert wide.data == b"\1" * 65000
    assert many.data == b"".join((DATA_BASE + 4 * i).to_bytes(4, "little")
                                 for i in reversed(range(count)))
    assert (included.words, nested.words) == ([0x13], [0x13] * 64)


def test_every_allocation_may_fail(tmp_path):
    # The driver checks that each smaller arena gives the same program or runs out cleanly.
    (tmp_path / "puts.s").write_text("call puts")
    results = assemble_files([[DATA / "rars.s"], [tmp_path / "puts.s"]], "--starve", "--libc")
    results += assemble_files([[DATA / "gnu.s", DATA / "gnu-second.s"]], "--starve", "--gnu")
    assert all(result.words for result in results)


def test_the_library_is_linked_on_request_only():
    source = 'la a0, text\ncall puts\n.data\ntext: .string "hi"'
    assert run_source(source).returncode == 122
    result = run_source(source, "--libc")
    assert (result.stdout, result.returncode) == (b"hi\n", 0)


def test_hifive1_holds_its_promised_program():
    code = "main: li a0, 0\n"
    for block in range(98):
        code += f"block_{block}: la t1, table  # every block adds one word of the table\n"
        code += f"  lw t0, {4 * block}(t1)\n  add a0, a0, t0\n" + "  nop # padding, padding\n" * 6
        code += f"  j block_{block + 1}\n" if block < 97 else "  li a7, 1\n  ecall\n"
    source = code + ".data\ntable: .word " + ", ".join(str(1000 + i) for i in range(256)) + "\n"
    assert len(source) > 16384
    result = run_source(source, "--board", "hifive1")
    assert result.stdout.decode() == str(sum(range(1000, 1098)))
    assert result.report["instructions"] > 1000


def test_hifive1_refuses_cleanly():
    deepest = "li a0, " + "1 || 2 && 3 == 4 + 5 | 6 * (" * 8 + "x"
    with Terminal("hifive1") as board:
        for source, phrase in [(deepest, "limit of 8 levels"),
                               ('.string "' + "x" * 300 + '"', "limit of 256 bytes"),
                               ("li a0, " + "(" * 8 + "9" * 30, "64 bits"),
                               (".rept 4000\nnop\n.endr", "out of memory"),
                               (".macro m %r\nlw %r, 0(t9)\n.end_macro\nm t0", "t0 to t6")]:
            board.send(f"new\rpaste\r{source}\n\x04")
            assert phrase in board.expect("nothing was run")
            board.expect(PROMPT)
        # A second pass, for another machine, runs deeper in the stack.
        board.send("new\rpaste\r@x: li a0, 1\nli a1, " + "(1 + " * 8 + "9" * 30 + "\n\x04run\r")
        assert "64 bits" in board.expect("nothing was run")
        board.expect(PROMPT)
        board.command("new")
        assert "4242" in board.run(".data\n.space 1000000\n.text\nli a0, 4242\nli a7, 1\necall")
        assert "limit of 3 levels" in board.command("do " + deepest[:80])
        assert "not defined" in board.command("do li a0, 1 + (((x)))")
