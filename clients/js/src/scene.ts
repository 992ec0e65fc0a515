// A scene file, which is made of the methods' own parameters.

import type { Params } from "./methods.ts";
import type { Collider, Ground } from "./scenery.ts";
import type { Clock, Tween, Vec3 } from "./things.ts";

/** Keeps the members of a union apart, which `Omit` does not. */
type Without<T, Key extends PropertyKey> = T extends unknown ? Omit<T, Key> : never;
type Part<T> = Without<T, "room" | "actor">;

type TimedMethod =
  | `actor.${"add" | "set" | "remove" | "play" | "stop" | "steer" | "puppet" | "attach" | "detach"}`
  | `${"bone" | "morph"}.${"set" | "clear"}`
  | "joint.move"
  | `solver.${"add" | "set" | "remove"}`
  | `target.${"add" | "set" | "tween" | "remove"}`;

export type TimedCall = {
  [M in TimedMethod]: { time: number; method: M; params: Without<Params<M>, "room" | "owned"> };
}[TimedMethod];

export type SceneActor = Without<Params<"actor.add">, "room" | "owned"> & {
  attach?: Part<Params<"actor.attach">>;
  velocity?: Vec3;
  joints?: Record<string, number>;
  steer?: Part<Params<"actor.steer">>;
  layers?: Part<Params<"actor.play">>[];
  bones?: Part<Params<"bone.set">>[];
  morphs?: Record<string, number>;
  solvers?: Part<Params<"solver.add">>[];
};

export type SceneTarget = Without<Params<"target.add">, "room"> & { tween?: Tween | Tween[] };

export interface Scene {
  $schema?: string;
  version: 1;
  description?: string;
  rate?: number;
  clock?: Clock;
  loop?: number;
  paused?: boolean;
  time?: number;
  rigs?: (Params<"rig.load"> | Params<"rig.define">)[];
  ground?: Ground;
  colliders?: Collider[];
  actors?: SceneActor[];
  targets?: SceneTarget[];
  calls?: TimedCall[];
}
