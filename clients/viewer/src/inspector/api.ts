import type { Client, Method } from "sinew-client";
import type { Schema } from "./form/schema.ts";

export interface SolverType extends Schema {
  "x-error-unit": string;
  /** It is for robots alone, and its weight is 0 or 1. */
  "x-robot"?: boolean;
}

interface Document {
  methods: { name: string; "x-effect": string; params: { name: string; schema: Schema }[] }[];
  "x-solvers": Record<string, SolverType>;
}

/** What the server says of itself in `rpc.discover`. */
export class Api {
  readonly solverTypes: ReadonlyMap<string, SolverType>;
  readonly #methods: Map<string, Document["methods"][number]>;

  private constructor(document: Document) {
    this.solverTypes = new Map(Object.entries(document["x-solvers"]));
    this.#methods = new Map(document.methods.map((method) => [method.name, method]));
  }

  static async of(client: Client): Promise<Api> {
    return new Api((await client.call("rpc.discover")) as unknown as Document);
  }

  /** By name. */
  paramsOf(method: Method): Record<string, Schema> {
    return Object.fromEntries(this.#methods.get(method)?.params.map(({ name, schema }) => [name, schema]) ?? []);
  }

  changesSomething(method: Method): boolean {
    return this.#methods.get(method)?.["x-effect"] !== "read";
  }
}
