"""The tables of figures that have a target: costs in the corners, and times against the peers."""

import os
import statistics
from collections.abc import Iterator, Sequence

import measure
import programs
from measure import ROOT, Program

Row = Sequence[str]
Table = Iterator[Row]  # the headings come first

NATIVE = ("--board", "native")
LONG_RUN = 25_000_000  # instructions, about as many as the integer workloads have


def judged(work: str, figure: float, target: float) -> Row:
    shown = f"{figure:.0f}" if figure >= 100 else f"{figure:.2f}"
    return work, shown, f"{target:.3g}", "yes" if figure <= target else "NO"


def large_code() -> Table:
    spread = programs.spread_functions(400)
    yield judged("400 small hot functions, 256 bytes apart", measure.cost(spread), 4)
    yield judged("20,000 hot instructions", measure.cost(programs.long_loop(20000, LONG_RUN)), 6)
    largest = programs.long_loop(100000, LONG_RUN)
    yield judged("100,000 hot instructions, against the interpreter", measure.cost(largest),
                 measure.cost(largest, "--engine", "interpret"))
    for size, board, program in ((300, "hifive1", programs.LOOP_300),
                                 (900, "hifive1", programs.long_loop(900, 1_000_000)),
                                 (5000, "pico2", programs.long_loop(5000, 1_000_000))):
        yield judged(f"A loop of {size:,} instructions on {board}",
                     measure.cost(program, "--board", board), 45)


def outside() -> Table:
    for workloads, target in ((programs.FLOATS, 4), (programs.POLLS, 30), (programs.ECALLS, 15),
                              ([programs.BITMAP], 3), ([programs.TIMER], 15)):
        for program in workloads:
            yield judged(" ".join((program.name, *program.options)), measure.cost(program), target)
    firmware = measure.counts(programs.FILE)[1]
    yield judged("file4096.s, for each byte moved", firmware / programs.FILE_BYTES, 8)


def slowdown_at_prompt(program: Program, command: str) -> float:
    path = programs.with_unreached_label(program)
    return measure.count_at_prompt(path, command) / measure.counts(program)[1]


def tools() -> Table:
    for options, target in ((("--check",), 50), (("--timing", "sifive7"), 60)):
        worst = max(measure.cost(program, *options) for program in programs.INTEGER)
        yield judged(f"{' '.join(options)}, the worst integer workload", worst, target)
    for work, command in (("A breakpoint that is not hit", "break unreached"),
                          ("profile on", "profile on")):
        worst = max(slowdown_at_prompt(program, command) for program in programs.INTEGER)
        yield judged(f"{work}, times a plain run, the worst", worst, 2)
    total = measure.count_at_prompt(programs.CONDITION.path, "break loop if *(sp) == -1")
    yield judged("A breakpoint whose condition reads memory, for each hit",
                 total / programs.CONDITION_HITS, 200)


def corners() -> Table:
    """The corners: firmware instructions per guest instruction, on virt unless a board is named"""
    yield "Work", "Cost", "Target", "Met"
    yield from large_code()
    yield from outside()
    yield from tools()


def race(work: str, ours: Sequence[str | os.PathLike[str]], peer: str,
         theirs: Sequence[str | os.PathLike[str]], same_output: bool = True) -> tuple[Row, float]:
    mine, other = measure.side_by_side([str(word) for word in ours], [str(word) for word in theirs])
    if same_output and mine.output.strip() != other.output.strip():
        raise SystemExit(f"{work}: rvbox printed {mine.output[:200]!r}, and {peer} "
                         f"{other.output[:200]!r}")
    ratio = mine.seconds / other.seconds
    return (work, f"{mine.seconds * 1000:.1f}", peer, f"{other.seconds * 1000:.1f}",
            f"{ratio:.2f}"), ratio


def against_qemu() -> Table:
    program, image = programs.billion()
    bare = ["qemu-system-riscv32", "-M", "virt", "-nodefaults", "-display", "none", "-bios",
            str(image)]
    yield *race("matmul.s, a billion instructions", measure.rvbox_run(program), "bare QEMU", bare,
                same_output=False)[0], "1.3"
    for name in os.environ.get("COMPILED", "").split():
        path = ROOT / name
        yield *race(path.name, measure.rvbox_run(Program(path)), "qemu-riscv32",
                    ["qemu-riscv32", path])[0], "2.5"


def against_fpgrars(fpgrars: str) -> Table:
    def native(program: Program) -> tuple[Row, float]:
        return race(f"{program.name}, --board native", measure.rvbox_run(program, *NATIVE),
                    "FPGRARS", [ROOT / fpgrars, "--no-video", programs.for_fpgrars(program).path],
                    same_output=program in programs.INTEGER)

    yield *native(programs.HELLO)[0], "0.5"
    ratios = []
    for program in programs.INTEGER:
        row, ratio = native(program)
        ratios.append(ratio)
        yield *row, ""
    yield "the five, geometric mean", "", "", "", f"{statistics.geometric_mean(ratios):.2f}", "0.5"
    for program in (programs.FLOATS[0], programs.ECALLS[0], programs.PRINT):
        yield *native(program)[0], ""


def peers() -> Table:
    """Whole runs against the fastest peers, side by side"""
    yield "Work", "rvbox, ms", "Peer", "Peer, ms", "Times as long", "Target"
    yield from against_qemu()
    if fpgrars := os.environ.get("FPGRARS"):
        yield from against_fpgrars(fpgrars)
