// The pins that have been high, as waveforms over the guest's time.
import { useState } from "preact/hooks";
import { bit } from "../bytes";
import { type Edge, edges } from "../state/devices";
import { Choice } from "./parts";

const WIDTH = 1000;
const HIGH = 3;
const LOW = 21;
const FITTED_EDGES = 48;
const SPANS_US = [100, 1e3, 1e4, 1e5, 1e6, 1e7];

function timeText(us: number): string {
  if (us >= 1e6) return `${+(us / 1e6).toFixed(3)} s`;
  return us >= 1e3 ? `${+(us / 1e3).toFixed(2)} ms` : `${Math.round(us)} µs`;
}

function pathOf(all: Edge[], pin: number, from: number, to: number): string {
  const level = (edge?: Edge) => (edge && bit(edge.driven | edge.inputs, pin) ? HIGH : LOW);
  const x = (atUs: number) => ((WIDTH * (atUs - from)) / (to - from)).toFixed(1);
  const steps = all
    .filter(({ atUs }) => atUs > from)
    .map((edge) => `H${x(edge.atUs)}V${level(edge)}`);
  return `M0 ${level(all.findLast(({ atUs }) => atUs <= from))}${steps.join("")}H${WIDTH}`;
}

export function Waves() {
  const [span, setSpan] = useState(0);
  const all = edges.value;
  const last = all.at(-1)?.atUs ?? 0;
  const from = span ? Math.max(last - span, 0) : (all.at(-FITTED_EDGES)?.atUs ?? 0);
  const to = last + Math.max((last - from) / 20, 1);
  const everHigh = all.reduce((pins, edge) => pins | edge.driven | edge.inputs, 0);
  const wave = (pin: number) => (
    <div key={pin} class="wave">
      <span class="name">{pin}</span>
      <svg
        viewBox={`0 0 ${WIDTH} 24`}
        preserveAspectRatio="none"
        role="img"
        aria-label={`Waveform of pin ${pin}`}
      >
        <path d={pathOf(all, pin, from, to)} />
      </svg>
    </div>
  );
  const spans = SPANS_US.map((us): [string, string] => [String(us), `The last ${timeText(us)}`]);
  return (
    <div class="waves">
      {[...Array(32).keys()].filter((pin) => bit(everHigh, pin)).map(wave)}
      <div class="axis">
        <span>{timeText(from)}</span>
        <Choice
          label="Time shown"
          hideLabel
          value={String(span)}
          options={[["0", "The latest changes"], ...spans]}
          onChange={(us) => setSpan(Number(us))}
        />
        <span>{timeText(to)}</span>
      </div>
    </div>
  );
}
