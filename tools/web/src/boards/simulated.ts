// A wire to the firmware's WebAssembly build, in a worker of its own.
import type { Bytes } from "../bytes";
import { embedded } from "../embedded";
import type { Wire } from "../link/link";

const script = URL.createObjectURL(new Blob([embedded("worker")], { type: "text/javascript" }));

export class SimulatedWire implements Wire {
  readonly real = false;
  private readonly worker = new Worker(script);

  open(received: (bytes: Uint8Array) => void, lost: (why: string) => void): void {
    this.worker.onmessage = ({ data }: MessageEvent<string | Uint8Array>) =>
      typeof data === "string" ? lost(data) : received(data);
    this.worker.onerror = (event) => lost(event.message);
    this.worker.postMessage(embedded("firmware"));
  }

  send(bytes: Bytes): void {
    this.worker.postMessage(bytes);
  }

  close(): void {
    this.worker.terminate();
  }
}
