import type { Frame } from "sinew-client";
import type { Cast } from "./cast/cast.ts";
import { Inspector } from "./inspector/inspector.ts";
import { Overlays } from "./overlays/overlays.ts";
import { Presence } from "./people/presence.ts";
import { Tags } from "./people/tags.ts";
import type { Selection } from "./selection.ts";
import type { Session } from "./session.ts";
import type { Stage } from "./stage/stage.ts";
import type { Driver } from "./steering/driver.ts";
import { Visitor } from "./visitors/visitor.ts";

/** What a feature works with, for one session. */
export interface Setting {
  session: Session;
  stage: Stage;
  cast: Cast;
  driver: Driver;
  selection: Selection;
  /** Leads to an `update` in the next animation frame. */
  onChange(): void;
}

/** A part of the page that stands by itself, and lasts for one session. */
export interface Feature {
  /** Runs once the cast shows `frame`, whose actors and targets the next one writes over. Says whether the picture has changed. */
  update?(frame: Frame | null): boolean;
  dispose(): void;
}

export const FEATURES: (new (setting: Setting) => Feature)[] = [Presence, Tags, Visitor, Inspector, Overlays];
