// The host's end of the link: attaches, sends commands one at a time, and serves what they ask for.
import { type Bytes, decode, encode, join, NO_BYTES, wordAt, words } from "../bytes";
import type { BoardEvent, Diagnostic } from "./answers";
import { FileServer, type Folder } from "./files";
import { encodeFrame, type Frame, FrameReader } from "./frames";

/** A serial line, real or simulated. */
export interface Wire {
  /** A real board can fall silent. A simulated one only ever takes its time. */
  readonly real: boolean;
  open(received: (bytes: Uint8Array) => void, lost: (why: string) => void): void;
  send(bytes: Bytes): void;
  close(): void;
}

export interface Listener {
  /** The board is held back until `taken` is called. */
  output?(bytes: Bytes, taken: () => void): void;
  /** Returns false to leave the text to the command's result. */
  message?(bytes: Bytes, taken: () => void): boolean;
  event?(event: BoardEvent): void;
  lost(why: string): void;
}

export interface Result {
  status: number;
  data: Bytes;
  text: string; // to show, never to parse
  values: Map<string, string>;
  diagnostics: Diagnostic[];
}

interface Request {
  line: string;
  long: boolean; // it runs the guest, so others may come aside
  resolve(result: Result): void;
  reject(error: Error): void;
}

export class LinkLost extends Error {}

const VERSION = 2;
const BREAK = 0x03;
const FAILED = 125;
const WINDOW = 256 << 10;
const HELLO_EVERY_MS = 500;
const PATIENCE_SECONDS = 20;
const MOST_TEXT = 1 << 16;
const MOST_DIAGNOSTICS = 200;

const emptyResult = () => ({
  data: [] as Bytes[],
  text: "",
  values: new Map<string, string>(),
  diagnostics: [] as Diagnostic[],
});

export const quote = (word: string): string => `"${word.replace(/["\\]/g, "\\$&")}"`;

export function answerOf<Answer>(result: Result): Answer | undefined {
  return result.status === 0 && result.data.length ? JSON.parse(decode(result.data)) : undefined;
}

export class Link {
  readonly files: FileServer;
  private readonly reader = new FrameReader((frame) => this.receive(frame));
  private readonly eventDecoder = new TextDecoder();
  private readonly watchdog: number | undefined;
  private readonly commands: Request[] = [];
  private readonly asides: Request[] = [];
  private readonly urgents: Request[] = [];
  private current: Request | undefined;
  private currentAside: Request | undefined;
  private gathered = emptyResult();
  private eventText = "";
  private greeting: { nonce: number; settle(error?: Error): void } | undefined;
  private failure: LinkLost | undefined;
  private sent = 0;
  private received = 0;
  private owed = 0; // credit that has not been sent yet
  private largestPayload = 0;
  private silentSeconds = 0;
  private typed: Bytes[] = []; // an empty one is the end of input
  private granted = 0;

  constructor(
    private readonly wire: Wire,
    folder: Folder,
    private readonly listener: Listener,
  ) {
    this.files = new FileServer(folder);
    wire.open(
      (bytes) => this.reader.read(bytes),
      (why) => this.lose(why),
    );
    if (wire.real) this.watchdog = window.setInterval(() => this.watchSilence(), 1000);
  }

  /** Starts the board afresh, with no program and the default options. */
  async attach(): Promise<void> {
    if (this.failure) throw this.failure;
    let timer: number | undefined;
    this.granted = 0;
    await new Promise<void>((resolve, reject) => {
      const hello = () => {
        const nonce = (Math.random() * 2 ** 32) >>> 0;
        this.greeting = { nonce, settle: (error) => (error ? reject(error) : resolve()) };
        this.sent = 0;
        this.wire.send(Uint8Array.of(BREAK));
        this.send("H", words(VERSION, nonce, WINDOW));
      };
      hello();
      timer = window.setInterval(hello, HELLO_EVERY_MS);
    }).finally(() => clearInterval(timer));
    await this.command("query events on");
  }

  command(line: string, long = false): Promise<Result> {
    return this.enqueue(this.commands, line, long);
  }

  /** A short request that need not wait for a running guest. queries.md lists those allowed. */
  aside(line: string): Promise<Result> {
    return this.enqueue(this.asides, line, false);
  }

  /** An aside that goes ahead of the ordinary ones, because a person is waiting for it. */
  urgent(line: string): Promise<Result> {
    return this.enqueue(this.urgents, line, false);
  }

  async query<Answer>(request: string): Promise<Answer | undefined> {
    return answerOf(await this.aside(`query ${request}`));
  }

  /** Interrupts the command that is running. */
  stop(): void {
    if (this.current && !this.greeting) this.send("S");
  }

  /** Standard input. It waits here until the board asks. No bytes at all mean its end. */
  type(bytes: Bytes): void {
    this.typed.push(bytes);
    this.sendInput();
  }

  forgetInput(): void {
    this.typed = [];
  }

  /** Leaves the board at its own prompt. */
  close(): void {
    if (this.failure) return;
    this.wire.send(Uint8Array.of(BREAK));
    this.end("the link was closed");
  }

  private end(why: string): void {
    this.failure = new LinkLost(why);
    clearInterval(this.watchdog);
    this.wire.close();
    this.files.reset();
    this.greeting?.settle(this.failure);
    for (const request of [
      this.current,
      this.currentAside,
      ...this.urgents,
      ...this.asides,
      ...this.commands,
    ])
      request?.reject(this.failure);
  }

