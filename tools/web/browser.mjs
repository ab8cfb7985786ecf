// Drives the built page in headless Chromium, as a person would. The tests and the bench share it.
import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

export const PAGE = new URL("../../build/web/rvbox.html", import.meta.url).href;
const PATIENCE_MS = 1000 * Number(process.env.PATIENCE_SECONDS ?? 60);

/** $CHROMIUM, or the one on the path. Its sandbox is on, except for root, who cannot have it. */
export function launch() {
  const name = process.env.CHROMIUM ?? "chromium";
  return chromium.launch({
    executablePath: execFileSync("sh", ["-c", 'command -v "$0"', name]).toString().trim(),
    chromiumSandbox: process.getuid?.() !== 0,
    args: ["--disable-gpu", "--disable-quic"],
  });
}

/** A browser profile of its own, on a small laptop's screen. */
export async function newProfile(/** @type {import("playwright-core").Browser} */ browser) {
  const profile = await browser.newContext({ viewport: { width: 1366, height: 768 } });
  profile.setDefaultTimeout(PATIENCE_MS);
  return profile;
}

export class Workbench {
  /** Errors that the page threw or logged, and anything that it asked of a network. */
  complaints = /** @type {string[]} */ ([]);

  constructor(/** @type {import("playwright-core").Page} */ page) {
    this.page = page;
    page.on("pageerror", (error) => this.complaints.push(String(error.stack)));
    page.on("console", (entry) => entry.type() === "error" && this.complaints.push(entry.text()));
    page.on("request", (request) => {
      if (!/^(file|blob|data):/.test(request.url())) this.complaints.push(request.url());
    });
    page.on("dialog", (dialog) => dialog.accept());
  }

  static async open(/** @type {import("playwright-core").BrowserContext} */ profile, url = PAGE) {
    const bench = new Workbench(await profile.newPage());
    await bench.page.goto(url);
    await bench.status(/Ready/);
    return bench;
  }

  /** Waits until something that matches the selector has that text. */
  async sees(/** @type {string} */ selector, /** @type {string | RegExp} */ hasText = "") {
    try {
      await this.page.locator(selector, { hasText }).first().waitFor();
    } catch {
      const texts = await this.page
        .locator(`${selector}, .status, .problem, .notice`)
        .allInnerTexts();
      throw new Error(
        `no ${selector} with ${hasText} in ${JSON.stringify([texts, this.complaints])}`,
      );
    }
  }

  status(/** @type {RegExp} */ text) {
    return this.sees(".status", text);
  }

  prints(/** @type {string | RegExp} */ text) {
    return this.sees(".console .xterm-rows", text);
  }

  /** A register by its name, or a word of memory by its address. */
  holds(/** @type {string} */ name, /** @type {string | number} */ value) {
    return this.sees(`.value[data-name="${name}"]`, new RegExp(`^${value}$`));
  }

  /** Clicks the button or tab that has that text or label. An open dialog's come first. */
  click(/** @type {string} */ name) {
    const matches = `:is(button, button *):text-is("${name}"), button[aria-label="${name}"]`;
    return this.page.locator(matches).last().click();
  }

  field(/** @type {string} */ label) {
    return this.page.locator(`[aria-label="${label}"]:is(input, select)`).last();
  }

  async enter(/** @type {string} */ label, /** @type {string} */ text) {
    await this.field(label).fill(text);
    await this.page.keyboard.press("Enter");
  }

  /** Replaces the text in the editor. */
  async write(/** @type {string} */ source) {
    await this.page.locator(".cm-content").focus();
    await this.page.keyboard.press("Control+a");
    await this.page.keyboard.insertText(source);
  }

  /** Opens files, given as their contents by name, with the Open button. */
  async openFiles(/** @type {Record<string, string | Buffer>} */ files) {
    const [chooser] = await Promise.all([
      this.page.waitForEvent("filechooser"),
      this.click("Open"),
    ]);
    const mimeType = "application/octet-stream";
    await chooser.setFiles(
      Object.entries(files).map(([name, content]) => ({
        name,
        mimeType,
        buffer: Buffer.from(content),
      })),
    );
  }

  async example(/** @type {string} */ name) {
    await this.click("Examples");
    await this.click(name);
    await this.sees(".editor [role=tab]", name);
  }
}
