import type { Condition, JointFrame } from "sinew-client";
import { element, nameLabel, setText } from "../ui/dom.ts";

const REASON_WORDS: Record<Condition["reason"], string> = {
  none: "",
  unknown: "",
  joint_move: "moving joints",
  joint_limit: "a joint is at its limit",
  joint_speed: "the joints can go no faster",
  tip_speed: "the tool is at its top speed",
  singular: "near a singularity",
  out_of_reach: "the target is out of reach",
  workspace: "at the edge of the workspace",
  floor: "at the floor",
  collider: "at an obstacle",
  self_collision: "it would hit itself",
  idle: "waiting for a command",
  timeout: "its operator fell silent",
  released: "its operator let go",
  operator_left: "its operator left",
  overloaded: "the room is overloaded",
  paused: "the room is paused",
  changed: "its set-up changed",
  off: "its solver is off",
  no_report: "waiting for the robot's first report",
  reports_stopped: "the robot's reports have stopped",
  controller_left: "its controller left",
  lag: "the robot lagged too far; reset to go on",
  stopped: "stopped; reset to go on",
};

export interface NamedCondition extends Condition {
  /** "" if it stands for all. */
  name: string;
}

/** One for each arm, and one for each robot that has none; or one for all, while they agree. */
export function conditionsOf(frame: JointFrame): Map<string, NamedCondition> {
  const all = [...frame.actors].flatMap(([actor, robot]): [string[], Condition][] => {
    const arms = Object.entries(robot.arms);
    return arms.length > 0 ? arms.map(([arm, state]) => [[actor, arm], state]) : [[[actor], robot]];
  });
  const nameOf = (path: string[]) => (frame.actors.size > 1 ? path.join(" ") : (path.at(-1) ?? ""));
  const named = all.map(([path, { status, reason }]) => ({ name: nameOf(path), status, reason }));
  const [first] = named;
  const agreed = first && named.every(({ status, reason }) => status === first.status && reason === first.reason);
  return new Map((agreed ? [{ ...first, name: "" }] : named).map((condition, index) => [String(index), condition]));
}

/** A line for each. */
export function conditionsInWords(frame: JointFrame): string {
  const lines = [...conditionsOf(frame).values()].map(({ name, status, reason }) => {
    const why = REASON_WORDS[reason];
    return `${name || "Robot"} ${status}${why && `: ${why}`}`;
  });
  return lines.join("\n");
}

export function conditionRow() {
  const [label, word, why] = [nameLabel(""), element("strong", ""), element("span", "quiet")];
  const row = element("li", "condition", label, word, why);
  return {
    element: row,
    update({ name, status, reason }: NamedCondition) {
      setText(label, name);
      setText(word, status);
      setText(why, REASON_WORDS[reason]);
      if (row.dataset.status !== status) row.dataset.status = status;
      if (row.dataset.reason !== reason) row.dataset.reason = reason;
    },
  };
}
