"""The workbench's figures. tools/web/bench.mjs takes them in headless Chromium."""

import json
from collections.abc import Iterator, Sequence

import measure
import programs

# It paints all of a 320 by 240 frame in a new colour, and sleeps for 16 ms as a game would.
GAME = """# rvbox: machine fpgrars
        li   s1, 0x01010101
frame:  li   t0, 0xff000000
        li   t1, 0xff012c00
        addi s0, s0, 1
        andi t2, s0, 63
        mul  t2, t2, s1
pixels: sw   t2, 0(t0)
        addi t0, t0, 4
        bne  t0, t1, pixels
        li   a0, 16
        li   a7, 32
        ecall
        j    frame
"""


def workbench() -> Iterator[Sequence[str]]:
    """The workbench in headless Chromium, from a key press to the frame that shows its result"""
    paths = [programs.save("game.s", GAME), programs.straight_line(20000).path,
             *(program.path for program in programs.INTEGER)]
    figures = json.loads(measure.run(["node", measure.ROOT / "tools/web/bench.mjs", *paths]).output)
    yield "What", "Figure", "Times RARS"
    yield "Ready, on a first visit", f"{figures['ready']:.0f} ms", ""
    yield "A step", f"{figures['step']:.0f} ms", ""
    for program, run in zip(programs.INTEGER, figures["workloads"]):
        measure.check_output(program, run["output"].encode())
        rars = measure.rars(program)
        times = f"{1000 * rars.seconds / run['ms']:.0f}" if rars else ""
        yield f"Run {program.name}", f"{run['ms']:.0f} ms", times
    yield "A 320 by 240 game", f"{figures['game']:.0f} frames a second", ""
    for name, group, key in (("Endless output: the longest frame", "endless", "longest"),
                             ("Endless output: Pause", "endless", "pause"),
                             ("20,000 lines: assemble and run", "long", "run"),
                             ("20,000 lines: a step", "long", "step"),
                             ("20,000 lines: the longest frame while typing", "long", "longest")):
        yield name, f"{figures[group][key]:.0f} ms", ""
