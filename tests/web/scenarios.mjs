// Things that a student does, which must go the same way on every board.
import assert from "node:assert/strict";
import { atLine, setValue, toggleBreakpoint } from "./suite.mjs";

const SQUARES = `.data
total: .word 7
.text
main: li s0, 3
  mv a0, s0
  jal square
  la t0, total
  sw a0, 0(t0)
  li a7, 1
  ecall
  li a7, 10
  ecall
square: addi sp, sp, -4
  sw s0, 0(sp)
  mul a0, a0, a0
  addi sp, sp, 4
  ret
`;

async function debugging(bench, page) {
  await bench.write(SQUARES);
  await bench.click("Step");
  await atLine(bench, "li s0, 3");
  await bench.click("Step");
  await bench.sees('.changed[data-name="s0"]', "3");
  await toggleBreakpoint(page, 15);
  await bench.click("Run");
  await bench.status(/At a breakpoint · 5 instructions/);
  await bench.click("Calls");
  await bench.sees(".call", /square.*a0 = 3.*main.s:15/);
  await bench.sees(".call", /main.*main.s:6/);
  await bench.click("Stack");
  await bench.sees(".stack-row", /0\(sp\)3square/);
  await bench.click("Memory");
  await setValue(bench, "a0", "s0 + 9");
  await bench.holds("a0", 12);
  await bench.click("Finish");
  await atLine(bench, "la t0, total");
  await bench.holds("a0", 144);
  await bench.click("Back");
  await atLine(bench, "ret");
  await bench.click("Reverse");
  await atLine(bench, "mul a0, a0, a0");
  await toggleBreakpoint(page, 15);
  await bench.click("Reset");
  await bench.status(/At the start/);
  for (const line of ["mv a0, s0", "jal square", "la t0, total", "sw a0", "li a7, 1"]) {
    await bench.click("Next");
    await atLine(bench, line);
  }
  await bench.sees('.changed[data-name="0x10010000"]', "9");
  await bench.sees(".memory-row .tag", "total");
  await bench.click("Run");
  await bench.prints("9");
  await bench.status(/Finished · 14 instructions/);
}

async function readingInput(bench, page) {
  await bench.example("sum.s");
  await bench.click("Run");
  await bench.status(/Waiting for input/);
  await page.keyboard.type("41\b0\n2\n0\n");
  await bench.prints("sum: 42");
  await bench.status(/Finished/);
}

async function pausingAnEndlessLoop(bench, page) {
  await bench.write("spin: addi t0, t0, 1\nj spin\n");
  await bench.click("Run");
  await bench.status(/Running · [1-9]/);
  await bench.click("Pause");
  await bench.status(/Paused/);
  assert.notEqual(await page.locator('[data-name="t0"]').innerText(), "0");
}

async function usingThePrompt(bench, page) {
  await bench.write(SQUARES);
  await bench.click("Prompt");
  await bench.sees(".prompt", "rvbox>");
  await page.keyboard.type("step 2\n");
  await bench.holds("a0", 3);
  await atLine(bench, "jal square");
  await page.keyboard.type("print a0 * 1111\n");
  await bench.sees(".prompt", "3333");
  await page.keyboard.type("new"); // half a line, which must not be entered
  await bench.click("Next");
  await bench.holds("a0", 9);
  await bench.click("Console");
}

async function clickingAPin(bench) {
  await bench.write(`li s0, 0xffff0040
  li t0, 1
  sw t0, 4(s0)
wait: lw t1, 0(s0)
  andi t1, t1, 16
  beqz t1, wait
  sw t0, 8(s0)
  li a7, 10
  ecall
`);
  await bench.click("Run");
  await bench.sees('[aria-label="Pin 0: output, low"]');
  await bench.click("Pin 4: input, low");
  await bench.status(/Finished/);
  await bench.sees('[aria-label="Pin 0: output, high"]');
  await bench.sees('[aria-label="Waveform of pin 0"]');
}

async function timingALoad(bench) {
  await bench.write("lw t0, 0(sp)\nadd t1, t0, t0\nlw t2, 0(sp)\nli a7, 10\necall\n");
  await bench.field("Timing").selectOption("five-stage");
  await bench.click("Step");
  await bench.field("D-cache").selectOption("size=256 line=16 ways=1");
  await bench.click("Run");
  await bench.sees(".diagram tr", /add t1, t0, t0.*load-use/);
  await bench.sees(".stall", /Load-use1/);
  await bench.sees(".figures div", /D-cache hits50.0%1 miss in 2/);
}

async function usingFiles(bench) {
  await bench.openFiles({
    "a-library.s": ".globl open\nopen: li a7, 1024\necall\nret\n",
    "names.s": ".eqv SIZE 5\n",
    "input.txt": "hello",
    "copy.s": `.include "names.s"
.data
from: .string "input.txt"
to: .string "output.txt"
buffer: .space 8
.text
main: la a0, from
  li a1, 0
  jal open
  la a1, buffer
  li a2, SIZE
  li a7, 63
  ecall
  la a0, to
  li a1, 1
  jal open
  la a1, buffer
  li a2, 4
  li a7, 64
  ecall
  li a7, 10
  ecall
`,
  });
  await bench.sees('[aria-selected="true"]', "copy.s");
  await bench.click("Run");
  await bench.status(/Finished/);
  await bench.click("output.txt");
  await bench.sees(".cm-line", /^hell$/);
}

async function drawingAndTyping(bench, page) {
  await bench.write(`.data
screen: .space 64
.text
  la s0, screen
  li t0, 0xff8000
  sw t0, 20(s0)
  li s1, 0xffff0000
poll: lw t0, 0(s1)
  beqz t0, poll
  lw t0, 4(s1)
  sw t0, 20(s0)
  li a7, 10
  ecall
`);
  await bench.click("Settings");
  await page.getByLabel("Show memory as a picture").check();
  await bench.enter("Size in pixels", "4x4");
  await bench.click("Close");
  await bench.click("Run");
  await showsPixel(page, 1, 1, [255, 128, 0]);
  await page.locator(".display").press("A");
  await showsPixel(page, 1, 1, [0, 0, 65]);
}

export function showsPixel(page, x, y, colour) {
  const matches = ([x, y, wanted]) =>
    document
      .querySelector(".display")
      ?.getContext("2d")
      .getImageData(x, y, 1, 1)
      .data.slice(0, 3)
      .join() === wanted;
  return page.waitForFunction(matches, [x, y, colour.join()], { polling: 50 });
}

export const ON_EVERY_BOARD = {
  debugging,
  readingInput,
  pausingAnEndlessLoop,
  usingThePrompt,
  clickingAPin,
  timingALoad,
  usingFiles,
  drawingAndTyping,
};
