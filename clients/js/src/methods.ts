// Every method with its parameters and result, and every notification. `rpc.discover` gives ranges and defaults.

import type { OpenRpcDocument } from "./discovery.ts";
import type { ClipEvent, ClipFile, MatchReport, PlayParams } from "./layers.ts";
import type { Marks } from "./marks.ts";
import type { ClutchParams, JointValues } from "./robots.ts";
import type { Scene, Spawn, TimedCall } from "./scene.ts";
import type { Collider, Ground } from "./scenery.ts";
import type { Solver, SolverParams } from "./solvers.ts";
import type { SteerEvent, SteerParams } from "./steering.ts";
import type {
  Actor,
  ActorPose,
  Attachment,
  ClientDescription,
  Clock,
  Format,
  Json,
  JsonFrameMessage,
  Layout,
  Limit,
  NameOrIndex,
  Person,
  Placement,
  Quat,
  Rig,
  RigSummary,
  Room,
  RoomChange,
  RoomSummary,
  Skinning,
  Space,
  StreamSummary,
  Take,
  Target,
  TargetFrame,
  Tween,
  Vec3,
} from "./things.ts";

type Empty = Record<string, never>;
type InRoom = { room?: string };
type OfActor = InRoom & { actor: string };
type OfSolver = OfActor & { solver: string };
type OfTarget = InRoom & { target: string };
type Blend = { weight?: number; fade?: number };
type TargetPlace = { position?: Vec3; rotation?: Quat | null; frame?: TargetFrame | null };
/** Any of a solver's parameters. null puts one back to its default. */
type Changes<T> = { [Key in keyof T]?: T[Key] | null };

/** For a humanoid role, its bone, or false for none. */
export type Roles = Record<string, NameOrIndex | false>;

export interface BoneDefinition {
  name: string;
  parent?: string | null;
  translation?: Vec3;
  rotation?: Quat;
  scale?: Vec3;
}

export interface StreamParams<F extends Format = Format> extends InRoom {
  format?: F;
  space?: Space;
  rate?: number;
  actors?: string[];
  bones?: NameOrIndex[];
  /** In `compact`: the most that a bone is off in the room, in metres and in radians. */
  accuracy?: number;
  angle_accuracy?: number;
  /** The centre for `within` and `far`: one of the three. A `movable` position can be moved later. */
  around?: { position?: Vec3; actor?: string; target?: string; movable?: boolean };
  /** Only the actors that are this near. */
  within?: number;
  /** In `compact`: actors past this come in every second frame, past twice this in every fourth, down to `far_rate`. */
  far?: number;
  far_rate?: number;
  /** How many frames may be on their way unacknowledged. 0 needs no acknowledgements. */
  window?: number;
}

export interface JointStreamParams extends Pick<StreamParams, "room" | "rate" | "actors" | "window"> {
  format?: "joints" | "json";
  space: "joint";
  joints?: string[];
  /** A position is sent as `value × scale + offset`. */
  units?: Record<string, { scale?: number; offset?: number }>;
}

/** A server that is by itself has `node` null, and no `nodes`. */
export interface ClusterDescription {
  node: number | null;
  nodes: {
    node: number;
    name: string | null;
    relay: boolean;
    draining: boolean;
    /** The share of its cores that ticks take. */
    load: number;
    rooms: { room: string; fence: number }[];
  }[];
}

/** Each method is written as a function from its parameters to its result. */
export interface Methods {
  "rpc.discover"(params: Empty): OpenRpcDocument;
  "server.describe"(params: Empty): { version: string };
  "cluster.describe"(params: Empty): ClusterDescription;
  "client.authenticate"(params: { token: string }): ClientDescription;
  "client.describe"(params: Empty): ClientDescription;
  "client.stay"(params: Empty): Empty;

