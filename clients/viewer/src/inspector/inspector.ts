import type { Actor, Frame } from "sinew-client";
import { hasRole, mayChange } from "../access/rights.ts";
import type { Feature, Setting } from "../features.ts";
import { offerCall } from "../ui/copy-call.ts";
import { byId, element, setText } from "../ui/dom.ts";
import { Api } from "./api.ts";
import { BoneFacts } from "./bone-facts.ts";
import { BoneMark } from "./bone-mark.ts";
import { BoneTree } from "./bone-tree.ts";
import { CallLog } from "./call-log.ts";
import { Chooser, named } from "./form/choices.ts";
import { LayerStack } from "./layer-stack.ts";
import { Complaint, plainButton, Section, showAsReadOnly } from "./parts.ts";
import { saveScene } from "./save-scene.ts";
import { SolverStack } from "./solver-stack.ts";
import { Subject } from "./subject.ts";

/** It outlasts connections. */
const log = new CallLog();

/** What is shown of one actor. */
interface Views {
  subject: Subject;
  tree: BoneTree;
  facts: BoneFacts;
  layers: LayerStack;
  solvers: SolverStack;
}

/** The panel's Inspect page: the selected actor's bones, layers and solvers, and the page's recent calls. */
export class Inspector implements Feature {
  readonly #setting: Setting;
  readonly #page = byId("inspect-page");
  readonly #api: Promise<Api>;
  readonly #actors = new Chooser("Actor", (actor) => this.#setting.selection.choose(String(actor)));
  readonly #note = element("p", "empty");
  readonly #complaint = new Complaint();
  readonly #bones = new Section("Bones", false, () => this.#invalidate());
  readonly #layers = new Section("Layers", true, () => this.#invalidate());
  readonly #solvers = new Section("Solvers", true, () => this.#invalidate());
  readonly #calls = new Section("Recent calls", false, () => this.#invalidate());
  readonly #mark = new BoneMark();
  readonly #listening = new AbortController();
  /** The actor and rig that the views are for, or are being made for. */
  #wanted: Actor | undefined;
  #views: Views | null = null;
  #marked = { index: -1, children: [] as number[] };
  #targetCount: number;
  #stale = true;

