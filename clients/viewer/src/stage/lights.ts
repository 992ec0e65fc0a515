import {
  Color,
  DataTexture,
  DirectionalLight,
  EquirectangularReflectionMapping,
  Group,
  LinearFilter,
  MathUtils,
  Sphere,
  SRGBColorSpace,
  type Texture,
  Vector3,
} from "three";

export const TO_KEY_LIGHT = new Vector3(-0.42, 0.8, 0.55).normalize();

const SHADOW_MAP_SIZE = 1024;
const SHADOW_MARGIN = 1.25;

/** An overcast sky above a dark floor. It fills the shadows and gives metals something to mirror. */
export function createSky(): Texture {
  const [width, height] = [64, 32];
  const [floor, zenith] = [new Color(0x57545a), new Color(0xeef3ff)];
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

/** A warm key light that casts the shadows, and a cool rim light from behind. */
export class Lights extends Group {
  /** What the shadow map covers. */
  readonly shadowed = new Sphere();
  readonly #key = new DirectionalLight(0xfff1e0, 2.3);

  constructor() {
    super();
    const rim = new DirectionalLight(0xb4ccff, 1.9);
    rim.position.set(0.75, 0.4, -0.7);
    this.#key.castShadow = true;
    this.#key.shadow.mapSize.setScalar(SHADOW_MAP_SIZE);
    this.#key.shadow.radius = 3.5;
    this.#key.shadow.bias = -0.002;
    this.add(this.#key, this.#key.target, rim);
  }

  /** Keeps the subject within the shadow map, which moves seldom, as each move makes the shadows' edges crawl. */
  follow(subject: Sphere): void {
    const inside = subject.center.distanceTo(this.shadowed.center) + subject.radius <= this.shadowed.radius;
    if (inside && subject.radius > this.shadowed.radius / 2) return;
    const { center, radius } = this.shadowed.set(subject.center, SHADOW_MARGIN * subject.radius);
    this.#key.target.position.copy(center);
    this.#key.position.copy(center).addScaledVector(TO_KEY_LIGHT, radius);
    const { shadow } = this.#key;
    Object.assign(shadow.camera, { left: -radius, right: radius, bottom: -radius, top: radius });
    Object.assign(shadow.camera, { near: 0, far: 6 * radius });
    shadow.camera.updateProjectionMatrix();
    shadow.normalBias = (6 * radius) / SHADOW_MAP_SIZE;
  }
}
