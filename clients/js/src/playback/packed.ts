import { ProtocolError } from "../errors.ts";
import { type Bytes, floatsAt, locateBody, viewOf } from "../frame.ts";
import type { Decoder, FrameStream } from "../stream.ts";
import type { FrameHeader, Layout } from "../things.ts";

/** A `trs` frame as two views of its bytes. Unlike a `Frame`, it costs no objects for each actor. */
export interface Packed extends FrameHeader {
  layout: Layout;
  /** Placements, then targets. */
  places: Float64Array;
  /** Bones, then morphs. */
  floats: Float32Array;
}

export type PackedStream = FrameStream<Layout, Packed>;

/** The bytes are a whole WebSocket message, so the doubles are aligned. */
function unpack(bytes: Bytes, layout: Layout): Packed {
  const view = viewOf(bytes);
  const { header, bodyOffset, bonesOffset, floatCount } = locateBody(view, layout);
  const places = new Float64Array(view.buffer, view.byteOffset + bodyOffset, (bonesOffset - bodyOffset) / 8);
  return { ...header, layout, places, floats: floatsAt(view, bonesOffset, floatCount) };
}

export const PACKED: Decoder<Layout, Packed> = {
  binary: unpack,
  json({ stream }) {
    throw new ProtocolError(`binary stream ${stream} sent a JSON frame`);
  },
};
