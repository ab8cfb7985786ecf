// Gives a project's program to a board.
import type { Diagnostic } from "../link/answers";
import { type Link, quote, type Result } from "../link/link";
import { type Project, programFiles } from "../project/project";

export interface Outcome {
  ok: boolean;
  problems: Diagnostic[];
}

export function problem(message: string): Diagnostic {
  return { severity: "error", file: null, line: 0, column: 0, width: 0, message, help: null };
}

/** A command's diagnostics, or failing those, the words in which it refused. */
export function problemsOf({ status, diagnostics, text }: Result): Diagnostic[] {
  return status === 0 || diagnostics.length ? diagnostics : [problem(text.trim())];
}

/** Sends commands until one fails. */
export async function sendAll(link: Link, lines: string[]): Promise<Outcome> {
  const problems: Diagnostic[] = [];
  for (const line of lines) {
    const result = await link.command(line);
    problems.push(...problemsOf(result));
    if (result.status !== 0) return { ok: false, problems };
  }
  return { ok: true, problems };
}

export async function assemble(link: Link, { files, settings }: Project): Promise<Outcome> {
  const sources = programFiles(files).map((file) => `source ${quote(file.name)}`);
  if (sources.length === 0)
    return {
      ok: false,
      problems: [problem("No file is part of the program. Tick one under Files.")],
    };
  await link.command("new");
  link.files.reset();
  return sendAll(link, [`option machine ${quote(settings.machine)}`, ...sources, "assemble"]);
}
