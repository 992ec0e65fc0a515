import {
  type BufferGeometry,
  Group,
  InstancedMesh,
  LatheGeometry,
  type Material,
  Matrix4,
  MeshStandardMaterial,
  Quaternion,
  SphereGeometry,
  Vector2,
  Vector3,
} from "three";
import { type Joint, lengthOf } from "./joints.ts";

const UP = new Vector3(0, 1, 0);
const BALL = new SphereGeometry(1, 16, 10);
/** The animator's octahedron: one unit long on +Y, and widest near its start. */
const SHAFT = new LatheGeometry([new Vector2(0, 0), new Vector2(1, 0.16), new Vector2(0, 1)], 4).toNonIndexed();
SHAFT.computeVertexNormals();

export interface BoneStyle {
  ball: Material;
  shaft: Material;
  /** Drawn after everything of a lower order. 0 for bones that stand in the scene like any solid. */
  order: number;
}

function seenThrough(color: number, opacity: number): Material {
  const glow = { emissive: color, emissiveIntensity: 0.35 };
  return new MeshStandardMaterial({ color, ...glow, opacity, transparent: true, depthTest: false, depthWrite: false });
}

export const SOLID_BONES: BoneStyle = {
  ball: new MeshStandardMaterial({ color: 0x6f88b0, roughness: 0.4 }),
  shaft: new MeshStandardMaterial({ color: 0xd9d4c9, roughness: 0.6 }),
  order: 0,
};
export const OVERLAY_BONES: BoneStyle = {
  ball: seenThrough(0xffffff, 0.95),
  shaft: seenThrough(0x86a9e6, 0.7),
  order: 101, // after MToon's transparent materials
};
export const HIGHLIGHTED_BONES: BoneStyle = {
  ball: seenThrough(0x35d6b8, 1),
  shaft: seenThrough(0x22b89d, 0.85),
  order: 103,
};

function ballRadius(joint: Joint, largest: number): number {
  const longest = Math.max(lengthOf(joint), ...joint.children.map(lengthOf));
  return longest > 0 ? Math.min(largest, 0.14 * longest) : largest;
}

/** Joints drawn as balls, with a shaft between each two that are parent and child, and from each to its end. */
export class BoneShapes extends Group {
  readonly #balls: InstancedMesh;
  readonly #shafts: InstancedMesh;

  constructor(style: BoneStyle, capacity: number) {
    super();
    this.#shafts = this.#addInstances(SHAFT, style.shaft, 2 * capacity, style.order);
    this.#balls = this.#addInstances(BALL, style.ball, capacity, style.order && style.order + 1);
  }

  /** `radius` is that of the largest ball. */
  draw(joints: readonly Joint[], radius: number): void {
    const shown = new Set(joints);
    const [matrix, turn, along, scale] = [new Matrix4(), new Quaternion(), new Vector3(), new Vector3()];
    const addShaft = (from: Vector3, to: Vector3) => {
      const length = from.distanceTo(to);
      if (length === 0) return;
      const width = Math.min(1.7 * radius, 0.12 * length);
      turn.setFromUnitVectors(UP, along.subVectors(to, from).normalize());
      this.#shafts.setMatrixAt(this.#shafts.count++, matrix.compose(from, turn, scale.set(width, length, width)));
    };
    this.#balls.count = 0;
    this.#shafts.count = 0;
    for (const joint of joints) {
      const ball = ballRadius(joint, radius);
      this.#balls.setMatrixAt(this.#balls.count++, matrix.makeScale(ball, ball, ball).setPosition(joint.position));
      if (joint.parent && shown.has(joint.parent)) addShaft(joint.parent.position, joint.position);
      if (joint.end) addShaft(joint.position, joint.end);
    }
    this.#balls.instanceMatrix.needsUpdate = true;
    this.#shafts.instanceMatrix.needsUpdate = true;
  }

  override dispose(): void {
    this.removeFromParent();
    this.#balls.dispose();
    this.#shafts.dispose();
  }

  #addInstances(geometry: BufferGeometry, material: Material, capacity: number, order: number): InstancedMesh {
    const mesh = new InstancedMesh(geometry, material, capacity);
    mesh.count = 0;
    mesh.frustumCulled = false;
    mesh.renderOrder = order;
    mesh.castShadow = order === 0;
    this.add(mesh);
    return mesh;
  }
}
