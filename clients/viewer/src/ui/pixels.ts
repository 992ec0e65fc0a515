import { Vector2 } from "three";

/** Where the pointer is, in CSS pixels from an element's top left corner. */
export function pixelIn(area: HTMLElement, { clientX, clientY }: PointerEvent): Vector2 {
  const { left, top } = area.getBoundingClientRect();
  return new Vector2(clientX - left, clientY - top);
}

/** Moves an element that floats over the stage. */
export function placeAt(floating: HTMLElement, { x, y }: Vector2): void {
  floating.style.transform = `translate(${x.toFixed(1)}px, ${y.toFixed(1)}px)`;
}
