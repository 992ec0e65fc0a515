import { createRequire } from "node:module";
import { ROOT } from "../../e2e/support/server.js";

/** Bundles some of the viewer's files, and runs them here with no browser. */
export function importViewer(...files) {
  const contents = files.map((file) => `export * from "./${file}";`).join("");
  const { outputFiles } = createRequire(`${ROOT}/clients/`)("esbuild").buildSync({
    stdin: { contents, resolveDir: `${ROOT}/clients/viewer/src` },
    bundle: true,
    format: "esm",
    write: false,
  });
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
}
