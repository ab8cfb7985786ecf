// The instructions behind each source line, and the fields of the chosen one.
import { computed, effect, signal, untracked } from "@preact/signals";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { hex } from "../bytes";
import type { Encoding, Instruction } from "../link/answers";
import { findFile, textOf } from "../project/project";
import { project } from "../project/workspace";
import { encodingOf } from "../state/assistant";
import { labels, listing, placeOf, program, snapshot } from "../state/inspect";
import { cursor, revealed } from "../state/layout";
import { addressesOf } from "../state/points";
import { isCurrent } from "../state/program";

const ROW_HEIGHT = 20;
const DRAWN_ROWS = 64; // more than fit on any screen; the rest of the listing is empty space

const pc = computed(() => snapshot.value?.registers.pc);
const indexes = computed(() => new Map(listing.value.map(([address], index) => [address, index])));
const chosen = signal(0);

function choose(address: number | undefined): void {
  const index = indexes.value.get(address ?? -1);
  if (index !== undefined) chosen.value = index;
}

// The choice follows the program counter, and also the editor's cursor.
effect(() => choose(pc.value));
effect(() => {
  const place = cursor.value;
  const file = program.peek()?.files.indexOf(place?.file ?? "") ?? -1;
  if (place && file >= 0 && isCurrent.peek())
    untracked(() => choose(addressesOf(file, place.line)[0]));
});

const sourceLines = computed(() => {
  const linesOf = (name: string) => {
    const file = findFile(project.value.files, name);
    return (file && textOf(file)?.split(/\r\n?|\n/)) ?? [];
  };
  return isCurrent.value ? (program.value?.files.map(linesOf) ?? []) : [];
});

/** The statement alone, without its label, its comment or its padding. */
function statementOf(file = -1, line = 0): string {
  const text = sourceLines.value[file]?.[line - 1] ?? "";
  return text
    .replace(/^\s*[\w.$]+:|(?<!['"])#.*/g, "")
    .trim()
    .replace(/\s+/g, " ");
}

function pick(index: number): void {
  const row = listing.value[index];
  if (!row) return;
  chosen.value = index;
  if (isCurrent.value) revealed.value = placeOf({ file: row[4], line: row[5] });
}

function Row({ index, row }: { index: number; row: Instruction }) {
  const [address, bits, size, text, file, line] = row;
  const previous = listing.value[index - 1];
  const beginsLine = line !== undefined && (previous?.[5] !== line || previous[4] !== file);
  const named = text.replace(
    /0x[0-9a-f]{8}$/,
    (target) => labels.value.get(Number(target)) ?? target,
  );
  return (
    <div
      role="option"
      id={`instruction-${index}`}
      tabIndex={-1}
      aria-selected={index === chosen.value}
      class={address === pc.value ? "instruction next" : "instruction"}
      style={{ top: `${index * ROW_HEIGHT}px` }}
      onPointerDown={() => pick(index)}
    >
      <span class="address">{hex(address)}</span>
      <span class="address">{hex(bits, 2 * size).slice(2)}</span>
      <span>{named}</span>
      <span class="line">{beginsLine && line}</span>
      <span class="statement">{beginsLine && statementOf(file, line)}</span>
    </div>
  );
}

function Fields({ bits }: { bits: number }) {
  const [encoding, setEncoding] = useState<Encoding | undefined>(undefined);
  useEffect(() => void encodingOf(bits).then(setEncoding), [bits]);
  const field = ({ name, high, low, value, meaning }: Encoding["fields"][number]) => (
    <div
      key={low}
      style={{ flexGrow: high - low + 1 }}
      title={high === low ? `bit ${low}` : `bits ${high} to ${low}`}
    >
      <code>{value.toString(2).padStart(high - low + 1, "0")}</code>
      <span>{meaning ? `${name} = ${meaning}` : name}</span>
    </div>
  );
  return (
    <div class="encoding">
      <div class="fields">{encoding?.fields.map(field)}</div>
      <p>
        {encoding
          ? `${encoding.format}-type: ${encoding.meaning}`
          : "This word is not an instruction."}
      </p>
    </div>
  );
}

export function Instructions() {
  const list = useRef<HTMLDivElement>(null);
  const [first, setFirst] = useState(0);
  const rows = listing.value;
  const follow = () => setFirst(Math.floor((list.current?.scrollTop ?? 0) / ROW_HEIGHT));
  useLayoutEffect(() => {
    const box = list.current;
    const top = chosen.value * ROW_HEIGHT;
    if (box && (top < box.scrollTop || top + 2 * ROW_HEIGHT > box.scrollTop + box.clientHeight))
      box.scrollTop = top - ROW_HEIGHT * Math.floor(box.clientHeight / ROW_HEIGHT / 3);
    follow();
  }, [chosen.value, rows]);
  const onKeyDown = (event: KeyboardEvent) => {
    const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (by) event.preventDefault();
    if (by) pick(chosen.value + by);
  };
  const bits = rows[chosen.value]?.[1];
  return (
    <>
      <div
        class="body listing"
        ref={list}
        role="listbox"
        aria-label="Instructions"
        tabIndex={0}
        aria-activedescendant={`instruction-${chosen.value}`}
        onScroll={follow}
        onKeyDown={onKeyDown}
      >
        <div style={{ height: `${rows.length * ROW_HEIGHT}px` }} />
        {rows.slice(first, first + DRAWN_ROWS).map((row, offset) => (
          <Row key={row[0]} index={first + offset} row={row} />
        ))}
      </div>
      {bits !== undefined && <Fields bits={bits} />}
    </>
  );
}
