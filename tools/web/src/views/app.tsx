// The whole page. The panes on the right appear once there is a guest to show.
import { computed, effect } from "@preact/signals";
import { settings } from "../project/workspace";
import { atPrompt } from "../state/board";
import { hasDevices, picture } from "../state/devices";
import { snapshot } from "../state/inspect";
import { dialog, upperTab } from "../state/layout";
import { dismiss, type Notice, notices } from "../state/notices";
import { isCurrent } from "../state/program";
import { isRiscV } from "../state/terms";
import { BoardDialog } from "./board-dialog";
import { Devices } from "./devices";
import { Header } from "./header";
import { HelpDialog } from "./help-dialog";
import { Instructions } from "./instructions";
import { MemoryPane } from "./memory";
import { Button, Splitter, Tabs } from "./parts";
import { Pipeline } from "./pipeline";
import {
  ExamplesDialog,
  FilesDialog,
  ProjectsDialog,
  SettingsDialog,
  ShareDialog,
} from "./project-dialogs";
import { Registers } from "./registers";
import { SourceColumn } from "./source";
import { Toolbar } from "./toolbar";

const DIALOGS = {
  projects: ProjectsDialog,
  examples: ExamplesDialog,
  files: FilesDialog,
  share: ShareDialog,
  settings: SettingsDialog,
  board: BoardDialog,
  help: HelpDialog,
};

const hasGuest = computed(() => snapshot.value !== undefined);
// A pane comes to the front when it first has something to show.
const isTimed = computed(() => settings.value.timing !== "off");
effect(() => {
  if (isTimed.value) upperTab.value = "Pipeline";
});
effect(() => {
  if (hasDevices.value) upperTab.value = "Devices";
});

const upperTabs = computed(() => {
  const names: (typeof upperTab.value)[] = isRiscV.value ? ["Instructions"] : [];
  if (hasDevices.value) names.push("Devices");
  if (isTimed.value) names.push("Pipeline");
  return names;
});
const shownTab = computed(() =>
  upperTabs.value.includes(upperTab.value) ? upperTab.value : upperTabs.value[0],
);

const USUAL_WIDTH = 540; // of the upper pane
const isWide = computed(
  () => shownTab.value === "Devices" && (picture.value?.width ?? 0) > USUAL_WIDTH,
);

function UpperPane() {
  const tab = shownTab.value;
  if (!tab) return null;
  return (
    <section class={`pane upper upper-${tab.toLowerCase()}`} aria-label="Machine">
      <header>
        <Tabs names={upperTabs.value} current={tab} choose={upperTab} />
      </header>
      {tab === "Instructions" && <Instructions />}
      {tab === "Devices" && <Devices />}
      {tab === "Pipeline" && <Pipeline />}
    </section>
  );
}

function GuestPanes() {
  const now = snapshot.value;
  if (!now) return null;
  return (
    <div
      class={`guest${isCurrent.value || atPrompt.value ? "" : " stale"}${isWide.value ? " with-display" : ""}`}
    >
      <div class="column">
        <UpperPane />
        {shownTab.value && <Splitter variable="--memory-height" across="y" />}
        <MemoryPane now={now} />
      </div>
      <Registers now={now} />
    </div>
  );
}

function Notices() {
  const show = (notice: Notice) => {
    const act = () => {
      dismiss(notice);
      notice.action?.run();
    };
    return (
      <div key={notice.text} class="notice">
        <span>{notice.text}</span>
        {notice.action && <Button onClick={act}>{notice.action.label}</Button>}
        <Button icon="close" title="Dismiss" class="quiet" onClick={() => dismiss(notice)} />
      </div>
    );
  };
  return (
    <div class="notices" aria-live="polite">
      {notices.value.map(show)}
    </div>
  );
}

export function App() {
  const Open = dialog.value && DIALOGS[dialog.value];
  return (
    <>
      <Header />
      <Toolbar />
      <main>
        <SourceColumn />
        {hasGuest.value && <Splitter variable="--guest-width" across="x" />}
        <GuestPanes />
      </main>
      <Notices />
      {Open && <Open />}
    </>
  );
}
