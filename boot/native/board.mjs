// Runs build/wasm/rvbox.wasm, in a worker or in node, as a board at the end of a serial line.
//
//     const board = await startBoard(wasmBytes, { output: (bytes) => ..., crashed: (error) => ... });
//     board.send(bytes);
//
// board.d.mts describes the interface. The firmware never holds the thread for long: whenever it
// waits, and every few milliseconds while it is busy, Asyncify unwinds its stack so that the event
// loop can run, and `resume` winds it back.

const BUSY_MS = 8;
const SHORTEST_TIMER_MS = 1; // below this, setTimeout would oversleep

export async function startBoard(wasm, { output, crashed }) {
  const input = []; // the chunks that the firmware has not read
  let suspended = null; // while it waits: { forInput, timer, stack }
  let held = false; // by `hold`
  let due = false; // its wait is over
  let resumedAt = 0;

  // A message to ourselves comes back without the 4 ms that browsers add to nested timers. Node
  // would serve a thousand such messages before any input, and has setImmediate instead.
  const channel = new MessageChannel();
  channel.port1.onmessage = resume;
  const resumeSoon = () =>
    globalThis.setImmediate ? globalThis.setImmediate(resume) : channel.port2.postMessage(null);

  function wake() {
    if (due) return;
    due = true;
    clearTimeout(suspended.timer);
    resumeSoon();
  }

  function resume() {
    if (held || !due) return;
    due = false;
    resumedAt = performance.now();
    try {
      if (suspended) firmware.asyncify_start_rewind(suspended.stack);
      firmware.boot();
      firmware.asyncify_stop_unwind();
    } catch (error) {
      stop();
      crashed(error);
    }
  }

  function suspend(delayMs, forInput) {
    suspended = { forInput, timer: undefined, stack: firmware.suspended_stack() };
    if (delayMs >= SHORTEST_TIMER_MS) suspended.timer = setTimeout(wake, delayMs);
    else if (delayMs >= 0) wake();
    firmware.asyncify_start_unwind(suspended.stack);
  }

  // The firmware calls this twice for each real wait: to begin it, and again as it is wound back.
  function wait(delayMs, forInput) {
    const ready = Boolean(forInput) && input.length > 0;
    if (suspended) {
      suspended = null;
      firmware.asyncify_stop_rewind();
    } else if ((delayMs !== 0 && !ready) || held || performance.now() - resumedAt > BUSY_MS) {
      suspend(ready ? 0 : delayMs, forInput);
    }
    return ready;
  }

  function read(address, room) {
    const chunk = input[0].subarray(0, room);
    new Uint8Array(firmware.memory.buffer).set(chunk, address);
    if (chunk.length === input[0].length) input.shift();
    else input[0] = input[0].subarray(room);
    return chunk.length;
  }

  function write(address, size) {
    output(new Uint8Array(firmware.memory.buffer, address, size).slice());
  }

  function send(bytes) {
    if (bytes.length === 0) return;
    input.push(bytes);
    if (suspended?.forInput) wake();
  }

  function hold(on) {
    held = on;
    if (!held && due) resumeSoon();
  }

  function stop() {
    held = true;
    clearTimeout(suspended?.timer);
    channel.port1.close();
  }

  // The C library refers to a few system calls, for reports of its own that are never made.
  const unused = () => {
    throw new Error("the firmware made a system call");
  };
  const imports = {
    board: { now: () => performance.now(), wait, read, write },
    wasi_snapshot_preview1: new Proxy({}, { get: () => unused }),
  };
  const firmware = (await WebAssembly.instantiate(wasm, imports)).instance.exports;
  due = true;
  resumeSoon();
  return { send, hold, stop };
}
