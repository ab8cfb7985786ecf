// Short messages that appear at the foot of the page.
import { signal } from "@preact/signals";

export interface Notice {
  text: string;
  action?: { label: string; run(): unknown } | undefined;
}

const SHOWN_MS = 15_000;
const MOST = 3;

export const notices = signal<Notice[]>([]);

export function dismiss(notice: Notice): void {
  notices.value = notices.value.filter((other) => other !== notice);
}

export function notify(text: string, action?: Notice["action"]): void {
  const notice = { text, action };
  notices.value = [...notices.value.filter((other) => other.text !== text), notice].slice(-MOST);
  setTimeout(() => dismiss(notice), SHOWN_MS);
}
