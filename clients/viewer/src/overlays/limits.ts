import type { BinaryActor, LimitMark } from "sinew-client";
import { MathUtils, type Matrix4, Quaternion, Vector3 } from "three";
import type { Figure } from "../cast/figure.ts";
import { matrixOf } from "../cast/placement.ts";
import { sweep } from "./geometry.ts";
import { LimitPose } from "./limit-pose.ts";
import { MarkSource } from "./mark-source.ts";
import { COLORS, type OverlayKind } from "./overlay.ts";
import type { Pen } from "./pen.ts";

const X = new Vector3(1, 0, 0);
/** A limit's size, as a share of its bone's length among many limits and among few, and of all of a robot's links together. */
const BONE_SHARE = 0.42;
const FEW_BONES_SHARE = 0.7;
const ROBOT_SHARE = 0.06;
/** A smaller one, such as a far finger's, would only be a blot. A selected one is drawn at least at the larger. */
const LEAST_PIXELS = 7;
const SELECTED_PIXELS = 44;
/** An actor with no more than these has all its angles written out, where there is room. */
const FEW_LIMITS = 8;
const LABELLED_PIXELS = 30;
const NEAR_RADIANS = MathUtils.degToRad(0.5);

interface Look {
  size: number;
  alpha: number;
  labelled: boolean;
  selected: boolean;
}

const degrees = (radians: number) => `${Math.round(MathUtils.radToDeg(radians)) || 0}°`;
const aboutX = (angle: number) => new Vector3(0, Math.cos(angle), Math.sin(angle));

/** `excess` is how far the bone is beyond its limit, and so is below 0 within it. */
function colorFor(excess: number, near = NEAR_RADIANS): string {
  if (excess > near) return COLORS.red;
  return excess > -near ? COLORS.amber : COLORS.white;
}

function twistColor({ goesRound, twist, min, max }: LimitPose): string {
  return goesRound ? COLORS.white : colorFor(Math.max(min - twist, twist - max));
}

/** The range about X, where `pointAt` has it. */
function drawArc(pen: Pen, pose: LimitPose, pointAt: (angle: number, reach: number) => Vector3, alpha: number): void {
  const arc = sweep(pose.min, pose.max, (angle) => pointAt(angle, 1));
  pen.fan(pose.origin, arc, COLORS.teal, (pose.goesRound ? 0.1 : 0.26) * alpha);
  pen.line(pose.goesRound ? arc : [pose.origin, ...arc, pose.origin], { color: COLORS.teal, width: 1.2, alpha });
  const tip = pointAt(pose.twist, 1.2);
  pen.line([pose.origin, tip], { color: twistColor(pose), width: 2, alpha });
}

function drawHinge(pen: Pen, pose: LimitPose, { size, alpha, labelled, selected }: Look): void {
  drawArc(pen, pose, (angle, reach) => pose.along(pose.zero, aboutX(angle), reach * size), alpha);
  const range = selected && !pose.goesRound ? ` of ${degrees(pose.min)} to ${degrees(pose.max)}` : "";
  if (labelled) pen.label(pose.origin, degrees(pose.twist) + range, twistColor(pose));
}

function swingOf(vector: Vector3): Quaternion {
  return new Quaternion().setFromAxisAngle(vector.clone().normalize(), vector.length());
}

function drawCone(pen: Pen, pose: LimitPose, [wide, high]: [number, number], look: Look): void {
  const { size, alpha } = look;
  const rim = sweep(0, 2 * Math.PI, (angle) => {
    const edge = swingOf(new Vector3(0, wide * Math.cos(angle), high * Math.sin(angle)));
    return pose.along(pose.zero, X.clone().applyQuaternion(edge), size);
  });
  pen.fan(pose.origin, rim, COLORS.violet, 0.16 * alpha);
  pen.line(rim, { color: COLORS.violet, width: 1.2, alpha });

  const swing = pose.swing.length();
  const share = Math.hypot(pose.swing.y / (wide || 1e-9), pose.swing.z / (high || 1e-9));
  const color = share > 0 ? colorFor(swing - swing / share) : COLORS.white;
  const tip = pose.along(pose.now, X, 1.2 * size);
  pen.line([pose.origin, tip], { color, width: 2, alpha });
  if (look.selected) {
    const swung = swingOf(pose.swing);
    drawArc(
      pen,
      pose,
      (angle, reach) => pose.along(pose.zero, aboutX(angle).applyQuaternion(swung), 0.5 * reach * size),
      1,
    );
  }
  if (look.labelled)
    pen.label(
      pose.origin,
      look.selected ? `swing ${degrees(swing)}, twist ${degrees(pose.twist)}` : degrees(swing),
      color,
    );
}

