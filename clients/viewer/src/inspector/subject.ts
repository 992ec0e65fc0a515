import type { Actor, Method, Rig } from "sinew-client";
import type { Selection } from "../selection.ts";
import type { Session } from "../session.ts";
import type { PlainCall } from "../ui/copy-call.ts";
import type { Api } from "./api.ts";
import type { Context } from "./form/widget.ts";

/** `wanted`, or that with the lowest number after it that makes it new. */
export function freeName(wanted: string, isTaken: (name: string) => boolean): string {
  let name = wanted;
  for (let number = 2; isTaken(name); number++) name = `${wanted}_${number}`;
  return name;
}

/** The actor that is being inspected, with its rig. */
export class Subject {
  readonly session: Session;
  readonly api: Api;
  readonly rig: Rig;
  readonly selection: Selection;
  /** Asks for everything to be shown afresh. */
  readonly onChange: () => void;
  readonly context: Context;
  #lastSeen: Actor;

  constructor(parts: Pick<Subject, "session" | "api" | "rig" | "selection" | "onChange" | "actor">) {
    const { session, rig, selection } = parts;
    this.session = session;
    this.api = parts.api;
    this.rig = rig;
    this.selection = selection;
    this.onChange = parts.onChange;
    this.#lastSeen = parts.actor;

    const namesOf = (things: { name: string }[]) => [...new Set(things.map(({ name }) => name))];
    const ofRig: Record<string, string[]> = {
      bone: namesOf(rig.bones),
      clip: namesOf(rig.clips),
      joint: namesOf(rig.joints.filter(({ mimic }) => !mimic)),
      spring: namesOf(rig.springs),
    };
    const { room } = session;
    this.context = {
      names: (kind) => (kind === "target" ? [...room.targets.keys()] : (ofRig[kind] ?? [])),
      offer: () => ({
        bone: selection.bone,
        target: freeName(selection.bone ?? "target", (name) => room.targets.has(name)),
      }),
    };
  }

  /** As it is now, or as it was when it left. */
  get actor(): Actor {
    this.#lastSeen = this.session.room.actors.get(this.#lastSeen.actor) ?? this.#lastSeen;
    return this.#lastSeen;
  }

  /** A call about this actor. */
  call(method: Method, params: object): PlainCall {
    return { method, params: { room: this.session.room.name, actor: this.actor.actor, ...params } };
  }

  /** Its parameters come from the server's own schema, so the server alone checks them. */
  send({ method, params }: PlainCall): Promise<unknown> {
    return this.session.client.call(method, params as never);
  }
}
