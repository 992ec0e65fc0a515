import type { Frame } from "sinew-client";
import type { Figure } from "../cast/figure.ts";
import type { Setting } from "../features.ts";
import type { Pen } from "./pen.ts";

export const COLORS = {
  red: "#ff6b6b",
  amber: "#ffb454",
  green: "#7be38b",
  teal: "#5fe0c8",
  blue: "#6fb3ff",
  violet: "#c79bff",
  white: "#ffffff",
} as const;

/** What an overlay draws on, and of what. */
export interface Drawing {
  pen: Pen;
  frame: Frame;
  /** All of them, or in a crowd the one that the page looks at. */
  figures: Figure[];
  /** Says that the stage's own picture has changed. */
  repaint(): void;
}

/** It exists only while it is switched on. */
export interface Overlay {
  /** Gives a word for the panel, such as that there is nothing to draw, or "". */
  draw(drawing: Drawing): string;
  dispose?(): void;
}

export interface OverlayKind {
  id: string;
  title: string;
  about: string;
  /** Each swatch is a CSS background. */
  legend: [swatch: string, meaning: string][];
  create(setting: Setting): Overlay;
}
