import { mayUpload } from "../access/rights.ts";
import { type DroppedModel, modelsAmong } from "../files/models.ts";
import type { Session } from "../session.ts";
import { byId, setText } from "./dom.ts";

const OUTCOME_MS = 6000;

/** Sends files that are dropped on the page, or chosen with its button, to the room. */
export class Opener {
  session: Session | null = null;
  readonly #box = byId("upload");
  readonly #progress = byId("upload-progress") as HTMLProgressElement;
  #queue = Promise.resolve();
  #timer: number | undefined;

  constructor() {
    const chooser = byId("files") as HTMLInputElement;
    byId("open").addEventListener("click", () => chooser.click());
    chooser.addEventListener("change", () => {
      this.#enqueue([...(chooser.files ?? [])]);
      // Or else choosing the same file again would be no change.
      chooser.value = "";
    });
    byId("upload-close").addEventListener("click", () => this.#hide());

    const dropZone = byId("drop-zone");
    window.addEventListener("dragover", (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      dropZone.hidden = byId("open").hidden;
    });
    dropZone.addEventListener("dragleave", () => {
      dropZone.hidden = true;
    });
    window.addEventListener("drop", (event) => {
      dropZone.hidden = true;
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      this.#enqueue([...event.dataTransfer.files]);
    });
  }

  #enqueue(files: File[]): void {
    if (files.length > 0) this.#queue = this.#queue.then(() => this.#open(files));
  }

  /** One file's failure does not stop the others. What went wrong stays on the page until it is closed. */
  async #open(files: File[]): Promise<void> {
    const lines: string[] = [];
    let troubled = false;
    const note = (problem: unknown) => {
      troubled = true;
      // Most start with a file's name, which must not get a capital.
      lines.push(problem instanceof Error ? problem.message : String(problem));
      return [];
    };
    for (const model of await modelsAmong(files).catch(note)) {
      try {
        const { rig, actor, clip, warnings } = await this.#send(model);
        lines.push(clip === null ? `${actor} is in the room.` : `${actor} plays ${clip}.`);
        if (warnings.length > 0) note(new Error(`${rig}: ${warnings[0]}${warnings[1] ? ", and more" : ""}`));
      } catch (error) {
        note(error);
      }
    }
    this.#say(lines.join("\n"), "outcome");
    this.#box.classList.toggle("troubled", troubled);
    if (!troubled) this.#timer = setTimeout(() => this.#hide(), OUTCOME_MS);
  }

  async #send({ name, read }: DroppedModel) {
    const { session } = this;
    if (!session || session.client.closed) throw new Error(`${name}: this page is not connected to a room`);
    if (!mayUpload(session)) throw new Error(`${name}: uploading needs a token with the role control`);
    const onProgress = (share: number) => this.#say(`${share < 1 ? "Sending" : "Reading"} ${name}…`, share);
    onProgress(0);
    return session.client.upload(name, await read(), { room: session.room.name, onProgress });
  }

  /** `state` is the share that has been sent. After all of it, how long the server needs is not known. */
  #say(text: string, state: number | "outcome"): void {
    clearTimeout(this.#timer);
    this.#box.hidden = false;
    this.#box.classList.remove("troubled");
    setText(byId("upload-text"), text);
    this.#progress.hidden = state === "outcome";
    if (state !== "outcome" && state < 1) this.#progress.value = state;
    else this.#progress.removeAttribute("value");
  }

  #hide(): void {
    this.#box.hidden = true;
  }
}
