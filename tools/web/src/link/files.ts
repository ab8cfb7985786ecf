// Serves the board's file requests from a folder in memory. kernel/protocol.h has the numbers.
import { type Bytes, decode, encode, join, NO_BYTES, view, wordAt, words } from "../bytes";
import type { Frame } from "./frames";

export interface Folder {
  read(path: string): Bytes | undefined;
  /** Whether a program may write there. `bySave` is a person's own `save` command. */
  mayWrite(path: string, bySave: boolean): boolean;
  write(path: string, bytes: Bytes): void;
  /** Removes the file if `to` is empty. */
  rename(from: string, to: string): void;
}

const Mode = { source: 0, read: 1, write: 2, append: 3, output: 4, save: 5, update: 6 };
const Failure = { failed: -1, missing: -2, full: -4, tooMany: -5, isInput: -10 };
const MOST_OPEN = 64;
const MOST_WRITTEN_FILES = 256;
const MOST_WRITTEN_BYTES = 32 << 20;

interface OpenFile {
  path: string; // empty once the file has been removed
  mode: number;
  buffer: Bytes; // at least `size` long
  size: number;
  position: number;
  changed: boolean;
}

export class FileServer {
  private readonly open = new Map<number, OpenFile>();
  private readonly written = new Map<string, number>(); // sizes, since the last `reset`

  /** What the assembler has read since the last `reset`, by path. */
  readonly sources = new Map<string, Bytes>();

  constructor(private readonly folder: Folder) {}

  /** The payload of the REPLY to a request. */
  serve({ type, payload }: Frame): Bytes {
    const result = this.perform(type, payload);
    return typeof result === "number" ? words(result) : join([words(result.length), result]);
  }

  /** Hands over what has been written to files that are still open. */
  flush(): void {
    for (const file of this.open.values()) if (file.mode !== Mode.save) this.store(file);
  }

  reset(): void {
    this.flush();
    this.open.clear();
    this.written.clear();
    this.sources.clear();
  }

  private perform(type: string, payload: Bytes): number | Bytes {
    if (type === "g") return encode("/");
    if (type === "f") return this.openFile(wordAt(payload, 0), decode(payload.subarray(4)));
    if (type === "u") return this.rename(payload.subarray(4), wordAt(payload, 0));
    const file = this.open.get(wordAt(payload, 0));
    if (!file) return Failure.failed;
    if (type === "r") return read(file, wordAt(payload, 1));
    if (type === "t") return this.write(file, payload.subarray(4));
    if (type === "s") return seek(file, view(payload).getInt32(4, true), wordAt(payload, 2));
    this.store(file);
    this.open.delete(wordAt(payload, 0));
    return 0;
  }

  private openFile(mode: number, path: string): number {
    this.flush();
    const old = this.folder.read(path);
    if (old && mode === Mode.source) this.sources.set(path, old);
    const writes = mode > Mode.read;
    if (!writes && !old) return Failure.missing;
    if (writes && !this.folder.mayWrite(path, mode === Mode.save)) return Failure.isInput;
    if (writes && !old && this.written.size >= MOST_WRITTEN_FILES) return Failure.full;
    if (this.open.size >= MOST_OPEN) return Failure.tooMany;
    const keeps = !writes || mode === Mode.append || mode === Mode.update;
    const bytes = keeps && old ? old : NO_BYTES;
    const buffer = writes ? bytes.slice() : bytes;
    let handle = 0;
    while (this.open.has(handle)) handle++;
    this.open.set(handle, { path, mode, buffer, size: bytes.length, position: 0, changed: writes });
    if (writes) this.written.set(path, bytes.length);
    return handle;
  }

  private rename(paths: Bytes, firstLength: number): number {
    const from = decode(paths.subarray(0, firstLength));
    const to = decode(paths.subarray(firstLength));
    this.flush();
    if (!this.folder.read(from)) return Failure.missing;
    if (!this.folder.mayWrite(from, false) || (to && !this.folder.mayWrite(to, false)))
      return Failure.isInput;
    this.folder.rename(from, to);
    for (const file of this.open.values()) if (file.path === from) file.path = to;
    const size = this.written.get(from);
    this.written.delete(from);
    if (to && size !== undefined) this.written.set(to, size);
    return 0;
  }

  private write(file: OpenFile, bytes: Bytes): number {
    if (file.mode <= Mode.read) return Failure.failed;
    const start = file.mode === Mode.append ? file.size : file.position;
    const size = Math.max(file.size, start + bytes.length);
    const total = [...this.written.values()].reduce((sum, each) => sum + each, 0);
    if (total + size - file.size > MOST_WRITTEN_BYTES) return Failure.full;
    if (size > file.buffer.length) file.buffer = join([file.buffer, new Uint8Array(size)]);
    file.buffer.set(bytes, start);
    Object.assign(file, { size, position: start + bytes.length, changed: true });
    this.written.set(file.path, size);
    return bytes.length;
  }

  private store(file: OpenFile): void {
    if (file.changed && file.path) this.folder.write(file.path, file.buffer.slice(0, file.size));
    file.changed = false;
  }
}

function read(file: OpenFile, count: number): Bytes {
  const bytes = file.buffer.subarray(file.position, Math.min(file.position + count, file.size));
  file.position += bytes.length;
  return bytes;
}

function seek(file: OpenFile, offset: number, whence: number): number {
  const origin = [0, file.position, file.size][whence];
  if (origin === undefined || origin + offset < 0) return Failure.failed;
  file.position = origin + offset;
  return file.position;
}
