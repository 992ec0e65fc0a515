import { Color, Group, Mesh, PlaneGeometry, ShaderMaterial, ShadowMaterial, type Sphere, type Vector3 } from "three";

export const GRID_LINES = `
  // Lines one pixel wide, which fade where they crowd together.
  float lines(vec2 cells) {
    vec2 pixel = max(fwidth(cells), 1e-9);
    vec2 line = (1.0 - min(abs(fract(cells - 0.5) - 0.5) / pixel, 1.0)) * (1.0 - smoothstep(0.04, 0.3, pixel));
    return max(line.x, line.y);
  }`;

const VERTEX_SHADER = `
  varying vec2 place;
  varying vec2 fromCentre;
  void main() {
    vec4 world = modelMatrix * vec4(position, 1.0);
    place = world.xz;
    fromCentre = position.xz;
    gl_Position = projectionMatrix * viewMatrix * world;
  }`;

const FRAGMENT_SHADER = `
  uniform float cell;
  uniform vec3 tint;
  varying vec2 place;
  varying vec2 fromCentre;
  ${GRID_LINES}

  void main() {
    float near = 1.0 - smoothstep(0.0, 1.0, length(fromCentre));
    float grid = max(0.13 * lines(place / cell), 0.045 * lines(place * 5.0 / cell));
    gl_FragColor = vec4(tint, 0.24 * near * near * near + grid * near);
  }`;

/** How far the floor shows, in radii of the subject. */
const EXTENT = 4.5;

/** For a room with no ground: a pool of light with a grid, which catches shadows. */
export class Floor extends Group {
  readonly #uniforms = { cell: { value: 1 }, tint: { value: new Color(0.72, 0.79, 0.9) } };
  readonly #grid: Mesh;
  // Shadow lookups are dear without a GPU, so they get a plane of their own, only as large as it must be.
  readonly #shadows: Mesh;

  constructor() {
    super();
    const square = new PlaneGeometry(2, 2).rotateX(-Math.PI / 2);
    const shaders = { vertexShader: VERTEX_SHADER, fragmentShader: FRAGMENT_SHADER, uniforms: this.#uniforms };
    this.#grid = new Mesh(square, new ShaderMaterial({ ...shaders, transparent: true, depthWrite: false }));
    this.#grid.renderOrder = -2;
    this.#shadows = new Mesh(square, new ShadowMaterial({ color: 0x070a10, opacity: 0.42, depthWrite: false }));
    this.#shadows.renderOrder = -1;
    this.#shadows.receiveShadow = true;
    this.add(this.#grid, this.#shadows);
  }

  /** The side of one of the grid's large squares, a power of ten. */
  get cell(): number {
    return this.#uniforms.cell.value;
  }

  fit(subject: Sphere, height: number): void {
    this.position.y = height;
    this.#grid.scale.setScalar(EXTENT * subject.radius);
    this.#uniforms.cell.value = 10 ** Math.round(Math.log10(0.6 * subject.radius));
    this.centreOn(subject.center);
  }

  /** Moves the pool of light; the grid's lines stay where they are in the room. */
  centreOn({ x, z }: Vector3): void {
    this.#grid.position.set(x, 0, z);
  }

  /** Covers the shadow that a sphere casts away from `toLight`, a unit vector. */
  catchShadowOf({ center, radius }: Sphere, toLight: Vector3): void {
    const drop = (center.y - this.position.y) / toLight.y;
    this.#shadows.position.copy(center).addScaledVector(toLight, -drop).setY(0);
    this.#shadows.scale.setScalar(radius / toLight.y);
  }
}
