/** Lets `item` be dragged by `grip` among its siblings, by mouse or touch. `onDrop` gets the index that it should have. */
export function dragToReorder(item: HTMLElement, grip: HTMLElement, onDrop: (index: number) => void): void {
  let marked: Element | undefined;
  const others = () => [...(item.parentElement?.children ?? [])].filter((other) => other !== item);

  /** By the others' heads, as an unfolded one may be taller than the panel. */
  function indexAt(y: number): number {
    return others().filter((other) => (other.firstElementChild ?? other).getBoundingClientRect().bottom < y).length;
  }

  function unmark(): void {
    marked?.classList.remove("drop-before", "drop-after");
  }

  grip.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    event.preventDefault();
    grip.setPointerCapture(event.pointerId);
    item.classList.add("dragged");
  });
  grip.addEventListener("pointermove", ({ pointerId, clientY }) => {
    if (!grip.hasPointerCapture(pointerId)) return;
    const next = others()[indexAt(clientY)];
    unmark();
    marked = next ?? others().at(-1);
    marked?.classList.add(next ? "drop-before" : "drop-after");
  });
  grip.addEventListener("pointerup", ({ clientY }) => {
    if (marked) onDrop(indexAt(clientY));
  });
  grip.addEventListener("lostpointercapture", () => {
    unmark();
    marked = undefined;
    item.classList.remove("dragged");
  });
}
