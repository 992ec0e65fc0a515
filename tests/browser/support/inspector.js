import assert from "node:assert/strict";
import { eventually } from "./viewer-page.js";

/** A viewer's Inspect page, as a user finds things on it. */
export class InspectorPage {
  constructor({ page }) {
    this.page = page;
    this.root = page.locator("#inspect-page");
  }

  static async on(viewer) {
    await viewer.page.getByRole("tab", { name: "Inspect" }).click();
    const inspector = new InspectorPage(viewer);
    await inspector.root.getByText("Solvers", { exact: true }).waitFor();
    return inspector;
  }

  group(name) {
    return this.root.getByRole("group", { name, exact: true });
  }

  /** A solver's or a layer's card, unfolded. */
  async card(name) {
    const fold = this.group(name).locator(".fold");
    if ((await fold.getAttribute("aria-expanded")) === "false") await fold.click();
    return this.group(name);
  }

  unfold(section) {
    return this.root.locator("summary").getByText(section, { exact: true }).click();
  }

  showsSolvers(names) {
    const shown = this.group("Solvers").locator(".fold > :first-child");
    return eventually(async () => assert.deepEqual(await shown.allTextContents(), names));
  }
}

export function control(within, role, name) {
  return within.getByRole(role, { name, exact: true });
}

export function press(within, name) {
  return control(within, "button", name).click();
}

export function choose(within, name, label) {
  return control(within, "combobox", name).selectOption({ label });
}

export async function enter(within, name, value) {
  const field = control(within, "spinbutton", name);
  await field.fill(String(value));
  await field.press("Enter");
}

export function shows(within, name, value) {
  return eventually(async () => assert.equal(await control(within, "spinbutton", name).inputValue(), String(value)));
}

/** The pixel a share of the way across an element, which is scrolled into view. */
export async function across(locator, share = 0.5) {
  await locator.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await locator.boundingBox();
  return [x + share * width, y + height / 2];
}

/** Waits until `describe` gives at least these members. */
export function becomes(describe, members) {
  return eventually(async () => {
    const described = await describe();
    assert.deepEqual(Object.fromEntries(Object.keys(members).map((key) => [key, described?.[key]])), members);
  });
}
