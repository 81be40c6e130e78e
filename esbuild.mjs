// Bundles every program into dist/bin, beside the native files they load.
import { createHash } from "node:crypto";
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { require as requireTypeScript } from "tsx/cjs/api";

const programs = {
  millwright: "src/cli/launcher.main.ts",
  extension: "src/vscode/main.ts",
  "demo-agent": "src/engine/demo/agent.main.ts",
  drills: "src/engine/drills/material.main.ts",
  "drill-probe": "src/engine/drills/probe.main.ts",
  inspector: "src/gates/boundaries/inspector.main.ts",
  mapper: "src/engine/map/mapper.main.ts",
  "map-tools": "src/engine/map/tools.main.ts",
  "self-check": "src/cli/self-check.main.ts",
  supervisor: "src/sessions/supervisor/main.ts",
  app: "src/sessions/app/main.ts",
  sandbox: "src/sessions/sandbox/library.main.ts",
  "api-call": "src/sessions/runners/api/call.main.ts",
  "tsx-shim": "src/sessions/sandbox/tsx-shim.main.ts",
  telegram: "src/telegram/bot.main.ts",
  driver: "src/sessions/browser/driver.main.ts",
  temporal: "src/sessions/executors/temporal/temporal.main.ts",
  secrets: "src/gates/leaks/secrets.main.ts",
};

rmSync("dist", { recursive: true, force: true });

const forNode = {
  outdir: "dist/bin",
  bundle: true,
  minify: true,
  sourcemap: process.argv.includes("--sourcemap"),
  platform: "node",
  target: "node20",
  // The launcher runs the CLI as a script, which can only `require`.
  supported: { "dynamic-import": false },
  external: ["vscode", "better-sqlite3-node20"],
  // The sandbox library reads this as it loads, to look for files that we name to it outright.
  define: { "import.meta.url": JSON.stringify("file:///nowhere/") },
  logLevel: "warning",
};
await build({ ...forNode, entryPoints: programs, keepNames: true });

// The command line prints a stack trace only if it crashes, and its functions' names would cost it 3 MB.
await build({ ...forNode, entryPoints: { cli: "src/cli/main.ts" } });
// So would one wide character, since V8 then holds all the source wide. esbuild leaves them in patterns.
const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
const cli = "dist/bin/cli.js";
writeFileSync(cli, readFileSync(cli, "utf8").replaceAll(/[\u0080-\uffff]/g, escaped));

const pages = readdirSync("webview-ui", { withFileTypes: true }).filter((one) => one.isDirectory());
await build({
  entryPoints: pages.flatMap(({ name }) =>
    ["main.tsx", "page.css"].map((file) => ({ in: `webview-ui/${name}/${file}`, out: name })),
  ),
  outdir: "dist/webview",
  bundle: true,
  minify: true,
  logLevel: "warning",
});

// What the driver loads. Playwright finds its own files by path, so it is copied and not bundled.
const probe = { entryPoints: ["webview-ui/browser-probe.ts"], outfile: "dist/browser/probe.js" };
await build({ ...probe, bundle: true, minify: true, logLevel: "warning" });
cpSync(new URL(import.meta.resolve("axe-core/axe.min.js")), "dist/browser/axe.js");
cpSync("node_modules/axe-core/LICENSE", "dist/browser/axe.js.LICENSE");
cpSync("node_modules/playwright-core", "dist/browser/playwright-core", {
  recursive: true,
  filter: (path) => !/playwright-core.(bin|types|lib.(vite|tools|entry))$/.test(path),
});
writeFileSync("dist/browser/package.json", JSON.stringify({ type: "commonjs" }));

// better-sqlite3 looks for its binary in ../prebuilds, seen from the file that holds its code.
cpSync("node_modules/better-sqlite3/prebuilds", "dist/prebuilds", { recursive: true });

// The sandbox library is told where these are, since a bundle cannot find them by itself.
const vendor = "node_modules/@anthropic-ai/sandbox-runtime/vendor";
for (const arch of ["x64", "arm64"]) {
  cpSync(`${vendor}/seccomp/${arch}`, `dist/seccomp/${arch}`, { recursive: true });
}
cpSync(`${vendor}/java-proxy-agent/srt-proxy-agent.jar`, "dist/srt-proxy-agent.jar");

const grammars = ["typescript", "tsx", "python", "go", "rust"].map((name) => `-${name}.wasm`);
for (const ending of [".js", ".wasm", ...grammars]) {
  const file = `tree-sitter${ending}`;
  cpSync(`node_modules/@vscode/tree-sitter-wasm/wasm/${file}`, `dist/grammars/${file}`);
}

requireTypeScript("./scripts/ship-staff.ts", import.meta.url);

const digest = createHash("sha256");
for (const name of readdirSync("dist/bin").sort()) digest.update(readFileSync(`dist/bin/${name}`));
digest.update(readFileSync(probe.outfile));
const { version } = JSON.parse(readFileSync("package.json", "utf8"));
writeFileSync(
  "dist/build.json",
  JSON.stringify({ version, id: digest.digest("hex").slice(0, 12) }),
);
