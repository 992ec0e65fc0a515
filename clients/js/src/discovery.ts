// What the server says of itself in `rpc.discover`.
import type { Json } from "./things.ts";

/** JSON Schema, as far as `rpc.discover` uses it. */
export interface Schema {
  type?: string | string[];
  description?: string;
  default?: Json;
  enum?: string[];
  minimum?: number;
  maximum?: number;
  anyOf?: Schema[];
  items?: Schema;
  minItems?: number;
  maxItems?: number;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
  "x-kind"?: string;
  "x-unit"?: string;
  "x-names"?: string;
  "x-needs"?: string;
}

export interface SolverType extends Schema {
  "x-error-unit": string;
  /** It is for robots alone, and its weight is 0 or 1. */
  "x-robot"?: boolean;
}

export interface ParamDescription {
  name: string;
  required: boolean;
  schema: Schema;
}

export interface MethodDescription {
  name: string;
  summary: string;
  params: ParamDescription[];
  result: { description: string };
  "x-scope": string;
  "x-role": string;
  "x-effect": string;
  /** It also takes the parameters of a solver's type. */
  "x-solver-params"?: boolean;
}

/** One of the server's limits. Its values are written as its option takes them. */
export interface LimitDescription {
  description: string;
  default: string;
  least: string;
  most: string;
}

export interface OpenRpcDocument {
  openrpc: string;
  info: { title: string; version: string };
  methods: MethodDescription[];
  "x-solvers": Record<string, SolverType>;
  "x-limits": Record<string, LimitDescription>;
}
