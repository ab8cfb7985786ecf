// A register or a word of memory: shown in the chosen format, marked if it changed, and editable.
import { signal } from "@preact/signals";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { view, words } from "../bytes";
import { labels } from "../state/inspect";
import { isRiscV, signed, terms, wordText } from "../state/terms";
import { Choice } from "./parts";

const SMALL = 0x10000; // in the automatic format, larger numbers are likely to be addresses

/** The shortest decimal that is the same single. */
export function singleText(bits: number): string {
  const value = view(words(bits)).getFloat32(0, true);
  for (let digits = 1; digits < 9; digits++)
    if (Math.fround(Number(value.toPrecision(digits))) === value)
      return String(Number(value.toPrecision(digits)));
  return String(Number(value.toPrecision(9)));
}

export const printable = (code: number): string =>
  code >= 32 && code < 127 ? String.fromCharCode(code) : "·";

const FORMATS = {
  Auto: (bits: number) => (Math.abs(signed(bits)) < SMALL ? String(signed(bits)) : wordText(bits)),
  Hex: wordText,
  Signed: (bits: number) => String(signed(bits)),
  Unsigned: (bits: number) => String(bits),
  Float: singleText,
  Text: (bits: number) => Array.from(words(bits), printable).join(""),
};

const format = signal<keyof typeof FORMATS>("Auto");

export function FormatChoice() {
  const choose = (name: string) => {
    format.value = name as keyof typeof FORMATS;
  };
  return (
    <Choice
      label="Format"
      hideLabel
      value={format.value}
      options={Object.keys(FORMATS).map((name) => [name, name])}
      onChange={choose}
    />
  );
}

interface EditableProps {
  name: string;
  text: string;
  changed: boolean;
  first: boolean; // the one that Tab stops at; the arrow keys reach the rest
  commit(text: string): void;
  draft?: string;
  title?: string;
}

export function Editable({ name, text, changed, first, commit, draft, title }: EditableProps) {
  const [editing, setEditing] = useState(false);
  const input = useRef<HTMLInputElement>(null);
  const button = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => {
    if (!input.current) return;
    input.current.value = draft ?? text;
    input.current.focus();
    input.current.select();
  }, [editing]);
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "Enter" && event.key !== "Escape") return;
    event.preventDefault();
    if (event.key === "Enter" && input.current?.value.trim()) commit(input.current.value.trim());
    button.current?.focus();
  };
  return (
    <span class="editable">
      <button
        type="button"
        ref={button}
        class={`value${changed ? " changed" : ""}${/^(0x)?0+$/.test(text) ? " zero" : ""}`}
        data-name={name}
        aria-label={`${name} is ${text}`}
        title={title}
        tabIndex={first ? 0 : -1}
        onClick={() => setEditing(true)}
      >
        {text}
      </button>
      {editing && (
        <input
          ref={input}
          aria-label={`New value of ${name}`}
          onKeyDown={onKeyDown}
          onBlur={() => setEditing(false)}
        />
      )}
    </span>
  );
}

interface WordProps {
  name: string;
  bits: number;
  before: number | undefined;
  first: boolean;
  set(expression: string): void;
}

export function Word({ name, bits, before, first, set }: WordProps) {
  const changed = before !== undefined && before !== bits;
  const show = FORMATS[format.value];
  const facts = [
    `${wordText(bits)} = ${signed(bits)}`,
    bits
      .toString(2)
      .padStart(8 * terms.value.word_bytes, "0")
      .replace(/.{8}(?=.)/g, "$& "),
  ];
  if (isRiscV.value && labels.value.has(bits))
    facts.push(`the address of ${labels.value.get(bits)}`);
  if (changed) facts.push(`was ${show(before)}`);
  const commit = (text: string) => {
    const isFloat = format.value === "Float" && !Number.isNaN(Number(text));
    set(isFloat ? String(new Uint32Array(Float32Array.of(Number(text)).buffer)[0]) : text);
  };
  const draft = format.value === "Text" ? wordText(bits) : show(bits);
  return (
    <Editable
      {...{ name, changed, first, commit, draft }}
      text={show(bits)}
      title={facts.join("\n")}
    />
  );
}
