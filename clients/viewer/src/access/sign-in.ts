// Says what the page may do, and asks for a token.
import type { Role } from "sinew-client";
import type { Session } from "../session.ts";
import { showDialog } from "../ui/dialogs.ts";
import { byId, setText } from "../ui/dom.ts";
import { showNotice, showStatus } from "../ui/messages.ts";
import { mayUpload } from "./rights.ts";
import { changeToken, pageToken, refusalInWords } from "./token.ts";

const ROLE_WORDS: Record<Role, [label: string, meaning: string]> = {
  view: ["View only", "You can watch, and change nothing."],
  play: ["Player", "You can change only what is your own, such as your character."],
  control: ["Control", "You can change what is in the room."],
  admin: ["Admin", "You can change everything."],
};

export function installSignIn(): void {
  byId("role").addEventListener("click", () => showDialog("token-dialog"));
  byId("token-form").addEventListener("submit", (event) => {
    event.preventDefault();
    // A whole line of the server's file will do.
    changeToken((byId("token") as HTMLInputElement).value.trim().split(/\s/)[0] ?? "");
  });
  byId("forget-token").hidden = !pageToken();
  byId("forget-token").addEventListener("click", () => changeToken(""));
}

function showAccess(label: string, meaning: string): void {
  setText(byId("role"), label);
  setText(byId("token-state"), meaning);
}

export function showRole(session: Session): void {
  const isOpen = !pageToken() && !session.guest;
  byId("role").hidden = isOpen;
  byId("open").hidden = !mayUpload(session);
  showAccess(...ROLE_WORDS[session.role]);
  if (isOpen) return;
  const needs = session.guest ? "can do what you can" : "needs a token of their own, as yours is not in it";
  setText(byId("share-terms"), `Whoever opens the link ${needs}.`);
}

export function showRefusal(): void {
  showStatus("Not signed in", false);
  showNotice(refusalInWords());
  showAccess("Sign in", refusalInWords());
  byId("role").hidden = false;
  byId("open").hidden = true;
  showDialog("token-dialog");
}