  constructor(setting: Setting) {
    const { session, selection, stage } = setting;
    const { client, room } = session;
    this.#setting = setting;
    const save = plainButton("Save scene", () => void this.#complaint.about(saveScene(session)));
    save.hidden = !hasRole(session, "control");
    save.title = "Download the room as a scene file";
    offerCall(save, () => ({ method: "room.export", params: { room: room.name } }));
    this.#calls.body.append(log.element);
    const head = element("div", "inspector-head", this.#actors.element, save);
    const sections = [this.#bones, this.#layers, this.#solvers, this.#calls].map((section) => section.element);
    this.#page.replaceChildren(element("div", "inspector", head, this.#complaint.element, this.#note, ...sections));
    stage.scene.add(this.#mark);

    this.#api = Api.of(client);
    this.#api.then(
      (api) => this.#logCalls(api),
      (error) => this.#complaint.show(error),
    );
    const { signal } = this.#listening;
    this.#page.addEventListener("shown", () => this.#invalidate(), { signal });
    const stopChoosing = selection.onChange(() => this.#invalidate());
    signal.addEventListener("abort", stopChoosing);
    room.on("change", ({ kind, name }) => {
      if (this.#concerns(kind, name)) this.#invalidate();
    });
    this.#targetCount = room.targets.size;
  }

  update(frame: Frame | null): boolean {
    if (this.#page.hidden) return this.#mark.show(undefined, -1, []);
    if (this.#stale) this.#refresh();
    const views = this.#views;
    const figure = this.#setting.cast.figureOf(views?.subject.actor.actor);
    if (this.#bones.element.open) views?.facts.follow(figure, frame);
    if (this.#solvers.element.open) void views?.solvers.follow();
    if (this.#calls.element.open) log.refresh();
    this.#calls.showCount(log.count);
    return this.#mark.show(figure, this.#marked.index, this.#marked.children);
  }

  dispose(): void {
    this.#listening.abort();
    this.#mark.dispose();
  }

  /** Targets move all the time, and only their coming and going shows here. */
  #concerns(kind: string, name: string): boolean {
    const { targets } = this.#setting.session.room;
    const count = this.#targetCount;
    this.#targetCount = targets.size;
    return kind !== "target" || targets.size !== count || !targets.has(name);
  }

  #logCalls(api: Api): void {
    this.#setting.session.client.on("call", ({ method, params }) => {
      if (!api.changesSomething(method)) return;
      log.add(method, params);
      if (!this.#page.hidden) this.#setting.onChange();
    });
  }

  #invalidate(): void {
    this.#stale = true;
    this.#setting.onChange();
  }

  #refresh(): void {
    const { session, selection } = this.#setting;
    const { actors } = session.room;
    if (!actors.has(selection.actor ?? "")) selection.choose(actors.keys().next().value ?? null);
    this.#stale = false;
    const actor = actors.get(selection.actor ?? "");
    this.#actors.show(named(actors.keys()), actor?.actor);
    this.#actors.element.disabled = !actor;
    if (actor?.actor !== this.#wanted?.actor || actor?.rig_hash !== this.#wanted?.rig_hash) void this.#open(actor);
    setText(this.#note, this.#noteOn(actor));
    this.#note.hidden = this.#note.textContent === "";
    for (const section of [this.#bones, this.#layers, this.#solvers]) section.element.hidden = !this.#views;
    if (this.#views) this.#show(this.#views);
  }

  #noteOn(actor: Actor | undefined): string {
    const { id, room } = this.#setting.session;
    if (!actor) return "This room has no actor to inspect.";
    if (!mayChange(this.#setting.session, actor.actor)) return "Your role cannot change this actor.";
    if (actor.owner === null || actor.owner === id) return "";
    return `Only ${room.people.get(actor.owner)?.name ?? "the client that added it"} may change this actor.`;
  }

  #show({ subject, tree, facts, layers, solvers }: Views): void {
    const { actor, rig, selection } = subject;
    this.#bones.showCount(rig.bones.length);
    this.#layers.showCount(actor.layers.length);
    this.#solvers.showCount(actor.solvers.length);
    this.#layers.element.hidden = rig.robot;
    if (this.#bones.element.open) tree.select(selection.bone);
    facts.select(selection.bone);
    if (this.#layers.element.open) layers.refresh();
    if (this.#solvers.element.open) solvers.refresh();
    const readOnly = !mayChange(subject.session, actor.actor);
    for (const { body } of [this.#layers, this.#solvers]) showAsReadOnly(body, readOnly);
    const index = rig.bones.findIndex(({ name }) => name === selection.bone);
    this.#marked = { index, children: rig.bones.flatMap(({ parent }, child) => (parent === index ? [child] : [])) };
  }

  async #open(actor: Actor | undefined): Promise<void> {
    const { session, selection } = this.#setting;
    this.#wanted = actor;
    this.#views = null;
    if (!actor) return;
    try {
      const [api, rig] = await Promise.all([this.#api, session.client.call("rig.describe", { rig: actor.rig_hash })]);
      if (actor !== this.#wanted) return;
      const subject = new Subject({ session, api, rig, selection, actor, onChange: () => this.#invalidate() });
      const tree = new BoneTree(rig.bones, (bone) => selection.choose(actor.actor, bone));
      const [facts, layers, solvers] = [new BoneFacts(rig), new LayerStack(subject), new SolverStack(subject)];
      this.#bones.body.replaceChildren(tree.element, facts.element);
      this.#layers.body.replaceChildren(layers.element);
      this.#solvers.body.replaceChildren(solvers.element);
      this.#views = { subject, tree, facts, layers, solvers };
      this.#complaint.clear();
      this.#invalidate();
    } catch (error) {
      if (actor === this.#wanted) this.#complaint.show(error);
    }
  }
}
