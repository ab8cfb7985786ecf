// The buttons and keys that run the program, and the choices that say how.
import { changeSettings, settings } from "../project/workspace";
import { isBusy } from "../state/board";
import { snapshot } from "../state/inspect";
import { dialog } from "../state/layout";
import { isCurrent, speed } from "../state/program";
import { go, hasEnded, type Move, pause, reset, running } from "../state/run";
import { status } from "../state/summary";
import { Button, Choice, type IconName, Tick } from "./parts";

interface Action {
  name: string;
  icon: IconName;
  key: string;
  meaning: string;
  move: Move;
  possible(): boolean;
}

const SPEEDS = [1, 2, 5, 10, 30, 100, 1000, 10_000, 1_000_000, 0];
const MODELS: [string, string][] = [
  ["off", "Off"],
  ["five-stage", "Five-stage"],
  ["five-stage-no-forwarding", "No forwarding"],
  ["e31", "SiFive E31"],
  ["hazard3", "Hazard3"],
  ["sifive7", "SiFive 7"],
];

const always = () => true;
const hasMoved = () => isCurrent.value && (snapshot.value?.registers.instructions ?? 0) > 0;
const isUnderWay = () => hasMoved() && !hasEnded.value;

export const ACTIONS: Action[] = [
  {
    name: "Step",
    icon: "step",
    key: "F7",
    meaning: "Run one line",
    move: "step",
    possible: always,
  },
  {
    name: "Next",
    icon: "next",
    key: "F10",
    meaning: "Run one line, and the whole of any call in it",
    move: "next",
    possible: always,
  },
  {
    name: "Finish",
    icon: "finish",
    key: "Shift+F7",
    meaning: "Run until this call returns",
    move: "finish",
    possible: isUnderWay,
  },
  {
    name: "Back",
    icon: "back",
    key: "F8",
    meaning: "Undo one line",
    move: "back",
    possible: hasMoved,
  },
  {
    name: "Reverse",
    icon: "reverse",
    key: "Shift+F8",
    meaning: "Run backwards to a breakpoint",
    move: "reverse",
    possible: hasMoved,
  },
];

const runOrPause = () => (running.value ? pause() : go("continue"));

// Keys may be typed ahead, and what is possible is not known until those before have had their turn.
const goIf = (possible: () => boolean, move: Move) => (isBusy() || possible()) && go(move);

const KEYS: Record<string, () => unknown> = {
  "Ctrl+Enter": runOrPause,
  F5: runOrPause,
  "Shift+F5": reset,
  "Ctrl+F7": () => go("stepi"),
  "Ctrl+F8": () => goIf(hasMoved, "backi"),
  ...Object.fromEntries(
    ACTIONS.map(({ key, move, possible }) => [key, () => goIf(possible, move)]),
  ),
};

/** Comes before the editor and the terminals, so that these keys work everywhere. */
export function handleKey(event: KeyboardEvent): void {
  const name = `${event.ctrlKey || event.metaKey ? "Ctrl+" : ""}${event.shiftKey ? "Shift+" : ""}${event.key}`;
  if (name === "Ctrl+s") event.preventDefault(); // a habit: everything is saved already
  if (!Object.hasOwn(KEYS, name) || event.altKey || dialog.value) return;
  event.preventDefault();
  event.stopPropagation();
  if (!event.repeat || !isBusy()) KEYS[name]?.();
}

function Speed() {
  const hz = speed.value;
  const text =
    hz === 0 ? "Full speed" : `${hz.toLocaleString("en", { notation: "compact" })} a second`;
  return (
    <label class="field speed" title="Instructions a second">
      <input
        type="range"
        aria-label="Speed"
        aria-valuetext={text}
        min={0}
        max={SPEEDS.length - 1}
        value={SPEEDS.indexOf(hz)}
        onInput={(event) => {
          speed.value = SPEEDS[event.currentTarget.valueAsNumber] ?? 0;
        }}
      />
      <span>{text}</span>
    </label>
  );
}

function Status() {
  return (
    <output class="status" aria-live={running.value ? "off" : "polite"}>
      {status.value}
    </output>
  );
}

export function Toolbar() {
  const button = ({ name, icon, key, meaning, move, possible }: Action) => (
    <Button
      key={name}
      icon={icon}
      class="quiet"
      title={`${meaning} (${key})`}
      disabled={running.value || !possible()}
      onClick={() => go(move)}
    >
      {name}
    </Button>
  );
  return (
    <section class="toolbar" aria-label="Running">
      <Button
        class="primary run"
        icon={running.value ? "pause" : "run"}
        title="Ctrl+Enter or F5"
        onClick={runOrPause}
      >
        {running.value ? "Pause" : "Run"}
      </Button>
      {ACTIONS.map(button)}
      <Button
        icon="reset"
        class="quiet"
        title="Go back to the start (Shift+F5)"
        disabled={!snapshot.value}
        onClick={reset}
      >
        Reset
      </Button>
      <Speed />
      <Status />
      <Tick
        checked={settings.value.check}
        title="Stop where a calling convention is broken, or something unwritten is read"
        onChange={(check) => changeSettings({ check })}
      >
        Check
      </Tick>
      <Choice
        label="Timing"
        value={settings.value.timing}
        options={MODELS}
        onChange={(timing) => changeSettings({ timing })}
      />
    </section>
  );
}
