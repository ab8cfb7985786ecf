// The open project: changing it, saving each change, and keeping in step with other tabs.
import { batch, computed, signal } from "@preact/signals";
import { type Bytes, sameBytes } from "../bytes";
import type { Folder } from "../link/files";
import { notify } from "../state/notices";
import { starter } from "./examples";
import {
  findFile,
  folderOf,
  isSource,
  newFile,
  normalPath,
  type Project,
  type ProjectFile,
  programFiles,
  randomName,
  type Settings,
} from "./project";
import { FORMAT, openStore, readProjects, replaceRecords, type Stored } from "./store";

export const project = signal<Project>(starter());
export const shownName = signal("");
export const shownFile = computed(() => {
  const { files } = project.value;
  return files.find((file) => file.name === shownName.value) ?? files[0];
});
export const settings = computed(() => project.value.settings);

/** Why the latest changes are not in storage, or "" if they are. */
export const saveFailure = signal("");
export const isSaving = signal(false);

const otherTabs = new BroadcastChannel("rvbox");
let keys: string[] = []; // the open project's records: one, but for a save that failed or is under way
let unsaved = false;
let saving: Promise<void> = Promise.resolve();

function describe(error: unknown): string {
  const full = error instanceof DOMException && error.name === "QuotaExceededError";
  return full ? "This browser's storage is full." : "This browser keeps no data for this page.";
}

// The tab's history keeps which project it has, so that a reload comes back to the same one.
function rememberInTab(): void {
  history.replaceState({ id: project.value.id }, "");
}

async function saveNow(): Promise<void> {
  const record: Stored = { ...project.value, format: FORMAT, key: randomName(), saved: Date.now() };
  const replaced = keys;
  keys = [...keys, record.key];
  unsaved = false;
  try {
    await replaceRecords(replaced, record);
    keys = keys.filter((key) => !replaced.includes(key));
    saveFailure.value = "";
    otherTabs.postMessage({ replaced, record });
  } catch (error) {
    saveFailure.value = describe(error);
  }
}

async function saveUntilDone(): Promise<void> {
  isSaving.value = true;
  while (unsaved) await saveNow();
  isSaving.value = false;
}

export function save(): void {
  unsaved = true;
  if (!isSaving.value) saving = saveUntilDone();
}

export function changeProject(change: Partial<Project>): void {
  project.value = { ...project.value, ...change };
  save();
}

export function changeSettings(change: Partial<Settings>): void {
  changeProject({ settings: { ...settings.value, ...change } });
}

export function changeFile(name: string, change: Partial<ProjectFile>): void {
  const files = project.value.files.map((file) =>
    file.name === name ? { ...file, ...change } : file,
  );
  changeProject({ files });
}

/** "main.s", or "main-2.s" if that is taken. */
export function freeName(wanted: string, files = project.value.files): string {
  let name = wanted;
  for (let n = 2; findFile(files, name); n++) name = wanted.replace(/(\.\w+)?$/, `-${n}$1`);
  return name;
}

/** Adds files beside those that are there. None is replaced. */
export function addFiles(added: ProjectFile[]): void {
  const files = [...project.value.files];
  for (const file of added) files.push({ ...file, name: freeName(file.name, files) });
  changeProject({ files });
}

export function removeFile(file: ProjectFile): void {
  const { id, files } = project.value;
  changeProject({ files: files.filter(({ name }) => name !== file.name) });
  const undo = () => project.value.id === id && addFiles([file]);
  notify(`Deleted ${file.name}.`, { label: "Undo", run: undo });
}

function show(opened: Project, key?: string): void {
  keys = key ? [key] : [];
  batch(() => {
    project.value = opened;
    shownName.value = "";
    saveFailure.value = "";
  });
  rememberInTab();
}

export async function storedProjects(): Promise<Stored[]> {
  await saving;
  return readProjects().then(
    ({ projects }) => projects,
    () => [],
  );
}

