// Robots: what the server says of them, and the parameters that drive them.

import type { FrameHeader, NameOrIndex, Quat, StreamSummary, Vec3 } from "./things.ts";

export type Shape =
  | { shape: "box"; size: Vec3 }
  | { shape: "sphere"; radius: number }
  | { shape: "cylinder" | "capsule"; radius: number; length: number };

export type MeshFormat = "stl" | "dae" | "obj" | "glb";

export interface MeshFile {
  shape: "mesh";
  filename: string;
  scale: Vec3;
  format: MeshFormat | null;
  /** Null if the server has no such file. */
  url: string | null;
}

/** What a link looks like, in the space of its bone. */
export type Visual = (Shape | MeshFile) & {
  bone: number;
  position: Vec3;
  rotation: Quat;
  color: [red: number, green: number, blue: number, alpha: number] | null;
};

/** A joint that moves. */
export interface RobotJoint {
  name: string;
  type: "revolute" | "continuous" | "prismatic";
  /** The link that it moves, in whose space its axis is. */
  bone: number;
  axis: Vec3;
  lower: number | null;
  upper: number | null;
  velocity: number;
  /** Its value is that of `joint`, times `multiplier`, plus `offset`. */
  mimic: { joint: string; multiplier: number; offset: number } | null;
}

/** By their numbers in binary frames, as are the reasons. */
export const STATUSES = ["tracking", "limited", "unreachable", "blocked", "halted"] as const;

export const REASONS = [
  "none",
  "joint_move",
  "joint_limit",
  "joint_speed",
  "tip_speed",
  "singular",
  "out_of_reach",
  "workspace",
  "floor",
  "collider",
  "self_collision",
  "idle",
  "timeout",
  "released",
  "operator_left",
  "overloaded",
  "paused",
  "changed",
  "off",
  "no_report",
  "reports_stopped",
  "controller_left",
  "lag",
  "stopped",
] as const;

/** `unknown` stands for a value that only a newer server has. */
export interface Condition {
  status: (typeof STATUSES)[number] | "unknown";
  reason: (typeof REASONS)[number] | "unknown";
}

/** Radians or metres, by joint. */
export type JointValues = Record<string, number>;

export interface ArmParams {
  type: "arm";
  base?: NameOrIndex;
  tip: NameOrIndex;
  target: string;
  tool?: { position?: Vec3; rotation?: Quat };
  max_velocity?: number;
  max_acceleration?: number;
  max_jerk?: number;
  limits?: Record<
    string,
    Partial<Record<"lower" | "upper" | "max_velocity" | "max_acceleration" | "max_jerk" | "max_lag", number>>
  >;
  max_tip_speed?: number;
  rest?: JointValues;
  workspace?: { min: Vec3; max: Vec3 };
  floor?: number;
  tool_radius?: number;
  link_radius?: number;
  timeout?: number;
  max_age?: number;
  feedback?: boolean;
  report_timeout?: number;
  max_lag?: number;
}

/** A hand's pose in its own axes, and how it maps onto the target. */
export interface ClutchParams {
  engaged?: boolean;
  position?: Vec3;
  rotation?: Quat;
  scale?: number;
  heading?: number;
  up?: "y" | "z";
  /** Seconds since 1970. */
  sent?: number;
}

/** The `robot` of an actor's description. */
export interface Robot extends Condition {
  joints: JointValues;
  measured: JointValues;
  stopped: "stopped" | "lag" | null;
  /** The client that holds the joints of no arm. */
  holder: number | null;
}

/** `position` and `rotation` are the tool's, in the room, at the commanded joints. */
export interface ArmState extends Condition {
  position: Vec3;
  rotation: Quat;
  error: number;
  rotation_error: number;
}

/** A joint that has no command, or no report, is left out of the records. */
export interface RobotState extends Condition {
  /** Grows when commanded joints are placed instead of moved. */
  jumps: number;
  joints: JointValues;
  velocities: JointValues;
  measured: JointValues;
  arms: Record<string, ArmState>;
}

/** The limits are those in force, in radians and metres whatever the `scale`. */
export interface LayoutJoint {
  name: string;
  type: "revolute" | "continuous" | "prismatic";
  lower: number | null;
  upper: number | null;
  max_velocity: number;
  max_acceleration: number;
  max_jerk: number;
  leader: string | null;
  arm: string | null;
  scale: number;
  offset: number;
}

export interface JointLayout extends StreamSummary {
  revision: number;
  actors: {
    actor: string;
    rig_hash: string;
    joints: LayoutJoint[];
    arms: { solver: string; target: string; base: string; tip: string }[];
  }[];
}

/** A frame of a `json` stream in `joint` space, as it travels. */
export interface JointFrameMessage extends FrameHeader {
  /** Seconds since 1970, on the server's clock. */
  wall_time: number;
  actors: Record<string, RobotState>;
}

/** One tick of a room's robots, in either format. */
export interface JointFrame extends Omit<JointFrameMessage, "actors"> {
  layout: JointLayout;
  actors: Map<string, RobotState>;
}
