import { Vector3 } from "three";
import { step } from "./geometry.ts";
import { COLORS, type OverlayKind } from "./overlay.ts";

const AXIS_PIXELS = 46;
const AXES = [
  [COLORS.red, "X"],
  [COLORS.green, "Y"],
  [COLORS.blue, "Z"],
] as [string, string][];

/** The figures draw their own bones. This adds the selected one's axes and name. */
export const SKELETON: OverlayKind = {
  id: "skeleton",
  title: "Skeleton",
  about: "Bones, and the selected one's axes.",
  legend: AXES,
  create: ({ cast, selection }) => ({
    draw({ pen }) {
      if (cast.size === 0) return "This room has no actors.";
      const bone = selection.bone !== null && cast.figureOf(selection.actor)?.bone(selection.bone);
      if (!bone) return "";
      const origin = new Vector3().setFromMatrixPosition(bone.matrixWorld);
      const length = AXIS_PIXELS / pen.scaleAt(origin);
      for (const [column, [color]] of AXES.entries()) {
        const axis = new Vector3().setFromMatrixColumn(bone.matrixWorld, column).normalize();
        pen.arrow(origin, step(origin, axis, length), { color, width: 2 });
      }
      pen.dot(origin, 3.5, COLORS.white);
      pen.label(origin, bone.name, COLORS.white, "left");
      return "";
    },
  }),
};
