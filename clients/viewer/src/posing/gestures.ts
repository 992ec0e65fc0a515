import { Vector2, type Vector3 } from "three";
import type { Cast } from "../cast/cast.ts";
import type { Session } from "../session.ts";
import type { View } from "../stage/view.ts";
import type { Chain } from "./anatomy.ts";
import type { Drags } from "./drags.ts";
import type { Handles } from "./handles.ts";
import { type Pick, pick } from "./pick.ts";
import { addTarget, existingTarget, freeName, removeTarget } from "./targets.ts";

export interface GestureHost {
  session: Session;
  view: View;
  cast: Cast;
  handles: Handles;
  drags: Drags;
  onChange(): void;
  onError(error: unknown): void;
}

/** One finger or button, from down to up. */
interface Press {
  pointer: number;
  start: Vector2;
  moved: boolean;
  /** The bone pressed, until it is pulled. */
  bone: Pick | null;
  /** The target being dragged, and where it was at the start. */
  held: { target: string; origin: Vector3 } | null;
}

/** By how many pixels a pointer may miss a bone, or wander during a click. */
function slackOf({ pointerType }: PointerEvent): number {
  return pointerType === "touch" ? 12 : 5;
}

const NUDGE_PIXELS = 10;
const NUDGES = new Map([
  ["ArrowLeft", new Vector2(-NUDGE_PIXELS, 0)],
  ["ArrowRight", new Vector2(NUDGE_PIXELS, 0)],
  ["ArrowUp", new Vector2(0, -NUDGE_PIXELS)],
  ["ArrowDown", new Vector2(0, NUDGE_PIXELS)],
]);

/** Turns the pointer and keys into posing. A press on a handle or a movable bone pulls it; any other orbits. */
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
    let cursor = hover?.target || bone?.chain ? "grab" : "";
    if (refused) cursor = "refused";
    if (this.#press?.held) cursor = "grabbing";
    if (this.#viewport.dataset.cursor !== cursor) this.#viewport.dataset.cursor = cursor;
    return hover && bone && { ...bone, pixel: hover.pixel };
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
    const start = this.#pixelOf(event);
    const target = handles.targetOf(event);
    const bone = target ? null : this.#pick(start, slackOf(event));
    this.#press = { pointer: event.pointerId, start, moved: false, bone, held: null };
    this.#viewport.setPointerCapture(event.pointerId);
    view.controls.enableRotate = !bone?.chain;
    if (target) this.#hold(this.#press, target, handles.positionOf(target));
    this.#hoverAt(null);
  }

  #move(event: PointerEvent): void {
    const { view, drags } = this.#host;
    const press = this.#press;
    if (press?.pointer !== event.pointerId) {
      this.#hoverAt(event.buttons === 0 ? event : null);
      return;
    }
    const offset = this.#pixelOf(event).sub(press.start);
    if (!press.held && offset.length() < slackOf(event)) return;
    press.moved = true;
    if (press.bone?.chain) this.#pull(press, press.bone.figure.name, press.bone.chain);
    if (press.held) drags.move(press.held.target, view.shift(press.held.origin, offset));
  }

  #up(event: PointerEvent): void {
    const press = this.#press;
    if (press?.pointer !== event.pointerId) return;
    if (press.bone && !press.moved && event.type === "pointerup") {
      const { figure, joint, chain } = press.bone;
      if (chain) this.#pull(press, figure.name, chain);
      else this.#host.onError(`"${joint.name}" cannot have a target, as no bone above it can bend on its own.`);
    }
    this.#endPress();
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

  /** Takes hold of the chain's target, making one if it has none. */
  #pull(press: Press, actor: string, chain: Chain): void {
    const { session } = this.#host;
    press.bone = null;
    const existing = existingTarget(session, actor, chain);
    const target = existing ?? freeName(session, actor, chain.tip.name);
    // The drag starts from the bone, even if its target lies far out of reach.
    this.#hold(press, target, chain.tip.position, existing ? undefined : addTarget(session, actor, chain, target));
  }

  #hold(press: Press, target: string, origin: Vector3 | undefined, created?: Promise<void>): void {
    if (!origin) return;
    const { view, drags } = this.#host;
    view.controls.enabled = false;
    press.held = { target, origin: origin.clone() };
    void drags.grab(target, origin, created);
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
    this.#hover = event && { pixel: this.#pixelOf(event), slack: slackOf(event), target: handles.targetOf(event) };
    onChange();
  }

  #pick(pixel: Vector2, slack: number): Pick | null {
    const { cast, view } = this.#host;
    return pick([...cast.figures.values()], view, pixel, slack);
  }

  #pixelOf({ clientX, clientY }: PointerEvent): Vector2 {
    const { left, top } = this.#viewport.getBoundingClientRect();
    return new Vector2(clientX - left, clientY - top);
  }
}
