import { MathUtils } from "three";
import type { Session } from "../session.ts";
import { element, setText } from "../ui/dom.ts";
import { sentence } from "../ui/messages.ts";
import { Plot } from "./plot.ts";
import { SAMPLE_SECONDS, Sampler } from "./sampler.ts";
import { BYTES_A_SECOND, DEGREES, METRES, SECONDS } from "./units.ts";

/** As many as `room.stats` keeps. */
const MOST_TICKS = 256;

/** The live plots: each solver's error for one actor, and what the room and the connection cost. */
export class Plots {
  readonly element: HTMLElement;
  readonly #session: Session;
  readonly #subject: () => string | null;
  readonly #tick = new Plot("Tick time", SECONDS);
  readonly #tickNote = element("p", "overlay-note");
  readonly #errorList = element("div", "");
  readonly #errorNote = element("p", "overlay-note");
  readonly #samplers: Sampler[];
  #errors: Plot[] = [];
  /** The actor and the solvers that `#errors` are of. */
  #plotted = "";

  constructor(session: Session, subject: () => string | null) {
    this.#session = session;
    this.#subject = subject;
    const [age, bandwidth] = [new Plot("Frame age", SECONDS), new Plot("Bandwidth", BYTES_A_SECOND)];
    const errors = element("div", "error-plots", element("h2", "", "Solver error"), this.#errorList, this.#errorNote);
    const costs = [
      element("h2", "", "Server and network"),
      this.#tick.element,
      this.#tickNote,
      age.element,
      bandwidth.element,
    ];
    this.element = element("div", "plots", errors, ...costs);
    this.#samplers = [
      new Sampler(errors, () => this.#report(this.#errorNote, this.#sampleErrors())),
      new Sampler(this.#tick.element, () => this.#report(this.#tickNote, this.#sampleTicks())),
      new Sampler(age.element, () => age.add(Math.max(session.link.frameAge, 0))),
      new Sampler(bandwidth.element, () => bandwidth.add(session.link.bytesPerSecond)),
    ];
    session.room.on("close", () => this.dispose());
  }

  dispose(): void {
    for (const sampler of this.#samplers) sampler.dispose();
  }

  async #report(note: HTMLElement, sampling: Promise<string>): Promise<void> {
    setText(note, await sampling.catch(sentence));
  }

  /** This and the next give a word for the user, or "". */
  async #sampleTicks(): Promise<string> {
    const { client, room } = this.#session;
    const ticks = MathUtils.clamp(Math.ceil(SAMPLE_SECONDS * room.rate), 1, MOST_TICKS);
    const { tick_time: took, lost_time: lost } = await client.call("room.stats", { room: room.name, ticks });
    if (!took) return "This room has not ticked yet.";
    this.#tick.add(took.mean, took.max);
    return lost > 0 ? `The room has fallen ${lost.toFixed(2)} s behind the wall clock.` : "";
  }

  async #sampleErrors(): Promise<string> {
    const { client, room } = this.#session;
    const actor = this.#subject();
    const asks = actor !== null && room.actors.get(actor)?.solvers.length;
    const errors = asks ? (await client.call("solver.errors", { room: room.name, actor })).errors : [];
    const plotted = JSON.stringify([actor, errors.map(({ solver, unit }) => [solver, unit])]);
    if (plotted !== this.#plotted) {
      this.#plotted = plotted;
      this.#errors = errors.map(({ solver, unit }) => new Plot(solver, unit === "rad" ? DEGREES : METRES));
      this.#errorList.replaceChildren(...this.#errors.map((plot) => plot.element));
    }
    for (const [index, { error, unit }] of errors.entries()) {
      this.#errors[index]?.add(unit === "rad" ? MathUtils.radToDeg(error) : error);
    }
    if (actor === null) return "This room has no actors.";
    return errors.length > 0 ? "" : "This actor has no solver that can miss.";
  }
}
