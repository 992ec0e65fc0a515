import { type Actor, ErrorCode, type Frame, RpcError } from "sinew-client";
import { Quaternion, Ray, Vector3 } from "three";
import { mayChange } from "../access/rights.ts";
import type { Setting } from "../features.ts";
import { byId, element, isTyping, setText } from "../ui/dom.ts";
import { showToast } from "../ui/messages.ts";
import { type Grip, gripOf } from "./parts.ts";

/** In metres, for a character of scale 1: how near a prop must be, and where one is put down. */
const RANGE = 1.2;
const AHEAD = 0.55;
const TABLE_HEIGHT = 1.2;
const REACH_SECONDS = 0.3;
const CARRY_LAYER = 1;

/** What the button would do now. */
interface Offer {
  own: string;
  prop: Actor;
  grip: Grip;
  frame: Frame;
}

const pause = (seconds: number) => new Promise((done) => setTimeout(done, 1000 * seconds));

/** Picks props up and puts them down: by a button, the E key, or a gamepad's first button. */
export class Carrying {
  readonly #setting: Setting;
  readonly #words = element("span", "name");
  readonly #button = element("button", "", this.#words, element("kbd", "", "E"));
  readonly #listening = new AbortController();
  #offer: Offer | null = null;
  #busy = false;
  /** The character's description when its layer was last corrected. Any change brings a new one. */
  #corrected: Actor | undefined;

  constructor(setting: Setting) {
    this.#setting = setting;
    const { signal } = this.#listening;
    Object.assign(this.#button, { id: "carry", type: "button", hidden: true });
    this.#button.setAttribute("aria-keyshortcuts", "E");
    this.#button.lastElementChild?.setAttribute("aria-hidden", "true");
    // Not "click", which a second finger does not make while the first is on the stick.
    this.#button.addEventListener("pointerup", () => this.#act());
    this.#button.addEventListener("click", ({ detail }) => detail === 0 && this.#act());
    const isKey = (event: KeyboardEvent) =>
      event.code === "KeyE" && !(event.repeat || event.ctrlKey || event.metaKey || event.altKey || isTyping(event));
    window.addEventListener("keydown", (event) => isKey(event) && this.#act(), { signal });
    setting.driver.gamepad.addEventListener("action", () => this.#act(), { signal });
    byId("viewport").after(this.#button);
  }

  update(own: string | null, frame: Frame | null): void {
    this.#offer = own && frame ? this.#findOffer(own, frame) : null;
    if (own) this.#matchPose(own);
    this.#button.hidden = !this.#offer;
    if (this.#offer)
      setText(this.#words, `${this.#offer.prop.attach ? "Put down" : "Pick up"} ${this.#offer.prop.actor}`);
  }

  dispose(): void {
    this.#listening.abort();
    this.#button.remove();
  }

  /** Layers follow the timeline and props do not, so after a seek the two may disagree. */
  #matchPose(own: string): void {
    const { client, room } = this.#setting.session;
    const actor = room.actors.get(own);
    const playing = actor?.layers.find(({ layer }) => layer === CARRY_LAYER)?.clip;
    const held = this.#offer?.prop.attach ? this.#offer.grip.play : undefined;
    const isOfGrip = () => [...room.actors.values()].some((prop) => gripOf(prop)?.play?.clip === playing);
    if (!actor || actor === this.#corrected || (held ? playing : !(playing && isOfGrip()))) return;
    this.#corrected = actor;
    const layer = { room: room.name, actor: own, layer: CARRY_LAYER, fade: REACH_SECONDS };
    if (held) client.notify("actor.play", { clip: held.clip, mask: held.mask, ...layer });
    else client.notify("actor.stop", layer);
  }

  #findOffer(own: string, frame: Frame): Offer | null {
    const place = frame.actors.get(own)?.placement;
    if (!place) return null;
    let best: Offer | null = null;
    let nearest = RANGE * place.scale;
    for (const prop of this.#setting.session.room.actors.values()) {
      const grip = gripOf(prop);
      if (grip && prop.attach?.frame.actor === own) return { own, prop, grip, frame };
      const distance = Math.hypot(prop.position[0] - place.position[0], prop.position[2] - place.position[2]);
      if (!grip || prop.attach || distance >= nearest || !mayChange(this.#setting.session, prop.actor)) continue;
      best = { own, prop, grip, frame };
      nearest = distance;
    }
    return best;
  }

  async #act(): Promise<void> {
    const offer = this.#offer;
    if (!offer || this.#busy) return;
    this.#busy = true;
    try {
      await (offer.prop.attach ? this.#putDown(offer) : this.#pickUp(offer));
    } catch (error) {
      const late = error instanceof RpcError && error.code === ErrorCode.forbidden;
      if (!this.#setting.session.client.closed) showToast(late ? `someone else has taken ${offer.prop.actor}` : error);
    }
    this.#busy = false;
  }

  /** Sends the hand toward `position`, does `there`, and takes the hand back. */
  async #reach({ own, grip }: Offer, position: [number, number, number], there: () => Promise<void>): Promise<void> {
    const { client, room } = this.#setting.session;
    const of = { room: room.name, actor: own, solver: "reach" };
    const target = { room: room.name, target: `${own} reaches` };
    await client.batch([
      [
        "solver.add",
        { ...of, type: "two_bone", tip: grip.bone, target: target.target, fade: REACH_SECONDS, temporary: true },
      ],
      ["target.set", { ...target, position }],
    ]);
    try {
      await pause(REACH_SECONDS);
      await there();
    } finally {
      await client.batch([["solver.set", { ...of, weight: 0, fade: REACH_SECONDS }]]);
      await pause(REACH_SECONDS);
      await client.batch([
        ["solver.remove", of],
        ["target.remove", target],
      ]);
    }
  }

  #pickUp(offer: Offer): Promise<void> {
    const { client, room } = this.#setting.session;
    const { own, prop } = offer;
    const { bone, position, rotation } = offer.grip;
    return this.#reach(offer, prop.position, async () => {
      const home = { position: prop.position, rotation: prop.rotation };
      const frame = { actor: own, bone };
      await client.call("actor.attach", { room: room.name, actor: prop.actor, frame, position, rotation, home });
    });
  }

  /** On whatever is ahead, up to the height of a table. */
  #spotAhead({ own, grip, frame }: Offer): Vector3 {
    const { position = [], rotation = [], scale = 1 } = frame.actors.get(own)?.placement ?? {};
    const feet = new Vector3().fromArray(position);
    const spot = new Vector3(0, 0, AHEAD * scale).applyQuaternion(new Quaternion().fromArray(rotation)).add(feet);
    const down = new Ray(spot.clone().setY(feet.y + TABLE_HEIGHT * scale), new Vector3(0, -1, 0));
    return spot.setY((this.#setting.stage.scenery.intersect(down)?.point.y ?? feet.y) + (grip.stands ?? 0));
  }

  #putDown(offer: Offer): Promise<void> {
    const { client, room } = this.#setting.session;
    const prop = { room: room.name, actor: offer.prop.actor };
    const position = this.#spotAhead(offer).toArray();
    const rotation = offer.prop.attach?.home?.rotation ?? [0, 0, 0, 1];
    return this.#reach(offer, position, async () => {
      await client.batch([
        ["actor.detach", prop],
        ["actor.set", { ...prop, position, rotation, teleport: true }],
      ]);
    });
  }
}
