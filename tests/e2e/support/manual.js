// The manual's pages, and the snippets, links and anchors in them.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./server.js";

const guides = readdirSync(join(ROOT, "docs")).filter((name) => name.endsWith(".md"));
export const PAGES = ["README.md", "clients/js/README.md", "clients/python/README.md"];
PAGES.push(...guides.map((name) => `docs/${name}`));

const FENCED = /^ *```(\w*)\n(.*?)^ *```$/gms;

export const textOf = (page) => readFileSync(join(ROOT, page), "utf8");

/** The text of each of a page's fenced blocks in one language. */
export function snippetsOf(page, language) {
  const blocks = [...textOf(page).matchAll(FENCED)];
  return blocks.filter((block) => block[1] === language).map((block) => block[2]);
}

/** The first snippet that has the text `mark`. */
export function snippetWith(page, language, mark) {
  const snippet = snippetsOf(page, language).find((text) => text.includes(mark));
  return snippet ?? assert.fail(`${page} has no ${language} snippet with ${mark}`);
}

/** The commands of a shell snippet, without comments. One goes on past a line's end while a quote is open. */
export function commandsOf(snippet) {
  const commands = snippet.replace(/ +# .*/g, "").match(/(?:'[^']*'|[^'\n])+/g);
  return commands.map((command) => command.trim());
}

const proseOf = (page) => textOf(page).replace(FENCED, "");

/** Where a page's links and pictures lead, but for those to other sites. */
export function linksOf(page) {
  const prose = proseOf(page).replace(/`[^`\n]*`/g, "");
  const links = [...prose.matchAll(/\]\(([^)\s]+)\)/g)].map((match) => match[1]);
  return links.filter((link) => !/^https?:/.test(link));
}

/** The anchors that GitHub gives a page's headings. A repeat is numbered from 1. */
export function anchorsOf(page) {
  const anchors = new Set();
  for (const [, heading] of proseOf(page).matchAll(/^#+ (.*)$/gm)) {
    const words = heading.toLowerCase().replace(/[^\p{L}\p{N} _-]/gu, "");
    const first = words.replaceAll(" ", "-");
    let anchor = first;
    for (let repeat = 1; anchors.has(anchor); repeat++) anchor = `${first}-${repeat}`;
    anchors.add(anchor);
  }
  return anchors;
}
