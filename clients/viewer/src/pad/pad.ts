import { Vector3 } from "three";
import type { Arms } from "../robots/arms.ts";
import { Clutch } from "../robots/clutch.ts";
import type { Arm } from "../robots/description.ts";
import type { Session } from "../session.ts";
import type { View } from "../stage/view.ts";
import { byId, element } from "../ui/dom.ts";
import { showToast } from "../ui/messages.ts";
import { Slider } from "../ui/slider.ts";
import { Surface } from "./surface.ts";

const METRES_PER_PIXEL = 0.0015;
const KEY_METRES_PER_SECOND = 0.1;
/** A frame that comes late must not make a leap. */
const LONGEST_KEY_SECONDS = 0.1;
/** To the right, up and toward the camera. */
const KEYS = new Map([
  ["ArrowRight", new Vector3(1, 0, 0)],
  ["ArrowLeft", new Vector3(-1, 0, 0)],
  ["PageUp", new Vector3(0, 1, 0)],
  ["PageDown", new Vector3(0, -1, 0)],
  ["ArrowDown", new Vector3(0, 0, 1)],
  ["ArrowUp", new Vector3(0, 0, -1)],
]);

/** A touch pad that moves an arm for as long as it is held, and a slider for the arm's gripper. */
export class Pad {
  readonly #session: Session;
  readonly #view: View;
  readonly #arms: Arms;
  readonly #root: HTMLElement;
  readonly #chooser = element("select", "");
  readonly #level = new Surface("level", "Hold and slide to move", () => this.#follow());
  readonly #height = new Surface("height", "Up, down", () => this.#follow());
  readonly #slider = new Slider("Gripper", 0.01, (closure) => this.#grip(closure));
  readonly #gripper: HTMLElement;
  readonly #keys = new Set<string>();
  /** Where the thumbs and keys have taken the hand, in the room's axes. */
  readonly #hand = new Vector3();
  #listed = "";
  #clutch: Clutch | null = null;
  #request = 0;

  constructor(session: Session, view: View, arms: Arms, onChange: () => void) {
    this.#session = session;
    this.#view = view;
    this.#arms = arms;
    const surfaces = element("div", "surfaces", this.#level.element, this.#height.element);
    const ariaLabel = "Arm pad. Hold the arrow keys to move the arm level, and Page Up or Page Down for its height.";
    Object.assign(surfaces, { role: "application", tabIndex: 0, ariaLabel });
    surfaces.addEventListener("keydown", (event) => this.#key(event));
    surfaces.addEventListener("keyup", (event) => this.#key(event));
    surfaces.addEventListener("blur", () => this.#keys.size > 0 && this.abandon());
    this.#chooser.ariaLabel = "The arm that the pad moves";
    this.#chooser.addEventListener("change", () => {
      this.abandon();
      onChange();
    });
    const ends = ["open", "closed"].map((words) => element("span", "quiet", words)) as [HTMLElement, HTMLElement];
    this.#gripper = element("label", "gripper", "Gripper", ends[0], this.#slider.element, ends[1]);
    this.#root = element("div", "pad", this.#chooser, surfaces, this.#gripper);
    this.#root.hidden = true;
    byId("room-page").prepend(this.#root);
  }

  get holding(): boolean {
    return this.#clutch !== null;
  }

  show(): void {
    this.#list();
    const arm = this.#arm();
    const closure = arm ? this.#arms.closureOf(arm) : null;
    this.#gripper.hidden = closure === null;
    if (closure !== null) this.#slider.show(closure, 0, 1);
  }

  /** Lets go at once, which brakes the arm. Thumbs and keys that are still down count no more. */
  abandon(): void {
    cancelAnimationFrame(this.#request);
    this.#clutch?.release();
    this.#clutch = null;
    this.#keys.clear();
    this.#level.drop();
    this.#height.drop();
  }

  dispose(): void {
    this.abandon();
    this.#root.remove();
  }

  #arm(): Arm | undefined {
    return this.#arms.all.find(({ target }) => target === this.#chooser.value);
  }

  #list(): void {
    const { all } = this.#arms;
    const listed = JSON.stringify(all.map(({ target }) => target));
    if (listed === this.#listed) return;
    this.#listed = listed;
    const chosen = this.#arm();
    if (!chosen) this.abandon();
    const options = all.map((arm) => new Option(`${arm.actor} · ${arm.solver}`, arm.target, false, arm === chosen));
    this.#chooser.replaceChildren(...options);
    this.#chooser.hidden = all.length < 2;
    this.#root.hidden = all.length === 0;
  }

  async #grip(closure: number): Promise<void> {
    const arm = this.#arm();
    if (arm) await this.#arms.grip(arm, closure);
  }

  #key(event: KeyboardEvent): void {
    // Some systems report no release of a key while Meta is down.
    if (event.ctrlKey || event.metaKey || event.altKey) {
      this.#keys.clear();
    } else if (KEYS.has(event.key)) {
      event.preventDefault();
      if (event.type === "keyup") this.#keys.delete(event.key);
      else if (!event.repeat) this.#keys.add(event.key);
    }
    this.#follow();
  }

  /** Engages the clutch while anything is held. */
  #follow(): void {
    const arm = this.#arm();
    if (!arm || !(this.#level.held || this.#height.held || this.#keys.size > 0)) {
      this.abandon();
    } else if (!this.#clutch) {
      this.#clutch = new Clutch(this.#session, arm.target, (error) => {
        this.abandon();
        showToast(error);
      });
      this.#step(0);
    }
  }

  #step(seconds: number): void {
    const level = this.#level.take();
    const moved = new Vector3(level.x, -this.#height.take().y, level.y).multiplyScalar(METRES_PER_PIXEL);
    for (const [key, way] of KEYS) if (this.#keys.has(key)) moved.addScaledVector(way, KEY_METRES_PER_SECOND * seconds);
    const right = new Vector3().setFromMatrixColumn(this.#view.camera.matrixWorld, 0);
    this.#hand.add(moved.applyAxisAngle(new Vector3(0, 1, 0), Math.atan2(-right.z, right.x)));
    this.#clutch?.move(this.#hand);
    const last = performance.now();
    this.#request = requestAnimationFrame(() => {
      this.#step(Math.min((performance.now() - last) / 1000, LONGEST_KEY_SECONDS));
    });
  }
}
