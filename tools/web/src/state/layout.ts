// Which tab of each pane is in front, and which dialog is open.
import { signal } from "@preact/signals";

export const terminalTab = signal<"Console" | "Prompt">("Console");
export const upperTab = signal<"Instructions" | "Devices" | "Pipeline">("Instructions");
export const lowerTab = signal<"Memory" | "Stack" | "Calls">("Memory");
export const registerTab = signal<"Registers" | "Float" | "CSRs">("Registers");

export type DialogName =
  "projects" | "examples" | "files" | "share" | "settings" | "board" | "help";
export const dialog = signal<DialogName | undefined>(undefined);

export interface Place {
  file: string;
  line: number;
}

/** Set it to show a line in the editor. */
export const revealed = signal<(Place & { focus?: boolean }) | undefined>(undefined);
/** Where the editor's cursor is. */
export const cursor = signal<Place | undefined>(undefined);
