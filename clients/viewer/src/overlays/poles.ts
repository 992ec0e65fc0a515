import { Line3, Vector3 } from "three";
import { step } from "./geometry.ts";
import { COLORS, type OverlayKind } from "./overlay.ts";
import type { Pen } from "./pen.ts";

/** The arrow that stands in for a pole, as a share of the limb's length. */
const FACING_SHARE = 0.22;

function drawBend(pen: Pen, [root, mid, tip]: Vector3[], pole: Vector3 | undefined): void {
  if (!root || !mid || !tip) return;
  pen.fan(root, [mid, tip], COLORS.blue, 0.35);
  pen.line([root, mid, tip], { color: COLORS.blue, width: 2 });
  pen.line([root, tip], { color: COLORS.blue, width: 1, dashed: true });
  if (pole) {
    pen.fan(root, [pole, tip], COLORS.violet, 0.12);
    pen.line([mid, pole], { color: COLORS.violet, width: 2, dashed: true });
    pen.dot(pole, 3, COLORS.violet);
  } else {
    const length = root.distanceTo(mid) + mid.distanceTo(tip);
    const facing = mid.clone().sub(new Line3(root, tip).closestPointToPoint(mid, false, new Vector3()));
    // A straight limb faces no way.
    if (facing.length() > 1e-3 * length) {
      pen.arrow(mid, step(mid, facing.normalize(), FACING_SHARE * length), { color: COLORS.white });
    }
  }
  pen.dot(mid, 3, COLORS.white);
}

export const POLES: OverlayKind = {
  id: "poles",
  title: "Poles",
  about: "The plane that each two-bone limb bends in.",
  legend: [
    [COLORS.blue, "Bend plane"],
    [COLORS.violet, "To its pole"],
    [COLORS.white, "Facing, with no pole"],
  ],
  create: ({ session }) => ({
    draw({ pen, frame, figures }) {
      let count = 0;
      for (const figure of figures) {
        for (const solver of session.room.actors.get(figure.name)?.solvers ?? []) {
          if (solver.type !== "two_bone" || solver.weight === 0) continue;
          const bones = [solver.root, solver.mid, solver.tip].flatMap((name) => figure.bone(name) ?? []);
          const joints = bones.map(({ matrixWorld }) => new Vector3().setFromMatrixPosition(matrixWorld));
          const pole = solver.pole ? frame.targets.get(solver.pole) : undefined;
          drawBend(pen, joints, pole && new Vector3(...pole.position));
          count++;
        }
      }
      return count > 0 ? "" : "No limb here has a two_bone solver. Pull a hand or a foot to give it one.";
    },
  }),
};
