import type { Frame } from "sinew-client";
import type { Figure } from "../cast/figure.ts";
import type { Feature, Setting } from "../features.ts";
import { Plots } from "../plots/plots.ts";
import { byId, element, setText } from "../ui/dom.ts";
import { choose, isChosen } from "./choices.ts";
import { COLLIDERS } from "./colliders.ts";
import { FEET } from "./feet.ts";
import { LIMITS } from "./limits.ts";
import type { Overlay, OverlayKind } from "./overlay.ts";
import { Pen } from "./pen.ts";
import { POLES } from "./poles.ts";
import { SKELETON } from "./skeleton.ts";
import { SubjectPicker, subjectOf } from "./subject.ts";
import { Switch } from "./switch.ts";
import { TRAILS } from "./trails.ts";
import { WEIGHTS } from "./weights.ts";

const KINDS = [SKELETON, LIMITS, POLES, FEET, COLLIDERS, WEIGHTS, TRAILS];
/** With more actors than this, only one has overlays. */
const CROWD = 8;

/** The panel's Overlays page, and the overlays that it has switched on. */
export class Overlays implements Feature {
  readonly #setting: Setting;
  readonly #page = byId("overlay-page");
  readonly #skeletonButton = byId("skeleton");
  readonly #switches = new Map<OverlayKind, Switch>();
  readonly #active = new Map<OverlayKind, Overlay>();
  readonly #crowdNote = element("p", "overlay-note");
  readonly #picker: SubjectPicker;
  readonly #plots: Plots;
  readonly #listening = new AbortController();
  #pen: Pen | null = null;
  #stageChanged = false;

  constructor(setting: Setting) {
    this.#setting = setting;
    this.#picker = new SubjectPicker(setting);
    this.#plots = new Plots(setting.session, () => subjectOf(setting));
    for (const kind of KINDS) this.#switches.set(kind, new Switch(kind, (on) => this.#toggle(kind, on)));
    const rows = [...this.#switches.values()].map((row) => row.element);
    this.#page.replaceChildren(
      element("div", "overlay-sheet", this.#picker.element, this.#crowdNote, ...rows, this.#plots.element),
    );

    const { signal } = this.#listening;
    signal.addEventListener("abort", setting.selection.onChange(setting.onChange));
    this.#page.addEventListener("shown", setting.onChange, { signal });
    this.#skeletonButton.addEventListener("click", () => this.#toggle(SKELETON, this.#skeletonShown), { signal });
    if (this.#skeletonShown) choose(SKELETON.id, true);
    for (const kind of KINDS) if (isChosen(kind.id)) this.#toggle(kind, true);
  }

  update(frame: Frame | null): boolean {
    if (!this.#page.hidden) this.#picker.update();
    if (this.#pen && frame) this.#draw(this.#pen, frame);
    const changed = this.#stageChanged;
    this.#stageChanged = false;
    return changed;
  }

  dispose(): void {
    this.#listening.abort();
    for (const overlay of this.#active.values()) overlay.dispose?.();
    this.#pen?.canvas.remove();
    this.#plots.dispose();
  }

  get #skeletonShown(): boolean {
    return this.#skeletonButton.ariaPressed === "true";
  }

  #toggle(kind: OverlayKind, on: boolean): void {
    // The stage's button shows the bones, and its click comes back here.
    if (kind === SKELETON && on !== this.#skeletonShown) {
      this.#skeletonButton.click();
      return;
    }
    choose(kind.id, on);
    this.#switches.get(kind)?.show(on);
    this.#active.get(kind)?.dispose?.();
    if (on) this.#active.set(kind, kind.create(this.#setting));
    else this.#active.delete(kind);

    if (this.#active.size === 0) {
      this.#pen?.canvas.remove();
      this.#pen = null;
      setText(this.#crowdNote, "");
    } else if (!this.#pen) {
      this.#pen = new Pen(this.#setting.stage.view);
      byId("canvas").after(this.#pen.canvas);
    }
    this.#stageChanged = true;
    this.#setting.onChange();
  }

  #figures(): Figure[] {
    const { cast } = this.#setting;
    const crowded = cast.size > CROWD;
    setText(this.#crowdNote, crowded ? `Of the ${cast.size} actors, only this one has overlays.` : "");
    if (!crowded) return [...cast.figures.values()];
    const subject = cast.figureOf(subjectOf(this.#setting));
    return subject ? [subject] : [];
  }

  #draw(pen: Pen, frame: Frame): void {
    const repaint = () => {
      this.#stageChanged = true;
    };
    const drawing = { pen, frame, figures: this.#figures(), repaint };
    pen.clear();
    // The first in the panel goes on top.
    for (const kind of [...KINDS].reverse()) {
      const note = this.#active.get(kind)?.draw(drawing);
      if (note !== undefined) this.#switches.get(kind)?.note(this.#setting.cast.loading ? "" : note);
    }
    pen.finish();
  }
}
