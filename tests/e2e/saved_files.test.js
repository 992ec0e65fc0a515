// Files as people save them give what clean ones do, and what is ambiguous is refused with its cause.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { scratchFolder } from "./support/folder.js";
import { column } from "./support/maths.js";
import { runSinew, serve } from "./support/server.js";
import { connectTcp } from "./support/tcp.js";

const utf16 = (text) => Buffer.from(text, "utf16le");
const WAYS = {
  clean: (text) => text,
  "a byte-order mark": (text) => `\ufeff${text}`,
  "UTF-16": (text) => utf16(`\ufeff${text.replaceAll("\n", "\r\n")}`),
  "big-endian UTF-16": (text) => utf16(`\ufeff${text}`).swap16(),
  "UTF-16 with no mark": utf16,
  CRLF: (text) => text.replaceAll("\n", "\r\n"),
  CR: (text) => text.replaceAll("\n", "\r"),
  "tabs and blank lines": (text) => `\n\t\n${text.replace(/^ +/gm, "\t").replaceAll("\n", "\n\n")}`,
  "no final newline": (text) => text.trimEnd(),
};

/** Its UTF-16 holds the bytes of a line feed and of a carriage return. */
const NAME = "épaule 上 č";
const POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n";

const GLTF = `{
  "asset": {"version": "2.0"},
  "nodes": [{"name": "${NAME}", "translation": [0.5, 0, 0]}],
  "buffers": [{"uri": "d%C3%A9j%C3%A0%20vu/Keys%20%231.BIN", "byteLength": 16}],
  "bufferViews": [{"buffer": 0, "byteLength": 16}],
  "accessors": [{"bufferView": 0, "componentType": 5126, "count": 1, "type": "SCALAR"},
    {"bufferView": 0, "byteOffset": 4, "componentType": 5126, "count": 1, "type": "VEC3"}],
  "animations": [{"samplers": [{"input": 0, "output": 1}],
    "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}]
}
`;
const KEYS = { "déjà vu/Keys #1.BIN": Buffer.from(Float32Array.of(0, 1, 2, 3).buffer) };

const URDF = `<?xml version="1.0" encoding="utf-8"?>
<robot name="slide">
  <link name="base"/>
  <link name="tip"/>
  <joint name="${NAME}" type="prismatic"><parent link="base"/><child link="tip"/>
    <origin xyz="0.5 0 0"/><axis xyz="0 0 1"/><limit lower="0" upper="1" velocity="1"/></joint>
</robot>
`;

const SCENE = `{
  "version": 1,
  "rigs": [{"rig": "r", "path": "modèles 1/A B.GLTF"}],
  "actors": [{"actor": "${NAME}", "rig": "r", "position": [0.5, 0, 2], "scale": 1.5}]
}
`;
const MODEL = { "modèles 1/A B.GLTF": '{"asset": {"version": "2.0"}, "nodes": [{}]}' };

const QUESTIONS = `{"position": [0.5, 0, 0.25], "seed": {"${NAME}": 0.1}}\n  {"position": [0.5, 0, 0.75]}\n`;

/** Gives the first file's path. */
function write(t, files) {
  const folder = join(scratchFolder(t), "Mes données");
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return join(folder, Object.keys(files)[0]);
}

async function output(args, options) {
  const { status, stdout, stderr } = await runSinew(args, options);
  assert.equal(status, 0, stderr);
  return stdout;
}

for (const [way, save] of Object.entries(WAYS)) {
  test(`glTF, URDF, scenes and JSON Lines are read: ${way}`, async (t) => {
    const model = write(t, { "A Model.TXT": save(GLTF), ...KEYS });
    const [bone] = JSON.parse(await output(["pose", model, "--clip", "0"])).bones;
    assert.deepEqual([bone.name, column(bone.matrix, 3)], [NAME, [1, 2, 3]]);

    const robot = write(t, { "Robot.XML": save(URDF) });
    const lines = await output(["solve", robot, "--tip", "tip"], { input: save(QUESTIONS) });
    const heights = lines
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).joints[NAME].toFixed(4));
    assert.deepEqual(heights, ["0.2500", "0.7500"]);

    const client = await connectTcp(await serve(t, [write(t, { "My scene": save(SCENE), ...MODEL })]));
    const { position, scale } = await client.call("actor.describe", { actor: NAME });
    assert.deepEqual([position, scale], [[0.5, 0, 2], 1.5]);
  });
}

test("a model that is called .json is no scene", async (t) => {
  const client = await connectTcp(
    await serve(t, [write(t, { "slide.json": URDF }), write(t, { "a.json": GLTF, ...KEYS })]),
  );
  assert.deepEqual(
    (await client.call("actor.list")).actors.map(({ actor }) => actor),
    ["slide", "a"],
  );
});

test("decimal commas, a Git LFS pointer and a missing buffer are named", async (t) => {
  const commas = (text) => text.replace("0.5", "0,5");
  for (const [files, cause] of [
    [{ "a.gltf": commas(GLTF), ...KEYS }, /"translation" must be 3 numbers; if it has decimal commas/],
    [{ "a.gltf": GLTF.replace("0.5", "0,05"), ...KEYS }, /line 3.*a decimal comma/],
    [{ "a.urdf": commas(URDF) }, /line 6.*decimal point/],
    [{ "a.json": commas(SCENE), ...MODEL }, /a.json:4:.*decimal commas/],
    [{ "a.json": SCENE.replace("1.5", "1,5"), ...MODEL }, /a.json:4:.*a decimal comma/],
    [{ "a.json": `\`\`\`json\n${SCENE}` }, /looks like Markdown/],
    [{ "a.json": POINTER }, /a.json: it is a Git LFS pointer/],
    [{ "a.gltf": GLTF, [Object.keys(KEYS)[0]]: POINTER }, /BIN": it is a Git LFS pointer/],
    [{ "a.gltf": GLTF }, /BIN": no such file/],
  ]) {
    assert.match((await runSinew(["serve", "--listen", "127.0.0.1:0", write(t, files)])).stderr, cause);
  }
  const robot = write(t, { "a.urdf": URDF });
  for (const [input, cause] of [
    [QUESTIONS.replaceAll(".", ","), /line 1: .*decimal comma/],
    [`${QUESTIONS}{"position": [0,05]}`, /input line 3: bad JSON at column 16: a decimal comma/],
    [POINTER, /Git LFS pointer/],
    [utf16(`\ufeff${QUESTIONS}{`).subarray(0, -1), /line 3: the UTF-16 text is broken/],
  ]) {
    assert.match((await runSinew(["solve", robot, "--tip", "tip"], { input })).stderr, cause);
  }
});

test("a scene of too many values is refused before it is parsed", async (t) => {
  const path = write(t, { "a.json": `{"version": 1, "actors": [${"0,".repeat(8_000_000)}0]}` });
  assert.match((await runSinew(["serve", "--listen", "127.0.0.1:0", path])).stderr, /limit of 8000000 values/);
});
