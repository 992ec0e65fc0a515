// What an actor plays. `Name` is how bones and clips are given: the server describes them by name.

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

/** With neither `clip` nor `blend`, only what is given changes in the layer. */
export type PlayParams = LayerStyle & {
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
