// three.js skins linearly, by four joints. These take the place of its shader chunks, so that every material skins our
// way, and so do shadows. The method comes in the palette's texture, so actors share their materials and programs.

import type { Skinning } from "sinew-client";
import { ShaderChunk } from "three";

export const METHOD_CODES: Record<Skinning, number> = { linear: 0, rigid: 1, dual_quaternion: 2 };

/**
 * The texture is a list of entries. The first starts with the method's code. Each joint then has one: the three rows of
 * its skin matrix, or for dual quaternions those of its stretch and then the two halves of its motion.
 * Instances have such a list each, one after another, and the texture's second number is the length of one.
 */
export const ENTRY_TEXELS = 5;
export const ENTRY_FLOATS = 4 * ENTRY_TEXELS;
export const ENTRIES_PER_ROW = 64;

// A mat3x4 holds the three rows of an affine matrix as its columns, and moves a point as `point * rows`.
const DECLARATIONS = `
  uniform mat4 bindMatrixInverse;
  uniform highp sampler2D boneTexture;
  attribute vec4 joints_1;
  attribute vec4 weights_1;
  int firstEntry = 0;

  vec4 jointTexel(float joint, int texel) {
    int entry = firstEntry + int(joint) + 1;
    return texelFetch(boneTexture, ivec2(entry % ${ENTRIES_PER_ROW} * ${ENTRY_TEXELS} + texel, entry / ${ENTRIES_PER_ROW}), 0);
  }

  mat3x4 jointRows(float joint) {
    return mat3x4(jointTexel(joint, 0), jointTexel(joint, 1), jointTexel(joint, 2));
  }

  void addRows(inout mat3x4 sum, vec4 joints, vec4 weights) {
    for (int i = 0; i < 4; i++) {
      if (weights[i] > 0.0) sum += weights[i] * jointRows(joints[i]);
    }
  }

  // Each motion is taken the short way round from that of the strongest joint.
  void addMotions(inout vec4 real, inout vec4 dual, vec4 strongest, vec4 joints, vec4 weights) {
    for (int i = 0; i < 4; i++) {
      if (weights[i] > 0.0) {
        vec4 turn = jointTexel(joints[i], 3);
        float weight = dot(turn, strongest) < 0.0 ? -weights[i] : weights[i];
        real += weight * turn;
        dual += weight * jointTexel(joints[i], 4);
      }
    }
  }

  vec3 turnBy(vec4 turn, vec3 point) {
    return point + 2.0 * cross(turn.xyz, cross(turn.xyz, point) + turn.w * point);
  }

  mat4x3 afterMotions(mat4x3 stretch) {
    vec4 real = vec4(0.0);
    vec4 dual = vec4(0.0);
    vec4 strongest = jointTexel(skinIndex.x, 3);
    addMotions(real, dual, strongest, skinIndex, skinWeight);
    if (weights_1.x > 0.0) addMotions(real, dual, strongest, joints_1, weights_1);
    dual /= length(real);
    real = normalize(real);
    vec3 shift = 2.0 * (real.w * dual.xyz - dual.w * real.xyz + cross(real.xyz, dual.xyz));
    return mat4x3(turnBy(real, stretch[0]), turnBy(real, stretch[1]), turnBy(real, stretch[2]),
                  turnBy(real, stretch[3]) + shift);
  }

  // Influences come strongest first.
  mat4x3 blendJoints() {
    #ifdef USE_INSTANCING
      firstEntry = gl_InstanceID * int(texelFetch(boneTexture, ivec2(0), 0).y);
    #endif
    int method = int(jointTexel(-1.0, 0).x);
    if (method == ${METHOD_CODES.rigid}) return transpose(jointRows(skinIndex.x));
    mat3x4 sum = mat3x4(0.0);
    addRows(sum, skinIndex, skinWeight);
    if (weights_1.x > 0.0) addRows(sum, joints_1, weights_1);
    if (method == ${METHOD_CODES.dual_quaternion}) return afterMotions(transpose(sum));
    return transpose(sum);
  }

  // By the cofactors, which keep a normal square to its surface under any scale, and need no inverse to exist.
  vec3 moveNormal(mat3 axes, vec3 direction) {
    mat3 cofactors = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    return cofactors * (dot(axes[0], cofactors[0]) < 0.0 ? -direction : direction);
  }`;

const BLEND = "mat4 skinMatrix = bindMatrixInverse * mat4(blendJoints());";

const MOVE_NORMAL = `
  objectNormal = moveNormal(mat3(skinMatrix), objectNormal);
  #ifdef USE_TANGENT
    objectTangent = mat3(skinMatrix) * objectTangent;
  #endif`;

const MOVE_POINT = "transformed = (skinMatrix * vec4(transformed, 1.0)).xyz;";

const ifSkinned = (code: string) => `#ifdef USE_SKINNING\n${code}\n#endif\n`;

/** Call before anything is drawn. */
export function installSkinning(): void {
  ShaderChunk.skinning_pars_vertex = ifSkinned(DECLARATIONS);
  ShaderChunk.skinbase_vertex = ifSkinned(BLEND);
  ShaderChunk.skinnormal_vertex = ifSkinned(MOVE_NORMAL);
  ShaderChunk.skinning_vertex = ifSkinned(MOVE_POINT);
}
