// Starts the workbench. docs/internals/workbench.md is a map of its parts.
import "./style/index.css";
import { render } from "preact";
import { startEditor } from "./editor/editor";
import { dropped, isLink, openFiles, openLink } from "./project/exchange";
import { restoreWorkspace } from "./project/workspace";
import { startAssistant } from "./state/assistant";
import { startBoard, withBoard } from "./state/board";
import { startRunner } from "./state/run";
import { App } from "./views/app";
import { handleKey } from "./views/toolbar";

// The link is taken out of the address, so that a reload keeps the edits made since.
async function openLinkInAddress(): Promise<void> {
  const address = location.hash;
  if (!isLink(address)) return;
  history.replaceState(history.state, "", location.pathname + location.search);
  await openLink(address);
}

// This comes before the editor, which would paste the file's text.
function takeFiles(event: DragEvent): void {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  event.stopPropagation();
  if (event.type === "drop") void openFiles(dropped(event.dataTransfer));
}

async function start(): Promise<void> {
  startRunner();
  startBoard();
  await restoreWorkspace();
  await openLinkInAddress();
  startEditor();
  render(<App />, document.getElementById("app") as HTMLElement);
  addEventListener("keydown", handleKey, true);
  addEventListener("dragover", takeFiles, true);
  addEventListener("drop", takeFiles, true);
  addEventListener("hashchange", openLinkInAddress);
  await withBoard(async () => {}); // the board that runs programs gets the processor first
  startAssistant();
}

void start();
