// The link's frames, as docs/internals/link.md has them:
//
//     0x1c  type  sequence  payload...  CRC-32  0x1d
import { type Bytes, join, view, words } from "../bytes";

export interface Frame {
  type: string;
  sequence: number;
  payload: Bytes;
}

const START = 0x1c;
const END = 0x1d;
const ESCAPE = 0x1e;
const FLIP = 0x40;
const ESCAPED = new Set([0x03, 0x11, 0x13, START, END, ESCAPE]);
const OVERHEAD = 6;
const LARGEST_PAYLOAD = 32768;

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let i = 0; i < 8; i++) crc = crc & 1 ? (crc >>> 1) ^ 0xedb88320 : crc >>> 1;
  return crc;
});

function crc32(bytes: Uint8Array): number {
  let crc = -1;
  for (let i = 0; i < bytes.length; i++)
    crc = (CRC_TABLE[(crc ^ (bytes[i] as number)) & 0xff] as number) ^ (crc >>> 8);
  return ~crc >>> 0;
}

export function encodeFrame({ type, sequence, payload }: Frame): Bytes {
  const body = join([Uint8Array.of(type.charCodeAt(0), sequence), payload]);
  const wire = [START];
  for (const byte of join([body, words(crc32(body))]))
    if (ESCAPED.has(byte)) wire.push(ESCAPE, byte ^ FLIP);
    else wire.push(byte);
  wire.push(END);
  return Uint8Array.from(wire);
}

export class FrameReader {
  private readonly body = new Uint8Array(LARGEST_PAYLOAD + OVERHEAD);
  private size = 0;
  private inside = false;
  private flip = 0;

  /** `found` gets each frame, and null for a damaged one or a byte outside any. */
  constructor(private readonly found: (frame: Frame | null) => void) {}

  read(bytes: Uint8Array): void {
    for (let i = 0; i < bytes.length; i++) {
      const byte = bytes[i] as number;
      if (byte === START) this.begin();
      else if (!this.inside) this.found(null);
      else if (byte === END) this.found(this.end());
      else if (byte === ESCAPE) this.flip = FLIP;
      else {
        this.body[this.size++] = byte ^ this.flip;
        this.flip = 0;
      }
    }
  }

  private begin(): void {
    if (this.inside) this.found(null);
    this.inside = true;
    this.size = this.flip = 0;
  }

  private end(): Frame | null {
    const { body, size } = this;
    this.inside = false;
    if (size < OVERHEAD || size > body.length) return null;
    if (crc32(body.subarray(0, size - 4)) !== view(body).getUint32(size - 4, true)) return null;
    const type = String.fromCharCode(body[0] as number);
    return { type, sequence: body[1] as number, payload: body.slice(2, size - 4) };
  }
}
