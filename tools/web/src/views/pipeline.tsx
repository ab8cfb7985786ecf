// A timing model's pipeline diagram, its stalls and its caches.
import type { PipelineRow } from "../link/answers";
import { changeSettings, settings } from "../project/workspace";
import { pipeline, timing } from "../state/inspect";
import { Choice } from "./parts";

const MOST_CYCLES = 12;
const STALLS: Record<string, string> = {
  load_use: "Load-use",
  result: "Result not ready",
  write_after_write: "Write after write",
  unit_busy: "Unit busy",
  multi_cycle: "Multi-cycle",
  branch: "Mispredicted branch",
  jump: "Jump",
  trap: "Trap entry",
  split_fetch: "Split fetch",
  icache: "Instruction cache",
  dcache: "Data cache",
};
const PREDICTORS = ["default", "off", "not-taken", "taken", "static", "one-bit", "two-bit"];
const CACHES: [string, string][] = [
  ["off", "None"],
  ["size=256 line=16 ways=1", "256 B, direct"],
  ["size=256 line=16 ways=4", "256 B, 4-way"],
  ["size=1024 line=16 ways=1", "1 KiB, direct"],
  ["size=1024 line=16 ways=4", "1 KiB, 4-way"],
  ["size=4096 line=32 ways=2", "4 KiB, 2-way"],
];

const figure = (name: string): number => Number(timing.value.get(name) ?? 0);
const whole = (name: string): string => figure(name).toLocaleString("en");
const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

function remark({ wait, cause, penalty }: PipelineRow): string {
  if (wait) return cause ?? "stalls";
  return penalty ? `flushes ${penalty}` : "";
}

function Diagram() {
  const { cycles = [], rows = [] } = pipeline.value ?? {};
  if (rows.length === 0)
    return <p class="empty">Step or run, and the instructions appear here, cycle by cycle.</p>;
  const columns = [...cycles.keys()].slice(-MOST_CYCLES);
  const thousands = 1000 * Math.floor((cycles[columns[0] ?? 0] ?? 0) / 1000);
  const row = (each: PipelineRow, index: number) => (
    <tr key={index}>
      <th scope="row">
        {each.text}
        <small>{remark(each)}</small>
      </th>
      {columns.map((column) => (
        <td key={column} data-stage={each.cells[column] || undefined}>
          {each.cells[column]}
        </td>
      ))}
    </tr>
  );
  return (
    <table class="diagram">
      <thead>
        <tr>
          <th scope="row">Cycle{thousands > 0 && ` ${thousands.toLocaleString("en")} +`}</th>
          {columns.map((column) => (
            <th key={column} title={String(cycles[column])}>
              {(cycles[column] ?? 0) - thousands}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>{rows.filter(({ cells }) => columns.some((column) => cells[column])).map(row)}</tbody>
    </table>
  );
}

function Figures() {
  const ipc = figure("timing.ipc");
  const cache = (key: string, name: string) => [
    name,
    percent(figure(`timing.${key}.hit_rate`)),
    `${whole(`timing.${key}.misses`)} ${figure(`timing.${key}.misses`) === 1 ? "miss" : "misses"} in ${whole(`timing.${key}.accesses`)}`,
    `timing.${key}.accesses`,
  ];
  const all = [
    ["Cycles", whole("cycles"), `${whole("timing.stall_cycles")} stalled`, "cycles"],
    ["Cycles per instruction", ipc ? (1 / ipc).toFixed(2) : "–", "", "cycles"],
    [
      "Branches predicted",
      percent(figure("timing.predictor.accuracy")),
      `${whole("timing.predictor.mispredicted")} wrong in ${whole("timing.predictor.branches")}`,
      "timing.predictor.branches",
    ],
    cache("icache", "I-cache hits"),
    cache("dcache", "D-cache hits"),
  ];
  const present = all.filter(([, , , key = ""]) => figure(key) > 0);
  return (
    <dl class="figures">
      {present.map(([name, value, detail]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>
            {value}
            <small>{detail}</small>
          </dd>
        </div>
      ))}
    </dl>
  );
}

function Stalls() {
  const row = ([key, name]: [string, string]) => {
    const share = figure(`timing.stalls.${key}`) / figure("cycles");
    return (
      share > 0 && (
        <div key={key} class="stall">
          <span>{name}</span>
          <span
            class="bar"
            style={{
              width: percent(figure(`timing.stalls.${key}`) / figure("timing.stall_cycles")),
            }}
          />
          <span>{whole(`timing.stalls.${key}`)}</span>
          <span class="address">{percent(share)}</span>
        </div>
      )
    );
  };
  return <div>{Object.entries(STALLS).map(row)}</div>;
}

export function Pipeline() {
  const { predictor, icache, dcache } = settings.value;
  return (
    <div class="body stack" role="tabpanel">
      <div class="row">
        <Choice
          label="Predictor"
          value={predictor}
          options={PREDICTORS.map((name) => [name, name])}
          onChange={(predictor) => changeSettings({ predictor })}
        />
        <Choice
          label="I-cache"
          value={icache}
          options={CACHES}
          onChange={(icache) => changeSettings({ icache })}
        />
        <Choice
          label="D-cache"
          value={dcache}
          options={CACHES}
          onChange={(dcache) => changeSettings({ dcache })}
        />
      </div>
      <Diagram />
      <Figures />
      <Stalls />
    </div>
  );
}
