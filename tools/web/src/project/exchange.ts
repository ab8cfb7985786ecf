// Projects coming and going: opened and dropped files, downloads, and links.
//
// A download of several files is a zip archive, with the settings in rvbox.json. A link carries the
// same archive after "#v1=", in URL-safe base64.
import { unzipSync, zipSync } from "fflate";
import { type Bytes, decode, encode, fromBase64, toBase64 } from "../bytes";
import { notify } from "../state/notices";
import {
  guessProgram,
  isRunnable,
  newFile,
  newProject,
  normalPath,
  type Project,
  type ProjectFile,
} from "./project";
import { addFiles, openNew } from "./workspace";

const MANIFEST = "rvbox.json";
const LINK_MARK = "#v1=";
const MOST_FILES = 2000;
const MOST_BYTES = 64 << 20;
const LONGEST_LINK = 1 << 20; // Chromium refuses an address of twice that

interface Manifest {
  name?: unknown;
  program?: unknown;
  settings?: Record<string, unknown>;
}

export interface Incoming {
  path: string;
  file: File;
}

const isClutter = (path: string): boolean => /(^|\/)(\.[^./]|__MACOSX\/)/.test(path);

/** Counts what comes in, and throws as soon as it is too much. */
function budget(): (size: number) => void {
  let files = 0;
  let bytes = 0;
  return (size) => {
    bytes += size;
    if (++files > MOST_FILES || bytes > MOST_BYTES)
      throw new Error(`a project holds at most ${MOST_FILES} files and ${MOST_BYTES >> 20} MiB`);
  };
}

function toArchive({ name, files, settings }: Project): Bytes {
  const program = files.filter((file) => file.inProgram).map((file) => file.name);
  const entries = Object.fromEntries(files.map((file) => [file.name, file.bytes]));
  entries[MANIFEST] = encode(JSON.stringify({ name, program, settings }));
  return zipSync(entries, { level: 9 }) as Bytes;
}

function fromArchive(archive: Bytes): ProjectFile[] {
  const spend = budget();
  const entries = unzipSync(archive, {
    filter({ name, originalSize }) {
      if (name.endsWith("/") || isClutter(name)) return false;
      spend(originalSize);
      return true;
    },
  });
  return Object.entries(entries).map(([name, bytes]) => newFile(normalPath(name), bytes as Bytes));
}

