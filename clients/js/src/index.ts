export { Backoff, type BackoffOptions } from "./backoff.ts";
export { Client, connect } from "./client.ts";
export { CompactDecoder } from "./compact/decoder.ts";
export { streamOf } from "./compact/parcel.ts";
export type { ConnectionEvents } from "./connection.ts";
export type * from "./discovery.ts";
export { Emitter } from "./emitter.ts";
export * from "./errors.ts";
export {
  type BinaryActor,
  type BinaryFormat,
  type BinaryHeader,
  type Bytes,
  type CompactActor,
  decodeFrame,
  decodeHeader,
  decodeJsonFrame,
  FLOATS_PER_BONE,
  type Frame,
  type JsonActor,
  readMatrix,
  readTrs,
} from "./frame.ts";
export * from "./joint-frame.ts";
export type * from "./layers.ts";
export type { Link, LinkState } from "./link.ts";
export type * from "./marks.ts";
export type * from "./methods.ts";
export type { RoomMirror } from "./mirror.ts";
export type { Playback, PlaybackOptions, PlaybackSpace, PlayedFrame } from "./playback/playback.ts";
export type { Tuning } from "./playback/source.ts";
export * from "./robots.ts";
export type * from "./scene.ts";
export type * from "./scenery.ts";
export type { Move, Sender } from "./sender.ts";
export { type ConnectOptions, DEFAULT_ADDRESS, type Socket } from "./socket.ts";
export type * from "./solvers.ts";
export type * from "./steering.ts";
export type { JointStream, JointStreamOptions, Stream, StreamOptions } from "./stream.ts";
export * from "./things.ts";
export { type FileBytes, MAX_UPLOAD_BYTES, type Uploaded, type UploadOptions } from "./upload.ts";
