// What `actor.marks` gives a viewer to draw. Bones are indices into the rig's.

import type { Quat, Vec3 } from "./things.ts";

/** A point of a bone's own space, or with no bone, of the room. */
export interface Spot {
  bone: number | null;
  at: Vec3;
}

/** A hinge turns about the limit's X, from its Y. A cone lies along X, and a slide goes along X. */
export interface LimitMark {
  bone: number;
  type: "hinge" | "cone" | "slide" | "fixed";
  /** The limit's axes in the parent's space, with every angle at 0. */
  zero: Quat;
  /** The same axes in the bone's own space. */
  frame: Quat;
  /** About X, or along it. null has no end. */
  min?: number | null;
  max?: number | null;
  /** A cone's half-angles about Y and Z. */
  swing?: [number, number];
  /** Where a slide is at 0, in the parent's space. */
  origin?: Vec3;
}

/** A `clearance` keeps out of an `obstacle`, and inside an `enclosure`. A radius is in the room's metres. */
export type ColliderMark = { solver: string; role: "obstacle" | "enclosure" | "clearance" } & (
  | { type: "sphere"; center: Spot; radius: number }
  | { type: "capsule"; start: Spot; end: Spot; radius: number }
  | { type: "plane"; point: Spot; normal: Vec3 }
);

/** In the room. */
export interface Trace {
  from: Vec3;
  to: Vec3;
  hit: { point: Vec3; normal: Vec3 } | null;
}

export interface FootMark {
  solver: string;
  bone: number;
  state: "locked" | "planted" | "lifted" | "stepping";
  traces: [heel: Trace, ankle: Trace, toes: Trace];
}

export interface Marks {
  tick: number;
  time: number;
  limits: LimitMark[];
  colliders: ColliderMark[];
  feet: FootMark[];
  /** Some list was cut short. */
  truncated: boolean;
}
