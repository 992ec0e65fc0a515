import { element, nameLabel } from "../ui/dom.ts";
import type { Exhibit } from "./catalogue.ts";
import { linkTo, share } from "./share.ts";

function pictureOf({ picture, title }: Exhibit): HTMLElement {
  const shown = picture ? Object.assign(element("img", ""), { src: picture, alt: "" }) : ([...title][0] ?? "");
  const frame = element("span", "picture", shown);
  frame.ariaHidden = "true";
  return frame;
}

/** A link to the room, with its picture and title. */
export function thumbnailOf(exhibit: Exhibit): HTMLAnchorElement {
  const link = element("a", "thumbnail", pictureOf(exhibit), nameLabel(exhibit.title));
  link.href = linkTo(exhibit.room);
  return link;
}

export function cardOf(exhibit: Exhibit, isCurrent: boolean): HTMLElement {
  const link = thumbnailOf(exhibit);
  if (isCurrent) link.ariaCurrent = "page";
  const button = element("button", "plain-button", "Share");
  button.ariaLabel = `Share ${exhibit.title}`;
  button.addEventListener("click", () => share(exhibit.room));
  const foot = element("div", "exhibit-foot", element("code", "name", exhibit.room), button);
  return element("li", "exhibit", link, element("p", "", exhibit.description), foot);
}
