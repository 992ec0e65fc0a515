import { AxesHelper, Group, type Material, Vector3 } from "three";
import { BoneShapes, HIGHLIGHTED_BONES } from "../cast/bone-shapes.ts";
import type { Figure } from "../cast/figure.ts";
import type { Joint } from "../cast/joints.ts";

const MAX_CHILDREN = 16;
/** In the figure's joint radii. */
const AXIS_LENGTH = 9;

/** Marks the selected bone on the stage, with its axes and the way to its children. It shows through the body. */
export class BoneMark extends Group {
  readonly #shapes = new BoneShapes(HIGHLIGHTED_BONES, 1 + MAX_CHILDREN);
  readonly #axes = new AxesHelper();
  #index = -1;

  constructor() {
    super();
    this.name = "bone mark";
    Object.assign(this.#axes.material as Material, { depthTest: false, transparent: true });
    this.#axes.setColors(0xff7a7a, 0x8fe07a, 0x6fb0ff);
    this.#axes.renderOrder = HIGHLIGHTED_BONES.order + 2;
    this.add(this.#axes, this.#shapes);
    this.visible = false;
  }

  /** Takes the indices of a bone and of its children. Says whether another bone is marked than before. */
  show(figure: Figure | undefined, index: number, children: number[]): boolean {
    const bone = figure?.bones[index];
    const before = this.#index;
    this.#index = bone ? bone.id : -1;
    this.visible = bone !== undefined;
    if (!figure || !bone) return before !== this.#index;

    const jointAt = (at: number, parent: Joint | null): Joint => {
      const position = new Vector3().setFromMatrixPosition((figure.bones[at] ?? bone).matrixWorld);
      return { name: "", role: null, position, parent, children: [] };
    };
    const joint = jointAt(index, null);
    joint.children = children.slice(0, MAX_CHILDREN).map((child) => jointAt(child, joint));
    this.#shapes.draw([joint, ...joint.children], 1.3 * figure.jointRadius);
    bone.matrixWorld.decompose(this.#axes.position, this.#axes.quaternion, this.#axes.scale);
    this.#axes.scale.setScalar(AXIS_LENGTH * figure.jointRadius);
    return before !== this.#index;
  }

  override dispose(): void {
    this.removeFromParent();
    this.#shapes.dispose();
    this.#axes.dispose();
  }
}
