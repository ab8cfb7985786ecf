// The dialogs about projects: the stored ones, the examples, the files, links and settings.
import { useEffect, useMemo, useState } from "preact/hooks";
import { blank, type Example, examples, projectOf } from "../project/examples";
import { download, fragmentFor, openLink } from "../project/exchange";
import {
  DEFAULT_SETTINGS,
  findFile,
  normalPath,
  type Project,
  type ProjectFile,
} from "../project/project";
import type { Stored } from "../project/store";
import {
  changeFile,
  changeProject,
  changeSettings,
  isOpen,
  openNew,
  openStored,
  project,
  removeFile,
  removeStored,
  settings,
  shownName,
  storedProjects,
} from "../project/workspace";
import { about } from "../state/assistant";
import { notify } from "../state/notices";
import { counted } from "../state/summary";
import { pickFiles } from "./header";
import { Button, Choice, closeDialog, closeDialogAfter, Dialog, Entry, Tick } from "./parts";

const open = (fresh: Project) => closeDialogAfter(openNew(fresh));

export function ProjectsDialog() {
  const [stored, setStored] = useState<Stored[]>([]);
  const list = () => storedProjects().then(setStored);
  useEffect(() => void list(), [project.value]);
  const row = (record: Stored) => {
    const when = new Date(record.saved).toLocaleString("en-GB", {
      dateStyle: "medium",
      timeStyle: "short",
    });
    const choose = () => (isOpen(record) ? closeDialog() : closeDialogAfter(openStored(record)));
    const remove = () => confirm(`Delete "${record.name}"?`) && removeStored(record).then(list);
    return (
      <li key={record.key} aria-current={isOpen(record)}>
        <Button class="item" onClick={choose}>
          <strong>{record.name}</strong>
          <small>
            {counted(record.files.length, "file")} · {when}
          </small>
        </Button>
        <Button class="quiet" title={`Delete ${record.name}`} onClick={remove}>
          Delete
        </Button>
      </li>
    );
  };
  return (
    <Dialog title="Projects">
      <Entry
        label="Name of this project"
        value={project.value.name}
        onChange={(name) => name && changeProject({ name })}
      />
      <ul class="items">{stored.map(row)}</ul>
      <p class="hint">
        Each change is saved in this browser as you make it. To hand work in, or to keep it safe
        elsewhere, download it.
      </p>
      <div class="row">
        <Button class="primary" onClick={() => open(blank())}>
          New project
        </Button>
        <Button onClick={pickFiles}>Open files</Button>
        <Button onClick={() => pickFiles({ folder: true })}>Open a folder</Button>
      </div>
    </Dialog>
  );
}

export function ExamplesDialog() {
  const card = (example: Example) => (
    <Button key={example.name} class="item" onClick={() => open(projectOf(example))}>
      <strong>{example.name}</strong>
      <small>{example.summary}</small>
    </Button>
  );
  const section = (group: string) => (
    <section key={group}>
      <h3>{group}</h3>
      <div class="cards">{examples.filter((example) => example.group === group).map(card)}</div>
    </section>
  );
  return (
    <Dialog title="Examples">
      <p class="hint">An example opens as a project of its own. Your work stays in Projects.</p>
      {[...new Set(examples.map(({ group }) => group))].map(section)}
    </Dialog>
  );
}

function FileRow({ file }: { file: ProjectFile }) {
  const [complaint, complain] = useState("");
  const rename = (typed: string) => {
    const name = normalPath(typed);
    const taken = (findFile(project.value.files, name) ?? file) !== file;
    complain(taken ? `${name} exists already` : "");
    if (taken || name === "") return;
    if (shownName.value === file.name) shownName.value = name;
    changeFile(file.name, { name });
  };
  const show = () => {
    shownName.value = file.name;
    closeDialog();
  };
  return (
    <li>
      <input
        type="checkbox"
        aria-label={`${file.name} is part of the program`}
        checked={file.inProgram}
        onChange={(event) => changeFile(file.name, { inProgram: event.currentTarget.checked })}
      />
      <Entry label={`Name of ${file.name}`} hideLabel value={file.name} onChange={rename} />
      <small role="status">{complaint || counted(file.bytes.length, "byte")}</small>
      <Button class="quiet" onClick={show}>
        Show
      </Button>
      <Button class="quiet" onClick={() => download(file.name, file.bytes)}>
        Download
      </Button>
      <Button class="quiet" onClick={() => confirm(`Delete ${file.name}?`) && removeFile(file)}>
        Delete
      </Button>
    </li>
  );
}

