// How a headset and its controllers sit on a humanoid, whatever axes its bones have.

import type { Rig } from "sinew-client";
import { Matrix4, Quaternion, Vector3 } from "three";
import { restOf } from "../cast/rest.ts";
import type { Pose } from "../robots/hold.ts";
import type { Side } from "./tracking.ts";

export const PARTS = ["head", "leftHand", "rightHand"] as const;
export type Part = (typeof PARTS)[number];

/** Where a rig with no eye bones has its eyes, from the head's joint, in heights of that joint. */
const EYES_UP = 0.055;
const EYES_AHEAD = 0.06;
/** From the wrist to the middle of the fist, in lengths of the forearm. */
const FIST_ALONG = 0.28;
/** A handle lies aslant in the fist, so the hand points this many radians from the grip's -Y toward its -Z. */
const GRIP_SLANT = 0.5;

export interface Fit {
  /** Each bone's pose in its tracker's axes, in the model's units. */
  mounts: Record<Part, Pose>;
  /** Above the floor at rest, in the model's units. */
  eyeHeight: number;
  /** The way that it faces, in model space. */
  ahead: Vector3;
  /** The head's bone, and then all below it. */
  headBones: number[];
}

/** The rotation whose +Y is along `y`, and whose +Z is as near to `z` as that allows. */
function rotationWith(y: Vector3, z: Vector3): Quaternion {
  const up = y.clone().normalize();
  const right = up.clone().cross(z).normalize();
  return new Quaternion().setFromRotationMatrix(new Matrix4().makeBasis(right, up, right.clone().cross(up)));
}

function nearestAxis(direction: Vector3): Vector3 {
  const sizes = direction.toArray().map(Math.abs);
  const axis = sizes.indexOf(Math.max(...sizes));
  return new Vector3().setComponent(axis, Math.sign(direction.getComponent(axis)));
}

function mountOf(bone: Pose, tracker: Pose): Pose {
  const back = tracker.rotation.clone().invert();
  return {
    position: bone.position.clone().sub(tracker.position).applyQuaternion(back),
    rotation: bone.rotation.clone().premultiply(back),
  };
}

/** A humanoid's rest pose, by role. */
class Body {
  readonly #rig: Rig;

  constructor(rig: Rig) {
    this.#rig = rig;
  }

  indexOf(role: string): number {
    return this.#rig.bones.findIndex((bone) => bone.role === role);
  }

  has(...roles: string[]): boolean {
    return roles.every((role) => this.indexOf(role) >= 0);
  }

  pose(role: string): Pose {
    return restOf(this.#rig, this.indexOf(role));
  }

  from(start: string, end: string): Vector3 {
    return this.pose(end).position.sub(this.pose(start).position);
  }
}

/** Where a controller would be in the hand. A hand with no fingers is taken to go straight on, thumb ahead. */
function gripIn(body: Body, side: Side, ahead: Vector3): Pose {
  const [hand, index, middle, little] = ["Hand", "IndexProximal", "MiddleProximal", "LittleProximal"].map(
    (name) => side + name,
  ) as [string, string, string, string];
  const forearm = body.from(`${side}LowerArm`, hand);
  const knuckle = [middle, index].find((role) => body.has(role));
  const along = (knuckle ? body.from(hand, knuckle) : forearm.clone()).normalize();
  const thumbward = body.has(index, little) ? body.from(little, index) : ahead;
  const square = rotationWith(along.clone().negate(), thumbward.clone().negate());
  return {
    position: body.pose(hand).position.addScaledVector(along, FIST_ALONG * forearm.length()),
    rotation: square.multiply(new Quaternion().setFromAxisAngle(new Vector3(1, 0, 0), -GRIP_SLANT)),
  };
}

function bonesFrom({ bones }: Rig, top: number): number[] {
  const found = new Set([top]);
  for (const above of found) for (const [bone, { parent }] of bones.entries()) if (parent === above) found.add(bone);
  return [...found];
}

/** `rig` must be a humanoid, with its rest pose. */
export function fitTo(rig: Rig): Fit {
  const body = new Body(rig);
  const up = nearestAxis(body.from("hips", "head"));
  const ahead = body.from("rightUpperLeg", "leftUpperLeg").cross(up).normalize();
  const head = body.pose("head");
  // A model may have its origin at its hips.
  const floor = Math.min(0, body.pose("leftFoot").position.dot(up));
  const height = head.position.dot(up) - floor;
  const eyes = body.has("leftEye", "rightEye")
    ? body.pose("leftEye").position.lerp(body.pose("rightEye").position, 0.5)
    : head.position
        .clone()
        .addScaledVector(up, EYES_UP * height)
        .addScaledVector(ahead, EYES_AHEAD * height);
  const mounts = {
    head: mountOf(head, { position: eyes, rotation: rotationWith(up, ahead.clone().negate()) }),
    leftHand: mountOf(body.pose("leftHand"), gripIn(body, "left", ahead)),
    rightHand: mountOf(body.pose("rightHand"), gripIn(body, "right", ahead)),
  };
  return { mounts, eyeHeight: eyes.dot(up) - floor, ahead, headBones: bonesFrom(rig, body.indexOf("head")) };
}

/** Where a bone goes for its tracker's pose in the room, on an actor of this `scale`. */
export function boneFor(tracker: Pose, mount: Pose, scale: number): Pose {
  return {
    position: mount.position.clone().multiplyScalar(scale).applyQuaternion(tracker.rotation).add(tracker.position),
    rotation: tracker.rotation.clone().multiply(mount.rotation),
  };
}
