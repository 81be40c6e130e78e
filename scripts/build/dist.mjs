// Bundles every program into dist/bin, beside the pages and the files that they load.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { require as requireTypeScript } from "tsx/cjs/api";
import { lazyModules } from "./lazy-modules.mjs";
import { noticesFor } from "./notices.mjs";
import { patchPlaywright, sandboxLibrary } from "./patches.mjs";
import { digestOf } from "./up-to-date.mjs";

const programs = {
  millwright: "src/cli/launcher.main.ts",
  extension: "src/vscode/launcher.main.ts",
  "demo-agent": "src/demo/agent.main.ts",
  drills: "src/drills/samples.main.ts",
  "drill-probe": "src/drills/probe.main.ts",
  inspector: "src/gates/inspector/inspector.main.ts",
  prover: "src/gates/proof/prover.main.ts",
  mapper: "src/engine/map/mapper.main.ts",
  "map-tools": "src/engine/map/tools.main.ts",
  "self-check": "src/cli/self-check.main.ts",
  supervisor: "src/sessions/supervisor/launcher.main.ts",
  app: "src/sessions/app/main.ts",
  services: "src/sessions/services/start.main.ts",
  sandbox: "src/sessions/sandbox/library.main.ts",
  "chat-tools": "src/mcp/server.main.ts",
  "mcp-server": "src/sessions/mcp/server.main.ts",
  acp: "src/sessions/runners/acp/run.main.ts",
  "api-call": "src/sessions/runners/api/call.main.ts",
  "tsx-shim": "src/sessions/sandbox/tsx-shim.main.ts",
  driver: "src/sessions/browser/driver.main.ts",
  temporal: "src/sessions/executors/temporal/temporal.main.ts",
  secrets: "src/gates/leaks/secrets.main.ts",
};

/** Each has a launcher, which loads it through the compile cache. */
const launched = {
  cli: "src/cli/main.ts",
  editor: "src/vscode/main.ts",
  supervise: "src/sessions/supervisor/main.ts",
};

const BOT = "src/telegram/bot.main.ts";
const PROBE = "dist/browser/probe.js";
const SANDBOX = "@anthropic-ai/sandbox-runtime/vendor";
const GRAMMARS = ["typescript", "tsx", "python", "go", "rust", "java"].map(
  (name) => `-${name}.wasm`,
);

/** From node_modules to dist. */
const copies = [
  // What the driver loads. Playwright finds its own files by path, so it cannot be bundled.
  ["axe-core/axe.min.js", "browser/axe.js"],
  ["playwright-core", "browser/playwright-core"],
  // better-sqlite3 looks for its binary in ../prebuilds, seen from the file that holds its code.
  ["better-sqlite3/prebuilds", "prebuilds"],
  // The sandbox library is told where these are, since a bundle cannot find them by itself.
  [`${SANDBOX}/seccomp/x64`, "seccomp/x64"],
  [`${SANDBOX}/seccomp/arm64`, "seccomp/arm64"],
  [`${SANDBOX}/java-proxy-agent/srt-proxy-agent.jar`, "srt-proxy-agent.jar"],
  ...[".js", ".wasm", ...GRAMMARS].map((ending) => [
    `@vscode/tree-sitter-wasm/wasm/tree-sitter${ending}`,
    `grammars/tree-sitter${ending}`,
  ]),
];

/** Returns the files that went in. */
async function bundle(options) {
  const common = { bundle: true, minify: true, metafile: true, logLevel: "warning" };
  const { metafile } = await build({ ...common, ...options });
  return Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
}

function bundlePrograms(options) {
  return bundle({
    outdir: "dist/bin",
    // So a crash's trace has real names, and the line that Node quotes above it is short.
    minify: false,
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 400,
    platform: "node",
    target: "node20",
    // `debug` takes supports-color only if it happens to be installed.
    external: ["vscode", "better-sqlite3-node20", "supports-color"],
    // They are one module. Under the longer name, esbuild may run a user of zod before zod itself.
    alias: { "zod/v4": "zod" },
    plugins: [sandboxLibrary],
    // The sandbox library reads this as it loads, to look for files that we name to it outright.
    define: { "import.meta.url": JSON.stringify("file:///nowhere/") },
    ...options,
  });
}

/** One character outside Latin-1 makes V8 hold a whole source at two bytes a character. */
function escapeToAscii(file) {
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  writeFileSync(file, readFileSync(file, "utf8").replaceAll(/[\u0080-\uffff]/g, escaped));
}

async function bundleLaunched(sourcemap) {
  // With no raw templates, esbuild leaves such characters only in patterns, where an escape means
  // the same. A script from the compile cache has no import() of its own.
  const supported = { "template-literal": false, "dynamic-import": false };
  const inputs = await bundlePrograms({
    entryPoints: launched,
    sourcemap,
    supported,
    plugins: [lazyModules],
  });
  for (const name of Object.keys(launched)) escapeToAscii(`dist/bin/${name}.js`);
  return inputs;
}

function bundlePages() {
  const pages = readdirSync("webview-ui", { withFileTypes: true }).filter((one) =>
    one.isDirectory(),
  );
  const entryPoints = pages.flatMap(({ name }) =>
    ["main.tsx", "page.css"].map((file) => ({ in: `webview-ui/${name}/${file}`, out: name })),
  );
  return bundle({ entryPoints, outdir: "dist/webview" });
}

function copy([from, to]) {
  const filter = (path) => !/playwright-core.(bin|types|lib.(vite|tools|entry))$/.test(path);
  cpSync(`node_modules/${from}`, `dist/${to}`, { recursive: true, filter });
  return `node_modules/${from}`;
}

export async function buildDist({ sourcemap }) {
  rmSync("dist", { recursive: true, force: true });
  const shipped = [
    ...(await bundlePrograms({ entryPoints: programs, sourcemap })),
    ...(await bundleLaunched(sourcemap)),
    // grammY's fetch knows a signal by the name of its class, to which bundling may add a number.
    ...(await bundlePrograms({ entryPoints: { telegram: BOT }, sourcemap, keepNames: true })),
    ...(await bundlePages()),
    ...(await bundle({ entryPoints: ["webview-ui/browser-probe.ts"], outfile: PROBE })),
    ...copies.map(copy),
  ];
  patchPlaywright("dist/browser/playwright-core");
  writeFileSync("dist/browser/package.json", JSON.stringify({ type: "commonjs" }));
  writeFileSync("dist/THIRD-PARTY-NOTICES.txt", noticesFor(shipped));
  requireTypeScript("./write-built-ins.ts", import.meta.url);

  const { version } = JSON.parse(readFileSync("package.json", "utf8"));
  const id = digestOf(["dist/bin", PROBE]).slice(0, 12);
  writeFileSync("dist/build.json", JSON.stringify({ version, id }));
}
