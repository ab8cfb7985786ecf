// usb_bus.js UF2: a Pico 2 whose USB controller is modelled down to single transactions, with the
// registers of the Pico SDK. Each line of input is one, and gets one line back.
//
//   reset | suspend | resume | attached      ok, or yes or no
//   setup ADDRESS 0 HEX                      ack | silent
//   out ADDRESS ENDPOINT TOGGLE HEX          ack | nak | stall | silent | wrong-toggle
//   in ADDRESS ENDPOINT                      data TOGGLE HEX | nak | stall | silent
//   uart HEX                                 sends to the UART; what it has said since, in hex
//   reboot                                   the kind of boot that the ROM has set up, or none
'use strict';

const readline = require('readline');
const { Board } = require('../qemu/rp2350/board');
const { HeldUart } = require('../qemu/rp2350/serial');

const USB_IRQ = 14, FRAME_US = 1000;
const ADDRESS = 0x00, MAIN_CTRL = 0x40, SIE_CTRL = 0x4c, SIE_STATUS = 0x50, BUFF_STATUS = 0x58;
const STALL_ARM = 0x68, MUXING = 0x74, POWER = 0x78, INTE = 0x90, INTS = 0x98;
const SUSPENDED = 1 << 4, RESUME = 1 << 11, SETUP_REC = 1 << 17, BUS_RESET = 1 << 19;
const STATUS_TO_INTERRUPT = [[SUSPENDED, 14], [RESUME, 15], [SETUP_REC, 16], [BUS_RESET, 12]];
const LENGTH = 0x3ff, AVAILABLE = 0x400, STALL = 0x800, DATA1 = 0x2000, FULL = 0x8000;
const PULL_UP = 1 << 16, INTERRUPT_PER_BUFFER = 1 << 29, ENABLED = 1 << 31;

class Controller {
  registers = { [ADDRESS]: 0, [MAIN_CTRL]: 4, [SIE_STATUS]: 0, [BUFF_STATUS]: 0 };

  constructor(chip) {
    Object.assign(this, { chip, ram: chip.usbDPRAM, words: new Int32Array(chip.usbDPRAM.buffer) });
    this.ram.fill(0xa5); // nothing says what it holds at power-on
    chip.peripherals[0x50110] = chip.usbCtrl = this;
  }

  DPRAMUpdated() {}

  get interrupts() {
    const raw = STATUS_TO_INTERRUPT.reduce(
      (bits, [status, bit]) => bits | (this.registers[SIE_STATUS] & status ? 1 << bit : 0),
      this.registers[BUFF_STATUS] ? 1 << 4 : 0);
    return raw & this.registers[INTE];
  }

  readUint32(offset) {
    return offset === INTS ? this.interrupts : this.registers[offset] ?? 0;
  }

  writeUint32Atomic(offset, value) {
    const writeClears = offset === SIE_STATUS || offset === BUFF_STATUS;
    this.registers[offset] = writeClears ? this.registers[offset] & ~value : value;
    this.chip.setInterrupt(USB_IRQ, this.interrupts !== 0);
  }

  raise(register, bits) {
    this.registers[register] |= bits;
    this.chip.setInterrupt(USB_IRQ, this.interrupts !== 0);
    return 'ok';
  }

  get attached() {
    const { [MAIN_CTRL]: main, [SIE_CTRL]: sie, [MUXING]: muxing, [POWER]: power } = this.registers;
    return main === 1 && (sie & PULL_UP) !== 0 && muxing === 0x9 && power === 0xc;
  }

  setup(address, hex) {
    if (address !== this.registers[ADDRESS]) return 'silent';
    this.ram.set(Buffer.from(hex, 'hex'));
    this.registers[STALL_ARM] = 0;
    this.raise(SIE_STATUS, SETUP_REC);
    return 'ack';
  }

  // `slot` counts 0 in, 0 out, 1 in and so on. `move` gives the reply and the new buffer control.
  transact(address, slot, move) {
    const endpoint = slot < 2 ? this.registers[SIE_CTRL] & INTERRUPT_PER_BUFFER | ENABLED | 0x100
      : this.words[slot];
    const control = this.words[32 + slot];
    if (address !== this.registers[ADDRESS] || !(endpoint & ENABLED)) return 'silent';
    if (control & STALL && (slot >= 2 || this.registers[STALL_ARM] & (1 << slot))) return 'stall';
    if (!(control & AVAILABLE)) return 'nak';
    if (!(control & FULL) === !(slot & 1)) return 'wrong-full-bit';
    const [reply, after] = move(endpoint & 0xffc0, control & ~AVAILABLE);
    this.words[32 + slot] = after;
    if (endpoint & INTERRUPT_PER_BUFFER) this.raise(BUFF_STATUS, 1 << slot);
    return reply;
  }

  in(address, endpoint) {
    return this.transact(address, 2 * endpoint, (buffer, control) => {
      const bytes = Buffer.from(this.ram.subarray(buffer, buffer + (control & LENGTH)));
      return [`data ${control & DATA1 ? 1 : 0} ${bytes.toString('hex')}`, control & ~FULL];
    });
  }

  out(address, endpoint, toggle, hex) {
    return this.transact(address, 2 * endpoint + 1, (buffer, control) => {
      const bytes = Buffer.from(hex, 'hex');
      this.ram.set(bytes, buffer);
      const fits = bytes.length <= (control & LENGTH);
      const reply = !(control & DATA1) !== !toggle ? 'wrong-toggle' : fits ? 'ack' : 'overflow';
      return [reply, (control & ~LENGTH) | FULL | bytes.length];
    });
  }
}

const board = new Board(process.argv[2], { countCycles: true });
const usb = new Controller(board.chip), said = [];
const uart = new HeldUart(board, (byte) => said.push(byte));
const BOOT_MAGIC_SCRATCH = 0x1c, BOOT_TYPE_SCRATCH = 0x24, BOOT_MAGIC = 0xb007c0d3;
const scratch = (offset) => board.chip.watchdog.readUint32(offset) >>> 0;

function settle(instructions) {
  board.slept += FRAME_US;
  uart.poll();
  board.hart.run(instructions);
}

const commands = {
  attached: () => (usb.attached ? 'yes' : 'no'),
  reset: () => usb.raise(SIE_STATUS, BUS_RESET),
  suspend: () => usb.raise(SIE_STATUS, SUSPENDED),
  resume: () => usb.raise(SIE_STATUS, RESUME),
  setup: (address, _, hex) => usb.setup(+address, hex),
  in: (address, endpoint) => usb.in(+address, +endpoint),
  out: (address, endpoint, toggle, hex = '') => usb.out(+address, +endpoint, +toggle, hex),
  reboot: () => (scratch(BOOT_MAGIC_SCRATCH) === BOOT_MAGIC ? scratch(BOOT_TYPE_SCRATCH) : 'none'),
  uart: (hex = '') => {
    uart.send(Buffer.from(hex, 'hex'));
    settle(1e5);
    return Buffer.from(said.splice(0)).toString('hex');
  },
};

settle(1e7);
readline.createInterface({ input: process.stdin }).on('line', (line) => {
  const [name, ...words] = line.split(' ');
  console.log(commands[name](...words));
  settle(5000);
});
