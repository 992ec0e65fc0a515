import type { Actor, Frame, Rig } from "sinew-client";
import { mayChange } from "../access/rights.ts";
import type { Session } from "../session.ts";
import type { Driver } from "../steering/driver.ts";
import { modelFor } from "../visitors/parts.ts";
import { ClipChooser } from "./clips.ts";
import { element, nameLabel, setText } from "./dom.ts";
import { showToast } from "./messages.ts";
import { MorphSliders } from "./morphs.ts";
import { removeButton } from "./remove-upload.ts";
import { MOST_ROWS } from "./short-list.ts";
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
  readonly #driver: Driver;
  readonly #steer = element("button", "steer", "Steer");
  readonly #playing = element("span", "name quiet");
  readonly #body = element("div", "");
  #actor: Actor;
  /** The hash of the rig that the controls are for, or are being made for. */
  #rigHash: string | undefined;
  #controls: { clips: ClipChooser; skinning: SkinningChooser; morphs: MorphSliders } | undefined;

  /** Whether it was this page that gave the actor steering. */
  #gaveSteering = false;

  constructor(session: Session, driver: Driver, actor: Actor) {
    this.#session = session;
    this.#driver = driver;
    this.#steer.addEventListener("click", () => this.#toggleSteering());
    this.#actor = actor;
    this.element = element(
      "details",
      "",
      element("summary", "row", nameLabel(actor.actor), this.#playing, ...removeButton(session, actor)),
      this.#body,
    );
    const { actors } = session.room;
    const isFirst = actors.size <= MOST_ROWS && actors.keys().next().value === actor.actor;
    this.element.open =
      actor.owner === session.id || (isFirst && !modelFor(session.room) && mayChange(session, actor.actor));
    this.element.addEventListener("toggle", () => this.update(this.#actor));
  }

  update(actor: Actor): void {
    this.#actor = actor;
    const noClip = actor.steer ? "Steered" : "Rest pose";
    setText(this.#playing, baseClip(actor) ?? noClip);
    this.#controls?.clips.mark(baseClip(actor), noClip);
    this.#controls?.skinning.mark(actor.skinning);
    this.#controls?.morphs.markHeld(actor.morphs);
    this.showFrame(this.#session.stream.shown);
    // A crowd's rigs are asked for only for the actors that are unfolded.
    if (this.element.open && this.#rigHash !== actor.rig_hash) void this.#fetchRig(actor.rig_hash);
  }

  showFrame(frame: Frame | null): void {
    if (this.element.open) this.#markSteering();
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
    const { actor } = this.#actor;
    if (!mayChange(this.#session, actor)) {
      this.#body.replaceChildren(element("p", "empty", "Your role cannot change this actor."));
      return;
    }
    const clips = new ClipChooser(
      rig.clips,
      (clip) => this.#playCall(clip),
      (clip) => this.#play(clip),
    );
    const skinning = new SkinningChooser(this.#session, actor);
    const morphs = new MorphSliders(this.#session, actor, rig.morphs);
    this.#controls = { clips, skinning, morphs };

    this.#body.replaceChildren(clips.element);
    if (rig.clips.length > 0 || this.#actor.steer) this.#body.append(this.#steer);
    if (rig.skins.length > 0) this.#body.append(element("h3", "", "Skinning"), skinning.element);
    if (rig.morphs.length > 0) this.#body.append(element("h3", "", "Morphs"), morphs.element);
    this.update(this.#actor);
  }

  #isSteered(): boolean {
    return this.#actor.steer !== null && this.#driver.star === this.#actor.actor;
  }

  #markSteering(): void {
    const { attach, steer } = this.#actor;
    const noChoice = steer !== null && !this.#gaveSteering && this.#session.room.actors.size === 1;
    this.#steer.hidden = attach !== null || noChoice;
    this.#steer.setAttribute("aria-pressed", String(this.#isSteered()));
  }

  /** Steering that came with the scene is never taken away, as its route would be lost to all. */
  #toggleSteering(): void {
    const { client, room } = this.#session;
    const { actor, steer } = this.#actor;
    const release = this.#isSteered();
    this.#driver.choose(release ? null : actor);
    if (release ? !this.#gaveSteering : steer) return;
    this.#gaveSteering = !release;
    client.notify("actor.steer", { room: room.name, actor, release });
  }

  #playCall(clip: string | null) {
    const params = { room: this.#session.room.name, actor: this.#actor.actor, fade: CROSS_FADE_SECONDS };
    if (clip === null) return { method: "actor.stop", params } as const;
    return { method: "actor.play", params: { ...params, clip } } as const;
  }

  #play(clip: string | null): void {
    const { method, params } = this.#playCall(clip);
    if (clip !== null || baseClip(this.#actor) !== null) this.#session.client.notify(method, params);
  }
}
