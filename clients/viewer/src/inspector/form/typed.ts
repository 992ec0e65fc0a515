/** A text field that keeps what is being typed into it, until Enter or leaving it gives that to `onCommit`.
 * Returns a function that shows the true text. */
export function typedField(input: HTMLInputElement, onCommit: () => void): (text: string) => void {
  let typing = false;
  let shown = "";
  input.addEventListener("input", () => {
    typing = true;
  });
  const commit = () => {
    if (!typing) return;
    typing = false;
    onCommit();
  };
  input.addEventListener("change", commit);
  input.addEventListener("blur", commit);
  input.addEventListener("keydown", ({ key }) => {
    if (key === "Enter") commit();
    if (key !== "Escape") return;
    typing = false;
    input.value = shown;
  });
  return (text) => {
    shown = text;
    if (!typing && (input.value !== text || input.validity.badInput)) input.value = text;
  };
}
