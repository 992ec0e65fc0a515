import type { ActorPose, SolverType } from "sinew-client";
import { offerCall, type PlainCall } from "../ui/copy-call.ts";
import { element, setText } from "../ui/dom.ts";
import { Form } from "./form/field.ts";
import { helpOf, inWords, type Value, type Values } from "./form/schema.ts";
import { remoteMembers } from "./form/slot.ts";
import { Card, toolButton } from "./parts.ts";
import type { Subject } from "./subject.ts";

export type Report = ActorPose["solvers"][string];

/** Nothing for an error too small to matter. */
function errorInWords(error: number, unit: string): string {
  const [amount, suffix] = unit === "rad" ? [(180 * error) / Math.PI, "°"] : [1000 * error, " mm"];
  if (unit !== "rad" && error >= 1) return `${error.toPrecision(3)} m`;
  return amount < 0.05 ? "" : amount.toFixed(amount < 10 ? 1 : 0) + suffix;
}

/** One solver of the stack: its status, its tools, and a form made from its type's schema. */
export class SolverCard {
  readonly card: Card;
  readonly name: string;
  readonly typeName: string;
  readonly grip = element("span", "card-grip", "⠿");
  readonly #subject: Subject;
  readonly #type: SolverType;
  readonly #on = element("input", "switch");
  readonly #status = element("span", "name solver-status");
  readonly #up: HTMLButtonElement;
  readonly #down: HTMLButtonElement;
  /** What it goes back to after being muted. */
  #weight = 1;
  #switching = false;

  constructor(subject: Subject, name: string, typeName: string, type: SolverType) {
    this.#subject = subject;
    this.name = name;
    this.typeName = typeName;
    this.#type = type;
    this.card = new Card(`Solver ${name}`, (body) => this.#makeForm(body));
    Object.assign(this.grip, { title: "Drag to reorder", ariaHidden: "true" });
    Object.assign(this.#on, { type: "checkbox", title: "Mute or unmute", ariaLabel: `${name} is on` });
    this.#on.addEventListener("change", () => void this.#toggle());
    offerCall(this.#on, () => this.#toggleCall());
    this.#up = this.#tool("↑", `Run ${name} earlier`, () => this.#moveCall(this.#index() - 1));
    this.#down = this.#tool("↓", `Run ${name} later`, () => this.#moveCall(this.#index() + 1));
    const remove = this.#tool("×", `Remove ${name}`, () => subject.call("solver.remove", { solver: name }));
    this.card.head.prepend(this.grip);
    this.card.head.append(this.#on);
    this.card.head.after(element("div", "card-tools", this.#status, this.#up, this.#down, remove));
  }

  refresh(): void {
    const weight = Number(this.#values().weight);
    if (weight > 0) this.#weight = weight;
    if (!this.#switching) this.#on.checked = weight > 0;
    this.#up.ariaDisabled = String(this.#index() === 0);
    this.#down.ariaDisabled = String(this.#index() === this.#subject.actor.solvers.length - 1);
    this.card.show(this.name, this.name === this.typeName ? "" : this.typeName);
  }

  showReport({ status, reason, error, detail }: Report): void {
    const why = reason && reason !== "none" ? inWords(reason) : "";
    const miss = status === "off" ? "" : errorInWords(error, this.#type["x-error-unit"]);
    setText(this.#status, [status, why, miss].filter(Boolean).join(" · "));
    this.#status.dataset.status = status;
    this.#status.title = detail || this.#status.textContent || "";
  }

  /** Moves it to that index of the stack. */
  moveTo(index: number): void {
    if (index !== this.#index()) void this.card.complaint.about(this.#subject.send(this.#moveCall(index)));
  }

  #index(): number {
    return this.#subject.actor.solvers.findIndex(({ solver }) => solver === this.name);
  }

  #values(): Values {
    return (this.#subject.actor.solvers[this.#index()] ?? {}) as unknown as Values;
  }

  #setCall(changes: Values): PlainCall {
    return this.#subject.call("solver.set", { solver: this.name, ...changes });
  }

  #moveCall(index: number): PlainCall {
    const other = this.#subject.actor.solvers[index]?.solver;
    return this.#setCall(index < this.#index() ? { before: other } : { after: other });
  }

  #toggleCall(): PlainCall {
    return this.#setCall({ weight: this.#values().weight === 0 ? this.#weight : 0 });
  }

  async #toggle(): Promise<void> {
    this.#switching = true;
    await this.card.complaint.about(this.#subject.send(this.#setCall({ weight: this.#on.checked ? this.#weight : 0 })));
    this.#switching = false;
    this.refresh();
  }

  #tool(symbol: string, label: string, callOf: () => PlainCall): HTMLButtonElement {
    const button = toolButton(symbol, label, () => void this.card.complaint.about(this.#subject.send(callOf())));
    offerCall(button, callOf);
    return button;
  }

  #makeForm(body: HTMLElement): Form {
    const subject = this.#subject;
    const { weight = {} } = subject.api.paramsOf("solver.add");
    const properties = { ...(this.#type["x-robot"] ? {} : { weight }), ...this.#type.properties };
    // null puts a type's own parameter back to its default, but leaves the weight as it is.
    const callFor = (key: string, value: Value) => this.#setCall({ [key]: value ?? (key === "weight" ? 1 : null) });
    const members = remoteMembers(
      () => this.#values(),
      callFor,
      (call) => subject.send(call),
    );
    const form = new Form({ ...this.#type, properties }, members, subject.context);
    body.append(element("p", "help", helpOf(this.#type)), form.element);
    return form;
  }
}
