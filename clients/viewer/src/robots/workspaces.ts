import { Box3, Box3Helper, Group, Vector3 } from "three";
import type { Arm } from "./description.ts";

const COLOR = 0xc9a35f;

/** The edges of the boxes that the arms' tools stay in. */
export class Workspaces extends Group {
  readonly bounds = new Box3();
  #outlines: Box3Helper[] = [];
  #shown = "[]";

  /** Says whether the picture has changed. */
  show(arms: Arm[]): boolean {
    const boxes = arms.flatMap(({ workspace }) => workspace ?? []);
    const key = JSON.stringify(boxes);
    if (key === this.#shown) return false;
    this.#shown = key;
    for (const outline of this.#outlines) outline.dispose();
    this.clear();
    this.bounds.makeEmpty();
    this.#outlines = boxes.map(
      ({ min, max }) => new Box3Helper(new Box3(new Vector3(...min), new Vector3(...max)), COLOR),
    );
    for (const outline of this.#outlines) {
      this.add(outline);
      this.bounds.union(outline.box);
    }
    return true;
  }

  override dispose(): void {
    this.show([]);
    this.removeFromParent();
  }
}
