// What the panes show of the program and the guest, and the queries that fetch it.
import { batch, computed, signal } from "@preact/signals";
import { type Bytes, NO_BYTES } from "../bytes";
import type {
  Calls,
  Csr,
  Instruction,
  Pipeline,
  Position,
  Program,
  ProgramSymbol,
  Registers,
} from "../link/answers";
import type { Link } from "../link/link";
import { settings } from "../project/workspace";
import { fetchDevices, fetchPicture, forgetDevices, hasPicture } from "./devices";
import { type Place, registerTab } from "./layout";

export interface Memory {
  address: number;
  bytes: Bytes; // as far as they are mapped
}

export interface Snapshot {
  registers: Registers;
  memory: Memory;
  stack: Memory;
  csrs: Csr[];
}

export const SP = 2;
export const ROW_BYTES = 16;
export const MEMORY_BYTES = 16 * ROW_BYTES;
const STACK_BYTES = 256;
const PIPELINE_ROWS = 10;

export const program = signal<Program | undefined>(undefined);
export const listing = signal<Instruction[]>([]);
export const symbols = signal<ProgramSymbol[]>([]);
export const snapshot = signal<Snapshot | undefined>(undefined);
/** The one from before the last move, to tell what changed. */
export const earlier = signal<Snapshot | undefined>(undefined);
export const calls = signal<Calls | undefined>(undefined);
export const pipeline = signal<Pipeline | undefined>(undefined);
/** The members of the timing report, by their dotted names. */
export const timing = signal(new Map<string, string>());
export const memoryAddress = signal(0);

export const labels = computed(() => {
  const named = symbols.value.filter(
    ({ kind, name }) => kind !== "const" && !name.startsWith(".L"),
  );
  return new Map(named.reverse().map(({ value, name }) => [value, name]));
});

export function placeOf({ file, line }: Pick<Position, "file" | "line">): Place | undefined {
  const name = file === undefined ? undefined : program.value?.files[file];
  return name === undefined || line === undefined ? undefined : { file: name, line };
}

export function forgetGuest(): void {
  batch(() => {
    program.value = snapshot.value = earlier.value = calls.value = pipeline.value = undefined;
    listing.value = [];
    symbols.value = [];
    timing.value = new Map();
    forgetDevices();
  });
}

export async function fetchProgram(link: Link): Promise<void> {
  const fresh = await link.query<Program>("program");
  const names = await link.query<ProgramSymbol[]>("symbols");
  const instructions = await link.query<Instruction[]>("listing");
  batch(() => {
    if (fresh && fresh.data !== program.value?.data) memoryAddress.value = fresh.data;
    program.value = fresh;
    symbols.value = names ?? [];
    listing.value = instructions ?? [];
  });
}

async function peek(link: Link, address: number, size: number): Promise<Memory> {
  const count = Math.min(size, 2 ** 32 - address);
  return {
    address,
    bytes: count > 0 ? (await link.aside(`peek ${address} ${count}`)).data : NO_BYTES,
  };
}

/** The stack's words from sp up to where it began, or a few if the program has moved it elsewhere. */
function stackSize(sp: number): number {
  const used = (program.value?.stack ?? 0) - sp;
  return used >= 0 ? Math.min(used, STACK_BYTES) : STACK_BYTES / 4;
}

/** Brings the word that the last step stored into the memory pane, unless it is on the stack. */
export async function followStore(link: Link): Promise<void> {
  const changes = await link.query<{ address?: number }[]>("changes");
  const address = changes?.find((change) => change.address !== undefined)?.address;
  const sp = snapshot.value?.registers.x[SP] ?? 0;
  if (address === undefined || Math.abs(address - sp) < 4096) return;
  const offset = address - memoryAddress.value;
  if (offset < 0 || offset >= MEMORY_BYTES) memoryAddress.value = address - (address % ROW_BYTES);
}

/** With `moved`, what differs from the last snapshot counts as just changed. */
export async function refresh(link: Link, moved: boolean, stopped = true): Promise<void> {
  const registers = await link.query<Registers>("registers");
  if (!registers) return;
  const sp = (registers.x[SP] ?? 0) - ((registers.x[SP] ?? 0) % 4);
  const [memory, stack, csrs, frames, diagram] = await Promise.all([
    peek(link, memoryAddress.value, MEMORY_BYTES),
    peek(link, sp, stackSize(sp)),
    registerTab.value === "CSRs" ? link.query<Csr[]>("csrs") : undefined,
    stopped ? link.query<Calls>("calls") : undefined,
    settings.value.timing === "off" ? undefined : link.query<Pipeline>(`pipeline ${PIPELINE_ROWS}`),
    fetchDevices(link),
    stopped && hasPicture.value && fetchPicture(link),
  ]);
  batch(() => {
    if (moved) earlier.value = snapshot.value;
    snapshot.value = { registers, memory, stack, csrs: csrs ?? [] };
    calls.value = frames;
    pipeline.value = diagram;
  });
}
