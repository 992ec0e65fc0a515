import type { Layer, Schema } from "sinew-client";
import type { PlainCall } from "../ui/copy-call.ts";
import { pruned, type Value, type Values } from "./form/schema.ts";
import type { Subject } from "./subject.ts";

export const FADE_SECONDS = 0.25;
/** With one of these, `actor.play` replaces all that a layer plays. */
const REPLACING = ["clip", "from", "match", "blend"];

/** The calls that change one setting of a layer and keep the others. */
export class LayerCalls {
  readonly #subject: Subject;
  readonly #schema: Schema;
  readonly #layer: number;

  constructor(subject: Subject, schema: Schema, layer: number) {
    this.#subject = subject;
    this.#schema = schema;
    this.#layer = layer;
  }

  values(): Values {
    return (this.#find(this.#subject.actor.layers) ?? {}) as Values;
  }

  callFor(key: string, given: Value): PlainCall {
    const value = given ?? this.#schema.properties?.[key]?.default;
    // Only playing it afresh takes a setting away, such as a mask.
    if (value !== undefined && !REPLACING.includes(key)) {
      return this.#subject.call("actor.play", { layer: this.#layer, [key]: value });
    }
    const { time: _time, phase: _phase, ...settings } = this.values();
    const changed: Values = { ...settings, [key]: value };
    if (key === "from") Object.assign(changed, { clip: undefined, blend: undefined, reference: undefined });
    if (!changed.clip && !changed.blend && !changed.from) changed.clip = this.#subject.rig.clips[0]?.name;
    if (key === "clip" || key === "from") changed.fade = FADE_SECONDS;
    return this.#subject.call("actor.play", pruned(this.#schema, changed));
  }

  /** Clips that are played afresh for a setting's sake go on from where they are, which the mirror does not know. */
  async send(call: PlainCall): Promise<unknown> {
    const { session, actor } = this.#subject;
    const { params } = call;
    if ("fade" in params || !REPLACING.some((key) => key in params)) return this.#subject.send(call);
    const { layers } = await session.client.call("actor.describe", { room: session.room.name, actor: actor.actor });
    const { time, phase } = (this.#find(layers) ?? {}) as Values;
    return this.#subject.send({ ...call, params: { ...params, time, phase: "blend" in params ? phase : undefined } });
  }

  #find(layers: Layer[]): object | undefined {
    return layers.find(({ layer }) => layer === this.#layer);
  }
}
