export const ErrorCode = {
  parse: -32700,
  invalidRequest: -32600,
  unknownMethod: -32601,
  invalidParams: -32602,
  internal: -32603,
  notFound: -32001,
  nameTaken: -32002,
  claimed: -32003,
  forbidden: -32004,
  unreadable: -32005,
  notNow: -32006,
  limit: -32007,
  stale: -32008,
  unauthorized: -32009,
} as const;

/** The server refused a call. `code` is one of `ErrorCode`; `method` is null if it could not tell which call. */
export class RpcError extends Error {
  override readonly name = "RpcError";

  constructor(
    readonly method: string | null,
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

/** The connection could not be made, or has ended. A call that fails so may or may not have been applied. */
export class ConnectionError extends Error {
  override readonly name = "ConnectionError";
}

/** The server sent something that this client cannot read. */
export class ProtocolError extends Error {
  override readonly name = "ProtocolError";
}

/** The server wants a token, or another one. Trying again will not help. */
export function isUnauthorized(error: unknown): error is RpcError {
  return error instanceof RpcError && error.code === ErrorCode.unauthorized;
}
