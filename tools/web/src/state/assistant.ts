// A second simulated board that never runs anything. It assembles the text as it is typed and
// answers the editor's questions, so these work while the real one is busy or slow.
import { computed, effect, signal } from "@preact/signals";
import { SimulatedWire } from "../boards/simulated";
import type { BoardInfo, Diagnostic, Encoding, ProgramSymbol, Words } from "../link/answers";
import { Link, LinkLost } from "../link/link";
import type { Project } from "../project/project";
import { project, projectFolder } from "../project/workspace";
import { assemble } from "./load";

const TYPING_PAUSE_MS = 300;

export const about = signal<BoardInfo | undefined>(undefined);
export const vocabulary = signal<Words>({ mnemonics: [], registers: [] });
export const sourceProblems = signal<Diagnostic[]>([]);
export const sourceSymbols = signal<ProgramSymbol[]>([]);

let attached: Promise<Link> | undefined;
let work: Promise<unknown> = Promise.resolve();
let checking: Link | undefined;

async function start(): Promise<Link> {
  const folder = { ...projectFolder, mayWrite: () => false };
  const lost = () => {
    attached = undefined;
  };
  const link = new Link(new SimulatedWire(), folder, { lost });
  await link.attach();
  return link;
}

/** Does one job at a time. If the board crashes, that job has no answer and the next gets a new board. */
function consult<Answer>(job: (link: Link) => Promise<Answer>): Promise<Answer | undefined> {
  const answer = work
    .then(async () => {
      attached ??= start();
      return job(await attached);
    })
    .catch((error) => {
      if (!(error instanceof LinkLost)) reportError(error);
      return undefined;
    });
  work = answer;
  return answer;
}

export function helpFor(word: string): Promise<string | undefined> {
  return consult(async (link) => {
    const { status, text } = await link.command(`help ${word}`);
    return status === 0 ? text.trimEnd() : undefined;
  });
}

export const encodingOf = (bits: number): Promise<Encoding | undefined> =>
  consult((link) => link.query<Encoding>(`encoding ${bits}`));

async function check(link: Link, checked: Project, isCurrent: () => boolean): Promise<void> {
  if (!isCurrent()) return;
  checking = link;
  const { ok, problems } = await assemble(link, checked);
  checking = undefined;
  if (!isCurrent()) return;
  sourceProblems.value = problems;
  if (ok) sourceSymbols.value = (await link.query<ProgramSymbol[]>("symbols")) ?? [];
}

const identities = new WeakMap<object, number>();
let lastIdentity = 0;

function identityOf(bytes: object): number {
  if (!identities.has(bytes)) identities.set(bytes, ++lastIdentity);
  return identities.get(bytes) as number;
}

/** Changes whenever the assembler's result might. */
const contents = computed(() => {
  const { files, settings } = project.value;
  return JSON.stringify([
    settings.machine,
    files.map((f) => [f.name, f.inProgram, identityOf(f.bytes)]),
  ]);
});

export function startAssistant(): void {
  void consult(async (link) => {
    about.value = await link.query<BoardInfo>("board");
    vocabulary.value = (await link.query<Words>("words")) ?? vocabulary.value;
  });
  effect(() => {
    const wanted = contents.value;
    const job = (link: Link) => check(link, project.peek(), () => contents.peek() === wanted);
    const timer = setTimeout(() => consult(job), TYPING_PAUSE_MS);
    checking?.stop();
    return () => clearTimeout(timer);
  });
}
