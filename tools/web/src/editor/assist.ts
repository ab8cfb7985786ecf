// The editor's help: completion, hovering, and underlined problems. All of it comes from the board.
import { autocompletion, type Completion, type CompletionContext } from "@codemirror/autocomplete";
import { syntaxTree } from "@codemirror/language";
import type { Diagnostic as Underline } from "@codemirror/lint";
import type { EditorState, Line } from "@codemirror/state";
import {
  activateHover,
  type EditorView,
  hoverTooltip,
  keymap,
  type Tooltip,
} from "@codemirror/view";
import { decode, encode, hex } from "../bytes";
import type { Diagnostic } from "../link/answers";
import { helpFor, sourceSymbols, vocabulary } from "../state/assistant";
import { snapshot } from "../state/inspect";
import { addressText } from "../state/terms";
import { WORD } from "./language";

const BEFORE_MNEMONIC = /^\s*([\w.$]+\s*:\s*)*$/;

function textBlock(text: string): HTMLElement {
  return Object.assign(document.createElement("pre"), { className: "help", textContent: text });
}

function isProse(state: EditorState, position: number): boolean {
  return /comment|string/.test(syntaxTree(state).resolveInner(position, -1).name);
}

function mnemonics(): Completion[] {
  const { mnemonics, directives = [] } = vocabulary.value;
  const info = async ({ label }: Completion) => {
    const text = await helpFor(label);
    return text ? textBlock(text.replace(/ {2,}/g, "\n  ")) : null; // the column is too narrow here
  };
  return [...mnemonics, ...directives].map((label) => ({ label, info }));
}

function operands(): Completion[] {
  const { registers, csrs = [] } = vocabulary.value;
  return [
    ...registers.map((label) => ({ label, detail: "register" })),
    ...sourceSymbols.value.map(({ name, kind }) => ({
      label: name,
      detail: kind === "const" ? "constant" : "label",
    })),
    ...csrs.map((label) => ({ label, detail: "CSR", boost: -10 })),
  ];
}

function complete(context: CompletionContext) {
  const word = context.matchBefore(/[\w.$]*/);
  if (!word || isProse(context.state, context.pos) || /^\d/.test(word.text)) return null;
  if (word.text.length < 2 && !context.explicit) return null;
  const before = context.state.sliceDoc(context.state.doc.lineAt(word.from).from, word.from);
  const all = BEFORE_MNEMONIC.test(before) ? mnemonics() : operands();
  const options = all.filter(({ label }) =>
    label.toLowerCase().startsWith(word.text.toLowerCase()),
  );
  return { from: word.from, options };
}

function describeRegister(word: string): string | undefined {
  const numbered = /^x([12]?\d|3[01])$/.exec(word);
  const { registers } = vocabulary.value;
  const index = numbered ? Number(numbered[1]) : registers.indexOf(word === "fp" ? "s0" : word);
  if (index < 0) return undefined;
  const value = snapshot.value?.registers.x[index];
  const names = `${registers[index]} is register ${index < 32 ? "x" : "f"}${index % 32}`;
  return value === undefined ? names : `${names}, and holds ${value | 0} (${hex(value)})`;
}

function describeSymbol(word: string): string | undefined {
  const symbol = sourceSymbols.value.find(({ name }) => name === word);
  if (!symbol) return undefined;
  const { name, kind, value } = symbol;
  return kind === "const"
    ? `${name} is ${value | 0} (${hex(value)})`
    : `${name} is at ${addressText(value)}`;
}

async function describeMnemonic(word: string): Promise<string | undefined> {
  const { mnemonics, directives = [] } = vocabulary.value;
  if (!mnemonics.includes(word) && !directives.includes(word)) return undefined;
  const help = await helpFor(word);
  return word === "ecall" ? `${help}\n\n${await helpFor("services")}` : help;
}

async function hover({ state }: EditorView, position: number): Promise<Tooltip | null> {
  const line = state.doc.lineAt(position);
  const column = position - line.from;
  const found = [...line.text.matchAll(new RegExp(WORD, "g"))].find(
    ({ index, 0: word }) => index <= column && column <= index + word.length,
  );
  if (!found) return null;
  const [word] = found;
  const pos = line.from + found.index;
  if (isProse(state, pos + 1)) return null;
  const text =
    describeSymbol(word) ?? describeRegister(word) ?? (await describeMnemonic(word.toLowerCase()));
  return text ? { pos, end: pos + word.length, create: () => ({ dom: textBlock(text) }) } : null;
}

function helpAtCursor(view: EditorView): boolean {
  activateHover(view, view.state.selection.main.head, 1);
  return true;
}

/** The board counts columns in bytes, and the editor in UTF-16 units. */
function offsetIn(line: Line, bytes: number): number {
  return line.from + Math.min(decode(encode(line.text).subarray(0, bytes)).length, line.length);
}

export function underline(state: EditorState, problem: Diagnostic): Underline {
  const line = state.doc.line(Math.min(Math.max(problem.line, 1), state.doc.lines));
  const { column, width, severity, message, help } = problem;
  const statement = /[^\s#]([^#]*[^\s#])?/.exec(line.text);
  const start = line.from + (statement?.index ?? 0);
  return {
    from: column ? offsetIn(line, column - 1) : start,
    to: column
      ? offsetIn(line, column - 1 + Math.max(width, 1))
      : start + (statement?.[0].length ?? 0),
    severity: severity === "note" ? "hint" : severity,
    message: help ? `${message}\n${help}` : message,
  };
}

export const assistance = [
  autocompletion({ override: [complete], icons: false, defaultKeymap: false }),
  hoverTooltip(hover, { hideOnChange: true }),
  keymap.of([{ key: "F1", run: helpAtCursor }]),
];