export function FilesDialog() {
  return (
    <Dialog title="Files">
      <p class="hint">
        Ticked files are assembled together. The others are there for the program to include or to
        open.
      </p>
      <ul class="items files">
        {project.value.files.map((file) => (
          <FileRow key={file.name} file={file} />
        ))}
      </ul>
      <div class="row">
        <Button onClick={() => pickFiles({ add: true })}>Add files</Button>
      </div>
    </Dialog>
  );
}

function LinkRow({ label, link, primary }: { label: string; link: string; primary?: boolean }) {
  const copy = async () => {
    await navigator.clipboard.writeText(link);
    closeDialog();
    notify("The link is copied.");
  };
  return (
    <div class="row">
      <input
        aria-label={label}
        class="grow"
        readOnly
        value={link}
        onFocus={(event) => event.currentTarget.select()}
      />
      {navigator.clipboard && (
        <Button class={primary ? "primary" : undefined} onClick={copy}>
          Copy
        </Button>
      )}
    </div>
  );
}

// The address of a page on disk names its user's folders, and opens nothing on another computer.
function Links({ fragment }: { fragment: string }) {
  const address = location.href.split("#")[0] + fragment;
  if (location.protocol !== "file:") return <LinkRow label="Link" link={address} primary />;
  return (
    <>
      <p class="hint">To send: they paste it under Share, in their own copy of this page.</p>
      <LinkRow label="Link to send" link={`rvbox.html${fragment}`} primary />
      <p class="hint">To bookmark: this one works only on this computer.</p>
      <LinkRow label="Link" link={address} />
    </>
  );
}

export function ShareDialog() {
  const fragment = useMemo(() => fragmentFor(project.value), []);
  return (
    <Dialog title="Share">
      <p>
        {fragment
          ? "A link holds the whole project. Nothing is uploaded, and opening it runs nothing."
          : "This project is too large for a link. Download it instead."}
      </p>
      {fragment && <Links fragment={fragment} />}
      <h3>Were you sent a link that does not open?</h3>
      <p class="hint">Paste it here, and press Enter.</p>
      <Entry
        label="A link to open"
        hideLabel
        value=""
        onChange={(address) => address && closeDialogAfter(openLink(address))}
      />
    </Dialog>
  );
}

export function SettingsDialog() {
  const now = settings.value;
  const machines = (about.value?.machines ?? []).map(({ name, summary }): [string, string] => [
    name,
    `${name}: ${summary}`,
  ]);
  const entry = (
    label: string,
    name: "arguments" | "icache" | "dcache" | `bitmap${"Size" | "Unit" | "Base"}`,
    placeholder = "",
  ) => (
    <Entry
      label={label}
      value={now[name]}
      placeholder={placeholder}
      onChange={(text) => changeSettings({ [name]: text || DEFAULT_SETTINGS[name] })}
    />
  );
  return (
    <Dialog title="Settings">
      <div class="form">
        <Choice
          label="Machine"
          value={now.machine}
          options={[["auto", "Automatic: told from the program's text"], ...machines]}
          onChange={(machine) => changeSettings({ machine })}
        />
        {entry("Program arguments", "arguments", "none")}
        <h3>Bitmap display</h3>
        <Tick checked={now.bitmap} onChange={(bitmap) => changeSettings({ bitmap })}>
          Show memory as a picture, as RARS's Bitmap Display does
        </Tick>
        {now.bitmap && entry("Size in pixels", "bitmapSize")}
        {now.bitmap && entry("Size of one unit", "bitmapUnit")}
        {now.bitmap && entry("Base address or label", "bitmapBase", "the start of .data")}
        <h3>Caches of the timing model</h3>
        <p class="hint">Write off, or settings such as size=4K line=32 ways=2 replace=fifo.</p>
        {entry("Instruction cache", "icache")}
        {entry("Data cache", "dcache")}
      </div>
    </Dialog>
  );
}
