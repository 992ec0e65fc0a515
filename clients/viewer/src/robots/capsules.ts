// What stands in for a robot's missing meshes: capsules between joint origins, and a drum round each axis.

import type { RobotJoint } from "sinew-client";
import {
  type Bone,
  Box3,
  type BufferGeometry,
  CylinderGeometry,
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
import type { RobotModel } from "./robot-model.ts";

const UP = new Vector3(0, 1, 0);
const SIDES = 24;
/** The thickest link's radius, as a share of the longest way from the root to an end. */
const THICKNESS = 0.042;
/** The size that is taken for a robot whose links all have one origin. */
const USUAL_METRES = 0.5;
/** In radii of their link. */
const DRUM_RADIUS = 1.25;
const DRUM_LENGTH = 2.7;
const FOOT_RADIUS = 1.9;
const FINGER_LENGTH = 4;

/** A rod of radius and length 1, with its edges taken off. */
function createDrum(): BufferGeometry {
  const half = [new Vector2(0, 0.5), new Vector2(0.84, 0.5), new Vector2(0.88, 0.5), new Vector2(0.97, 0.47)];
  half.push(new Vector2(1, 0.43), new Vector2(1, 0.4));
  return new LatheGeometry([...half.map(({ x, y }) => new Vector2(x, -y)), ...half.reverse()], SIDES);
}

const BALL = new SphereGeometry(1, SIDES, SIDES / 2);
const ROD = new CylinderGeometry(1, 1, 1, SIDES, 1, true);
const DRUM = createDrum();
const SHELL = new MeshStandardMaterial({ color: 0xdfe2e6, roughness: 0.42 });
const HOUSING = new MeshStandardMaterial({ color: 0x4c5668, roughness: 0.45 });
const CAP = new MeshStandardMaterial({ color: 0x7fb2e5, roughness: 0.35 });

interface Link {
  bone: Bone;
  /** In model space, with every joint at 0. */
  rest: Matrix4;
  parent: Link | undefined;
  joint: RobotJoint | undefined;
  undrawn: boolean;
  /** Whether it, or a link below it, moves or lacks its mesh. The others are mere frames, such as a camera's. */
  solid: boolean;
  children: Link[];
  /** The longest way down to an end. */
  reach: number;
  radius: number;
  /** Where a link that moves, and has none below it, is drawn to. In its own space. */
  finger?: Vector3;
}

const originOf = ({ bone }: Link) => new Vector3().setFromMatrixPosition(bone.matrixWorld);

const restOf = ({ rest }: Link) => new Vector3().setFromMatrixPosition(rest);

function linksOf({ rig, rest, undrawn }: RobotModel, bones: Bone[]): Link[] {
  const joints = new Map(rig.joints.map((joint) => [joint.bone, joint]));
  const links: Link[] = [];
  for (const [index, bone] of bones.entries()) {
    const [parent, joint] = [links[rig.bones[index]?.parent ?? -1], joints.get(index)];
    const solid = undrawn.has(index) || joint !== undefined;
    const shape = { rest: rest[index] ?? new Matrix4(), undrawn: undrawn.has(index), solid, reach: 0, radius: 0 };
    const link = { bone, parent, joint, children: [], ...shape };
    parent?.children.push(link);
    links.push(link);
  }
  for (const link of [...links].reverse()) if (link.parent && link.solid) link.parent.solid = true;
  return links;
}

/** A last link, or one with a single finger, is also drawn to the frames that it carries, such as the tool's. */
function endsOf({ children }: Link): Link[] {
  const solid = children.filter((child) => child.solid);
  const isPalm = solid.length === 1 && solid[0]?.joint && solid[0].children.length === 0;
  return solid.length === 0 || isPalm ? children : solid;
}

/** Whether the link is what a lone arm stands on. */
function isFoot(link: Link): boolean {
  for (let above: Link | undefined = link; above; above = above.parent) {
    if (above.joint || (above !== link && above.undrawn)) return false;
  }
  return endsOf(link).length === 1;
}

/** A finger points across its axis: to the tool's frame if its hand has one, or else on as the way to it did. */
function fingerOf(link: Link): Vector3 {
  const toLink = link.rest.clone().invert();
  const axis = new Vector3(...(link.joint?.axis ?? []));
  const wayTo = (other: Link) => restOf(other).applyMatrix4(toLink).projectOnPlane(axis);
  const ways = (link.parent?.children ?? []).filter(({ solid }) => !solid).map(wayTo);
  for (let above = link.parent; above; above = above.parent) ways.push(wayTo(above).negate());
  return ways.find((way) => way.length() > 1e-4)?.normalize() ?? new Vector3();
}

/** Links thin out toward the ends. */
function measure(links: Link[]): void {
  for (const link of [...links].reverse()) {
    link.reach = Math.max(0, ...endsOf(link).map((end) => end.reach + restOf(end).distanceTo(restOf(link))));
  }
  const longest = links.reduce((most, { undrawn, reach }) => (undrawn ? Math.max(most, reach) : most), 0);
  const whole = longest || links[0]?.reach || USUAL_METRES;
  for (const link of links) {
    link.radius = THICKNESS * whole * (0.02 + link.reach / whole) ** 0.27;
    if (!link.joint || link.children.length > 0) continue;
    link.finger = fingerOf(link).multiplyScalar(FINGER_LENGTH * link.radius);
  }
}

/** Instances of one shape that is a unit long on Y, filled anew for each pose. */
class Batch extends InstancedMesh {
  constructor(geometry: BufferGeometry, material: Material, capacity: number) {
    super(geometry, material, capacity);
    this.frustumCulled = false;
    this.castShadow = true;
    this.receiveShadow = true;
  }

  put(centre: Vector3, along: Vector3, radius: number, length: number): void {
    const turn = new Quaternion().setFromUnitVectors(UP, along);
    this.setMatrixAt(this.count++, new Matrix4().compose(centre, turn, new Vector3(radius, length, radius)));
    this.instanceMatrix.needsUpdate = true;
  }
}

export class Capsules extends Group {
  readonly #links: Link[];
  readonly #batches: Record<"balls" | "rods" | "drums" | "caps", Batch>;
  readonly #bounds = new Box3();

  constructor(model: RobotModel, bones: Bone[]) {
    super();
    this.#links = linksOf(model, bones);
    measure(this.#links);
    this.#batches = {
      balls: new Batch(BALL, SHELL, 4 * bones.length),
      rods: new Batch(ROD, SHELL, 2 * bones.length),
      drums: new Batch(DRUM, HOUSING, bones.length),
      caps: new Batch(DRUM, CAP, bones.length),
    };
    this.add(...Object.values(this.#batches));
  }

  /** Call after the bones have moved. Gives a box round the shapes, which lasts until the next call. */
  follow(): Box3 {
    this.#bounds.makeEmpty();
    for (const batch of Object.values(this.#batches)) batch.count = 0;
    for (const link of this.#links) if (link.undrawn) this.#draw(link);
    return this.#bounds;
  }

  override dispose(): void {
    for (const batch of Object.values(this.#batches)) batch.dispose();
  }

  #draw(link: Link): void {
    const { matrixWorld } = link.bone;
    const radius = link.radius * matrixWorld.getMaxScaleOnAxis();
    const origin = originOf(link);
    if (isFoot(link)) {
      this.#bounds.expandByPoint(origin);
      const up = new Vector3(0, 0, 1).transformDirection(matrixWorld);
      this.#batches.drums.put(
        origin.clone().addScaledVector(up, 0.25 * radius),
        up,
        FOOT_RADIUS * radius,
        0.5 * radius,
      );
    } else {
      this.#addBall(origin, radius);
    }
    for (const end of endsOf(link)) {
      // No thicker than what it leads to can cover.
      this.#addCapsule(origin, originOf(end), radius * Math.min(1, (1.15 * end.radius) / link.radius));
    }
    if (link.finger) this.#addCapsule(origin, link.finger.clone().applyMatrix4(matrixWorld), radius);
    if (!link.joint || link.joint.type === "prismatic") return;
    const axis = new Vector3(...link.joint.axis).transformDirection(matrixWorld);
    this.#batches.drums.put(origin, axis, DRUM_RADIUS * radius, DRUM_LENGTH * radius);
    this.#batches.caps.put(origin, axis, 0.75 * DRUM_RADIUS * radius, 1.08 * DRUM_LENGTH * radius);
  }

  #addCapsule(from: Vector3, to: Vector3, radius: number): void {
    const way = to.clone().sub(from);
    const length = way.length();
    if (length === 0) return;
    this.#batches.rods.put(from.clone().lerp(to, 0.5), way.normalize(), radius, length);
    this.#addBall(to, radius);
  }

  #addBall(centre: Vector3, radius: number): void {
    this.#batches.balls.put(centre, UP, radius, radius);
    this.#bounds.union(new Box3().expandByPoint(centre).expandByScalar(radius));
  }
}
