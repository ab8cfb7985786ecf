// What rp2350js 2.0.1 leaves out of the peripherals that are lent to guests, or gets wrong: RESETS
// resets nothing, the pins' interrupt registers are not decoded, and a pin's overrides are where the
// RP2040 has them. This file also lets time pass for those peripherals.
'use strict';

const CPU_HZ = 150e6;
const RESETS = 0x40020, IO_BANK0 = 0x40028, RESET = 0x0, RESET_DONE = 0x8, ALL_BLOCKS = 0x1fffffff;
const EVENTS = 0x230, EVENT_WORDS = 6;

// Peripherals are emulated far slower than they run, so each turn gives them only this much work.
// A fast PWM slice or a PIO program therefore runs late, rather than starving the core.
const ALARMS_A_TURN = 64, PIO_CYCLES_A_TURN = 1000;

// For each block: its bit in RESETS, its page, where the chip keeps it, its interrupt lines, and the
// arguments of its constructor after the first line. There is no DMA, so any request line will do.
const DREQ = { rx: 0, tx: 0 };
const BLOCKS = [
  [0, 0x400a0, ['adc'], [35], [0]],
  [4, 0x40090, ['i2c', 0], [36], []],
  [5, 0x40098, ['i2c', 1], [37], []],
  [11, 0x50200, ['pio', 0], [15, 16], [0, 0, 0]],
  [12, 0x50300, ['pio', 1], [17, 18], [1, 0, 0]],
  [13, 0x50400, ['pio', 2], [19, 20], [2, 0, 0]],
  [16, 0x400a8, ['pwm'], [8, 9], [0]],
  [18, 0x40080, ['spi', 0], [31], [DREQ]],
  [19, 0x40088, ['spi', 1], [32], [DREQ]],
  [23, 0x400b0, [], [0, 1, 2, 3], []],
  [24, 0x400b8, [], [4, 5, 6, 7], []],
  [27, 0x40078, ['uart', 1], [34], [DREQ]],
];

class Peripherals {
  held = 0; // the blocks in reset
  clocks = new Map(); // of each running block, by its bit: { clock, lastUs }

  constructor(chip, microseconds) {
    this.chip = chip;
    this.microseconds = microseconds;
    chip.clkSys = chip.clkPeri = CPU_HZ;
    const resets = chip.peripherals[RESETS];
    resets.readUint32 = (offset) => (offset === RESET_DONE ? ~this.held & ALL_BLOCKS : this.held);
    resets.writeUint32 = (offset, value) => offset === RESET && this.hold(value & ALL_BLOCKS);
    fixPinEvents(chip);
    chip.gpio.forEach(fixOverrides);
  }

  hold(blocks) {
    const changed = blocks ^ this.held;
    this.held = blocks;
    for (const block of BLOCKS) if (changed & (1 << block[0])) this.replace(...block);
    this.chip.gpio.forEach((pin) => pin.checkForUpdates());
  }

  // A block is reset by making it anew, with a clock of its own so that its old alarms go too.
  replace(bit, page, [member, index], lines, more) {
    const { chip } = this, old = chip.peripherals[page], clock = new chip.clock.constructor();
    const view = new Proxy(chip, { get: (_, key) => (key === 'clock' ? clock : chip[key]) });
    const made = new old.constructor(view, old.name, lines[0], ...more);
    chip.peripherals[page] = made;
    if (index !== undefined) chip[member][index] = made;
    else if (member) chip[member] = made;
    made.reset?.();
    lines.forEach((line) => chip.setInterrupt(line, false));
    if (this.held & (1 << bit)) this.clocks.delete(bit);
    else this.clocks.set(bit, { clock, lastUs: this.microseconds() });
  }

  // Brings the running blocks up to the present.
  advance() {
    if (this.clocks.size === 0) return;
    const now = this.microseconds();
    for (const running of this.clocks.values()) {
      tickWithinReason(running.clock, (now - running.lastUs) * 1000);
      running.lastUs = now;
    }
    for (const pio of this.chip.pio)
      for (let cycle = 0; !pio.stopped && cycle < PIO_CYCLES_A_TURN; cycle++) pio.step();
  }
}

function tickWithinReason(clock, nanos) {
  const end = clock.nanos + nanos;
  for (let alarms = 0; clock.nextAlarm && clock.nextAlarm.nanos <= end; alarms++) {
    if (alarms === ALARMS_A_TURN) return;
    const alarm = clock.nextAlarm;
    clock.nextAlarm = alarm.next;
    clock.nanosCounter = alarm.nanos;
    alarm.callback();
  }
  clock.nanosCounter = end;
}

// INTR, PROC0_INTE, PROC0_INTF and PROC0_INTS follow one another, with four bits a pin.
function fixPinEvents(chip) {
  const bank = chip.peripherals[IO_BANK0];
  const read = bank.readUint32.bind(bank), write = bank.writeUint32.bind(bank);
  const readers = [
    (pin) => pin.irqStatus,
    (pin) => pin.irqEnableMask,
    (pin) => pin.irqForceMask,
    (pin) => (pin.irqStatus & pin.irqEnableMask) | pin.irqForceMask,
  ];
  const writers = [
    (pin, _, raw) => pin.updateIRQValue(raw),
    (pin, bits) => (pin.irqEnableMask = bits),
    (pin, bits) => (pin.irqForceMask = bits),
    () => {},
  ];
  const decode = (offset) => {
    const word = (offset - EVENTS) / 4, first = (word % EVENT_WORDS) * 8;
    return [Math.floor(word / EVENT_WORDS), chip.gpio.slice(first, first + 8)];
  };
  bank.readUint32 = (offset) => {
    const [register, pins] = decode(offset), reader = readers[register];
    if (!reader) return read(offset);
    return pins.reduce((word, pin, n) => word | (reader(pin) << (4 * n)), 0) >>> 0;
  };
  bank.writeUint32 = (offset, value) => {
    const [register, pins] = decode(offset), writer = writers[register], raw = bank.rawWriteValue;
    if (!writer) return write(offset, value);
    pins.forEach((pin, n) => writer(pin, (value >> (4 * n)) & 15, (raw >> (4 * n)) & 15));
    chip.updateIOInterrupt();
  };
}

function fixOverrides(pin) {
  Object.defineProperties(pin, {
    outputOverride: { get: () => (pin.ctrl >> 12) & 3 },
    outputEnableOverride: { get: () => (pin.ctrl >> 14) & 3 },
  });
}

module.exports = { Peripherals };
