// Plays a program's MIDI notes.
import { signal } from "@preact/signals";

export interface Note {
  instrument: number;
  pitch: number;
  volume: number;
  milliseconds: number;
}

const MOST_VOICES = 32;
const LOUDEST = 0.2;
// A timbre for each of General MIDI's sixteen families, from pianos to sound effects.
const WAVES: OscillatorType[] = [
  "triangle",
  "sine",
  "square",
  "triangle",
  "sine",
  "sawtooth",
  "sawtooth",
  "sawtooth",
  "square",
  "sine",
  "square",
  "triangle",
  "sine",
  "triangle",
  "triangle",
  "sawtooth",
];

export const muted = signal(false);

let context: AudioContext | undefined;
const voices = new Set<OscillatorNode>();

export function play({ instrument, pitch, volume, milliseconds }: Note): void {
  if (muted.value || voices.size >= MOST_VOICES || milliseconds === 0) return;
  context ??= new AudioContext();
  const now = context.currentTime;
  const end = now + milliseconds / 1000;
  const level = (LOUDEST * Math.min(volume, 127)) / 127;
  const frequency = 440 * 2 ** ((pitch - 69) / 12);
  const voice = new OscillatorNode(context, { type: WAVES[instrument >> 3] ?? "sine", frequency });
  const envelope = new GainNode(context, { gain: 0 });
  envelope.gain.setTargetAtTime(level, now, 0.004);
  envelope.gain.setTargetAtTime(0, end, 0.015);
  voice.connect(envelope).connect(context.destination);
  voice.onended = () => voices.delete(voice);
  voices.add(voice);
  voice.start(now);
  voice.stop(end + 0.1);
}

export function silence(): void {
  for (const voice of voices) voice.stop();
}
