import { Frustum, MathUtils, Matrix4, type PerspectiveCamera, type Sphere, Vector3 } from "three";

/** What the next picture takes in, and how large. */
export class Sight {
  readonly #eye = new Vector3();
  readonly #frustum = new Frustum();
  readonly #matrix = new Matrix4();
  #allRound = false;
  /** Pixels for a thing that is as large as it is far. */
  #focalLength = 1;

  /** `height` is the picture's, in pixels. A head may have turned since its camera was placed, so it sees `allRound`. */
  set(camera: PerspectiveCamera, height: number, allRound: boolean): this {
    camera.getWorldPosition(this.#eye);
    this.#matrix.multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse);
    this.#frustum.setFromProjectionMatrix(this.#matrix);
    this.#allRound = allRound;
    this.#focalLength = height / (2 * Math.tan(MathUtils.degToRad(camera.fov / 2)));
    return this;
  }

  takesIn(sphere: Sphere): boolean {
    return this.#allRound || this.#frustum.intersectsSphere(sphere);
  }

  /** How large a thing of that size shows, when it is at `place`. */
  pixelsOf(size: number, place: Vector3): number {
    return (this.#focalLength * size) / Math.max(place.distanceTo(this.#eye), size / 2);
  }
}
