// Bundles every program into dist/bin, beside the native files they load.
import { createHash } from "node:crypto";
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const programs = {
  supervisor: "src/sessions/supervisor/main.ts",
};

rmSync("dist", { recursive: true, force: true });

await build({
  entryPoints: programs,
  outdir: "dist/bin",
  bundle: true,
  minify: true,
  keepNames: true,
  platform: "node",
  target: "node20",
  external: ["vscode", "better-sqlite3-node20"],
  logLevel: "warning",
});

// better-sqlite3 looks for its binary in ../prebuilds, seen from the file that holds its code.
cpSync("node_modules/better-sqlite3/prebuilds", "dist/prebuilds", { recursive: true });

const digest = createHash("sha256");
for (const name of readdirSync("dist/bin").sort()) digest.update(readFileSync(`dist/bin/${name}`));
const { version } = JSON.parse(readFileSync("package.json", "utf8"));
writeFileSync(
  "dist/build.json",
  JSON.stringify({ version, id: digest.digest("hex").slice(0, 12) }),
);