  "rig.load"(params: {
    rig: string;
    path: string;
    clips?: ClipFile[];
    units?: number;
    roles?: Roles;
    limits?: Limit[];
  }): Rig;
  "rig.define"(params: { rig: string; bones: BoneDefinition[]; units?: number; roles?: Roles; limits?: Limit[] }): Rig;
  "rig.list"(params: Empty): { rigs: RigSummary[] };
  "rig.solve"(params: {
    rig: string;
    base?: string | number;
    tip: string | number;
    position: Vec3;
    rotation?: Quat;
    seed?: Record<string, number>;
  }): { solved: boolean; joints: Record<string, number>; position_error: number; rotation_error: number };
  "rig.describe"(params: { rig: string; rest?: boolean }): Rig;
  "rig.remove"(params: { rig: string }): Empty;

  "room.create"(params: { room: string; rate?: number; clock?: Clock }): RoomSummary;
  "room.list"(params: Empty): { rooms: RoomSummary[] };
  "server.watch"(params: Empty): { rooms: RoomSummary[] };
  "server.unwatch"(params: Empty): Empty;
  "room.describe"(params: InRoom): Room;
  "room.remove"(params: { room: string }): Empty;
  "room.watch"(params: InRoom): Room;
  "room.unwatch"(params: InRoom): Empty;
  "room.enter"(params: InRoom & { name: string; color?: string; key?: string; grace?: number }): Person;
  "room.leave"(params: InRoom): Empty;
  "room.step"(params: InRoom & { ticks?: number }): { tick: number; time: number };
  "room.pause"(params: InRoom & { temporary?: boolean }): { tick: number; time: number };
  "room.resume"(params: InRoom): { tick: number; time: number };
  "room.seek"(params: InRoom & { time: number; preroll?: number }): { tick: number; time: number };
  "room.advance"(params: InRoom): { tick: number; time: number };
  "room.stats"(params: InRoom & { ticks?: number }): {
    tick: number;
    time: number;
    lost_time: number;
    tick_time: { ticks: number; mean: number; max: number; stages: Record<string, number> } | null;
  };
  "room.set"(
    params: InRoom & {
      loop?: number | null;
      rests?: boolean | null;
      ground?: Ground | null;
      colliders?: Collider[] | null;
    },
  ): Empty;
  "room.schedule"(params: InRoom & TimedCall): Empty;
  "room.scheduled"(params: InRoom): { calls: TimedCall[] };
  "room.unschedule"(params: InRoom): Empty;
  "room.load"(params: InRoom & ({ path: string } | { scene: Scene })): Room;
  "room.export"(params: InRoom): Scene;
  "room.save"(params: InRoom): { state: Json };
  "room.restore"(params: InRoom & { state: Json }): Empty;
  "room.hash"(params: InRoom): { hash: string };

  "record.start"(params: InRoom & { label?: string }): Take;
  "record.stop"(params: InRoom & { discard?: boolean }): Take;
  "record.list"(params: InRoom): { takes: (Take | { take: string; error: string })[] };
  "record.describe"(params: InRoom & { take: string }): Take;
  "record.fetch"(params: InRoom & { take: string; offset?: number }): { data: string; next: number | null };
  "record.discard"(params: InRoom & { take: string }): Empty;

  "actor.add"(
    params: OfActor &
      Partial<Placement> & { rig: string; skinning?: Skinning; data?: Json; owned?: boolean; rig_solvers?: boolean },
  ): Actor;
  "actor.spawn"(params: InRoom & Spawn): { actors: string[] };
  "actor.despawn"(params: InRoom & ({ group: string } | { actors: string[] })): { removed: number };
  "actor.list"(params: InRoom & { skip?: number }): { actors: Actor[]; more_actors?: number };
  "actor.describe"(params: OfActor): Actor;
  "actor.remove"(params: OfActor): Empty;
  "actor.set"(
    params: OfActor & Partial<Placement> & { velocity?: Vec3; teleport?: boolean; skinning?: Skinning; data?: Json },
  ): Empty;
  "actor.play"(params: OfActor & PlayParams): Partial<MatchReport>;
  "actor.stop"(params: OfActor & { layer?: number; fade?: number }): Empty;
  "actor.steer"(params: OfActor & SteerParams): Empty;
  "actor.attach"(params: OfActor & Attachment & { in_place?: boolean }): Empty;
  "actor.detach"(params: OfActor): Empty;
  "actor.pose"(params: OfActor & { space?: Space | "joint"; vertices?: boolean; solvers_only?: boolean }): ActorPose;
  "actor.marks"(params: OfActor & { only?: "all" | "limits" | "colliders" | "feet" }): Marks;

