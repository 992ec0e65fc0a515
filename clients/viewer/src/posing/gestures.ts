import { type Ray, Vector2, type Vector3 } from "three";
import { mayChange } from "../access/rights.ts";
import type { Cast } from "../cast/cast.ts";
import { roams, type Session } from "../session.ts";
import type { View } from "../stage/view.ts";
import { pixelIn } from "../ui/pixels.ts";
import type { Drags, NewTarget } from "./drags.ts";
import type { Handles } from "./handles.ts";
import { type Pick, pick } from "./pick.ts";
import { addTarget, existingTarget, freeName, letGo, removeTarget } from "./targets.ts";

export interface GestureHost {
  session: Session;
  view: View;
  cast: Cast;
  handles: Handles;
  drags: Drags;
  /** A click on any actor. */
  onClickBone(actor: string, bone: string): void;
  /** A click on an actor that has steering. */
  onClickActor(actor: string): void;
  /** A click on nothing that can be posed. `time` is in milliseconds. */
  onClickStage(ray: Ray, time: number): void;
  onChange(): void;
  onError(error: unknown): void;
}

/** One finger or button, from down to up. */
interface Press {
  pointer: number;
  start: Vector2;
  /** From the start. */
  offset: Vector2;
  moved: boolean;
  /** The bone pressed, until it is pulled. */
  bone: Pick | null;
  /** The target being dragged, and where it was at the start, from the point that the camera looks at. */
  held: { target: string; origin: Vector3 } | null;
}

/** By how many pixels a pointer may miss a bone, or wander during a click. */
function slackOf({ pointerType }: PointerEvent): number {
  return pointerType === "touch" ? 12 : 5;
}

/** A member of a crowd that is smaller than this cannot be pulled, or there would be no place to orbit from. */
const LEAST_PIXELS_TO_PULL = 120;
const NUDGE_PIXELS = 10;
const NUDGES = new Map([
  ["ArrowLeft", new Vector2(-NUDGE_PIXELS, 0)],
  ["ArrowRight", new Vector2(NUDGE_PIXELS, 0)],
  ["ArrowUp", new Vector2(0, -NUDGE_PIXELS)],
  ["ArrowDown", new Vector2(0, NUDGE_PIXELS)],
]);

/** Turns the pointer and keys into posing. A press on a handle or a movable bone pulls it; any other orbits, or is a click. */
export class Gestures {
  readonly #host: GestureHost;
  readonly #viewport: HTMLElement;
  readonly #listening = new AbortController();
  #press: Press | null = null;
  #hover: { pixel: Vector2; slack: number; target: string | null } | null = null;

