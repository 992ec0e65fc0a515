// What ground looks like: tinted by its slope, under the room's grid, fading with distance.

import { DoubleSide, MeshLambertMaterial, ShaderChunk, Vector3 } from "three";
import { GRID_LINES } from "../stage/floor.ts";

const VERTEX_HEAD = `
  uniform vec3 focus;
  varying vec3 place;
  varying vec3 fromFocus;
  #ifdef BOXES
    varying vec3 inBox;
    varying vec3 halfBox;
  #endif`;

const VERTEX_BODY = `
  vec4 inModel = vec4(transformed, 1.0);
  #ifdef BOXES
    inModel = instanceMatrix * inModel;
    halfBox = 0.5 * vec3(length(instanceMatrix[0].xyz), length(instanceMatrix[1].xyz), length(instanceMatrix[2].xyz));
    inBox = 2.0 * position * halfBox;
  #endif
  place = (modelMatrix * inModel).xyz;
  fromFocus = place - focus;`;

const FRAGMENT_HEAD = `${VERTEX_HEAD}
  uniform float cell;
  uniform float range;
  ${GRID_LINES}`;

const MARKINGS = `
  vec3 facing = (vec4(normal, 0.0) * viewMatrix).xyz;
  #ifdef BOXES
    // Steps that are seen from above differ by their edges alone.
    vec3 inset = max(0.9999 * halfBox - abs(inBox), 0.0) / max(fwidth(inBox), 1e-9);
    float toEdge = max(min(inset.x, inset.y), min(max(inset.x, inset.y), inset.z));
    float mark = 0.7 * (1.0 - smoothstep(0.5, 2.0, toEdge));
    diffuseColor.rgb *= mix(0.5, 1.0, abs(facing.y));
  #else
    float mark = 0.4 * lines(place.xz / cell) * smoothstep(0.1, 0.4, abs(facing.y));
    // As on a map, gentle slopes are shaded more than the light alone would.
    float sunward = dot(facing.xz, vec2(-4.0, 2.2));
    diffuseColor.rgb *= 1.0 + 0.55 * sunward * inversesqrt(1.0 + sunward * sunward);
  #endif
  diffuseColor.rgb *= 1.0 + mark;`;

// The shadow map covers only the actors' surroundings, so shadows thin out toward its rim.
const LIGHTING = ShaderChunk.lights_fragment_begin.replace(
  "directionalLightShadow.shadowIntensity",
  "$& * (1.0 - smoothstep(0.38, 0.5, length(vDirectionalShadowCoord[0].xy - 0.5)))",
);

// The canvas is see-through, so this fades into the page's own backdrop.
const FADE = "gl_FragColor *= 1.0 - smoothstep(0.3, 1.0, length(fromFocus.xz) / range);";

/** The materials of ground, which share where it is looked at. */
export class Surfaces {
  readonly #uniforms = { focus: { value: new Vector3() }, range: { value: 1 }, cell: { value: 1 } };
  readonly land = Object.assign(this.#create(0x56635c), { flatShading: false });
  readonly stone = Object.assign(this.#create(0x7d838c), { defines: { BOXES: "" } });
  /** For models, whose faces the server takes from either side. */
  readonly sheet = Object.assign(this.#create(0x5a5c60), { side: DoubleSide });

  /** Ground shows up to `range` from `focus`, under a grid of `cell`. */
  centreOn(focus: Vector3, range: number, cell: number): void {
    this.#uniforms.focus.value.copy(focus);
    this.#uniforms.range.value = range;
    this.#uniforms.cell.value = cell;
  }

  #create(color: number): MeshLambertMaterial {
    const material = new MeshLambertMaterial({ color, flatShading: true });
    material.onBeforeCompile = (shader) => {
      Object.assign(shader.uniforms, this.#uniforms);
      shader.vertexShader = shader.vertexShader
        .replace("#include <common>", `$&${VERTEX_HEAD}`)
        .replace("#include <project_vertex>", `$&${VERTEX_BODY}`);
      shader.fragmentShader = shader.fragmentShader
        .replace("#include <common>", `$&${FRAGMENT_HEAD}`)
        .replace("#include <normal_fragment_maps>", `$&${MARKINGS}`)
        .replace("#include <lights_fragment_begin>", LIGHTING)
        .replace("#include <dithering_fragment>", FADE);
    };
    return material;
  }
}
