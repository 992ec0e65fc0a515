import type { Frame, Layout, Rig, Skeleton, Skinning } from "sinew-client";
import { Box3, Group } from "three";
import { Figure } from "./figure.ts";
import { disposeModel, loadModel, type Model } from "./model.ts";

export interface CastHost {
  /** Where to fetch a rig's `url`. */
  resolve(url: string): URL;
  skinningOf(actor: string): Skinning;
  describe(rigHash: string): Promise<Rig>;
  /** A model has arrived, so the last frame is worth applying again. */
  onLoad(): void;
  onError(message: string): void;
}

/** The room's figures, kept in step with a stream's layout. */
export class Cast extends Group {
  readonly figures = new Map<string, Figure>();
  readonly #host: CastHost;
  readonly #rigOfFigure = new WeakMap<Figure, string>();
  /** By rig hash; null while loading. */
  readonly #models = new Map<string, Model | null>();
  /** By rig hash, then by the bone's name. */
  readonly #roles = new Map<string, Promise<Map<string, string | null>>>();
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
      if (this.figures.get(name)?.setPose(actor, this.#host.skinningOf(name))) changed = true;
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
      const model = this.#modelOf(skeleton, name);
      if (!model || this.figures.has(name)) continue;
      const figure = new Figure(name, skeleton, model);
      figure.showSkeleton(this.#skeletonsShown);
      void this.#rolesOf(skeleton.rig_hash).then((roles) => figure.setRoles(roles));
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
    for (const [hash, model] of this.#models) {
      if (used.has(hash)) continue;
      if (model) disposeModel(model);
      this.#models.delete(hash);
    }
    for (const hash of this.#roles.keys()) if (!used.has(hash)) this.#roles.delete(hash);
  }

  /** A rig that cannot be described has none, and is posed by its bones' names and shape. */
  #rolesOf(hash: string): Promise<Map<string, string | null>> {
    const roles =
      this.#roles.get(hash) ??
      this.#host.describe(hash).then(
        ({ bones }) => new Map(bones.map(({ name, role }) => [name, role])),
        () => new Map(),
      );
    this.#roles.set(hash, roles);
    return roles;
  }

  #modelOf({ rig_hash: hash, url }: Skeleton, actor: string): Model | null {
    if (url === null) return [];
    if (!this.#models.has(hash)) void this.#load(hash, url, actor);
    return this.#models.get(hash) ?? null;
  }

  async #load(hash: string, url: string, actor: string): Promise<void> {
    this.#models.set(hash, null);
    let model: Model = [];
    let failure: Error | null = null;
    try {
      model = await loadModel(this.#host.resolve(url));
    } catch (error) {
      failure = error as Error;
    }
    // Nothing has reached the GPU yet, so a model that is no longer wanted needs no disposing.
    if (this.#models.get(hash) !== null) return;
    if (failure) this.#host.onError(`Showing "${actor}" as a skeleton, as its model did not load: ${failure.message}`);
    this.#models.set(hash, model);
    this.#layout = null;
    this.#host.onLoad();
  }
}