  "bone.set"(params: OfActor & { bone: NameOrIndex; translation?: Vec3; rotation?: Quat; scale?: Vec3 }): Empty;
  "bone.clear"(params: OfActor & { bone?: NameOrIndex }): Empty;

  "joint.set"(params: OfActor & { joints: JointValues }): Empty;
  "joint.move"(params: OfActor & { joints: JointValues; sent?: number }): Empty;
  "joint.report"(params: OfActor & { joints: JointValues; stream?: number }): Empty;

  "robot.stop"(params: InRoom & { actor?: string }): Empty;
  "robot.reset"(params: InRoom & { actor?: string }): Empty;

  "morph.set"(params: OfActor & { morphs: Record<string, number> }): Empty;
  "morph.clear"(params: OfActor & { morph?: string }): Empty;

  "actor.puppet"(params: OfActor & { parts?: string[]; gaze?: boolean; prefix?: string; fade?: number }): {
    targets: Record<string, string>;
  };

  "solver.add"(
    params: OfSolver & Blend & { before?: string; after?: string; temporary?: boolean } & SolverParams,
  ): Solver;
  "solver.set"(params: OfSolver & Blend & { before?: string; after?: string } & Changes<SolverParams>): Solver;
  "solver.list"(params: OfActor): { solvers: Solver[] };
  "solver.describe"(params: OfSolver): Solver;
  "solver.errors"(params: OfActor): {
    tick: number;
    time: number;
    errors: { solver: string; error: number; unit: "m" | "rad" }[];
  };
  "solver.remove"(params: OfSolver): Empty;

  "target.add"(params: OfTarget & TargetPlace): Target;
  "target.set"(params: OfTarget & TargetPlace & { sent?: number; unattended?: boolean }): Empty;
  "target.clutch"(params: OfTarget & ClutchParams): Empty;
  "target.tween"(params: OfTarget & Tween): Empty;
  "target.list"(params: InRoom & { skip?: number }): { targets: Target[]; more_targets?: number };
  "target.describe"(params: OfTarget): Target;
  "target.remove"(params: OfTarget): Empty;
  "target.claim"(params: OfTarget & { ttl?: number }): Empty;
  "target.release"(params: OfTarget): Empty;

  "stream.open"(params: StreamParams | JointStreamParams): { stream: number };
  "stream.ack"(params: { stream: number; tick: number }): Empty;
  "stream.set"(params: { stream: number; window: number }): Empty;
  "stream.move"(params: { stream: number; position: Vec3 }): Empty;
  "stream.list"(params: Empty): { streams: StreamSummary[] };
  "stream.describe"(params: { stream: number }): StreamSummary;
  "stream.close"(params: { stream: number }): Empty;
}

export interface Notifications {
  "room.changed": RoomChange;
  "server.changed": { kind: "room"; name: string; value: RoomSummary | null };
  "record.ended": { room: string; tick: number; take: string; message: string };
  "scene.failed": { room: string; tick: number; message: string };
  "call.failed": { room: string; tick: number; time: number; method: string; code: number; message: string };
  "calls.changed": { room: string; tick: number };
  "clip.looped": ClipEvent & { loops: number };
  "clip.ended": ClipEvent;
  "actor.arrived": SteerEvent;
  "actor.blocked": SteerEvent;
  "stream.layout": Layout;
  "stream.frame": JsonFrameMessage;
  "stream.closed": { stream: number };
  "server.stopping": Record<string, never>;
  "server.error": { method: string; code: number; message: string };
}

export type Method = keyof Methods;
export type Params<M extends Method> = Parameters<Methods[M]>[0];
export type Result<M extends Method> = ReturnType<Methods[M]>;

/** A method's parameters as an argument list: they may be left out when none is required. */
export type Arguments<M extends Method> = Empty extends Params<M> ? [params?: Params<M>] : [params: Params<M>];

/** One call of a batch. */
export type Call = { [M in Method]: readonly [method: M, ...Arguments<M>] }[Method];
