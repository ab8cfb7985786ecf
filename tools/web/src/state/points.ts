// Keeps the board's breakpoints the same as those in the editor's gutter.
import type { Diagnostic } from "../link/answers";
import { answerOf, type Link } from "../link/link";
import { findFile, type ProjectFile } from "../project/project";
import { listing, program } from "./inspect";
import { problemsOf } from "./load";

const numbers = new Map<number, number>(); // the board's number for the point at each address

export function forgetPoints(): void {
  numbers.clear();
}

/** Where a line's instructions begin. A line that has none stands for the next that has. */
export function addressesOf(file: number, line: number): number[] {
  const rows = listing.value;
  let best = Number.POSITIVE_INFINITY;
  for (const [, , , , rowFile, rowLine = 0] of rows)
    if (rowFile === file && rowLine >= line) best = Math.min(best, rowLine);
  const isOfLine = (index: number) => rows[index]?.[4] === file && rows[index][5] === best;
  return rows
    .filter((_, index) => isOfLine(index) && !isOfLine(index - 1))
    .map(([address]) => address);
}

function wantedAddresses(files: ProjectFile[]): Set<number> {
  const ofFile = (name: string, index: number) =>
    findFile(files, name)?.breakpoints.flatMap((line) => addressesOf(index, line)) ?? [];
  return new Set(program.value?.files.flatMap(ofFile));
}

/** Returns the board's objection, if it has no room for them all. */
export async function sendPoints(link: Link, files: ProjectFile[]): Promise<Diagnostic[]> {
  const wanted = wantedAddresses(files);
  for (const [address, number] of numbers) {
    if (wanted.has(address)) continue;
    await link.command(`delete ${number}`);
    numbers.delete(address);
  }
  for (const address of wanted) {
    if (numbers.has(address)) continue;
    const result = await link.command(`query break ${address}`);
    const point = answerOf<{ number: number }>(result);
    if (!point) return problemsOf(result);
    numbers.set(address, point.number);
  }
  return [];
}
