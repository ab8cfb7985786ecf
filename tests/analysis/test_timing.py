"""The timing models against examples worked by hand, and their reports."""

import csv
import random
import re

import pytest

from harness import PROMPT, ROOT, Terminal, run_source, rvbox
from linking import link

LOAD_USE, RESULT, OVERWRITE = "load-use", "result not ready", "write after write"
UNIT, MULTI, BRANCH, JUMP = "unit busy", "multi-cycle", "mispredicted branch", "jump"

LOOP = "li t0, 4; 1: addi t0, t0, -1; bnez t0, 1b"  # nine instructions; taken, taken, taken, not
CALLS = "li s0, 3; j 2f; 1: ret; 2: jal 1b; addi s0, s0, -1; bnez s0, 2b"

# Model, program, cycles, stalls.
HAZARDS = [
    ("five-stage", "li t0, 1; li t1, 2; li t2, 3", 7, {}),
    ("five-stage", "li t0, 1; add t1, t0, t0; add t2, t1, t0", 7, {}),
    ("five-stage", "lw t0, (sp); add t1, t0, t0", 7, {LOAD_USE: 1}),
    ("five-stage", "lw t0, (sp); nop; add t1, t0, t0", 7, {}),
    ("five-stage", "lw t0, (sp); sw t0, 4(sp)", 7, {LOAD_USE: 1}),
    ("five-stage", "lw zero, (sp); add t1, zero, zero", 6, {}),
    ("five-stage", "flw ft0, (sp); fadd.s ft1, ft0, ft0", 7, {LOAD_USE: 1}),
    ("five-stage", "bnez zero, 1f; nop; 1: nop", 7, {}),
    ("five-stage", "beqz zero, 1f; nop; 1: nop", 8, {BRANCH: 2}),
    ("five-stage", "j 1f; nop; 1: nop", 8, {JUMP: 2}),
    ("five-stage-no-forwarding", "li t0, 1; add t1, t0, t0", 8, {RESULT: 2}),
    ("five-stage-no-forwarding", "li t0, 1; nop; add t1, t0, t0", 8, {RESULT: 1}),
    ("five-stage-no-forwarding", "li t0, 1; nop; nop; add t1, t0, t0", 8, {}),
    ("five-stage-no-forwarding", "lw t0, (sp); add t1, t0, t0", 8, {LOAD_USE: 2}),
    ("five-stage-no-forwarding", "li t0, 1; li t0, 2", 6, {}),
    ("e31", "li t0, 1; add t1, t0, t0", 2, {}),
    ("e31", "lw t0, (sp); add t1, t0, t0", 3, {LOAD_USE: 1}),
    ("e31", "lbu t0, (sp); add t1, t0, t0", 4, {LOAD_USE: 2}),
    ("e31", "mul t0, sp, sp; add t1, t0, t0", 6, {RESULT: 4}),
    ("e31", "mul t0, sp, sp; mul t1, sp, sp", 6, {UNIT: 4}),
    ("e31", "mul t0, sp, sp; li t0, 1", 5, {OVERWRITE: 3}),
    ("e31", "li t0, 1; divu t0, t0, sp; mv t1, t0", 4, {RESULT: 1}),
    ("e31", "li t0, -1; li t1, 1; divu t0, t0, t1; mv t1, t0", 36, {RESULT: 32}),
    ("e31", "li t0, -64; li t1, 2; div t0, t0, t1; mv t1, t0", 10, {RESULT: 6}),
    ("e31", "csrr t0, fflags; mv t1, t0", 4, {RESULT: 2}),
    ("e31", "csrw fflags, zero; nop", 7, {MULTI: 5}),
    ("e31", LOOP, 15, {BRANCH: 6}),
    ("e31", CALLS, 26, {BRANCH: 6, JUMP: 6}),  # only a jump's first time; no return
    ("hazard3", "lh t0, (sp); add t1, t0, t0", 3, {LOAD_USE: 1}),
    ("hazard3", "lw t0, (sp); sw t0, 4(sp)", 2, {}),
    ("hazard3", "sw sp, (sp); lw t0, (sp); sw sp, (t0)", 4, {LOAD_USE: 1}),
    ("hazard3", "mul t0, sp, sp; add t1, t0, t0", 2, {}),
    ("hazard3", "divu t0, sp, sp; mv t1, t0", 20, {MULTI: 18}),
    ("hazard3", "li t0, -7; div t0, t0, sp; nop", 22, {MULTI: 19}),
    ("hazard3", "li t0, -7; rem t0, sp, t0; nop", 21, {MULTI: 18}),
    ("hazard3", "fence.i; nop", 3, {JUMP: 1}),
    ("hazard3", "la t0, 1f; csrw mtvec, t0; lw t0, 1(sp); 1: nop", 7, {"trap entry": 3}),
    ("hazard3", "lr.w t0, (sp); sc.w t1, sp, (sp)", 3, {UNIT: 1}),
    ("hazard3", "amoadd.w t0, sp, (sp); mv t1, t0", 5, {MULTI: 3}),
    ("hazard3", "li a7, 30; ecall", 4, {MULTI: 2}),
    ("hazard3", "j 1f; nop; 1: nop", 3, {JUMP: 1}),
    ("hazard3", LOOP, 11, {BRANCH: 2}),
    ("sifive7", "lw t0, (sp); addi t1, sp, 1", 1, {}),
    ("sifive7", "addi t1, sp, 1; lw t0, (sp)", 2, {}),
    ("sifive7", "mv t0, sp; lw t1, (t0)", 3, {RESULT: 1}),
    ("sifive7", "div t0, sp, sp; div t1, sp, sp", 16, {UNIT: 14}),
    ("sifive7", "fsqrt.d ft0, ft1; fdiv.s ft2, ft1, ft1", 56, {UNIT: 54}),
    ("sifive7", "bnez zero, 1f; mv t0, sp; 1: mv t1, t0", 2, {}),
    ("sifive7", "beqz zero, 1f; mv t0, sp; 1: mv t1, t0", 2, {}),
    ("sifive7", "lw t0, (sp); beqz t0, 1f; mv t1, sp; 1:", 4, {LOAD_USE: 2}),
    ("sifive7", "j 1f; nop; 1: nop", 2, {}),
]

