import { type Box3, Vector3 } from "three";
import type { Pose } from "../robots/hold.ts";
import { Berth, headingOf } from "./berth.ts";
import type { Role } from "./role.ts";

/** In metres: from the subject's side, and the most that the eyes are above its top. */
const STANDOFF = 0.7;
const HIGHEST_LOOK = 0.2;

/** What the page's camera looks at, and which way. */
export interface Outlook {
  subject: Box3;
  direction: Vector3;
}

/** At life size, on the camera's side of the subject. A low one is brought up as if it stood on a table. */
export function berthBefore({ subject, direction }: Outlook, head: Pose): Berth {
  const { x, z } = subject.getSize(new Vector3());
  const ahead = direction.clone().setY(0).normalize();
  const eyes = subject.getCenter(new Vector3()).addScaledVector(ahead, -(STANDOFF + Math.hypot(x, z) / 2));
  eyes.y = subject.isEmpty()
    ? head.position.y
    : Math.min(subject.min.y + head.position.y, subject.max.y + HIGHEST_LOOK);
  return new Berth(head, eyes, headingOf(ahead));
}

/** A wearer with nothing to drive. */
export function onlooker(outlook: () => Outlook, greeting: string): Role {
  return { greeting, idle: true, place: (head) => berthBefore(outlook(), head), step() {}, end() {} };
}
