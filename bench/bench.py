"""Prints the project's figures as Markdown tables. mk/bench.mk says how to name the peers."""

import argparse
import re
import statistics
from collections.abc import Callable, Sequence

import measure
import page
import programs
from measure import BUILD, RVBOX, SCRATCH, Program
from targets import NATIVE, Row, Table, corners, peers

BOARDS = ("virt", "hifive1", "pico2")
INTERPRET = ("--engine", "interpret")
TIME_HEADINGS = ("rvbox, s", "RARS, s", "Times RARS")


def against_rars(program: Program, seconds: float, runs: int = 1) -> Row:
    rars = measure.rars(program)
    if not rars:
        return f"{seconds:.3f}", "", ""
    return f"{seconds:.3f}", f"{runs * rars.seconds:.2f}", f"{runs * rars.seconds / seconds:.1f}"


def timed(program: Program, *options: str) -> Row:
    return against_rars(program, measure.seconds(program, *options))


def costs(workloads: Sequence[Program], columns: dict[str, Sequence[str]]) -> Table:
    yield "Workload", *columns
    rows = []
    for program in workloads:
        rows.append([measure.cost(program, *options) for options in columns.values()])
        yield program.name, *(f"{cost:.2f}" for cost in rows[-1])
    yield "geometric mean", *(f"{statistics.geometric_mean(each):.2f}" for each in zip(*rows))


def times(workloads: Sequence[Program], *options: str) -> Table:
    yield "Workload", *TIME_HEADINGS
    for program in workloads:
        yield program.name, *timed(program, *options)


def cost() -> Table:
    """Firmware instructions per guest instruction"""
    return costs(programs.INTEGER, {"Translator": (), "Interpreter": INTERPRET,
                                    "Interpreter, hifive1": ("--board", "hifive1")})


def integer() -> Table:
    """Whole runs, in seconds"""
    yield "Workload", "Translator", "Interpreter", "--board native", "RARS"
    for program in programs.INTEGER:
        rars = measure.rars(program)
        yield (program.name, *(f"{measure.seconds(program, *options):.3f}"
                               for options in ((), INTERPRET, NATIVE)),
               f"{rars.seconds:.2f}" if rars else "")


def other_cost() -> Table:
    """Other kinds of code: firmware instructions per guest instruction"""
    return costs(programs.untuned(), {"Translator": (), "Interpreter": INTERPRET})


def other() -> Table:
    """Other kinds of code: whole runs"""
    return times(programs.untuned())


def services() -> Table:
    """Floating point, output, input of 20,000 lines, and a small program"""
    return times([programs.MANDEL, programs.PRINT, programs.reader(20000), programs.SMALL])


def sources() -> Table:
    """Long sources"""
    yield "Lines", *TIME_HEADINGS
    for lines in (1000, 10000, 100000):
        yield f"{lines:,}", *timed(programs.straight_line(lines))


def observed() -> Table:
    """Under the checks, a timing model and history: firmware instructions per guest instruction"""
    yield "Workload", "--check", "--timing sifive7", "history on"
    for program in programs.INTEGER:
        history = measure.count_at_prompt(program.path, "history on") / measure.counts(program)[0]
        figures = (measure.cost(program, "--check"), measure.cost(program, "--timing", "sifive7"),
                   history)
        yield program.name, *(f"{each:.1f}" for each in figures)


def small_board() -> Table:
    """On hifive1, over the first 100,000 steps: firmware instructions per guest instruction"""
    tools = ((), ("--check",), ("--timing", "sifive7"))
    yield "Workload", "Plain", "--check", "--timing sifive7"
    for program in (*programs.INTEGER, programs.MANDEL):
        figures = (measure.cost(program, "--board", "hifive1", *tool, steps=100_000)
                   for tool in tools)
        yield program.name, *(f"{each:.0f}" for each in figures)


def grading() -> Table:
    """Grading 200 submissions with 5 cases each, against 1,000 times one run of RARS"""
    yield "Runs", *TIME_HEADINGS
    folder, one_run = programs.grading_class(200, 5)
    yield "1,000", *against_rars(one_run, measure.median_run([RVBOX, "test", folder]).seconds, 1000)


def memory() -> Table:
    """Memory, in bytes; the stack is the kernel's, after assembling and running a small program"""
    yield "Board", "Code and constants", "Static RAM and stacks", "Stack used", "Stack"
    for board in BOARDS:
        sizes = measure.run(["riscv64-unknown-elf-size", BUILD / board / "rvbox.elf"]).output
        text, data, bss = map(int, sizes.splitlines()[1].split()[:3])
        info = measure.run([RVBOX, "console", "--board", board, programs.SMALL.path],
                           b"run\ninfo\n").output
        stack = re.findall(rb"stack +(\d+) of (\d+)", info)[0]
        yield board, *(f"{int(size):,}" for size in (text, data + bss, *stack))


# Counts are the same on any machine. Times need one that is doing nothing else.
COUNTS = (cost, other_cost, corners, observed, small_board, memory)
TIMES = (peers, integer, other, services, sources, grading, page.workbench)
TABLES: dict[str, Sequence[Callable[[], Table]]] = {
    "counts": COUNTS, "times": TIMES,
    **{table.__name__.replace("_", "-"): (table,) for table in COUNTS + TIMES}}


def print_table(make_table: Callable[[], Table]) -> None:
    print(f"## {make_table.__doc__}\n")
    for number, row in enumerate(make_table()):
        print("| " + " | ".join(row) + " |", flush=True)
        if number == 0:
            print("|---" + "|--:" * (len(row) - 1) + "|")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help="any of " + ", ".join(TABLES))
    names = parser.parse_args().tables or ["counts", "times"]
    if unknown := set(names) - set(TABLES):
        parser.error(f"no table {', '.join(sorted(unknown))}; there are {', '.join(TABLES)}")
    SCRATCH.mkdir(parents=True, exist_ok=True)
    for name in names:
        for table in TABLES[name]:
            print_table(table)


if __name__ == "__main__":
    main()
