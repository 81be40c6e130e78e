// Builds dist, unless it is already what the source gives.
import { unlessUpToDate } from "./scripts/build/up-to-date.mjs";

const inputs = [
  "src",
  "webview-ui",
  "agents",
  "scripts/build",
  "tsconfig.json",
  "package.json",
  "package-lock.json",
  // What npm has really installed.
  "node_modules/.package-lock.json",
];
const options = { sourcemap: process.argv.includes("--sourcemap") };

await unlessUpToDate(
  { stampFile: ".cache/build", inputs, options, outputs: ["dist"] },
  async () => {
    const { buildDist } = await import("./scripts/build/dist.mjs");
    await buildDist(options);
  },
);
