// What rp2350js 2.0.1 leaves out of Hazard3, or gets wrong, and rvbox needs. It still has no U-mode
// and no PMP.
'use strict';

const MSTATUS = 0x300, MIE = 0x304, MINSTRET = 0xb02, MINSTRETH = 0xb82;
const INTERRUPTS_ON = 0x8, TIMER_ENABLED = 0x80, TIMER_INTERRUPT = 0x80000007;
const SLTIU_MASK = 0x707f, SLTIU = 0x3013, C_JALR_RA = 0x9082, RA = 1;
const MTIME = 0x1b0, MTIMECMP = 0x1b8;
const WORD = 2 ** 32;

// The emulator throws where the chip traps.
const ILLEGAL_INSTRUCTION = 2;
const CAUSES = [
  [/unaligned word read/, 4],
  [/Read from invalid/, 5],
  [/unaligned word write/, 6],
  [/Write to invalid/, 7],
];

// Gives core 0 the fixes, and a machine timer that reads `microseconds()`.
function fixHart(chip, microseconds) {
  class Hart extends chip.core0.constructor {
    // When the timer interrupts, or Infinity.
    get deadline() {
      return this.csrs[MIE] & TIMER_ENABLED ? this.compare[1] * WORD + this.compare[0] : Infinity;
    }

    resolveWakingInterrupt() {
      if (super.resolveWakingInterrupt()) return true;
      if (this.deadline === Infinity || microseconds() < this.deadline) return false;
      if (this.csrs[MSTATUS] & INTERRUPTS_ON) this.trapEntry(TIMER_INTERRUPT);
      this.waiting = false;
      return true;
    }

    // c.jalr ra writes ra before it reads it.
    fetchInstruction() {
      const target = this.registerSet.regs[RA];
      const instruction = super.fetchInstruction();
      if (this.next_pc === this.pc + 2 && chip.readUint16(this.pc) === C_JALR_RA)
        this.next_pc = target;
      return instruction;
    }

    // sltiu does not extend its immediate's sign.
    step(instruction) {
      this.retired++;
      if ((instruction & SLTIU_MASK) !== SLTIU) return super.step(instruction);
      const source = this.registerSet.getRegisterU((instruction >> 15) & 31);
      const less = source < (instruction >> 20) >>> 0;
      this.registerSet.setRegister((instruction >> 7) & 31, less ? 1 : 0);
      return super.step(0);
    }

    getCSR(csr, written) {
      if (csr === MINSTRET) return this.retired % WORD;
      if (csr === MINSTRETH) return Math.floor(this.retired / WORD);
      return super.getCSR(csr, written);
    }

    // Runs `count` instructions, or until wfi.
    run(count) {
      this.interruptsUpdated = true;
      try {
        do this.executeInstruction();
        while (--count && !this.waiting);
      } catch (error) {
        if (error.constructor !== Error || error.code) throw error;
        const known = CAUSES.find(([message]) => message.test(error.message));
        this.trapEntry(known ? known[1] : ILLEGAL_INSTRUCTION);
      }
    }
  }

  const hart = Object.setPrototypeOf(chip.core0, Hart.prototype);
  hart.retired = 0;
  hart.compare = Uint32Array.of(WORD - 1, WORD - 1);
  mapTimer(chip.sio, hart.compare, microseconds);
  return hart;
}

function mapTimer(sio, compare, microseconds) {
  const read = sio.readUint32.bind(sio), write = sio.writeUint32.bind(sio);
  const isCompare = (offset) => (offset & ~4) === MTIMECMP;
  sio.readUint32 = (offset, core) => {
    if (offset === MTIME) return Math.floor(microseconds()) % WORD;
    if (offset === MTIME + 4) return Math.floor(microseconds() / WORD);
    return isCompare(offset) ? compare[(offset - MTIMECMP) / 4] : read(offset, core);
  };
  sio.writeUint32 = (offset, value, core) => {
    if (isCompare(offset)) compare[(offset - MTIMECMP) / 4] = value;
    else write(offset, value, core);
  };
}

module.exports = { fixHart };
