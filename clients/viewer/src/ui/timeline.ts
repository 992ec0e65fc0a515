import { mayRunTimeline } from "../access/rights.ts";
import type { Session } from "../session.ts";
import { offerCall } from "./copy-call.ts";
import { byId, element, isTyping, setText } from "./dom.ts";
import { showToast } from "./messages.ts";
import { Ruler } from "./ruler.ts";
import { Slider } from "./slider.ts";

/** Lets springs be in their swing at the time sought, and not at rest. */
const PREROLL_SECONDS = 0.5;
const STEP_SECONDS = 0.01;
/** A timeline with no loop has no end, so the bar shows two such stretches, the later of which holds the time. */
const STRETCH_SECONDS = 10;
/** A key that is held down gets no further ahead of the server than this. */
const MOST_WAITING_STEPS = 4;
const FIGURE_SPACE = "\u2007";

/** Controls to which Space means something. */
const PRESSING = "button:not(.handle), summary, [role=treeitem], input:not([type=range])";

function spanAround(time: number, loop: number | null): [start: number, end: number] {
  if (loop !== null) return [0, loop];
  const start = STRETCH_SECONDS * Math.max(0, Math.floor(time / STRETCH_SECONDS) - 1);
  return [start, start + 2 * STRETCH_SECONDS];
}

function iconButton(className: string, label: string, onClick: () => void, key?: string): HTMLButtonElement {
  const button = element("button", className);
  button.title = label;
  if (key) button.ariaKeyShortcuts = key;
  button.addEventListener("click", onClick);
  return button;
}

/** The bar under the stage: back to the start, pause or resume, step and scrub. All act on the room, for every viewer. */
export class Timeline {
  readonly #session: Session;
  readonly #rewind = iconButton("rewind", "Back to the start", () => void this.#seek(0).catch(showToast));
  readonly #back = iconButton("step-back", "One tick back", () => this.#queueStep(-1), ",");
  readonly #toggle = iconButton("toggle", "Pause", () => this.#setPaused(!this.#session.room.paused), "Space");
  readonly #forward = iconButton("step-forward", "One tick forward", () => this.#queueStep(1), ".");
  readonly #slider = new Slider("Time", STEP_SECONDS, (time) => this.#seek(time));
  readonly #ruler: Ruler;
  readonly #track: HTMLElement;
  readonly #clock = element("span", "clock");
  readonly #count = element("span", "steps quiet wide");
  readonly #take = element("span", "take quiet");
  readonly #steps: number[] = [];
  #pausedToScrub = false;
  #seekable = true;

