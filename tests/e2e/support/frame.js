// Binary frames, decoded by docs/protocol.md alone: this shares nothing with the server or the clients.
import assert from "node:assert/strict";

export const FRAME_MARK = 0xf5;

const FORMATS = ["matrices", "trs"];
const COMPACT = 4;
const SPACES = ["local", "model", "world", "skin"];
const FLOATS_PER_BONE = { matrices: 12, trs: 10 };

/** The length of the frame that `bytes` start with, or Infinity while too few have come to tell. */
export function frameLength(bytes) {
  return bytes.length >= 8 ? bytes.readUInt32LE(4) : Infinity;
}

/** By docs/compact.md. */
function decodeCompactHeader(bytes) {
  let at = 8;
  const [stream, epoch, revision, tick, age] = Array.from({ length: 5 }, () => {
    let value = 0;
    for (let scale = 1, more = true; more; scale *= 128, at++) {
      value += (bytes[at] & 127) * scale;
      more = bytes[at] > 127;
    }
    return value;
  });
  const time = bytes.readDoubleLE(at);
  return { format: "compact", space: SPACES[bytes[3]], stream, epoch, tick, age, time, revision, bytes };
}

export function decodeHeader(bytes) {
  assert.deepEqual([bytes[0], bytes[1], frameLength(bytes)], [FRAME_MARK, 1, bytes.length], "mark, version, length");
  if (bytes[2] === COMPACT) return decodeCompactHeader(bytes);
  return {
    format: FORMATS[bytes[2]],
    space: SPACES[bytes[3]],
    stream: bytes.readUInt32LE(8),
    epoch: bytes.readUInt32LE(12),
    tick: Number(bytes.readBigUInt64LE(16)),
    time: bytes.readDoubleLE(24),
    revision: bytes.readUInt32LE(32),
    bytes,
  };
}

/**
 * Gives `{actors: {name: {placement, bones: {name: floats}}}, targets: {name: {position, rotation}}}` for a binary
 * frame and its `stream.layout`. Each actor also has `list`, its bones' floats in the layout's order, and `morphs`.
 */
export function decodeBody({ bytes, format, revision }, layout) {
  assert.deepEqual(
    [revision, bytes.readUInt32LE(36), bytes.readUInt32LE(40)],
    [layout.revision, layout.actors.length, layout.targets.length],
    "the frame and the layout disagree on revision, actors or targets",
  );
  let offset = bytes.readUInt32LE(44);
  const read = (count, size) =>
    Array.from({ length: count }, () => {
      const value = size === 8 ? bytes.readDoubleLE(offset) : bytes.readFloatLE(offset);
      offset += size;
      return value;
    });

  const actors = {};
  for (const { actor } of layout.actors) {
    actors[actor] = { placement: { position: read(3, 8), rotation: read(4, 8), scale: read(1, 8)[0] } };
  }
  const targets = {};
  for (const target of layout.targets) {
    const [position, rotation] = [read(3, 8), read(4, 8)];
    targets[target] = { position, rotation: rotation.some((part) => part !== 0) ? rotation : null };
  }
  for (const { actor, skeleton } of layout.actors) {
    const { bones } = layout.skeletons[skeleton];
    const list = bones.map(() => read(FLOATS_PER_BONE[format], 4));
    Object.assign(actors[actor], { list, bones: Object.fromEntries(bones.map(({ name }, i) => [name, list[i]])) });
  }
  for (const { actor, skeleton } of layout.actors) {
    actors[actor].morphs = Object.fromEntries(
      layout.skeletons[skeleton].morphs.map(({ name }) => [name, read(1, 4)[0]]),
    );
  }
  return { actors, targets };
}
