// Editing, running and debugging on the simulated board.
import assert from "node:assert/strict";
import { ON_EVERY_BOARD } from "./scenarios.mjs";
import { atLine, inProject, onFirstVisit, setValue, source, toggleBreakpoint } from "./suite.mjs";

onFirstVisit("the first program runs offline, by keyboard alone", async (bench, page) => {
  await page.context().setOffline(true);
  assert.equal(await page.locator(".guest, .problems").count(), 0);
  const focused = () =>
    page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
  const tabTo = async (name) => {
    for (let presses = 0; !name.test(await focused()); presses++) {
      assert.ok(presses < 40, `Tab never reaches ${name}`);
      if ((await focused()) === "Source") await page.keyboard.press("Escape");
      await page.keyboard.press("Tab");
    }
  };
  await tabTo(/^Run$/);
  await page.keyboard.press("Enter");
  await bench.prints("The sum is 55");
  await bench.status(/Finished/);
  await page.keyboard.press("Shift+F5");
  await bench.status(/At the start/);
  for (const key of ["F7", "F10", "F7", "F8"]) await page.keyboard.press(key);
  await bench.status(/Paused · 2 instructions/);
  await tabTo(/^pc is/);
  for (let row = 0; row <= 8; row++) await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await bench.sees('[aria-label="New value of s0"]:focus');
  await page.keyboard.type("1000\n");
  await page.keyboard.press("Control+Enter");
  await bench.prints("The sum is 1055");
});

for (const [name, scenario] of Object.entries(ON_EVERY_BOARD)) inProject(name, scenario);

inProject("errors and their advice appear while typing", async (bench, page) => {
  await bench.write('.data\n.string "é" ; x\n.text\naddi a0, a0\n');
  await bench.sees(".problem", /main.s:4.*too few operands.*addi rd, rs1, imm/);
  await bench.write("/* é */ j nowhere\n");
  await bench.sees(".cm-lintRange-error", /^nowhere$/);
  await page.keyboard.insertText("nowhere: nop\n");
  await page.locator(".problems").waitFor({ state: "detached" });
});

inProject("colour, completion and help", async (bench, page) => {
  await bench.write("main: li a0, 5 # five\n");
  await bench.sees(".syntax-mnemonic", "li");
  await bench.sees(".syntax-comment", "# five");
  await page.keyboard.type("mulhs");
  await bench.sees(".cm-completionInfo", "mulhsu rd, rs1, rs2");
  await page.keyboard.press("Enter");
  await bench.sees(".cm-line", /^mulhs$/);
  await page.keyboard.type("ebre");
  await bench.sees(".cm-completionMatchedText", /^ebre$/); // the list has caught up with the typing
  await bench.sees(".cm-completionInfo", "ebreak");
  await page.waitForTimeout(100); // CodeMirror ignores a key that comes just as the list opens
  await page.keyboard.press("Tab");
  await bench.sees(".cm-line", /^ebreak$/);
  await page.locator(".syntax-mnemonic", { hasText: "li" }).hover();
  await bench.sees(".cm-tooltip-hover", "li rd, value");
});

inProject("the instructions behind a line, and their fields", async (bench, page) => {
  await bench.write("nop\nli a0, 0x12345678\n");
  await bench.click("Step");
  await bench.sees(".instruction", /12345537lui a0, 0x12345.*li a0, 0x12345678/);
  await page.locator(".instruction", { hasText: "addi a0, a0, 1656" }).click();
  await bench.sees(".fields div", /011001111000imm/);
  await bench.sees(".fields div", /01010rd = a0/);
});

inProject("memory, formats, floats and CSRs", async (bench) => {
  await bench.write(
    '.data\n.space 4096\nword: .string "RISC"\n.text\nli t0, 3\nfcvt.s.w fa0, t0\nlw a0, word\nnop\n',
  );
  await bench.click("Step");
  await bench.enter("Go to", "word");
  await bench.holds("0x10011000", "0x43534952");
  await bench.field("Format").selectOption("Text");
  await bench.holds("0x10011000", "RISC");
  await bench.field("Format").selectOption("Unsigned");
  await setValue(bench, "0x10011000", "-1");
  await bench.click("Run");
  await bench.holds("a0", 4294967295);
  await bench.field("Format").selectOption("Auto");
  await bench.click("Back");
  await setValue(bench, "a0", "nonsense");
  await bench.sees(".notice", "'nonsense' is not defined");
  await bench.click("Dismiss");
  await bench.click("Float");
  await bench.holds("fa0", 3);
  await setValue(bench, "fa0", "0.1");
  await bench.holds("fa0", 0.1);
  await bench.click("CSRs");
  await bench.holds("fcsr", 0);
  await bench.click("Registers");
});