  constructor(session: Session) {
    const { room } = session;
    this.#session = session;
    this.#ruler = new Ruler(session);
    this.#slider.onGrab = () => {
      if (room.paused || room.clock === "manual") return;
      this.#pausedToScrub = true;
      const temporary = room.replay !== null || ![...room.actors.values()].some(({ robot }) => robot);
      session.client.notify("room.pause", { room: room.name, temporary });
    };
    this.#slider.onRelease = () => {
      if (this.#pausedToScrub) this.#setPaused(false);
      this.#pausedToScrub = false;
    };
    this.#track = element("div", "time-track", this.#ruler.element, this.#slider.element);
    this.#track.addEventListener("pointermove", ({ offsetX }) => {
      this.#track.title = this.#ruler.describe(offsetX);
    });
    this.#count.title = "Ticks from the start of the timeline";
    const buttons = [this.#rewind, this.#back, this.#toggle, this.#forward];
    byId("timeline").replaceChildren(...buttons, this.#track, this.#clock, this.#count, this.#take);
    this.#offerCalls();

    const listening = new AbortController();
    room.on("close", () => listening.abort());
    document.addEventListener("keydown", (event) => this.#key(event), { signal: listening.signal });
  }

  /** A room with an arm cannot be sought, but a take of one can. */
  update(time: number, hasArms: boolean): void {
    const { paused, clock, rate, recording, replay } = this.#session.room;
    const seekable = !hasArms || replay !== null;
    const loop = replay?.duration ?? this.#session.room.loop;
    const take = recording ?? replay;
    this.#take.hidden = !take;
    this.#take.classList.toggle("recording", recording !== null);
    setText(this.#take, recording ? "Recording" : "Replay");
    if (take && this.#take.title !== (take.label ?? take.take)) this.#take.title = take.label ?? take.take;
    this.#seekable = seekable;
    const controls = mayRunTimeline(this.#session);
    const seeks = seekable && controls;
    for (const control of [this.#rewind, this.#back, this.#slider.element]) control.hidden = !seeks;
    this.#forward.hidden = !controls || (!seekable && clock !== "manual");
    this.#toggle.hidden = !controls || clock === "manual";
    const [start, end] = spanAround(time, loop);
    this.#slider.show(time, start, end);
    this.#ruler.show(start, end);
    if (!seeks) this.#track.style.setProperty("--played", `${(100 * (time - start)) / (end - start)}%`);
    // Padded, or the bar would change its length under the pointer.
    const padded = (value: number, most: number, digits: number) =>
      value.toFixed(digits).padStart(most.toFixed(digits).length, FIGURE_SPACE);
    const now = padded(time, end, 2);
    setText(this.#clock, loop === null ? `${now} s` : `${now} / ${loop.toFixed(2)} s`);
    setText(this.#count, `tick ${padded(time * rate, end * rate, 0)}`);
    const label = paused ? "Resume" : "Pause";
    if (this.#toggle.title !== label) this.#toggle.title = label;
  }

  get #forwardMethod(): "room.advance" | "room.step" {
    return this.#seekable ? "room.advance" : "room.step";
  }

  #offerCalls(): void {
    const { room } = this.#session;
    const params = { room: room.name };
    offerCall(this.#rewind, () => ({ method: "room.seek", params: this.#seekParams(0) }));
    offerCall(this.#toggle, () => ({ method: room.paused ? "room.resume" : "room.pause", params }));
    offerCall(this.#forward, () => ({ method: this.#forwardMethod, params }));
    const shown = () => this.#session.stream.shown?.time ?? 0;
    offerCall(this.#back, () => ({ method: "room.seek", params: this.#seekParams(this.#tickBefore(shown())) }));
    offerCall(this.#clock, () => ({ method: "room.seek", params: this.#seekParams(shown()) }));
  }

  #seekParams(time: number) {
    return { room: this.#session.room.name, time, preroll: PREROLL_SECONDS };
  }

  #seek(time: number): Promise<unknown> {
    return this.#session.client.call("room.seek", this.#seekParams(time));
  }

  #setPaused(paused: boolean): void {
    const { client, room } = this.#session;
    client.notify(paused ? "room.pause" : "room.resume", { room: room.name });
  }

  /** A scrub may have left the time between two ticks. From 0, a loop goes round to its last. */
  #tickBefore(time: number): number {
    const { rate, loop } = this.#session.room;
    return Math.max(0, Math.ceil((time || (loop ?? 0)) * rate - 1e-4) - 1) / rate;
  }

  #queueStep(way: number): void {
    if (this.#steps.length < MOST_WAITING_STEPS && this.#steps.push(way) === 1) void this.#takeSteps();
  }

  /** One after another, as a step back starts from where the last has left the room. The picture is behind that. */
  async #takeSteps(): Promise<void> {
    const { client, room } = this.#session;
    const params = { room: room.name };
    try {
      for (; this.#steps[0]; this.#steps.shift()) {
        const { time } = await client.call(room.clock === "manual" ? "room.stats" : "room.pause", params);
        await (this.#steps[0] > 0 ? client.call(this.#forwardMethod, params) : this.#seek(this.#tickBefore(time)));
      }
    } catch (error) {
      this.#steps.length = 0;
      showToast(error);
    }
  }

  /** A key presses its button, unless it means something to the control that has the focus. */
  #key(event: KeyboardEvent): void {
    const { key, target } = event;
    const button = { " ": this.#toggle, ",": this.#back, ".": this.#forward }[key];
    if (!button || button.hidden || event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    const taken = key === " " ? `dialog *, ${PRESSING}` : "dialog *";
    if (isTyping(event) || (target instanceof Element && target.matches(taken))) return;
    event.preventDefault();
    if (!event.repeat || key !== " ") button.click();
  }
}
