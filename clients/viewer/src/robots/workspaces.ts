import { Box3, Box3Helper, Group, Vector3 } from "three";
import type { Cast } from "../cast/cast.ts";
import type { Arm } from "./description.ts";

const COLOR = 0xc9a35f;

type Workspace = NonNullable<Arm["workspace"]> & Pick<Arm, "actor" | "base">;

/** The edges of a box in the axes of an arm's base link, which carries it. */
class Outline extends Group {
  readonly #workspace: Workspace;
  readonly #edges: Box3Helper;

  constructor(workspace: Workspace) {
    super();
    this.#workspace = workspace;
    this.#edges = new Box3Helper(new Box3(new Vector3(...workspace.min), new Vector3(...workspace.max)), COLOR);
    this.matrixAutoUpdate = false;
    this.visible = false;
    this.add(this.#edges);
  }

  /** In the room. */
  bounds(): Box3 {
    return this.visible ? this.#edges.box.clone().applyMatrix4(this.matrix) : new Box3();
  }

  /** Says whether it looks different. */
  follow({ figures }: Cast): boolean {
    const link = figures.get(this.#workspace.actor)?.bone(this.#workspace.base);
    if (link ? this.visible && this.matrix.equals(link.matrixWorld) : !this.visible) return false;
    this.visible = link !== undefined;
    if (link) this.matrix.copy(link.matrixWorld);
    this.matrixWorldNeedsUpdate = true;
    return true;
  }

  override dispose(): void {
    this.#edges.dispose();
    this.removeFromParent();
  }
}

/** The boxes that the arms' tools stay in. */
export class Workspaces extends Group {
  #outlines: Outline[] = [];
  #shown = "[]";

  get bounds(): Box3 {
    return this.#outlines.reduce((bounds, outline) => bounds.union(outline.bounds()), new Box3());
  }

  /** Says whether the picture has changed, as does `follow`. */
  show(arms: Arm[]): boolean {
    const boxes = arms.flatMap(({ workspace, actor, base }) => (workspace ? [{ ...workspace, actor, base }] : []));
    const key = JSON.stringify(boxes);
    if (key === this.#shown) return false;
    this.#shown = key;
    for (const outline of this.#outlines) outline.dispose();
    this.#outlines = boxes.map((box) => new Outline(box));
    for (const outline of this.#outlines) this.add(outline);
    return true;
  }

  /** Puts each box where its base link is drawn. */
  follow(cast: Cast): boolean {
    return this.#outlines.map((outline) => outline.follow(cast)).includes(true);
  }

  override dispose(): void {
    this.show([]);
    this.removeFromParent();
  }
}
