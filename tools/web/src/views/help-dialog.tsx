// The dialog that lists the keys, the version and the licences.
import { embedded } from "../embedded";
import { about } from "../state/assistant";
import { Dialog } from "./parts";
import { ACTIONS } from "./toolbar";

const KEYS = [
  ["Ctrl+Enter", "Run, or pause; also F5"],
  ...ACTIONS.map(({ key, name, meaning }) => [key, `${name}: ${meaning.toLowerCase()}`]),
  ["Ctrl+F7", "Run one instruction; Ctrl+F8 undoes one"],
  ["Shift+F5", "Reset: go back to the start"],
  ["F9", "Set or clear a breakpoint; or click a line's number"],
  ["Tab", "Take the suggested word; Ctrl+Space suggests"],
  ["F1", "Explain the word at the cursor; or point at it"],
  ["Ctrl+F", "Find and replace"],
  ["Ctrl+/", "Turn lines into comments, or back"],
  ["Esc, Tab", "Leave the editor. Shift+Tab leaves the prompt"],
  ["Enter", "Change the chosen register or word; or click it"],
];

export function HelpDialog() {
  return (
    <Dialog title="Help">
      <dl class="keys">
        {KEYS.map(([key, meaning]) => (
          <div key={key}>
            <dt>
              <kbd>{key}</kbd>
            </dt>
            <dd>{meaning}</dd>
          </div>
        ))}
      </dl>
      <p class="hint">
        This is rvbox {about.value?.version}. It works offline, and sends nothing anywhere. Type
        help in the Prompt tab for the board's own commands.
      </p>
      <details>
        <summary>Licences</summary>
        <pre class="licences">{JSON.parse(embedded("licences"))}</pre>
      </details>
    </Dialog>
  );
}
