// The board's answers and events, as docs/internals/queries.md has them.

export interface Named {
  name: string;
  summary: string;
}

export interface BoardInfo {
  name: string;
  version: string;
  points: number;
  machines: Named[];
}

export interface Words {
  mnemonics: string[];
  registers: string[];
  directives?: string[];
  csrs?: string[];
}

/** How a machine that is not RISC-V is laid over the guest. */
export interface Terms {
  word_bytes: number;
  address_shift: number;
  code_shift: number;
  code_base: number;
  registers: { name: string; number: number }[];
}

export interface Program {
  machine: string;
  text: number;
  data: number;
  data_end: number;
  heap: number;
  stack: number;
  terms?: Terms;
  files: string[];
}

export interface ProgramSymbol {
  name: string;
  value: number;
  kind: "text" | "data" | "const";
}

export type Instruction = [
  address: number,
  bits: number,
  size: number,
  text: string,
  file?: number,
  line?: number,
];

export interface Encoding {
  format: string;
  meaning: string;
  fields: { name: string; high: number; low: number; value: number; meaning: string }[];
}

export interface Position {
  pc: number;
  file?: number;
  line?: number;
  instructions: number;
  exit_code?: number;
  cause?: number;
  waiting?: boolean; // for input
}

export interface Stop extends Position {
  reason: string;
}

export interface Registers extends Position {
  x: number[];
  f: string[];
}

export interface Csr {
  name: string;
  value: number;
}

export interface Calls {
  depth: number;
  frames: { name: string; pc: number; file?: number; line?: number; sp?: number; a0?: number }[];
}

export interface PipelineRow {
  pc: number;
  text: string;
  cells: string[];
  penalty: number;
  icache: number;
  dcache: number;
  wait?: number;
  cause?: string;
}

export interface Pipeline {
  cycles: number[];
  rows: PipelineRow[];
}

export interface Devices {
  has: {
    leds: number;
    digits: number;
    switches: number;
    buttons: number;
    first_button: number;
    button_names: string[];
    first_analog_pin: number;
  };
  used: string[];
  leds?: number;
  switches?: number;
  buttons?: number;
  keypad?: number;
  digits?: string;
  pins?: { outputs: number; levels: number; forced: number; millivolts: number[] };
}

export interface Diagnostic {
  severity: "error" | "warning" | "note";
  file: string | null;
  line: number;
  column: number;
  width: number;
  message: string;
  help: string | null;
}

export type BoardEvent =
  | ({ event: "diagnostic" } & Diagnostic)
  | ({ event: "stopped" } & Stop)
  | { event: "device"; name: string; bytes: string }
  | { event: "aside"; status: number }
  | { event: "program" | "finding" };
