// Marks in the editor: breakpoints in the gutter, and the line that runs next.
import { type EditorState, RangeSet, StateEffect, StateField, type Text } from "@codemirror/state";
import {
  Decoration,
  EditorView,
  GutterMarker,
  gutter,
  keymap,
  lineNumbers,
} from "@codemirror/view";

class Dot extends GutterMarker {
  override elementClass = "breakpoint";
}

const DOT = new Dot();
const NEXT_LINE = Decoration.line({ class: "next-line" });

export const setBreakpoints = StateEffect.define<number[]>();
export const setNextLine = StateEffect.define<number | undefined>();

function dotsAt(doc: Text, lines: number[]): RangeSet<GutterMarker> {
  const inside = lines.filter((line) => line >= 1 && line <= doc.lines);
  return RangeSet.of(
    [...new Set(inside)].map((line) => DOT.range(doc.line(line).from)),
    true,
  );
}

function linesOf(dots: RangeSet<GutterMarker>, state: EditorState): number[] {
  const lines = new Set<number>();
  for (const dot = dots.iter(); dot.value; dot.next()) lines.add(state.doc.lineAt(dot.from).number);
  return [...lines];
}

const breakpoints = StateField.define<RangeSet<GutterMarker>>({
  create: () => RangeSet.empty,
  update(dots, { effects, docChanged, changes, startState, newDoc }) {
    const lines = effects.find((effect) => effect.is(setBreakpoints))?.value;
    if (lines) return dotsAt(newDoc, lines);
    if (!docChanged) return dots;
    // A breakpoint follows the first character of its statement.
    const follow = (number: number) => {
      const { from, text } = startState.doc.line(number);
      return newDoc.lineAt(changes.mapPos(from + Math.max(text.search(/\S/), 0), 1)).number;
    };
    return dotsAt(newDoc, linesOf(dots, startState).map(follow));
  },
});

export const breakpointsOf = (state: EditorState): number[] =>
  linesOf(state.field(breakpoints), state);

function toggleAt(view: EditorView, position: number): boolean {
  const line = view.state.doc.lineAt(position).number;
  const lines = breakpointsOf(view.state);
  const toggled = lines.includes(line) ? lines.filter((other) => other !== line) : [...lines, line];
  view.dispatch({ effects: setBreakpoints.of(toggled) });
  return true;
}

const nextLine = StateField.define({
  create: () => Decoration.none,
  update(mark, { effects, docChanged, newDoc }) {
    const effect = effects.find((each) => each.is(setNextLine));
    if (!effect) return docChanged ? Decoration.none : mark;
    const line: number | undefined = effect.value;
    return line && line <= newDoc.lines
      ? Decoration.set(NEXT_LINE.range(newDoc.line(line).from))
      : Decoration.none;
  },
  provide: (field) => EditorView.decorations.from(field),
});

const domEventHandlers = {
  mousedown: (view: EditorView, { from }: { from: number }) => toggleAt(view, from),
};

export const marks = [
  breakpoints,
  nextLine,
  gutter({
    class: "breakpoints",
    markers: (view) => view.state.field(breakpoints),
    renderEmptyElements: true,
    domEventHandlers,
  }),
  lineNumbers({ domEventHandlers }),
  keymap.of([{ key: "F9", run: (view) => toggleAt(view, view.state.selection.main.head) }]),
];
