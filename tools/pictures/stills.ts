// Draws the gallery's stills: those of the rooms that are named, or all.
import { readContents, stillOf } from "./contents.ts";
import { inStudio } from "./studio.ts";

const SIZE = { width: 480, height: 300 };
const QUALITY = 0.8;
const DEFAULT_ZOOM = 1.2;

function leaveOnlyTheStage(): void {
  document.body.style.gridTemplate = '"stage" 100% / 100%';
  const others = "body > :not(main), main > :not(#viewport, #arm-handles), #captions, .tag";
  for (const other of document.querySelectorAll<HTMLElement>(others)) other.style.display = "none";
}

const named = process.argv.slice(2);
const entries = readContents().filter(({ room }) => named.length === 0 || named.includes(room));

await inStudio(async (studio) => {
  const page = await studio.newPage({ viewport: SIZE }, "Ada", "#ffc05c");
  for (const { room: scene, time, zoom = DEFAULT_ZOOM } of entries) {
    const room = `still-${scene}`;
    await studio.load(scene, room);
    await studio.visit(page, room);
    await studio.step(room, time);
    await page.evaluate(leaveOnlyTheStage);
    await studio.show(page, room);
    await page.evaluate(leaveOnlyTheStage);
    await page.evaluate((zoom) => {
      viewer.stage.frame(viewer.visit.subject());
      viewer.stage.view.controls.dollyIn(1 / zoom);
    }, zoom);
    await studio.save(page, stillOf(scene), QUALITY);
  }
});
