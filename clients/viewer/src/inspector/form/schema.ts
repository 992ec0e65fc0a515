import type { Json, Schema } from "sinew-client";

/** `undefined` is a value that is not given. */
export type Value = Json | undefined;
export type Values = Record<string, Value>;

export function asValues(value: Value): Values {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? value : {};
}

export function asList(value: Value): Json[] {
  return Array.isArray(value) ? value : [];
}

export function same(a: Value, b: Value): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

export function inWords(key: string): string {
  return key.replaceAll("_", " ");
}

/** A description without the marks round its code. */
export function helpOf({ description = "" }: Schema): string {
  return description.replaceAll("`", "");
}

/** Whether a member counts, given the others. Its `x-needs` is a list of `key`, `!key` and `key=this|that`. */
export function applies(member: Schema, values: Values): boolean {
  return (member["x-needs"]?.split(" ") ?? []).every((need) => {
    if (need.startsWith("!")) return !values[need.slice(1)];
    const [key = "", choices] = need.split("=");
    return choices ? choices.split("|").includes(String(values[key])) : Boolean(values[key]);
  });
}

/** Without the members that are not given or do not count, which the server would refuse. */
export function pruned({ properties = {} }: Schema, values: Values): Record<string, Json> {
  const counts = ([key, value]: [string, Value]) => value !== undefined && applies(properties[key] ?? {}, values);
  return Object.fromEntries(Object.entries(values).filter(counts)) as Record<string, Json>;
}

/** What to offer for a bone and a target that are required. */
export interface Offer {
  bone: string | null;
  target: string;
}

/** A first value with what is required filled in, as far as it can be guessed. */
export function seed(schema: Schema, offer: Offer): Value {
  if (schema.default !== undefined) return schema.default;
  const kind = schema["x-kind"];
  if (kind === "bone") return offer.bone ?? undefined;
  if (kind === "target") return offer.target;
  if (kind === "quaternion") return [0, 0, 0, 1];
  if (schema.enum) return schema.enum[0];
  if (schema.type === "boolean") return false;
  if (kind === "point" || schema.type === "number" || schema.type === "integer") {
    return Math.min(Math.max(0, schema.minimum ?? 0), schema.maximum ?? 0);
  }
  if (schema.type === "array") {
    return Array.from({ length: schema.minItems ?? 0 }, () => seed(schema.items ?? {}, offer) ?? null);
  }
  return schema.type === "object" ? seedMembers(schema, offer) : undefined;
}

/** Of several bones only the last gets the offer, as a chain is given from its root to its tip. */
function seedMembers(schema: Schema, offer: Offer): Json {
  const { properties = {}, required = [] } = schema;
  const taker = required.filter((key) => properties[key]?.["x-kind"] === "bone").at(-1);
  const offerFor = (key: string) => (taker === undefined || key === taker ? offer : { ...offer, bone: null });
  return pruned(schema, Object.fromEntries(required.map((key) => [key, seed(properties[key] ?? {}, offerFor(key))])));
}
