// Runs the in-host suite in desktop VS Code, which this downloads. It needs a network and a display.
import { join } from "node:path";
import { runTests } from "@vscode/test-electron";
import { createProfile } from "../../scripts/editor-profile.mjs";
import { checkout, Sandpit } from "../support/sandpit";
import { prepareHostSuite } from "./host/prepare";

async function main() {
  const pit = new Sandpit();
  try {
    const { suite, folder } = await prepareHostSuite(pit);
    const [, data, , extensions] = createProfile(join(pit.root, "editor"));
    await runTests({
      extensionDevelopmentPath: checkout,
      extensionTestsPath: suite,
      extensionTestsEnv: { MILLWRIGHT_HOME: pit.homeRoot },
      launchArgs: [folder, `--user-data-dir=${data}`, `--extensions-dir=${extensions}`],
    });
  } finally {
    pit.remove();
  }
}

main().catch((error: unknown) => {
  console.error(error);
  process.exitCode = 1;
});
