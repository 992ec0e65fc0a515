// The page, as a list of Markdown blocks.
import type { LimitDescription, MethodDescription, OpenRpcDocument, Schema } from "../../clients/js/src/discovery.ts";
import { formatNumber, parametersOf, parameterTable, table, USUAL_LIMIT } from "./table.ts";

const INTRODUCTION = `# Reference

Every method, solver type and [limit](#limits). \`make reference\` writes this page from the server's answer to \`rpc.discover\`, so change the
tables in the code and not the page. The [protocol](protocol.md) describes calls, errors and the things that they return.

- A method's **scope** is the server, one room, or the caller's connection. Each method of a room also takes \`room\`, by
  default \`"main"\`.
- Its **role** says whom it is for: \`view\` looks, \`play\` moves actors and targets, \`control\` runs rooms and rigs, and
  \`admin\` replaces a room's state.
- Its **effect** is \`read\` if it changes nothing in a room, \`transient\` for motion that soon gives way to more, and
  \`durable\` for a change of make-up.
- A **vector** is \`[x, y, z]\` and a **quaternion** \`[x, y, z, w]\`. A **bone** or a **clip** is a name or an index, and a
  **target** is a name.
- A parameter with no default may be left out, unless it is marked as required. A number with no range may be from
  -${formatNumber(USUAL_LIMIT)} to ${formatNumber(USUAL_LIMIT)}.`;

const link = (heading: string) => `[\`${heading}\`](#${heading.replaceAll(".", "")})`;

/** By the word before the dot, in alphabetical order. */
function groupMethods(methods: MethodDescription[]): Map<string, MethodDescription[]> {
  const groups = new Map<string, MethodDescription[]>();
  for (const method of [...methods].sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const subject = method.name.replace(/\..*/, "");
    groups.set(subject, [...(groups.get(subject) ?? []), method]);
  }
  return groups;
}

function methodBlocks(method: MethodDescription): string[] {
  const own = method.params.filter(({ name }) => name !== "room" || method["x-scope"] !== "room");
  const answer = method.result.description.replace(/^\w/, (letter) => letter.toLowerCase());
  return [
    `### ${method.name}`,
    method.summary,
    `Scope \`${method["x-scope"]}\`, role \`${method["x-role"]}\`, effect \`${method["x-effect"]}\`. Answers ${answer}.`,
    ...(own.length > 0 ? [parameterTable(own)] : []),
    ...(method["x-solver-params"] ? ["It also takes the parameters of the [solver's type](#solver-types)."] : []),
  ];
}

function solverBlocks([name, schema]: [string, Schema]): string[] {
  return [`### ${name}`, schema.description ?? "", parameterTable(parametersOf(schema))];
}

function limitRow([name, limit]: [string, LimitDescription]): string[] {
  return [`\`--${name}\``, limit.default, `${limit.least} to ${limit.most}`, limit.description];
}

export function renderPage(discovery: OpenRpcDocument): string {
  const groups = [...groupMethods(discovery.methods)];
  const solvers = Object.entries(discovery["x-solvers"]);
  const contents = groups.map(([subject, methods]) => [subject, methods.map(({ name }) => link(name)).join(", ")]);
  contents.push(["solver types", solvers.map(([name]) => link(name)).join(", ")]);
  const blocks = [
    INTRODUCTION,
    table(["Subject", "Entries"], contents),
    "## Methods",
    ...groups.flatMap(([, methods]) => methods.flatMap(methodBlocks)),
    "## Solver types",
    "[Solvers](solvers.md) says how each behaves.",
    ...solvers.flatMap(solverBlocks),
    "## Limits",
    "Each is an option of `sinew serve`, and a variable such as `SINEW_MAX_ROOMS`.",
    table(["Option", "Default", "Range", "Bounds"], Object.entries(discovery["x-limits"]).map(limitRow)),
  ];
  return `${blocks.join("\n\n")}\n`;
}
