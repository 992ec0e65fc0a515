// A URDF's visuals as the parts of a model.

import type { MeshFile, Pose, Rig, Shape, Visual } from "sinew-client";
import {
  Box3,
  BoxGeometry,
  type BufferGeometry,
  CapsuleGeometry,
  CylinderGeometry,
  type Material,
  Matrix4,
  Mesh,
  MeshStandardMaterial,
  Quaternion,
  SphereGeometry,
  SRGBColorSpace,
  Vector3,
} from "three";
import type { Model, ModelPart } from "../cast/model.ts";
import { loadMeshFile, type Piece } from "./mesh-files.ts";

const SIDES = 32;
const PLAIN_COLOR = [0.82, 0.83, 0.85, 1] as const;

export interface RobotModel {
  rig: Rig;
  /** Each link in model space, with every joint at 0. */
  rest: Matrix4[];
  parts: Model;
  /** The links that need capsules in place of their meshes. */
  undrawn: Set<number>;
  /** Why files that the server has could not be drawn. */
  failures: string[];
}

/** A URDF's round shapes lie along Z, and three.js's along Y. */
function geometryOf(shape: Shape): BufferGeometry {
  if (shape.shape === "box") return new BoxGeometry(...shape.size);
  if (shape.shape === "sphere") return new SphereGeometry(shape.radius, SIDES, SIDES / 2);
  const { radius, length } = shape;
  const upright =
    shape.shape === "capsule"
      ? new CapsuleGeometry(radius, length, SIDES / 4, SIDES)
      : new CylinderGeometry(radius, radius, length, SIDES);
  return upright.rotateX(Math.PI / 2);
}

function materialOf({ color }: Visual): Material {
  const [red, green, blue, opacity] = color ?? PLAIN_COLOR;
  const material = new MeshStandardMaterial({ roughness: 0.45, opacity, transparent: opacity < 1 });
  material.color.setRGB(red, green, blue, SRGBColorSpace);
  return material;
}

function partOf(visual: Visual, { geometry, material, matrix }: Piece): ModelPart {
  const scale = visual.shape === "mesh" ? new Vector3(...visual.scale) : new Vector3(1, 1, 1);
  const offset = new Matrix4().compose(new Vector3(...visual.position), new Quaternion(...visual.rotation), scale);
  offset.multiply(matrix);
  if (!geometry.boundingBox) geometry.computeBoundingBox();
  const box = (geometry.boundingBox ?? new Box3()).clone().applyMatrix4(offset);
  return {
    node: -1,
    mount: { bone: visual.bone, offset },
    template: new Mesh(geometry, material ?? materialOf(visual)),
    skin: null,
    // Links are not picked, so their triangles are not listed.
    patches: [{ joint: 0, box, corners: [] }],
  };
}

/** Takes the joints' motion out of a pose in local space. */
function restOf(rig: Rig, pose: Pose): Matrix4[] {
  const links = pose.bones.map(({ matrix }) => new Matrix4().fromArray(matrix));
  for (const { name, type, bone, axis } of rig.joints) {
    const [way, back] = [new Vector3(...axis), -(pose.joints[name] ?? 0)];
    const undo = new Matrix4();
    if (type === "prismatic") undo.makeTranslation(way.multiplyScalar(back));
    else undo.makeRotationAxis(way, back);
    links[bone]?.multiply(undo);
  }
  for (const [index, { parent }] of rig.bones.entries()) {
    const above = links[parent ?? -1];
    if (above) links[index]?.premultiply(above);
  }
  return links;
}

/** `pose` is any of the robot's, in local space. */
export async function loadRobot(rig: Rig, pose: Pose, resolve: (url: string) => URL): Promise<RobotModel> {
  const failures: string[] = [];
  const files = new Map<string, Promise<Piece[]>>();
  function read({ url, format, filename }: MeshFile): Promise<Piece[]> | Piece[] {
    if (url === null || format === null) return [];
    const pieces =
      files.get(url) ??
      loadMeshFile(resolve(url), format).catch((error: Error) => {
        failures.push(`"${filename}" did not load: ${error.message}`);
        return [];
      });
    files.set(url, pieces);
    return pieces;
  }

  const undrawn = new Set(rig.visuals.length === 0 ? rig.bones.keys() : []);
  const parts = rig.visuals.map(async (visual) => {
    const pieces =
      visual.shape === "mesh"
        ? await read(visual)
        : [{ geometry: geometryOf(visual), material: null, matrix: new Matrix4() }];
    if (pieces.length === 0) undrawn.add(visual.bone);
    return pieces.map((piece) => partOf(visual, piece));
  });
  return { rig, rest: restOf(rig, pose), parts: (await Promise.all(parts)).flat(), undrawn, failures };
}