# The inner branch goes T T N three times over, the outer one T T N, the forward one N N N.
NESTED = """li s0, 3
1: li s1, 3
2: addi s1, s1, -1; bnez s1, 2b
   bnez zero, 3f
   addi s0, s0, -1; bnez s0, 1b
3: """

PREDICTORS = [
    ("not-taken", 8), ("taken", 7), ("static", 4), ("one-bit", 8), ("two-bit", 6), ("loop", 8),
    ("two-bit entries=1", 9),
]

# Settings, accesses (r or w, and an offset), misses, writes to memory, trips to memory.
CACHES = [
    ("size=64 line=16", "r0 r4 r12 r16", 2, 0, 2),
    ("size=64 line=16", "r0 r64 r0 r64", 4, 0, 4),
    ("size=64 line=16 ways=2", "r0 r64 r0 r64", 2, 0, 2),
    ("size=32 line=16 ways=2 replace=lru", "r0 r16 r0 r32 r0", 3, 0, 3),
    ("size=32 line=16 ways=2 replace=fifo", "r0 r16 r0 r32 r0", 4, 0, 4),
    ("size=64 line=16 ways=4 replace=random", "r0 r16 r32 r48 r0 r16 r32 r48 r64", 5, 0, 5),
    ("size=16 line=16 write=back", "w0 w4 r0 r16 r0", 3, 1, 4),
    ("size=16 line=16 write=back allocate=off", "w0 r0 w0 r16", 3, 2, 4),
    ("size=16 line=16 write=through", "w0 r0 w0 r16", 3, 2, 4),
    ("size=16 line=16 write=through allocate=on", "w0 r0 w0 r16", 2, 2, 4),
    ("size=1K, line=4", "d0 r4", 2, 0, 2),
]


