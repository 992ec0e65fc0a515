import type { Actor, Frame, Rig } from "sinew-client";
import type { Session } from "../session.ts";
import { ClipChooser } from "./clips.ts";
import { element, nameLabel, setText } from "./dom.ts";
import { showToast } from "./messages.ts";
import { MorphSliders } from "./morphs.ts";
import { SkinningChooser } from "./skinning.ts";

const CROSS_FADE_SECONDS = 0.25;

/** What layer 0 plays, or null for nothing. */
function baseClip({ layers }: Actor): string | null {
  const base = layers.find(({ layer }) => layer === 0);
  return base?.blend ? `Blend of ${base.blend.length}` : (base?.clip ?? null);
}

/** An actor in the side panel. It unfolds to the controls that its rig has a use for. */
export class ActorRow {
  readonly element: HTMLDetailsElement;
  readonly #session: Session;
  readonly #playing = element("span", "name quiet");
  readonly #body = element("div", "");
  #actor: Actor;
  /** The hash of the rig that the controls are for, or are being made for. */
  #rigHash: string | undefined;
  #controls: { clips: ClipChooser; skinning: SkinningChooser; morphs: MorphSliders } | undefined;

  constructor(session: Session, actor: Actor) {
    this.#session = session;
    this.#actor = actor;
    this.element = element("details", "", element("summary", "row", nameLabel(actor.actor), this.#playing), this.#body);
    this.element.open = session.room.actors.keys().next().value === actor.actor;
    this.element.addEventListener("toggle", () => this.update(this.#actor));
  }

  update(actor: Actor): void {
    this.#actor = actor;
    setText(this.#playing, baseClip(actor) ?? "Rest pose");
    this.#controls?.clips.mark(baseClip(actor));
    this.#controls?.skinning.mark(actor.skinning);
    this.#controls?.morphs.markHeld(actor.morphs);
    this.showFrame(this.#session.stream.latest);
    // A crowd's rigs are asked for only for the actors that are unfolded.
    if (this.element.open && this.#rigHash !== actor.rig_hash) void this.#fetchRig(actor.rig_hash);
  }

  showFrame(frame: Frame | null): void {
    const weights = this.element.open && frame?.actors.get(this.#actor.actor)?.weights;
    if (weights) this.#controls?.morphs.showWeights(weights);
  }

  async #fetchRig(hash: string): Promise<void> {
    this.#rigHash = hash;
    try {
      const rig = await this.#session.client.call("rig.describe", { rig: hash });
      if (hash === this.#rigHash) this.#addControls(rig);
    } catch (error) {
      if (hash === this.#rigHash) showToast(error);
    }
  }

  #addControls(rig: Rig): void {
    const { client, room } = this.#session;
    const { actor } = this.#actor;
    const clips = new ClipChooser(rig.clips, (clip) => this.#play(clip));
    const skinning = new SkinningChooser((method) =>
      client.notify("actor.set", { room: room.name, actor, skinning: method }),
    );
    const morphs = new MorphSliders(this.#session, actor, rig.morphs);
    this.#controls = { clips, skinning, morphs };

    this.#body.replaceChildren(clips.element);
    if (rig.skins.length > 0) this.#body.append(element("h3", "", "Skinning"), skinning.element);
    if (rig.morphs.length > 0) this.#body.append(element("h3", "", "Morphs"), morphs.element);
    this.update(this.#actor);
  }

  #play(clip: string | null): void {
    const { client, room } = this.#session;
    const params = { room: room.name, actor: this.#actor.actor, fade: CROSS_FADE_SECONDS };
    if (clip !== null) client.notify("actor.play", { ...params, clip });
    else if (baseClip(this.#actor) !== null) client.notify("actor.stop", params);
  }
}
