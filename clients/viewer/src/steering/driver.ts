import type { Actor } from "sinew-client";
import { type Vector2, Vector3 } from "three";
import { mayChange } from "../access/rights.ts";
import type { Session } from "../session.ts";
import type { View } from "../stage/view.ts";
import { GamepadStick } from "./gamepad.ts";
import { Keys } from "./keys.ts";
import { TouchStick } from "./stick.ts";

/** A velocity soon runs out, and the camera that it is relative to may turn. */
const RESEND_MS = 100;
/** The server's default `timeout`, and the one that a page needs if it draws too slowly to keep that. In seconds. */
const USUAL_TIMEOUT = 0.5;
const SLOW_TIMEOUT = 2.5;
/** A second click within this time makes the actor run. */
const DOUBLE_CLICK_MS = 400;
/** In m/s, for a rig with no clip to go by. */
const USUAL_WALK = 1.4;
const RUN_IN_WALKS = 2.5;
/** A stick that is tilted this far walks, and all the way runs. */
const WALKING_TILT = 0.7;

function speedOf({ steer }: Actor, running: boolean): number {
  const speeds = (steer?.gaits ?? []).map(({ speed }) => speed).filter((speed) => speed > 0);
  const [walk = USUAL_WALK, run = RUN_IN_WALKS * walk] = speeds;
  return running ? run : walk;
}

function speedAt(actor: Actor, tilt: number): number {
  const [walk, run] = [speedOf(actor, false), speedOf(actor, true)];
  if (tilt <= WALKING_TILT) return (walk * tilt) / WALKING_TILT;
  return walk + ((run - walk) * (tilt - WALKING_TILT)) / (1 - WALKING_TILT);
}

/** An actor that has a velocity from the keys or a stick. */
interface Stint {
  actor: string;
  /** When that was last sent, in milliseconds. */
  sent: number;
  /** The actor's own `timeout`, while this page has lengthened it. null is the default. */
  timeout?: number | null;
}

/** Steers one of the room's actors, by keys, a gamepad, a stick on the screen and clicks. */
export class Driver {
  readonly gamepad: GamepadStick;
  readonly #stick: TouchStick;
  readonly #session: Session;
  readonly #view: View;
  readonly #onChange: () => void;
  readonly #keys: Keys;
  readonly #listening = new AbortController();
  #chosen: string | null = null;
  #stint: Stint | null = null;
  #resend: number | undefined;
  #lastClick = Number.NEGATIVE_INFINITY;

  constructor(session: Session, view: View, onChange: () => void) {
    this.#session = session;
    this.#view = view;
    this.#onChange = onChange;
    const { signal } = this.#listening;
    const wanted = () => this.actor !== null;
    this.#keys = new Keys(wanted, () => this.#drive(), signal);
    this.#stick = new TouchStick(() => this.#tilted(), signal);
    this.gamepad = new GamepadStick(signal);
    this.gamepad.addEventListener("change", () => this.#tilted());
    let shown = wanted();
    this.#stick.show(shown);
    session.room.on("change", ({ kind, value }) => {
      // Finding that no actor has steering goes through them all, which must not be done for each of a crowd.
      if (kind === "target" || (kind === "actor" && !shown && !value?.steer)) return;
      shown = wanted();
      this.#stick.show(shown);
    });
    // A page that is closed with a key held would leave its longer timeout on the actor.
    window.addEventListener("pagehide", () => this.#stop(), { signal });
  }

  /** The actor that the visitor chose, or else the first that has steering. */
  get actor(): Actor | null {
    const { room, id } = this.#session;
    const canSteer = (actor?: Actor) =>
      actor?.steer &&
      !actor.attach &&
      (actor.owner === null || actor.owner === id) &&
      mayChange(this.#session, actor.actor);
    const chosen = room.actors.get(this.#chosen ?? "");
    if (chosen && canSteer(chosen)) return chosen;
    for (const actor of room.actors.values()) if (canSteer(actor)) return actor;
    return null;
  }

  /** The actor that the camera should stay with: the one that the visitor has taken up, or one that roams alone. */
  get star(): string | null {
    const { actors } = this.#session.room;
    if (this.#chosen && actors.get(this.#chosen)?.steer) return this.#chosen;
    let alone: Actor | undefined;
    for (const actor of actors.values()) {
      if (actor.attach) continue;
      if (alone) return null;
      alone = actor;
    }
    return alone?.steer ? alone.actor : null;
  }

  choose(actor: string | null): void {
    this.#chosen = actor;
    this.#onChange();
  }

  /** `time` is that of the click, in milliseconds. */
  sendTo(point: Vector3, time: number): void {
    const { client, room } = this.#session;
    const { actor } = this;
    if (!actor) return;
    const speed = speedOf(actor, this.#keys.running || time - this.#lastClick < DOUBLE_CLICK_MS);
    this.#lastClick = time;
    this.choose(actor.actor);
    client.notify("actor.steer", { room: room.name, actor: actor.actor, to: point.toArray(), speed });
  }

  dispose(): void {
    this.#listening.abort();
    clearTimeout(this.#resend);
  }

  /** To the right and away in the picture, at the length of a stick's tilt. */
  #way(): Vector2 {
    const keys = this.#keys.way.multiplyScalar(this.#keys.running ? 1 : WALKING_TILT);
    return keys.add(this.#stick.way).add(this.gamepad.way).clampLength(0, 1);
  }

  /** A stick moves all the time, so only its start and stop are sent at once. */
  #tilted(): void {
    if (!this.#stint || this.#way().lengthSq() === 0) this.#drive();
  }

  #drive(): void {
    const way = this.#way();
    const actor = way.lengthSq() > 0 ? this.actor : null;
    clearTimeout(this.#resend);
    if (this.#stint?.actor !== actor?.actor) this.#stop();
    if (!actor) return;

    const right = new Vector3().setFromMatrixColumn(this.#view.camera.matrixWorld, 0).setY(0).normalize();
    const away = new Vector3(right.z, 0, -right.x);
    const velocity = right.multiplyScalar(way.x).addScaledVector(away, way.y).setLength(speedAt(actor, way.length()));
    this.choose(actor.actor);
    this.#send(actor.actor, velocity, this.#keepUp(actor));
    this.#resend = setTimeout(() => this.#drive(), RESEND_MS);
  }

  /** Notes a call, and gives a longer timeout if it comes nearly too late. */
  #keepUp({ actor, steer }: Actor): number | undefined {
    const now = performance.now();
    this.#stint ??= { actor, sent: now };
    const gap = (now - this.#stint.sent) / 1000;
    this.#stint.sent = now;
    const own = steer?.settings.timeout ?? null;
    const timeout = own ?? USUAL_TIMEOUT;
    if (gap < timeout / 2 || timeout >= SLOW_TIMEOUT || this.#stint.timeout !== undefined) return undefined;
    this.#stint.timeout = own;
    return SLOW_TIMEOUT;
  }

  #stop(): void {
    if (this.#stint) this.#send(this.#stint.actor, new Vector3(), this.#stint.timeout);
    this.#stint = null;
  }

  /** A call would give steering back to an actor that has lost it. */
  #send(actor: string, velocity: Vector3, timeout: number | null | undefined): void {
    const { client, room } = this.#session;
    if (!room.actors.get(actor)?.steer) return;
    const settings = timeout === undefined ? {} : { timeout };
    client.notify("actor.steer", { room: room.name, actor, velocity: velocity.toArray(), ...settings });
  }
}
