// The left of the page: the files and their editor, the problems, and the terminals.
import { computed } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { editor } from "../editor/editor";
import type { Diagnostic } from "../link/answers";
import { includedFiles, isRunnable, newFile, type ProjectFile, textOf } from "../project/project";
import {
  addFiles,
  changeFile,
  changeProject,
  freeName,
  project,
  shownFile,
  shownName,
} from "../project/workspace";
import { hasOutput } from "../state/board";
import { devices, hasPicture } from "../state/devices";
import { revealed, terminalTab } from "../state/layout";
import { running, updatePrompt } from "../state/run";
import { counted, isWaiting, problems } from "../state/summary";
import { consoleScreen, promptScreen, type Screen } from "../state/terminals";
import { opener } from "./header";
import { Button, Splitter, Tabs } from "./parts";

const MOST_TABS = 6;
const MOST_PROBLEMS = 50;

function addSource(): void {
  const name = freeName("new.s");
  addFiles([newFile(name, "", true)]);
  shownName.value = name;
  editor.focus();
}

function FileTabs() {
  const { files } = project.value;
  const current = shownFile.value;
  const few =
    files.length <= MOST_TABS ? files : files.filter((file) => file.inProgram || file === current);
  return (
    <header>
      <Tabs names={few.map(({ name }) => name)} current={current?.name ?? ""} choose={shownName} />
      <Button icon="plus" title="New file" class="quiet" onClick={addSource} />
      <Button class="quiet" onClick={opener("files")}>
        {files.length > few.length ? `All ${files.length} files` : "Files"}
      </Button>
    </header>
  );
}

function LeftOut({ file }: { file: ProjectFile }) {
  const { files } = project.value;
  if (file.inProgram || !isRunnable(file) || includedFiles(files).has(file)) return null;
  const only = () =>
    changeProject({ files: files.map((each) => ({ ...each, inProgram: each === file })) });
  return (
    <div class="left-out">
      <span>This file is not part of the program.</span>
      <Button onClick={only}>Use only this file</Button>
      <Button onClick={() => changeFile(file.name, { inProgram: true })}>Add it</Button>
    </div>
  );
}

function EditorPane() {
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => holder.current?.append(editor.dom), []);
  const file = shownFile.value;
  const isText = file !== undefined && textOf(file) !== null;
  return (
    <section class="pane editor" aria-label="Editor">
      <FileTabs />
      {file && <LeftOut file={file} />}
      <div class="body" ref={holder} hidden={!isText} />
      {!isText && (
        <p class="body empty">
          {file
            ? `${file.name} is not text. It has ${counted(file.bytes.length, "byte")}.`
            : "There are no files."}
        </p>
      )}
      <Problems />
    </section>
  );
}

function Problem({ severity, file, line, message, help }: Diagnostic) {
  const reveal = () => {
    if (file && line) revealed.value = { file, line, focus: true };
  };
  return (
    <Button class={`problem ${severity}`} onClick={reveal}>
      {file && <span class="place">{line ? `${file}:${line}` : file}</span>}
      <span>
        {message}
        {help && <small>{help}</small>}
      </span>
    </Button>
  );
}

function Problems() {
  const all = problems.value;
  if (all.length === 0) return null;
  return (
    <section class="problems" aria-label="Problems" aria-live="polite">
      {all.slice(0, MOST_PROBLEMS).map((each, index) => (
        <Problem key={index} {...each} />
      ))}
      {all.length > MOST_PROBLEMS && <p class="empty">and more</p>}
    </section>
  );
}

// The one behind keeps its size, so that it goes on wrapping lines rightly.
function TerminalView({ screen, name }: { screen: Screen; name: string }) {
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => void (holder.current && screen.mount(holder.current, name)), []);
  const visibility = terminalTab.value === name ? "visible" : "hidden";
  return (
    <div class={`terminal-holder ${name.toLowerCase()}`} ref={holder} style={{ visibility }} />
  );
}

const isBlank = computed(
  () => terminalTab.value === "Console" && !hasOutput.value && !running.value,
);

// Only after a real click, since the arrow keys are to stay among the tabs.
function focusTerminal({ detail }: MouseEvent): void {
  const front = () => (terminalTab.value === "Prompt" ? promptScreen : consoleScreen);
  if (detail > 0) setTimeout(() => front().terminal.focus());
}

const takesKeys = computed(
  () => isWaiting.value || (running.value && !!devices.value?.used.includes("keyboard")),
);

function TerminalPane() {
  // Before the paint that asks for input, so that no key goes elsewhere.
  useLayoutEffect(() => {
    if (takesKeys.value && !hasPicture.peek()) consoleScreen.terminal.focus();
  }, [takesKeys.value]);
  return (
    <section class="pane terminals" aria-label="Terminals">
      <header onClickCapture={focusTerminal}>
        <Tabs names={["Console", "Prompt"]} current={terminalTab.value} choose={terminalTab} />
        {isWaiting.value && <span class="hint">Type your input below</span>}
      </header>
      <div class="body" role="tabpanel" onFocusIn={updatePrompt}>
        <TerminalView screen={consoleScreen} name="Console" />
        <TerminalView screen={promptScreen} name="Prompt" />
        {isBlank.value && <p class="placeholder">What the program prints appears here.</p>}
      </div>
    </section>
  );
}

export function SourceColumn() {
  return (
    <div class={terminalTab.value === "Prompt" ? "column source at-prompt" : "column source"}>
      <EditorPane />
      <Splitter variable="--terminal-height" across="y" />
      <TerminalPane />
    </div>
  );
}