function drawSlide(pen: Pen, limit: LimitMark, parent: Matrix4, position: Vector3, look: Look): void {
  const [min, max] = [limit.min ?? 0, limit.max ?? 0];
  const axis = X.clone().applyQuaternion(new Quaternion(...limit.zero));
  const origin = new Vector3(...(limit.origin ?? []));
  const ends = [min, max].map((value) => origin.clone().addScaledVector(axis, value).applyMatrix4(parent));
  const value = position.clone().applyMatrix4(parent.clone().invert()).sub(origin).dot(axis);
  const color = colorFor(Math.max(min - value, value - max), 0.005 * (max - min));
  pen.line(ends, { color: COLORS.teal, width: 4, alpha: look.alpha });
  pen.dot(position, 3, color, look.alpha);
  if (look.labelled) pen.label(position, `${Math.round(1000 * value) || 0} mm`, color);
}

/** For each bone, the size of its limit: by the way to its furthest child, or with none by its own length. */
function sizesOf(figure: Figure, { bones }: BinaryActor, share: number): number[] {
  const positions = figure.bones.map(({ matrixWorld }) => new Vector3().setFromMatrixPosition(matrixWorld));
  const lengths = bones.map(
    ({ parent }, index) => positions[parent ?? index]?.distanceTo(positions[index] as Vector3) ?? 0,
  );
  const total = lengths.reduce((sum, length) => sum + length, 0);
  if (figure.isRobot) return lengths.map(() => ROBOT_SHARE * total);
  const reaches = lengths.map(() => 0);
  for (const [index, { parent }] of bones.entries()) {
    if (parent !== null) reaches[parent] = Math.max(reaches[parent] ?? 0, lengths[index] ?? 0);
  }
  return reaches.map((reach, index) => share * (reach || (lengths[index] ?? 0)));
}

function drawLimits(pen: Pen, figure: Figure, actor: BinaryActor, limits: LimitMark[], chosen: string | null): void {
  const placement = matrixOf(actor.placement);
  const few = limits.length <= FEW_LIMITS;
  const sizes = sizesOf(figure, actor, few ? FEW_BONES_SHARE : BONE_SHARE);
  const hasChosen = limits.some(({ bone }) => figure.bones[bone]?.name === chosen);
  for (const limit of limits) {
    const bone = figure.bones[limit.bone];
    if (!bone) continue;
    const parent = figure.bones[actor.bones[limit.bone]?.parent ?? -1]?.matrixWorld ?? placement;
    const pose = new LimitPose(limit, parent, bone.matrixWorld);
    const selected = bone.name === chosen;
    const perMetre = pen.scaleAt(pose.origin);
    const pixels = Math.max((sizes[limit.bone] ?? 0) * perMetre, selected ? SELECTED_PIXELS : 0);
    if (pixels < LEAST_PIXELS || perMetre === 0) continue;
    const labelled = hasChosen ? selected : few && pixels >= LABELLED_PIXELS;
    const look = { size: pixels / perMetre, alpha: hasChosen && !selected ? 0.4 : 1, labelled, selected };
    if (limit.type === "hinge") drawHinge(pen, pose, look);
    else if (limit.type === "slide") drawSlide(pen, limit, parent, pose.origin, look);
    else if (limit.swing) drawCone(pen, pose, limit.swing, look);
    else pen.dot(pose.origin, 3, COLORS.amber, look.alpha);
  }
}

export const LIMITS: OverlayKind = {
  id: "limits",
  title: "Joint limits",
  about: "How far solvers may turn each bone.",
  legend: [
    [COLORS.teal, "Hinge"],
    [COLORS.violet, "Cone"],
    [COLORS.white, "Now"],
    [COLORS.amber, "At its end"],
    [COLORS.red, "Beyond"],
  ],
  create(setting) {
    const { selection } = setting;
    const source = new MarkSource(setting, "limits");
    return {
      draw({ pen, frame, figures }) {
        for (const figure of figures) {
          const actor = frame.actors.get(figure.name);
          const chosen = selection.actor === figure.name ? selection.bone : null;
          if (actor) drawLimits(pen, figure, actor, source.of(figure, frame), chosen);
        }
        return source.note(figures, "No bone here has a limit.");
      },
      dispose: source.dispose,
    };
  },
};
