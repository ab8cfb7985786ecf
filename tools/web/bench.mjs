// Times the built page, and prints the figures as JSON for bench/page.py.
//
//     node tools/web/bench.mjs GAME.s LONG.s WORKLOAD.s...
//
// Times are taken inside the page, from a key press to the frame that shows its result.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { launch, newProfile, PAGE, Workbench } from "./browser.mjs";

const [game = "", long = "", ...workloads] = process.argv.slice(2);
const WATCH_MS = 3000;
const SETTLE_MS = 500;
const browser = await launch();

/** The median of that many results. */
async function median(/** @type {number} */ count, /** @type {() => Promise<number>} */ measure) {
  const results = [];
  while (results.length < count) results.push(await measure());
  return results.sort((one, other) => one - other)[count >> 1];
}

// Runs in the page. It notes when the status last changed, and when a key was last pressed.
function installClock() {
  const clock = { pressed: 0, drawn: 0, status: "" };
  Object.assign(window, { clock });
  addEventListener(
    "keydown",
    ({ timeStamp }) => Object.assign(clock, { pressed: timeStamp }),
    true,
  );
  new MutationObserver(() => {
    const status = document.querySelector(".status")?.textContent ?? "";
    if (status !== clock.status)
      requestAnimationFrame(() => Object.assign(clock, { status, drawn: performance.now() }));
  }).observe(document, { subtree: true, childList: true, characterData: true });
}

async function elapsedUntil(/** @type {Workbench} */ { page }, /** @type {RegExp} */ status) {
  const drawn = `clock.drawn > clock.pressed && ${status}.test(clock.status) && clock.drawn - clock.pressed`;
  for (;;) {
    const elapsed = await page.evaluate(drawn);
    if (elapsed) return Number(elapsed);
    await page.waitForTimeout(100);
  }
}

async function press(
  /** @type {Workbench} */ bench,
  /** @type {string} */ key,
  /** @type {RegExp} */ status,
) {
  await bench.page.keyboard.press(key);
  return elapsedUntil(bench, status);
}

async function visit() {
  const profile = await newProfile(browser);
  await profile.addInitScript(installClock);
  return Workbench.open(profile, PAGE);
}

async function ready() {
  const bench = await visit();
  const elapsed = await elapsedUntil(bench, /Ready/);
  await bench.page.context().close();
  return elapsed;
}

async function open(/** @type {Workbench} */ bench, /** @type {string} */ path) {
  await bench.openFiles({ [basename(path)]: readFileSync(path) });
  await bench.sees(".editor [role=tab]", basename(path));
  await bench.status(/Ready/);
}

async function workload(/** @type {Workbench} */ bench, /** @type {string} */ path) {
  await open(bench, path);
  const ms = await median(5, async () => {
    await bench.page.locator(".cm-content").press("Enter"); // so that each run assembles again
    await bench.page.waitForTimeout(SETTLE_MS);
    return press(bench, "F5", /Finished/);
  });
  return { ms, output: (await bench.page.locator(".console .xterm-rows").innerText()).trim() };
}

async function step(/** @type {Workbench} */ bench) {
  await press(bench, "F7", /At the start/);
  return median(21, () => press(bench, "F7", /Paused/));
}

/** For a while: the pictures drawn a second, and the longest wait for a frame. */
function watch(/** @type {Workbench} */ { page }) {
  return page.evaluate(async (duration) => {
    let [pictures, longest] = [0, 0];
    const canvas = /** @type {HTMLCanvasElement | null} */ (document.querySelector(".display"));
    const corner = () => canvas?.getContext("2d")?.getImageData(0, 0, 1, 1).data.join();
    const start = performance.now();
    for (let last = start, shown = corner(); last - start < duration; last = performance.now()) {
      await new Promise(requestAnimationFrame);
      longest = Math.max(longest, performance.now() - last);
      if (corner() !== shown) pictures++;
      shown = corner();
    }
    return { perSecond: (1000 * pictures) / duration, longest };
  }, WATCH_MS);
}

async function playGame(/** @type {Workbench} */ bench) {
  await open(bench, game);
  await bench.click("Run");
  await bench.sees(".display");
  const { perSecond } = await watch(bench);
  await press(bench, "F5", /Paused/);
  return perSecond;
}

async function endlessOutput(/** @type {Workbench} */ bench) {
  await bench.example("hello.s");
  await bench.write(
    "again: addi a0, a0, 1\nli a7, 1\necall\nmv t0, a0\nli a0, 10\nli a7, 11\necall\nmv a0, t0\nj again\n",
  );
  await press(bench, "F5", /Running · [1-9]/);
  const { longest } = await watch(bench);
  return { longest, pause: await press(bench, "F5", /Paused/) };
}

async function longFile(/** @type {Workbench} */ bench) {
  await open(bench, long);
  const run = await press(bench, "F5", /Finished/);
  const stepMs = await step(bench);
  await bench.page.locator(".cm-content").focus();
  const typing = bench.page.keyboard.type("# typed slowly\n", { delay: WATCH_MS / 20 });
  const [{ longest }] = await Promise.all([watch(bench), typing]);
  return { run, step: stepMs, longest };
}

const readyMs = await median(5, ready);
const bench = await visit();
const figures = {
  ready: readyMs,
  step: await step(bench),
  workloads: /** @type {object[]} */ ([]),
};
for (const path of workloads) figures.workloads.push(await workload(bench, path));
const rest = {
  game: await playGame(bench),
  endless: await endlessOutput(bench),
  long: await longFile(bench),
};
console.log(JSON.stringify({ ...figures, ...rest }));
await browser.close();
