import type { Actor, Frame, JointStream } from "sinew-client";
import { hasRole, mayChange } from "../access/rights.ts";
import { Pad } from "../pad/pad.ts";
import { byId, element, Rows } from "../ui/dom.ts";
import { hideToast } from "../ui/messages.ts";
import { ArmHandle, type HandleHost } from "./arm-handle.ts";
import { Arms } from "./arms.ts";
import { type Arm, armsOf } from "./description.ts";
import { RobotRow } from "./joint-bars.ts";
import { conditionRow, conditionsOf, type NamedCondition } from "./status.ts";
import { Workspaces } from "./workspaces.ts";

const FRAME_WINDOW = 3;
const MAX_FRAME_RATE = 120;

/** All that the page has for a room's robots: handles, the pad, joint bars, statuses, and the stop. */
export class Pendant {
  readonly workspaces = new Workspaces();
  readonly arms: Arms;
  readonly #host: HandleHost;
  readonly #pad: Pad;
  readonly #handles: Rows<Arm, ArmHandle>;
  readonly #robots: Rows<Actor, RobotRow>;
  readonly #conditions = new Rows<NamedCondition>(byId("conditions"), element("li", ""), conditionRow);
  #arms = new Map<string, Arm>();
  #present = false;
  #stream: JointStream | null = null;
  #streamAsked = false;
  #stale = true;

  constructor(host: HandleHost) {
    const { session } = host;
    const { room } = session;
    this.#host = host;
    this.arms = new Arms(session, host.onChange);
    this.#pad = new Pad(session, host.view, this.arms, host.onChange);
    this.#handles = new Rows(byId("arm-handles"), element("span", ""), (arm) => new ArmHandle(host, arm));
    this.#robots = new Rows<Actor, RobotRow>(byId("robots"), element("span", ""), (actor) => {
      const isFirst = [...this.#robots.all()].length === 0;
      return new RobotRow(session, actor, isFirst);
    });

    const listening = new AbortController();
    const { signal } = listening;
    // A press stops at once, and a click is what the keyboard makes.
    for (const type of ["pointerdown", "click"]) byId("stop").addEventListener(type, () => this.#stop(), { signal });
    byId("reset").addEventListener("click", () => this.#call("robot.reset"), { signal });
    window.addEventListener("keydown", ({ key }) => key === "Escape" && this.#stop(), { signal, capture: true });
    window.addEventListener("blur", () => this.#abandon(), { signal });
    document.addEventListener("visibilitychange", () => this.#changeVisibility(), { signal });
    room.on("change", ({ kind }) => {
      if (kind !== "target") this.#stale = true;
    });
    room.on("close", () => {
      listening.abort();
      this.#abandon();
    });
  }

  /** Whether the room has a robot. */
  get present(): boolean {
    return this.#present;
  }

  /** Whether a robot waits for a reset. */
  get stopped(): boolean {
    return [...this.#host.session.room.actors.values()].some(({ robot }) => robot?.stopped);
  }

  get hasArms(): boolean {
    return this.#arms.size > 0;
  }

  /** What can be dragged, in a room that has robots. */
  get hint(): string | undefined {
    if (this.hasArms) return "Drag the dot or an arrow to move, a ring to turn";
    return this.#present ? "Move a joint with its slider" : undefined;
  }

  get holding(): boolean {
    return this.#pad.holding || [...this.#handles.all()].some((handle) => handle.holding);
  }

  drives(target: string): boolean {
    return this.#arms.has(target);
  }

  /** Call once the cast is posed. Says whether the picture has changed. */
  follow(): boolean {
    const changed = this.#stale && this.#takeInRoom();
    return this.workspaces.follow(this.#host.cast) || changed;
  }

  /** Call once the camera is where it will be drawn from. */
  show(targets: Frame["targets"] | undefined): void {
    const frame = this.#stream?.latest;
    for (const [target, { actor, solver }] of this.#arms) {
      this.#handles.get(target)?.show(frame?.actors.get(actor)?.arms[solver], targets?.get(target));
    }
    if (!frame) return;
    this.arms.frame = frame;
    this.#pad.show();
    for (const layout of frame.layout.actors) {
      const state = frame.actors.get(layout.actor);
      if (state) this.#robots.get(layout.actor)?.show(layout, state);
    }
    this.#conditions.setAll(conditionsOf(frame));
    this.#stream?.ack(frame);
  }

  dispose(): void {
    this.workspaces.dispose();
    this.#pad.dispose();
  }

  #takeInRoom(): boolean {
    this.#stale = false;
    const { session } = this.#host;
    const { room } = session;
    const robots = new Map([...room.actors].filter(([, { robot }]) => robot));
    const arms = armsOf(room);
    this.#present = robots.size > 0;
    this.arms.all = arms.filter(({ actor }) => mayChange(session, actor));
    const before = this.#arms;
    this.#arms = new Map(arms.map((arm) => [arm.target, arm]));
    for (const target of before.keys()) if (!this.drives(target)) this.#handles.get(target)?.abandon();
    this.#handles.setAll(new Map(this.arms.all.map((arm) => [arm.target, arm])));
    this.#robots.setAll(robots);
    for (const id of ["pendant", "robot-section"]) byId(id).hidden = !this.#present;
    byId("actor-section").hidden = this.#present && robots.size === room.actors.size;
    // What was refused during a stop is refused no longer.
    if (!this.stopped && !byId("reset").hidden) hideToast();
    byId("reset").hidden = !this.stopped;
    byId("stops").hidden = !hasRole(session, "control");
    if (this.#present && !this.#streamAsked) this.#openStream().catch(this.#host.onError);
    return this.workspaces.show(arms);
  }

  async #openStream(): Promise<void> {
    const { client, room } = this.#host.session;
    this.#streamAsked = true;
    const rate = Math.min(room.rate, MAX_FRAME_RATE);
    this.#stream = await client.openJointStream({ room: room.name, rate, window: FRAME_WINDOW, manualAck: true });
    this.#stream.on("frame", this.#host.onChange);
  }

  /** A hidden page lets go of the joint stream until its next picture. A manual room's would not send its last again. */
  #changeVisibility(): void {
    this.#abandon();
    if (!document.hidden || !this.#stream || this.#host.session.room.clock === "manual") return;
    this.#stream.close();
    this.#stream = null;
    this.#streamAsked = false;
    this.#stale = true;
  }

  #stop(): void {
    if (!this.#present || byId("stops").hidden) return;
    this.#call("robot.stop");
    this.#abandon();
  }

  #abandon(): void {
    this.#pad.abandon();
    for (const handle of this.#handles.all()) handle.abandon();
  }

  #call(method: "robot.stop" | "robot.reset"): void {
    const { client, room } = this.#host.session;
    client.call(method, { room: room.name }).catch(this.#host.onError);
  }
}
