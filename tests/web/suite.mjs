// What the suites share: one browser, and a check after each test that the page complained of nothing.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch, newProfile, Workbench } from "../../tools/web/browser.mjs";

export const browser = await launch();
after(() => browser.close());

let shared;

async function check(bench, body, context) {
  await body(bench, bench.page, context);
  assert.deepEqual(bench.complaints.splice(0), []);
}

export async function newProject(bench) {
  await bench.page.locator(".project").click();
  await bench.click("New project");
  await bench.page.locator("dialog").waitFor({ state: "detached" });
  await bench.status(/Ready/);
}

/** A test in a new, empty project of a page that is kept open, which saves starting one. */
export function inProject(name, body) {
  test(name, async () => {
    const bench = shared ?? (await Workbench.open(await newProfile(browser)));
    shared = undefined; // a failure may leave it in any state
    await newProject(bench);
    await check(bench, body);
    shared = bench;
  });
}

/** A test on a first visit. `prepare` gets the browser profile before the page loads. */
export function onFirstVisit(name, body, prepare = async () => {}) {
  test(name, async (context) => {
    const profile = await newProfile(browser);
    try {
      await prepare(profile);
      await check(await Workbench.open(profile), body, context);
    } finally {
      await profile.close();
    }
  });
}

export const saved = (bench) => bench.sees('.project[data-saving="false"]');
export const source = (bench, text) => bench.sees(".cm-content", text);
export const atLine = (bench, text) => bench.sees(".next-line", text);

export const toggleBreakpoint = (page, line) =>
  page
    .locator(".cm-lineNumbers .cm-gutterElement:visible", { hasText: new RegExp(`^${line}$`) })
    .click();

export async function setValue(bench, name, text) {
  await bench.page.locator(`.value[data-name="${name}"]`).click();
  await bench.enter(`New value of ${name}`, text);
}

export async function downloaded(bench, button) {
  const [download] = await Promise.all([bench.page.waitForEvent("download"), bench.click(button)]);
  const parts = [];
  for await (const part of await download.createReadStream()) parts.push(part);
  return { name: download.suggestedFilename(), bytes: Buffer.concat(parts) };
}
