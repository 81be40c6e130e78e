// Changes one wait of the sandbox library as it is bundled. Its version is pinned, and the build fails
// if the text to replace is gone.
import { readFileSync } from "node:fs";

/**
 * The library looks for its relay's socket at once, and then only after 100, 300 and 600 ms. The relay
 * needs about 5 ms on a quiet machine, and over 600 on a very busy one.
 */
const REPLACEMENTS = [
  ["const maxAttempts = 5;", "const maxAttempts = 5000;"],
  ["setTimeout(resolve, i * 100)", "setTimeout(resolve, 2)"],
];

function withReplacements({ path }) {
  let contents = readFileSync(path, "utf8");
  for (const [old, replacement] of REPLACEMENTS) {
    if (!contents.includes(old)) throw new Error(`${path} no longer holds "${old}".`);
    contents = contents.replace(old, replacement);
  }
  return { contents };
}

export const sandboxLibrary = {
  name: "sandbox-library",
  setup(build) {
    build.onLoad(
      { filter: /sandbox-runtime.dist.sandbox.linux-sandbox-utils\.js$/ },
      withReplacements,
    );
  },
};
