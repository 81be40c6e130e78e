// The changes that the build makes to libraries. Their versions are pinned, and the build fails if a
// text to replace is gone.
import { readFileSync, writeFileSync } from "node:fs";

/**
 * The library looks for its relay's socket at once, and then only after 100, 300 and 600 ms. The relay
 * needs about 5 ms on a quiet machine, and over 600 on a very busy one.
 */
const SANDBOX = [
  ["const maxAttempts = 5;", "const maxAttempts = 5000;"],
  ["setTimeout(resolve, i * 100)", "setTimeout(resolve, 2)"],
];

/**
 * Even a headless Chrome loads its address bar's two popups for each window, which costs more than a
 * small page. A second `--disable-features` would replace Playwright's list, so they join that list.
 */
const PLAYWRIGHT = [
  [
    "disabledFeatures.join(",
    '[...disabledFeatures, "WebUIOmniboxPopup", "WebUIOmniboxAimPopup"].join(',
  ],
];

function patched(path, replacements) {
  let contents = readFileSync(path, "utf8");
  for (const [old, replacement] of replacements) {
    if (!contents.includes(old)) throw new Error(`${path} no longer holds "${old}".`);
    contents = contents.replace(old, replacement);
  }
  return contents;
}

export const sandboxLibrary = {
  name: "sandbox-library",
  setup(build) {
    build.onLoad(
      { filter: /sandbox-runtime.dist.sandbox.linux-sandbox-utils\.js$/ },
      ({ path }) => ({ contents: patched(path, SANDBOX) }),
    );
  },
};

export function patchPlaywright(copy) {
  const path = `${copy}/lib/coreBundle.js`;
  writeFileSync(path, patched(path, PLAYWRIGHT));
}
