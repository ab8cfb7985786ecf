// Registers, words and addresses as the program's own machine counts them. WISC has eight
// registers and 16-bit words, and addresses whole words; every other machine is RISC-V.
import { computed } from "@preact/signals";
import { hex } from "../bytes";
import type { Terms } from "../link/answers";
import { vocabulary } from "./assistant";
import { program } from "./inspect";

export const isRiscV = computed(() => !program.value?.terms);

export const terms = computed(
  (): Terms =>
    program.value?.terms ?? {
      word_bytes: 4,
      address_shift: 0,
      code_shift: 0,
      code_base: 0,
      registers: vocabulary.value.registers.slice(0, 32).map((name, number) => ({ name, number })),
    },
);

const unusedBits = (): number => 32 - 8 * terms.value.word_bytes;

export const signed = (bits: number): number => (bits << unusedBits()) >> unusedBits();
export const unsigned = (bits: number): number => (bits << unusedBits()) >>> unusedBits();
export const wordText = (bits: number): string => hex(bits, 2 * terms.value.word_bytes);

/** What the program calls that address of the guest's. */
export function ownAddress(address: number): number {
  const { code_base, code_shift, address_shift } = terms.value;
  return address >= code_base ? (address - code_base) >>> code_shift : address >>> address_shift;
}

export const addressText = (address: number): string => wordText(ownAddress(address));

export const dataAddress = (own: number): number => (own << terms.value.address_shift) >>> 0;

export const codeAddress = (own: number): number =>
  (terms.value.code_base + (own << terms.value.code_shift)) >>> 0;
