// The page with a real board: the firmware's images on their emulators, behind serial.mjs.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { ON_EVERY_BOARD } from "./scenarios.mjs";
import { wireUp } from "./serial.mjs";
import { downloaded, newProject, onFirstVisit, source } from "./suite.mjs";

async function unplugging(bench, page) {
  await bench.write("spin: nop\nj spin # still here\n");
  await bench.click("Run");
  await bench.status(/Running · [1-9]/);
  await page.evaluate(() => window.unplug());
  await bench.sees(".notice", "cable was unplugged");
  await bench.status(/Ready/);
  await source(bench, "# still here");
  await page.evaluate(() => window.plugIn());
  await bench.sees(".connected");
  await bench.click("Step");
  await bench.status(/At the start/);
}

for (const board of ["pico2", "hifive1"]) {
  const useBoard = async (bench, page, test) => {
    await bench.click("Connect board");
    await bench.click("Choose a port");
    await bench.sees(".connected", board);
    for (const [name, scenario] of Object.entries({ ...ON_EVERY_BOARD, unplugging }))
      await test.test(name, async () => {
        await newProject(bench);
        await scenario(bench, page);
        await bench.sees(".connected", board);
      });
    await bench.click(`Connected: ${board}`);
    await bench.click("Disconnect");
    await page.waitForFunction(async () => !(await navigator.serial.requestPort()).readable);
  };
  onFirstVisit(board, useBoard, (profile) => wireUp(profile, board));
}

onFirstVisit(
  "without Web Serial the page says so, and still offers the firmware",
  async (bench) => {
    await bench.click("Connect board");
    await bench.sees("dialog", /no Web Serial.*BOOTSEL/);
    const { bytes } = await downloaded(bench, "Download rvbox.uf2");
    assert.ok(bytes.equals(readFileSync(new URL("../../build/pico2/rvbox.uf2", import.meta.url))));
  },
  (profile) => profile.addInitScript(() => delete Navigator.prototype.serial),
);
