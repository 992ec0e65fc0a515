import type { Actor, Frame, Layout, Skeleton } from "sinew-client";
import { Box3, Group, type Ray, Vector3 } from "three";
import { Crowd } from "../crowd/crowd.ts";
import type { Member } from "../crowd/member.ts";
import { suitsCrowd } from "../crowd/pieces.ts";
import type { Sight } from "../stage/sight.ts";
import { Figure } from "./figure.ts";
import { type Look, type LookHost, Looks } from "./looks.ts";
import { tintOf } from "./tint.ts";

/** This many actors of one rig are a crowd. */
const CROWD_FROM = 24;
/** How many members of crowds a pointer is tried against. */
const MOST_PICKED = 3;
/** How far to each side the camera frames a crowd, in sizes of one actor. */
const FRAMED_SIZES = 2.5;

export interface CastHost extends LookHost {
  actorOf(name: string): Actor | undefined;
  /** A model has arrived, so the last frame is worth applying again. */
  onLoad(): void;
}

/** An actor whose model has loaded. */
interface Player {
  skeleton: Skeleton;
  look: Look;
  crowd: Crowd | null;
  member: Member | null;
}

/** The names of the actors of each rig, by its hash. */
function groupByRig({ actors, skeletons }: Layout): Map<string, { skeleton: Skeleton; names: Set<string> }> {
  const groups = new Map<string, { skeleton: Skeleton; names: Set<string> }>();
  for (const { actor, skeleton: index } of actors) {
    const skeleton = skeletons[index] as Skeleton;
    const group = groups.get(skeleton.rig_hash) ?? { skeleton, names: new Set() };
    groups.set(skeleton.rig_hash, group);
    group.names.add(actor);
  }
  return groups;
}

/** The room's actors as they are drawn, kept in step with a stream's layout. */
export class Cast extends Group {
  /** Those that are drawn by themselves: all that are in no crowd, and those that are singled out of one. */
  readonly figures = new Map<string, Figure>();
  readonly #host: CastHost;
  readonly #looks: Looks;
  /** By rig hash. */
  readonly #crowds = new Map<string, Crowd>();
  #players = new Map<string, Player>();
  /** The members that `figureOf` has given since the last `apply`. */
  readonly #wanted = new Set<Member>();
  /** The layout that the players match, or null if it must be matched again. */
  #layout: Layout | null = null;
  #skeletonsShown = false;
  #revision = 0;
  /** Whether an actor is drawn in another way than at the last `settle`. */
  #recast = false;

