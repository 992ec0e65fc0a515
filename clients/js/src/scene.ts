// A scene file, which is made of the methods' own parameters.

import type { Params } from "./methods.ts";
import type { Collider, Ground } from "./scenery.ts";
import type { Clock, Json, Quat, Skinning, Tween, Vec3 } from "./things.ts";

/** Keeps the members of a union apart, which `Omit` does not. */
type Without<T, Key extends PropertyKey> = T extends unknown ? Omit<T, Key> : never;
type Part<T> = Without<T, "room" | "actor">;

type TimedMethod =
  | `actor.${"add" | "spawn" | "despawn" | "set" | "remove" | "play" | "stop" | "steer" | "puppet" | "attach" | "detach"}`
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

/** The parameters of `actor.spawn`. */
export interface Spawn {
  group: string;
  count?: number;
  like?: string;
  owned?: boolean;
  position?: Vec3;
  rotation?: Quat;
  layout?: "grid" | "scatter";
  spacing?: number;
  columns?: number;
  places?: (Vec3 | { position: Vec3; rotation?: Quat; data?: Json })[];
  on_ground?: boolean;
  seed?: number;
  vary?: { phase?: number; speed?: number; heading?: number; scale?: number; data?: Json[] };
  wander?: { radius?: number; points?: number; pause?: number };
  rig?: string;
  targets?: SceneTarget[];
  scale?: number;
  skinning?: Skinning;
  data?: Json;
  rig_solvers?: boolean;
  velocity?: Vec3;
  steer?: SceneActor["steer"];
  layers?: SceneActor["layers"];
  bones?: SceneActor["bones"];
  morphs?: Record<string, number>;
  solvers?: SceneActor["solvers"];
}

export interface Scene {
  $schema?: string;
  version: 1;
  description?: string;
  rate?: number;
  clock?: Clock;
  rests?: boolean;
  loop?: number;
  paused?: boolean;
  time?: number;
  rigs?: (Params<"rig.load"> | Params<"rig.define">)[];
  ground?: Ground;
  colliders?: Collider[];
  actors?: SceneActor[];
  targets?: SceneTarget[];
  spawn?: Omit<Spawn, "owned">[];
  calls?: TimedCall[];
}
