// Walking an actor by a velocity, to a point, or along a route.

import type { NameOrIndex, Vec3 } from "./things.ts";

export type Waypoint = Vec3 | { to: Vec3; pause?: number; speed?: number };

/** These stay until they are given again. */
export interface SteerSettings {
  /** For the same call's velocity, point or route. Only a route's stays. */
  speed?: number;
  route?: Waypoint[];
  loop?: boolean;
  resume?: number;
  timeout?: number;
  acceleration?: number;
  braking?: number;
  turn_rate?: number;
  stair_speed?: number;
  step_height?: number;
  max_slope?: number;
  radius?: number;
  animate?: boolean;
  layer?: number;
  idle?: NameOrIndex;
  walk?: NameOrIndex;
  run?: NameOrIndex;
  phase?: number;
  walk_speed?: number;
  run_speed?: number;
}

/** null ends a velocity or a point, and puts a setting back to its default. */
export type SteerParams = { velocity?: Vec3 | null; to?: Vec3 | null; release?: boolean } & {
  [Key in keyof SteerSettings]?: SteerSettings[Key] | null;
};

export interface Steering {
  /** What it goes by. `held` is a route that waits for a clip on its layer. */
  status: "idle" | "velocity" | "to" | "route" | "held";
  velocity?: Vec3;
  to?: Vec3;
  speed?: number;
  /** Its clips, slowest first, with the speed of each at the actor's scale. */
  gaits: { clip: string; speed: number }[];
  /** Those that are not at their defaults. */
  settings: SteerSettings;
}

export interface SteerEvent {
  room: string;
  tick: number;
  time: number;
  actor: string;
  to: Vec3;
  /** The index of that point in the route, or null if a call gave it as `to`. */
  waypoint: number | null;
  position: Vec3;
}