inProject("a WISC program has its own registers, words and addresses", async (bench, page) => {
  await bench.write(
    ".dialect wisc\n.data\n.word 1, 2\nn: .word 3\n.text\nmain: sub $t0, $t0, 2\nld $t1, n\nadd $v0, $t1, $t0\ntrap\n",
  );
  await bench.click("Step");
  await bench.click("Step");
  await bench.holds("$t0", -2);
  await bench.holds("pc", 2); // address 0 holds the jump to main
  assert.equal(await page.locator(".register").count(), 9);
  await setValue(bench, "0x0009", "-7");
  await bench.holds("0x0009", -7);
  await bench.holds("0x000a", 3); // n, the word after it
  await setValue(bench, "$t0", "-13");
  await bench.click("Run");
  await bench.holds("$v0", -10);
});

inProject("a crash is explained, and can be stepped back from", async (bench) => {
  await bench.example("crash.s");
  await bench.click("Run");
  await bench.status(/Crashed/);
  await bench.sees(".problem", /crash.s:20.*ra was overwritten/);
  await bench.click("Back");
  await bench.status(/Paused/);
});

inProject("check stops at a finding", async (bench, page) => {
  await bench.write("main: jal f\nli a7, 10\necall\nf: li s1, 5\nret\n");
  await page.getByLabel("Check").check();
  await bench.click("Run");
  await bench.sees(".problem", /s1 is not restored/);
  await bench.sees(".problem.note", /main.s:4/);
});

inProject("speed and breakpoints change in the middle of a run", async (bench, page) => {
  await bench.write("li t0, 100000\nloop: addi t0, t0, -1\nbnez t0, loop\nspin: nop\nj spin\n");
  await bench.field("Speed").fill("3");
  await bench.click("Run");
  await bench.status(/Running · \d\d? instructions/);
  await toggleBreakpoint(page, 5);
  await bench.field("Speed").press("End");
  await bench.status(/At a breakpoint · 200,003/);
});

inProject("a breakpoint stays with its line, and an edit starts afresh", async (bench, page) => {
  await bench.write("li a0, 1\nli a0, 2\nli a0, 3\n");
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("F9");
  await bench.click("Run");
  await bench.holds("a0", 2);
  await page.locator(".cm-content").press("Home");
  await page.keyboard.insertText("li a0, 9\n");
  await bench.status(/Changed/);
  await bench.click("Run");
  await bench.holds("a0", 9);
  await atLine(bench, "li a0, 3");
});

inProject("endless output can be paused", async (bench) => {
  await bench.write("again: addi a0, a0, 1\nli a7, 1\necall\nj again\n");
  await bench.click("Run");
  await bench.status(/Running · \d+,\d/);
  await bench.click("Pause");
  await bench.status(/Paused/);
});

inProject("source, names and output stay text", async (bench, page) => {
  const markup = "<img src=x onerror=alert(1)>";
  await bench.openFiles({
    [`${markup}.s`]: `.data\ns: .string "${markup}"\n.text\nla a0, s\nli a7, 4\necall\n.warning "${markup}"\n`,
  });
  await source(bench, markup);
  await bench.click("Run");
  await bench.prints(markup);
  await bench.sees(".problem", markup);
  assert.equal(await page.locator("img[src]").count(), 0);
});

inProject("ebreak pauses, and a change to an included file is noticed", async (bench) => {
  await bench.openFiles({
    "byte.txt": "A",
    "uses.s": '.data\nb: .incbin "byte.txt"\n.text\nlbu a0, b\nebreak\nnop\n',
  });
  await bench.sees(".project", "uses");
  await bench.click("Run");
  await bench.status(/At an ebreak/);
  await bench.holds("a0", 65);
  await bench.click("byte.txt");
  await bench.write("B");
  await bench.click("Run");
  await bench.holds("a0", 66);
});

onFirstVisit("Run takes the board back from the prompt's full screens", async (bench, page) => {
  await page.setViewportSize({ width: 1800, height: 1100 });
  for (const command of ["view", "edit"]) {
    await bench.click("Prompt");
    await bench.status(/At the prompt/);
    await bench.sees(".prompt .xterm-rows", /rvbox>\s*$/);
    await page.keyboard.type(`${command}\n`);
    await bench.sees(".prompt .xterm-rows", "# the next number");
    await page.keyboard.type("s");
    await bench.click("Run");
    await bench.status(/Finished/);
    await bench.prints("The sum is 55");
  }
});
