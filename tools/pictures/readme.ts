// Draws the README's picture: three visitors in the plaza, as one of them sees it.
import type { Page } from "playwright-core";
import { readContents } from "./contents.ts";
import { inStudio, type Studio } from "./studio.ts";

const ROOM = "plaza";
const SIZE = { width: 1360, height: 760 };
/** The other visitors' pages are not in the picture. */
const SMALL = { width: 360, height: 300 };
const QUALITY = 0.9;

/** Makes a call on the visitor's own character, which only their page may change. */
async function act(page: Page, method: string, params: object): Promise<void> {
  await page.evaluate(
    ([room, method, params]) => {
      const { client, id } = viewer.visit.session;
      return client.call(method, { room, actor: `visitor ${id}`, ...params });
    },
    [ROOM, method, params] as const,
  );
}

async function enter(studio: Studio, name: string, color: string, position: number[], viewport = SMALL): Promise<Page> {
  const page = await studio.newPage({ viewport }, name, color);
  await studio.visit(page, ROOM);
  await act(page, "actor.set", { position, teleport: true });
  await studio.show(page, ROOM);
  return page;
}

async function pickUp(page: Page): Promise<void> {
  await page.getByRole("button", { name: "Pick up" }).press("Enter");
  await page.getByRole("button", { name: "Put down" }).waitFor();
  await page.waitForFunction(() => viewer.visit.session.room.targets.size === 0);
}

const [path] = process.argv.slice(2);
if (!path) throw new Error("usage: readme.mjs PICTURE.webp");

await inStudio(async (studio) => {
  for (const { room } of readContents()) if (room !== "main") await studio.load(room, room);
  const ada = await enter(studio, "Ada", "#ffc05c", [1.45, 0, -0.6], SIZE);
  const grace = await enter(studio, "Grace", "#6cc7ff", [-1.7, 0, -2.9]);
  const kim = await enter(studio, "Kim", "#ff9ec4", [1.9, 0, -2.9]);
  await pickUp(ada);
  await act(kim, "actor.play", { clip: "wave", layer: 1, mask: "spine" });
  await studio.step(ROOM, 1);
  await act(ada, "actor.steer", { to: [-2.4, 0, 1.6], speed: 1.3 });
  await act(grace, "actor.steer", { to: [-0.2, 0, 4], speed: 3.2 });
  await studio.step(ROOM, 1);

  await ada.getByRole("tab", { name: "Overlays" }).click();
  await ada.getByRole("switch", { name: "Foot traces" }).check();
  await ada.getByRole("tab", { name: "Inspect" }).click();
  await ada.getByRole("button", { name: /^lean/ }).click();
  await studio.show(ada, ROOM);
  await ada.evaluate(() => {
    viewer.stage.frame(viewer.visit.subject());
    const { controls } = viewer.stage.view;
    controls.rotateLeft(0.58);
    controls.rotateUp(-0.05);
    controls.pan(0, 50);
  });
  // The round trip differs from run to run.
  await ada.locator(".round-trip").evaluate((figure) => figure.remove());
  await ada.mouse.move(SIZE.width / 2, 1);
  await ada.getByText("Connected", { exact: true }).waitFor();
  await studio.save(ada, path, QUALITY);
});
