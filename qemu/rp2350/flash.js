// The Pico 2's NOR flash behind the QMI's direct mode, which the boot ROM's routines drive.
// Programming only clears bits. From the first direct command until a read mode is set again, the
// flash reads as zeros, so code or data left there shows up as a fault.
'use strict';

const fs = require('fs');
const { BasePeripheral } = require('rp2350js');

const FLASH_BYTES = 4 << 20, SECTOR = 4096, PAGE = 256;
const PROGRAM = 0x02, WRITE_ENABLE = 0x06, ERASE_SECTOR = 0x20;
const DIRECT_CSR = 0x00, DIRECT_TX = 0x04, DIRECT_RX = 0x08, READ_COMMAND = 0x14;
const CSR_CHIP_SELECT = 1 << 2, CSR_TX_EMPTY = 1 << 11, CSR_RX_EMPTY = 1 << 16;
const TX_16_BITS = 1 << 18, TX_NO_REPLY = 1 << 20;

class Registers extends BasePeripheral {
  words = new Uint32Array(1024);

  readUint32(offset) {
    return this.words[(offset & 0xfff) >> 2];
  }

  writeUint32(offset, value) {
    this.words[offset >> 2] = value;
  }
}

class Qmi extends Registers {
  command = [];
  replies = 0; // all zero: the chip is never busy
  writable = false;

  constructor(chip, persist) {
    super(chip, 'QMI');
    const { flash, flash16, flash32 } = chip, zeros = new ArrayBuffer(flash.length);
    Object.assign(this, { chip, persist, bytes: flash, mapped: { flash, flash16, flash32 } });
    this.unmapped = {
      flash: new Uint8Array(zeros),
      flash16: new Uint16Array(zeros),
      flash32: new Uint32Array(zeros),
    };
  }

  readUint32(offset) {
    if (offset === DIRECT_RX && this.replies) this.replies--;
    if (offset !== DIRECT_CSR) return super.readUint32(offset);
    return (this.words[0] & ~CSR_RX_EMPTY) | CSR_TX_EMPTY | (this.replies ? 0 : CSR_RX_EMPTY);
  }

  writeUint32(offset, value) {
    if (offset === DIRECT_TX) return this.transmit(value);
    if (offset === READ_COMMAND) Object.assign(this.chip, this.mapped);
    if (offset === DIRECT_CSR && this.words[0] & ~value & CSR_CHIP_SELECT) this.execute();
    return super.writeUint32(offset, value);
  }

  transmit(value) {
    Object.assign(this.chip, this.unmapped);
    this.command.push(value & 0xff);
    if (value & TX_16_BITS) this.command.push((value >> 8) & 0xff);
    if (!(value & TX_NO_REPLY)) this.replies++;
  }

  execute() {
    const [opcode, high, middle, low, ...data] = this.command.splice(0);
    const address = ((high << 16) | (middle << 8) | low) % FLASH_BYTES, sector = address & -SECTOR;
    if (opcode === WRITE_ENABLE) this.writable = true;
    if (!this.writable || (opcode !== PROGRAM && opcode !== ERASE_SECTOR)) return;
    if (opcode === ERASE_SECTOR) this.bytes.fill(0xff, sector, sector + SECTOR);
    data.forEach((byte, i) => (this.bytes[(address & -PAGE) + ((address + i) % PAGE)] &= byte));
    this.writable = false;
    this.persist(sector, SECTOR);
  }
}

// Loads the disk file, or creates it blank. Returns a function that saves a range to it.
function openDisk(path, bytes) {
  const file = fs.openSync(path, fs.constants.O_RDWR | fs.constants.O_CREAT);
  const persist = (start, size) => fs.writeSync(file, bytes, start, size, start);
  const { size } = fs.fstatSync(file);
  if (size === 0) persist(0, FLASH_BYTES);
  else if (size === FLASH_BYTES) fs.readSync(file, bytes, 0, FLASH_BYTES, 0);
  else throw new Error(`${path} is not a disk of pico2, which has 4 MiB`);
  return persist;
}

function attachFlash(chip, disk) {
  chip.peripherals[0x400d0] = new Qmi(chip, disk ? openDisk(disk, chip.flash) : () => {});
  // The stock IO_QSPI reads as all ones, which tells the ROM to abort.
  chip.peripherals[0x40030] = new Registers(chip, 'IO_QSPI');
}

module.exports = { attachFlash };
