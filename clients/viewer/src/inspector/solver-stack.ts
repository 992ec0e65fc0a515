import type { SolverType } from "sinew-client";
import { arrange, element } from "../ui/dom.ts";
import { Chooser, named } from "./form/choices.ts";
import { DraftPlace } from "./form/draft.ts";
import { asValues, seed, type Value } from "./form/schema.ts";
import { dragToReorder } from "./reorder.ts";
import { SolverCard } from "./solver-card.ts";
import { freeName, type Subject } from "./subject.ts";

const REPORT_MS = 250;

/** An actor's solvers in running order, and a way to add one. */
export class SolverStack {
  readonly element: HTMLElement;
  readonly #subject: Subject;
  readonly #list = element("div", "stack");
  readonly #adder: DraftPlace;
  #cards = new Map<string, SolverCard>();
  /** The solver that this page has added, until its card is there. */
  #added = "";
  #reportsStale = false;
  #asking = false;

  constructor(subject: Subject) {
    this.#subject = subject;
    const types = [...subject.api.solverTypes].filter(([, type]) => Boolean(type["x-robot"]) === subject.rig.robot);
    const chooser = new Chooser("Add a solver", (choice) => {
      chooser.element.selectedIndex = 0;
      const [name, type] = types.find(([name]) => name === choice) ?? [];
      if (name && type) this.#draft(name, type);
    });
    chooser.show([["Add a solver…", undefined], ...named(types.map(([name]) => name))], undefined);
    this.#adder = new DraftPlace(chooser.element);
    this.element = element("div", "", this.#list, this.#adder.element);
  }

  refresh(): void {
    const { solvers } = this.#subject.actor;
    this.#cards = new Map(solvers.map(({ solver, type }) => [solver, this.#cardFor(solver, type)]));
    arrange(
      this.#list,
      Array.from(this.#cards.values(), ({ card }) => card.element),
    );
    for (const card of this.#cards.values()) card.refresh();
    this.#adder.refresh();
    const added = this.#cards.get(this.#added);
    if (added) this.#added = "";
    added?.card.present();
  }

  /** The pose may have changed. Frames hold no reports, so these are asked for, a few times a second at most. */
  async follow(): Promise<void> {
    this.#reportsStale = this.#cards.size > 0;
    if (this.#asking) return;
    this.#asking = true;
    while (this.#reportsStale) {
      this.#reportsStale = false;
      await this.#askForReports();
      await new Promise((resolve) => setTimeout(resolve, REPORT_MS));
    }
    this.#asking = false;
  }

  async #askForReports(): Promise<void> {
    const { session, actor } = this.#subject;
    // It fails only if the actor or the connection has gone, which the page says elsewhere.
    const pose = await session.client
      .call("actor.pose", { room: session.room.name, actor: actor.actor, solvers_only: true })
      .catch(() => null);
    for (const [name, report] of Object.entries(pose?.solvers ?? {})) this.#cards.get(name)?.showReport(report);
  }

  #cardFor(name: string, typeName: string): SolverCard {
    const known = this.#cards.get(name);
    if (known?.typeName === typeName) return known;
    const made = new SolverCard(
      this.#subject,
      name,
      typeName,
      this.#subject.api.solverTypes.get(typeName) as SolverType,
    );
    dragToReorder(made.card.element, made.grip, (index) => made.moveTo(index));
    made.card.unfold(this.#subject.actor.solvers.length === 1);
    return made;
  }

  #draft(typeName: string, type: SolverType): void {
    const subject = this.#subject;
    const { solver: name = {} } = subject.api.paramsOf("solver.add");
    const required = ["solver", ...(type.required ?? [])];
    const schema = { ...type, properties: { solver: name, ...type.properties }, required };
    const callFor = (value: Value) => subject.call("solver.add", { type: typeName, ...asValues(value) });
    this.#adder.open({
      title: `New ${typeName}`,
      schema,
      first: {
        solver: freeName(typeName, (taken) => this.#cards.has(taken)),
        ...(seed(type, subject.context.offer()) as object),
      },
      contextFor: () => subject.context,
      main: required,
      callFor,
      submit: async (value) => {
        await subject.send(callFor(value));
        this.#added = String(asValues(value).solver);
        subject.onChange();
      },
    });
  }
}
