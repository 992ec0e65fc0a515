import type { ArmState, Place } from "sinew-client";
import { Quaternion, type Vector2, Vector3 } from "three";
import { heldByWords, holderOf, refusal } from "../people/holders.ts";
import type { View } from "../stage/view.ts";
import { element, setText } from "../ui/dom.ts";
import { pixelIn, placeAt } from "../ui/pixels.ts";
import type { Arm } from "./description.ts";
import { type Axis, displace, drag, Gizmo, type Grip } from "./gizmo.ts";
import { Hold, type HoldHost, type Pose } from "./hold.ts";

const KEY_METRES = 0.01;
const KEY_RADIANS = Math.PI / 36;
/** Presses that come within this time add up in one hold, however far behind the arm is. */
const KEY_HOLD_MS = 600;
const KEYS = new Map<string, [Axis, number]>([
  ["ArrowRight", ["x", 1]],
  ["ArrowLeft", ["x", -1]],
  ["ArrowUp", ["y", 1]],
  ["ArrowDown", ["y", -1]],
  ["PageDown", ["z", 1]],
  ["PageUp", ["z", -1]],
]);

export interface HandleHost extends HoldHost {
  view: View;
}

/** The six-axis handle of an arm's target. It rides on the tool, so that taking hold of it never makes the arm leap. */
export class ArmHandle {
  readonly element = element("div", "arm-handle");
  readonly #host: HandleHost;
  readonly #gizmo = new Gizmo();
  readonly #label = element("span", "");
  readonly #centre = element("button", "handle", this.#label);
  #arm: Arm;
  #tool: Pose | null = null;
  #hold: Hold | null = null;
  #press: { pointer: number; pixel: Vector2; grip: Grip | null } | null = null;
  #keyTimer: number | undefined;

  constructor(host: HandleHost, arm: Arm) {
    this.#host = host;
    this.#arm = arm;
    this.#centre.dataset.target = arm.target;
    this.#centre.setAttribute(
      "aria-label",
      `Target ${arm.target}. The arrow keys, Page Up and Page Down move it, and with Shift they turn it.`,
    );
    const root = this.element;
    root.append(this.#gizmo.element, this.#centre);
    root.addEventListener("pointerdown", (event) => this.#down(event));
    root.addEventListener("pointermove", (event) => this.#move(event));
    root.addEventListener("pointerup", (event) => this.#up(event));
    root.addEventListener("lostpointercapture", (event) => this.#up(event));
    root.addEventListener("keydown", (event) => this.#key(event));
    // The browser would move the focus away again, after a press on an arrow or a ring.
    root.addEventListener("mousedown", (event) => event.preventDefault());
  }

  update(arm: Arm): void {
    this.#arm = arm;
  }

  show(state: ArmState | undefined, target: Place | undefined): void {
    const { view, session } = this.#host;
    this.#tool = state
      ? { position: new Vector3(...state.position), rotation: new Quaternion(...state.rotation) }
      : null;
    const held = this.#held();
    const centre = (held?.pose ?? this.#tool)?.position;
    const pixel = centre && view.project(centre);
    this.element.hidden = !pixel && !held;
    if (!centre || !pixel) return;

    const goal = target && state?.status !== "halted" ? new Vector3(...target.position) : null;
    this.#gizmo.draw(view, centre, held ? (this.#tool?.position ?? null) : goal, (held && this.#press?.grip) ?? null);
    placeAt(this.#centre, pixel);
    this.#centre.classList.toggle("flipped", pixel.x > view.size.x / 2);
    const holder = held ? "me" : holderOf(session, this.#arm.target);
    if (this.#centre.dataset.holder !== holder) this.#centre.dataset.holder = holder;
    setText(
      this.#label,
      holder === "other" ? `${this.#arm.target} · ${heldByWords(session, this.#arm.target)}` : this.#arm.target,
    );
  }

  get holding(): boolean {
    return this.#held() !== null;
  }

  /** Lets go at once, which brakes the arm. */
  abandon(): void {
    this.#hold?.abandon();
  }

  #held(): Hold | null {
    return this.#hold?.ended === false ? this.#hold : null;
  }

  #take(): Hold | null {
    const { target, timeout } = this.#arm;
    clearTimeout(this.#keyTimer);
    if (this.#held() || !this.#tool) return this.#held();
    if (holderOf(this.#host.session, target) === "other") this.#host.onError(refusal(this.#host.session, target));
    else this.#hold = new Hold(this.#host, target, timeout, this.#tool);
    this.#host.onChange();
    return this.#held();
  }

  #down(event: PointerEvent): void {
    if (event.button !== 0 || this.#press || !this.#take()) return;
    this.#press = { pointer: event.pointerId, pixel: pixelIn(this.element, event), grip: this.#gizmo.gripOf(event) };
    this.element.setPointerCapture(event.pointerId);
    this.#centre.focus({ preventScroll: true });
  }

  #move(event: PointerEvent): void {
    const [press, hold] = [this.#press, this.#held()];
    if (press?.pointer !== event.pointerId || !hold) return;
    const pixel = pixelIn(this.element, event);
    drag(this.#host.view, hold.pose, press.grip, press.pixel, pixel);
    press.pixel = pixel;
    this.#changed(hold, press.grip);
  }

  /** Only a release that was meant leaves the arm to go on. */
  #up(event: PointerEvent): void {
    if (this.#press?.pointer !== event.pointerId) return;
    this.#press = null;
    if (event.type === "pointerup") this.#hold?.finish();
    else this.abandon();
  }

  #key(event: KeyboardEvent): void {
    const key = KEYS.get(event.key);
    if (!key || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    // A key that is still down after a stop must not take the arm again.
    const hold = this.#press || (event.repeat && !this.#held()) ? null : this.#take();
    if (!hold) return;
    const [axis, sign] = key;
    const grip: Grip = { kind: event.shiftKey ? "turn" : "move", axis };
    displace(hold.pose, grip, sign * (event.shiftKey ? KEY_RADIANS : KEY_METRES));
    this.#changed(hold, grip);
    this.#keyTimer = setTimeout(() => hold.finish(), KEY_HOLD_MS);
  }

  #changed(hold: Hold, grip: Grip | null): void {
    if (grip?.kind === "turn") hold.turned = true;
    hold.send();
    this.#host.onChange();
  }
}
