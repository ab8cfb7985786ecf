// The bitmap display. While it has the focus, keys go to the program.
import { useSignalEffect } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { typeText } from "../state/board";
import { picture } from "../state/devices";
import { running } from "../state/run";

const KEYS: Record<string, string> = {
  Enter: "\r",
  Backspace: "\b",
  Escape: "\x1b",
  ArrowUp: "\x1b[A",
  ArrowDown: "\x1b[B",
  ArrowRight: "\x1b[C",
  ArrowLeft: "\x1b[D",
};

function sendKey(event: KeyboardEvent): void {
  const text = [...event.key].length === 1 ? event.key : KEYS[event.key];
  if (!text || event.metaKey || (event.ctrlKey && !event.altKey)) return;
  event.preventDefault();
  typeText(text);
}

export function Display() {
  const canvas = useRef<HTMLCanvasElement>(null);
  useSignalEffect(() => {
    const element = canvas.current;
    if (!picture.value || !element) return;
    const { image, width, height } = picture.value;
    if (element.width !== image.width || element.height !== image.height)
      Object.assign(element, { width: image.width, height: image.height });
    Object.assign(element.style, { width: `${width}px`, height: `${height}px` });
    element.getContext("2d")?.putImageData(image, 0, 0);
  });
  useLayoutEffect(() => {
    if (running.value) canvas.current?.focus();
  }, [running.value]);
  return (
    <canvas
      ref={canvas}
      class="display"
      tabIndex={0}
      aria-label="Bitmap display. Keys go to the program."
      onKeyDown={sendKey}
    />
  );
}
