/** Leaves scrolling and the keys to the page that holds the frame. Call it once the orbit controls have the viewport. */
export function deferToHost(viewport: HTMLElement): void {
  // The controls would zoom at any turn of the wheel. A pinch on a touchpad comes as the wheel with Ctrl.
  const keepFromControls = (event: WheelEvent) => {
    if (!event.ctrlKey && !event.metaKey) event.stopPropagation();
  };
  window.addEventListener("wheel", keepFromControls, { capture: true, passive: true });
  viewport.style.touchAction = "pan-y";
  // A press would take the focus, and every later key with it. Tab still reaches the handles.
  window.addEventListener("mousedown", (event) => event.preventDefault());
}
