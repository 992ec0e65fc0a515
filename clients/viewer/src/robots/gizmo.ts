// The arrows and rings of a six-axis handle: how they are drawn, and what dragging one means.

import { Plane, Quaternion, Vector2, Vector3 } from "three";
import type { View } from "../stage/view.ts";
import type { Pose } from "./hold.ts";

export const AXES = { x: new Vector3(1, 0, 0), y: new Vector3(0, 1, 0), z: new Vector3(0, 0, 1) };
export type Axis = keyof typeof AXES;

/** What can be taken hold of, beside the centre. */
export interface Grip {
  kind: "move" | "turn";
  axis: Axis;
}

/** The rings' radius, in pixels. Other lengths are in those radii. */
const RADIUS = matchMedia("(pointer: coarse)").matches ? 56 : 50;
const ARROW_START = 1.2;
const ARROW_END = 1.9;
const ARROW_HEAD_PIXELS = 11;
/** An arrow that points at the camera more nearly than this would move the arm far for each pixel. */
const LEAST_ARROW_SHARE = 0.3;
/** A ring that faces the camera less than this is rolled like a wheel, and not turned like a dial. */
const LEAST_DIAL_COSINE = 0.35;
const RING_STEPS = 48;

function svg<Tag extends keyof SVGElementTagNameMap>(tag: Tag, className: string): SVGElementTagNameMap[Tag] {
  const created = document.createElementNS("http://www.w3.org/2000/svg", tag);
  created.setAttribute("class", className);
  return created;
}

const written = ({ x, y }: Vector2) => `${x.toFixed(1)} ${y.toFixed(1)}`;

function radiusAt(view: View, centre: Vector3): number {
  return view.shift(centre, new Vector2(RADIUS, 0)).distanceTo(centre);
}

/** How far on the screen a step of one radius goes from `centre`. */
function pixelsAlong(view: View, centre: Vector3, way: Vector3): Vector2 {
  const [from, to] = [centre, centre.clone().addScaledVector(way, radiusAt(view, centre))].map((at) =>
    view.project(at),
  );
  return from && to ? to.sub(from) : new Vector2();
}

function towardCamera(view: View, centre: Vector3): Vector3 {
  return view.camera.position.clone().sub(centre).normalize();
}

function arrowPath(view: View, centre: Vector3, pixel: Vector2, axis: Vector3): string {
  const way = pixelsAlong(view, centre, axis);
  if (way.length() < LEAST_ARROW_SHARE * RADIUS) return "";
  way.normalize();
  const at = (pixels: number) => pixel.clone().addScaledVector(way, pixels);
  const [tip, neck] = [at(ARROW_END * RADIUS), at(ARROW_END * RADIUS - ARROW_HEAD_PIXELS)];
  const barb = new Vector2(-way.y, way.x).multiplyScalar(0.35 * ARROW_HEAD_PIXELS);
  const head = [neck.clone().add(barb), tip, neck.clone().sub(barb), neck].map(written).join("L");
  return `M${written(at(ARROW_START * RADIUS))}L${written(neck)}L${head}`;
}

/** The part of the ring that is not behind the centre, so that no two rings cross twice. */
function ringPath(view: View, centre: Vector3, pixel: Vector2, axis: Vector3): string {
  const eye = towardCamera(view, centre);
  const facing = Math.abs(eye.dot(axis));
  const nearest = facing > 0.999 ? new Vector3(axis.y, axis.z, axis.x) : eye.projectOnPlane(axis).normalize();
  const span = facing > 0.9 ? 2 * Math.PI : 1.1 * Math.PI;
  const points = Array.from({ length: RING_STEPS + 1 }, (_, step) => {
    const way = nearest.clone().applyAxisAngle(axis, span * (step / RING_STEPS - 0.5));
    return written(pixelsAlong(view, centre, way).add(pixel));
  });
  return `M${points.join("L")}`;
}

function angleDragged(view: View, centre: Vector3, axis: Vector3, from: Vector2, to: Vector2): number {
  const eye = towardCamera(view, centre);
  if (Math.abs(eye.dot(axis)) < LEAST_DIAL_COSINE) {
    const roll = pixelsAlong(view, centre, axis.clone().cross(eye)).normalize();
    return to.clone().sub(from).dot(roll) / RADIUS;
  }
  const plane = new Plane().setFromNormalAndCoplanarPoint(axis, centre);
  const [a, b] = [from, to].map((pixel) => view.rayThrough(pixel).intersectPlane(plane, new Vector3())?.sub(centre));
  return a && b ? Math.atan2(a.clone().cross(b).dot(axis), a.dot(b)) : 0;
}

/** Moves `pose` by metres, or turns it by radians, on an axis of the room. */
export function displace(pose: Pose, { kind, axis }: Grip, amount: number): void {
  if (kind === "move") pose.position.addScaledVector(AXES[axis], amount);
  else pose.rotation.premultiply(new Quaternion().setFromAxisAngle(AXES[axis], amount)).normalize();
}

/** Changes `pose` as a pointer on `grip` goes from one pixel to the next. With no grip, it moves as the pointer does. */
export function drag(view: View, pose: Pose, grip: Grip | null, from: Vector2, to: Vector2): void {
  const { position } = pose;
  const offset = to.clone().sub(from);
  if (!grip) {
    position.copy(view.shift(position, offset));
  } else if (grip.kind === "turn") {
    displace(pose, grip, angleDragged(view, position, AXES[grip.axis], from, to));
  } else {
    const way = pixelsAlong(view, position, AXES[grip.axis]);
    if (way.length() < LEAST_ARROW_SHARE * RADIUS) return;
    displace(pose, grip, (radiusAt(view, position) * offset.dot(way)) / way.lengthSq());
  }
}

/** Drawn over the canvas, where it keeps its size and nothing hides it. */
export class Gizmo {
  readonly element = svg("svg", "gizmo");
  readonly #tether = svg("path", "tether");
  readonly #grips = new Map<Element, Grip>();

  constructor() {
    this.element.append(this.#tether);
    for (const kind of ["turn", "move"] as const) {
      for (const axis of ["x", "y", "z"] as const) {
        const group = svg("g", `grip ${kind} ${axis}`);
        group.append(svg("path", "reach"), svg("path", "line"));
        this.element.append(group);
        this.#grips.set(group, { kind, axis });
      }
    }
  }

  gripOf({ target }: Event): Grip | null {
    return (target instanceof Element && target.parentElement && this.#grips.get(target.parentElement)) || null;
  }

  /** `other` is joined to the centre by a dashed line. `active` is drawn alone. */
  draw(view: View, centre: Vector3, other: Vector3 | null, active: Grip | null): void {
    const pixel = view.project(centre);
    const end = other && view.project(other);
    this.#tether.setAttribute("d", pixel && end ? `M${written(pixel)}L${written(end)}` : "");
    for (const [group, grip] of this.#grips) {
      const trace = grip.kind === "move" ? arrowPath : ringPath;
      const path = pixel && (!active || active === grip) ? trace(view, centre, pixel, AXES[grip.axis]) : "";
      for (const child of group.children) if (child.getAttribute("d") !== path) child.setAttribute("d", path);
    }
  }
}
