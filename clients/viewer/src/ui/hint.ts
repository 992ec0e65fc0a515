import { byId, setText } from "./dom.ts";

const TOUCH = matchMedia("(pointer: coarse)");

/** Says under the stage what can be done on it. */
export function showHint(steerable: boolean, grip = "Drag a hand, a foot or any bone"): void {
  const steering = TOUCH.matches
    ? ["Tap the ground to walk, twice to run", "drag a hand"]
    : ["Click the ground or hold WASD to walk · Shift runs", "drag a hand"];
  const posing = [grip, "drag the stage to look around"];
  const [first = "", second] = steerable ? steering : posing;
  setText(byId("hint"), first);
  setText(byId("more-hint"), ` · ${second}`);
  byId("more-hint").classList.toggle("wide", !steerable);
}
