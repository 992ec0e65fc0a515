import type { Frame, Marks } from "sinew-client";
import type { Figure } from "../cast/figure.ts";
import type { Setting } from "../features.ts";
import { sentence } from "../ui/messages.ts";

/** Limits and colliders ride on bones, so they are asked for only when the actor changes, and after this long. */
const REFRESH_SECONDS = 1;
/** Between two such questions, as an actor that is dragged changes all the time. */
const REST_MS = 200;
/** Feet are asked for with every frame, so several questions are under way. */
const MOST_PENDING = 8;
const ANSWERS_KEPT = 32;

interface Entry {
  answers: Marks[];
  pending: number;
  /** The frame that was on show at the last question, or null if the actor has changed since. */
  asked: Pick<Frame, "tick" | "time"> | null;
  failure: string;
}

/** Keeps one list of `actor.marks` current, for the figures that it is asked about. */
export class MarkSource<List extends "limits" | "colliders" | "feet"> {
  readonly #setting: Setting;
  readonly #list: List;
  readonly #entries = new WeakMap<Figure, Entry>();
  readonly dispose: () => void;

  constructor(setting: Setting, list: List) {
    this.#setting = setting;
    this.#list = list;
    const { figures } = setting.cast;
    this.dispose = setting.session.room.on("change", ({ kind, name }) => {
      const changed = kind === "room" ? [...figures.values()] : kind === "actor" ? [figures.get(name)] : [];
      for (const figure of changed) {
        const entry = figure && this.#entries.get(figure);
        if (entry) entry.asked = null;
      }
    });
  }

  /** Those whose tick is nearest to the frame's, which is shown a little late. */
  of(figure: Figure, frame: Frame): Marks[List] {
    const entry = this.#entries.get(figure) ?? { answers: [], pending: 0, asked: null, failure: "" };
    this.#entries.set(figure, entry);
    if (this.#isDue(entry, frame)) void this.#ask(figure.name, entry, frame);
    const gap = ({ tick }: Marks) => Math.abs(tick - frame.tick);
    let nearest = entry.answers[0];
    for (const answer of entry.answers) if (nearest && gap(answer) <= gap(nearest)) nearest = answer;
    return nearest?.[this.#list] ?? [];
  }

  /** What went wrong, or `whenNone` once the server has said that none of the figures has any. */
  note(figures: Figure[], whenNone: string): string {
    let none = true;
    for (const figure of figures) {
      const entry = this.#entries.get(figure);
      const latest = entry?.answers.at(-1);
      if (entry?.failure) return entry.failure;
      if (latest?.truncated) return "There are too many to show them all.";
      none &&= latest?.[this.#list].length === 0;
    }
    return none ? whenNone : "";
  }

  get #everyFrame(): boolean {
    return this.#list === "feet";
  }

  #isDue({ pending, asked }: Entry, { tick, time }: Frame): boolean {
    const { room } = this.#setting.session;
    if (room.closed || pending >= (this.#everyFrame ? MOST_PENDING : 1)) return false;
    if (!asked || (this.#everyFrame && time !== asked.time)) return true;
    return room.clock === "manual" ? tick !== asked.tick : tick - asked.tick > REFRESH_SECONDS * room.rate;
  }

  async #ask(actor: string, entry: Entry, { tick, time }: Frame): Promise<void> {
    const { session, onChange } = this.#setting;
    entry.asked = { tick, time };
    entry.pending++;
    try {
      const answer = await session.client.call("actor.marks", { room: session.room.name, actor, only: this.#list });
      entry.answers = this.#everyFrame ? [...entry.answers.slice(1 - ANSWERS_KEPT), answer] : [answer];
      entry.failure = "";
    } catch (error) {
      entry.failure = sentence(error);
    }
    if (!this.#everyFrame) {
      onChange();
      await new Promise((resolve) => setTimeout(resolve, REST_MS));
    }
    entry.pending--;
    onChange();
  }
}
