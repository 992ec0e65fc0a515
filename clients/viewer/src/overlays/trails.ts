import type { Frame } from "sinew-client";
import { Vector3 } from "three";
import { holderOf, personHolding } from "../people/holders.ts";
import type { Session } from "../session.ts";
import { COLORS, type Drawing, type Overlay, type OverlayKind } from "./overlay.ts";
import type { Pen } from "./pen.ts";

const FADE_SECONDS = 3;
const MOST_TRAILS = 32;
/** A trail is drawn in so many stretches, each of one strength. */
const SHADES = 16;

interface Sample {
  position: Vector3;
  /** On the trails' own clock. */
  time: number;
  color: string;
}

function drawTrail(pen: Pen, samples: Sample[], now: number): void {
  const shadeOf = ({ time }: Sample) => Math.ceil(SHADES * (1 - (now - time) / FADE_SECONDS)) / SHADES;
  let start = 0;
  for (const [index, sample] of samples.entries()) {
    const next = samples[index + 1];
    const alpha = shadeOf(sample);
    if (index === 0 || (next?.color === sample.color && shadeOf(next) === alpha)) continue;
    const points = samples.slice(start, index + 1).map(({ position }) => position);
    pen.line(points, { color: sample.color, width: 1 + 1.5 * alpha, alpha });
    start = index;
  }
}

/** Where the targets have been. In a paused room the trails fade only while a target moves, so they can be studied. */
class Trails implements Overlay {
  readonly #session: Session;
  readonly #trails = new Map<string, Sample[]>();
  #last: Pick<Frame, "tick" | "time" | "epoch"> | null = null;
  #clock = 0;

  constructor(session: Session) {
    this.#session = session;
  }

  draw({ pen, frame, figures }: Drawing): string {
    const crowded = frame.targets.size > MOST_TRAILS;
    const names = crowded ? this.#fewOf(figures.map(({ name }) => name)) : new Set(frame.targets.keys());
    this.#record(frame, names);
    for (const samples of this.#trails.values()) drawTrail(pen, samples, this.#clock);
    if (crowded)
      return "There are many targets, so only those that are held, or that the actors on show follow, leave one.";
    return names.size > 0 ? "" : "This room has no targets. Pull a bone to make one.";
  }

  #fewOf(shown: string[]): Set<string> {
    const { actors, targets } = this.#session.room;
    const held = [...targets.values()].filter(({ holder }) => holder !== null).map(({ target }) => target);
    const solvers = shown.flatMap((name) => actors.get(name)?.solvers ?? []);
    const users = solvers.flatMap((solver): object[] => (solver.type === "full_body" ? solver.effectors : [solver]));
    const followed = users.flatMap((user) => ("target" in user && user.target ? [String(user.target)] : []));
    return new Set([...held, ...followed].slice(0, MOST_TRAILS));
  }

  /** A seek takes targets along no path. A loop does not count, as most go on through it. */
  #hasJumped({ time, epoch }: Frame, seconds: number): boolean {
    const { loop, rate } = this.#session.room;
    if (epoch !== this.#last?.epoch || seconds > FADE_SECONDS) return true;
    const played = time - this.#last.time;
    return Math.abs(played < -seconds - 2 / rate && loop ? played + loop : played) > seconds + 2 / rate;
  }

  #record(frame: Frame, names: Set<string>): void {
    const { rate } = this.#session.room;
    const seconds = Math.max(0, frame.tick - (this.#last?.tick ?? 0)) / rate;
    if (this.#hasJumped(frame, seconds)) this.#trails.clear();
    for (const name of this.#trails.keys()) if (!names.has(name)) this.#trails.delete(name);

    let moves = frame.time !== this.#last?.time;
    for (const name of names) {
      const place = frame.targets.get(name);
      const samples = this.#trails.get(name) ?? [];
      const position = place && new Vector3(...place.position);
      if (!position || samples.at(-1)?.position.equals(position)) continue;
      const isFree = holderOf(this.#session, name) === "nobody";
      const color = isFree ? COLORS.teal : (personHolding(this.#session, name)?.color ?? COLORS.amber);
      samples.push({ position, color, time: this.#clock + seconds });
      this.#trails.set(name, samples);
      moves = true;
    }
    if (moves) this.#clock += seconds;
    // The last to have faded stays, as the start of the next stretch.
    for (const samples of this.#trails.values()) {
      while (samples[1] && this.#clock - samples[1].time >= FADE_SECONDS) samples.shift();
    }
    this.#last = { tick: frame.tick, time: frame.time, epoch: frame.epoch };
  }
}

export const TRAILS: OverlayKind = {
  id: "trails",
  title: "Target trails",
  about: `Where targets have been in the last ${FADE_SECONDS} s.`,
  legend: [
    [COLORS.teal, "Free"],
    [`linear-gradient(to right, ${COLORS.amber}, ${COLORS.violet})`, "Held, in its holder's colour"],
  ],
  create: ({ session }) => new Trails(session),
};
