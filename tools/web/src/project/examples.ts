// The examples that pack.py took from examples/, and the program that a newcomer sees first.
import { embedded } from "../embedded";
import { newFile, newProject, type Project, type Settings } from "./project";
import STARTER from "./starter.s";

export interface Example {
  name: string;
  group: string;
  summary: string;
  text: string;
  settings: Partial<Settings>;
}

export const examples: Example[] = JSON.parse(embedded("examples"));

export function projectOf({ name, text, settings }: Example): Project {
  return newProject(name.replace(/\.s$/, ""), [newFile(name, text, true)], settings);
}

export const starter = (): Project =>
  newProject("My first program", [newFile("main.s", STARTER, true)]);

export const blank = (): Project =>
  newProject("Untitled", [newFile("main.s", "        .text\nmain:   \n", true)]);
