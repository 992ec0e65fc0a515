import { Vector3 } from "three";

/** The height of the land at a point of the room, or null where there is none. */
export type LandHeight = (point: Vector3) => number | null;

/** Where the line of sight is tried, in shares of the way from the subject to the camera. */
const SHARES = [0.4, 0.7, 1];
/** How much higher than it must that line rises, in radians. The near plane then clears the land too. */
const MARGIN = 0.06;
/** The camera goes no further up than this angle from the vertical, even for a subject under the land. */
const STEEPEST = 0.35;

/** The largest angle from the vertical at which a camera, `offset` from its `target`, looks over the land. */
export function lowestClearAngle(target: Vector3, offset: Vector3, heightAt: LandHeight): number {
  const across = Math.hypot(offset.x, offset.z);
  const angles = SHARES.map((share) => {
    const height = heightAt(new Vector3().copy(target).addScaledVector(offset, share));
    return height === null ? Math.PI : Math.atan2(share * across, height - target.y) - MARGIN;
  });
  return Math.max(Math.min(...angles), STEEPEST);
}