/** A folder that holds everything gives its name to the project, and leaves the files' names. */
function gather(name: string, files: ProjectFile[]): Project {
  const top = files[0]?.name.match(/^[^/]+\//)?.[0];
  if (top && files.every((file) => file.name.startsWith(top)))
    return gather(
      top.slice(0, -1),
      files.map((file) => ({ ...file, name: file.name.slice(top.length) })),
    );
  const manifestFile = files.find((file) => file.name === MANIFEST);
  const manifest: Manifest = manifestFile ? JSON.parse(decode(manifestFile.bytes)) : {};
  const others = files.filter((file) => file !== manifestFile);
  if (others.length === 0) throw new Error("there are no files in it");
  const title = typeof manifest.name === "string" ? manifest.name : name;
  return newProject(title, withProgram(others, manifest.program), manifest.settings);
}

function withProgram(files: ProjectFile[], program: unknown): ProjectFile[] {
  if (!Array.isArray(program)) return guessProgram(files);
  const chosen = program.flatMap((name) => files.filter((file) => file.name === name));
  const rest = files.filter((file) => !chosen.includes(file));
  return [...[...new Set(chosen)].map((file) => ({ ...file, inProgram: true })), ...rest];
}

async function readAll(incoming: Incoming[]): Promise<ProjectFile[]> {
  const wanted = incoming.filter(({ path }) => !isClutter(path));
  const spend = budget();
  for (const { file } of wanted) spend(file.size);
  wanted.sort((one, other) => one.path.localeCompare(other.path, "en", { numeric: true }));
  const read = async ({ path, file }: Incoming) =>
    newFile(normalPath(path), new Uint8Array(await file.arrayBuffer()));
  return Promise.all(wanted.map(read));
}

const reasonOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

/** Programs open as a new project. Data files alone join the open one, as everything does with `add`. */
export async function openFiles(
  coming: Incoming[] | Promise<Incoming[]>,
  add = false,
): Promise<void> {
  try {
    const files = await readAll(await coming);
    const [first] = files;
    if (!first) return;
    const name = (guessProgram(files)[0] ?? first).name.replace(/\.\w+$/, "");
    if (files.length === 1 && /\.zip$/i.test(first.name) && !add)
      await openNew(gather(name, fromArchive(first.bytes)));
    else if (files.some(isRunnable) && !add) await openNew(gather(name, files));
    else {
      addFiles(files);
      notify(`Added ${files.length === 1 ? first.name : `${files.length} files`} to this project.`);
    }
  } catch (error) {
    notify(`That could not be opened: ${reasonOf(error)}.`);
  }
}

export const picked = (list: FileList | null): Incoming[] =>
  Array.from(list ?? [], (file) => ({ path: file.webkitRelativePath || file.name, file }));

async function walk(entry: FileSystemEntry, found: (incoming: Incoming) => void): Promise<void> {
  if (isClutter(entry.fullPath)) return;
  if (entry.isFile) {
    const file = await new Promise<File>((...settle) =>
      (entry as FileSystemFileEntry).file(...settle),
    );
    found({ path: entry.fullPath, file });
    return;
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const some = () => new Promise<FileSystemEntry[]>((...settle) => reader.readEntries(...settle));
  for (let entries = await some(); entries.length; entries = await some())
    for (const inner of entries) await walk(inner, found);
}

interface Handle {
  name: string;
  getFile?(): Promise<File>;
  values?(): AsyncIterable<Handle>;
}

type ChromiumItem = DataTransferItem & { getAsFileSystemHandle?(): Promise<Handle | null> };

async function walkHandle(handle: Handle, folder: string, found: (incoming: Incoming) => void) {
  const path = folder + handle.name;
  if (isClutter(path)) return;
  if (handle.getFile) found({ path, file: await handle.getFile() });
  for await (const inner of handle.values?.() ?? []) await walkHandle(inner, `${path}/`, found);
}

/** Chromium cannot read a folder's entries on a page from disk, and only Chromium has handles. */
export async function dropped(transfer: DataTransfer): Promise<Incoming[]> {
  const incoming: Incoming[] = [];
  const spend = budget();
  const found = (one: Incoming) => {
    spend(one.file.size);
    incoming.push(one);
  };
  const take = async (item: ChromiumItem) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    const handle = entry?.isDirectory && (await item.getAsFileSystemHandle?.());
    if (handle) await walkHandle(handle, "", found);
    else if (entry?.isDirectory) await walk(entry, found);
    else if (file) found({ path: file.name, file });
  };
  await Promise.all(Array.from(transfer.items, take));
  return incoming;
}

export function download(name: string, bytes: BlobPart): void {
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name.split("/").pop() }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function downloadProject(project: Project): void {
  const [only, second] = project.files;
  if (only && !second) download(only.name, only.bytes);
  else download(`${project.name}.zip`, toArchive(project));
}

/** The end of a link, from its "#". Undefined if the project is too large for one. */
export function fragmentFor(project: Project): string | undefined {
  const archive = toArchive(project);
  if (archive.length > (LONGEST_LINK * 3) / 4) return undefined;
  const text = toBase64(archive).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return LINK_MARK + text;
}

export const isLink = (address: string): boolean => /#v\d+=/.test(address);

/** Opens the project in a link. Nothing is run. */
export async function openLink(address: string): Promise<void> {
  const text = address.split(LINK_MARK)[1]?.replace(/\s/g, "");
  try {
    const archive = fromBase64((text ?? "").replaceAll("-", "+").replaceAll("_", "/"));
    await openNew(gather("Shared program", fromArchive(archive)));
  } catch {
    notify(
      text === undefined && isLink(address)
        ? "That link was made by a later rvbox."
        : "That link is damaged. Perhaps its end was cut off.",
    );
  }
}
