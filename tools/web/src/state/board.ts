// The board that runs the program: the simulated one, or a real one while it is connected. Jobs
// take turns on it, and the prompt has it between them while its tab is in front.
import { effect, signal } from "@preact/signals";
import { SerialWire } from "../boards/serial";
import { SimulatedWire } from "../boards/simulated";
import { type Bytes, encode, NO_BYTES } from "../bytes";
import type { BoardEvent, BoardInfo } from "../link/answers";
import { Link, LinkLost, type Wire } from "../link/link";
import { projectFolder } from "../project/workspace";
import { hearDevice } from "./devices";
import { terminalTab } from "./layout";
import { notify } from "./notices";
import { consoleScreen, promptScreen } from "./terminals";

const CTRL_C = "\x03";
const LEAVE_AGAIN_MS = 250;
// Undoes whatever a full-screen command left set, and rubs out the prompt's last line.
const AFTER_PROMPT = "\x1b[?1047l\x1b[!p\r\x1b[K";

/** Undefined while a board is starting or being connected. */
export const boardInfo = signal<(BoardInfo & { real: boolean }) | undefined>(undefined);
export const connecting = signal(false);
export const hasOutput = signal(false);
export const atPrompt = signal(false);

/** What run.ts wants to know. */
export const hooks = {
  replaced: () => {},
  beforePrompt: async (_link: Link) => true,
  promptWasUsed: (_event?: BoardEvent) => {},
  interrupt: () => {},
};

let link: Link;
let serial: SerialWire | undefined;
let unplugged: SerialPortInfo | undefined; // the kind of port to take back when it appears
let jobs: Promise<unknown> = Promise.resolve();
let waitingJobs = 0;
let prompt: { ended: Promise<unknown>; leaving: boolean } | undefined;

export const currentLink = (): Link => link;
export const isBusy = (): boolean => waitingJobs > 0;

/** A lost link has been reported already, so whoever was using it just stops. */
export function unlessLost(error: unknown): void {
  if (!(error instanceof LinkLost)) reportError(error);
}

/** Runs a job when those before it are done. */
export function withBoard(job: (link: Link) => Promise<unknown>): Promise<unknown> {
  waitingJobs++;
  jobs = jobs
    .then(leavePrompt)
    .then(() => job(link))
    .catch(unlessLost)
    .then(() => (--waitingJobs === 0 && terminalTab.value === "Prompt" ? enterPrompt() : undefined))
    .catch(unlessLost);
  return jobs;
}

async function enterPrompt(): Promise<void> {
  await hooks.beforePrompt(link);
  link.forgetInput();
  const ended = link
    .command("prompt", true)
    .then(() => link.command("assemble")) // an edit made there is announced only now
    .catch(unlessLost)
    .then(() => {
      const byUser = !prompt?.leaving; // with Ctrl-D or quit
      prompt = undefined;
      atPrompt.value = false;
      promptScreen.terminal.write(AFTER_PROMPT);
      if (byUser) terminalTab.value = "Console";
    });
  prompt = { ended, leaving: false };
  atPrompt.value = true;
}

// Ctrl-C drops a half-typed line or stops a run, and the end of input then ends the prompt.
async function leavePrompt(): Promise<void> {
  if (!prompt) return;
  prompt.leaving = true;
  const ask = () => {
    link.forgetInput();
    link.stop();
    link.type(NO_BYTES);
  };
  const timer = setInterval(ask, LEAVE_AGAIN_MS);
  ask();
  await prompt.ended;
  clearInterval(timer);
  link.forgetInput();
}

function showAtPrompt(bytes: Bytes, taken: () => void): boolean {
  if (prompt?.leaving) taken();
  else if (prompt) promptScreen.terminal.write(bytes, taken);
  return prompt !== undefined;
}

function showOutput(bytes: Bytes, taken: () => void): void {
  if (showAtPrompt(bytes, taken)) return;
  hasOutput.value = true;
  terminalTab.value = "Console";
  consoleScreen.terminal.write(bytes, taken);
}

function hear(event: BoardEvent): void {
  if (event.event === "device") hearDevice(link, event.name, event.bytes).catch(unlessLost);
  if (prompt && event.event !== "diagnostic") hooks.promptWasUsed(event);
}

function use(wire: Wire, lost: (why: string) => void): Promise<unknown> {
  link?.close();
  const fresh = new Link(wire, projectFolder, {
    output: showOutput,
    message: showAtPrompt,
    event: hear,
    lost,
  });
  link = fresh;
  boardInfo.value = undefined;
  hooks.replaced();
  return withBoard(async () => {
    await fresh.attach();
    const info = await fresh.query<BoardInfo>("board");
    if (info) boardInfo.value = { ...info, real: wire.real };
    else if (wire.real) lost("its firmware is older than this page");
  });
}

export function useSimulated(): void {
  unplugged = undefined;
  void use(new SimulatedWire(), (why) => {
    // One that never started would fail again at once.
    if (!boardInfo.value) return notify(`This browser cannot start the simulated board: ${why}`);
    notify(`The simulated board failed (${why}), and was started again. Your work is safe.`);
    useSimulated();
  });
}

export async function useSerial(port: SerialPort): Promise<void> {
  useSimulated(); // which lets go of any port that is open
  connecting.value = true;
  try {
    await serial?.closed;
    serial = await SerialWire.connect(port);
    await use(serial, (why) => {
      const retry = { label: "Reconnect", run: () => useSerial(port) };
      notify(
        `The board is not connected: ${why}. The simulated one is in use, and your work is safe.`,
        retry,
      );
      useSimulated();
      unplugged = port.getInfo();
    });
  } catch {
    notify("That port could not be opened. Close any other program or tab that is using it.");
  }
  connecting.value = false;
}

function pluggedIn({ target }: Event): void {
  const port = target as SerialPort;
  const isSameKind = JSON.stringify(port.getInfo()) === JSON.stringify(unplugged);
  if (isSameKind && !connecting.value) void useSerial(port);
}

/** Keys for the guest, or for the prompt while that is open. */
export function typeText(text: string): void {
  if (text === CTRL_C && prompt) link.stop();
  else if (text === CTRL_C) hooks.interrupt();
  else link.type(encode(text));
  if (prompt) hooks.promptWasUsed();
}

export function startBoard(): void {
  useSimulated();
  navigator.serial?.addEventListener("connect", pluggedIn);
  consoleScreen.terminal.onData(typeText);
  promptScreen.terminal.onData((text) => prompt && typeText(text));
  // Any job leaves the prompt first, and comes back to it if its tab is in front.
  effect(() => {
    if ((terminalTab.value === "Prompt") === atPrompt.peek()) return;
    if (terminalTab.value === "Prompt") hooks.interrupt();
    void withBoard(async () => {});
  });
}
