import { Color, DoubleSide, MeshLambertMaterial } from "three";

/** From a weight of 0 to one of 1, evenly spaced. */
export const HEAT = ["#27346e", "#1f8fe0", "#2fd07a", "#f5dc3c", "#f0402e"];

/** In place of a joint's index. */
export const ALL_JOINTS = -1;
export const NO_JOINT = -2;

/** This much of a colour shows whatever the light, so that it can be read off the legend. */
const GLOW = "0.5";

const SHARED = `
  uniform float shownJoint;
  varying vec3 vJointColor;
  varying float vJointWeight;`;

// Steps of the golden ratio keep the hues of neighbouring joints apart.
const VERTEX_FUNCTIONS = `
  void addJoints(vec4 joints, vec4 weights) {
    for (int i = 0; i < 4; i++) {
      vec3 hue = 0.55 + 0.42 * cos(6.2832 * (fract(0.618034 * joints[i]) + vec3(0.0, 0.333, 0.667)));
      vJointColor += weights[i] * hue * hue;
      if (abs(joints[i] - shownJoint) < 0.5) vJointWeight += weights[i];
    }
  }`;

const VERTEX = `
  vJointColor = vec3(0.0);
  vJointWeight = 0.0;
  addJoints(skinIndex, skinWeight);
  addJoints(joints_1, weights_1);`;

const FRAGMENT = `
  vec3 heat = heatColors[0];
  for (int i = 1; i < ${HEAT.length}; i++) {
    heat = mix(heat, heatColors[i], clamp(vJointWeight * ${HEAT.length - 1}.0 - float(i - 1), 0.0, 1.0));
  }
  vec3 painted = shownJoint == ${ALL_JOINTS}.0 ? vJointColor : heat;
  diffuseColor.rgb = (1.0 - ${GLOW}) * painted;
  totalEmissiveRadiance = ${GLOW} * painted;`;

/** Paints a skinned mesh by one joint's weights, or with a colour for each joint. */
export class WeightMaterial extends MeshLambertMaterial {
  /** An index into the skin's joints. */
  readonly joint = { value: ALL_JOINTS };

  constructor(flatShading: boolean) {
    super({ flatShading, side: DoubleSide });
    this.onBeforeCompile = (shader) => {
      shader.uniforms.shownJoint = this.joint;
      shader.uniforms.heatColors = { value: HEAT.map((color) => new Color(color)) };
      shader.vertexShader = shader.vertexShader.replace("void main() {", `${SHARED}${VERTEX_FUNCTIONS}\n$&${VERTEX}`);
      shader.fragmentShader = shader.fragmentShader
        .replace("void main() {", `${SHARED}\nuniform vec3 heatColors[${HEAT.length}];\n$&`)
        .replace("#include <color_fragment>", FRAGMENT);
    };
  }
}
