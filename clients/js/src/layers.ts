// What an actor plays. `Name` is how bones and clips are given: the server describes them by name.

import type { Roles } from "./methods.ts";
import type { NameOrIndex } from "./things.ts";

/** A place in a blend space: on a line, or on a plane. */
export type BlendPlace = number | [x: number, y: number];

export interface BlendClip<Name = NameOrIndex> {
  clip: Name;
  at: BlendPlace;
  /** With false it loops at its own pace, as an idle should. */
  in_phase?: boolean;
}

/** How a clip goes on to the layers below. */
export interface LayerStyle<Name = NameOrIndex> {
  mask?: Name;
  feather?: number;
  additive?: boolean;
  reference?: Name;
  reference_time?: number;
  reference_rest?: boolean;
  root_motion?: boolean;
  root?: Name;
  root_turn?: boolean;
  notify?: boolean;
}

/** How another rig's bones are matched to an actor's. */
export type Match = "auto" | "role" | "name";

/** A file whose clips become a rig's own. */
export type ClipFile = string | { path: string; name?: string; match?: Match; roles?: Roles };

/** What a play `from` another rig answers. */
export interface MatchReport {
  match: "role" | "name";
  matched: number;
  /** The other rig's bones and morphs that move nothing. */
  unmatched: string[];
  /** The actor's bones that keep their rest pose. */
  unmoved: string[];
}

/** With none of `clip`, `from` and `blend`, only what is given changes in the layer. */
export type PlayParams = LayerStyle & {
  from?: string;
  match?: Match;
  layer?: number;
  at?: BlendPlace;
  time?: number;
  phase?: number;
  speed?: number;
  loop?: boolean;
  fade?: number;
  weight?: number;
} & ({ clip?: NameOrIndex; blend?: never } | { clip?: never; blend: BlendClip[] });

/** `weight` and `at` are where their fades end. A style's defaults are left out. */
export type Layer = LayerStyle<string> & {
  layer: number;
  from?: string;
  match?: Match;
  time: number;
  speed: number;
  loop: boolean;
  weight: number;
} & ({ clip: string; blend?: never } | { clip?: never; blend: BlendClip<string>[]; at: BlendPlace; phase: number });

/** For a blend space, `clip` is the one that weighs most. `time` is the room's. */
export interface ClipEvent {
  room: string;
  tick: number;
  time: number;
  actor: string;
  layer: number;
  clip: string;
}
