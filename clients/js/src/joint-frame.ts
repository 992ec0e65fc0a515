import { ProtocolError } from "./errors.ts";
import { type Bytes, checkRevision, decodeHeader, inOrder, readPlace, viewOf } from "./frame.ts";
import {
  type ArmState,
  type Condition,
  type JointFrame,
  type JointFrameMessage,
  type JointLayout,
  type JointValues,
  type LayoutJoint,
  REASONS,
  type RobotState,
  STATUSES,
} from "./robots.ts";

const WALL_TIME_OFFSET = 48;
const ROBOT_BYTES = 16;
const ARM_BYTES = 80;

type LayoutRobot = JointLayout["actors"][number];

const sizeOf = ({ joints, arms }: LayoutRobot) => ROBOT_BYTES + 24 * joints.length + ARM_BYTES * arms.length;

function readCondition(view: DataView, offset: number): Condition {
  return {
    status: STATUSES[view.getUint8(offset)] ?? "unknown",
    reason: REASONS[view.getUint8(offset + 1)] ?? "unknown",
  };
}

function readValues(view: DataView, offset: number, joints: LayoutJoint[]): JointValues {
  const entries = joints.map(({ name }, index) => [name, view.getFloat64(offset + 8 * index, true)] as const);
  return Object.fromEntries(entries.filter(([, value]) => !Number.isNaN(value)));
}

function readArm(view: DataView, offset: number): ArmState {
  return {
    ...readPlace(view, offset),
    error: view.getFloat64(offset + 56, true),
    rotation_error: view.getFloat64(offset + 64, true),
    ...readCondition(view, offset + 72),
  };
}

function readRobot(view: DataView, offset: number, { actor, joints, arms }: LayoutRobot): RobotState {
  if (view.getUint32(offset, true) !== joints.length || view.getUint32(offset + 4, true) !== arms.length) {
    throw new ProtocolError(`robot "${actor}" of a frame misfits its layout`);
  }
  const part = (index: number) => offset + ROBOT_BYTES + 8 * joints.length * index;
  return {
    ...readCondition(view, offset + 12),
    jumps: view.getUint32(offset + 8, true),
    joints: readValues(view, part(0), joints),
    velocities: readValues(view, part(1), joints),
    measured: readValues(view, part(2), joints),
    arms: Object.fromEntries(arms.map(({ solver }, index) => [solver, readArm(view, part(3) + ARM_BYTES * index)])),
  };
}

/** Decodes a binary frame in `joint` space. Throws a `ProtocolError` if it misfits `layout`. */
export function decodeJointFrame(bytes: Bytes, layout: JointLayout): JointFrame {
  const view = viewOf(bytes);
  const { format, length, actorCount, targetCount: _, bodyOffset, ...header } = decodeHeader(view);
  checkRevision(header, layout);
  if (format !== "joints" || actorCount !== layout.actors.length || bodyOffset <= WALL_TIME_OFFSET) {
    throw new ProtocolError(`a ${format} frame of ${actorCount} actors misfits its layout`);
  }
  const needed = layout.actors.reduce((sum, robot) => sum + sizeOf(robot), bodyOffset);
  if (length < needed) throw new ProtocolError(`a frame has ${length} bytes where its layout needs ${needed}`);

  const actors = new Map<string, RobotState>();
  let offset = bodyOffset;
  for (const robot of layout.actors) {
    actors.set(robot.actor, readRobot(view, offset, robot));
    offset += sizeOf(robot);
  }
  return { ...header, wall_time: view.getFloat64(WALL_TIME_OFFSET, true), layout, actors };
}

/** Gives the parameters of a `stream.frame` notification the same shape. */
export function decodeJsonJointFrame(message: JointFrameMessage, layout: JointLayout): JointFrame {
  const { stream, epoch, tick, time, revision, wall_time } = message;
  checkRevision(message, layout);
  const names = layout.actors.map(({ actor }) => actor);
  return { stream, epoch, tick, time, revision, wall_time, layout, actors: inOrder(names, message.actors) };
}
