// What the toolbar and the panes do to the guest: run it, step it, and change it.
import { computed, effect, signal, untracked } from "@preact/signals";
import { toHex, words } from "../bytes";
import type { BoardEvent, Stop } from "../link/answers";
import { answerOf, type Link, type Result } from "../link/link";
import { project, settings } from "../project/workspace";
import { atPrompt, currentLink, hasOutput, hooks, unlessLost, withBoard } from "./board";
import { fetchDevices, forgetSignals } from "./devices";
import {
  earlier,
  fetchProgram,
  followStore,
  forgetGuest,
  memoryAddress,
  placeOf,
  ROW_BYTES,
  refresh,
  snapshot,
  timing,
} from "./inspect";
import { registerTab, revealed, terminalTab } from "./layout";
import { problemsOf } from "./load";
import { notify } from "./notices";
import { forgetProgram, isCurrent, loadProgram, runProblems, sendOptions, speed } from "./program";
import { silence } from "./sound";
import { consoleScreen } from "./terminals";
import { codeAddress, dataAddress, terms, unsigned } from "./terms";

export type Move = "continue" | "step" | "stepi" | "next" | "finish" | "back" | "backi" | "reverse";

const LOOKS_BUSY_MS = 150; // a move that ends sooner does not make the toolbar flicker
const WATCH_EVERY_MS = 100;

export const running = signal(false);
/** Why the guest last stopped, if it has moved since it was reset. */
export const lastStop = signal<Stop | undefined>(undefined);

export const hasEnded = computed(() => {
  const registers = snapshot.value?.registers;
  return registers?.exit_code !== undefined || registers?.cause !== undefined;
});

let pauseWanted = false;
let errands: ((link: Link) => Promise<unknown>)[] = []; // to do in a short break from a run
let freeRun = false; // `continue` is under way, and can take such a break

const goesBack = (move: Move): boolean => move.startsWith("back") || move === "reverse";
const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

function clearRun(link: Link): void {
  link.forgetInput();
  consoleScreen.clear();
  hasOutput.value = false;
  lastStop.value = undefined;
  timing.value = new Map();
  forgetSignals();
}

/** Puts the guest at the start of the program that the editor shows. */
async function restart(link: Link): Promise<boolean> {
  clearRun(link);
  runProblems.value = [];
  if (isCurrent.value) {
    await link.command("query reset");
    link.files.reset();
  } else if (!(await loadProgram(link))) return false;
  if (!(await sendOptions(link))) return false;
  await refresh(link, false);
  earlier.value = undefined;
  return true;
}

function revealPosition(): void {
  const place = snapshot.value && placeOf(snapshot.value.registers);
  if (place && isCurrent.value) revealed.value = place;
}

function revealProblem(): void {
  const { file, line = 0 } = runProblems.value.find(({ severity }) => severity === "error") ?? {};
  if (file && line) revealed.value = { file, line, focus: true };
}

/** Keeps the panes moving while a command runs the guest. */
async function watch(link: Link, command: Promise<Result>): Promise<Result> {
  for (;;) {
    const result = await Promise.race([command, sleep(WATCH_EVERY_MS)]);
    if (result) return result as Result;
    if (pauseWanted || errands.length) link.stop(); // the first may have come before the move
    const isSlow = speed.value !== 0; // enough for the eye to follow
    if (!isSlow) earlier.value = undefined;
    await refresh(link, isSlow, false);
    if (isSlow) revealPosition();
  }
}

async function moveUntilStopped(link: Link, move: Move): Promise<Result> {
  for (;;) {
    freeRun = move === "continue";
    const result = await watch(link, link.command(`query move ${move}`, true)).finally(() => {
      freeRun = false;
    });
    const due = errands.splice(0);
    for (const errand of due) await errand(link);
    const wasBreak = due.length > 0 && answerOf<Stop>(result)?.reason === "interrupted";
    if (!wasBreak || pauseWanted) return result;
  }
}

async function perform(link: Link, move: Move): Promise<void> {
  const mustRestart = !isCurrent.value || !snapshot.value || (hasEnded.value && !goesBack(move));
  const ready = mustRestart ? await restart(link) : await sendOptions(link);
  if (!ready) return revealProblem();
  if (pauseWanted) await fetchProgram(link); // the pause may have cut the listing short
  // The first press of a stepping button shows the first line, which has not run yet.
  if (pauseWanted || (mustRestart && move !== "continue")) return revealPosition();
  const before = snapshot.value;
  const result = await moveUntilStopped(link, move);
  const stop = answerOf<Stop>(result);
  // The editor shows where a pause came, so the board's note about that is dropped.
  runProblems.value = stop?.reason === "interrupted" ? [] : problemsOf(result);
  if (result.values.has("cycles") || goesBack(move)) timing.value = result.values;
  if (move !== "continue") await followStore(link);
  await refresh(link, false);
  earlier.value = before;
  lastStop.value = stop ?? lastStop.value;
  if (stop?.reason === "interrupted") silence();
  if (stop?.reason !== "exit") revealPosition();
}

export function go(move: Move): void {
  if (running.value) return;
  pauseWanted = false;
  const lookBusy = () => {
    running.value = true;
  };
  if (move === "continue") {
    terminalTab.value = "Console";
    lookBusy();
  }
  void withBoard(async (link) => {
    const timer = setTimeout(lookBusy, LOOKS_BUSY_MS);
    try {
      await perform(link, move);
    } finally {
      clearTimeout(timer);
      running.value = false;
    }
  });
}