  private lose(why: string): void {
    if (this.failure) return;
    this.end(why);
    this.listener.lost(why);
  }

  // Counts ticks and not the clock, so that a laptop's sleep is not held against the board.
  private watchSilence(): void {
    if (!this.current && !this.greeting) return;
    if (++this.silentSeconds > PATIENCE_SECONDS) this.lose("it does not answer");
    else if (this.silentSeconds === 2 && !this.greeting) this.send("P");
  }

  private send(type: string, payload = NO_BYTES): void {
    if (!this.failure) this.wire.send(encodeFrame({ type, sequence: this.sent++ % 256, payload }));
  }

  private enqueue(queue: Request[], line: string, long: boolean): Promise<Result> {
    if (this.failure) return Promise.reject(this.failure);
    return new Promise((resolve, reject) => {
      queue.push({ line, long, resolve, reject });
      this.sendNext();
    });
  }

  private sendNext(): void {
    if (this.greeting) return;
    if (!this.current) {
      this.current = this.urgents.shift() ?? this.asides.shift() ?? this.commands.shift();
      if (this.current) this.sendCommand(encode(this.current.line));
    }
    if (!this.current?.long || this.currentAside) return;
    this.currentAside = this.urgents.shift() ?? this.asides.shift();
    if (this.currentAside) this.send("A", encode(this.currentAside.line));
  }

  private sendCommand(line: Bytes): void {
    if (line.length <= this.largestPayload) this.send("C", line);
    else {
      this.gathered.text = "That is too long for this board.";
      this.finish(FAILED);
    }
  }

  private sendInput(): void {
    const next = this.granted ? this.typed.shift() : undefined;
    if (!next) return;
    if (next.length > this.granted) this.typed.unshift(next.subarray(this.granted));
    this.send("I", next.subarray(0, this.granted));
    this.grant(0);
  }

  private grant(count: number): void {
    this.granted = Math.min(count, this.largestPayload);
    this.sendInput();
  }

  private credit(count: number): void {
    this.owed += count;
    if (this.owed < WINDOW / 4 || this.greeting) return;
    this.send("K", words(this.owed));
    this.owed = 0;
  }

  private receive(frame: Frame | null): void {
    if (this.failure) return;
    if (this.greeting) this.awaitWelcome(frame);
    else if (!frame || frame.sequence !== this.received++ % 256 || frame.type === "b")
      this.lose("bytes were lost on the way, or it was reset");
    else this.handle(frame);
  }

  // Until then anything may come: a boot loader's chatter, a prompt, an earlier run's frames.
  private awaitWelcome(frame: Frame | null): void {
    if (frame?.type !== "w" || wordAt(frame.payload, 1) !== this.greeting?.nonce) return;
    if (wordAt(frame.payload, 0) !== VERSION) {
      this.lose("its firmware is of another version than this page");
      return;
    }
    this.largestPayload = wordAt(frame.payload, 2);
    this.received = 1;
    this.owed = this.silentSeconds = 0;
    this.greeting.settle();
    this.greeting = undefined;
    this.eventText = "";
    this.finish(FAILED); // any command that the greeting cut off
  }

  private handle(frame: Frame): void {
    const { type, payload } = frame;
    const taken = () => this.credit(payload.length);
    this.silentSeconds = 0;
    if ("oe".includes(type) && this.listener.output) this.listener.output(payload, taken);
    else if (type !== "m" || !this.listener.message?.(payload, taken)) {
      taken();
      if ("frtscgu".includes(type)) this.send("R", this.files.serve(frame));
      else this.gather(frame);
    }
  }

  private gather({ type, payload }: Frame): void {
    const { gathered } = this;
    if (type === "x") gathered.data.push(payload);
    if (type === "m" && gathered.text.length < MOST_TEXT) gathered.text += decode(payload);
    if (type === "E") this.readEvents(payload);
    if (type === "n") this.grant(wordAt(payload, 0));
    if (type === "z") this.finish(wordAt(payload, 0));
    if (type === "v") {
      const [name = "", ...value] = decode(payload).split("=");
      gathered.values.set(name, value.join("="));
    }
  }

  private readEvents(payload: Bytes): void {
    const lines = (this.eventText + this.eventDecoder.decode(payload, { stream: true })).split(
      "\n",
    );
    this.eventText = lines.pop() ?? "";
    for (const line of lines) {
      const event: BoardEvent = JSON.parse(line);
      const { diagnostics } = this.gathered;
      if (event.event === "diagnostic" && diagnostics.length < MOST_DIAGNOSTICS)
        diagnostics.push(event);
      if (event.event === "aside") this.finishAside(event.status);
      else this.listener.event?.(event);
    }
  }

  private finishAside(status: number): void {
    const data = join(this.gathered.data.splice(0));
    this.currentAside?.resolve({ ...emptyResult(), status, data });
    this.currentAside = undefined;
    this.sendNext();
  }

  // An aside that was not answered is sent again as a command.
  private finish(status: number): void {
    this.files.flush();
    this.current?.resolve({ ...this.gathered, status, data: join(this.gathered.data) });
    this.gathered = emptyResult();
    if (this.currentAside) this.urgents.unshift(this.currentAside);
    this.current = this.currentAside = undefined;
    this.grant(0);
    this.sendNext();
  }
}
