// Colours for assembly source. This only looks at the shapes of words; the board judges them.
import {
  HighlightStyle,
  StreamLanguage,
  type StringStream,
  syntaxHighlighting,
} from "@codemirror/language";
import { tags } from "@lezer/highlight";

interface State {
  inComment: boolean; // between /* and */
  hasMnemonic: boolean; // of the statement so far
}

export const WORD = /[\w.$%]+/;
const REGISTER = /^(zero|ra|sp|gp|tp|fp|pc|[xf]\d\d?|f?[ast]\d\d?|\$\w+)$/i;

function wordStyle(word: string, state: State): string {
  if (state.hasMnemonic) return REGISTER.test(word) ? "variableName" : "name";
  state.hasMnemonic = true;
  return word.startsWith(".") ? "meta" : "keyword";
}

function token(stream: StringStream, state: State): string | null {
  if (stream.sol()) state.hasMnemonic = false;
  if (state.inComment || stream.match("/*")) {
    state.inComment = !stream.match(/.*?\*\//);
    if (state.inComment) stream.skipToEnd();
    return "comment";
  }
  if (stream.eatSpace()) return null;
  if (stream.match(/(#|\/\/|;).*/)) return "comment";
  if (stream.match(/"(\\.|[^"\\])*"?|'(\\.|[^'\\])+'/)) return "string";
  if (!state.hasMnemonic && stream.match(/[\p{L}\w.$]+\s*:/u)) return "labelName";
  if (stream.match(/\d[\w.]*/)) return "number";
  if (stream.match(/[\p{L}\w.$%]+/u)) return wordStyle(stream.current(), state);
  stream.next();
  return null;
}

const language = StreamLanguage.define<State>({
  startState: () => ({ inComment: false, hasMnemonic: false }),
  token,
  languageData: { commentTokens: { line: "#" }, wordChars: "." },
});

const colours = HighlightStyle.define([
  { tag: tags.comment, class: "syntax-comment" },
  { tag: tags.keyword, class: "syntax-mnemonic" },
  { tag: tags.meta, class: "syntax-directive" },
  { tag: tags.variableName, class: "syntax-register" },
  { tag: tags.labelName, class: "syntax-label" },
  { tag: tags.string, class: "syntax-string" },
  { tag: tags.number, class: "syntax-number" },
]);

export const assembly = [language, syntaxHighlighting(colours)];
