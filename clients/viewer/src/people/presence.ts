import type { Person } from "sinew-client";
import type { Feature, Setting } from "../features.ts";
import type { Session } from "../session.ts";
import { byId, element, nameLabel, Rows, setText } from "../ui/dom.ts";
import { showToast } from "../ui/messages.ts";
import { type Identity, loadIdentity, renewKey, saveIdentity, tabKey } from "./identity.ts";
import { profileForm } from "./profile.ts";

/** Long enough for a reload, or for a phone to change networks. */
const GRACE_SECONDS = 10;
const MOST_FACES = 4;

function initialsOf(name: string): string {
  const words = name.trim().split(/\s+/).slice(0, 2);
  return words.map((word) => [...word][0] ?? "").join("");
}

function paint(face: HTMLElement, { name, color, away }: Person): HTMLElement {
  setText(face, initialsOf(name));
  face.style.background = color;
  face.classList.toggle("away", away);
  face.setAttribute("aria-hidden", "true");
  return face;
}

function doingsOf({ id, room }: Session, { client, away }: Person): string {
  const held = [...room.targets.values()].filter(({ holder }) => holder === client).map(({ target }) => target);
  const notes = [client === id && "you", away && "away", held.length > 0 && `holds ${held.join(", ")}`];
  return notes.filter(Boolean).join(" · ");
}

function personRow(session: Session) {
  const [face, name, doings] = [element("span", "face"), nameLabel(""), element("span", "name quiet")];
  return {
    element: element("li", "person", face, name, doings),
    update(person: Person) {
      paint(face, person);
      setText(name, person.name);
      name.title = person.name;
      setText(doings, doingsOf(session, person));
    },
  };
}

/** Enters the room, and shows who is in it: a row of faces, which opens the list and one's own name and colour. */
export class Presence implements Feature {
  readonly #session: Session;
  readonly #faces = element("summary", "");
  readonly #details = element("details", "");
  readonly #rows: Rows<Person>;
  readonly #listening = new AbortController();
  #identity: Identity;

  constructor({ session }: Setting) {
    const { room, id } = session;
    this.#session = session;
    this.#identity = loadIdentity([...room.people.values()].map(({ color }) => color));
    const list = element("ul", "");
    list.setAttribute("aria-label", "People in this room");
    this.#rows = new Rows(list, element("li", "empty", "Nobody yet."), () => personRow(session));
    const form = profileForm(this.#identity, (identity) => {
      this.#identity = identity;
      saveIdentity(identity);
      this.#enter(tabKey());
    });
    this.#details.append(this.#faces, element("div", "sheet", form, list));
    byId("people").replaceChildren(this.#details);
    this.#closeWhenLeft();

    room.on("change", ({ kind, name, value }) => {
      // A tab that was duplicated has the same key, and has taken this one's place.
      if (kind === "person" && !value && name === String(id)) this.#enter(renewKey());
      if (kind !== "actor") this.#show();
    });
    this.#enter(tabKey());
    this.#show();
  }

  dispose(): void {
    this.#listening.abort();
    this.#details.remove();
  }

  #enter(key: string): void {
    const { client, room } = this.#session;
    if (room.replay) return;
    client.call("room.enter", { room: room.name, ...this.#identity, key, grace: GRACE_SECONDS }).catch((error) => {
      if (!client.closed) showToast(error);
    });
  }

  #closeWhenLeft(): void {
    const { signal } = this.#listening;
    const details = this.#details;
    const closeUnlessInside = ({ target }: Event) => {
      if (!details.contains(target as Node)) details.open = false;
    };
    window.addEventListener("pointerdown", closeUnlessInside, { signal, capture: true });
    window.addEventListener("focusin", closeUnlessInside, { signal });
    details.addEventListener("keydown", ({ key }) => {
      if (key !== "Escape") return;
      details.open = false;
      this.#faces.focus();
    });
  }

  #show(): void {
    const { room, id } = this.#session;
    const people = [...room.people.values()].sort((a, b) => Number(b.client === id) - Number(a.client === id));
    this.#rows.setAll(new Map(people.map((person) => [String(person.client), person])));
    const faces = people.slice(0, MOST_FACES).map((person) => paint(element("span", "face"), person));
    const more = people.length - faces.length;
    if (more > 0) faces.push(element("span", "more", `+${more}`));
    this.#faces.replaceChildren(element("span", "faces", ...faces));
    const count = people.length === 1 ? "Only you are here" : `${people.length} people are here`;
    this.#faces.title = `${count}. Change your name and colour`;
    this.#faces.setAttribute("aria-label", this.#faces.title);
  }
}