@pytest.fixture(scope="module")
def booted():
    with Terminal("virt") as terminal:
        yield terminal


@pytest.fixture
def board(booted):
    booted.command("new")
    for line in ("timing off", "predictor default", "icache off", "dcache off"):
        assert booted.command(line) == ""
    return booted


def timed(board, source, *settings):
    for line in settings:
        assert board.command(line) == ""
    return board.run(source + "\n")


def figure(report, words):
    found = re.search(rf"(\d+) {words}", report)
    assert found, report
    return int(found[1])


def stalls(report):
    return {cause: int(cycles) for cycles, cause in re.findall(r"(\d+) .*%  stalled: (.*)", report)}


def diagram(board):
    board.send("timing diagram\r")
    board.expect("\x1b[6n")
    board.send("\x1b[24;80R")
    return board.expect(PROMPT).removeprefix("\x1b8").splitlines()[:-1]


def accesses(text):
    mnemonics = {"r": "lw t0", "w": "sw zero", "d": "fld ft0"}
    return "\n".join(f"{mnemonics[each[0]]}, {each[1:]}(gp)" for each in text.split())


@pytest.mark.parametrize("model, source, cycles, expected", HAZARDS)
def test_hazard(board, model, source, cycles, expected):
    report = timed(board, source, f"timing {model}")
    assert (figure(report, "cycles"), stalls(report)) == (cycles, expected)


@pytest.mark.parametrize("settings, wrong", PREDICTORS)
def test_predictor(board, settings, wrong):
    report = timed(board, NESTED, "timing five-stage", f"predictor {settings} penalty=5")
    assert (figure(report, "branches"), figure(report, "mispredicted")) == (15, wrong)
    assert stalls(report) == {BRANCH: 5 * wrong}


@pytest.mark.parametrize("model, source, cycles, split", [
    ("hazard3", "c.j 1f; c.nop; 1: lui t0, 99", 3, 0),
    ("hazard3", "c.j 1f; c.nop; c.nop; 1: lui t0, 99", 4, 1),
    ("hazard3", "c.j 1f; c.nop; c.nop; 1: c.nop", 3, 0),
    ("sifive7", "c.bnez a0, 1f; c.mv t0, sp; 1:", 1, 0),
])
def test_compressed_code(tmp_path, model, source, cycles, split):
    program = link(tmp_path, source=f".globl _start\n_start: {source}\n")
    report = rvbox("run", "--timing", model, program).stderr.decode()
    assert (figure(report, "cycles"), stalls(report).get("split fetch", 0)) == (cycles, split)


KERNEL = """.option norvc
    la a0, cell; sw a0, 0(a0); li a1, 100; li a2, 7; li a3, -100
    {setup}
    .option rvc; .balign 16; .option norvc
    nop; nop; nop; rdcycle s10
    {body}
    .option norvc
    rdcycle s11
    csrw mtvec, zero
    sub a0, s11, s10; addi a0, a0, -1; li a7, 1; ecall
    li a0, ' '; li a7, 11; ecall
"""


def test_hazard3_gives_the_counts_of_its_rtl(tmp_path):
    """The table was measured on the core's Verilog, between two rdcycle."""
    with open(ROOT / "tests/data/timing/hazard3-cycles.tsv") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    source = (".option arch, +zicsr, +zifencei\n.data\n.balign 16\ncell: .space 64\n"
              ".text\n.globl _start\n_start:\n" + "".join(KERNEL.format(**row) for row in rows)
              + "li a7, 10; ecall\n")
    result = rvbox("run", "--machine", "rars", "--timing", "hazard3", link(tmp_path, source=source))
    counts = dict(zip((row["kernel"] for row in rows), result.stdout.decode().split()))
    assert counts == {row["kernel"]: row["cycles"] for row in rows}, result.stderr


def test_without_a_predictor_branches_and_jumps_are_free(board):
    assert stalls(timed(board, CALLS, "timing e31", "predictor off")) == {}


