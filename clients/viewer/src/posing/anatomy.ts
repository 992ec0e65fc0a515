// Chooses which bones bend when one is pulled: by humanoid roles, or else by names and the skeleton's shape.

import { type Joint, lengthOf } from "../cast/joints.ts";

export interface Chain {
  type: "two_bone" | "ccd";
  /** From the root to the tip, without twist bones. */
  joints: Joint[];
  root: Joint;
  tip: Joint;
}

const CCD_LINKS = 3;
/** By what share a left and a right limb may differ: in their whole length, and in where they bend. */
const LENGTH_TOLERANCE = 0.05;
const BEND_TOLERANCE = 0.15;

const LIMB_ENDS = ["hand", "wrist", "foot", "ankle", "paw", "hoof"];
const HEADS = ["head", "neck"];
const TWISTS = ["twist", "roll"];

/** The roles of a limb's root and mid, by that of its tip. */
const LIMB_ROLES = new Map<string | null, string[]>(
  ["left", "right"].flatMap((side) => [
    [`${side}Hand`, [`${side}UpperArm`, `${side}LowerArm`]],
    [`${side}Foot`, [`${side}UpperLeg`, `${side}LowerLeg`]],
  ]),
);

/** Whether one of the words is in the name, as "hand" is in "DEF-hand.L" and "LeftHand", but not in "handle". */
function isCalled({ name }: Joint, words: string[]): boolean {
  const parts = name
    .replace(/([a-z])([A-Z])|([A-Z])([A-Z][a-z])/g, "$1$3 $2$4")
    .toLowerCase()
    .split(/[^a-z]+/);
  return parts.some((part) => words.includes(part) || (/^[lr]/.test(part) && words.includes(part.slice(1))));
}

function isHead(joint: Joint): boolean {
  return HEADS.includes(joint.role ?? "") || isCalled(joint, HEADS);
}

/** Whether it is what one reaches for on a body: a hand, a foot or the head. */
export function isExtremity(joint: Joint): boolean {
  if (joint.role) return LIMB_ROLES.has(joint.role) || joint.role === "head";
  return isCalled(joint, LIMB_ENDS) && !isTwist(joint) && !(joint.parent && isCalled(joint.parent, LIMB_ENDS));
}

/** Rigify splits a limb's bone by adding "DEF-forearm.L.001" under "DEF-forearm.L". */
function isTwist(joint: Joint): boolean {
  if (joint.role) return false;
  return (
    isCalled(joint, TWISTS) ||
    (/[._][LR]$/.test(joint.parent?.name ?? "") && joint.name === `${joint.parent?.name}.001`)
  );
}

/** The joint, or if that is a twist bone, the one that it is a piece of. */
export function withoutTwist(joint: Joint): Joint {
  return joint.parent && isTwist(joint) ? withoutTwist(joint.parent) : joint;
}

function above(joint: Joint): Joint | null {
  return joint.parent && withoutTwist(joint.parent);
}

export function below(joint: Joint): Joint[] {
  return joint.children.flatMap((child) => (isTwist(child) ? below(child) : [child]));
}

function isFork(joint: Joint): boolean {
  return below(joint).length > 1;
}

/** The joint and all above it, from the top down. */
function lineTo(joint: Joint): Joint[] {
  const line = [];
  for (let next: Joint | null = joint; next; next = above(next)) line.push(next);
  return line.reverse();
}

interface Limb {
  root: Joint;
  mid: Joint;
  tip: Joint;
  upper: number;
  lower: number;
}

/** The two links that end in `tip`, if turning them would move nothing else. */
function limbEndingIn(tip: Joint): Limb | null {
  const mid = above(tip);
  const root = mid && above(mid);
  if (!mid || !root || isFork(root)) return null;
  const [upper, lower] = [root.position.distanceTo(mid.position), mid.position.distanceTo(tip.position)];
  return upper > 0 && lower > 0 ? { root, mid, tip, upper, lower } : null;
}

