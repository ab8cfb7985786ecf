// A stand-in for Web Serial, whose one port is wired to an emulated board.
import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";

const path = (name) => fileURLToPath(new URL(`../../${name}`, import.meta.url));

// Runs in the page. Like the real thing, a port opens only once, and not while its streams are locked.
function installPort() {
  const port = Object.assign(new EventTarget(), {
    getInfo: () => ({ usbVendorId: 1, usbProductId: 2 }),
    async open({ baudRate }) {
      if (port.readable || baudRate !== 115200) throw new DOMException("open", "InvalidStateError");
      port.writable = new WritableStream({ write: (bytes) => window.toBoard([...bytes]) });
      port.readable = new ReadableStream({
        start(controller) {
          window.fromBoard = (bytes) => controller.enqueue(Uint8Array.from(bytes));
          window.unplug = () => {
            window.fromBoard = undefined;
            controller.error(new DOMException("The device has been lost.", "NetworkError"));
          };
        },
        cancel() {
          window.fromBoard = undefined;
        },
      });
    },
    async close() {
      if (port.readable.locked || port.writable.locked) throw new TypeError("a stream is locked");
      port.readable = port.writable = null;
    },
  });
  const addEventListener = (...parts) => port.addEventListener(...parts); // its events bubble
  window.plugIn = () => port.dispatchEvent(new Event("connect"));
  Object.defineProperty(navigator, "serial", {
    value: { requestPort: async () => port, addEventListener },
  });
}

/** Starts the board, for the pages of that browser profile. It ends with the profile. */
export async function wireUp(profile, board) {
  const image = path(`build/${board}/rvbox.${board === "pico2" ? "uf2" : "elf"}`);
  // QEMU's UART drops what it cannot write, and node's sockets hold few writes: `cat` gives a pipe.
  const command = ["sh", "-c", '"$0" "$1" | cat', path(`qemu/${board}.sh`), image];
  const emulator = spawn("timeout", ["600", ...command], { stdio: ["pipe", "pipe", "inherit"] });
  profile.on("close", () => emulator.kill());
  await new Promise((resolve, reject) => {
    emulator.stdout.once("data", resolve);
    emulator.once("exit", () => reject(new Error(`the emulator of ${board} did not start`)));
  });
  emulator.stdout.on("data", (bytes) =>
    profile
      .pages()[0]
      ?.evaluate((bytes) => window.fromBoard?.(bytes), [...bytes])
      .catch(() => {}),
  );
  await profile.exposeFunction("toBoard", (bytes) => void emulator.stdin.write(Buffer.from(bytes)));
  await profile.addInitScript(installPort);
}
