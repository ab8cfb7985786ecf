// The editor: shows one of the project's files, and writes each change back to the project.
import { acceptCompletion, completionKeymap } from "@codemirror/autocomplete";
import {
  defaultKeymap,
  history,
  historyKeymap,
  indentLess,
  insertNewlineKeepIndent,
  insertTab,
} from "@codemirror/commands";
import { indentUnit } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  type ViewUpdate,
} from "@codemirror/view";
import { computed, effect, untracked } from "@preact/signals";
import { type Bytes, encode } from "../bytes";
import { findFile, isRunnable, type ProjectFile, textOf } from "../project/project";
import { changeFile, project, shownFile, shownName } from "../project/workspace";
import { cursor, revealed } from "../state/layout";
import { nextPlace, problems } from "../state/summary";
import { assistance, underline } from "./assist";
import { assembly } from "./language";
import { breakpointsOf, marks, setBreakpoints, setNextLine } from "./marks";

interface Buffer {
  name: string;
  bytes: Bytes; // what `state` holds
  state: EditorState;
}

export const editor = new EditorView();

// Each file keeps its cursor and its undo history while another is shown.
const buffers = new WeakMap<Bytes, Buffer>();
let shown: Buffer | undefined;

// Enter always starts a line: `add` must not turn into `addi` for a student who types on.
const keys = keymap.of([
  ...completionKeymap.filter(({ key }) => key !== "Enter"),
  { key: "Tab", run: (view) => acceptCompletion(view) || insertTab(view), shift: indentLess },
  { key: "Enter", run: insertNewlineKeepIndent },
  ...defaultKeymap,
  ...historyKeymap,
  ...searchKeymap,
]);

function writeBack({ state, docChanged, selectionSet }: ViewUpdate): void {
  const file = shownFile.peek();
  if (!shown || file?.name !== shown.name) return;
  shown.state = state;
  if (docChanged) {
    buffers.delete(shown.bytes);
    shown.bytes = encode(state.doc.toString());
    buffers.set(shown.bytes, shown);
  }
  const breakpoints = breakpointsOf(state);
  if (docChanged || breakpoints.join() !== file.breakpoints.join())
    changeFile(file.name, { bytes: shown.bytes, breakpoints });
  if (selectionSet)
    cursor.value = { file: file.name, line: state.doc.lineAt(state.selection.main.head).number };
}

function stateFor(file: ProjectFile): EditorState {
  const extensions: Extension[] = [
    marks,
    history(),
    drawSelection(),
    highlightSpecialChars(),
    highlightActiveLineGutter(),
    isRunnable(file) || file.inProgram ? [assembly, assistance] : [],
    keys,
    indentUnit.of("\t"),
    EditorState.tabSize.of(8),
    EditorView.contentAttributes.of({ "aria-label": "Source" }),
    EditorView.updateListener.of(writeBack),
  ];
  return EditorState.create({ doc: textOf(file) ?? "", extensions });
}

function show(file: ProjectFile): void {
  if (file.bytes !== shown?.bytes || file.name !== shown.name) {
    const state = buffers.get(file.bytes)?.state ?? stateFor(file);
    shown = undefined;
    editor.setState(state.update({ effects: setBreakpoints.of(file.breakpoints) }).state);
    shown = { name: file.name, bytes: file.bytes, state: editor.state };
    buffers.set(file.bytes, shown);
    editor.dispatch({ scrollIntoView: true });
    drawMarks();
  } else if (breakpointsOf(editor.state).join() !== file.breakpoints.join())
    editor.dispatch({ effects: setBreakpoints.of(file.breakpoints) });
}

function isShown(path: string | null | undefined): boolean {
  return !!path && findFile(project.peek().files, path)?.name === shown?.name;
}

function drawProblems(): void {
  const here = problems.value.filter(({ file, line }) => line > 0 && isShown(file));
  editor.dispatch(
    setDiagnostics(
      editor.state,
      here.map((each) => underline(editor.state, each)),
    ),
  );
}

function drawNextLine(): void {
  const place = nextPlace.value;
  editor.dispatch({ effects: setNextLine.of(isShown(place?.file) ? place?.line : undefined) });
}

function drawMarks(): void {
  drawProblems();
  drawNextLine();
}

function reveal(): void {
  const place = revealed.value;
  const file = place && findFile(project.value.files, place.file);
  if (!place || !file) return;
  shownName.value = file.name;
  show(file);
  const { doc } = editor.state;
  const { from, to } = doc.line(Math.min(Math.max(place.line, 1), doc.lines));
  const effects = EditorView.scrollIntoView(from, { yMargin: 60 });
  editor.dispatch(place.focus ? { effects, selection: { anchor: to } } : { effects });
  if (place.focus) editor.focus();
}

/** The editor may be in the middle of the update that caused the change, so it hears just after. */
function follow(read: () => unknown, act: () => void): void {
  const value = computed(read);
  effect(() => {
    void value.value;
    queueMicrotask(() => untracked(act));
  });
}

export function startEditor(): void {
  follow(
    () => shownFile.value,
    () => shownFile.value && show(shownFile.value),
  );
  follow(() => problems.value, drawProblems);
  follow(() => nextPlace.value, drawNextLine);
  follow(() => revealed.value, reveal);
}
