import type { Json } from "sinew-client";

export function asObject(value: Json | undefined): Record<string, Json> | null {
  return value && typeof value === "object" && !Array.isArray(value) ? value : null;
}

/** A member of an actor's `data`, which may be any JSON. */
export function dataOf(actor: { data: Json } | undefined, key: string): Json | undefined {
  return asObject(actor?.data)?.[key];
}
