import type { Actor, JointLayout, LayoutJoint, RobotState } from "sinew-client";
import { MathUtils } from "three";
import { mayChange } from "../access/rights.ts";
import type { Session } from "../session.ts";
import { element, nameLabel, setText } from "../ui/dom.ts";
import { showToast } from "../ui/messages.ts";
import { Slider } from "../ui/slider.ts";
import { solvedJoints } from "./description.ts";

/** How near to an end of its range a joint is marked, as a share of that range. */
const NEAR_LIMIT = 0.02;

type RobotLayout = JointLayout["actors"][number];

const wrapped = (angle: number) => MathUtils.euclideanModulo(angle + Math.PI, 2 * Math.PI) - Math.PI;

function inWords({ type }: LayoutJoint, value: number | undefined): string {
  if (value === undefined) return "–";
  const tenths = Math.round(10 * (type === "prismatic" ? 1000 * value : MathUtils.radToDeg(value)));
  return `${(tenths / 10).toFixed(1)}${type === "prismatic" ? " mm" : "°"}`;
}

/** One joint against its limits. A joint without ends is shown within one turn. */
class JointBar {
  readonly element: HTMLElement;
  readonly #joint: LayoutJoint;
  readonly #range: [lower: number, upper: number];
  readonly #value = element("span", "quiet value");
  readonly #track = element("div", "track");
  readonly #measured = element("i", "measured");
  readonly #slider: Slider | null;
  #commanded = 0;

  /** With `move`, the bar is a slider. */
  constructor(joint: LayoutJoint, move: ((goal: number) => Promise<unknown>) | null) {
    this.#joint = joint;
    this.#range = [joint.lower ?? -Math.PI, joint.upper ?? Math.PI];
    this.#slider = move && new Slider(joint.name, "any", (value) => move(this.#goalFor(value)));
    this.#track.append(this.#slider?.element ?? element("i", "commanded"), this.#measured);
    const [lower, upper] = this.#range;
    this.#track.title = joint.lower === null ? "No limits" : `${inWords(joint, lower)} to ${inWords(joint, upper)}`;
    if (!move) {
      const meter = { role: "meter", ariaLabel: joint.name, ariaValueMin: String(lower), ariaValueMax: String(upper) };
      Object.assign(this.#track, meter);
    }
    this.element = element("div", "joint", nameLabel(joint.name), this.#value, this.#track);
    this.element.dataset.joint = joint.name;
  }

  show(commanded: number | undefined, measured: number | undefined): void {
    const joint = this.#joint;
    const beside = measured === undefined ? "" : ` · is ${inWords(joint, measured)}`;
    setText(this.#value, inWords(joint, commanded) + beside);
    this.#measured.hidden = measured === undefined;
    if (measured !== undefined) this.#track.style.setProperty("--measured", String(this.#shareOf(measured)));
    this.element.classList.toggle("uncommanded", commanded === undefined);
    if (commanded === undefined) return;

    this.#commanded = commanded;
    const share = this.#shareOf(commanded);
    this.#track.style.setProperty("--commanded", String(share));
    this.element.classList.toggle("at-limit", joint.lower !== null && Math.min(share, 1 - share) < NEAR_LIMIT);
    if (this.#slider) this.#slider.show(this.#shown(commanded), ...this.#range);
    else this.#track.ariaValueNow = this.#shown(commanded).toFixed(4);
  }

  #shown(value: number): number {
    return this.#joint.lower === null ? wrapped(value) : value;
  }

  #shareOf(value: number): number {
    return MathUtils.clamp(MathUtils.inverseLerp(...this.#range, this.#shown(value)), 0, 1);
  }

  #goalFor(value: number): number {
    return this.#joint.lower === null ? this.#commanded + wrapped(value - this.#commanded) : value;
  }
}

/** A robot in the side panel, with a bar for each joint that is no mimic. Those of arms come first. */
export class RobotRow {
  readonly element: HTMLDetailsElement;
  readonly #session: Session;
  readonly #held = element("span", "held");
  readonly #body = element("div", "");
  #layout: RobotLayout | undefined;
  #bars = new Map<string, JointBar>();

  constructor(session: Session, { actor }: Actor, open: boolean) {
    this.#session = session;
    this.element = element("details", "", element("summary", "row", nameLabel(actor), this.#held), this.#body);
    this.element.open = open;
  }

  update({ robot }: Actor): void {
    const holder = robot?.holder ?? this.#session.id;
    setText(this.#held, holder === this.#session.id ? "" : "held");
  }

  show(layout: RobotLayout, state: RobotState): void {
    if (!this.element.open) return;
    if (layout !== this.#layout) this.#build(layout).catch(showToast);
    for (const [name, bar] of this.#bars) bar.show(state.joints[name], state.measured[name]);
  }

  async #build(layout: RobotLayout): Promise<void> {
    const { client, room } = this.#session;
    this.#layout = layout;
    const rig = await client.call("rig.describe", { rig: layout.rig_hash });
    if (layout !== this.#layout) return;
    const solved = new Set(layout.arms.flatMap((arm) => solvedJoints(rig, arm)));
    const barOf = (joint: LayoutJoint) => {
      const move = (goal: number) =>
        client.call("joint.move", { room: room.name, actor: layout.actor, joints: { [joint.name]: goal } });
      return new JointBar(joint, solved.has(joint.name) || !mayChange(this.#session, layout.actor) ? null : move);
    };
    const joints = layout.joints.filter(({ leader }) => !leader);
    joints.sort((a, b) => Number(a.arm === null) - Number(b.arm === null));
    this.#bars = new Map(joints.map((joint) => [joint.name, barOf(joint)]));
    this.#body.replaceChildren(...[...this.#bars.values()].map((bar) => bar.element));
  }
}
