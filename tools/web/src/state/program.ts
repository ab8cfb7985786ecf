// Keeps the board's program and options the same as the open project's.
import { computed, signal } from "@preact/signals";
import type { Bytes } from "../bytes";
import type { Diagnostic } from "../link/answers";
import { type Link, quote } from "../link/link";
import { type Project, programFiles, type Settings } from "../project/project";
import { project, projectFolder } from "../project/workspace";
import { forgetDevices } from "./devices";
import { fetchProgram, forgetGuest, timing } from "./inspect";
import { assemble, sendAll } from "./load";
import { forgetPoints, sendPoints } from "./points";

/** What the board's program was made from. */
const loaded = signal<{ recipe: string; sources: [string, Bytes][] } | undefined>(undefined);
/** What the board said while it assembled and ran the program. */
export const runProblems = signal<Diagnostic[]>([]);
/** Instructions a second, or 0 for no limit. */
export const speed = signal(0);

let sentSetup = "";
let sentTools = { check: "", timing: "" };

/** Options that a board forgets only by starting afresh. */
function setupCommands(settings: Settings): string[] {
  const lines = ["option input terminal", "option ebreak stop"];
  if (settings.arguments.trim()) lines.push(`args ${settings.arguments}`);
  if (!settings.bitmap) return lines;
  lines.push(`bitmap size ${settings.bitmapSize}`, `bitmap unit ${settings.bitmapUnit}`);
  return settings.bitmapBase ? [...lines, `bitmap base ${quote(settings.bitmapBase)}`] : lines;
}

function timingCommands({ timing, predictor, icache, dcache }: Settings): string[] {
  if (timing === "off") return ["timing off"];
  return [`timing ${timing}`, `predictor ${predictor}`, `icache ${icache}`, `dcache ${dcache}`];
}

/** All that makes a program, but for the contents of its files. */
function recipeOf({ id, files, settings }: Project): string {
  const names = programFiles(files).map(({ name }) => name);
  return JSON.stringify([id, settings.machine, setupCommands(settings), names]);
}

/** Whether the board has the program that the editor shows. Files that it writes do not count. */
export const isCurrent = computed(
  () =>
    loaded.value?.recipe === recipeOf(project.value) &&
    loaded.value.sources.every(([path, bytes]) => projectFolder.read(path) === bytes),
);

/** The board has another program now, or none. Its options are no longer known either. */
export function forgetProgram(): void {
  loaded.value = undefined;
  sentSetup = "";
}

async function setUp(link: Link, settings: Settings): Promise<boolean> {
  const lines = setupCommands(settings);
  if (lines.join() === sentSetup) return true;
  await link.attach();
  sentTools = { check: "check off", timing: "timing off" };
  const { ok, problems } = await sendAll(link, lines);
  sentSetup = ok ? lines.join() : "";
  runProblems.value = problems;
  return ok;
}

/** Assembles the open project on the board. If that fails, `runProblems` says why. */
export async function loadProgram(link: Link): Promise<boolean> {
  const wanted = project.value;
  loaded.value = undefined;
  forgetPoints();
  forgetDevices();
  if (await setUp(link, wanted.settings)) {
    await link.command(`option calendar ${Date.now()}`);
    const { ok, problems } = await assemble(link, wanted);
    runProblems.value = problems;
    if (ok) await fetchProgram(link);
    if (ok) loaded.value = { recipe: recipeOf(wanted), sources: [...link.files.sources] };
  }
  if (!loaded.value) forgetGuest();
  return loaded.value !== undefined;
}

async function sendTool(
  link: Link,
  tool: "check" | "timing",
  lines: string[],
): Promise<Diagnostic[]> {
  if (sentTools[tool] === lines.join()) return [];
  const { ok, problems } = await sendAll(link, lines);
  sentTools[tool] = ok ? lines.join() : "";
  if (tool === "timing") timing.value = new Map();
  return problems;
}

/** Sends what may change in the middle of a run. Returns false if the board refuses any of it. */
export async function sendOptions(link: Link): Promise<boolean> {
  const { files, settings } = project.value;
  await link.command(`speed ${speed.value}`);
  const problems = [
    ...(await sendTool(link, "check", [settings.check ? "check on" : "check off"])),
    ...(await sendTool(link, "timing", timingCommands(settings))),
    ...(isCurrent.value ? await sendPoints(link, files) : []),
  ];
  if (problems.length) runProblems.value = problems;
  return problems.every(({ severity }) => severity !== "error");
}
