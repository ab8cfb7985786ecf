"""What Venus, Ripes and FPGRARS mean by the shared language, and the preprocessor."""

import subprocess

import pytest

from assembling import assemble, assemble_files
from harness import CROSS, run_source, rvbox

# In each pair, the first under the dialect gives what the second does under `standard`.
MEANINGS = {
    "venus": [
        ("#define N 12 # twelve\n#define PTR t0\nli PTR N", "li t0, 12"),
        ("#define A\n#ifdef A\nnop\n#else\nret\n#endif\n#undef A\n#ifndef A\necall\n#endif",
         "nop\necall"),
        ("#if it is zero\nnop\n#else\nret\n#define\n#don't", "nop\nret"),
        ("sw t1 4 t0\nlw t1 -4 t0", "sw t1, 4(t0)\nlw t1, -4(t0)"),
        ("mv a0 a1\nandi a0 a0 0xF00", "addi a0, a1, 0\nandi a0, a0, -256"),
        (".data\n.byte 010\n.word 1\n.float 0x3f800000",
         ".data\n.byte 10, 1, 0, 0, 0, 0, 0, 0x80, 0x3f"),
        ("loop-end:: j loop-end\n.equiv @f.size, 8\nsw ra, @f.size-4(sp)", "l: j l\nsw ra, 4(sp)"),
        ("beq s0 t0 a0_eq_-210\nj b-1\na0_eq_-210: b-1: nop", "beq s0, t0, l\nj l\nl: nop"),
        ("0x00700593", "li a1, 7"),
        ("1: j 2nd\n2nd: j 1b\nli a0 0x1f", "a: j b\nb: j a\nli a0, 31"),
    ],
    "ripes": [
        ("sw t1 -4 s0\nori a0 a0 0xfff", "sw t1, -4(s0)\nori a0, a0, -1"),
        ("f: call f\nli a0 0x10000", "auipc ra, 0\njalr ra, ra, 0\nlui a0, 0x10"),
        (".data\n.byte 1\n.half 2\n.align 8\n.byte 3", ".data\n.byte 1, 2, 0:6, 3"),
        (".data\n.byte 1\n.align 5, 7\n.byte 3", ".data\n.byte 1, 7:2, 3"),
    ],
    "fpgrars": [
        ("j l\nl: j l\nl: j l", "j a\na: j a\nb: j b"),
        (".eqv N 1\nli a0 N\n.eqv N 010\nli a0 N", "li a0, 1\nli a0, 10"),
        ("l: .space 4400\nbeqz a0, l", "l: .space 4400\nbnez a0, m\nj l\nm:"),
        (".eqv UNUSED\n.macro m\n1UP: nop\n.endmacro\nm", "nop"),
        ("addi a0, a1, 5000", "li a0, 5000\nadd a0, a1, a0"),
    ],
}


@pytest.mark.parametrize("dialect", MEANINGS)
def test_each_tool_has_its_own_meanings(tmp_path, dialect):
    pairs = MEANINGS[dialect]
    theirs = assemble(tmp_path, [source for source, _ in pairs], f"--{dialect}")
    plain = assemble(tmp_path, [source for _, source in pairs])
    for pair, left, right in zip(pairs, theirs, plain):
        assert (left.messages, right.messages) == ("", ""), pair
        assert (left.text, left.data.rstrip(b"\0")) == (right.text, right.data.rstrip(b"\0")), pair


def test_definitions_from_the_command_line_reach_every_file_and_comment(tmp_path):
    given, = assemble(tmp_path, [("li a0 N\n  #HOOK\n#HOOKS", "li a1 N")], "--venus",
                      "--def", "N=3;#HOOK=li a2 N")
    plain, = assemble(tmp_path, ["li a0, 3\nli a2, 3\nli a1, 3"])
    assert given.words == plain.words


