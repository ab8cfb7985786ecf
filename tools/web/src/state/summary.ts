// What follows from the state of the run: the next line, the problems, and a line of status.
import { computed } from "@preact/signals";
import type { Diagnostic } from "../link/answers";
import { sourceProblems } from "./assistant";
import { atPrompt, boardInfo, connecting } from "./board";
import { placeOf, snapshot } from "./inspect";
import { isCurrent, runProblems, speed } from "./program";
import { hasEnded, lastStop, running } from "./run";

const REASONS: Record<string, string> = {
  breakpoint: "At a breakpoint",
  watchpoint: "At a watchpoint",
  ebreak: "At an ebreak",
  check: "Stopped by a check",
  history_start: "Cannot go further back",
};

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const isWaiting = computed(
  () => running.value && snapshot.value?.registers.waiting === true,
);

export const nextPlace = computed(() => {
  const registers = snapshot.value?.registers;
  const blurred = running.value && speed.value === 0 && !isWaiting.value;
  const hidden = !registers || !isCurrent.value || blurred || registers.exit_code !== undefined;
  return hidden ? undefined : placeOf(registers);
});

export const problems = computed((): Diagnostic[] => {
  const all = [...sourceProblems.value, ...runProblems.value];
  const identity = ({ file, line, column, message }: Diagnostic) =>
    [file, line, column, message].join();
  return [...new Map(all.map((each) => [identity(each), each])).values()];
});

export const status = computed((): string => {
  const registers = snapshot.value?.registers;
  if (connecting.value) return "Connecting to the board";
  if (!boardInfo.value) return "Starting";
  if (!registers && running.value) return "Starting";
  if (!registers) return runProblems.value.length ? "Not run: see the errors below" : "Ready";
  const count = counted(registers.instructions, "instruction");
  if (running.value) return `${isWaiting.value ? "Waiting for input" : "Running"} · ${count}`;
  if (atPrompt.value) return `At the prompt · ${count}`;
  if (!isCurrent.value) return "Changed: the next run starts afresh";
  if (registers.exit_code === 0) return `Finished · ${count}`;
  if (registers.exit_code !== undefined)
    return `Finished with exit code ${registers.exit_code} · ${count}`;
  if (hasEnded.value) return `Crashed · ${count}`;
  if (registers.instructions === 0) return "At the start";
  return `${REASONS[lastStop.value?.reason ?? ""] ?? "Paused"} · ${count}`;
});
