import { Vector2, Vector3 } from "three";
import type { Figure } from "../cast/figure.ts";
import type { Joint } from "../cast/joints.ts";
import type { View } from "../stage/view.ts";
import { below, type Chain, chooseChain, isExtremity, withoutTwist } from "./anatomy.ts";

/** How many pixels further the pointer may miss a hand, a foot or the head of a figure that walks about. */
const MOVING_REACH = 20;

/** The bone under the pointer, and what pulling there would bend. */
export interface Pick {
  figure: Figure;
  joint: Joint;
  chain: Chain | null;
  /** It is of a crowd, and too small to pull: a drag there looks around. */
  distant?: boolean;
}

/** A bone that is grabbed along its length is pulled by its nearer end, or else by the end that can move. */
function pickAlong(figure: Figure, bone: Joint, point: Vector3, wholeHand: boolean): Pick {
  const joint = withoutTwist(bone);
  const next = below(joint);
  const ends = next.length === 1 ? [joint, ...next] : [joint];
  ends.sort((a, b) => a.position.distanceTo(point) - b.position.distanceTo(point));
  const chains = ends.map((end) => chooseChain(end, figure.joints, wholeHand));
  return { figure, joint, chain: chains.find((chain) => chain !== null) ?? null };
}

function nearest<T extends { distance: number }>(candidates: (T | null)[], limit: number): T | null {
  let best: T | null = null;
  for (const candidate of candidates) {
    if (candidate && candidate.distance < (best?.distance ?? limit)) best = candidate;
  }
  return best;
}

function pickSkeleton(figures: Figure[], view: View, pixel: Vector2, reach: number): Pick | null {
  const joints = figures.flatMap((figure) => figure.joints.map((joint) => ({ figure, joint })));
  const balls = joints.map(({ figure, joint }) => {
    const shown = view.project(joint.position);
    return shown && { figure, joint, distance: shown.distanceTo(pixel) };
  });
  const ball = nearest(balls, 1.5 * reach);
  if (ball) return { ...ball, chain: chooseChain(ball.joint, ball.figure.joints, false) };

  const ray = view.rayThrough(pixel);
  const shafts = joints.map(({ figure, joint: { parent, position } }) => {
    if (!parent || parent.position.equals(position)) return null;
    const point = new Vector3();
    ray.distanceSqToSegment(parent.position, position, undefined, point);
    const shown = view.project(point);
    return shown && { figure, parent, point, distance: shown.distanceTo(pixel) };
  });
  const shaft = nearest(shafts, reach);
  return shaft && pickAlong(shaft.figure, shaft.parent, shaft.point, false);
}

function pickBody(figures: Figure[], view: View, pixel: Vector2): Pick | null {
  const ray = view.rayThrough(pixel);
  const hits = figures.map((figure) => {
    const hit = figure.intersect(ray);
    return hit && { figure, ...hit };
  });
  const hit = nearest(hits, Number.POSITIVE_INFINITY);
  return hit && pickAlong(hit.figure, hit.joint, hit.point, true);
}

function pickExtremity(figures: Figure[], view: View, pixel: Vector2, reach: number): Pick | null {
  const ends = figures.flatMap((figure) =>
    figure.joints.filter(isExtremity).map((joint) => {
      // The joint is at the wrist, and the eye goes for the middle of the hand.
      const middle = joint.position.clone();
      for (const child of joint.children) middle.add(child.position);
      const shown = view.project(middle.divideScalar(1 + joint.children.length));
      return shown && { figure, joint, distance: shown.distanceTo(pixel) };
    }),
  );
  const end = nearest(ends, reach + MOVING_REACH);
  return end && { ...end, chain: chooseChain(end.joint, end.figure.joints, true) };
}

/** `reach` is by how many pixels the pointer may miss: more for a finger than for a mouse. `moving` are some of `figures`. */
export function pick(figures: Figure[], moving: Figure[], view: View, pixel: Vector2, reach: number): Pick | null {
  const skeletons = figures.filter((figure) => figure.skeletonShown);
  let found =
    pickExtremity(moving, view, pixel, reach) ??
    pickSkeleton(skeletons, view, pixel, reach) ??
    pickBody(figures, view, pixel);
  for (let turn = 0; !found && turn < 6; turn++) {
    const aside = new Vector2(pixel.x + reach, pixel.y).rotateAround(pixel, (turn * Math.PI) / 3);
    found = pickBody(figures, view, aside);
  }
  return found;
}
