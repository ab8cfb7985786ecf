// What is known of the machine's devices, from the board's events and answers.
import { computed, signal } from "@preact/signals";
import { type Bytes, fromHex, toHex, view, wordAt } from "../bytes";
import type { Devices } from "../link/answers";
import type { Link } from "../link/link";
import { type Note, play, silence } from "./sound";

export interface Picture {
  image: ImageData;
  width: number; // on the page
  height: number;
}

/** From that time on, the pins that are high. */
export interface Edge {
  atUs: number;
  driven: number;
  inputs: number;
}

const SIGNAL_SIZE = 16;
const SIGNAL_PINS = 5;
const SIGNAL_NOTE = 8;
const SIGNAL_LEVELS = 9; // of all pins, after an input has changed
const MOST_EDGES = 4096;
const MOST_NOTES = 12;
const PICTURE_HEADER = 16;
const ROOM = { width: 640, height: 480 }; // a picture is enlarged to fit this, by a whole number

export const devices = signal<Devices | undefined>(undefined);
export const picture = signal<Picture | undefined>(undefined);
export const lcd = signal<Bytes | undefined>(undefined);
export const edges = signal<Edge[]>([]);
export const notes = signal<Note[]>([]);

export const hasPicture = computed(() => picture.value !== undefined);
export const hasDevices = computed(
  () =>
    hasPicture.value ||
    notes.value.length > 0 ||
    (devices.value?.used ?? []).some((name) => name !== "keyboard"),
);

/** For a new run of the same program. The parts stay in view, so that inputs can be set first. */
export function forgetSignals(): void {
  edges.value = [];
  notes.value = [];
  silence();
}

export function forgetDevices(): void {
  forgetSignals();
  devices.value = picture.value = lcd.value = undefined;
}

export async function fetchDevices(link: Link): Promise<void> {
  const fresh = await link.query<Devices>("devices");
  if (!fresh) return;
  const used = [...new Set([...(devices.value?.used ?? []), ...fresh.used])];
  devices.value = { ...fresh, used };
}

function pictureOf(data: Bytes): Picture | undefined {
  const image = new ImageData(wordAt(data, 0), wordAt(data, 1));
  const pixels = image.data;
  if (data.length < PICTURE_HEADER + 3 * image.width * image.height) return undefined; // interrupted
  for (let from = PICTURE_HEADER, to = 0; to < pixels.length; ) {
    pixels[to++] = data[from++] as number;
    pixels[to++] = data[from++] as number;
    pixels[to++] = data[from++] as number;
    pixels[to++] = 255;
  }
  const [width, height] = [image.width * wordAt(data, 2), image.height * wordAt(data, 3)];
  const zoom = Math.max(1, Math.floor(Math.min(ROOM.width / width, ROOM.height / height)));
  return { image, width: width * zoom, height: height * zoom };
}

let pictureIsOld = false;
let fetchingPicture = false;

/** One picture is under way at a time, so a slow line skips frames and never falls behind. */
export async function fetchPicture(link: Link): Promise<void> {
  pictureIsOld = true;
  if (fetchingPicture) return;
  fetchingPicture = true;
  try {
    while (pictureIsOld) {
      pictureIsOld = false;
      const { status, data } = await link.urgent("bitmap data");
      if (status === 0) picture.value = pictureOf(data) ?? picture.value;
    }
  } finally {
    fetchingPicture = false;
  }
}

function takeNote(instrument: number, value: number): void {
  const [volume, pitch, milliseconds] = [value >>> 24, (value >>> 16) & 0xff, value & 0xffff];
  const note = { instrument, volume, pitch, milliseconds };
  notes.value = [...notes.value, note].slice(-MOST_NOTES);
  play(note);
}

function takeSignals(bytes: Bytes): void {
  const fresh: Edge[] = [];
  for (let at = 0; at + SIGNAL_SIZE <= bytes.length; at += SIGNAL_SIZE) {
    const fields = view(bytes.subarray(at));
    const atUs = Number(fields.getBigUint64(0, true));
    const [value, kind] = [fields.getUint32(8, true), fields.getUint8(12)];
    const { driven = 0, inputs = 0 } = fresh.at(-1) ?? edges.value.at(-1) ?? {};
    if (kind === SIGNAL_PINS) fresh.push({ atUs, driven: value, inputs: inputs & ~value });
    if (kind === SIGNAL_LEVELS) fresh.push({ atUs, driven, inputs: value & ~driven });
    if (kind === SIGNAL_NOTE) takeNote(fields.getUint8(13), value);
  }
  const [first] = fresh;
  if (!first) return;
  // After going back, the same time comes again, and its edges replace the old ones.
  const past = edges.value.filter(({ atUs }) => atUs <= first.atUs);
  edges.value = [...past, ...fresh].slice(-MOST_EDGES);
}

function withChange(old: Devices, name: string, bytes: Bytes): Devices {
  if (name === "digits") return { ...old, digits: toHex(bytes) };
  if (name === "leds") return { ...old, leds: wordAt(bytes, 0) };
  if (name === "pins" && old.pins)
    return { ...old, pins: { ...old.pins, levels: wordAt(bytes, 0) } };
  return old; // inputs and directions change seldom, and come with the next `fetchDevices`
}

export async function hearDevice(link: Link, name: string, hexBytes: string): Promise<void> {
  const bytes = fromHex(hexBytes);
  if (name === "display") await fetchPicture(link);
  else if (name === "signals") takeSignals(bytes);
  else if (name === "lcd") lcd.value = bytes;
  else if (devices.value) devices.value = withChange(devices.value, name, bytes);
}
