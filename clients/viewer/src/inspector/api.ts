import type { Client, Method, MethodDescription, OpenRpcDocument, Schema, SolverType } from "sinew-client";

/** What the server says of itself in `rpc.discover`. */
export class Api {
  readonly solverTypes: ReadonlyMap<string, SolverType>;
  readonly #methods: Map<string, MethodDescription>;

  private constructor(document: OpenRpcDocument) {
    this.solverTypes = new Map(Object.entries(document["x-solvers"]));
    this.#methods = new Map(document.methods.map((method) => [method.name, method]));
  }

  static async of(client: Client): Promise<Api> {
    return new Api(await client.call("rpc.discover"));
  }

  /** By name. */
  paramsOf(method: Method): Record<string, Schema> {
    return Object.fromEntries(this.#methods.get(method)?.params.map(({ name, schema }) => [name, schema]) ?? []);
  }

  changesSomething(method: Method): boolean {
    return this.#methods.get(method)?.["x-effect"] !== "read";
  }
}
