import type { Frame, Layout, Pose, Rig, RigBone, Skeleton, Skinning } from "sinew-client";
import { Box3, Group } from "three";
import { loadRobot, type RobotModel } from "../robots/robot-model.ts";
import { Figure } from "./figure.ts";
import { disposeModel, loadModel, type Model } from "./model.ts";

export interface CastHost {
  /** Where to fetch a rig's `url`. */
  resolve(url: string): URL;
  skinningOf(actor: string): Skinning;
  describe(rigHash: string): Promise<Rig>;
  localPoseOf(actor: string): Promise<Pose>;
  /** A model has arrived, so the last frame is worth applying again. */
  onLoad(): void;
  onError(message: string): void;
}

/** How a rig is drawn. */
interface Look {
  model: Model;
  robot: RobotModel | null;
}

/** The room's figures, kept in step with a stream's layout. */
export class Cast extends Group {
  readonly figures = new Map<string, Figure>();
  readonly #host: CastHost;
  readonly #rigOfFigure = new WeakMap<Figure, string>();
  /** By rig hash; null while loading. */
  readonly #models = new Map<string, Look | null>();
  /** By rig hash, then by the bone's name. */
  readonly #details = new Map<string, Promise<Map<string, RigBone>>>();
  /** The layout that `figures` matches, or null if it must be matched again. */
  #layout: Layout | null = null;
  #skeletonsShown = false;
  #revision = 0;

  constructor(host: CastHost) {
    super();
    this.#host = host;
  }

  get loading(): boolean {
    return [...this.#models.values()].includes(null);
  }

  /** Grows whenever a figure comes or goes. */
  get revision(): number {
    return this.#revision;
  }

  bounds(): Box3 {
    const bounds = new Box3();
    for (const figure of this.figures.values()) bounds.union(figure.bounds);
    return bounds;
  }

  showSkeletons(shown: boolean): void {
    this.#skeletonsShown = shown;
    for (const figure of this.figures.values()) figure.showSkeleton(shown);
  }

  /** Poses the figures, and says whether anything looks different. */
  apply(frame: Frame): boolean {
    const revision = this.#revision;
    if (frame.layout !== this.#layout) this.#match(frame.layout);
    let changed = revision !== this.#revision;
    for (const [name, actor] of frame.actors) {
      const figure = this.figures.get(name);
      if (figure?.setPose(actor, this.#host.skinningOf(name))) changed = true;
      if (figure?.materials.scrollTo(frame.time)) changed = true;
    }
    return changed;
  }

  override dispose(): void {
    this.removeFromParent();
    this.#keepOnly(new Map());
  }

  #match(layout: Layout): void {
    this.#layout = layout;
    const skeletons = new Map(
      layout.actors.map(({ actor, skeleton }) => [actor, layout.skeletons[skeleton] as Skeleton]),
    );
    this.#keepOnly(skeletons);
    for (const [name, skeleton] of skeletons) {
      const look = this.#lookOf(skeleton, name);
      if (!look || this.figures.has(name)) continue;
      const figure = new Figure(name, skeleton, look.model, look.robot);
      figure.showSkeleton(this.#skeletonsShown);
      void this.#detailsOf(skeleton.rig_hash).then((details) => {
        figure.setDetails(details);
        if (figure.joints.some(({ end }) => end)) this.#host.onLoad();
      });
      this.#rigOfFigure.set(figure, skeleton.rig_hash);
      this.figures.set(name, figure);
      this.add(figure);
      this.#revision++;
    }
  }

  #keepOnly(actors: Map<string, Skeleton>): void {
    for (const [name, figure] of this.figures) {
      if (actors.get(name)?.rig_hash === this.#rigOfFigure.get(figure)) continue;
      figure.dispose();
      this.figures.delete(name);
      this.#revision++;
    }
    const used = new Set([...actors.values()].map((skeleton) => skeleton.rig_hash));
    for (const [hash, look] of this.#models) {
      if (used.has(hash)) continue;
      if (look) disposeModel(look.model);
      this.#models.delete(hash);
    }
    for (const hash of this.#details.keys()) if (!used.has(hash)) this.#details.delete(hash);
  }

  /** A rig that cannot be described has no roles, and is posed by its bones' names and shape. */
  #detailsOf(hash: string): Promise<Map<string, RigBone>> {
    const details =
      this.#details.get(hash) ??
      this.#host.describe(hash).then(
        ({ bones }) => new Map(bones.map((bone) => [bone.name, bone])),
        () => new Map(),
      );
    this.#details.set(hash, details);
    return details;
  }

  #lookOf({ rig_hash: hash, url }: Skeleton, actor: string): Look | null {
    if (!this.#models.has(hash)) void this.#load(hash, url, actor);
    return this.#models.get(hash) ?? null;
  }

  /** A rig with no model may be a robot, whose description says what to draw. */
  async #fetch(hash: string, url: string | null, actor: string): Promise<Look> {
    if (url !== null) return { model: await loadModel(this.#host.resolve(url)), robot: null };
    const rig = await this.#host.describe(hash);
    if (!rig.robot) return { model: [], robot: null };
    const robot = await loadRobot(rig, await this.#host.localPoseOf(actor), (path) => this.#host.resolve(path));
    return { model: robot.parts, robot };
  }

  async #load(hash: string, url: string | null, actor: string): Promise<void> {
    this.#models.set(hash, null);
    let look: Look = { model: [], robot: null };
    let failure: Error | null = null;
    try {
      look = await this.#fetch(hash, url, actor);
    } catch (error) {
      failure = error as Error;
    }
    // Nothing has reached the GPU yet, so a model that is no longer wanted needs no disposing.
    if (this.#models.get(hash) !== null) return;
    if (failure) this.#host.onError(`Showing "${actor}" as a skeleton, as its model did not load: ${failure.message}`);
    const [unread] = look.robot?.failures ?? [];
    if (unread) this.#host.onError(`Showing capsules on "${actor}", as ${unread}`);
    this.#models.set(hash, look);
    this.#layout = null;
    this.#host.onLoad();
  }
}
