import { Box2, type Box3, MathUtils, PerspectiveCamera, type Ray, Raycaster, Spherical, Vector2, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { type LandHeight, lowestClearAngle } from "./clearance.ts";

const FIELD_OF_VIEW_DEGREES = 32;
/** The share of the picture that a framed subject may fill. The rest is room to move in. */
const FILL = 0.74;
/** The same across a picture that is taller than wide, where there is no width to spare. */
const UPRIGHT_FILL = 0.92;
const CORNER = new Vector3().setFromSphericalCoords(1, 1.19, 0.58);

/** Looks from the front and a little aside: more for a long body such as a fox's, less for a row or a plane. */
function viewpointFor(size: Vector3, overGround: boolean): Vector3 {
  let turn = 0.45;
  if (size.z > 1.3 * Math.max(size.x, size.y)) turn = 0.95;
  if (size.x > 1.3 * size.y && size.x > 2.5 * size.z) turn = 0.2;
  const isField = Math.min(size.x, size.z) > 4 * size.y;
  return new Vector3().setFromSphericalCoords(1, overGround || isField ? 1.24 : 1.36, turn);
}

function cornersOf({ min, max }: Box3): Vector3[] {
  return [min.x, max.x].flatMap((x) => [min.y, max.y].flatMap((y) => [min.z, max.z].map((z) => new Vector3(x, y, z))));
}

/** The orbiting camera, and the way between the room and the viewport's CSS pixels. */
export class View {
  readonly camera = new PerspectiveCamera(FIELD_OF_VIEW_DEGREES);
  readonly controls: OrbitControls;
  readonly size = new Vector2(1, 1);
  /** Whether the user has moved the camera since it was last framed. */
  steered = false;
  /** Whether to frame from above a corner, from where all three axes of a robot's handle can be told apart. */
  cornerwise = false;
  #radius = 1;
  #direction = new Vector3(0, 0, 1);
  /** From the target to where the camera would be, but for the land. */
  readonly #chosen = new Vector3();
  readonly #landHeight: LandHeight;

  constructor(element: HTMLElement, landHeight: LandHeight, onChange: () => void) {
    this.#landHeight = landHeight;
    this.camera.position.set(2, 1.5, 4.5);
    this.controls = new OrbitControls(this.camera, element);
    this.controls.maxPolarAngle = 0.55 * Math.PI;
    this.controls.addEventListener("change", () => {
      this.steered = true;
      this.#keepChoice();
      onChange();
    });
    this.#keepChoice();
  }

  resize(width: number, height: number): void {
    this.size.set(width, height);
    this.camera.aspect = width / height;
    this.#updateCamera();
  }

  /** Turns to the side from which the bounds are best seen, and fits them. Ground is seen from higher up. */
  frame(bounds: Box3, overGround: boolean): void {
    this.#direction = this.cornerwise ? CORNER : viewpointFor(bounds.getSize(new Vector3()), overGround);
    this.fit(bounds);
  }

  /** Fills the picture with the bounds, from the side last chosen. */
  fit(bounds: Box3): void {
    const { camera, controls } = this;
    const size = bounds.getSize(new Vector3());
    const direction = this.#direction;
    const centre = bounds.getCenter(controls.target);
    camera.position.copy(centre).add(direction);
    camera.lookAt(centre);

    const slope = Math.tan(MathUtils.degToRad(camera.fov / 2));
    const across = camera.aspect * (camera.aspect < 1 ? UPRIGHT_FILL : FILL);
    const toCamera = camera.quaternion.clone().invert();
    const distances = cornersOf(bounds).map((corner) => {
      const { x, y, z } = corner.sub(centre).applyQuaternion(toCamera);
      return z + Math.max(Math.abs(x) / across, Math.abs(y) / FILL) / slope;
    });
    this.#radius = size.length() / 2;
    camera.position.copy(centre).addScaledVector(direction, Math.max(...distances));
    controls.minDistance = 0.02 * this.#radius;
    controls.maxDistance = 10 * Math.max(...distances);
    controls.update();
    this.#keepChoice();
    this.steered = false;
  }

  /** Carries the camera along, with whatever turn and distance it has. */
  travel(offset: Vector3): void {
    this.controls.target.add(offset);
    this.#placeCamera();
  }

  shows(bounds: Box3): boolean {
    const picture = new Box2(new Vector2(), this.size);
    return cornersOf(bounds).every((corner) => {
      const pixel = this.project(corner);
      return pixel && picture.containsPoint(pixel);
    });
  }

  /** Where a point of the room shows, or null if it is behind the camera. */
  project(point: Vector3): Vector2 | null {
    const seen = point.clone().applyMatrix4(this.camera.matrixWorldInverse);
    if (seen.z >= 0) return null;
    const { x, y } = seen.applyMatrix4(this.camera.projectionMatrix);
    return new Vector2((1 + x) / 2, (1 - y) / 2).multiply(this.size);
  }

  /** All of the names if they are at most `count`, and else that many that are in the picture, the nearest first. */
  nearest(names: Iterable<string>, placeOf: (name: string) => number[] | undefined, count: number): Set<string> {
    const all = [...names];
    if (all.length <= count) return new Set(all);
    const point = new Vector3();
    const seen: { name: string; depth: number }[] = [];
    for (const name of all) {
      const place = placeOf(name);
      if (!place) continue;
      const { x, y, z } = point.fromArray(place).project(this.camera);
      if (Math.max(Math.abs(x), Math.abs(y), Math.abs(z)) <= 1) seen.push({ name, depth: z });
    }
    seen.sort((a, b) => a.depth - b.depth);
    return new Set(seen.slice(0, count).map(({ name }) => name));
  }

  rayThrough({ x, y }: Vector2): Ray {
    const caster = new Raycaster();
    caster.setFromCamera(new Vector2((2 * x) / this.size.x - 1, 1 - (2 * y) / this.size.y), this.camera);
    return caster.ray;
  }

  /** The point that shows `pixels` away from `point`, at the same depth. */
  shift(point: Vector3, pixels: Vector2): Vector3 {
    const { camera } = this;
    const depth = -point.clone().applyMatrix4(camera.matrixWorldInverse).z;
    const perPixel = (2 * depth * Math.tan(MathUtils.degToRad(camera.fov / 2))) / this.size.y;
    return new Vector3(pixels.x, -pixels.y, 0).multiplyScalar(perPixel).applyQuaternion(camera.quaternion).add(point);
  }

  /** For land that has changed, and may have risen over the camera. */
  clearLand(): void {
    this.#placeCamera();
  }

  #keepChoice(): void {
    this.#chosen.subVectors(this.camera.position, this.controls.target);
    this.#placeCamera();
  }

  /** The camera rises over a hill that would hide its target, and comes down again behind it. */
  #placeCamera(): void {
    const { target } = this.controls;
    const offset = this.#chosen.clone();
    const orbit = new Spherical().setFromVector3(offset);
    const clear = lowestClearAngle(target, offset, this.#landHeight);
    if (orbit.phi > clear) offset.setFromSphericalCoords(orbit.radius, clear, orbit.theta);
    this.camera.position.addVectors(target, offset);
    this.camera.lookAt(target);
    this.#updateCamera();
  }

  #updateCamera(): void {
    const distance = this.controls.getDistance();
    this.camera.near = distance / 50;
    this.camera.far = 4 * distance + 40 * this.#radius;
    this.camera.updateProjectionMatrix();
    this.camera.updateMatrixWorld();
  }
}
