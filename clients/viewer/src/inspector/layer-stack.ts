import type { Layer, Schema } from "sinew-client";
import { offerCall, type PlainCall } from "../ui/copy-call.ts";
import { arrange, element } from "../ui/dom.ts";
import { DraftPlace } from "./form/draft.ts";
import { Form } from "./form/field.ts";
import type { Span } from "./form/scale.ts";
import { asList, asValues, type Value, type Values } from "./form/schema.ts";
import { remoteMembers } from "./form/slot.ts";
import type { Context } from "./form/widget.ts";
import { FADE_SECONDS, LayerCalls } from "./layer-calls.ts";
import { Lenders } from "./lenders.ts";
import { Card, plainButton, toolButton } from "./parts.ts";
import type { Subject } from "./subject.ts";

/** These say where and how a play starts, and are no settings of a layer that is playing. */
const STARTING = ["layer", "time", "phase", "fade"];
/** These are shown first. */
const MAIN = ["from", "clip", "at", "weight", "speed", "loop", "mask", "additive"];

/** The range of a blend space's clips along each of its axes. */
function spansOf(blend: Value): Span[] | undefined {
  const places = asList(blend).map((item) => [asValues(item).at].flat() as number[]);
  return places[0]?.map((_, axis) => {
    const along = places.map((place) => place[axis] ?? 0);
    const [low, high] = [Math.min(...along), Math.max(...along)];
    return [low, high > low ? high : low + 1];
  });
}

function noteOn({ layer, weight, mask, additive }: Layer): string {
  const share = weight < 1 && `${Math.round(100 * weight)}%`;
  return [`layer ${layer}`, share, additive && "additive", mask].filter(Boolean).join(" · ");
}

/** What an actor plays, from the lowest layer up, and a way to add a layer. */
export class LayerStack {
  readonly element: HTMLElement;
  readonly #subject: Subject;
  readonly #schema: Schema;
  readonly #lenders: Lenders;
  readonly #list = element("div", "stack");
  readonly #adder = new DraftPlace(plainButton("Add a layer", () => this.#draft()));
  #cards = new Map<number, Card>();

  constructor(subject: Subject) {
    this.#subject = subject;
    const { room: _room, actor: _actor, ...properties } = subject.api.paramsOf("actor.play");
    this.#schema = { type: "object", properties };
    this.#lenders = new Lenders(subject.session.client, subject.onChange);
    this.element = element("div", "", this.#list, this.#adder.element);
    for (const type of ["pointerenter", "focusin"])
      this.element.addEventListener(type, () => void this.#lenders.update());
    void this.#lenders.update();
  }

  refresh(): void {
    const { layers } = this.#subject.actor;
    this.#cards = new Map(layers.map(({ layer }) => [layer, this.#cards.get(layer) ?? this.#makeCard(layer)]));
    arrange(
      this.#list,
      Array.from(this.#cards.values(), (card) => card.element),
    );
    for (const layer of layers) {
      this.#cards.get(layer.layer)?.show(layer.blend ? `Blend of ${layer.blend.length}` : layer.clip, noteOn(layer));
    }
    this.#adder.refresh();
  }

  /** Clips are those of the rig that the layer plays `from`. */
  #contextFor(values: () => Values): Context {
    const { context } = this.#subject;
    const names = (kind: string) => {
      const { from } = values();
      if (kind === "rig") return this.#lenders.names;
      return kind === "clip" && typeof from === "string" ? this.#lenders.clipsOf(from) : context.names(kind);
    };
    return { ...context, names, spans: (label) => (label === "at" ? spansOf(values().blend) : undefined) };
  }

  #makeCard(layer: number): Card {
    const subject = this.#subject;
    const card = new Card(`Layer ${layer}`, (body) => this.#makeForm(layer, body));
    const tool = (symbol: string, label: string, call: PlainCall) => {
      const button = toolButton(symbol, label, () => void card.complaint.about(subject.send(call)));
      offerCall(button, () => call);
      return button;
    };
    card.head.append(
      tool("⇤", `Restart layer ${layer}`, subject.call("actor.play", { layer, time: 0 })),
      tool("×", `Stop layer ${layer}`, subject.call("actor.stop", { layer, fade: FADE_SECONDS })),
    );
    return card;
  }

  #makeForm(layer: number, body: HTMLElement): Form {
    const calls = new LayerCalls(this.#subject, this.#schema, layer);
    const members = remoteMembers(
      () => calls.values(),
      (key, value) => calls.callFor(key, value),
      (call) => calls.send(call),
    );
    const keys = new Set([...MAIN, ...Object.keys(this.#schema.properties ?? {})]);
    const settings = [...keys].filter((key) => !STARTING.includes(key));
    const form = new Form(
      { ...this.#schema, required: ["clip", "at"] },
      members,
      this.#contextFor(members.values),
      settings,
    );
    body.append(form.element);
    return form;
  }

  #draft(): void {
    const subject = this.#subject;
    const callFor = (value: Value) => subject.call("actor.play", asValues(value));
    this.#adder.open({
      title: "New layer",
      schema: this.#schema,
      first: { layer: Math.max(-1, ...this.#cards.keys()) + 1, fade: FADE_SECONDS },
      contextFor: (value) => this.#contextFor(() => asValues(value())),
      main: ["layer", "from", "clip", "mask", "additive"],
      callFor,
      submit: async (value) => {
        const { clip, from, blend } = asValues(value);
        if (!clip && !from && !blend) throw new Error("choose a clip, or make a blend under More settings");
        await subject.send(callFor(value));
      },
    });
  }
}
