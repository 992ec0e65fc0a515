import { type Connection, encode } from "./connection.ts";
import type { Params } from "./methods.ts";
import { DEFAULT_ROOM } from "./things.ts";

/** The calls that say where something is to be, so that only the last one matters. */
export type Move =
  "target.set" | "actor.set" | "actor.steer" | "bone.set" | "morph.set" | "joint.move" | "solver.set" | "room.seek";

type Fields = Record<string, unknown>;

/** In seconds. A page's animation frames stop while it is hidden or in a headset, and Node has none. */
const LONGEST_WAIT = 0.25;
const FRAME_WITHOUT_A_PAGE = 1 / 60;

/** One call with the effect of both. */
function merge(method: Move, older: Fields, newer: Fields): Fields {
  // A point and a velocity are two ways to steer, and the later one rules.
  if (method === "actor.steer" && (newer.to || newer.velocity || newer.route)) {
    const { to: _to, velocity: _velocity, route: _route, speed: _speed, ...settings } = older;
    return { ...settings, ...newer };
  }
  const sameFrame = JSON.stringify(older.frame ?? null) === JSON.stringify(newer.frame ?? null);
  if (method === "room.seek" || (method === "target.set" && !sameFrame)) return newer;
  const merged = { ...older, ...newer };
  const map = method === "morph.set" ? "morphs" : method === "joint.move" ? "joints" : null;
  if (map) merged[map] = { ...(older[map] as Fields), ...(newer[map] as Fields) };
  return merged;
}

function subjectOf(method: Move, { room = DEFAULT_ROOM, target, actor, bone, solver }: Fields): string {
  const part = method === "bone.set" ? bone : solver;
  return JSON.stringify([method, room, method === "target.set" ? target : actor, part]);
}

/** Keeps moves until the next animation frame, and then sends one for each thing that was moved. */
export class Sender {
  readonly #connection: Connection;
  readonly #waiting = new Map<string, { method: Move; params: Fields }>();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #request: number | undefined;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  /** As `notify`, but later. `params` is copied, and refused at once if it cannot be sent. */
  send<M extends Move>(method: M, params: Params<M>): void {
    const copy: Fields = JSON.parse(encode(method, params)).params;
    const subject = subjectOf(method, copy);
    const older = this.#waiting.get(subject);
    if (this.#waiting.size === 0) this.#schedule();
    this.#waiting.set(subject, { method, params: older ? merge(method, older.params, copy) : copy });
  }

  /** Sends what waits. Call it before a call that must come after the moves, such as `target.release`. */
  flush(): void {
    clearTimeout(this.#timer);
    if (this.#request !== undefined) cancelAnimationFrame(this.#request);
    this.#request = undefined;
    for (const { method, params } of this.#waiting.values()) this.#connection.notify(method, params as never);
    this.#waiting.clear();
  }

  #schedule(): void {
    const flush = () => this.flush();
    this.#request = globalThis.requestAnimationFrame?.(flush);
    this.#timer = setTimeout(flush, 1000 * (this.#request === undefined ? FRAME_WITHOUT_A_PAGE : LONGEST_WAIT));
  }
}
