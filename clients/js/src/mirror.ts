import type { Connection } from "./connection.ts";
import { Subscription } from "./subscription.ts";
import type { Actor, ChangedRoom, Person, Room, RoomChange, RoomSummary, Target } from "./things.ts";

function put<Key, T>(things: Map<Key, T>, name: Key, value: T | null): void {
  if (value) things.set(name, value);
  else things.delete(name);
}

/** A room's make-up, kept current. `change` fires after the mirror has taken the change in. */
export class RoomMirror extends Subscription<{ change: RoomChange }> {
  readonly name: RoomSummary["room"];
  #settings: Pick<
    Room,
    "rate" | "clock" | "description" | "paused" | "loop" | "epoch" | "colliders" | "recording" | "replay"
  >;
  #ground: Room["ground"] = null;
  readonly #actors = new Map<string, Actor>();
  readonly #targets = new Map<string, Target>();
  readonly #people = new Map<number, Person>();

  constructor(connection: Connection, room: Room, release: () => void) {
    super(connection, release);
    this.name = room.room;
    this.#settings = room;
    this.#fill(room);
    this.untilClosed(connection.on("room.changed", (change) => this.#apply(change)));
  }

  get rate(): number {
    return this.#settings.rate;
  }

  get clock(): Room["clock"] {
    return this.#settings.clock;
  }

  get description(): string | null {
    return this.#settings.description;
  }

  get paused(): boolean {
    return this.#settings.paused;
  }

  get loop(): number | null {
    return this.#settings.loop;
  }

  /** Grows when the room is restored or loaded again, or moves to another node. */
  get epoch(): number {
    return this.#settings.epoch;
  }

  get recording(): Room["recording"] {
    return this.#settings.recording;
  }

  get replay(): Room["replay"] {
    return this.#settings.replay;
  }

  get ground(): Room["ground"] {
    return this.#ground;
  }

  get colliders(): Room["colliders"] {
    return this.#settings.colliders;
  }

  get actors(): ReadonlyMap<string, Actor> {
    return this.#actors;
  }

  get targets(): ReadonlyMap<string, Target> {
    return this.#targets;
  }

  /** By client number. */
  get people(): ReadonlyMap<number, Person> {
    return this.#people;
  }

  /** Takes the room as a new connection has found it, as one change. */
  resume(room: Room): void {
    this.#apply({ room: this.name, tick: room.tick, kind: "room", name: this.name, value: room });
  }

  #fill(room: ChangedRoom | null): void {
    if (room?.ground !== undefined) this.#ground = room.ground;
    this.#settings = room ?? this.#settings;
    if (!room || room.actors) this.#actors.clear();
    if (!room || room.targets) this.#targets.clear();
    this.#people.clear();
    for (const person of room?.people ?? []) this.#people.set(person.client, person);
    for (const actor of room?.actors ?? []) this.#actors.set(actor.actor, actor);
    for (const target of room?.targets ?? []) this.#targets.set(target.target, target);
  }

  #apply(change: RoomChange): void {
    if (change.room !== this.name) return;
    if (change.kind === "actor") put(this.#actors, change.name, change.value);
    if (change.kind === "target") put(this.#targets, change.name, change.value);
    if (change.kind === "person") put(this.#people, Number(change.name), change.value);
    if (change.kind === "room") this.#fill(change.value);
    this.emit("change", change);
    if (change.kind === "room" && !change.value) this.end();
  }
}
