import { CapsuleGeometry, Group, Mesh, MeshStandardMaterial, PerspectiveCamera } from "three";
import type { Berth } from "./berth.ts";
import { Sign } from "./sign.ts";
import { SIDES, type Tracking } from "./tracking.ts";

/** In the wearer's metres. */
const NEAR = 0.05;
const FAR = 500;

/** The wearer's own space in the scene, with their eyes, their controllers and the sign that they read. */
export class Wearer extends Group {
  readonly eyes = new PerspectiveCamera(90, 1, NEAR, FAR);
  readonly sign = new Sign();
  readonly #shape = new CapsuleGeometry(0.018, 0.08).rotateX(Math.PI / 2);
  readonly #material = new MeshStandardMaterial({ color: 0x5fe0c8, roughness: 0.6 });
  readonly #controllers = { left: new Mesh(this.#shape, this.#material), right: new Mesh(this.#shape, this.#material) };

  constructor() {
    super();
    this.add(this.eyes, this.sign, this.#controllers.left, this.#controllers.right);
  }

  moveTo({ position, rotation, scale }: Berth): void {
    this.position.copy(position);
    this.quaternion.copy(rotation);
    this.scale.setScalar(scale);
  }

  showControllers(tracking: Tracking): void {
    for (const side of SIDES) {
      const [mesh, pose] = [this.#controllers[side], tracking[side]?.pose];
      mesh.visible = Boolean(pose);
      if (!pose) continue;
      mesh.position.copy(pose.position);
      mesh.quaternion.copy(pose.rotation);
    }
  }

  override dispose(): void {
    this.removeFromParent();
    this.sign.dispose();
    this.#shape.dispose();
    this.#material.dispose();
  }
}
