// Sending a model to the server, which is done over HTTP and not by a call.

import { ConnectionError, ErrorCode, RpcError } from "./errors.ts";
import { authorization, type ConnectOptions } from "./socket.ts";

/** The most bytes that the server takes in one file. */
export const MAX_UPLOAD_BYTES = 256 << 20;

export interface UploadOptions {
  /** Where it appears; by default `main`. */
  room?: string;
  /** An actor to play the file's first clip on, in place of adding one. */
  actor?: string;
  /** Metres per unit of the file. By default they are guessed from its size. */
  units?: number;
  /** With false, it only becomes a rig. */
  show?: boolean;
  /** Told the share that has been sent, from 0 to 1. Only browsers can tell. */
  onProgress?: (share: number) => void;
}

export interface Uploaded {
  /** The file's name without its extension, and with a suffix if another rig has that. */
  rig: string;
  hash: string;
  url: string | null;
  units: number;
  /** The actor that was added, or that plays the clip; null if it is not shown. */
  actor: string | null;
  clip: string | null;
  warnings: string[];
}

export type FileBytes = Blob | BufferSource;

interface Reply {
  status: number;
  text: string;
}

const CODES: Record<number, number> = {
  400: ErrorCode.invalidParams,
  401: ErrorCode.unauthorized,
  403: ErrorCode.forbidden,
  404: ErrorCode.notFound,
  409: ErrorCode.claimed,
  413: ErrorCode.limit,
  422: ErrorCode.unreadable,
  503: ErrorCode.notNow,
};

async function put(url: URL, access: ConnectOptions, body: FileBytes): Promise<Reply> {
  const response = await (access.fetch ?? fetch)(url, { method: "PUT", body, headers: authorization(access) });
  return { status: response.status, text: await response.text() };
}

/** fetch tells nothing of how far a request's body has got. */
function putWithProgress(
  url: URL,
  access: ConnectOptions,
  body: FileBytes,
  onProgress: (share: number) => void,
): Promise<Reply> {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.upload.onprogress = ({ loaded, total }) => onProgress(total > 0 ? loaded / total : 1);
    request.onload = () => resolve({ status: request.status, text: request.responseText });
    request.onerror = reject;
    request.open("PUT", url);
    for (const header of Object.entries(authorization(access))) request.setRequestHeader(...header);
    request.send(body);
  });
}

export async function upload(
  root: URL,
  access: ConnectOptions,
  name: string,
  body: FileBytes,
  options: UploadOptions,
): Promise<Uploaded> {
  // The server would refuse it too, but a browser does not always pass on an answer that comes so early.
  if (("size" in body ? body.size : body.byteLength) > MAX_UPLOAD_BYTES) {
    throw new RpcError("upload", ErrorCode.limit, `${name}: an upload may be at most ${MAX_UPLOAD_BYTES >> 20} MiB`);
  }
  const { onProgress, ...params } = options;
  const url = new URL(`rigs/${encodeURIComponent(name)}`, root);
  for (const [key, value] of Object.entries(params)) if (value !== undefined) url.searchParams.set(key, String(value));
  const sending =
    onProgress && "XMLHttpRequest" in globalThis
      ? putWithProgress(url, access, body, onProgress)
      : put(url, access, body);
  const { status, text } = await sending.catch((cause) => {
    throw new ConnectionError(`${name} could not be sent to the server`, { cause });
  });
  if (status !== 200) throw new RpcError("upload", CODES[status] ?? ErrorCode.internal, text.trim());
  return JSON.parse(text);
}
