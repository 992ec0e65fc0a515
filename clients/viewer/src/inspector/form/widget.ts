import type { Schema } from "sinew-client";
import type { Span } from "./scale.ts";
import type { Offer, Value } from "./schema.ts";
import type { Slot } from "./slot.ts";

/** What controls need to know of the actor and the room. */
export interface Context {
  /** What there is of a kind: "bone", "clip", "target", "rig", "joint" or "spring". */
  names(kind: string): readonly string[];
  offer(): Offer;
  /** The useful range along each axis of a point, if it is known. */
  spans?(label: string): Span[] | undefined;
  /** Nothing is sent yet, so a value may be incomplete. */
  drafting?: boolean;
}

/** The field that a widget stands in. */
export interface Host {
  label: string;
  schema: Schema;
  slot: Slot;
  context: Context;
  required: boolean;
  /** The user wants this value. */
  propose(value: Value): void;
  /** While a widget is held, it is shown nothing. */
  hold(held: boolean): void;
  /** Says what is wrong with what the user gave, and goes back to the true value. */
  refuse(problem: unknown): void;
}

/** The inputs for one kind of value. */
export interface Widget {
  /** Beside the label. */
  inline?: HTMLElement;
  below?: HTMLElement;
  show(value: Value): void;
}
