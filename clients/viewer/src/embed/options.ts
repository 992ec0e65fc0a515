import { DEFAULT_ROOM } from "sinew-client";

/** What the address asks of the bare view. */
export interface Options {
  room: string;
  /** Whether visitors may pull bones and move targets. */
  drag: boolean;
  skeleton: boolean;
  /** The actor that the camera stays with. */
  follow: string | null;
  /** A CSS colour, or null for the stage's own backdrop. */
  background: string | null;
}

function readSwitch(query: URLSearchParams, name: string): boolean {
  const value = query.get(name) ?? "0";
  if (["", "1", "true"].includes(value)) return true;
  if (["0", "false"].includes(value)) return false;
  throw new Error(`"${name}" in the address must be 1 or 0, not "${value}"`);
}

/** A # would end the query, so hexadecimal digits need none. */
function readColor(query: URLSearchParams, name: string): string | null {
  const value = query.get(name);
  if (!value) return null;
  const color = [value, `#${value}`].find((text) => CSS.supports("color", text));
  if (!color) throw new Error(`"${name}" in the address must be a colour such as white or 203040, not "${value}"`);
  return color;
}

/** Throws for a value that cannot be read. Other parameters are left alone, as sites add their own. */
export function readOptions(search: string): Options {
  const query = new URLSearchParams(search);
  return {
    room: query.get("room") || DEFAULT_ROOM,
    drag: readSwitch(query, "drag"),
    skeleton: readSwitch(query, "skeleton"),
    follow: query.get("follow") || null,
    background: readColor(query, "background"),
  };
}
