import { element } from "../ui/dom.ts";
import { COLORS, type Identity, LONGEST_NAME } from "./identity.ts";

/** The fields for one's own name and colour. An empty name goes back to the last. */
export function profileForm(first: Identity, onChange: (identity: Identity) => void): HTMLElement {
  const identity = { ...first };
  const name = element("input", "own-name");
  name.value = identity.name;
  name.maxLength = LONGEST_NAME;
  name.autocomplete = "off";
  name.addEventListener("change", () => {
    identity.name = name.value.trim() || identity.name;
    name.value = identity.name;
    onChange({ ...identity });
  });

  const colors = element("fieldset", "swatches", element("legend", "quiet", "Your colour"));
  for (const [word, color] of COLORS) {
    const swatch = element("input", "");
    Object.assign(swatch, { type: "radio", name: "own-color", checked: color === identity.color, title: word });
    swatch.setAttribute("aria-label", word);
    swatch.style.background = color;
    swatch.addEventListener("change", () => {
      identity.color = color;
      onChange({ ...identity });
    });
    colors.append(swatch);
  }
  return element("div", "profile", element("label", "", element("span", "quiet", "Your name"), name), colors);
}
