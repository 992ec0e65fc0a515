// What a scene says of visitors and props, in its actors' `data`. Anyone may have written that, so the server checks it.

import type { Actor, Params, RoomMirror } from "sinew-client";
import { asObject, dataOf } from "../actor-data.ts";

export function isModel(actor: Actor): boolean {
  return actor.owner === null && asObject(dataOf(actor, "visitors")) !== null;
}

/** The actor that each visitor gets a copy of. */
export function modelFor(room: RoomMirror): Actor | undefined {
  return [...room.actors.values()].find(isModel);
}

/** In metres: between the places at which visitors start, and the least room that one needs. */
const SPACING = 0.9;
const CLEARANCE = 0.6;

/** The first free place on a sunflower's spiral about the scene's `visitors.around`. */
export function startOf(model: Actor, present: Actor[]): [number, number, number] {
  const around = asObject(dataOf(model, "visitors"))?.around;
  const [x = 0, y = 0, z = 0] = Array.isArray(around) ? around.map(Number) : [];
  for (let seed = 0; ; seed++) {
    const [distance, angle] = [SPACING * Math.sqrt(seed), 2.4 * seed];
    const [east, south] = [x + distance * Math.cos(angle), z + distance * Math.sin(angle)];
    const isNear = ({ position }: Actor) => Math.hypot(position[0] - east, position[2] - south) < CLEARANCE;
    if (seed > 3 * present.length || !present.some(isNear)) return [east, y, south];
  }
}

/** How a prop is held. */
export interface Grip extends Pick<Params<"actor.attach">, "position" | "rotation"> {
  bone: string;
  /** What the carrier plays meanwhile. */
  play?: { clip: string; mask?: string };
  /** How far its origin is above what it stands on, in metres. */
  stands?: number;
}

export function gripOf(actor: Actor): Grip | null {
  const grip = asObject(dataOf(actor, "grip"));
  return typeof grip?.bone === "string" ? (grip as unknown as Grip) : null;
}
