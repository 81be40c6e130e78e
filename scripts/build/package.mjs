// Packs what has been built into millwright.vsix.
import { readFileSync, writeFileSync } from "node:fs";
import { unlessUpToDate } from "./up-to-date.mjs";

const VSIX = "millwright.vsix";
const { files } = JSON.parse(readFileSync("package.json", "utf8"));
const inputs = [...files, "README.md", "package.json", "package-lock.json", "scripts/build"];

const DETAILS = ".cache/details.md";

/** The editor's details page shows pictures and follows links only from the web, where ours are not. */
function detailsPage(readme) {
  return readme
    .replaceAll(/^!\[.*\]\((?!https:).*\)\n\n/gm, "")
    .replaceAll(/\[([^\]]+)\]\((?!https:)[^)]+\)/g, "$1");
}

await unlessUpToDate({ stampFile: ".cache/package", inputs, outputs: [VSIX] }, async () => {
  const { createVSIX } = await import("@vscode/vsce");
  writeFileSync(DETAILS, detailsPage(readFileSync("README.md", "utf8")));
  await createVSIX({
    readmePath: DETAILS,
    packagePath: VSIX,
    // The bundles hold them already.
    dependencies: false,
    allowMissingRepository: true,
    rewriteRelativeLinks: false,
  });
});
