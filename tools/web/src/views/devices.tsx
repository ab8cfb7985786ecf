// The machine's devices, to look at and to click. Each appears once the program has used it.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { bit, fromHex } from "../bytes";
import type { Devices as State } from "../link/answers";
import { devices, edges, hasPicture, lcd, notes } from "../state/devices";
import { setInput } from "../state/run";
import { muted } from "../state/sound";
import { Display } from "./display";
import { arrowKeys, Tick } from "./parts";
import { printable } from "./value";
import { Waves } from "./waves";

const SUPPLY_MILLIVOLTS = 3300;
const LCD_COLUMNS = 16;
const NOTE_NAMES = ["C", "C♯", "D", "D♯", "E", "F", "F♯", "G", "G♯", "A", "A♯", "B"];
// Segments a to g, and the point.
const SEGMENTS = [
  "M7 3h12",
  "M22 6v12",
  "M22 24v12",
  "M7 39h12",
  "M4 24v12",
  "M4 6v12",
  "M7 21h12",
  "M28 39h.1",
];

const upTo = (count: number): number[] => [...Array(count).keys()];
const downFrom = (count: number): number[] => upTo(count).reverse();

function Part({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <fieldset class={`part part-${title.toLowerCase()}`}>
      <legend>{title}</legend>
      {children}
    </fieldset>
  );
}

function Leds({ has, leds = 0 }: State) {
  const led = (index: number) => (
    <span key={index} class="numbered">
      <span
        class={bit(leds, index) ? "led lit" : "led"}
        role="img"
        aria-label={`LED ${index} is ${bit(leds, index) ? "on" : "off"}`}
      />
      {index}
    </span>
  );
  return <Part title="LEDs">{downFrom(has.leds).map(led)}</Part>;
}

function Digits({ has, digits = "" }: State) {
  const lit = fromHex(digits);
  const digit = (index: number) => (
    <svg key={index} viewBox="0 0 32 42" role="img" aria-label={`Digit ${index}`}>
      {SEGMENTS.map((path, segment) => (
        <path key={path} d={path} class={bit(lit[index] ?? 0, segment) ? "lit" : undefined} />
      ))}
    </svg>
  );
  return (
    <Part title="Digits">
      <div class="digits">{downFrom(has.digits).map(digit)}</div>
    </Part>
  );
}

function Switches({ has, switches = 0 }: State) {
  const one = (index: number) => (
    <span key={index} class="numbered">
      <button
        type="button"
        role="switch"
        class="switch"
        aria-label={`Switch ${index}`}
        aria-checked={bit(switches, index)}
        onClick={() => setInput(`switch ${index} ${bit(switches, index) ? "off" : "on"}`)}
      />
      {index}
    </span>
  );
  return <Part title="Switches">{downFrom(has.switches).map(one)}</Part>;
}

interface PushProps {
  label: string;
  text: string;
  down: string; // the commands that press and release it
  up: string;
}

/** Down for as long as the mouse, a finger, Space or Enter holds it. */
function Push({ label, text, down, up }: PushProps) {
  const [held, setHeld] = useState(false);
  const hold = (now: boolean) => {
    if (now !== held) setInput(now ? down : up);
    setHeld(now);
  };
  const onKey = ({ key, type }: KeyboardEvent) =>
    (key === " " || key === "Enter") && hold(type === "keydown");
  return (
    <button
      type="button"
      class="push"
      aria-label={label}
      aria-pressed={held}
      onPointerDown={() => hold(true)}
      onPointerUp={() => hold(false)}
      onPointerLeave={() => hold(false)}
      onBlur={() => hold(false)}
      onKeyDown={onKey}
      onKeyUp={onKey}
    >
      {text}
    </button>
  );
}

function Buttons({ has }: State) {
  const one = (index: number) => {
    const name = has.button_names[index] ?? String(has.first_button + index);
    return (
      <Push
        key={name}
        label={`Button ${name}`}
        text={name}
        down={`button ${name} down`}
        up={`button ${name} up`}
      />
    );
  };
  return <Part title="Buttons">{upTo(has.buttons).map(one)}</Part>;
}

