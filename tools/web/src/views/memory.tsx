// The pane of memory, the stack and the open calls.
import { hex, view } from "../bytes";
import {
  calls,
  earlier,
  labels,
  MEMORY_BYTES,
  type Memory,
  memoryAddress,
  placeOf,
  program,
  type Snapshot,
  symbols,
} from "../state/inspect";
import { lowerTab, revealed } from "../state/layout";
import { setWord, showMemory } from "../state/run";
import { addressText, isRiscV, ownAddress, terms } from "../state/terms";
import { arrowKeys, Button, Entry, Tabs } from "./parts";
import { FormatChoice, printable, Word } from "./value";

const MOST_SUGGESTIONS = 200;
const ROW_WORDS = 4;
const TABS = ["Memory", "Stack", "Calls"] as const;

const rowBytes = (): number => ROW_WORDS * terms.value.word_bytes;

const range = (count: number, step: number): number[] =>
  Array.from({ length: Math.floor(count) }, (_, i) => i * step);

function wordIn(memory: Memory | undefined, address: number): number | undefined {
  const offset = memory ? address - memory.address : -1;
  const size = terms.value.word_bytes;
  if (!memory || offset < 0 || offset + size > memory.bytes.length) return undefined;
  return view(memory.bytes)[size === 2 ? "getUint16" : "getUint32"](offset, true);
}

function Cell({ memory, address }: { memory: Memory; address: number }) {
  const bits = wordIn(memory, address);
  const before = wordIn(earlier.value?.memory, address) ?? wordIn(earlier.value?.stack, address);
  if (bits === undefined) return <span />;
  return (
    <Word
      name={addressText(address)}
      bits={bits}
      before={before}
      first={address === memory.address}
      set={(text) => setWord(address, text)}
    />
  );
}

const labelsOfWord = (address: number): string =>
  range(terms.value.word_bytes, 1)
    .flatMap((byte) => labels.value.get(address + byte) ?? [])
    .join(", ");

function MemoryRow({ memory, offset }: { memory: Memory; offset: number }) {
  const addresses = range(ROW_WORDS, terms.value.word_bytes).map(
    (each) => memory.address + offset + each,
  );
  const names = addresses.map(labelsOfWord);
  return (
    <>
      {names.some(Boolean) && (
        <div class="memory-row">
          <span />
          {names.map((name, index) => (
            <span key={addresses[index]} class="tag" title={name}>
              {name}
            </span>
          ))}
        </div>
      )}
      <div class="memory-row">
        <span class="address">{addressText(memory.address + offset)}</span>
        {addresses.map((address) => (
          <Cell key={address} memory={memory} address={address} />
        ))}
        <span class="characters">
          {Array.from(memory.bytes.subarray(offset, offset + rowBytes()), printable).join("")}
        </span>
      </div>
    </>
  );
}

function MemoryRows({ memory }: { memory: Memory }) {
  if (memory.bytes.length === 0)
    return <p class="empty">There is no memory at {addressText(memory.address)}.</p>;
  return (
    <>
      {range(Math.ceil(memory.bytes.length / rowBytes()), rowBytes()).map((offset) => (
        <MemoryRow key={offset} memory={memory} offset={offset} />
      ))}
    </>
  );
}

function MemoryControls() {
  const { data = 0, heap = 0, text = 0 } = program.value ?? {};
  const places: Record<string, number> = {
    ".data": ownAddress(data),
    ...(isRiscV.value && { ".text": text, heap }),
  };
  const names = symbols.value
    .filter(({ kind }) => kind === "data")
    .slice(0, MOST_SUGGESTIONS)
    .map(({ name }) => name);
  const page = (by: number) => {
    memoryAddress.value = (memoryAddress.value + by * MEMORY_BYTES) >>> 0;
  };
  const goTo = (place: string) =>
    place &&
    showMemory(
      Object.hasOwn(places, place) && !names.includes(place) ? String(places[place]) : place,
    );
  return (
    <>
      <Entry
        label="Go to"
        hideLabel
        value=""
        placeholder="Go to label or address"
        list="places"
        onChange={goTo}
      />
      <datalist id="places">
        {[...Object.keys(places), "sp", ...names].map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <Button icon="up" title="Lower addresses" class="quiet" onClick={() => page(-1)} />
      <Button icon="down" title="Higher addresses" class="quiet" onClick={() => page(1)} />
    </>
  );
}

/** The call that a word of the stack belongs to: the innermost that began with sp above it. */
function ownerOf(address: number): number | undefined {
  const level = calls.value?.frames.findIndex(({ sp }) => sp === undefined || sp > address);
  return level === -1 ? undefined : level;
}

function StackRows({ stack }: { stack: Memory }) {
  if (stack.bytes.length < 4)
    return <p class="empty">The stack is empty. It grows when the program lowers sp.</p>;
  const row = (offset: number) => {
    const address = stack.address + offset;
    const owner = ownerOf(address);
    const begins = owner !== undefined && (offset === 0 || owner !== ownerOf(address - 4));
    return (
      <div key={address} class={begins && offset > 0 ? "stack-row frame" : "stack-row"}>
        <span class="address">{hex(address)}</span>
        <span class="address">{offset}(sp)</span>
        <Cell memory={stack} address={address} />
        <span class="tag">{labels.value.get(wordIn(stack, address) || -1)}</span>
        <span class="name">{begins && calls.value?.frames[owner]?.name}</span>
      </div>
    );
  };
  return <>{range(stack.bytes.length / 4, 4).map(row)}</>;
}

function CallRows() {
  if (!calls.value) return <p class="empty">Pause the program to see its calls.</p>;
  const { frames, depth } = calls.value;
  const row = (frame: (typeof frames)[number], level: number) => {
    const place = placeOf(frame);
    const reveal = () => {
      revealed.value = place && { ...place, focus: true };
    };
    return (
      <Button key={level} class="call" onClick={reveal}>
        <span class="name">{frame.name}</span>
        <span class="address">{frame.a0 !== undefined && `called with a0 = ${frame.a0 | 0}`}</span>
        <span class="address">{place ? `${place.file}:${place.line}` : hex(frame.pc)}</span>
      </Button>
    );
  };
  return (
    <>
      {frames.map(row)}
      {depth >= frames.length && (
        <p class="empty">and {(depth + 1 - frames.length).toLocaleString("en")} more</p>
      )}
    </>
  );
}

export function MemoryPane({ now }: { now: Snapshot }) {
  const tabs = isRiscV.value ? TABS : TABS.slice(0, 1);
  const tab = isRiscV.value ? lowerTab.value : "Memory";
  return (
    <section class="pane memory" aria-label="Memory">
      <header>
        <Tabs names={tabs} current={tab} choose={lowerTab} />
        {tab === "Memory" && <MemoryControls />}
        <FormatChoice />
      </header>
      <div
        class="body"
        role="tabpanel"
        onKeyDown={arrowKeys(".value", tab === "Memory" ? ROW_WORDS : 1)}
      >
        {tab === "Memory" && <MemoryRows memory={now.memory} />}
        {tab === "Stack" && <StackRows stack={now.stack} />}
        {tab === "Calls" && <CallRows />}
      </div>
    </section>
  );
}
