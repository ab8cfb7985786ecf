// The WebAssembly build under node, with standard input and output as its serial line.
//
//     node qemu/wasm.mjs build/wasm/rvbox.wasm
import { readFileSync } from "node:fs";

import { startBoard } from "../boot/native/board.mjs";

const board = await startBoard(readFileSync(process.argv[2]), {
  output: (bytes) => board.hold(!process.stdout.write(bytes)),
  crashed: (error) => {
    throw error;
  },
});
process.stdout.on("drain", () => board.hold(false));
if (process.stdin.isTTY) process.stdin.setRawMode(true);
process.stdin.on("data", board.send);
process.stdin.on("end", board.stop);
