// A Pico 2 around rp2350js's chip.
'use strict';

const fs = require('fs');
const { RP2350, GPIOPinState } = require('rp2350js');
const { attachFlash } = require('./flash');
const { fixHart } = require('./hart');
const { Peripherals } = require('./peripherals');

const CYCLES_PER_US = 150, FLASH_START = 0x10000000, BOOT_STEPS = 20e6;

// Watchdog scratch registers, as in boot/pico2/board.c.
const TO_FIRMWARE = 0x0c, FROM_FIRMWARE = 0x10, HOLDS_SENDER = 0x686f6c64, STOP = 0x73746f70;

// The first words of OTP, from which the boot ROM takes the chip's id.
const OTP_DATA = 0x40130, CHIP_ID = [0x89abcdef, 0x01234567];

class Board {
  slept = 0;

  // With `countCycles`, time is the chip's own at 150 MHz plus what it slept; otherwise the host's.
  constructor(image, { disk, countCycles }) {
    const ignore = () => {};
    this.chip = new RP2350({ coreArch: 'riscv' });
    this.chip.logger = { debug: ignore, info: ignore, warn: ignore, error: ignore };
    attachFlash(this.chip, disk);
    const otp = this.chip.peripherals[OTP_DATA], readOtp = otp.readUint32.bind(otp);
    otp.readUint32 = (offset) => CHIP_ID[offset / 4] ?? readOtp(offset);
    this.chip.loadFirmware(image);
    this.runBootRom(image);
    const start = performance.now();
    this.microseconds = countCycles
      ? () => this.hart.cycles / CYCLES_PER_US + this.slept
      : () => (performance.now() - start) * 1000;
    this.hart = fixHart(this.chip, this.microseconds);
    this.peripherals = new Peripherals(this.chip, this.microseconds);
  }

  // Afterwards core 1 sleeps in the ROM, and only core 0 is run.
  runBootRom(image) {
    for (let steps = 0; this.chip.core0.pc < FLASH_START; steps++) {
      if (steps > BOOT_STEPS) throw new Error(`the boot ROM did not start ${image}`);
      this.chip.step();
    }
    this.chip.currentCore = 0;
  }

  tellFirmwareThatInputWaits() {
    this.chip.watchdog.writeUint32(TO_FIRMWARE, HOLDS_SENDER);
  }

  get stopped() {
    return this.chip.watchdog.readUint32(FROM_FIRMWARE) === STOP;
  }

  // An output reads back its own level, and an input its pull.
  // `log` gets a line "PIN LEVEL" for each change of one.
  wirePins(log) {
    this.chip.gpio.forEach((pin, number) => pin.addListener((state) => {
      const level = state === GPIOPinState.High || state === GPIOPinState.InputPullUp;
      if (level !== pin.rawInputValue) pin.setInputValue(level);
      if (log && pin.outputEnable) fs.appendFileSync(log, `${number} ${+pin.outputValue}\n`);
    }));
  }
}

module.exports = { Board };
