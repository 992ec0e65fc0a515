// The gallery's table of contents, and the files that go with it. Paths are from the repository's root.
import { readFileSync } from "node:fs";

export interface Entry {
  room: string;
  group: string;
  title: string;
  /** Of its still, in seconds. */
  time: number;
  /** How many times nearer than the viewer's own framing the still is taken from. */
  zoom?: number;
}

const GALLERY = "clients/viewer/gallery";

export function readContents(): Entry[] {
  const groups: { group: string; scenes: Omit<Entry, "group">[] }[] = JSON.parse(
    readFileSync(`${GALLERY}/contents.json`, "utf8"),
  );
  return groups.flatMap(({ group, scenes }) => scenes.map((scene) => ({ ...scene, group })));
}

export function readScene(room: string): { description: string } {
  return JSON.parse(readFileSync(`server/scenes/${room}.json`, "utf8"));
}

export function stillOf(room: string): string {
  return `${GALLERY}/${room}.webp`;
}
