import type { Collider, ColliderMark, Spot } from "sinew-client";
import { Matrix3, Plane, Vector3 } from "three";
import type { Figure } from "../cast/figure.ts";
import { ring, step } from "./geometry.ts";
import { MarkSource } from "./mark-source.ts";
import { COLORS, type OverlayKind } from "./overlay.ts";
import type { Pen } from "./pen.ts";

const ROLE_COLORS = { obstacle: COLORS.amber, enclosure: COLORS.violet, clearance: COLORS.green };
/** A solid of this radius gets rings, which show its depth. One under the least is a dot. */
const RINGED_PIXELS = 16;
const LEAST_PIXELS = 2;
/** A plane has no edge, so it is drawn as a disc of this radius. */
const PLANE_PIXELS = 110;

function drawSolid(pen: Pen, start: Vector3, end: Vector3, radius: number, color: string): void {
  const pixels = radius * pen.scaleAt(start);
  const isSphere = start.equals(end);
  if (isSphere && pixels < LEAST_PIXELS) {
    pen.dot(start, LEAST_PIXELS, color);
    return;
  }
  pen.capsule(start, end, radius, { color, width: 1.2 }, 0.1);
  if (pixels < RINGED_PIXELS) return;
  const axis = isSphere ? new Vector3(0, 1, 0) : end.clone().sub(start).normalize();
  for (const centre of isSphere ? [start] : [start, end])
    pen.line(ring(centre, axis, radius), { color, width: 1, alpha: 0.45 });
}

/** Where it is nearest to `near`, with an arrow to its free side. */
function drawPlane(pen: Pen, point: Vector3, normal: Vector3, near: Vector3, color: string): void {
  const centre = new Plane().setFromNormalAndCoplanarPoint(normal, point).projectPoint(near, new Vector3());
  const radius = PLANE_PIXELS / pen.scaleAt(centre);
  const rim = ring(centre, normal, radius);
  pen.fan(centre, rim, color, 0.1);
  pen.line(rim, { color, width: 1.2, dashed: true });
  pen.arrow(centre, step(centre, normal, 0.3 * radius), { color });
}

function drawOfRoom(pen: Pen, collider: Collider, near: Vector3): void {
  const at = (point = [0, 0, 0]) => new Vector3(...point);
  if (collider.type === "plane")
    drawPlane(pen, at(collider.point), at(collider.normal ?? [0, 1, 0]).normalize(), near, COLORS.blue);
  else if (collider.type === "sphere")
    drawSolid(pen, at(collider.center), at(collider.center), collider.radius, COLORS.blue);
  else drawSolid(pen, at(collider.start), at(collider.end), collider.radius, COLORS.blue);
}

function drawOfSolver(pen: Pen, mark: ColliderMark, figure: Figure): void {
  const spaceOf = ({ bone }: Spot) => figure.bones[bone ?? -1]?.matrixWorld;
  const at = (spot: Spot) => {
    const [point, space] = [new Vector3(...spot.at), spaceOf(spot)];
    return space ? point.applyMatrix4(space) : point;
  };
  const color = ROLE_COLORS[mark.role];
  if (mark.type === "sphere") drawSolid(pen, at(mark.center), at(mark.center), mark.radius, color);
  else if (mark.type === "capsule") drawSolid(pen, at(mark.start), at(mark.end), mark.radius, color);
  else {
    const [normal, space] = [new Vector3(...mark.normal), spaceOf(mark.point)];
    if (space) normal.applyMatrix3(new Matrix3().getNormalMatrix(space));
    const near = space ? at(mark.point) : figure.bounds.getCenter(new Vector3());
    drawPlane(pen, at(mark.point), normal.normalize(), near, color);
  }
}

export const COLLIDERS: OverlayKind = {
  id: "colliders",
  title: "Colliders",
  about: "What springs and robot arms keep out of.",
  legend: [
    [COLORS.blue, "The room's"],
    [ROLE_COLORS.obstacle, "A solver's"],
    [ROLE_COLORS.enclosure, "Keeps inside"],
    [ROLE_COLORS.clearance, "Joint or link radius"],
  ],
  create(setting) {
    const { room } = setting.session;
    const source = new MarkSource(setting, "colliders");
    return {
      draw({ pen, frame, figures }) {
        for (const collider of room.colliders) drawOfRoom(pen, collider, setting.stage.view.controls.target);
        for (const figure of figures) for (const mark of source.of(figure, frame)) drawOfSolver(pen, mark, figure);
        return source.note(figures, room.colliders.length > 0 ? "" : "There are no colliders, springs or arms here.");
      },
      dispose: source.dispose,
    };
  },
};
