// Projects in IndexedDB. docs/internals/workbench.md describes the format.
//
// A record is never overwritten. Saving adds one under a new key and, in the same transaction,
// deletes the one that it was made from. If two tabs change the same record, both results stay.
import { type Project, settingsFrom } from "./project";

export const FORMAT = 1;
const DATABASE = "rvbox";
const PROJECTS = "projects";

export interface Stored extends Project {
  format: number;
  key: string;
  saved: number; // milliseconds since 1970
}

let database: IDBDatabase | undefined;

function result<Value>(request: IDBRequest<Value>): Promise<Value> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

export async function openStore(): Promise<void> {
  const request = indexedDB.open(DATABASE);
  request.onupgradeneeded = () => request.result.createObjectStore(PROJECTS, { keyPath: "key" });
  database = await result(request);
}

function transaction(mode: IDBTransactionMode): IDBTransaction {
  if (!database) throw new Error("this browser keeps no data for this page");
  return database.transaction(PROJECTS, mode);
}

/** The newest first. Records of a later format are counted, and otherwise left alone. */
export async function readProjects(): Promise<{ projects: Stored[]; newer: number }> {
  const all: Stored[] = await result(transaction("readonly").objectStore(PROJECTS).getAll());
  const projects = all
    .filter((record) => record.format === FORMAT)
    .map((record) => ({ ...record, settings: settingsFrom(record.settings) }))
    .sort((one, other) => other.saved - one.saved);
  return { projects, newer: all.length - projects.length };
}

/** All or nothing. It is committed at once, so it completes even if the page is closing. */
export function replaceRecords(keys: string[], record?: Stored): Promise<void> {
  return new Promise((resolve, reject) => {
    const change = transaction("readwrite");
    change.oncomplete = () => resolve();
    change.onabort = () => reject(change.error);
    if (record) change.objectStore(PROJECTS).put(record);
    for (const key of keys) change.objectStore(PROJECTS).delete(key);
    change.commit();
  });
}
