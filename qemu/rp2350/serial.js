// The lines between standard input and output and the chip. Each has send(bytes); poll(), which
// moves what it can; and `due`, the time at which it next has something to move.
'use strict';

const { USBCDC } = require('rp2350js');

const RX_FULL = 0x40, TX_FULL = 0x20, FLAGS = 0x18, OVERRUN = 0x400, FIFO_BYTES = 32;
const BYTE_US = 10e6 / 115200;

class Line {
  input = Buffer.alloc(0);
  taken = 0;
  due = Infinity;

  get waiting() {
    return this.taken < this.input.length;
  }

  send(bytes) {
    this.input = Buffer.concat([this.input.subarray(this.taken), bytes]);
    this.taken = 0;
  }

  take() {
    return this.input[this.taken++];
  }
}

// Input waits until the UART has room for it.
class HeldUart extends Line {
  constructor(chip, output) {
    super();
    this.uart = chip.uart[0];
    this.uart.onByte = output;
  }

  poll() {
    while (this.waiting && this.uart.enabled && !(this.uart.flags & RX_FULL))
      this.uart.feedByte(this.take());
  }
}

// 115200 baud both ways with no flow control. Input byte number `drop`, from 1, overruns too.
class WireUart extends HeldUart {
  arrived = 0;
  sentUntil = 0;

  constructor(chip, output, microseconds, drop) {
    super(chip, (byte) => {
      this.sentUntil = Math.max(this.sentUntil, microseconds()) + BYTE_US;
      output(byte);
    });
    Object.assign(this, { microseconds, drop });
    const read = this.uart.readUint32.bind(this.uart);
    const isFull = () => this.sentUntil - microseconds() > FIFO_BYTES * BYTE_US;
    this.uart.readUint32 = (offset) => read(offset) | (offset === FLAGS && isFull() ? TX_FULL : 0);
  }

  poll() {
    if (!this.uart.enabled) return;
    const now = this.microseconds();
    if (this.due === Infinity) this.due = now + BYTE_US;
    for (; this.waiting && this.due <= now; this.due += BYTE_US) {
      const byte = this.take();
      const lost = ++this.arrived === this.drop || this.uart.flags & RX_FULL;
      if (lost) this.uart.interruptStatus |= OVERRUN;
      else this.uart.feedByte(byte);
    }
    if (!this.waiting) this.due = Infinity;
  }
}

// rp2350js's own USB host.
class UsbLine extends Line {
  constructor(chip, output, microseconds) {
    super();
    Object.assign(this, { microseconds, clock: chip.clock, cdc: new USBCDC(chip.usbCtrl) });
    this.cdc.onSerialData = (bytes) => bytes.forEach((byte) => output(byte));
  }

  // The host works by the emulator's alarms, which here take no time.
  poll() {
    while (this.waiting && !this.cdc.txFIFO.full) this.cdc.sendSerialByte(this.take());
    const busy = this.clock.nextAlarm && this.clock.nanosToNextAlarm < 1e9;
    if (busy) this.clock.tick(this.clock.nanosToNextAlarm);
    this.due = busy ? this.microseconds() : Infinity;
  }
}

module.exports = { HeldUart, WireUart, UsbLine, BYTE_US };
