// What the server describes. Units are metres, seconds and radians; a room is right-handed with +Y up.

import type { Layer } from "./layers.ts";
import type { ArmState, Robot, RobotJoint, Visual } from "./robots.ts";
import type { Collider, Ground } from "./scenery.ts";
import type { Solver } from "./solvers.ts";
import type { Steering } from "./steering.ts";

export const DEFAULT_ROOM = "main";

export type Vec3 = [x: number, y: number, z: number];
export type Quat = [x: number, y: number, z: number, w: number];
export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

export type NameOrIndex = string | number;
export type Space = "local" | "model" | "world" | "skin";
export type Format = "matrices" | "trs" | "compact" | "json";
export type Skinning = "linear" | "rigid" | "dual_quaternion";
export type Clock = "live" | "manual";

export interface Bone {
  name: string;
  /** An index into the same list, or null if the parent is not in it. */
  parent: number | null;
  /** The node's index in the model file. */
  node: number | null;
  /** The skin's index, in `skin` space only. */
  skin?: number;
}

/** One joint of a VRM's spring bones, as its file has it. */
export interface SpringJoint {
  bone: number;
  stiffness: number;
  drag: number;
  gravity: number;
  gravity_direction: Vec3;
  hit_radius: number;
}

/** One morph target of one node's mesh, or one of a VRM's expressions. */
export interface Morph {
  name: string;
  /** null if it belongs to no mesh. */
  node: number | null;
  /** Its index in that mesh. */
  target: number;
  /** An index into the same list: the morph of another mesh that has the same name in the file. */
  leader: number | null;
}

export interface RigSummary {
  rig: string;
  hash: string;
  /** Where the server offers the model as a GLB; null for a rig from `rig.define`. */
  url: string | null;
  units: number;
}

/** How far solvers may turn a bone. Directions are in the bone's own space, and angles in radians. */
export interface Limit {
  bone: NameOrIndex;
  type: "free" | "hinge" | "cone" | "fixed";
  axis?: Vec3;
  min?: number;
  max?: number;
  swing?: number | [number, number];
  across?: Vec3;
  center?: Quat;
}

export interface RigBone extends Bone {
  role: string | null;
  /** Where it ends, in its own space, if it has a BVH End Site. */
  end?: Vec3;
  /** If it was asked for: its model matrix in the rest pose, as 16 numbers, column-major. */
  rest?: number[];
}

export interface Rig extends RigSummary {
  bones: RigBone[];
  /** It has a bone for every role that VRM requires. */
  humanoid: boolean;
  limits: Limit[];
  clips: { name: string; duration: number }[];
  skins: { bones: number[] }[];
  morphs: Morph[];
  /** It is a VRM 0.x avatar, which faces -Z in model space and is turned round in a room. */
  faces_back: boolean;
  /** The names of the morphs that are a VRM's expressions. */
  expressions: string[];
  springs: { name: string; center: number | null; joints: SpringJoint[] }[];
  constraints: { bone: number; type: "roll" | "aim" | "rotation"; source: number; weight: number }[];
  /** It was read from a URDF. Other rigs have no joints or visuals. */
  robot: boolean;
  joints: RobotJoint[];
  visuals: Visual[];
  warnings: string[];
}

export interface Placement {
  position: Vec3;
  rotation: Quat;
  scale: number;
}

export interface Actor extends Placement {
  actor: string;
  rig: string;
  rig_hash: string;
  velocity: Vec3;
  skinning: Skinning;
  attach: (Attachment & Required<Omit<Attachment, "home">>) | null;
  /** The only client that may change the actor. */
  owner: number | null;
  data: Json;
  layers: Layer[];
  steer: Steering | null;
  robot: Robot | null;
  held_bones: { bone: string; translation?: Vec3; rotation?: Quat }[];
  /** The weights that `morph.set` holds. */
  morphs: Record<string, number>;
  solvers: Solver[];
}

export interface Place {
  position: Vec3;
  rotation: Quat | null;
}

/** What a target or a prop is attached to. */
export interface TargetFrame {
  actor: string;
  /** Without one, the actor's placement. */
  bone?: NameOrIndex | null;
}

/** Where a prop rides. `position` and `rotation` are relative to `frame`. */
export interface Attachment {
  frame: TargetFrame;
  position?: Vec3;
  rotation?: Quat;
  /** Where it goes if its carrier leaves. */
  home?: { position: Vec3; rotation?: Quat };
}

export type Ease = "linear" | `${`power${1 | 2 | 3 | 4}` | "sine" | "expo"}${"" | ".in" | ".out" | ".inOut"}`;