  constructor(host: CastHost) {
    super();
    this.#host = host;
    this.#looks = new Looks(host, () => {
      this.#layout = null;
      host.onLoad();
    });
  }

  get loading(): boolean {
    return this.#looks.loading || [...this.#crowds.values()].some(({ loading }) => loading);
  }

  /** Grows whenever an actor comes or goes. */
  get revision(): number {
    return this.#revision;
  }

  get size(): number {
    return this.#players.size;
  }

  get crowded(): boolean {
    return this.#crowds.size > 0;
  }

  /** The size of an actor of the first crowd, if there is one. */
  get actorSize(): number | null {
    const [first] = this.#crowds.values();
    return first?.actorSize ?? null;
  }

  /** Whether some actor's rig has a bone of this role. */
  hasRole(role: string): boolean {
    return this.#looks.all().some(({ details }) => [...details.values()].some((bone) => bone.role === role));
  }

  names(): Iterable<string> {
    return this.#players.keys();
  }

  /** Whether the actor is drawn. */
  has(name: string): boolean {
    const player = this.#players.get(name);
    return player !== undefined && !player.crowd?.loading;
  }

  /** Singles the actor out, if it is in a crowd. It stays so while this is asked between each `apply` and its `settle`. */
  figureOf(name: string | null | undefined): Figure | undefined {
    const player = this.#players.get(name ?? "");
    if (!name || !player?.member) return this.figures.get(name ?? "");
    const { member } = player;
    this.#wanted.add(member);
    if (!member.singledOut) this.#addFigure(name, player).setPose(member.pose, member.skinning);
    return this.figures.get(name);
  }

  boundsOf(name: string): Box3 | undefined {
    return (this.figures.get(name) ?? this.#players.get(name)?.member)?.bounds;
  }

  /** Of all actors, or of those that are `within` a box. */
  bounds(within?: Box3): Box3 {
    const all = new Box3();
    const add = ({ bounds }: Figure | Member) => {
      if (!within || within.containsBox(bounds)) all.union(bounds);
    };
    this.figures.forEach(add);
    for (const { members } of this.#crowds.values()) members.forEach(add);
    return all;
  }

  /** What to frame: all actors, but of a crowd only the middle, as the whole would show as dots. */
  focus(): Box3 {
    const all = this.bounds();
    const middle = all.getCenter(new Vector3());
    let nearest: Box3 | undefined;
    for (const { members } of this.#crowds.values()) {
      for (const { bounds } of members.values()) {
        if (!nearest || bounds.distanceToPoint(middle) < nearest.distanceToPoint(middle)) nearest = bounds;
      }
    }
    if (!nearest) return all;
    const reach = FRAMED_SIZES * nearest.getSize(new Vector3()).length();
    return nearest.clone().expandByScalar(reach).intersect(all);
  }

  /** The size in the last picture of a member of a crowd, in pixels. */
  pixelsOf(name: string): number | undefined {
    return this.#players.get(name)?.member?.pixels;
  }

  /** The figures that a ray may meet. Of the crowds, it singles out the first few in its way. */
  figuresAlong(ray: Ray): Figure[] {
    const met: { name: string; distance: number }[] = [];
    const point = new Vector3();
    for (const { members } of this.#crowds.values()) {
      for (const { name, bounds } of members.values()) {
        if (ray.intersectBox(bounds, point)) met.push({ name, distance: point.distanceTo(ray.origin) });
      }
    }
    met.sort((a, b) => a.distance - b.distance);
    for (const { name } of met.slice(0, MOST_PICKED)) this.figureOf(name);
    return [...this.figures.values()];
  }

  showSkeletons(shown: boolean): void {
    this.#skeletonsShown = shown;
    for (const figure of this.figures.values()) figure.showSkeleton(shown);
  }

  /** Poses the actors, and says whether anything looks different. */
  apply(frame: Frame): boolean {
    if (frame.layout !== this.#layout) this.#match(frame.layout);
    this.#wanted.clear();
    let changed = false;
    this.#players.forEach((player, name) => {
      const actor = frame.actors.get(name);
      const described = this.#host.actorOf(name);
      const { crowd, member } = player;
      if (actor && member && crowd?.pose(member, actor, described)) changed = true;
      if (!actor || (member && !member.singledOut)) return;
      const known = this.figures.get(name);
      const retinted = described && known?.materials.tint?.getHex() !== tintOf(described)?.getHex();
      const figure = known && !retinted ? known : this.#addFigure(name, player);
      if (figure.setPose(actor, described?.skinning ?? "linear")) changed = true;
      if (figure.materials.scrollTo(frame.time)) changed = true;
    });
    return changed;
  }

  /** Call last in each update. Sends back those that are wanted no more, and says whether the picture has changed. */
  settle(): boolean {
    for (const name of this.figures.keys()) {
      const member = this.#players.get(name)?.member;
      if (member && !this.#wanted.has(member)) this.#removeFigure(name);
    }
    const recast = this.#recast;
    this.#recast = false;
    return recast;
  }

  /** Call before each picture. `triangles` is how many the crowds should keep to. */
  face(sight: Sight, triangles: number): void {
    for (const crowd of this.#crowds.values()) crowd.face(sight, (triangles * crowd.members.size) / this.size);
  }

  override dispose(): void {
    this.removeFromParent();
    for (const name of this.figures.keys()) this.#removeFigure(name);
    for (const crowd of this.#crowds.values()) crowd.dispose();
    this.#crowds.clear();
    this.#players.clear();
    this.#looks.keepOnly(new Set());
  }

  #match(layout: Layout): void {
    const groups = groupByRig(layout);
    const before = this.#players;
    this.#layout = layout;
    this.#regroup(groups);
    this.#players = new Map();
    let kept = 0;
    for (const { actor: name, skeleton: index } of layout.actors) {
      const skeleton = layout.skeletons[index] as Skeleton;
      const look = this.#looks.of(skeleton, name);
      if (!look) continue;
      const crowd = this.#crowds.get(skeleton.rig_hash) ?? null;
      this.#players.set(name, { skeleton, look, crowd, member: crowd?.enlist(name) ?? null });
      if (before.get(name)?.look === look) kept++;
    }
    for (const name of this.figures.keys()) {
      const [was, is] = [before.get(name), this.#players.get(name)];
      if (was?.look !== is?.look || was?.member !== is?.member) this.#removeFigure(name);
    }
    this.#looks.keepOnly(groups);
    if (kept === before.size && kept === this.size) return;
    this.#revision++;
    this.#recast = true;
  }

  /** Forms, thins and ends crowds. */
  #regroup(groups: ReturnType<typeof groupByRig>): void {
    for (const [hash, crowd] of this.#crowds) {
      const names = groups.get(hash)?.names ?? new Set();
      for (const name of crowd.members.keys()) if (!names.has(name)) crowd.members.delete(name);
      if (names.size >= CROWD_FROM) continue;
      crowd.dispose();
      this.#crowds.delete(hash);
    }
    for (const [hash, { skeleton, names }] of groups) {
      const [first = ""] = names;
      const look = this.#looks.of(skeleton, first);
      if (!look || names.size < CROWD_FROM || this.#crowds.has(hash) || !suitsCrowd(look.model)) continue;
      const onLoad = () => {
        this.#recast = true;
        this.#host.onLoad();
      };
      const crowd = new Crowd(look.model, skeleton, { onLoad, onError: this.#host.onError });
      this.#crowds.set(hash, crowd);
      this.add(crowd);
    }
  }

  #addFigure(name: string, { skeleton, look, member }: Player): Figure {
    const figure = new Figure(name, skeleton, look.model, look.robot, tintOf(this.#host.actorOf(name)));
    figure.setDetails(look.details);
    figure.showSkeleton(this.#skeletonsShown);
    this.figures.get(name)?.dispose();
    this.figures.set(name, figure);
    this.add(figure);
    if (member) member.singledOut = true;
    this.#recast = true;
    return figure;
  }

  #removeFigure(name: string): void {
    const member = this.#players.get(name)?.member;
    if (member) member.singledOut = false;
    this.figures.get(name)?.dispose();
    this.figures.delete(name);
    this.#recast = true;
  }
}
