import type { Pose, Rig, RigBone, Skeleton } from "sinew-client";
import { loadRobot, type RobotModel } from "../robots/robot-model.ts";
import { disposeModel, loadModel, type Model } from "./model.ts";

export interface LookHost {
  /** Where to fetch a rig's `url`. */
  resolve(url: string): URL;
  describe(rigHash: string): Promise<Rig>;
  localPoseOf(actor: string): Promise<Pose>;
  onError(message: string): void;
}

/** How a rig is drawn. */
export interface Look {
  model: Model;
  robot: RobotModel | null;
  /** By the bone's name. A rig that cannot be described has none, and is posed by its bones' names and shape. */
  details: Map<string, RigBone>;
}

/** The looks of the rigs that are on stage. */
export class Looks {
  readonly #host: LookHost;
  readonly #onLoad: () => void;
  /** By rig hash; null while loading. */
  readonly #looks = new Map<string, Look | null>();

  constructor(host: LookHost, onLoad: () => void) {
    this.#host = host;
    this.#onLoad = onLoad;
  }

  get loading(): boolean {
    return [...this.#looks.values()].includes(null);
  }

  all(): Look[] {
    return [...this.#looks.values()].filter((look) => look !== null);
  }

  /** Null until it has loaded. `actor` is one that has the rig. */
  of({ rig_hash: hash, url }: Skeleton, actor: string): Look | null {
    if (!this.#looks.has(hash)) void this.#load(hash, url, actor);
    return this.#looks.get(hash) ?? null;
  }

  keepOnly(hashes: { has(hash: string): boolean }): void {
    for (const [hash, look] of this.#looks) {
      if (hashes.has(hash)) continue;
      if (look) disposeModel(look.model);
      this.#looks.delete(hash);
    }
  }

  /** A rig with no model may be a robot, whose description says what to draw. */
  async #fetch(url: string | null, described: Promise<Rig>, actor: string): Promise<Omit<Look, "details">> {
    if (url !== null) return { model: await loadModel(this.#host.resolve(url)), robot: null };
    const rig = await described;
    if (!rig.robot) return { model: [], robot: null };
    const robot = await loadRobot(rig, await this.#host.localPoseOf(actor), (path) => this.#host.resolve(path));
    return { model: robot.parts, robot };
  }

  async #load(hash: string, url: string | null, actor: string): Promise<void> {
    this.#looks.set(hash, null);
    const described = this.#host.describe(hash);
    const [rig, fetched] = await Promise.allSettled([described, this.#fetch(url, described, actor)]);
    // Nothing has reached the GPU yet, so a model that is no longer wanted needs no disposing.
    if (this.#looks.get(hash) !== null) return;
    if (fetched.status === "rejected") {
      this.#host.onError(`Showing "${actor}" as a skeleton, as its model did not load: ${fetched.reason.message}`);
    }
    const { model, robot } = fetched.status === "fulfilled" ? fetched.value : { model: [], robot: null };
    const [unread] = robot?.failures ?? [];
    if (unread) this.#host.onError(`Showing capsules on "${actor}", as ${unread}`);
    const bones = rig.status === "fulfilled" ? rig.value.bones : [];
    this.#looks.set(hash, { model, robot, details: new Map(bones.map((bone) => [bone.name, bone])) });
    this.#onLoad();
  }
}
