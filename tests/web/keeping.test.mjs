// Nothing is lost: storage, tabs, files and links.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PAGE, Workbench } from "../../tools/web/browser.mjs";
import { downloaded, inProject, onFirstVisit, saved, source, toggleBreakpoint } from "./suite.mjs";

// What the first release stored and linked to. It must open in every later one: never edit it.
const FORMAT_1 = JSON.parse(readFileSync(new URL("format-1.json", import.meta.url)));

async function projectNames(bench) {
  await bench.page.locator(".project").click();
  await bench.sees(".items li");
  const names = await bench.page.locator(".items strong").allInnerTexts();
  await bench.click("Close");
  return names;
}

function storeRecords(page, records) {
  return page.evaluate(async (records) => {
    const opening = indexedDB.open("rvbox");
    await new Promise((resolve) => opening.addEventListener("success", resolve));
    const change = opening.result.transaction("projects", "readwrite");
    for (const record of records) {
      const files = record.files?.map((file) => ({ ...file, bytes: Uint8Array.from(file.bytes) }));
      change.objectStore("projects").put({ ...record, files });
    }
    await new Promise((resolve) => change.addEventListener("complete", resolve));
  }, records);
}

onFirstVisit("work survives a reload, an endless loop and a crash", async (bench, page) => {
  await bench.write("spin: nop\nj spin\n");
  await toggleBreakpoint(page, 1);
  await toggleBreakpoint(page, 3);
  await toggleBreakpoint(page, 1);
  await bench.click("Run");
  await bench.status(/Running · [1-9]/);
  await page.locator(".cm-content").pressSequentially("# the last word");
  await page.reload();
  await source(bench, "j spin# the last word");
  await bench.sees(".breakpoint");
  await bench.write("# before the crash");
  await saved(bench);
  const debuggerLine = await page.context().newCDPSession(page);
  debuggerLine.send("Page.crash").catch(() => {});
  await page.waitForEvent("crash");
  await source(await Workbench.open(page.context()), "# before the crash");
});

onFirstVisit("two tabs follow each other, and a clash keeps both versions", async (bench, page) => {
  await bench.write("# one");
  await saved(bench);
  const other = await Workbench.open(page.context());
  await other.write("# two");
  await source(bench, "# two");
  assert.equal((await projectNames(bench)).length, 1);
  await other.page.evaluate(() => {
    BroadcastChannel.prototype.postMessage = () => {}; // as if its news came too late
  });
  await other.write("# from the second tab");
  await saved(other);
  await bench.write("# from the first tab");
  await other.sees(".notice", "Both versions");
  await saved(other);
  await Promise.all([page.reload(), other.page.reload()]);
  await source(bench, "# from the first tab");
  await source(other, "# from the second tab");
});

onFirstVisit("format 1 opens whole, and a later format is left alone", async (bench, page) => {
  await storeRecords(page, [FORMAT_1.record, { key: "later", format: 999 }]);
  await page.reload();
  await bench.sees(".notice", "saved by a later rvbox");
  await bench.sees(".project", "Übung 3");
  await source(bench, "# Grüße");
  await bench.click("Run");
  await bench.status(/At a breakpoint/);
  await bench.click("Run");
  await bench.prints("255 first");
  assert.equal(await bench.field("Timing").inputValue(), "e31");
  await page.goto(PAGE + FORMAT_1.link);
  await bench.sees(".project", "Linked");
  await bench.click("Run");
  await bench.prints("255 first");
});

onFirstVisit("an example or a link replaces nothing and runs nothing", async (bench, page) => {
  await bench.write("li a0, 4321 # día\nli a7, 1\necall\n");
  await bench.click("Share");
  const link = await bench.field("Link").inputValue();
  await bench.click("Close");
  await bench.write("# my own work");
  await bench.example("hello.s");
  await page.goto("about:blank");
  await page.goto(link);
  await source(bench, "4321 # día");
  await bench.status(/Ready/);
  assert.equal(await page.locator(".guest").count(), 0);
  assert.deepEqual(await projectNames(bench), ["My first program", "hello", "My first program"]);
  await page.goto(link.slice(0, -30));
  await bench.sees(".notice", "damaged");
  await page.locator(".project").click();
  await page.locator(".items .item").nth(2).click();
  await source(bench, "# my own work");
});

