// The pane of registers: integer, float, and control and status.
import { fromHex, view } from "../bytes";
import type { Terms } from "../link/answers";
import { vocabulary } from "../state/assistant";
import { earlier, labels, type Snapshot } from "../state/inspect";
import { registerTab } from "../state/layout";
import { setFloat, setRegister } from "../state/run";
import { isRiscV, ownAddress, terms } from "../state/terms";
import { arrowKeys, Tabs } from "./parts";
import { Editable, singleText, Word } from "./value";

const NO_BITS = "0000000000000000";
const F0 = 32;
const TABS = ["Registers", "Float", "CSRs"] as const;

interface RowProps {
  name: string;
  bits: number;
  before: number | undefined;
  first: boolean;
  number?: string;
}

function Row({ name, bits, before, first, number }: RowProps) {
  return (
    <div class="register">
      <span class="name" title={number}>
        {name}
      </span>
      <span class="tag">{isRiscV.value && bits > 0 && labels.value.get(bits)}</span>
      <Word {...{ name, bits, before, first }} set={(text) => setRegister(name, text)} />
    </div>
  );
}

function Integers({ now }: { now: Snapshot }) {
  const before = earlier.value?.registers.x;
  const row = ({ name, number }: Terms["registers"][number], index: number) => (
    <Row
      key={name}
      name={name}
      number={`${isRiscV.value ? "x" : "$"}${index}`}
      bits={now.registers.x[number] ?? 0}
      before={before?.[number]}
      first={false}
    />
  );
  return (
    <>
      <Row name="pc" bits={ownAddress(now.registers.pc)} before={undefined} first />
      {terms.value.registers.map(row)}
    </>
  );
}

// A single sits in the low half of the register, with all ones above it.
function FloatRow({ name, index, now }: { name: string; index: number; now: Snapshot }) {
  const bits = now.registers.f[index] ?? NO_BITS;
  const before = earlier.value && (earlier.value.registers.f[index] ?? NO_BITS);
  const isDouble = !bits.startsWith("ffffffff") && bits !== NO_BITS;
  const text = isDouble
    ? String(view(fromHex(bits)).getFloat64(0))
    : singleText(Number.parseInt(bits.slice(8), 16));
  return (
    <div class="register wide">
      <span class="name" title={`f${index}`}>
        {name}
      </span>
      <Editable
        name={name}
        text={text}
        title={`0x${bits}, a ${isDouble ? "double" : "single"}`}
        first={index === 0}
        changed={before !== undefined && before !== bits}
        commit={(number) => setFloat(name, number, isDouble)}
      />
    </div>
  );
}

function Csrs({ now }: { now: Snapshot }) {
  const before = (name: string) => earlier.value?.csrs.find((csr) => csr.name === name)?.value;
  return (
    <>
      {now.csrs.map(({ name, value }, index) => (
        <Row key={name} name={name} bits={value} before={before(name)} first={index === 0} />
      ))}
    </>
  );
}

export function Registers({ now }: { now: Snapshot }) {
  const tabs = isRiscV.value ? TABS : TABS.slice(0, 1);
  const tab = isRiscV.value ? registerTab.value : "Registers";
  const floats = vocabulary.value.registers.slice(F0);
  return (
    <section class="pane registers" aria-label="Registers">
      <header>
        <Tabs names={tabs} current={tab} choose={registerTab} />
      </header>
      <div class="body" role="tabpanel" onKeyDown={arrowKeys(".value", 1)}>
        {tab === "Registers" && <Integers now={now} />}
        {tab === "Float" &&
          floats.map((name, index) => <FloatRow key={name} {...{ name, index, now }} />)}
        {tab === "CSRs" && <Csrs now={now} />}
      </div>
    </section>
  );
}
