import type { Schema } from "sinew-client";
import { Euler, MathUtils, Quaternion } from "three";
import { element } from "../../ui/dom.ts";
import { type Scale, type Span, scaleFor } from "./scale.ts";
import { asList, type Value } from "./schema.ts";
import { typedField } from "./typed.ts";
import type { Host, Widget } from "./widget.ts";

const AXES = ["x", "y", "z"];
/** What dragging an axis's letter adds for each pixel. */
const LENGTH_PER_PIXEL = 0.005;
const DEGREES_PER_PIXEL = 0.5;

function shortNumber(value: number): string {
  return String(Number(value.toPrecision(5)));
}

/** As turns about x, then the new y, then the new z. */
export function degreesOf(rotation: Quaternion): number[] {
  const { x, y, z } = new Euler().setFromQuaternion(rotation);
  return [x, y, z].map((angle) => Number(MathUtils.radToDeg(angle).toFixed(2)));
}

function rotationOf(degrees: number[]): Quaternion {
  const [x, y, z] = degrees.map(MathUtils.degToRad);
  return new Quaternion().setFromEuler(new Euler(x, y, z));
}

function numberField(host: Host, label: string, onEnter: (value: number | undefined) => void) {
  const input = element("input", "number");
  Object.assign(input, { type: "number", step: "any", ariaLabel: label, placeholder: host.required ? "" : "auto" });
  const showText = typedField(input, () => {
    if (input.validity.badInput) host.refuse("that is not a number");
    else onEnter(input.value === "" ? undefined : input.valueAsNumber);
  });
  return { input, show: (value: Value) => showText(typeof value === "number" ? shortNumber(value) : "") };
}

/** Holds the field from a press on `grip` until that ends. */
function holdWhilePressed(host: Host, grip: HTMLElement): void {
  grip.addEventListener("pointerdown", ({ button }) => {
    if (button !== 0) return;
    host.hold(true);
    const pressed = new AbortController();
    const release = () => {
      pressed.abort();
      host.hold(false);
    };
    for (const type of ["pointerup", "pointercancel"])
      window.addEventListener(type, release, { signal: pressed.signal });
  });
}

/** A slider and a field for one number. */
function dial(host: Host, label: string, schema: Schema, onChoose: (value: number | undefined) => void) {
  const field = numberField(host, label, onChoose);
  const slider = element("input", "slider");
  Object.assign(slider, { type: "range", min: 0, ariaLabel: label });
  // The range only grows, so that it does not shift under someone who brings a large value down.
  const seen: Span = [Infinity, -Infinity];
  let scale: Scale;
  let current: number | undefined;

  function paint(value: number | undefined): void {
    current = value;
    field.show(value);
    slider.classList.toggle("unset", value === undefined);
    slider.ariaValueText = value === undefined ? "auto" : `${shortNumber(value)} ${schema["x-unit"] ?? ""}`.trim();
    slider.style.setProperty("--filled", `${(100 * slider.valueAsNumber) / scale.steps}%`);
  }
  holdWhilePressed(host, slider);
  slider.addEventListener("input", () => {
    paint(scale.valueAt(slider.valueAsNumber / scale.steps));
    onChoose(current);
  });

  function show(given: Value, wanted?: Span): void {
    const value = typeof given === "number" ? given : undefined;
    seen[0] = Math.min(seen[0], value ?? Infinity);
    seen[1] = Math.max(seen[1], value ?? -Infinity);
    scale = scaleFor(schema, seen, wanted);
    slider.max = String(scale.steps);
    slider.valueAsNumber = Math.round(scale.steps * scale.shareOf(value ?? 0));
    paint(value);
  }
  return { slider, input: field.input, show };
}

export function numberWidget(host: Host): Widget {
  const { slider, input, show } = dial(host, host.label, host.schema, (value) => host.propose(value));
  return { inline: input, below: slider, show };
}

/** A place on a line, or with a second number on a plane. */
export function pointWidget(host: Host): Widget {
  let parts: (number | undefined)[] = [];
  const axes = ["x", "y"].map((axis, index) => {
    const control = dial(host, `${host.label} ${axis}`, host.schema.items ?? {}, (value) => {
      parts[index] = value;
      const [x = 0, y] = parts;
      host.propose(y === undefined ? x : [x, y]);
    });
    control.input.placeholder = "none";
    return {
      ...control,
      row: element("div", "parts", element("span", `axis ${axis}`, axis), control.slider, control.input),
    };
  });
  return {
    below: element("div", "", ...axes.map(({ row }) => row)),
    show(value) {
      parts = [value].flat() as (number | undefined)[];
      const spans = host.context.spans?.(host.label);
      for (const [index, { row, show }] of axes.entries()) {
        row.hidden = index >= (spans?.length ?? (host.context.drafting ? 2 : parts.length));
        show(parts[index], spans?.[index]);
      }
    },
  };
}

/** Three fields, whose letters can be dragged sideways. */
function triple(host: Host, perPixel: number, [low, high]: Span, onChoose: (parts: number[]) => void) {
  let parts: number[] | undefined;
  function choose(index: number, value: number): void {
    const chosen = AXES.map((_, other) => (other === index ? value : (parts?.[other] ?? 0)));
    show(chosen);
    onChoose(chosen);
  }
  const below = element("div", "parts");
  const fields = AXES.map((axis, index) => {
    const field = numberField(host, `${host.label} ${axis}`, (value) => choose(index, value ?? 0));
    const letter = element("span", `axis scrub ${axis}`, axis);
    let start = { pixel: 0, value: 0 };
    holdWhilePressed(host, letter);
    letter.addEventListener("pointerdown", ({ button, pointerId, clientX }) => {
      if (button === 0) letter.setPointerCapture(pointerId);
      start = { pixel: clientX, value: parts?.[index] ?? 0 };
    });
    letter.addEventListener("pointermove", ({ pointerId, clientX }) => {
      if (!letter.hasPointerCapture(pointerId)) return;
      const value = start.value + perPixel * Math.round(clientX - start.pixel);
      choose(index, MathUtils.clamp(Number(value.toFixed(6)), low, high));
    });
    below.append(letter, field.input);
    return field;
  });
  function show(given: number[] | undefined): void {
    parts = given;
    for (const [index, field] of fields.entries()) field.show(given?.[index]);
  }
  return { below, show };
}

export function vectorWidget(host: Host): Widget {
  const { minimum = -Infinity, maximum = Infinity } = host.schema.items ?? {};
  const { below, show } = triple(host, LENGTH_PER_PIXEL, [minimum, maximum], (parts) => host.propose(parts));
  return { below, show: (value) => show(value as number[] | undefined) };
}

/** A quaternion as three angles in degrees. Those that were entered stay for as long as they mean the same turn. */
export function rotationWidget(host: Host): Widget {
  let degrees = [0, 0, 0];
  const { below, show } = triple(host, DEGREES_PER_PIXEL, [-Infinity, Infinity], (parts) => {
    degrees = parts;
    host.propose(rotationOf(parts).toArray());
  });
  return {
    below,
    show(value) {
      const rotation = value ? new Quaternion().fromArray(asList(value) as number[]) : new Quaternion();
      if (rotation.angleTo(rotationOf(degrees)) > 1e-6) degrees = degreesOf(rotation);
      show(value ? degrees : undefined);
    },
  };
}
