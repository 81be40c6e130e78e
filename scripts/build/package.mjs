// Packs what has been built into millwright.vsix.
import { readFileSync } from "node:fs";
import { unlessUpToDate } from "./up-to-date.mjs";

const VSIX = "millwright.vsix";
const { files } = JSON.parse(readFileSync("package.json", "utf8"));
const inputs = [...files, "package.json", "package-lock.json", "scripts/build"];

await unlessUpToDate({ stampFile: ".cache/package", inputs, outputs: [VSIX] }, async () => {
  const { createVSIX } = await import("@vscode/vsce");
  await createVSIX({
    packagePath: VSIX,
    // The bundles hold them already.
    dependencies: false,
    allowMissingRepository: true,
    rewriteRelativeLinks: false,
  });
});
