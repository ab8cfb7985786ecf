// The devices of the other machines, on the simulated board. scenarios.mjs has pins and the bitmap.
import assert from "node:assert/strict";
import { showsPixel } from "./scenarios.mjs";
import { inProject } from "./suite.mjs";

inProject("switches light LEDs, and a button the digits", async (bench, page) => {
  await bench.write(`.globl _start
_start: li s0, 0xff200000
loop: lw t0, 0x40(s0)
  sw t0, 0(s0)
  lw t0, 0x50(s0)
  sw t0, 0x20(s0)
  j loop
`);
  await bench.field("Machine").selectOption("de1soc");
  await bench.click("Run");
  await bench.click("Switch 3");
  await bench.sees('[aria-label="LED 3 is on"]');
  await page.locator(".part-buttons .push").first().focus();
  await page.keyboard.down("Space");
  await page.locator('[aria-label="Digit 0"] .lit').waitFor({ state: "attached" });
  await page.keyboard.up("Space");
  await page.locator('[aria-label="Digit 0"] .lit').waitFor({ state: "detached" });
  await bench.click("Pause");
});

inProject("the keypad", async (bench, page) => {
  await bench.write(
    "li s0, 0xffff0010\nli t0, 2\nscan: sb t0, 2(s0)\nlbu a0, 4(s0)\nbeqz a0, scan\n",
  );
  await bench.click("Run");
  await page.getByLabel("Key 6").hover();
  await page.mouse.down();
  await bench.holds("a0", 0x42);
  await page.mouse.up();
});

inProject("a slider sets what the ADC reads", async (bench) => {
  await bench.example("lab-knob.s");
  await bench.click("Run");
  await bench.field("Voltage on pin 26").fill("1650");
  await bench.click("Reset");
  await bench.status(/At the start/);
  await bench.click("Run");
  await bench.prints(/16[45]\d/);
});

inProject("a machine's own display appears at its full size", async (bench, page) => {
  await bench.write(
    "# rvbox: machine fpgrars\nli t0, 0xff000000\nli t1, 7\nsb t1, 321(t0)\nli a7, 10\necall\n",
  );
  await bench.click("Run");
  await showsPixel(page, 1, 1, [255, 0, 0]);
  const { width, height, x, y } = await page.locator(".display").boundingBox();
  assert.ok(width >= 320 && width / height === 320 / 240 && x + width < 1366 && y + height < 768);
});

inProject("MIDI notes sound", async (bench, page) => {
  await page.evaluate(() => {
    const start = OscillatorNode.prototype.start;
    OscillatorNode.prototype.start = function (...when) {
      window.hertz = this.frequency.value;
      start.apply(this, when);
    };
  });
  await bench.write("li a0, 69\nli a1, 20\nli a2, 0\nli a3, 100\nli a7, 33\necall\n");
  await bench.click("Run");
  await bench.sees(".notes", "A4");
  assert.equal(await page.evaluate(() => window.hertz), 440);
});

inProject("the LCD", async (bench) => {
  await bench.example("jim-clock.s");
  await bench.click("Run");
  await bench.sees(".lcd", /\d/);
});
