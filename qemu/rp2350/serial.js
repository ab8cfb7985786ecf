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

  constructor(board) {
    this.board = board;
  }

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
  constructor(board, output) {
    super(board);
    this.uart = board.chip.uart[0];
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
  polls = 0; // of the flags, with no other access between them

  constructor(board, output, drop) {
    super(board, (byte) => {
      this.sentUntil = Math.max(this.sentUntil, board.microseconds()) + BYTE_US;
      this.polls = 0;
      output(byte);
    });
    this.drop = drop;
    const read = this.uart.readUint32.bind(this.uart);
    this.uart.readUint32 = (offset) => {
      this.polls = offset === FLAGS ? this.polls + 1 : 0;
      return read(offset) | (offset === FLAGS && this.isFull() ? TX_FULL : 0);
    };
  }

  // Firmware that spins on a full transmitter gets there in fewer, longer steps.
  isFull() {
    const wait = this.sentUntil - FIFO_BYTES * BYTE_US - this.board.microseconds();
    if (wait > 0 && this.polls > 2) {
      this.board.slept += wait;
      this.poll();
    }
    return wait > 0;
  }

  poll() {
    if (!this.uart.enabled) return;
    const now = this.board.microseconds();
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
  constructor(board, output) {
    super(board);
    this.clock = board.chip.clock;
    this.cdc = new USBCDC(board.chip.usbCtrl);
    this.cdc.onSerialData = (bytes) => bytes.forEach((byte) => output(byte));
  }

  // The host works by the emulator's alarms, which here take no time.
  poll() {
    while (this.waiting && !this.cdc.txFIFO.full) this.cdc.sendSerialByte(this.take());
    const busy = this.clock.nextAlarm && this.clock.nanosToNextAlarm < 1e9;
    if (busy) this.clock.tick(this.clock.nanosToNextAlarm);
    this.due = busy ? this.board.microseconds() : Infinity;
  }
}

module.exports = { HeldUart, WireUart, UsbLine, BYTE_US };
