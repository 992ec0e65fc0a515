import type { FootMark } from "sinew-client";
import { Vector3 } from "three";
import { ring, step } from "./geometry.ts";
import { MarkSource } from "./mark-source.ts";
import { COLORS, type OverlayKind } from "./overlay.ts";
import type { Pen } from "./pen.ts";

const STATE_COLORS = { locked: COLORS.green, planted: COLORS.white, lifted: COLORS.white, stepping: COLORS.amber };

function drawFoot(pen: Pen, { state, traces }: FootMark): void {
  const [heel, ankle, toes] = traces;
  const length = new Vector3(...heel.from).distanceTo(new Vector3(...toes.from));
  const color = STATE_COLORS[state];
  if (ankle.hit && state !== "lifted") {
    const normal = new Vector3(...ankle.hit.normal);
    const forward = new Vector3(...heel.from).lerp(new Vector3(...toes.from), 0.5).sub(new Vector3(...ankle.from));
    const centre = forward.projectOnPlane(normal).add(new Vector3(...ankle.hit.point));
    const rim = ring(centre, normal, 0.62 * length);
    if (state === "locked") pen.fan(centre, rim, color, 0.3);
    pen.line(rim, { color });
  }
  for (const trace of traces) {
    const { from, to, hit } = trace;
    const end = new Vector3(...(hit?.point ?? to));
    const alpha = trace === ankle ? 1 : 0.55;
    pen.line([new Vector3(...from), end], { color: hit ? COLORS.white : COLORS.red, width: 1, alpha, dashed: true });
    if (!hit) continue;
    pen.arrow(end, step(end, new Vector3(...hit.normal), 0.7 * length), { color: COLORS.blue });
    pen.dot(end, 2, color);
  }
}

export const FEET: OverlayKind = {
  id: "feet",
  title: "Foot traces",
  about: "Where foot placement looks for the ground.",
  legend: [
    [COLORS.white, "Ray"],
    [COLORS.red, "Missed"],
    [COLORS.blue, "Normal"],
    [COLORS.green, "Locked"],
    [COLORS.amber, "Stepping"],
  ],
  create(setting) {
    const { actors } = setting.session.room;
    const source = new MarkSource(setting, "feet");
    return {
      draw({ pen, frame, figures }) {
        const placed = figures.filter(({ name }) =>
          actors.get(name)?.solvers.some(({ type }) => type === "foot_placement"),
        );
        for (const figure of placed) for (const foot of source.of(figure, frame)) drawFoot(pen, foot);
        return source.note(placed, "No foot_placement solver is at work here.");
      },
      dispose: source.dispose,
    };
  },
};
