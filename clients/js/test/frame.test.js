// The JavaScript client's frame decoder, on frames built here from the table in docs/protocol.md.

import assert from "node:assert/strict";
import { test } from "node:test";
import { decodeFrame, decodeJsonFrame, ProtocolError, readMatrix, readTrs } from "sinew-client";

const bonesNamed = (...names) => names.map((name) => ({ name, parent: null, node: null }));
const count = (length, first = 0) => Array.from({ length }, (_, index) => first + index);

function layoutFor(format) {
  return {
    stream: 7,
    revision: 3,
    format,
    skeletons: [
      { bones: bonesNamed("only"), morphs: [{ name: "smile" }, { name: "blink" }] },
      { bones: bonesNamed("root", "tip"), morphs: [{ name: "flex" }] },
    ],
    actors: [
      { actor: "__proto__", skeleton: 1 },
      { actor: "2", skeleton: 0 },
    ],
    targets: ["turned", "plain"],
  };
}

/** The placements count up from 100, and the floats of the bones and then the morphs from 0. */
function frameFor(format, { bodyOffset = 48, trailing = 0 } = {}) {
  const doubles = [...count(16, 100), ...[1, 2, 3, 0, 1, 0, 0], ...[4, 5, 6, 0, 0, 0, 0]];
  const floats = count(3 * (format === "trs" ? 10 : 12) + 3);
  const body = [Float64Array.from(doubles), Float32Array.from(floats)].map(({ buffer }) => Buffer.from(buffer));
  const bytes = Buffer.concat([Buffer.alloc(bodyOffset), ...body, Buffer.alloc(trailing)]);
  bytes.set([0xf5, 1, format === "trs" ? 1 : 0, 2]);
  for (const [offset, value] of [
    [4, bytes.length],
    [8, 7],
    [12, 5],
    [32, 3],
    [36, 2],
    [40, 2],
    [44, bodyOffset],
  ]) {
    bytes.writeUInt32LE(value, offset);
  }
  bytes.writeBigUInt64LE(2n ** 40n + 1n, 16);
  bytes.writeDoubleLE(2.5, 24);
  return new Uint8Array(bytes);
}

test("a matrices frame gives its header, placements, targets, bones and morphs in the layout's order", () => {
  const layout = layoutFor("matrices");
  const { actors, targets, ...header } = decodeFrame(frameFor("matrices").buffer, layout);
  assert.deepEqual(header, { stream: 7, epoch: 5, tick: 2 ** 40 + 1, time: 2.5, revision: 3, layout });
  assert.deepEqual([...actors.keys()], ["__proto__", "2"]);
  assert.deepEqual(actors.get("2").placement, { position: [108, 109, 110], rotation: count(4, 111), scale: 115 });
  assert.deepEqual([...actors.get("2").data], count(12, 24));
  assert.deepEqual([[...actors.get("__proto__").weights], [...actors.get("2").weights]], [[36], [37, 38]]);
  assert.deepEqual(targets.get("turned"), { position: [1, 2, 3], rotation: [0, 1, 0, 0] });
  assert.deepEqual(targets.get("plain"), { position: [4, 5, 6], rotation: null });
});

test("readMatrix turns three rows into four columns, and readTrs splits a bone", () => {
  const matrices = decodeFrame(frameFor("matrices"), layoutFor("matrices")).actors.get("__proto__").data;
  assert.deepEqual(readMatrix(matrices, 1, []), [12, 16, 20, 0, 13, 17, 21, 0, 14, 18, 22, 0, 15, 19, 23, 1]);
  const trs = decodeFrame(frameFor("trs"), layoutFor("trs")).actors.get("__proto__").data;
  const { translation, rotation, scale } = readTrs(trs, 1);
  assert.deepEqual([[...translation], [...rotation], [...scale]], [count(3, 10), count(4, 13), count(3, 17)]);
  for (const bone of [-1, 0.5, 2]) {
    assert.throws(() => readMatrix(matrices, bone, []), RangeError);
    assert.throws(() => readTrs(trs, bone), RangeError);
  }
});

test("bones are a view of the bytes wherever they are aligned, and right where they are not", () => {
  const bytes = frameFor("matrices");
  for (const offset of count(8)) {
    const read = new Uint8Array(offset + bytes.length + 5);
    read.set(bytes, offset);
    const { data } = decodeFrame(read.subarray(offset), layoutFor("matrices")).actors.get("2");
    assert.deepEqual([...data], count(12, 24));
    assert.equal(data.buffer === read.buffer, offset % 4 === 0, `offset ${offset}`);
  }
});

test("a longer header and bytes after the body are passed over", () => {
  const layout = layoutFor("trs");
  const longer = frameFor("trs", { bodyOffset: 64, trailing: 9 });
  assert.deepEqual(decodeFrame(longer, layout), decodeFrame(frameFor("trs"), layout));
});

test("a frame cut off anywhere is refused, even if its length says so too", () => {
  const whole = frameFor("matrices");
  for (const length of count(whole.length)) {
    const cut = whole.slice(0, length);
    assert.throws(() => decodeFrame(cut, layoutFor("matrices")), ProtocolError);
    if (length >= 8) new DataView(cut.buffer).setUint32(4, length, true);
    assert.throws(() => decodeFrame(cut, layoutFor("matrices")), ProtocolError);
  }
});

test("a wrong header field is refused by name", () => {
  const faults = [
    [0, 0x7b, /not a frame/],
    [1, 2, /version 2/],
    [2, 9, /format 9/],
    [2, 1, /trs frame/],
    [8, 8, /stream 8/],
    [32, 4, /revision 4/],
    [36, 3, /3 actors/],
    [40, 1, /1 targets/],
    [44, 40, /offset 40/],
    [44, 52, /offset 52/],
  ];
  for (const [offset, value, message] of faults) {
    const bytes = frameFor("matrices");
    bytes[offset] = value;
    assert.throws(() => decodeFrame(bytes, layoutFor("matrices")), { name: "ProtocolError", message });
  }
});

test("a json frame follows the layout's order whatever the names, and must have all of them", () => {
  const text = '{"stream":7,"revision":3,"actors":{"__proto__":"a","2":"b"},"targets":{"turned":"c","plain":"d"}}';
  const frame = decodeJsonFrame(JSON.parse(text), layoutFor("json"));
  assert.deepEqual([...frame.actors].flat(), ["__proto__", "a", "2", "b"]);
  assert.throws(() => decodeJsonFrame(JSON.parse(text.replace("__proto__", "x")), layoutFor("json")), /"__proto__"/);
});