export function pause(): void {
  pauseWanted = true;
  if (!atPrompt.value) currentLink().stop();
}

export function reset(): void {
  pause();
  void withBoard(async (link) => ((await restart(link)) ? revealPosition() : revealProblem()));
}

/** Does something that needs the guest stopped. A run takes a break for it, and goes on. */
function meanwhile(errand: (link: Link) => Promise<unknown>): void {
  if (!freeRun) return void withBoard(errand);
  errands.push(errand);
  currentLink().stop();
}

async function attempt(link: Link, line: string): Promise<Result | undefined> {
  const result = await link.command(line);
  if (result.status !== 0) notify(problemsOf(result)[0]?.message ?? "");
  return result.status === 0 ? result : undefined;
}

/** The board works out the expression, so labels, characters and sums may all be typed. */
async function evaluate(link: Link, expression: string): Promise<number | undefined> {
  const result = await attempt(link, `query value ${expression}`);
  const bits = result && answerOf<{ bits: string }>(result)?.bits;
  return bits === undefined ? undefined : Number.parseInt(bits.slice(-8), 16);
}

function change(expression: string, command: (value: number) => string): void {
  meanwhile(async (link) => {
    const value = await evaluate(link, expression);
    if (value !== undefined && (await attempt(link, command(value)))) await refresh(link, true);
  });
}

export function setRegister(name: string, expression: string): void {
  const bits = name === "pc" ? codeAddress : unsigned;
  change(expression, (value) => `query set ${name} ${bits(value)}`);
}

export function setWord(address: number, expression: string): void {
  const bytes = (value: number) => words(value).subarray(0, terms.value.word_bytes);
  change(expression, (value) => `query write ${address} ${toHex(bytes(value))}`);
}

export function setFloat(name: string, number: string, isDouble: boolean): void {
  change("0", () => `set ${name} ${number}${isDouble ? " double" : ""}`);
}

export function showMemory(expression: string): void {
  meanwhile(async (link) => {
    const own = await evaluate(link, expression);
    if (own !== undefined) memoryAddress.value = dataAddress(own) - (dataAddress(own) % ROW_BYTES);
  });
}

/** Works a switch, a button, a pin or the keypad, by the prompt's command for it. */
export function setInput(command: string): void {
  const link = currentLink();
  link
    .urgent(command)
    .then(() => fetchDevices(link))
    .catch(unlessLost);
}

let promptLookIsDue = false;
let promptChangedProgram = false;
let promptIsBehind = false;

/** Gives the prompt the edits that were made while it was open. */
export function updatePrompt(): void {
  if (promptIsBehind) void withBoard(async () => {});
  promptIsBehind = false;
}

// Whatever is typed at the prompt may move the guest or replace it, so the panes ask again.
function promptWasUsed(event?: BoardEvent): void {
  if (event?.event === "program") {
    forgetProgram();
    promptChangedProgram = true;
  }
  if (event?.event === "stopped") lastStop.value = event;
  if (promptLookIsDue) return;
  promptLookIsDue = true;
  setTimeout(() => {
    promptLookIsDue = false;
    if (atPrompt.value) followPrompt(currentLink()).catch(unlessLost);
  }, WATCH_EVERY_MS);
}

async function followPrompt(link: Link): Promise<void> {
  const changed = promptChangedProgram;
  promptChangedProgram = false;
  if (changed) await fetchProgram(link);
  const before = snapshot.value;
  await refresh(link, false);
  if (before?.registers.instructions === snapshot.value?.registers.instructions) return;
  earlier.value = before;
  revealPosition();
  promptWasUsed(); // it may still be running
}

function forgetEverything(): void {
  errands = [];
  lastStop.value = undefined;
  runProblems.value = [];
  forgetProgram();
  forgetGuest();
}

/** Calls `act` each time that `read` gives something new. */
function onChange(read: () => unknown, act: () => unknown): void {
  const value = computed(read);
  let last = value.peek();
  effect(() => {
    if (value.value !== last) untracked(act);
    last = value.value;
  });
}

export function startRunner(): void {
  hooks.replaced = forgetEverything;
  hooks.interrupt = pause;
  hooks.promptWasUsed = promptWasUsed;
  hooks.beforePrompt = async (link) => isCurrent.value || restart(link);
  onChange(
    () => project.value.id,
    () => {
      pause();
      void withBoard(async (link) => {
        forgetEverything();
        clearRun(link);
      });
    },
  );
  onChange(
    () => JSON.stringify([settings.value, project.value.files.map((file) => file.breakpoints)]),
    () =>
      isCurrent.value && meanwhile((link) => sendOptions(link).then(() => refresh(link, false))),
  );
  // What the board said of the text stops being true once that is edited.
  onChange(
    () => project.value.files,
    () => {
      if (!isCurrent.value) runProblems.value = [];
      promptIsBehind = atPrompt.value && !isCurrent.value;
    },
  );
  onChange(
    () => speed.value,
    () => currentLink().aside(`speed ${speed.value}`).catch(unlessLost),
  );
  onChange(
    () => `${memoryAddress.value} ${registerTab.value}`,
    () => snapshot.value && !running.value && refresh(currentLink(), false).catch(unlessLost),
  );
}