def test_the_e31_return_stack_holds_two_addresses(board):
    source = """li s0, 2; j 4f
        1: ret
        2: mv s2, ra; jal 1b; mv ra, s2; ret
        3: mv s1, ra; jal 2b; mv ra, s1; ret
        4: jal 3b; addi s0, s0, -1; bnez s0, 4b"""
    first_times, outermost_returns = 4, 2
    assert stalls(timed(board, source, "timing e31"))[JUMP] == 3 * (first_times + outermost_returns)


@pytest.mark.parametrize("settings, sequence, misses, writes, trips", CACHES)
def test_data_cache(board, settings, sequence, misses, writes, trips):
    report = timed(board, accesses(sequence), "timing hazard3", f"dcache {settings} penalty=7")
    assert (figure(report, "misses"), figure(report, "writes")) == (misses, writes)
    assert stalls(report) == {"data cache": 7 * trips}


@pytest.mark.parametrize("policy", ["lru", "fifo"])
def test_data_cache_on_random_accesses(board, policy):
    chance = random.Random(policy)
    offsets = [4 * chance.randrange(120) for _ in range(300)]
    sets, misses = [[] for _ in range(4)], 0
    for line in (offset // 16 for offset in offsets):
        held = sets[line % 4]
        if line not in held:
            misses += 1
            held[:] = [*held[-3:], line]
        elif policy == "lru":
            held.append(held.pop(held.index(line)))
    report = timed(board, accesses(" ".join(f"r{offset}" for offset in offsets)), "timing e31",
                   f"dcache size=256 ways=4 replace={policy}")
    assert figure(report, "misses") == misses


@pytest.mark.parametrize("size, misses", [(64, 3), (32, 7)])
def test_instruction_cache(board, size, misses):
    source = "li t0, 3\n1: " + "nop; " * 7 + "addi t0, t0, -1; bnez t0, 1b"
    report = timed(board, source, "timing sifive7", f"icache size={size} line=16 penalty=9")
    assert (figure(report, "accesses"), figure(report, "misses")) == (28, misses)
    assert stalls(report) == {"instruction cache": 9 * misses}


def test_a_miss_does_not_hide_a_load_use_stall(board):
    report = timed(board, "lw t0, (gp); mv t1, t0", "timing five-stage", "dcache on")
    assert stalls(report) == {LOAD_USE: 1, "data cache": 10}


def test_counts_go_past_32_bits(board):
    source = "li t0, 11000\n1: " + "fsd ft0, (gp); " * 100 + "addi t0, t0, -1; bnez t0, 1b"
    report = timed(board, source, "timing sifive7",
                   "dcache size=4 line=4 write=through allocate=on penalty=1000")
    assert stalls(report)["data cache"] == 11000 * 100 * 4000
    assert figure(report, "cycles") == 2 + 11000 * (100 * 4001 + 2)


def test_a_board_with_no_ram_to_remember_answers_counts_the_same():
    source = (ROOT / "examples" / "schedule.s").read_text()
    small, large = (run_source(source, "--board", name, "--timing", "sifive7", "--icache",
                               "size=32", "--predictor", "two-bit").report["timing"]
                    for name in ("hifive1", "virt"))
    assert small == large


def test_the_listing_names_what_each_stall_waited_for(board):
    timed(board, "li t0, 2\nloop: lw t1, 0(sp)\n  add t2, t1, t1\naddi t0, t0, -1\nbnez t0, loop",
          "timing five-stage")
    assert [" ".join(line.split()) for line in board.command("timing lines").splitlines()] == [
        "line runs cycles stalls",
        "1 1 1 0 li t0, 2",
        "2 2 2 0 loop: lw t1, 0(sp)",
        "3 2 4 2 add t2, t1, t1",
        "^ 2 load-use: waits for t1 from `lw t1, 0(sp)`, line 2",
        "4 2 2 0 addi t0, t0, -1",
        "5 2 4 2 bnez t0, loop",
        "^ 2 mispredicted branch",
    ]


def test_the_five_stage_diagram_is_the_textbooks(board):
    timed(board, "lw t0, (sp); add t1, t0, t0; j 1f; nop; 1: sub t2, t1, t0", "timing five-stage")
    assert diagram(board) == [
        "cycle 1               1   2   3   4   5   6   7   8   9   10  11",
        "lw t0, 0(sp)          IF  ID  EX  MEM WB",
        "add t1, t0, t0            IF  ID  --  EX  MEM WB                  waits: t0",
        "jal zero, 0x00400010          IF  --  ID  EX  MEM WB              flushes 2",
        "sub t2, t1, t0                                IF  ID  EX  MEM WB",
    ]


def test_the_dual_issue_diagram_shows_pipes_and_folds_long_waits(board):
    timed(board, "lw t0, (sp); div t1, sp, sp; add t2, t1, t0", "timing sifive7")
    assert diagram(board) == [
        "cycle 1               1   2   3   ... 16  17  18",
        "lw t0, 0(sp)          A   ==  ==",
        "div t1, sp, sp        B   ==  ==  ==  ==",
        "add t2, t1, t0            --  --  --  --  A   ==  waits: t1",
    ]


def test_stepping_shows_the_diagram(board):
    board.command("timing five-stage")
    board.paste("lw t0, (sp)\nadd t1, t0, t0\nnop\n")
    board.command("step")
    assert "IF  ID  --  EX" in board.command("step")


@pytest.mark.parametrize("line, words", [
    ("timing z80", "sifive7"), ("timing lines", "timing is off"), ("predictor psychic", "two-bit"),
    ("predictor entries=3", "power of two"), ("dcache size=32 ways=4", "line times ways"),
    ("dcache size", "needs a number"), ("dcache penalty=1001", "up to 1000"),
    ("icache write=back", "replace"), ("dcache replace=best", "fifo"),
])
def test_a_wrong_setting_is_explained_and_changes_nothing(board, line, words):
    assert words in board.command(line)
    assert board.command("dcache") == "off\n" and "timing is off" in board.command("timing")


def test_the_json_report_adds_up():
    result = run_source(NESTED + "lw t0, (sp)", "--timing", "sifive7", "--predictor", "two-bit",
                        "--icache", "on", "--dcache", "size=256,ways=2")
    report, timing = result.report, result.report["timing"]
    assert timing["stall_cycles"] == sum(timing["stalls"].values())
    assert report["cycles"] == (report["instructions"] - timing["dual_issue_cycles"]
                                + timing["stall_cycles"])
    assert timing["icache"]["accesses"] == report["instructions"]
    assert (timing["dcache"]["hit_rate"], timing["predictor"]["mispredicted"]) == (0, 6)
    assert result.stdout == b""


@pytest.mark.parametrize("model", ["sifive7", "e31"])
def test_a_timed_run_has_the_same_results(model):
    source = (ROOT / "tests" / "cases" / "course-compiler.s").read_text()
    plain, slow = run_source(source), run_source(source, "--timing", model, "--dcache", "on")
    assert plain.stdout == slow.stdout != b""
    assert all(plain.report[key] == slow.report[key] for key in ("instructions", "registers"))


@pytest.mark.parametrize("name", ["virt", "hifive1", "pico2"])
def test_the_cycle_counter_shows_the_labs_gain_on_every_board(name):
    result = rvbox("run", "--board", name, "--timing", "five-stage", "--timing-lines",
                   ROOT / "examples" / "schedule.s")
    plain, scheduled = map(int, result.stdout.split())
    assert (plain - scheduled, result.returncode) == (100, 0), result.stderr
    assert b"100 load-use: waits for t1" in result.stderr


def test_a_cache_too_big_for_the_board_is_refused():
    result = run_source("nop", "--board", "hifive1", "--dcache", "size=1024K")
    assert result.returncode == 125 and b"needs more RAM" in result.stderr