function areAlike(a: Limb, b: Limb): boolean {
  const sameLength = Math.abs((b.upper + b.lower) / (a.upper + a.lower) - 1) <= LENGTH_TOLERANCE;
  return sameLength && Math.abs(b.upper / a.upper - 1) <= BEND_TOLERANCE;
}

/** Whatever their names, arms and legs come in pairs, and their two long bones are the longest in their line. */
function isShapedAsLimb(limb: Limb, all: readonly Joint[]): boolean {
  const isLonger = (other: Limb | null) => other !== null && other.upper + other.lower > limb.upper + limb.lower;
  if (below(limb.tip).map(limbEndingIn).some(isLonger)) return false;

  const fork = (joint: Joint) => lineTo(joint).filter(isFork).pop();
  const trunk = fork(limb.root);
  if (!trunk) return false;
  return all.map(limbEndingIn).some((other) => {
    if (!other || !areAlike(limb, other)) return false;
    return (
      fork(other.root) === trunk && !lineTo(other.tip).includes(limb.root) && !lineTo(limb.tip).includes(other.root)
    );
  });
}

type Links = Pick<Limb, "root" | "mid" | "tip">;

function limbByRoles(line: Joint[]): Links | null {
  const tip = line.find(({ role }) => LIMB_ROLES.has(role));
  const roles = LIMB_ROLES.get(tip?.role ?? null) ?? [];
  const [root, mid] = roles.map((wanted) => line.find(({ role }) => role === wanted));
  return root && mid && tip ? { root, mid, tip } : null;
}

/** The limb whose hand or foot is the joint, or carries it. */
function limbCarrying(joint: Joint, all: readonly Joint[]): Links | null {
  const line = lineTo(joint);
  const known = limbByRoles(line);
  // A bone with another role is no hand or foot, whatever it is called.
  if (known || (joint.role && !line.some(({ role }) => LIMB_ROLES.has(role)))) return known;
  const named = line.find((other) => isCalled(other, LIMB_ENDS));
  if (named) return limbEndingIn(named);
  // A named hand further down is the real end, and what hangs from a head in pairs is hair or ears.
  const endsLower = (other: Joint): boolean =>
    below(other).some((next) => isCalled(next, LIMB_ENDS) || endsLower(next));
  if (endsLower(joint) || line.some(isHead)) return null;
  return line.map(limbEndingIn).find((limb) => limb && isShapedAsLimb(limb, all)) ?? null;
}

/** Up to three links, stopping short of any fork, whose other branches would swing along, and short of `stop`. */
function shortChain(tip: Joint, stop: Joint | undefined): Chain | null {
  const line = lineTo(tip);
  const hips = line.find(isFork);
  if (tip === hips && below(tip).length > 2) return null;
  // A head takes the chest with it, as a neck alone bends too sharply.
  const mayTurn = (joint: Joint) => joint !== stop && (!isFork(joint) || (isHead(tip) && joint !== hips));

  const joints = [tip];
  let links = 0;
  for (let root = tip, next = above(tip); next && mayTurn(next) && links < CCD_LINKS; root = next, next = above(next)) {
    if (lengthOf(root) > 0) links++;
    joints.unshift(next);
  }
  return links > 0 ? { type: "ccd", joints, root: joints[0] as Joint, tip } : null;
}

/**
 * The chain that lets `joint` follow a target, or null if nothing above it can bend without tearing the figure.
 * With `wholeHand`, a finger or toe stands for its hand or foot.
 */
export function chooseChain(joint: Joint, all: readonly Joint[], wholeHand: boolean): Chain | null {
  const tip = withoutTwist(joint);
  const limb = limbCarrying(tip, all);
  if (limb && (wholeHand || limb.tip === tip)) {
    return { type: "two_bone", joints: [limb.root, limb.mid, limb.tip], root: limb.root, tip: limb.tip };
  }
  return shortChain(tip, limb?.tip);
}