  constructor(viewport: HTMLElement, host: GestureHost) {
    this.#viewport = viewport;
    this.#host = host;
    // Capturing puts these before the orbit controls, which must know at the press whether to turn.
    const options = { capture: true, signal: this.#listening.signal };
    viewport.addEventListener("pointerdown", (event) => this.#down(event), options);
    viewport.addEventListener("pointermove", (event) => this.#move(event), options);
    viewport.addEventListener("pointerup", (event) => this.#up(event), options);
    viewport.addEventListener("pointercancel", (event) => this.#up(event), options);
    viewport.addEventListener("pointerleave", () => this.#hoverAt(null), { signal: options.signal });
    viewport.addEventListener("keydown", (event) => this.#key(event), options);
  }

  /** The bone under a resting pointer. Also sets the cursor. Call for each picture, as bones move by themselves. */
  hovered(): (Pick & { pixel: Vector2 }) | null {
    const hover = this.#hover;
    const bone = hover && !hover.target ? this.#pick(hover.pixel, hover.slack) : null;
    const refused = hover?.target && this.#host.handles.holderOf(hover.target) === "other";
    let cursor = hover?.target || (bone && this.#canPull(bone)) ? "grab" : "";
    if (refused) cursor = "refused";
    if (this.#press?.held) cursor = "grabbing";
    if (this.#viewport.dataset.cursor !== cursor) this.#viewport.dataset.cursor = cursor;
    return hover && bone && { ...bone, pixel: hover.pixel };
  }

  /** Keeps a held target under a resting pointer while actors and camera travel. Call for each picture. */
  keepHold(): void {
    const { session, cast } = this.#host;
    cast.figureOf(this.#press?.bone?.figure.name);
    if (this.#press?.held && [...session.room.actors.keys()].some((actor) => roams(session, actor))) this.#drag();
  }

  dispose(): void {
    this.#listening.abort();
    this.#endPress();
    delete this.#viewport.dataset.cursor;
  }

  #down(event: PointerEvent): void {
    const { view, handles } = this.#host;
    if (this.#press) {
      // A second finger starts a pinch, unless the first is dragging.
      if (!this.#press.held) this.#endPress();
      return;
    }
    if (event.button !== 0 || !event.isPrimary || event.shiftKey || event.ctrlKey || event.metaKey) return;
    const start = pixelIn(this.#viewport, event);
    const target = handles.targetOf(event);
    const bone = target ? null : this.#pick(start, slackOf(event));
    this.#press = { pointer: event.pointerId, start, offset: new Vector2(), moved: false, bone, held: null };
    this.#viewport.setPointerCapture(event.pointerId);
    view.controls.enableRotate = !(bone && this.#canPull(bone));
    if (target) this.#hold(this.#press, target, handles.positionOf(target));
    this.#hoverAt(null);
  }

  #move(event: PointerEvent): void {
    const press = this.#press;
    if (press?.pointer !== event.pointerId) {
      this.#hoverAt(event.buttons === 0 ? event : null);
      return;
    }
    press.offset = pixelIn(this.#viewport, event).sub(press.start);
    if (!press.held && press.offset.length() < slackOf(event)) return;
    press.moved = true;
    if (press.bone && !press.bone.distant && mayChange(this.#host.session, press.bone.figure.name))
      this.#pull(press, press.bone);
    this.#drag();
  }

  #drag(): void {
    const { view, drags } = this.#host;
    if (!this.#press?.held) return;
    const { held, offset } = this.#press;
    drags.move(held.target, view.shift(held.origin.clone().add(view.controls.target), offset));
  }

  #up(event: PointerEvent): void {
    const press = this.#press;
    if (press?.pointer !== event.pointerId) return;
    if (!press.held && !press.moved && event.type === "pointerup") this.#click(press, event.timeStamp);
    this.#endPress();
  }

  #click(press: Press, time: number): void {
    const { session, view, onClickActor, onClickStage, onError } = this.#host;
    const { bone } = press;
    if (bone) this.#host.onClickBone(bone.figure.name, bone.joint.name);
    if (!bone) onClickStage(view.rayThrough(press.start), time);
    else if (session.room.actors.get(bone.figure.name)?.steer) onClickActor(bone.figure.name);
    else if (this.#canPull(bone)) this.#pull(press, bone);
    else if (!bone.distant && mayChange(session, bone.figure.name))
      onError(`"${bone.joint.name}" cannot have a target, as no bone above it can bend on its own.`);
  }

  #key(event: KeyboardEvent): void {
    const { session, view, handles, drags, onError } = this.#host;
    const target = handles.targetOf(event);
    const position = target && handles.positionOf(target);
    if (!target || !position || this.#press) return;
    const nudge = NUDGES.get(event.key);
    if (nudge) {
      event.preventDefault();
      void drags.grab(target, position);
      drags.move(target, view.shift(position, nudge));
      drags.drop(target);
    } else if (event.key === "Delete" || event.key === "Backspace") {
      removeTarget(session, target).catch(onError);
    }
  }

  #canPull({ figure, joint, chain, distant }: Pick): boolean {
    if (distant || !mayChange(this.#host.session, figure.name)) return false;
    return chain !== null || existingTarget(this.#host.session, figure.name, joint, null) !== null;
  }

  /** Takes hold of the bone's target, making one if it has none. */
  #pull(press: Press, { figure: { name: actor }, joint, chain }: Pick): void {
    const { session, onError } = this.#host;
    press.bone = null;
    // The drag starts from the bone, even if its target lies far out of reach.
    for (const tip of [chain?.tip ?? joint, joint]) {
      const existing = existingTarget(session, actor, tip, chain);
      if (!existing) continue;
      this.#hold(press, existing, tip.position);
      return;
    }
    if (!chain) return;

    const target = freeName(session, actor, chain.tip.name);
    // An actor that walks off would be left reaching back, so its target goes along, and lasts only while it is held.
    const passing = roams(session, actor) && {
      frame: { actor },
      onRelease: () => letGo(session, actor, target).catch(onError),
    };
    const created = addTarget(session, actor, chain, target, passing ? passing.frame : undefined);
    this.#hold(press, target, chain.tip.position, { created, ...passing });
  }

  #hold(press: Press, target: string, origin: Vector3 | undefined, made?: NewTarget): void {
    if (!origin) return;
    const { view, drags } = this.#host;
    view.controls.enabled = false;
    press.held = { target, origin: origin.clone().sub(view.controls.target) };
    void drags.grab(target, origin, made);
  }

  #endPress(): void {
    const { view, drags, onChange } = this.#host;
    if (this.#press?.held) drags.drop(this.#press.held.target);
    this.#press = null;
    view.controls.enabled = true;
    view.controls.enableRotate = true;
    onChange();
  }

  #hoverAt(event: PointerEvent | null): void {
    const { handles, onChange } = this.#host;
    this.#hover = event && {
      pixel: pixelIn(this.#viewport, event),
      slack: slackOf(event),
      target: handles.targetOf(event),
    };
    onChange();
  }

  #pick(pixel: Vector2, slack: number): Pick | null {
    const { session, cast, view } = this.#host;
    // Only joints move a robot's links.
    const figures = cast.figuresAlong(view.rayThrough(pixel)).filter(({ isRobot }) => !isRobot);
    const isDistant = (name: string) => (cast.pixelsOf(name) ?? Infinity) < LEAST_PIXELS_TO_PULL;
    const moving = figures.filter(({ name }) => roams(session, name) && !isDistant(name));
    const found = pick(figures, moving, view, pixel, slack);
    return found && isDistant(found.figure.name) ? { ...found, chain: null, distant: true } : found;
  }
}
