import type { Actor, Call, Frame, RoomChange } from "sinew-client";
import { hasRole } from "../access/rights.ts";
import { callAll } from "../calls.ts";
import type { Feature, Setting } from "../features.ts";
import { showToast } from "../ui/messages.ts";
import { Carrying } from "./carrying.ts";
import { isModel, modelFor, startOf } from "./parts.ts";

/** In a room that has a model for visitors, gives this one a character of their own. */
export class Visitor implements Feature {
  readonly #setting: Setting;
  readonly #carrying: Carrying;
  #own: string | null = null;
  #model: string | undefined;
  /** The room's epoch when a character was last asked for. One that is refused or removed is not asked for again. */
  #askedAt: number | null = null;

  constructor(setting: Setting) {
    this.#setting = setting;
    this.#carrying = new Carrying(setting);
    setting.session.room.on("change", (change) => this.#concerns(change) && this.#look());
  }

  update(frame: Frame | null): boolean {
    this.#carrying.update(this.#own, frame);
    return false;
  }

  dispose(): void {
    this.#carrying.dispose();
  }

  /** Looking goes through all actors, which must not be done for each of a crowd that arrives. */
  #concerns({ kind, name, value }: RoomChange): boolean {
    if (kind !== "actor") return kind !== "target";
    if (name === this.#own || name === this.#model) return true;
    return value !== null && (value.owner === this.#setting.session.id || isModel(value));
  }

  #look(): void {
    const { session, driver, selection } = this.#setting;
    const { room, id } = session;
    const model = modelFor(room);
    const own = model && [...room.actors.values()].find(({ owner, steer }) => owner === id && steer)?.actor;
    if (own && own !== this.#own) {
      driver.choose(own);
      selection.choose(own);
    }
    this.#own = own ?? null;
    this.#model = model?.actor;
    // Another tab has taken this one's place and character, and this one is about to enter anew.
    if (!room.people.has(id)) this.#askedAt = null;
    // The character of an earlier connection is handed over just after this one is seen to enter.
    const isDue = !own && room.people.has(id) && this.#askedAt !== room.epoch;
    if (model && isDue && hasRole(session, "play")) void this.#ask(model);
  }

  async #ask(model: Actor): Promise<void> {
    const { client, room, id } = this.#setting.session;
    this.#askedAt = room.epoch;
    try {
      const { actors } = await client.call("actor.list", { room: room.name });
      if (actors.some(({ owner }) => owner === id)) return;
      await callAll(this.#setting.session, this.#callsToCopy(model, actors));
    } catch (error) {
      if (!client.closed) showToast(error);
    }
  }

  /** Solvers that follow a target are left out, as the copies would share it. */
  #callsToCopy(model: Actor, present: Actor[]): Call[] {
    const { rig_hash: rig, scale, steer, solvers } = model;
    const { room, id } = this.#setting.session;
    // Clients' numbers start again with the server, and a saved scene may have that name.
    let actor = `visitor ${id}`;
    while (room.actors.has(actor)) actor += "+";
    const of = { room: room.name, actor };
    const position = startOf(model, present);
    const copied = solvers.filter((solver) => !("target" in solver && solver.target) && solver.type !== "full_body");
    return [
      ["actor.add", { ...of, rig, scale, position, owned: true, rig_solvers: false }],
      ["actor.steer", { ...of, ...steer?.settings, route: null, loop: null, speed: null }],
      ...copied.map((solver): Call => ["solver.add", { ...of, ...solver }]),
    ];
  }
}
