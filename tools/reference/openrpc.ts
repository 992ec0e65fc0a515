// The parts of the answer to rpc.discover that the reference shows.

export interface Schema {
  type?: string | string[];
  description?: string;
  default?: unknown;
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
}

export interface Parameter {
  name: string;
  required: boolean;
  schema: Schema;
}

export interface Method {
  name: string;
  summary: string;
  params: Parameter[];
  result: { description: string };
  "x-scope": string;
  "x-role": string;
  "x-effect": string;
  "x-solver-params"?: boolean;
}

export interface Limit {
  description: string;
  default: string;
  least: string;
  most: string;
}

export interface Discovery {
  methods: Method[];
  "x-solvers": Record<string, Schema>;
  "x-limits": Record<string, Limit>;
}

/** An object's properties, in the form that a method gives its own. */
export function parametersOf({ properties = {}, required = [] }: Schema): Parameter[] {
  return Object.entries(properties).map(([name, schema]) => ({ name, schema, required: required.includes(name) }));
}
