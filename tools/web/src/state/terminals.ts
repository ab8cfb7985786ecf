// The two terminals: the program's console, and the board's prompt.
import { FitAddon } from "@xterm/addon-fit";
import { type ITheme, Terminal } from "@xterm/xterm";

const SCROLLBACK_LINES = 5000;
const HYPERLINK = 8; // the escape sequence by which output could become a link
const dark = matchMedia("(prefers-color-scheme: dark)");

const LIGHT: ITheme = {
  background: "#ffffff",
  foreground: "#1f2630",
  cursor: "#2458d3",
  selectionBackground: "#cddcfb",
};
const DARK: ITheme = {
  background: "#171b22",
  foreground: "#dde2ea",
  cursor: "#82aaff",
  selectionBackground: "#2d436e",
};

export class Screen {
  readonly terminal = new Terminal({
    convertEol: true,
    scrollback: SCROLLBACK_LINES,
    fontFamily: getComputedStyle(document.documentElement).getPropertyValue("--mono"),
    fontSize: 13,
    lineHeight: 1.15,
    minimumContrastRatio: 4.5,
    cursorStyle: "bar",
    cursorInactiveStyle: "none",
    theme: dark.matches ? DARK : LIGHT,
  });
  private readonly fitter = new FitAddon();

  /** With `keepsTab`, Tab is typed. Shift+Tab always leaves, so the keyboard is never trapped. */
  constructor(private readonly keepsTab: boolean) {
    this.terminal.loadAddon(this.fitter);
    this.terminal.parser.registerOscHandler(HYPERLINK, () => true);
    this.terminal.attachCustomKeyEventHandler((event) => !this.isForBrowser(event));
    dark.addEventListener("change", () => {
      this.terminal.options.theme = dark.matches ? DARK : LIGHT;
    });
  }

  /** Opens it in the element, and keeps it fitted. */
  mount(element: HTMLElement, label: string): void {
    this.terminal.open(element);
    this.terminal.textarea?.setAttribute("aria-label", label);
    new ResizeObserver(() => this.fitter.fit()).observe(element);
  }

  /** Goes through the same queue as output, so that none from before appears afterwards. */
  clear(): void {
    this.terminal.write("\x1bc");
  }

  private isForBrowser({ key, shiftKey, ctrlKey }: KeyboardEvent): boolean {
    if (key === "Tab") return shiftKey || !this.keepsTab;
    return ctrlKey && (key === "v" || (key === "c" && this.terminal.hasSelection()));
  }
}

export const consoleScreen = new Screen(false);
export const promptScreen = new Screen(true);
