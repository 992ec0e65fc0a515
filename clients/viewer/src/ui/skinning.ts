import type { Skinning } from "sinew-client";
import type { Session } from "../session.ts";
import { offerCall } from "./copy-call.ts";
import { element } from "./dom.ts";

const LABELS: Record<Skinning, string> = { rigid: "Rigid", linear: "Linear", dual_quaternion: "Dual quaternion" };

/** A button for each skinning method. */
export class SkinningChooser {
  readonly element = element("div", "segments");
  readonly #buttons = new Map<Skinning, HTMLElement>();

  constructor({ client, room }: Session, actor: string) {
    this.element.setAttribute("role", "group");
    this.element.setAttribute("aria-label", "Skinning");
    for (const [method, label] of Object.entries(LABELS) as [Skinning, string][]) {
      const button = element("button", "", label);
      const params = { room: room.name, actor, skinning: method };
      button.addEventListener("click", () => client.notify("actor.set", params));
      offerCall(button, () => ({ method: "actor.set", params }));
      this.#buttons.set(method, button);
      this.element.append(button);
    }
  }

  /** Marks the actor's method, whoever chose it. */
  mark(current: Skinning): void {
    for (const [method, button] of this.#buttons) button.setAttribute("aria-pressed", String(method === current));
  }
}
