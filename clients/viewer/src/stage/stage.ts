import {
  Box3,
  NeutralToneMapping,
  type PerspectiveCamera,
  Plane,
  type Ray,
  Scene,
  Sphere,
  Vector3,
  WebGLRenderer,
} from "three";
import type { Cast } from "../cast/cast.ts";
import { Scenery } from "../scenery/scenery.ts";
import { Floor } from "./floor.ts";
import { createPlainSky, createSky, Lights, TO_KEY_LIGHT } from "./lights.ts";
import { Pursuit } from "./pursuit.ts";
import { chooseQuality, type Quality } from "./quality.ts";
import { Sight } from "./sight.ts";
import { View } from "./view.ts";

/** By what factor the subject's size may change before a view that the user chose is given up. */
const MAX_GROWTH = 5;
/** How far the ground shows: in distances of the camera, and at least in radii of the subject. */
const GROUND_DISTANCES = 2.2;
const GROUND_RADII = 6;
/** The same in a headset, in metres. */
const HEADSET_RANGE = 25;
/** How far round the subject the ground casts shadows, in its heights. */
const SHADOWED_HEIGHTS = 1.7;
/** How far from what the camera looks at a crowd has shadows, in distances of the camera. */
const SHADOWED_DISTANCES = 0.8;
const APPROACH_HALF_LIFE_SECONDS = 0.25;
const HUMAN_BOUNDS = new Box3(new Vector3(-0.5, 0, -0.3), new Vector3(0.5, 1.8, 0.3));

function diagonalOf(bounds: Box3): number {
  return bounds.getSize(new Vector3()).length();
}

/** Bounds that can be looked at: those of nothing, or of a lone point, are given a size. */
function withSize(bounds: Box3): Box3 {
  const diagonal = diagonalOf(bounds);
  if (bounds.isEmpty() || !Number.isFinite(diagonal)) return HUMAN_BOUNDS;
  return diagonal > 0 ? bounds : bounds.clone().expandByScalar(0.5);
}

/** The renderer, with the lights, scenery and camera round whatever is added to `scene`. */
export class Stage {
  readonly scene = new Scene();
  readonly floor = new Floor();
  readonly scenery = new Scenery();
  readonly view: View;
  readonly renderer: WebGLRenderer;
  /** A headset's camera, which draws in place of the view's. */
  eyes: PerspectiveCamera | null = null;
  readonly #lights: Lights;
  readonly #sight = new Sight();
  readonly #quality: Quality;
  readonly #onChange: () => void;
  #dragging = false;
  #framed = HUMAN_BOUNDS.clone();
  #pursuit: Pursuit | null = null;
  /** What the camera is gliding to frame, as it travels. */
  #approached: Box3 | null = null;