def test_a_capital_s_file_is_preprocessed(tmp_path):
    (tmp_path / "chip.h").write_text("""#ifndef CHIP_H
        #define CHIP_H
        #define BASE 0x100 /* of the
                              registers */
        #define OUT (BASE + \\
                     4) // output
        #define UNUSED(x) x
        #ifndef __ASSEMBLER__
        void f(void);
        #endif
        #endif""")
    (tmp_path / "a.S").write_text("""#include "chip.h"
        #include "chip.h"
        # if this is a comment, it isn't read
        #if __riscv_xlen == 64 || defined(NOTHING) || NOTHING
        ld a0, 0(a0)
        #elif defined CHIP_H && BASE > 1
        li a0, OUT
        #else
        #error no chip
        #endif""")
    good, = assemble_files([[tmp_path / "a.S"]], "--gnu")
    assert (good.messages, good.words) == ("", [0x10400513])


@pytest.mark.parametrize("opening, closing", [(".rept 1", ".endr"), (".macro m", ".endm\nm")])
def test_a_define_may_stand_in_a_block(tmp_path, opening, closing):
    (tmp_path / "a.S").write_text(f"{opening}\n#define REG a0\nli REG, 1\n{closing}\nli REG, 2\n")
    good, = assemble_files([[tmp_path / "a.S"]], "--gnu")
    assert (good.messages, good.words) == ("", [0x00100513, 0x00200513])


DEFINES = r"""
#define TWICE(x) x; x
#define BIT(n) (1 << (n))
#define PAIR(op, reg, rest...) op reg, rest; op reg, rest
#define WORDS(...) .word 0 __VA_ARGS__
#define NOTHING() nop
#define JOIN(a, b) a ## b
#define JOINED(a, b) JOIN(a, b)
#define TEXT(x) #x
#define VALUE(x) TEXT(x)
#define FLOAT(op, size) f##op.size fa0, fa0, fa1
#define ALIAS BIT
#define N 3
#define N3 7
#define ENTRY(name) \
        .globl name; \
        name:
ENTRY(start) TWICE(TWICE(nop))
        li JOINED(a, N), BIT(BIT(N)) | ALIAS (1) | JOIN(N, 3) << 12
        PAIR(lw, a0,   // a comment
             4(sp))
        PAIR(addi, a0, a0, ',')
        NOTHING(); FLOAT(add, s)
#if BIT(N) == 8
        j start
#endif
        .data
        WORDS(); WORDS(, 1, (2))
        .string TEXT(N), VALUE(N), TEXT("a, N)")
"""


def test_a_define_with_parameters_means_what_it_means_to_gcc(tmp_path):
    (tmp_path / "a.S").write_text(DEFINES)
    subprocess.run([CROSS + "gcc", "-E", "-P", "a.S", "-o", "a.s"], cwd=tmp_path, check=True)
    ours, gccs = assemble_files([[tmp_path / "a.S"], [tmp_path / "a.s"]], "--gnu")
    assert (ours.messages, gccs.messages) == ("", "")
    assert (ours.text, ours.data) == (gccs.text, gccs.data) and len(ours.words) == 13


@pytest.mark.parametrize("name, use, words", [
    ("a.S", "F(1)", "'F' takes 2 arguments, not 1"),
    ("a.S", "F(1, 2\nnop", "the arguments of 'F' have no )"),
    ("a.S", "#define G(x) G(x)\nG(1)", "'G' depends on itself"),
    ("a.S", "F(" * 20 + "1" + ", 2)" * 20, "limit of 16"),
    ("a.s", "F(1, 2)", "only in a file named .S"),
])
def test_a_wrong_use_of_a_define_is_named(tmp_path, name, use, words):
    (tmp_path / name).write_text(f"#define F(a, b) li a0, a + b\n{use}\n")
    result = rvbox("run", "--board", "native", name, cwd=tmp_path)
    assert result.returncode == 122 and words in result.stderr.decode()
    assert b"venus" not in result.stderr


def test_a_string_of_gnus_may_hold_a_nul(tmp_path):
    given, = assemble(tmp_path, ['.data\n.ascii "a\0" "1\0002"'], "--gnu")
    assert (given.messages, given.data[:5]) == ("", b"a\0001\0002")


@pytest.mark.parametrize("dialect", MEANINGS)
def test_a_dialect_can_be_named_without_its_machine(dialect):
    assert run_source("li a0 010\nli a7 93\necall", "--dialect", dialect).returncode == 10
