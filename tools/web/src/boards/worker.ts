// The worker that is a simulated board. Its first message is the firmware; the rest are the serial
// line's bytes. It posts bytes back, or a string if the firmware crashes.
import { type Board, startBoard } from "../../../../boot/native/board.mjs";
import { unpack } from "../bytes";

let board: Promise<Board>;

async function boot(firmware: string): Promise<Board> {
  return startBoard(await unpack(firmware), {
    output: (bytes) => postMessage(bytes, { transfer: [bytes.buffer] }),
    crashed,
  });
}

function crashed(error: unknown): void {
  postMessage(String(error));
}

self.onmessage = ({ data }: MessageEvent<string | Uint8Array>) => {
  if (typeof data === "string") board = boot(data);
  else board.then((booted) => booted.send(data), crashed);
};
