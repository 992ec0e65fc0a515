import type { Vec3 } from "sinew-client";
import { ConeGeometry, Group, Mesh, MeshBasicMaterial, Ray, RingGeometry, Vector3 } from "three";
import type { Stage } from "../stage/stage.ts";

// Lengths are in sizes of the actor.
const RING = new RingGeometry(0.085, 0.105, 48).rotateX(-Math.PI / 2).translate(0, 0.012, 0);
const PIN = new ConeGeometry(0.025, 0.08, 20).rotateX(Math.PI).translate(0, 0.07, 0);
const PAINT = new MeshBasicMaterial({ color: 0x5fe0c8, toneMapped: false });
const DOWN = new Vector3(0, -1, 0);

/** Shows on the ground where an actor has been sent, by any client. */
export class Marker extends Group {
  readonly #ring = new Mesh(RING, PAINT);
  #shown = "";

  constructor() {
    super();
    this.visible = false;
    this.add(this.#ring, new Mesh(PIN, PAINT));
  }

  /** `level` is the height at which the actor stands. Says whether anything looks different. */
  show(to: Vec3 | undefined, level: number, size: number, stage: Stage): boolean {
    if (String(to ?? "") === this.#shown) return false;
    this.#shown = String(to ?? "");
    this.visible = to !== undefined;
    if (!to) return true;
    // The server ignores the point's height, so another client's may be anything.
    const [x, y, z] = to;
    const under = (height: number) => stage.scenery.intersect(new Ray(new Vector3(x, height, z), DOWN));
    const spot = under(y + 0.1 * size) ?? under(level + 100 * size);
    this.position.copy(spot?.point ?? new Vector3(x, level, z));
    this.#ring.quaternion.setFromUnitVectors(this.up, spot?.normal ?? this.up);
    this.scale.setScalar(size);
    return true;
  }
}
