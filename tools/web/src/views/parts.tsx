// Small pieces that several views are made of.
import type { Signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { dialog } from "../state/layout";

const ICONS = {
  run: "M4.5 2.8v10.4L13 8z",
  pause: "M5.5 3v10M10.5 3v10",
  step: "M8 2v8M4.8 7 8 10.2 11.2 7M8 13.5v.01",
  next: "M2.5 9a5.5 5.5 0 0 1 10.7-1.5M13.5 3.8v3.9H9.7M8 12.5v.01",
  finish: "M8 10.5V2.3M4.8 5.3 8 2.1l3.2 3.2M8 13.5v.01",
  back: "M6 3 2.5 6.5 6 10M2.8 6.5H10a3.3 3.3 0 0 1 0 6.6H8",
  reverse: "M8 3.5 3.5 8 8 12.5M13 3.5 8.5 8l4.5 4.5",
  reset: "M2.8 8a5.2 5.2 0 1 0 1.7-3.9L2.8 5.7M2.7 2.5v3.3H6",
  close: "M4 4l8 8M12 4l-8 8",
  plus: "M8 3v10M3 8h10",
  up: "M4 10l4-4 4 4",
  down: "M4 6l4 4 4-4",
};

export type IconName = keyof typeof ICONS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}

interface ButtonProps {
  onClick(): unknown;
  children?: ComponentChildren;
  icon?: IconName;
  title?: string;
  class?: string;
  disabled?: boolean;
}

/** A disabled one can still have the focus, so the keyboard does not lose its place. */
export function Button({ icon, children, disabled, onClick, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      aria-label={children ? undefined : rest.title}
      aria-disabled={disabled}
      onClick={() => disabled || onClick()}
      {...rest}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

/** Arrow keys move among the buttons inside, which lie `columns` to a row. */
export function arrowKeys(selector: string, columns: number, press = false) {
  return (event: KeyboardEvent) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    const all = [...(event.currentTarget as HTMLElement).querySelectorAll<HTMLElement>(selector)];
    const index = all.indexOf(event.target as HTMLElement);
    if (!step || index < 0) return;
    event.preventDefault();
    all[index + step]?.focus();
    if (press) all[index + step]?.click();
  };
}

interface TabsProps<Name> {
  names: readonly Name[];
  current: Name;
  choose: Signal<Name>;
}

export function Tabs<Name extends string>({ names, current, choose }: TabsProps<Name>) {
  const tab = (name: Name) => (
    <button
      type="button"
      role="tab"
      key={name}
      aria-selected={name === current}
      tabIndex={name === current ? 0 : -1}
      onClick={() => {
        choose.value = name;
      }}
    >
      {name}
    </button>
  );
  return (
    <div role="tablist" onKeyDown={arrowKeys("[role=tab]", 1, true)}>
      {names.map(tab)}
    </div>
  );
}

interface ChoiceProps {
  label: string;
  value: string;
  options: [value: string, text: string][];
  onChange(value: string): void;
  hideLabel?: boolean;
}

export function Choice({ label, value, options, onChange, hideLabel }: ChoiceProps) {
  const all = options.some(([each]) => each === value) ? options : [...options, [value, value]];
  return (
    <label class="field">
      {!hideLabel && <span>{label}</span>}
      <select
        aria-label={label}
        value={value}
        onChange={(event) => onChange(event.currentTarget.value)}
      >
        {all.map(([each, text]) => (
          <option key={each} value={each}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

interface TickProps {
  checked: boolean;
  onChange(checked: boolean): void;
  children: ComponentChildren;
  title?: string;
}

export function Tick({ checked, onChange, children, title }: TickProps) {
  return (
    <label class="field" title={title}>
      <input
        type="checkbox"
        checked={checked}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
      {children}
    </label>
  );
}

interface EntryProps {
  label: string;
  value: string;
  onChange(value: string): void;
  placeholder?: string;
  hideLabel?: boolean;
  list?: string;
}

/** A line of text, handed over on Enter or on leaving it. */
export function Entry({ label, value, onChange, hideLabel, list, placeholder }: EntryProps) {
  const [draft, setDraft] = useState<string | undefined>(undefined);
  const commit = (text: string) => {
    setDraft(undefined);
    onChange(text.trim());
  };
  return (
    <label class="field">
      {!hideLabel && <span>{label}</span>}
      <input
        aria-label={label}
        value={draft ?? value}
        spellcheck={false}
        list={list as string}
        placeholder={placeholder}
        onInput={(event) => setDraft(event.currentTarget.value)}
        onChange={(event) => commit(event.currentTarget.value)}
      />
    </label>
  );
}

export function closeDialog(): void {
  dialog.value = undefined;
}

/** An open dialog holds the keyboard, so nothing is typed into a project that is being left. */
export async function closeDialogAfter(opening: Promise<void>): Promise<void> {
  const shown = dialog.value;
  await opening;
  if (dialog.value === shown) closeDialog();
}

export function Dialog({ title, children }: { title: string; children: ComponentChildren }) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const opened = element.current;
    opened?.showModal();
    return () => opened?.close(); // which gives the focus back
  }, []);
  return (
    <dialog ref={element} aria-label={title} onCancel={closeDialog}>
      <header>
        <h2>{title}</h2>
        <Button icon="close" title="Close" class="quiet" onClick={closeDialog} />
      </header>
      <div class="dialog-body">{children}</div>
    </dialog>
  );
}

/** A handle that sets a CSS variable to the size of the pane after it. */
export function Splitter({ variable, across }: { variable: string; across: "x" | "y" }) {
  const resize = (handle: HTMLElement, by: number) => {
    const pane = handle.nextElementSibling?.getBoundingClientRect();
    const size = (across === "x" ? pane?.width : pane?.height) ?? 0;
    handle.parentElement?.style.setProperty(variable, `${Math.max(size - by, 40)}px`);
  };
  return (
    <button
      type="button"
      class={`splitter splitter-${across}`}
      aria-label="Resize panes with the arrow keys"
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={({ currentTarget: handle, pointerId, clientX, clientY }) => {
        const { right, bottom } = handle.getBoundingClientRect();
        if (handle.hasPointerCapture(pointerId))
          resize(handle, across === "x" ? clientX - right : clientY - bottom);
      }}
      onKeyDown={({ currentTarget, key }) => {
        if (key.startsWith("Arrow")) resize(currentTarget, /Left|Up/.test(key) ? -24 : 24);
      }}
    />
  );
}
