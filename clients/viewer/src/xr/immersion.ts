import { hasRole } from "../access/rights.ts";
import { conditionsInWords } from "../robots/status.ts";
import { sentence } from "../ui/messages.ts";
import type { Viewer } from "../viewer.ts";
import type { Visit } from "../visit.ts";
import type { Berth } from "./berth.ts";
import { chooseRole, outlookOn } from "./casting.ts";
import { onlooker } from "./onlooker.ts";
import { Puppet } from "./puppet.ts";
import type { Role } from "./role.ts";
import { SIDES, type Tracking, UNTRACKED } from "./tracking.ts";

const MESSAGE_MS = 8000;
/** A picture that stalls, as the first ones do, is no time in which to read. */
const LONGEST_FRAME_MS = 100;
const OUT_OF_TOUCH = "The room cannot be reached. This page keeps trying.";
const TRY_AGAIN = "Press A or X to try again.";

/** What the wearer is doing in the room, through one visit after another, and what they need to be told of it. */
export class Immersion {
  berth: Berth | null = null;
  readonly #viewer: Viewer;
  #visit: Visit | null = null;
  #role: Role | null = null;
  /** Counts the choices of a role, so that one that comes too late is known. */
  #choice = 0;
  #placed = false;
  #last = UNTRACKED;
  #message = { words: "", left: 0 };
  #stepped = 0;
  #unlisten = (): void => {};

  constructor(viewer: Viewer) {
    this.#viewer = viewer;
  }

  /** Whether the wearer has a character's hands. */
  get embodied(): boolean {
    return this.#role instanceof Puppet;
  }

  get words(): string {
    const visit = this.#visit;
    if (!visit) return this.#viewer.visit?.session.room.closed ? OUT_OF_TOUCH : "Loading…";
    const { arms, stopped } = visit.pendant;
    const message = this.#message.left > 0 ? this.#message.words : "";
    const status = arms.frame ? conditionsInWords(arms.frame) : "";
    const reset = stopped ? "To reset, pull a trigger and press A or X." : "";
    const paused = visit.session.room.paused ? "The room is paused." : "";
    return [status || paused, reset, message].filter(Boolean).join("\n");
  }

  step(tracking: Tracking): void {
    const now = performance.now();
    this.#message.left -= Math.min(now - this.#stepped, LONGEST_FRAME_MS);
    this.#stepped = now;
    this.#followVisit();
    if (this.#role instanceof Puppet && this.#role.lost) this.#lookOn(`Your character was taken away. ${TRY_AGAIN}`);
    this.#pressButtons(tracking);
    const role = this.#role;
    if (role && !this.#placed && tracking.head) {
      this.berth = role.place(tracking.head);
      this.#placed = true;
      this.#say(role.greeting);
    }
    if (this.berth && this.#placed) role?.step(tracking, this.berth);
  }

  /** Lets go, and places the wearer anew in the next frame. */
  replace(): void {
    this.step(UNTRACKED);
    this.#placed = false;
  }

  end(): void {
    this.#take(null);
    this.#unlisten();
    this.#visit = null;
  }

  #followVisit(): void {
    const { visit } = this.#viewer;
    const live = visit && !visit.session.room.closed ? visit : null;
    if (this.#visit && live !== this.#visit) this.end();
    // A robot's place is known once it is drawn.
    if (this.#visit || !live || live.cast.loading || !live.session.stream.shown) return;
    this.#visit = live;
    this.#unlisten = live.session.client.on("error", this.#tell);
    void this.#choose(live);
  }

  async #choose(visit: Visit): Promise<void> {
    const { stage, selection } = this.#viewer;
    this.#take(null);
    const choice = this.#choice;
    try {
      const role = await chooseRole(visit, stage.view, selection.actor, this.#tell);
      if (choice === this.#choice) this.#take(role);
      else role.end();
    } catch (error) {
      if (choice === this.#choice) this.#lookOn(`${sentence(error)}\n${TRY_AGAIN}`);
    }
  }

  #take(role: Role | null): void {
    this.#role?.end();
    this.#role = role;
    this.#choice++;
    this.#placed = false;
  }

  #lookOn(why: string): void {
    const visit = this.#visit;
    if (visit) this.#take(onlooker(() => outlookOn(visit, this.#viewer.stage.view), why));
  }

  #pressButtons(tracking: Tracking): void {
    const [visit, last] = [this.#visit, this.#last];
    this.#last = tracking;
    if (!visit) return;
    const pressed = (button: "first" | "stop") =>
      SIDES.some((side) => tracking[side]?.[button] && !last[side]?.[button]);
    const pulled = SIDES.some((side) => (tracking[side]?.trigger ?? 0) > 0.5);
    const { pendant, session } = visit;
    const call = (method: "robot.stop" | "robot.reset") => {
      session.client.call(method, { room: session.room.name }).catch(this.#tell);
    };
    if (pressed("stop") && pendant.present && hasRole(session, "control")) call("robot.stop");
    else if (!pressed("first")) return;
    else if (pendant.stopped && pulled && hasRole(session, "control")) call("robot.reset");
    else if (this.#role?.idle) void this.#choose(visit);
    else this.#placed = false;
  }

  readonly #tell = (problem: unknown): void => this.#say(sentence(problem));

  #say(words: string): void {
    this.#message = { words, left: MESSAGE_MS };
  }
}
