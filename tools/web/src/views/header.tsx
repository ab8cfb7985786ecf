// The top of the page: the project, ways in and out of it, the machine and the board.
import { downloadProject, openFiles, picked } from "../project/exchange";
import {
  changeSettings,
  isSaving,
  project,
  save,
  saveFailure,
  settings,
} from "../project/workspace";
import { about } from "../state/assistant";
import { boardInfo } from "../state/board";
import { program } from "../state/inspect";
import { type DialogName, dialog } from "../state/layout";
import { Button, Choice, closeDialogAfter, Icon } from "./parts";

export const opener = (name: DialogName) => () => {
  dialog.value = name;
};

export function pickFiles({ folder = false, add = false } = {}): void {
  const input = Object.assign(document.createElement("input"), {
    type: "file",
    multiple: true,
    webkitdirectory: folder,
  });
  input.onchange = () => {
    const opening = openFiles(picked(input.files), add);
    if (!add) void closeDialogAfter(opening);
  };
  input.click();
}

function MachineChoice() {
  const { machine } = settings.value;
  const chosen =
    machine === "auto" && program.value ? `Automatic: ${program.value.machine}` : "Automatic";
  const machines = (about.value?.machines ?? []).map(({ name }): [string, string] => [name, name]);
  return (
    <Choice
      label="Machine"
      value={machine}
      options={[["auto", chosen], ...machines]}
      onChange={(machine) => changeSettings({ machine })}
    />
  );
}

function SaveWarning() {
  if (!saveFailure.value) return null;
  return (
    <div class="warning" role="alert">
      <span>
        <strong>Your changes are not saved.</strong> {saveFailure.value}
      </span>
      <Button onClick={() => downloadProject(project.value)}>Download them</Button>
      <Button onClick={opener("projects")}>Delete old projects</Button>
      <Button onClick={save}>Try again</Button>
    </div>
  );
}

function ProjectButton() {
  return (
    <button
      type="button"
      class="quiet project"
      title="Projects"
      data-saving={isSaving.value}
      onClick={opener("projects")}
    >
      <span>{project.value.name}</span>
      <Icon name="down" />
    </button>
  );
}

export function Header() {
  const board = boardInfo.value;
  return (
    <>
      <header class="top">
        <h1>rvbox</h1>
        <ProjectButton />
        <nav>
          <Button class="quiet" onClick={opener("examples")}>
            Examples
          </Button>
          <Button class="quiet" onClick={pickFiles}>
            Open
          </Button>
          <Button class="quiet" onClick={() => downloadProject(project.value)}>
            Download
          </Button>
          <Button class="quiet" onClick={opener("share")}>
            Share
          </Button>
          <Button class="quiet" onClick={opener("settings")}>
            Settings
          </Button>
          <Button class="quiet" onClick={opener("help")}>
            Help
          </Button>
        </nav>
        <MachineChoice />
        <Button class={board?.real ? "connected" : undefined} onClick={opener("board")}>
          {board?.real ? `Connected: ${board.name}` : "Connect board"}
        </Button>
      </header>
      <SaveWarning />
    </>
  );
}
