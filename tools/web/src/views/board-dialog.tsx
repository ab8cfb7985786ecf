// The dialog that connects a real board, and says how to put the firmware on it.
import { unpack } from "../bytes";
import { embedded } from "../embedded";
import { download } from "../project/exchange";
import { boardInfo, useSerial, useSimulated } from "../state/board";
import { Button, closeDialog, Dialog } from "./parts";

async function choosePort(): Promise<void> {
  const port = await navigator.serial.requestPort().catch(() => undefined); // the user cancelled
  if (!port) return;
  closeDialog();
  await useSerial(port);
}

function disconnect(): void {
  closeDialog();
  useSimulated();
}

function Connection() {
  const board = boardInfo.value;
  if (board?.real)
    return (
      <div class="row">
        <p class="grow">
          Programs run on your {board.name}, which has rvbox {board.version}.
        </p>
        <Button onClick={disconnect}>Disconnect</Button>
      </div>
    );
  if (!navigator.serial)
    return (
      <p class="warning">
        This browser cannot reach a board, because it has no Web Serial here. Open this page in
        Chrome or Edge on a computer, from a file or an https address. Everything else works here,
        on the simulated board.
      </p>
    );
  return (
    <div class="row">
      <p class="grow">
        Programs run on a simulated board now. Plug in a real one that has rvbox on it, and choose
        its port.
      </p>
      <Button class="primary" onClick={choosePort}>
        Choose a port
      </Button>
    </div>
  );
}

export function BoardDialog() {
  const saveImage = async () => download("rvbox.uf2", await unpack(embedded("uf2")));
  return (
    <Dialog title="Connect a board">
      <Connection />
      <h3>The first time, with a Raspberry Pi Pico 2</h3>
      <ol>
        <li>
          <Button onClick={saveImage}>Download rvbox.uf2</Button>
        </li>
        <li>Hold the BOOTSEL button while you plug the Pico 2 in. A drive named RP2350 appears.</li>
        <li>Copy rvbox.uf2 to that drive. The drive goes away, and rvbox starts.</li>
        <li>Choose its port, above.</li>
      </ol>
      <p class="hint">
        A HiFive1 Rev B is flashed with <code>rvbox flash --board hifive1</code>. Then choose the
        first of its two ports.
      </p>
    </Dialog>
  );
}
