import type { Cast } from "../cast/cast.ts";
import { byId, setText } from "./dom.ts";

const TOUCH = matchMedia("(pointer: coarse)");

/** What there is to drag, or "" on an empty stage. */
export function gripOn(cast: Cast): string {
  if (cast.size === 0) return "";
  if (cast.crowded) return `${TOUCH.matches ? "Tap" : "Click"} someone to choose them`;
  return cast.hasRole("leftHand") ? "Drag a hand, a foot or any bone" : "Drag a target or any bone";
}

/** Says under the stage what can be done on it. `grip` is null if nothing may be dragged. */
export function showHint(steerable: boolean, grip: string | null): void {
  const steering = TOUCH.matches
    ? ["Tap the ground to walk, twice to run", "drag a hand"]
    : ["Click the ground or hold WASD to walk · Shift runs", "drag a hand"];
  const posing = grip === null ? ["Drag the stage to look around"] : [grip, "drag the stage to look around"];
  const [first = "", second] = steerable ? steering : posing;
  setText(byId("hint"), first);
  setText(byId("more-hint"), first && second ? ` · ${second}` : "");
  byId("more-hint").classList.toggle("wide", !steerable);
}
