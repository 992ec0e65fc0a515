import type { Frame, Limit, Rig, RobotJoint } from "sinew-client";
import { MathUtils, Quaternion, Vector3 } from "three";
import type { Figure } from "../cast/figure.ts";
import { matrixOf } from "../cast/placement.ts";
import { element, setText } from "../ui/dom.ts";
import { degreesOf } from "./form/numbers.ts";

function degrees(angle: number): string {
  return `${Math.round(MathUtils.radToDeg(angle))}°`;
}

function limitInWords({ type, axis, min, max, swing }: Limit): string {
  const about = axis ? ` about (${axis.map((part) => Number(part.toFixed(2))).join(", ")})` : "";
  const range = min === undefined || max === undefined ? "" : `${degrees(min)} to ${degrees(max)}`;
  if (type === "hinge") return `hinge${about}, ${range}`;
  if (type !== "cone") return type;
  return `cone of ${[swing ?? 0].flat().map(degrees).join(" by ")}${about}${range && `, twist ${range}`}`;
}

function jointInWords({ name, type, lower, upper }: RobotJoint): string {
  const amount = (value: number) => (type === "prismatic" ? `${Number(value.toFixed(4))} m` : degrees(value));
  return `${type} joint ${name}${lower === null || upper === null ? "" : `, ${amount(lower)} to ${amount(upper)}`}`;
}

/** The selected bone's role and limit, and its transform as it is drawn. */
export class BoneFacts {
  readonly element = element("div", "bone-facts");
  readonly #rig: Rig;
  readonly #name = element("strong", "name");
  readonly #facts = element("dl", "");
  readonly #role = this.#addFact("Role");
  readonly #limit = this.#addFact("Limit");
  readonly #translation = this.#addTriple("Translation", "From its parent, in the model's units");
  readonly #rotation = this.#addTriple("Rotation", "From its parent, in degrees about x, then y, then z");
  readonly #scale = this.#addTriple("Scale", "From its parent");
  readonly #place = this.#addTriple("In the room", "In metres");
  #index = -1;

  constructor(rig: Rig) {
    this.#rig = rig;
    Object.assign(this.element, { role: "group", ariaLabel: "Selected bone", hidden: true });
    this.element.append(this.#name, this.#facts);
  }

  select(name: string | null): void {
    const { bones, limits, joints } = this.#rig;
    const index = bones.findIndex((bone) => bone.name === name);
    const limit = limits.find(({ bone }) => bone === name || bone === index);
    const joint = joints.find(({ bone }) => bone === index);
    this.#index = index;
    this.element.hidden = index < 0;
    setText(this.#name, name ?? "");
    setText(this.#role, bones[index]?.role ?? "none");
    setText(this.#limit, (joint && jointInWords(joint)) ?? (limit && limitInWords(limit)) ?? "none");
  }

  follow(figure: Figure | undefined, frame: Frame | null): void {
    const world = figure?.bones[this.#index]?.matrixWorld;
    const placement = figure && frame?.actors.get(figure.name)?.placement;
    if (!world || !placement) return;
    const [position, rotation, scale] = [new Vector3(), new Quaternion(), new Vector3()];
    const parent = figure.bones[this.#rig.bones[this.#index]?.parent ?? -1];
    const above = parent?.matrixWorld.clone() ?? matrixOf(placement);
    above.invert().multiply(world).decompose(position, rotation, scale);
    this.#translation(position.toArray(), 3);
    this.#rotation(degreesOf(rotation), 1);
    this.#scale(scale.toArray(), 2);
    this.#place(position.setFromMatrixPosition(world).toArray(), 3);
  }

  #addFact(label: string, help = ""): HTMLElement {
    const [term, value] = [element("dt", "", label), element("dd", "")];
    term.title = help;
    this.#facts.append(term, value);
    return value;
  }

  #addTriple(label: string, help: string): (parts: number[], digits: number) => void {
    const cells = [0, 1, 2].map(() => element("span", ""));
    const value = this.#addFact(label, help);
    value.className = "triple";
    value.append(...cells);
    return (parts, digits) => {
      for (const [index, cell] of cells.entries()) {
        // Rounded first, so that nothing shows as -0. A bone that is scaled to nothing has no rotation.
        const part = Number(parts[index]?.toFixed(digits));
        setText(cell, Number.isFinite(part) ? part.toFixed(digits) : "–");
      }
    };
  }
}
