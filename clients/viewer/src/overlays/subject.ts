import type { Setting } from "../features.ts";
import { element } from "../ui/dom.ts";

/** A longer list of actors is cut short. The others can be clicked on the stage. */
const MOST_OPTIONS = 500;

/** The selected actor, or else the first that has solvers, or else the first. */
export function subjectOf({ session, selection }: Setting): string | null {
  const { actors } = session.room;
  if (selection.actor !== null && actors.has(selection.actor)) return selection.actor;
  for (const { actor, solvers } of actors.values()) if (solvers.length > 0) return actor;
  return actors.keys().next().value ?? null;
}

function fill(select: HTMLSelectElement, options: [value: string, text: string][], value: string): void {
  const same =
    options.length === select.length && options.every(([each], index) => select.options[index]?.value === each);
  if (!same) select.replaceChildren(...options.map(([each, text]) => new Option(text, each)));
  if (select.value !== value) select.value = value;
  select.disabled = options.length === 0;
}

/** Chooses the actor and the bone that the page looks at. */
export class SubjectPicker {
  readonly element: HTMLElement;
  readonly #setting: Setting;
  readonly #actor = element("select", "");
  readonly #bone = element("select", "");
  #shown = "";

  constructor(setting: Setting) {
    this.#setting = setting;
    const [actor, bone] = [this.#actor, this.#bone];
    actor.addEventListener("change", () => setting.selection.choose(actor.value));
    bone.addEventListener("change", () => setting.selection.choose(actor.value, bone.value || null));
    const labelled = (text: string, select: HTMLElement) => {
      select.ariaLabel = `${text} to look at`;
      return element("label", "", element("span", "quiet", text), select);
    };
    this.element = element("div", "overlay-subject", labelled("Actor", actor), labelled("Bone", bone));
    // Keys that move through a list must not steer an actor.
    this.element.addEventListener("keydown", (event) => event.key !== "Escape" && event.stopPropagation());
  }

  update(): void {
    const { cast, selection } = this.#setting;
    const subject = subjectOf(this.#setting);
    const bone = subject === selection.actor ? selection.bone : null;
    const state = JSON.stringify([cast.revision, subject, bone]);
    if (state === this.#shown) return;
    this.#shown = state;

    const actors = new Set([...cast.names()].slice(0, MOST_OPTIONS));
    if (subject !== null) actors.add(subject);
    fill(
      this.#actor,
      [...actors].map((name) => [name, name]),
      subject ?? "",
    );
    const bones = cast.figureOf(subject)?.bones ?? [];
    fill(this.#bone, [["", "None"], ...bones.map(({ name }): [string, string] => [name, name])], bone ?? "");
  }
}
