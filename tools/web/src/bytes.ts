// Conversions between bytes, text and numbers.

export type Bytes = Uint8Array<ArrayBuffer>;

export const NO_BYTES: Bytes = new Uint8Array(0);

const encoder = new TextEncoder();
const decoder = new TextDecoder();

export const encode = (text: string): Bytes => encoder.encode(text);
export const decode = (bytes: Uint8Array): string => decoder.decode(bytes);

export function view(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** The 32-bit little-endian number at that index, counted in words. */
export const wordAt = (bytes: Uint8Array, index: number): number =>
  view(bytes).getUint32(4 * index, true);

export function words(...numbers: number[]): Bytes {
  return new Uint8Array(Uint32Array.from(numbers).buffer);
}

export function join(parts: Uint8Array[]): Bytes {
  const joined = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  let at = 0;
  for (const part of parts) {
    joined.set(part, at);
    at += part.length;
  }
  return joined;
}

export function sameBytes(one: Uint8Array, other: Uint8Array): boolean {
  return one === other || (one.length === other.length && one.every((b, i) => b === other[i]));
}

export const hex = (value: number, digits = 8): string =>
  `0x${value.toString(16).padStart(digits, "0")}`;

export const toHex = (bytes: Uint8Array): string =>
  Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

export const fromHex = (text: string): Bytes =>
  Uint8Array.from(text.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));

export const toBase64 = (bytes: Uint8Array): string =>
  btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));

export function fromBase64(text: string): Bytes {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return bytes;
}

/** The bytes of a file that pack.py compressed into the page. */
export function unpack(base64: string): Promise<ArrayBuffer> {
  // Not a Blob, which Safari's engine cannot read in the worker of a page on disk.
  const packed = new Response(fromBase64(base64)).body;
  return new Response(packed?.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

export const bit = (bits: number, index: number): boolean => ((bits >>> index) & 1) === 1;
