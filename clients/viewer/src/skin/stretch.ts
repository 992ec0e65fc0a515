// A dual quaternion holds only a turn and a shift. So a joint's skin matrix is split into a stretch, which is blended
// linearly and applied first, and a motion. The server splits it the same way.

import { Matrix3, Matrix4, Quaternion, Vector3 } from "three";

const MAX_STEPS = 20;
const PRECISION = 1e-6;

const axes = new Matrix3();
const inverse = new Matrix3();
const turn = new Matrix4();
const shift = new Vector3();
const point = new Vector3();

function sizeOf({ elements }: Matrix3): number {
  return Math.sqrt(elements.reduce((sum, cell) => sum + cell * cell, 0));
}

/**
 * The rotation of the polar decomposition, by Newton's iteration with Higham's scaling. A mirror is left to the stretch.
 * Leaves `rotation` alone if the matrix as good as flattens space.
 */
function findRotation(matrix: Matrix4, rotation: Quaternion): void {
  axes.setFromMatrix4(matrix);
  for (let step = 0, change = 1; step < MAX_STEPS && change > PRECISION; step++) {
    const determinant = axes.determinant();
    const size = sizeOf(axes);
    if (!(Math.abs(determinant) > PRECISION * size ** 3)) return;
    inverse.copy(axes).invert().transpose();
    const balance = Math.sign(determinant) * Math.sqrt(sizeOf(inverse) / size);
    change = 0;
    for (let cell = 0; cell < 9; cell++) {
      const scaled = balance * (axes.elements[cell] as number);
      const next = (scaled + (inverse.elements[cell] as number) / balance) / 2;
      axes.elements[cell] = next;
      change = Math.max(change, Math.abs(next - scaled));
    }
  }
  rotation.setFromRotationMatrix(turn.setFromMatrix3(axes)).normalize();
}

/** One joint's skin matrix, as `stretch` and then the unit dual quaternion of `real` and `dual`. */
export class SplitMatrix {
  readonly stretch = new Matrix4();
  readonly real = new Quaternion();
  readonly dual = new Quaternion();

  /** `pivot` is where the joint is in the mesh's own space. `parent` must have been set already. */
  set(whole: Matrix4, pivot: Vector3, parent: SplitMatrix | undefined): this {
    const { stretch, real, dual } = this;
    // A flattened joint turns with its parent.
    if (parent) real.copy(parent.real);
    else real.identity();
    findRotation(whole, real);
    stretch.multiplyMatrices(turn.makeRotationFromQuaternion(real).transpose(), whole).setPosition(0, 0, 0);

    // The stretch takes the pivot where the parent's does, so that a scaled limb swells about its own joint.
    shift.set(0, 0, 0);
    if (parent) shift.copy(pivot).applyMatrix4(parent.stretch).sub(point.copy(pivot).applyMatrix4(stretch));
    stretch.setPosition(shift);

    point.setFromMatrixPosition(whole).sub(shift.applyQuaternion(real));
    dual.set(point.x / 2, point.y / 2, point.z / 2, 0).multiply(real);
    return this;
  }
}