function isSame(one: Project, other: Project): boolean {
  const hasTwin = (file: ProjectFile, index: number) =>
    file.name === other.files[index]?.name && sameBytes(file.bytes, other.files[index].bytes);
  return (
    one.name === other.name && one.files.length === other.files.length && one.files.every(hasTwin)
  );
}

/** Leaving a project that could not be saved would lose it, so only the user may decide to. */
async function mayLeave(): Promise<boolean> {
  await saving;
  return (
    !saveFailure.value ||
    confirm(`"${project.value.name}" is not saved. Leave it, and lose its changes?`)
  );
}

export async function openStored(record: Stored): Promise<void> {
  if (await mayLeave()) show(record, record.key);
}

/** Opens it as a project of its own. If an untouched copy is stored already, opens that. */
export async function openNew(fresh: Project): Promise<void> {
  const twin = (await storedProjects()).find((stored) => isSame(stored, fresh));
  if (!(await mayLeave())) return;
  show(twin ?? fresh, twin?.key);
  if (!twin) save();
}

export const isOpen = (record: Stored): boolean => keys.includes(record.key);

export async function removeStored(record: Stored): Promise<void> {
  await replaceRecords([record.key]);
  if (isOpen(record)) show(starter());
  else if (saveFailure.value) save();
  notify(`Deleted ${record.name}.`, { label: "Undo", run: () => openNew(record) });
}

function hearOtherTab({ data }: MessageEvent<{ replaced: string[]; record: Stored }>): void {
  if (data.record.id !== project.value.id) return;
  const follows = keys.every((key) => data.replaced.includes(key));
  if (follows && !isSaving.value && !saveFailure.value) {
    keys = [data.record.key];
    project.value = data.record;
  } else {
    changeProject({ id: randomName(), name: `${project.value.name} (copy)` });
    rememberInTab();
    notify("Another tab changed this project at the same time. Both versions are in Projects.");
  }
}

function beforeLeaving(event: BeforeUnloadEvent): void {
  if (unsaved) void saveNow();
  if (saveFailure.value) event.preventDefault();
}

/** Opens the project that this tab had, or else the one that was changed last. */
export async function restoreWorkspace(): Promise<void> {
  otherTabs.onmessage = hearOtherTab;
  addEventListener("beforeunload", beforeLeaving);
  try {
    await openStore();
    const { projects, newer } = await readProjects();
    const last = projects.find(({ id }) => id === history.state?.id) ?? projects[0];
    show(last ?? project.value, last?.key);
    if (newer)
      notify(
        "Some projects were saved by a later rvbox. They are kept, but only it can open them.",
      );
  } catch (error) {
    notify(`${describe(error)} Download your work before you leave.`);
  }
}

// A program's own paths start from the folder of its first file; the assembler's are whole already.
function locate(path: string): { name: string; file: ProjectFile | undefined } {
  const { files } = project.value;
  const home = folderOf(programFiles(files)[0]?.name ?? "");
  const file = findFile(files, path) ?? findFile(files, home + path);
  return { name: file?.name ?? normalPath(home + path), file };
}

/** The open project, as the board sees it. A program can never write over source. */
export const projectFolder: Folder = {
  read: (path) => locate(path).file?.bytes,
  mayWrite(path, bySave) {
    const { name, file } = locate(path);
    return name !== "" && (bySave || !file || !(file.inProgram || isSource(name)));
  },
  write(path: string, bytes: Bytes) {
    const { name, file } = locate(path);
    if (file) changeFile(name, { bytes });
    else addFiles([newFile(name, bytes)]);
    if (!file || !isSource(name)) return;
    const keep = () => addFiles([newFile(name, file.bytes)]);
    notify(`The prompt saved over ${name}.`, { label: "Keep the old one too", run: keep });
  },
  rename(from, to) {
    const { file } = locate(from);
    const name = to && locate(to).name;
    if (!file || name === file.name) return;
    const others = project.value.files.filter((other) => other !== file && other.name !== name);
    changeProject({ files: name ? [...others, newFile(name, file.bytes)] : others });
  },
};
