// A Markdown table of parameters.
import type { ParamDescription, Schema } from "../../clients/js/src/discovery.ts";

/** The bounds of a number that states none. The reference gives them once, not in every row. */
export const USUAL_LIMIT = 1e9;

const code = (value: unknown) => `\`${JSON.stringify(value).replaceAll(",", ", ")}\``;

/** A list of like things, and not a vector or a quaternion. */
const itemsOf = (schema: Schema) => (schema["x-kind"] ? undefined : schema.items);

/** The values of an object that takes any keys. */
const valuesOf = ({ additionalProperties }: Schema) =>
  typeof additionalProperties === "object" ? additionalProperties : undefined;

/** An object's properties, in the form that a method gives its own. */
export function parametersOf({ properties = {}, required = [] }: Schema): ParamDescription[] {
  return Object.entries(properties).map(([name, schema]) => ({ name, schema, required: required.includes(name) }));
}

function typeOf(schema: Schema): string {
  if (schema.anyOf) return [...new Set(schema.anyOf.map(typeOf))].join(" or ");
  const items = itemsOf(schema);
  if (items) return `list of ${typeOf(items)}`;
  const values = valuesOf(schema);
  if (values) return `object of ${typeOf(values)}`;
  if (schema.enum) return schema.enum.map(code).join(", ");
  return schema["x-kind"] ?? [schema.type ?? "any JSON"].flat().join(" or ");
}

export function formatNumber(value: number): string {
  const plain = value === 0 || (Math.abs(value) >= 1e-3 && Math.abs(value) < 1e6);
  if (plain) return `${Number(value.toPrecision(6))}`;
  const short = value.toExponential().replace("+", "");
  return short.length < `${value}`.length ? short : `${value}`;
}

function rangeOf(schema: Schema): string {
  if (itemsOf(schema)) {
    const { minItems = 0, maxItems } = schema;
    if (maxItems === undefined) return minItems > 0 ? `${minItems} or more items` : "";
    return minItems === maxItems ? `${maxItems} items` : `${minItems} to ${formatNumber(maxItems)} items`;
  }
  const { minimum, maximum } = schema.items ?? valuesOf(schema) ?? schema;
  if (minimum === undefined || maximum === undefined) return "";
  if (minimum === -USUAL_LIMIT && maximum === USUAL_LIMIT) return "";
  return `${formatNumber(minimum)} to ${formatNumber(maximum)}`;
}

function defaultOf({ required, schema }: ParamDescription): string {
  if (required) return "required";
  return "default" in schema ? code(schema.default) : "";
}

/** The parameter's row, then those of what is inside it: `frame.bone`, `bones[].name`. */
function rowsOf(parameter: ParamDescription, prefix: string): string[][] {
  const { name, schema } = parameter;
  const path = prefix + name;
  const items = itemsOf(schema);
  const inner = parametersOf(items?.anyOf?.[0] ?? items ?? schema).flatMap((member) =>
    rowsOf(member, items ? `${path}[].` : `${path}.`),
  );
  const unit = schema["x-unit"] ?? "";
  return [
    [`\`${path}\``, typeOf(schema), defaultOf(parameter), rangeOf(schema), unit, schema.description ?? ""],
    ...inner,
  ];
}

export function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [line(head), `|${"---|".repeat(head.length)}`, ...rows.map(line)].join("\n");
}

export function parameterTable(parameters: ParamDescription[]): string {
  const rows = parameters.flatMap((parameter) => rowsOf(parameter, ""));
  return table(["Parameter", "Type", "Default", "Range", "Unit", "Meaning"], rows);
}
