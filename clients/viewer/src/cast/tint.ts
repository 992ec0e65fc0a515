import type { Actor } from "sinew-client";
import { Color, type Material, ShaderMaterial } from "three";
import { dataOf } from "../actor-data.ts";

const tints = new WeakMap<Actor, Color | null>();

/** FNV-1a, stirred once more, as names differ mostly in their last character. */
function hashOf(name: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < name.length; index++) hash = Math.imul(hash ^ name.charCodeAt(index), 0x01000193);
  return Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) >>> 16;
}

function readTint(actor: Actor): Color | null {
  const tint = dataOf(actor, "tint");
  const chosen = Array.isArray(tint) ? tint[hashOf(actor.actor) % tint.length] : tint;
  return typeof chosen === "string" && /^#[0-9a-f]{6}$/i.test(chosen) ? new Color(chosen) : null;
}

/** The `tint` in an actor's `data`. Of a list of them, its name picks one. */
export function tintOf(actor: Actor | undefined): Color | null {
  if (!actor) return null;
  if (!tints.has(actor)) tints.set(actor, readTint(actor));
  return tints.get(actor) ?? null;
}

/** MToon has colours of its own for shade and rim, and ignores those of instances. */
export function takesTint(material: Material): material is Material & { color: Color } {
  return "color" in material && !(material instanceof ShaderMaterial);
}