onFirstVisit("the link to send names no folder, and opens when it is pasted", async (bench) => {
  await bench.write("# for a friend");
  await bench.click("Share");
  const link = await bench.field("Link to send").inputValue();
  assert.match(link, /^rvbox\.html#v1=[\w-]+$/);
  await bench.click("Close");
  await bench.example("hello.s");
  await bench.click("Share");
  await bench.enter("A link to open", link);
  await source(bench, "# for a friend");
});

// Reading the list of projects waits until the page's `release` is called.
function holdStorage() {
  const gate = new Promise((resolve) => Object.assign(window, { release: resolve }));
  const getAll = IDBObjectStore.prototype.getAll;
  IDBObjectStore.prototype.getAll = function () {
    const held = {};
    getAll.call(this).onsuccess = ({ target: { result } }) =>
      gate.then(() => Object.assign(held, { result }).onsuccess());
    return held;
  };
}

onFirstVisit("while another project opens, the old one takes no typing", async (bench, page) => {
  await bench.write("# old");
  await page.evaluate(holdStorage);
  await page.locator(".project").click();
  await bench.click("New project");
  await bench.write("# too early");
  assert.equal(await page.locator(".cm-content").textContent(), "# old");
  await page.evaluate(() => window.release());
  await bench.sees(".project", "Untitled");
});

onFirstVisit(
  "from a static host, full storage is reported and the work can be rescued",
  async (bench, page) => {
    const server = createServer((_, response) => response.end(readFileSync(new URL(PAGE))));
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    const origin = `http://127.0.0.1:${server.address().port}`;
    try {
      const debuggerLine = await page.context().newCDPSession(page);
      await debuggerLine.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: 100_000 });
      await page.goto(origin);
      await bench.status(/Ready/);
      assert.deepEqual(bench.complaints.splice(0), [`${origin}/`]);
      await bench.write("# precious");
      await saved(bench);
      await bench.openFiles({ "noise.bin": randomBytes(400_000) });
      await bench.sees("[role=alert]", "storage is full");
      assert.ok((await downloaded(bench, "Download them")).bytes.length > 400_000);
      await page.reload();
      await source(bench, "# precious");
      bench.complaints.splice(0);
    } finally {
      server.close();
      server.closeAllConnections();
    }
  },
);

inProject(
  "a dropped folder opens with its data, and comes back from its download",
  async (bench, page) => {
    const folder = join(mkdtempSync(join(tmpdir(), "rvbox-")), "lab 4");
    mkdirSync(join(folder, "data"), { recursive: true });
    writeFileSync(join(folder, "data", "byte.bin"), Buffer.of(200, 0));
    writeFileSync(join(folder, "other.s"), "main: nop\n");
    const text =
      '.data\r\nb: .incbin "data/byte.bin" # caf\xe9\r\n.text\r\nlbu a0, b\r\nli a7, 1\r\necall\r\n';
    writeFileSync(join(folder, "main.s"), Buffer.from(text, "latin1"));
    const debuggerLine = await page.context().newCDPSession(page);
    const data = { items: [], files: [folder], dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"])
      await debuggerLine.send("Input.dispatchDragEvent", { type, x: 300, y: 300, data });
    await bench.sees(".project", "lab 4");
    rmSync(join(folder, ".."), { recursive: true });
    await source(bench, "# café");
    await bench.click("other.s");
    await bench.sees(".left-out");
    const { name, bytes } = await downloaded(bench, "Download");
    await bench.example("hello.s");
    await bench.openFiles({ [name]: bytes });
    await bench.sees(".project", "lab 4");
    await bench.click("Run");
    await bench.prints("200");
  },
);

inProject("files are added, renamed and deleted", async (bench) => {
  await bench.write("jal helper\nli a7, 1\necall\nli a7, 10\necall\n");
  await bench.click("New file");
  await bench.write(".globl helper\nhelper: li a0, 77\nret\n");
  await bench.click("Files");
  await bench.enter("Name of new.s", "main.s");
  await bench.sees(".files small", "exists already");
  await bench.enter("Name of new.s", "my helper.s");
  await bench.click("Delete");
  await bench.click("Close");
  await bench.sees(".problem", "'helper' is not defined");
  await bench.click("Undo");
  await bench.click("Run");
  await bench.prints("77");
});

inProject("a program cannot write over its source", async (bench) => {
  const text = '.data\nf: .string "main.s"\n.text\nla a0, f\nli a1, 1\nli a7, 1024\necall\n';
  await bench.write(text);
  await bench.click("Run");
  await bench.holds("a0", -1);
  assert.equal((await downloaded(bench, "Download")).bytes.toString(), text);
});

inProject("a program renames and removes data files, and never source", async (bench) => {
  const call = (number, from, to) =>
    `li a0, -100\nla a1, ${from}\nli a2, ${number === 35 ? 0 : -100}\nla a3, ${to}\nli a4, 0
     li a7, ${number}\necall\nsnez a0, a0\nslli s0, s0, 1\nor s0, s0, a0\n`;
  await bench.openFiles({
    "old.txt": "kept",
    "spare.txt": "gone",
    "tidy.s": `# rvbox: machine linux\n.data\nold: .string "old.txt"\nnew: .string "new.txt"
      spare: .string "spare.txt"\nself: .string "tidy.s"\n.text\nmain:
      ${call(276, "old", "new")}${call(35, "spare", "new")}${call(35, "self", "new")}
      ${call(276, "new", "self")}${call(35, "old", "new")}mv a0, s0\nli a7, 93\necall\n`,
  });
  await bench.sees('[aria-selected="true"]', "tidy.s");
  await bench.click("Run");
  await bench.status(/exit code 7/);
  await bench.sees("[role=tablist]", /^tidy.s\W*new.txt$/);
  await bench.click("new.txt");
  await source(bench, "kept");
});

inProject("source saved as UTF-16 runs", async (bench) => {
  await bench.openFiles({ "wide.asm": Buffer.from("\ufeffli a0, 33\r\n", "utf16le") });
  await bench.sees(".project", "wide");
  await bench.click("Run");
  await bench.holds("a0", 33);
});
