// An esbuild plugin: a module of ours or of Node's runs when one of its exports is first used, and not
// when it is imported. A command or a window uses a fraction of its bundle, and pays for that alone.
// So no module but an entry point may act as it loads, and none may export a variable that changes.
import { readFileSync } from "node:fs";
import { transform } from "esbuild";

// How esbuild writes imports and exports in CommonJS. Each use of an imported name is `import_x.name`.
const NAMED_IMPORT = /^var (import_\w+) = require\(("[^"]+")\);$/gm;
const WHOLE_IMPORT = /^var (\w+) = __toESM\(require\(("[^"]+")\)\);$/gm;
const USE = /\bimport_\w+(?=\.)/g;
const EXPORTS = /^__export\(\w+, \{\n([^]*?)\n\}\);\nmodule\.exports = __toCommonJS\(\w+\);$/m;

/** It keeps every line in its place, for the source map. */
function withLazyImports(code) {
  const modules = new Map();
  const atOnce = (_, name, path) => `import * as ${name} from ${path};`;
  const whenUsed = (line, name, path) => {
    // A package keeps its `import`, so that the parts which we do not use stay out of the bundle.
    if (!/^"(\.|node:)/.test(path)) return atOnce(line, name, path);
    // Node's `require` is too slow to call at every use. The bundle's own is not.
    const isBundled = path.startsWith('".');
    modules.set(name, isBundled ? `(require(${path}))` : `(${name} ??= require(${path}))`);
    return isBundled ? "" : `var ${name};`;
  };
  const exported = EXPORTS.exec(code)?.[1].replaceAll(": () =>", ":") ?? "";
  return `${code}\nmodule.exports = {${exported}};`
    .replace(EXPORTS, (lines) => lines.replaceAll(/[^\n]/g, ""))
    .replaceAll(WHOLE_IMPORT, atOnce)
    .replaceAll(NAMED_IMPORT, whenUsed)
    .replaceAll(USE, (name) => modules.get(name) ?? name);
}

export const lazyModules = {
  name: "lazy-modules",
  setup(build) {
    const tsconfigRaw = readFileSync("tsconfig.json", "utf8");
    build.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      const source = readFileSync(path, "utf8");
      if (/^export (let|var) /m.test(source)) throw new Error("Export a const or a function.");
      const { code } = await transform(source, {
        loader: "ts",
        format: "cjs",
        sourcefile: path,
        sourcemap: build.initialOptions.sourcemap && "inline",
        tsconfigRaw,
      });
      return { contents: withLazyImports(code), loader: "js" };
    });
  },
};
