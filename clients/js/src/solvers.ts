// The parameters of each type of solver.

import type { ArmParams } from "./robots.ts";
import type { Collider } from "./scenery.ts";
import type { NameOrIndex, Vec3 } from "./things.ts";

export interface TwoBoneParams {
  type: "two_bone";
  tip: NameOrIndex;
  mid?: NameOrIndex;
  root?: NameOrIndex;
  target: string;
  pole?: string | null;
  stretch?: boolean;
  soften?: number;
}

export interface ChainParams {
  type: "ccd" | "fabrik";
  root: NameOrIndex;
  tip: NameOrIndex;
  target: string;
  iterations?: number;
  tolerance?: number;
  warm_start?: boolean;
  limits?: boolean;
}

export interface FullBodyParams {
  type: "full_body";
  effectors: { bone: NameOrIndex; target: string; weight?: number; share?: number }[];
  pelvis?: NameOrIndex;
  bones?: { bone: NameOrIndex; stiffness: number }[];
  shift_stiffness?: number;
  plant_feet?: boolean;
  limits?: boolean;
  iterations?: number;
  warm_start?: boolean;
}

export interface SpringParams {
  type: "spring";
  root: NameOrIndex;
  tip?: NameOrIndex | null;
  mode?: "rotate" | "translate";
  stiffness?: number;
  damping?: number;
  offset?: Vec3;
  integrator?: "exact" | "euler";
  gravity?: number;
  wind?: Vec3;
  gusts?: number;
  gust_period?: number;
  max_angle?: number;
  falloff?: number;
  tip_length?: number;
  radius?: number;
  colliders?: (Collider & { bone?: NameOrIndex; end_bone?: NameOrIndex })[];
  room_colliders?: boolean;
}

export interface AimOffsetParams {
  type: "aim_offset";
  /** Nine clips: the rows up, level and down, each from the actor's left to its right. */
  poses: NameOrIndex[];
  root: NameOrIndex;
  yaw?: number;
  pitch?: number;
  /** Takes the place of `yaw` and `pitch`. */
  target?: string | null;
  origin?: NameOrIndex | null;
  blind_spot?: number;
}

export interface TwistParams {
  type: "twist";
  source: NameOrIndex;
  bones: { bone: NameOrIndex; share?: number }[];
  soften?: number;
}

export interface LeanParams {
  type: "lean";
  root?: NameOrIndex;
  tip?: NameOrIndex;
  gain?: number;
  turn_gain?: number;
  speed?: number;
  max_angle?: number;
}

export interface LookAtParams {
  type: "look_at";
  root?: NameOrIndex;
  tip?: NameOrIndex;
  target: string;
  max_angle?: number;
  max_pitch?: number;
  speed?: number;
  forward?: Vec3;
  limits?: boolean;
}

export interface FootPlacementParams {
  type: "foot_placement";
  feet?: NameOrIndex[];
  pelvis?: NameOrIndex;
  trace_up?: number;
  trace_down?: number;
  speed?: number;
  max_tilt?: number;
  lock?: number;
}

export interface VrmEyesParams {
  type: "vrm_eyes";
  /** Without it the eyes follow the morphs `lookYaw` and `lookPitch`. */
  target?: string | null;
  gain?: number;
}

export interface VrmExpressionsParams {
  type: "vrm_expressions";
  overrides?: boolean;
}

export interface VrmConstraintsParams {
  type: "vrm_constraints";
}

/** Each goes over what the file says. */
export interface VrmSpringSettings {
  stiffness?: number;
  drag?: number;
  gravity?: number;
  gravity_direction?: Vec3;
  hit_radius?: number;
  collides?: boolean;
  moves?: boolean;
}

export interface VrmSpringsParams extends VrmSpringSettings {
  type: "vrm_springs";
  wind?: Vec3;
  /** By the chain's name. */
  chains?: Record<string, VrmSpringSettings>;
}

export type SolverParams =
  | TwoBoneParams
  | ArmParams
  | ChainParams
  | FullBodyParams
  | AimOffsetParams
  | SpringParams
  | TwistParams
  | LeanParams
  | LookAtParams
  | FootPlacementParams
  | VrmEyesParams
  | VrmExpressionsParams
  | VrmConstraintsParams
  | VrmSpringsParams;

/** A solver as the server describes it: defaults filled in, bones by name. */
export type Solver = { solver: string; weight: number } & Required<SolverParams>;
