import {
  Color,
  DataTexture,
  DirectionalLight,
  EquirectangularReflectionMapping,
  Group,
  HemisphereLight,
  LinearFilter,
  MathUtils,
  Matrix4,
  Quaternion,
  Sphere,
  SRGBColorSpace,
  type Texture,
  Vector3,
} from "three";

export const TO_KEY_LIGHT = new Vector3(-0.26, 0.8, 0.58).normalize();
const KEY_LIGHT_AXES = new Quaternion().setFromRotationMatrix(
  new Matrix4().lookAt(TO_KEY_LIGHT, new Vector3(), new Vector3(0, 1, 0)),
);

/** The width of a shadow's soft edge, as a share of the subject. */
const SHADOW_SOFTNESS = 0.0045;
/** The shadows of a crowd are small beside the whole, so its map has this many times the texels across. */
const CROWD_MAP_GROWTH = 4;
const SHADOW_MARGIN = 1.25;
const FLOOR_COLOR = 0x5c5860;
const SKY_COLOR = 0xdde3f0;

/** An overcast sky above a dark floor. It fills the shadows and gives metals something to mirror. */
export function createSky(): Texture {
  const [width, height] = [64, 32];
  const [floor, zenith] = [new Color(FLOOR_COLOR), new Color(SKY_COLOR)];
  const pixels = new Uint8Array(4 * width * height);
  for (let row = 0; row < height; row++) {
    const color = floor.clone().lerp(zenith, MathUtils.smoothstep(row / height, 0.35, 0.85));
    const { r, g, b } = color.convertLinearToSRGB().multiplyScalar(255);
    for (let column = 0; column < width; column++) pixels.set([r, g, b, 255], 4 * (row * width + column));
  }
  const sky = new DataTexture(pixels, width, height);
  sky.mapping = EquirectangularReflectionMapping;
  sky.colorSpace = SRGBColorSpace;
  sky.magFilter = LinearFilter;
  sky.needsUpdate = true;
  return sky;
}

/** The sky's light without its reflections, which take seconds to prepare without a GPU. */
export function createPlainSky(): HemisphereLight {
  return new HemisphereLight(SKY_COLOR, FLOOR_COLOR, 0.8 * Math.PI);
}

/** The `present` length if it holds the `needed` one without much waste. */
function roomFor(needed: number, present: number): number {
  return needed <= present && needed >= present / 2 ? present : SHADOW_MARGIN * needed;
}

/** A warm key light that casts the shadows, and a cool rim light from behind. */
export class Lights extends Group {
  /** What the shadow map covers. */
  readonly shadowed = new Sphere();
  readonly #key = new DirectionalLight(0xfff1e0, 2.3);
  readonly #shadowMapSize: number;
  #subjectRadius = 0;
  #surroundings = 0;

  constructor(shadowMapSize: number) {
    super();
    this.#shadowMapSize = shadowMapSize;
    const rim = new DirectionalLight(0xb4ccff, 1.9);
    rim.position.set(0.75, 0.4, -0.7);
    this.#key.castShadow = true;
    this.add(this.#key, this.#key.target, rim);
  }

  /** Has the next `follow` size the shadow map afresh, whatever was on stage before. */
  startOver(): void {
    this.#subjectRadius = 0;
    this.#surroundings = 0;
  }

  /** Keeps the subject within the shadow map, and on a finer map the `surroundings` metres about it. */
  follow(subject: Sphere, surroundings: number, crowded: boolean): void {
    // Its size changes seldom, and it moves by whole texels, as anything else makes the shadows' edges crawl.
    this.#subjectRadius = roomFor(subject.radius, this.#subjectRadius);
    this.#surroundings = roomFor(surroundings, this.#surroundings);
    const radius = this.#subjectRadius + this.#surroundings;
    const size = this.#shadowMapSize * (crowded ? CROWD_MAP_GROWTH : surroundings > 0 ? 2 : 1);
    const texel = (2 * radius) / size;
    const { center } = this.shadowed.set(subject.center, radius);
    center.applyQuaternion(KEY_LIGHT_AXES.clone().invert()).divideScalar(texel).round();
    center.multiplyScalar(texel).applyQuaternion(KEY_LIGHT_AXES);
    this.#key.target.position.copy(center);
    this.#key.position.copy(center).addScaledVector(TO_KEY_LIGHT, radius);

    const { shadow } = this.#key;
    if (shadow.mapSize.x !== size) {
      shadow.mapSize.setScalar(size);
      shadow.dispose();
      shadow.map = null;
    }
    Object.assign(shadow.camera, { left: -radius, right: radius, bottom: -radius, top: radius });
    Object.assign(shadow.camera, { near: 0, far: 6 * radius });
    shadow.camera.updateProjectionMatrix();
    const casterRadius = crowded ? this.#subjectRadius / CROWD_MAP_GROWTH ** 2 : this.#subjectRadius;
    shadow.normalBias = Math.max(2 * SHADOW_SOFTNESS * casterRadius, 1.5 * texel);
    shadow.radius = shadow.normalBias / texel;
    shadow.bias = (-0.002 * casterRadius) / radius;
  }
}
