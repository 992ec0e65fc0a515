// What a headset and its controllers say in one frame.

import { Quaternion, Vector3 } from "three";
import type { Pose } from "../robots/hold.ts";

export const SIDES = ["left", "right"] as const;
export type Side = (typeof SIDES)[number];

export interface Controller {
  /** Of the grip space, or null while it is not tracked. */
  pose: Pose | null;
  /** These two go from 0 to 1. */
  trigger: number;
  grip: number;
  /** A or X. */
  first: boolean;
  /** B, Y, or a press on the stick or the touchpad. */
  stop: boolean;
}

/** Poses are in the wearer's own space, whose floor is at 0. */
export interface Tracking {
  head: Pose | null;
  left: Controller | null;
  right: Controller | null;
}

export const UNTRACKED: Tracking = { head: null, left: null, right: null };

/** In the `xr-standard` mapping, and after it as most controllers have them. */
const BUTTONS = { trigger: 0, grip: 1, touchpad: 2, stick: 3, first: 4, second: 5 };

function poseOf({ transform: { position, orientation } }: XRPose): Pose {
  return { position: new Vector3().copy(position), rotation: new Quaternion().copy(orientation) };
}

function controllerOf(frame: XRFrame, space: XRReferenceSpace, side: Side, headFound: boolean): Controller | null {
  const source = [...frame.session.inputSources].find(({ handedness, gripSpace }) => handedness === side && gripSpace);
  if (!source?.gripSpace) return null;
  // A bare hand's gestures come as buttons too, in no standard order.
  const buttons = source.hand ? [] : (source.gamepad?.buttons ?? []);
  const pressed = (index: number) => buttons[index]?.pressed ?? false;
  const pose = frame.getPose(source.gripSpace, space);
  return {
    // A position that the device only guesses would jump when it is found again.
    pose: headFound && pose && !pose.emulatedPosition ? poseOf(pose) : null,
    trigger: buttons[BUTTONS.trigger]?.value ?? 0,
    grip: buttons[BUTTONS.grip]?.value ?? 0,
    first: pressed(BUTTONS.first),
    stop: [BUTTONS.second, BUTTONS.stick, BUTTONS.touchpad].some(pressed),
  };
}

export function readTracking(frame: XRFrame, space: XRReferenceSpace): Tracking {
  if (frame.session.visibilityState !== "visible") return UNTRACKED;
  const head = frame.getViewerPose(space);
  const found = head?.emulatedPosition === false;
  const [left = null, right = null] = SIDES.map((side) => controllerOf(frame, space, side, found));
  return { head: head ? poseOf(head) : null, left, right };
}
