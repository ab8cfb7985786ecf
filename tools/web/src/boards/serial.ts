// A wire to a real board, through Web Serial.
import type { Bytes } from "../bytes";
import type { Wire } from "../link/link";

const BAUD_RATE = 115200;
const BUFFER_BYTES = 1 << 20; // more than the link's window, so that a busy page loses nothing

export class SerialWire implements Wire {
  readonly real = true;
  /** Settles once the port may be opened again. */
  closed: Promise<unknown> = Promise.resolve();
  private writing: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly port: SerialPort,
    private readonly reader: ReadableStreamDefaultReader<Uint8Array>,
    private readonly writer: WritableStreamDefaultWriter<Uint8Array>,
  ) {}

  static async connect(port: SerialPort): Promise<SerialWire> {
    await port.open({ baudRate: BAUD_RATE, bufferSize: BUFFER_BYTES });
    if (!port.readable || !port.writable) throw new Error("the port has closed");
    return new SerialWire(port, port.readable.getReader(), port.writable.getWriter());
  }

  async open(received: (bytes: Uint8Array) => void, lost: (why: string) => void): Promise<void> {
    const next = () => this.reader.read().catch(() => undefined);
    for (let chunk = await next(); chunk?.value; chunk = await next()) received(chunk.value);
    lost("its cable was unplugged");
  }

  // A write fails only when the port has gone, and the reader reports that.
  send(bytes: Bytes): void {
    this.writing = this.writer.write(bytes).catch(() => {});
  }

  close(): void {
    this.closed = this.release().catch(() => {});
  }

  private async release(): Promise<void> {
    // A board that has hung takes no more bytes, so the last of them get only a moment.
    await Promise.race([this.writing, new Promise((resolve) => setTimeout(resolve, 200))]);
    await Promise.allSettled([this.reader.cancel(), this.writer.abort()]);
    this.reader.releaseLock();
    this.writer.releaseLock();
    await this.port.close();
  }
}
