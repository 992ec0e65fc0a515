import type { Morph } from "sinew-client";
import type { Session } from "../session.ts";
import { offerCall } from "./copy-call.ts";
import { element, nameLabel, setText } from "./dom.ts";
import { Slider } from "./slider.ts";

const WEIGHT_STEP = 0.01;
/** These are a VRM's angles, and go either way. */
const LOOKS = ["lookYaw", "lookPitch"];

interface MorphRow {
  name: string;
  /** Among the rig's morphs. */
  index: number;
  slider: Slider;
  weight: HTMLElement;
  release: HTMLButtonElement;
}

/** A slider for each of an actor's morphs. It moves with the clips until it is moved by hand, which holds the weight. */
export class MorphSliders {
  readonly element = element("div", "morphs");
  readonly #rows: MorphRow[] = [];

  constructor({ client, room }: Session, actor: string, morphs: Morph[]) {
    const whose = { room: room.name, actor };
    for (const [index, { name, leader }] of morphs.entries()) {
      // A morph with a leader follows that one's slider.
      if (leader !== null) continue;
      const slider = new Slider(name, WEIGHT_STEP, (weight) =>
        client.call("morph.set", { ...whose, morphs: { [name]: weight } }),
      );
      const weight = element("span", "quiet weight");
      const release = element("button", "remove", "×");
      release.title = `Let go of ${name}`;
      release.setAttribute("aria-label", release.title);
      release.addEventListener("click", () => client.notify("morph.clear", { ...whose, morph: name }));
      offerCall(release, () => ({ method: "morph.clear", params: { ...whose, morph: name } }));
      offerCall(slider.element, () => ({
        method: "morph.set",
        params: { ...whose, morphs: { [name]: slider.element.valueAsNumber } },
      }));
      this.#rows.push({ name, index, slider, weight, release });
      this.element.append(element("div", "row morph", nameLabel(name), slider.element, weight, release));
    }
  }

  /** `held` is what the actor holds, by name. */
  markHeld(held: Record<string, number>): void {
    for (const { name, release } of this.#rows) release.disabled = !Object.hasOwn(held, name);
  }

  showWeights(weights: Float32Array): void {
    for (const { name, index, slider, weight } of this.#rows) {
      const value = weights[index] ?? 0;
      if (LOOKS.includes(name)) slider.show(value, -1.57, 1.57);
      else slider.show(value, 0, 1);
      setText(weight, value.toFixed(2));
    }
  }
}