/** A target's path in its frame: `from`, `to` and `duration`, or `keys`. */
export interface Tween {
  from?: Vec3;
  to?: Vec3;
  duration?: number;
  keys?: { time: number; position: Vec3; rotation?: Quat; ease?: Ease }[];
  ease?: Ease;
  smooth?: boolean;
  start?: number;
  loop?: boolean;
  yoyo?: boolean;
}

/** `position` and `rotation` are relative to `frame`, or to the room when that is null. */
export interface Target extends Place {
  target: string;
  frame: TargetFrame | null;
  world: Place;
  tweens: Tween[];
  /** The client with the role play that made it, and alone may change it. */
  owner: number | null;
  /** The client that has claimed the target. */
  holder: number | null;
}

export interface RoomSummary {
  room: string;
  rate: number;
  clock: Clock;
  description: string | null;
}

export interface Room extends RoomSummary {
  tick: number;
  time: number;
  paused: boolean;
  rests: boolean;
  /** The time at which the timeline goes back to 0. */
  loop: number | null;
  epoch: number;
  lost_time: number;
  /** Whether it keeps falling further behind. */
  overloaded: boolean;
  resets: number;
  /** The take that is being made of it. */
  recording: Pick<Take, "take" | "label" | "tick"> | null;
  /** The take that it shows, under `sinew replay`. It can then be paused and sought, but not changed. */
  replay: Take | null;
  actors: Actor[];
  targets: Target[];
  people: Person[];
  colliders: Collider[];
  ground: Ground | null;
}

/** A large ground, and a crowd's actors and targets, are left out if they have not changed. */
export type ChangedRoom = Omit<Room, Bulk> & Partial<Pick<Room, Bulk>>;
type Bulk = "ground" | "actors" | "targets";

/** What a token allows. Each role has all that those before it have. */
export type Role = "view" | "play" | "control" | "admin";

export interface ClientDescription {
  client: number;
  role: Role;
  /** The rooms that it is confined to, or null for all. */
  rooms: string[] | null;
  /** The server has tokens, and let it in without one. */
  guest: boolean;
}

/** Someone who has entered a room. `client` is the number that `owner` and `holder` give. */
export interface Person {
  client: number;
  name: string;
  /** As `#rrggbb`. */
  color: string;
  /** Its connection has gone, and it has a little time to come back. */
  away: boolean;
}

/** `value` is the thing's whole new description, or null when it is gone. */
export type RoomChange = { room: string; tick: number; name: string } & (
  | { kind: "actor"; value: Actor | null }
  | { kind: "target"; value: Target | null }
  | { kind: "person"; value: Person | null }
  | { kind: "room"; value: ChangedRoom | null }
);

export interface Pose {
  /** Each matrix is 16 numbers, column-major. */
  bones: (Bone & { matrix: number[] })[];
  joints: Record<string, number>;
  morphs: Record<string, number>;
}

export interface ActorPose extends Pose {
  tick: number;
  time: number;
  solvers: Record<string, { error: number; status: string; detail?: string } & Partial<Omit<ArmState, "status">>>;
  /** If they were asked for: one entry for each primitive of each node's mesh. */
  vertices?: { node: number; mesh: number; primitive: number; positions: Vec3[] }[];
}

export interface StreamSummary {
  stream: number;
  room: string;
  format: Format | "joints";
  space: Space | "joint";
  rate: number;
}

export interface Skeleton {
  rig_hash: string;
  url: string | null;
  bones: Bone[];
  morphs: Morph[];
  /** In a `compact` layout: the rest pose, and the parts of a pose that frames change. */
  rest?: number[];
  channels?: [offset: number, size: number, step: number][];
}

/** What a stream's frames hold, in their order. */
export interface Layout extends StreamSummary {
  format: Format;
  space: Space;
  revision: number;
  /** In a `compact` layout. */
  steps?: { position: number; rotation: number };
  skeletons: Skeleton[];
  actors: { actor: string; skeleton: number }[];
  targets: string[];
}

export interface FrameHeader {
  stream: number;
  /** Grows when the room is restored or loaded, or moves to another node. */
  epoch: number;
  tick: number;
  time: number;
  /** The revision of the layout that describes the frame. */
  revision: number;
}

/** A frame of a `json` stream, as it travels. */
export interface JsonFrameMessage extends FrameHeader {
  actors: Record<string, Pose & { placement: Placement }>;
  targets: Record<string, Place>;
}

/** A recording of a room. */
export interface Take {
  take: string;
  label: string | null;
  room: string;
  rate: number;
  /** Seconds since 1970. */
  started: number;
  /** The room's last tick before it. */
  tick: number;
  build: string;
  /** On the server. */
  path: string | null;
  bytes: number;
  ticks: number;
  commands: number;
  duration: number;
  /** null while it runs. */
  ending: "stopped" | "room_closed" | "limit" | "slow_disk" | "cut" | "damaged" | "discarded" | null;
}
