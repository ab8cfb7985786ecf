// A project: files and settings. These types are part of the stored format, which
// docs/internals/workbench.md describes. A project is never changed in place.
import { type Bytes, encode, toHex } from "../bytes";

export interface ProjectFile {
  name: string; // a path with forward slashes
  bytes: Bytes;
  inProgram: boolean; // given to the assembler; others are there to be included or opened
  breakpoints: number[]; // lines
}

export const DEFAULT_SETTINGS = {
  machine: "auto",
  arguments: "",
  check: false,
  timing: "off",
  predictor: "default",
  icache: "off",
  dcache: "off",
  bitmap: false,
  bitmapSize: "512x256",
  bitmapUnit: "1x1",
  bitmapBase: "",
};

export type Settings = typeof DEFAULT_SETTINGS;

export interface Project {
  id: string;
  name: string;
  files: ProjectFile[];
  settings: Settings;
}

export const randomName = (): string =>
  Array.from(crypto.getRandomValues(new Uint32Array(3)), (word) => word.toString(36)).join("");

/** Takes from `given` only the settings that exist and have the right type. */
export function settingsFrom(given: Record<string, unknown> = {}): Settings {
  const entries = Object.entries(DEFAULT_SETTINGS).map(([name, usual]) => [
    name,
    typeof given[name] === typeof usual ? given[name] : usual,
  ]);
  return Object.fromEntries(entries);
}

/** The assembler does not read UTF-16, which Notepad calls "Unicode". */
function withoutUtf16(bytes: Bytes): Bytes {
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[toHex(bytes.subarray(0, 2))];
  return encoding ? encode(new TextDecoder(encoding).decode(bytes)) : bytes;
}

export function newFile(name: string, content: Bytes | string, inProgram = false): ProjectFile {
  const bytes = typeof content === "string" ? encode(content) : content;
  return { name, bytes: isSource(name) ? withoutUtf16(bytes) : bytes, inProgram, breakpoints: [] };
}

export function newProject(name: string, files: ProjectFile[], settings = {}): Project {
  return { id: randomName(), name, files, settings: settingsFrom(settings) };
}

export const isSource = (name: string): boolean => /\.(s|asm|riscv|rv|jim|wisc)$/i.test(name);

const isElf = (bytes: Bytes): boolean => String.fromCharCode(...bytes.subarray(0, 4)) === "\x7fELF";

export const isRunnable = (file: ProjectFile): boolean =>
  isSource(file.name) || /\.kmd$/i.test(file.name) || isElf(file.bytes);

const texts = new WeakMap<Bytes, string | null>();

/** A file as the editor shows it, or null if it is not text. */
export function textOf(file: ProjectFile): string | null {
  if (!texts.has(file.bytes)) texts.set(file.bytes, decodeText(file.bytes));
  return texts.get(file.bytes) ?? null;
}

function decodeText(bytes: Bytes): string | null {
  if (bytes.includes(0)) return null;
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes); // as RARS saves on Windows
  }
}

/** "a\b/../c.s" is "a/c.s". */
export function normalPath(path: string): string {
  const parts: string[] = [];
  for (const part of path.normalize().split(/[/\\]/))
    if (part === "..") parts.pop();
    else if (part !== "" && part !== ".") parts.push(part);
  return parts.join("/");
}

export const folderOf = (path: string): string => path.slice(0, path.lastIndexOf("/") + 1);

/** Letter case is a last resort, for programs that were written on Windows. */
export function findFile(files: ProjectFile[], path: string): ProjectFile | undefined {
  const name = normalPath(path);
  return (
    files.find((file) => file.name === name) ??
    files.find((file) => file.name.toLowerCase() === name.toLowerCase())
  );
}

const INCLUDE = /^[ \t]*\.(?:include|import)[ \t]+"?([^"\r\n]+)/gim;
const includes = new WeakMap<Bytes, string[]>(); // a game's sources are megabytes long

function includesOf(file: ProjectFile): string[] {
  const scan = () =>
    Array.from(textOf(file)?.matchAll(INCLUDE) ?? [], ([, path = ""]) => path.trim());
  const paths = includes.get(file.bytes) ?? scan();
  includes.set(file.bytes, paths);
  return paths;
}

/** The files that another names in an `.include`. */
export function includedFiles(files: ProjectFile[]): Set<ProjectFile> {
  const included = new Set<ProjectFile>();
  for (const file of files.filter(({ name }) => isSource(name)))
    for (const path of includesOf(file)) {
      const found = findFile(files, folderOf(file.name) + path);
      if (found && found !== file) included.add(found);
    }
  return included;
}

/** The files to assemble, in order. One that is included comes in through its includer. */
export function programFiles(files: ProjectFile[]): ProjectFile[] {
  const chosen = files.filter((file) => file.inProgram);
  if (chosen.length < 2) return chosen;
  const included = includedFiles(files);
  const roots = chosen.filter((file) => !included.has(file));
  return roots.length ? roots : chosen.slice(0, 1);
}

/**
 * Guesses the program among files that were opened together: one main file, which goes first, and
 * the libraries beside it. A folder of separate exercises thus runs one of them, not all at once.
 */
export function guessProgram(files: ProjectFile[]): ProjectFile[] {
  const has = (file: ProjectFile, pattern: RegExp) => pattern.test(textOf(file) ?? "");
  const hasEntry = (file: ProjectFile) => has(file, /^[ \t]*(main|_?_start)[ \t]*:/m);
  const isLibrary = (file: ProjectFile) => has(file, /^[ \t]*\.globa?l\b/m) && !hasEntry(file);
  const included = includedFiles(files);
  const roots = files.filter((file) => isRunnable(file) && !included.has(file));
  const main =
    roots.find((file) => /(^|\/)main\.\w+$/i.test(file.name)) ??
    roots.find(hasEntry) ??
    roots.find((file) => !isLibrary(file)) ??
    roots[0] ??
    (files.length === 1 ? files[0] : undefined);
  if (!main) return files;
  const belongs = (file: ProjectFile) =>
    roots.includes(file) && isLibrary(file) && file.name.startsWith(folderOf(main.name));
  const others = files.filter((file) => file !== main);
  return [
    { ...main, inProgram: true },
    ...others.map((file) => ({ ...file, inProgram: belongs(file) })),
  ];
}
