import type { Collider } from "sinew-client";
import { CapsuleGeometry, DoubleSide, Mesh, MeshLambertMaterial, SphereGeometry, Vector3 } from "three";
import { EndlessPlane } from "./shapes.ts";

const SEGMENTS = 32;
const COLOR = 0x6f9bd8;

/** See-through, so that what rests against a collider shows from every side. */
const SOLID = new MeshLambertMaterial({ color: COLOR, transparent: true, opacity: 0.72 });
const SHEET = new MeshLambertMaterial({
  color: COLOR,
  transparent: true,
  opacity: 0.14,
  depthWrite: false,
  side: DoubleSide,
  // One often lies in the ground.
  polygonOffset: true,
  polygonOffsetFactor: -1,
  polygonOffsetUnits: -1,
});

export function createCollider(collider: Collider): Mesh {
  if (collider.type === "plane") return new EndlessPlane(collider, SHEET);
  const ends = collider.type === "sphere" ? [collider.center, collider.center] : [collider.start, collider.end];
  const [start, end] = ends.map((point = [0, 0, 0]) => new Vector3(...point)) as [Vector3, Vector3];
  const length = start.distanceTo(end);
  const geometry =
    length > 0
      ? new CapsuleGeometry(collider.radius, length, SEGMENTS / 4, SEGMENTS)
      : new SphereGeometry(collider.radius, SEGMENTS, SEGMENTS / 2);
  const mesh = new Mesh(geometry, SOLID);
  mesh.position.lerpVectors(start, end, 0.5);
  if (length > 0) mesh.quaternion.setFromUnitVectors(mesh.up, end.sub(start).normalize());
  mesh.castShadow = true;
  mesh.receiveShadow = true;
  return mesh;
}