function Keypad() {
  const one = (key: string) => (
    <Push key={key} label={`Key ${key}`} text={key} down={`keypad ${key}`} up="keypad none" />
  );
  return <Part title="Keypad">{[..."0123456789abcdef"].map(one)}</Part>;
}

function Lcd({ codes }: { codes: Uint8Array }) {
  const text = Array.from(codes, printable).join("");
  return (
    <Part title="LCD">
      <pre class="lcd">{`${text.slice(0, LCD_COLUMNS)}\n${text.slice(LCD_COLUMNS)}`}</pre>
    </Part>
  );
}

function Pins({ pins }: State) {
  const { outputs = 0, levels = 0, forced = 0 } = pins ?? {};
  const one = (pin: number) => {
    const [isOutput, high, held] = [bit(outputs, pin), bit(levels, pin), bit(forced, pin)];
    const title = `Pin ${pin}: ${isOutput ? "output" : "input"}, ${high ? "high" : "low"}`;
    return (
      <button
        type="button"
        key={pin}
        class={`pin${isOutput ? " output" : ""}${high ? " lit" : ""}${held ? " held" : ""}`}
        title={title}
        aria-label={title}
        tabIndex={pin === 0 ? 0 : -1}
        onClick={() => isOutput || setInput(`pins ${pin} ${high ? 0 : 1}`)}
      >
        {pin}
      </button>
    );
  };
  return (
    <Part title="Pins">
      <div class="pins" role="toolbar" onKeyDown={arrowKeys(".pin", 16)}>
        {upTo(32).map(one)}
      </div>
      <p class="hint">Round pins are outputs. Click an input to change its level.</p>
      {edges.value.length > 0 && <Waves />}
    </Part>
  );
}

function Knob({ pin, millivolts }: { pin: number; millivolts: number }) {
  const [dragged, setDragged] = useState<number | undefined>(undefined);
  const volts = (value: number) => (value / 1000).toFixed(2);
  const turn = (value: number) => {
    setDragged(value);
    setInput(`pins ${pin} ${volts(value)}V`);
  };
  return (
    <label class="field knob">
      <span>Pin {pin}</span>
      <input
        type="range"
        aria-label={`Voltage on pin ${pin}`}
        min={0}
        max={SUPPLY_MILLIVOLTS}
        step={50}
        value={dragged ?? millivolts}
        onInput={(event) => turn(event.currentTarget.valueAsNumber)}
        onBlur={() => setDragged(undefined)}
      />
      <code>{volts(dragged ?? millivolts)} V</code>
    </label>
  );
}

function Knobs({ has, pins }: State) {
  const knob = (millivolts: number, index: number) => (
    <Knob key={index} pin={has.first_analog_pin + index} millivolts={millivolts} />
  );
  return <Part title="ADC">{pins?.millivolts.map(knob)}</Part>;
}

function Sound() {
  const names = notes.value.map(
    ({ pitch }) => `${NOTE_NAMES[pitch % 12]}${Math.floor(pitch / 12) - 1}`,
  );
  const mute = (on: boolean) => {
    muted.value = on;
  };
  return (
    <Part title="MIDI">
      <code class="notes">{names.join(" ")}</code>
      <Tick checked={muted.value} onChange={mute}>
        Mute
      </Tick>
    </Part>
  );
}

function Bench(state: State) {
  const uses = (name: string) => state.used.includes(name);
  return (
    <>
      {uses("digits") && <Digits {...state} />}
      {uses("leds") && <Leds {...state} />}
      {uses("switches") && <Switches {...state} />}
      {uses("buttons") && <Buttons {...state} />}
      {uses("keypad") && <Keypad />}
      {uses("adc") && <Knobs {...state} />}
      {(uses("pins") || uses("pin_inputs")) && <Pins {...state} />}
    </>
  );
}

export function Devices() {
  return (
    <div class="body devices" role="tabpanel">
      {hasPicture.value && <Display />}
      {lcd.value && <Lcd codes={lcd.value} />}
      {devices.value && <Bench {...devices.value} />}
      {notes.value.length > 0 && <Sound />}
    </div>
  );
}