  /** `onChange` says that the picture is out of date. Throws if the browser has no WebGL 2. */
  constructor(viewport: HTMLElement, canvas: HTMLCanvasElement, onChange: () => void) {
    this.#onChange = onChange;
    this.renderer = new WebGLRenderer({ canvas, antialias: true, alpha: true });
    this.renderer.toneMapping = NeutralToneMapping;
    this.renderer.shadowMap.enabled = true;
    this.#quality = chooseQuality(this.renderer.getContext());

    this.#lights = new Lights(this.#quality.shadowMapSize);
    if (this.#quality.reflections) this.scene.environment = createSky();
    else this.scene.add(createPlainSky());
    this.scene.add(this.#lights, this.floor, this.scenery);
    this.view = new View(viewport, (point) => this.scenery.landHeightAt(point), onChange);

    const resize = () => {
      this.view.resize(Math.max(viewport.clientWidth, 1), Math.max(viewport.clientHeight, 1));
      if (!this.view.steered) this.view.fit(this.#framed);
      onChange();
    };
    new ResizeObserver(resize).observe(viewport);
    for (const type of ["pointermove", "pointerup", "pointercancel"] as const) {
      viewport.addEventListener(type, ({ buttons }) => {
        if (this.#dragging && buttons === 0) onChange();
        this.#dragging = buttons !== 0;
      });
    }
    canvas.addEventListener("webglcontextrestored", onChange);
    resize();
    this.frame(HUMAN_BOUNDS);
  }

  /** Where the picture is taken from. */
  get eye(): Vector3 {
    return this.eyes?.getWorldPosition(new Vector3()) ?? this.view.camera.position;
  }

  /** Points the camera at the subject, and scales the floor to it. */
  frame(subject: Box3): void {
    this.#framed = withSize(subject).clone();
    this.#pursuit = null;
    this.#approached = null;
    this.#lights.startOver();
    this.#fitFloor();
    this.view.frame(this.#framed, this.scenery.hasGround);
  }

  /** Has the camera glide over to a subject that it is to `travel` with. */
  approach(subject: Box3): void {
    this.#framed.translate(this.view.controls.target.clone().sub(this.#framed.getCenter(new Vector3())));
    this.#approached = withSize(subject).clone();
    this.#pursuit = null;
  }

  /** Moves the camera along with a subject, whatever view the user has chosen. Says whether it has moved. */
  travel(offset: Vector3, seconds: number): boolean {
    const [framed, goal] = [this.#framed, this.#approached];
    if (!goal && offset.lengthSq() === 0) return false;
    const before = framed.getCenter(new Vector3());
    framed.translate(offset);
    if (goal) {
      const share = 1 - 0.5 ** (seconds / APPROACH_HALF_LIFE_SECONDS);
      goal.translate(offset);
      framed.min.lerp(goal.min, share);
      framed.max.lerp(goal.max, share);
      if (framed.min.distanceTo(goal.min) + framed.max.distanceTo(goal.max) < 1e-3 * diagonalOf(goal)) {
        this.#approached = null;
      }
    }
    if (goal && !this.view.steered) this.view.fit(framed);
    else this.view.travel(framed.getCenter(new Vector3()).sub(before));
    return true;
  }

  /** Where a ray meets the ground, or with none the level `height`, as far as either shows. */
  groundOn(ray: Ray, height: number): Vector3 | null {
    const level = new Plane(new Vector3(0, 1, 0), -height);
    const point = this.scenery.hasGround
      ? this.scenery.intersect(ray)?.point
      : ray.intersectPlane(level, new Vector3());
    return point && point.distanceTo(this.view.controls.target) < this.#range() ? point : null;
  }

  /** Glides after actors that leave the picture, unless the user has chosen a view or is dragging. */
  keepInView(cast: Cast): void {
    if (this.view.steered || this.#dragging) return;
    // A crowd reaches out of the picture anyway, so it is followed only once it has moved on.
    if (cast.crowded && !this.#pursuit && cast.bounds().containsPoint(this.view.controls.target)) return;
    const subject = cast.focus();
    if (withSize(subject) !== subject) return;
    if (!this.#pursuit && this.view.shows(subject)) return;
    this.#pursuit ??= new Pursuit(this.#framed);
    if (!this.#pursuit.step(this.#framed, subject, performance.now() / 1000)) return;
    this.#fitFloor();
    this.view.fit(this.#framed);
    this.#onChange();
  }

  /** Frames a new subject, unless the view suits one of this size and is the user's own or is to be kept. */
  present(subject: Box3, keepView: boolean): void {
    if (subject.isEmpty()) return;
    const growth = diagonalOf(withSize(subject)) / diagonalOf(this.#framed);
    const suits = growth <= MAX_GROWTH && growth >= 1 / MAX_GROWTH;
    if (!suits || !(keepView || this.view.steered)) this.frame(subject);
  }

  /** `casters` are what needs shadows. */
  render(casters: Box3, cast: Cast | undefined): void {
    const subject = cast?.crowded ? this.#nearPartOf(casters) : casters;
    const { floor, scenery } = this;
    const { controls } = this.view;
    const sphere = withSize(subject).getBoundingSphere(new Sphere());
    // The outermost quarter of the shadow map fades out on the ground.
    const surroundings = Math.max(SHADOWED_HEIGHTS * withSize(subject).getSize(new Vector3()).y, sphere.radius / 2);
    this.#lights.follow(sphere, scenery.hasGround ? surroundings : 0, cast?.crowded ?? false);
    floor.visible = !scenery.hasGround;
    floor.catchShadowOf(this.#lights.shadowed, TO_KEY_LIGHT);
    floor.centreOn(controls.target);
    const focus = this.eyes?.getWorldPosition(new Vector3()) ?? controls.target;
    scenery.centreOn(focus, diagonalOf(this.#framed) / 2, this.eyes ? HEADSET_RANGE : this.#range(), floor.cell);
    if (!this.eyes) this.#fitCanvas();
    const camera = this.eyes ?? this.view.camera;
    cast?.face(
      this.#sight.set(camera, this.renderer.domElement.height, this.eyes !== null),
      this.#quality.crowdTriangles,
    );
    this.renderer.render(this.scene, camera);
  }

  /** One shadow map would be too coarse for all of a crowd that is seen from near. */
  #nearPartOf(bounds: Box3): Box3 {
    const { controls } = this.view;
    const focus = bounds.clampPoint(this.eyes?.getWorldPosition(new Vector3()) ?? controls.target, new Vector3());
    const reach = this.eyes ? HEADSET_RANGE / 2 : SHADOWED_DISTANCES * controls.getDistance();
    return new Box3(focus.clone(), focus).expandByScalar(reach).intersect(bounds);
  }

  #range(): number {
    return Math.max(GROUND_DISTANCES * this.view.controls.getDistance(), (GROUND_RADII * diagonalOf(this.#framed)) / 2);
  }

  #fitFloor(): void {
    const sphere = this.#framed.getBoundingSphere(new Sphere());
    // The floor is the room's own, unless the subject reaches well below it.
    const lowest = this.#framed.min.y;
    this.floor.fit(sphere, lowest < -0.15 * sphere.radius || -lowest > sphere.center.y ? lowest : 0);
  }

  /** Resizing clears the canvas, so it waits until there is something to draw. */
  #fitCanvas(): void {
    const { x, y } = this.view.size;
    const ratio = Math.min(devicePixelRatio, this.#dragging ? this.#quality.dragPixelRatio : this.#quality.pixelRatio);
    const { width, height } = this.renderer.domElement;
    if (width !== Math.floor(x * ratio) || height !== Math.floor(y * ratio)) {
      this.renderer.setDrawingBufferSize(x, y, ratio);
    }
  }
}
