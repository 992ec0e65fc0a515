import type { Actor, Call, Solver } from "sinew-client";
import { Quaternion, Vector3 } from "three";
import { callAll } from "../calls.ts";
import type { Cast } from "../cast/cast.ts";
import { holderOf, refusal } from "../people/holders.ts";
import type { Pose } from "../robots/hold.ts";
import type { Session } from "../session.ts";
import { Berth, headingOf } from "./berth.ts";
import { boneFor, type Fit, PARTS, type Part } from "./fit.ts";
import type { Role } from "./role.ts";
import type { Tracking } from "./tracking.ts";

const SOLVER = "headset";
const FADE_SECONDS = 0.3;
/** Eyes lower than this, in metres, are a seated wearer's, whose arms are as long as if they were at the usual height. */
const LOWEST_STANDING_EYES = 1.3;
const USUAL_EYES = 1.6;
/** Well within the time after which a route would go on. */
const HALT_EVERY_MS = 1000;

const targetOf = (actor: string, part: Part) => `${actor}.${SOLVER}.${part}`;

/** One of the actor's targets that another wearer holds, if there is one. */
export function heldByAnother(session: Session, actor: string): string | undefined {
  return PARTS.map((part) => targetOf(actor, part)).find((target) => holderOf(session, target) === "other");
}

/** The first of the solvers at the end that only dress a finished pose. */
function firstDresser(solvers: Solver[]): string | undefined {
  let index = solvers.length;
  while (index > 0 && /^(spring|twist|vrm)/.test(solvers[index - 1]?.type ?? "")) index--;
  return solvers[index]?.solver;
}

/** A humanoid whose head and hands are the wearer's, by a `full_body` of its own. */
export class Puppet implements Role {
  readonly greeting: string;
  /** The calls that put the actor back as it was. */
  readonly #undo: Call[];
  readonly #session: Session;
  readonly #cast: Pick<Cast, "figureOf">;
  readonly #fit: Fit;
  readonly #actor: Actor;
  readonly #where: { room: string; actor: string };
  /** The parts that the solver follows. A hand with no controller is left to hang. */
  #followed = PARTS.join();
  #seen = false;
  #halted = Number.NEGATIVE_INFINITY;

  constructor(session: Session, cast: Pick<Cast, "figureOf">, actor: Actor, fit: Fit) {
    const room = session.room.name;
    this.#session = session;
    this.#cast = cast;
    this.#fit = fit;
    this.#actor = actor;
    this.#where = { room, actor: actor.actor };
    this.greeting = `You are ${actor.actor}.\nStand straight and press A or X to measure your height again.`;
    this.#undo = [
      ["solver.remove", { ...this.#where, solver: SOLVER }],
      ...this.#targets().map((target): Call => ["target.remove", { room, target }]),
      ...this.#drift(actor.velocity),
    ];
  }

  /** Whether someone has taken its solver away, or the actor. */
  get lost(): boolean {
    const present = this.#hasSolver();
    this.#seen ||= present;
    return this.#seen && !present;
  }

  /** Rejects, and leaves the actor as it was, if it cannot be had. */
  async take(): Promise<void> {
    const session = this.#session;
    const { room } = this.#where;
    const held = heldByAnother(session, this.#where.actor);
    if (held) throw refusal(session, held);
    // What a room that was saved during another's turn still has.
    if (this.#hasSolver()) await session.client.batch(this.#undo);
    const before = firstDresser(this.#actor.solvers);
    const settings = { solver: SOLVER, type: "full_body", fade: FADE_SECONDS, ...(before && { before }) } as const;
    await session.client.call("solver.add", {
      ...this.#where,
      ...settings,
      temporary: true,
      effectors: this.#effectors(PARTS),
    });
    try {
      const claims = this.#targets().map((target): Call => ["target.claim", { room, target }]);
      await callAll(session, [...claims, ...this.#drift([0, 0, 0])]);
    } catch (error) {
      this.end();
      throw error;
    }
  }

  /** Scales the wearer to the character, so that their eyes and its eyes, and both floors, are level. */
  place(head: Pose): Berth {
    const { position, rotation, scale } =
      this.#session.stream.shown?.actors.get(this.#actor.actor)?.placement ?? this.#actor;
    const { eyeHeight, ahead, mounts } = this.#fit;
    const facing = ahead.clone().applyQuaternion(new Quaternion(...rotation));
    const eyes = new Vector3(...position).addScaledVector(facing, scale * mounts.head.position.z);
    eyes.y = position[1] + scale * eyeHeight;
    const own = head.position.y < LOWEST_STANDING_EYES ? USUAL_EYES : head.position.y;
    return new Berth(head, eyes, headingOf(facing), (scale * eyeHeight) / own);
  }

  step({ head, left, right }: Tracking, berth: Berth): void {
    const { client, room } = this.#session;
    const { actor } = this.#where;
    const scale = room.actors.get(actor)?.scale ?? this.#actor.scale;
    this.#cast.figureOf(actor)?.hide(this.#fit.headBones);
    this.#halt();
    if (!head) return;
    const trackers = { head, leftHand: left?.pose, rightHand: right?.pose };
    for (const part of PARTS) {
      const tracker = trackers[part];
      if (!tracker) continue;
      const { position, rotation } = boneFor(berth.inRoom(tracker), this.#fit.mounts[part], scale);
      const place = { position: position.toArray(), rotation: rotation.toArray() };
      client.sender.send("target.set", { room: room.name, target: targetOf(actor, part), ...place });
    }
    this.#follow(PARTS.filter((part) => trackers[part]));
    client.sender.flush();
  }

  end(): void {
    this.#cast.figureOf(this.#where.actor)?.hide([]);
    // These fail only for what is gone already, or with the connection.
    this.#session.client.batch(this.#undo).catch(() => {});
  }

  #targets(): string[] {
    return PARTS.map((part) => targetOf(this.#where.actor, part));
  }

  #hasSolver(): boolean {
    return this.#session.room.actors.get(this.#where.actor)?.solvers.some(({ solver }) => solver === SOLVER) ?? false;
  }

  #effectors(followed: readonly Part[]) {
    const { actor } = this.#where;
    return PARTS.map((bone) => ({ bone, target: targetOf(actor, bone), weight: followed.includes(bone) ? 1 : 0 }));
  }

  #follow(parts: Part[]): void {
    if (parts.join() === this.#followed) return;
    this.#followed = parts.join();
    this.#session.client.sender.send("solver.set", {
      ...this.#where,
      solver: SOLVER,
      effectors: this.#effectors(parts),
    });
  }

  /** Sets the velocity of an actor that came with one of its own. */
  #drift(velocity: Actor["velocity"]): Call[] {
    const drifts = !this.#actor.steer && this.#actor.velocity.some((part) => part !== 0);
    return drifts ? [["actor.set", { ...this.#where, velocity }]] : [];
  }

  /** Keeps a steered actor from walking off. Its route goes on by itself once these calls end. */
  #halt(): void {
    const { client, room } = this.#session;
    const now = performance.now();
    if (!room.actors.get(this.#where.actor)?.steer || now - this.#halted < HALT_EVERY_MS) return;
    this.#halted = now;
    client.sender.send("actor.steer", { ...this.#where, velocity: [0, 0, 0] });
  }
}
