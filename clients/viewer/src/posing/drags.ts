import type { TargetFrame } from "sinew-client";
import { Quaternion, Vector3 } from "three";
import type { Cast } from "../cast/cast.ts";
import { blameHolder, holderOf, refusal } from "../people/holders.ts";
import type { Session } from "../session.ts";

const CLAIM_SECONDS = 6;
/** A target that is held still sends nothing, so its claim must be renewed. */
const RENEWAL_MS = 2000;

interface Drag {
  /** In the room. */
  position: Vector3;
  phase: "claiming" | "held" | "releasing";
  unsent: boolean;
  dropped: boolean;
  renewal?: number;
  made?: NewTarget | undefined;
}

/** A target that is made for the drag. */
export interface NewTarget {
  created: Promise<void>;
  /** What it rides on, which the room's mirror may not know yet. */
  frame?: TargetFrame;
  onRelease?(): void;
}

/** Where a target's frame is, without its scale. Gives null while its actor is not drawn. */
export function frameInRoom({ stream }: Session, cast: Cast, { actor, bone }: TargetFrame) {
  const [origin, rotation] = [new Vector3(), new Quaternion()];
  const placement = stream.shown?.actors.get(actor)?.placement;
  const figure = cast.figureOf(actor);
  if (!placement || !figure) return null;
  if (bone === null || bone === undefined) {
    origin.fromArray(placement.position);
    rotation.fromArray(placement.rotation);
    if (figure.facesBack) rotation.multiply(new Quaternion(0, 1, 0, 0));
  } else {
    figure.bone(bone)?.matrixWorld.decompose(origin, rotation, new Vector3());
  }
  return { origin, rotation: rotation.normalize() };
}

/** The targets that this page holds. A move is kept until `flush`, so a fast mouse sends no more than a slow one. */
export class Drags {
  readonly #drags = new Map<string, Drag>();
  readonly #session: Session;
  readonly #cast: Cast;
  readonly #onChange: () => void;
  readonly #onError: (error: unknown) => void;

  /** `onChange` must lead to a `flush` in the next animation frame. */
  constructor(session: Session, cast: Cast, onChange: () => void, onError: (error: unknown) => void) {
    this.#session = session;
    this.#cast = cast;
    this.#onChange = onChange;
    this.#onError = onError;
    session.room.on("change", ({ kind, name, value }) => {
      if (kind === "target" && !value) this.#forget(name);
    });
    session.room.on("close", () => {
      for (const target of this.#drags.keys()) this.#forget(target);
    });
  }

  /** Where this page has put a target that it holds, which is ahead of the stream. */
  positionOf(target: string): Vector3 | undefined {
    return this.#drags.get(target)?.position;
  }

  /** Claims the target, once it exists if it is being `made`. Moves made until then are not lost. */
  async grab(target: string, position: Vector3, made?: NewTarget): Promise<void> {
    const unfinished = this.#drags.get(target);
    if (unfinished && unfinished.phase !== "releasing") {
      unfinished.dropped = false;
      return;
    }
    const drag: Drag = { position: position.clone(), phase: "claiming", unsent: false, dropped: false, made };
    try {
      if (holderOf(this.#session, target) === "other") throw refusal(this.#session, target);
      this.#drags.set(target, drag);
      await made?.created;
    } catch (error) {
      this.#fail(target, error);
      return;
    }
    await this.#claim(target, drag);
  }

  move(target: string, position: Vector3): void {
    this.#change(target, { position, unsent: true });
  }

  drop(target: string): void {
    this.#change(target, { dropped: true });
  }

  flush(): void {
    for (const [target, drag] of this.#drags) {
      if (drag.phase !== "held") continue;
      if (drag.unsent) this.#send(target, drag);
      drag.unsent = false;
      if (drag.dropped) void this.#release(target, drag);
    }
  }

  /** The handle stays where it was dropped until the picture has caught up, or earlier frames would pull it back. */
  async #release(target: string, drag: Drag): Promise<void> {
    const { client, room, stream } = this.#session;
    clearTimeout(drag.renewal);
    drag.phase = "releasing";
    client.sender.flush();
    // A release fails only if the claim is gone already.
    await client.call("target.release", { room: room.name, target }).catch(() => {});
    await stream.caughtUp();
    if (this.#drags.get(target) === drag) this.#forget(target);
    drag.made?.onRelease?.();
  }

  async #claim(target: string, drag: Drag): Promise<void> {
    const { client, room } = this.#session;
    try {
      await client.call("target.claim", { room: room.name, target, ttl: CLAIM_SECONDS });
    } catch (error) {
      if (this.#drags.get(target) === drag) this.#fail(target, blameHolder(this.#session, target, error));
      return;
    }
    if (this.#drags.get(target) !== drag || drag.phase === "releasing") return;
    this.#change(target, { phase: "held", renewal: setTimeout(() => this.#claim(target, drag), RENEWAL_MS) });
  }

  /** An attached target stays attached. */
  #send(target: string, { position: world, made }: Drag): void {
    const { client, room } = this.#session;
    const frame = made?.frame ?? room.targets.get(target)?.frame;
    const position = frame ? this.#relativeTo(frame, world) : world;
    if (position) client.sender.send("target.set", { room: room.name, target, position: position.toArray(), frame });
  }

  #relativeTo(frame: TargetFrame, world: Vector3): Vector3 | null {
    const anchor = frameInRoom(this.#session, this.#cast, frame);
    return anchor && world.clone().sub(anchor.origin).applyQuaternion(anchor.rotation.invert());
  }

  #change(target: string, change: Partial<Drag>): void {
    const drag = this.#drags.get(target);
    if (drag) Object.assign(drag, change);
    this.#onChange();
  }

  #fail(target: string, error: unknown): void {
    this.#forget(target);
    this.#onError(error);
  }

  #forget(target: string): void {
    clearTimeout(this.#drags.get(target)?.renewal);
    if (this.#drags.delete(target)) this.#onChange();
  }
}
