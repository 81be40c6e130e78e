// Runs the in-host suite in desktop VS Code, which this downloads. It needs a network and a display.
import { join } from "node:path";
import { runTests } from "@vscode/test-electron";
import { createProfile } from "../../scripts/editor-profile.mjs";
import { checkout, TestMachine } from "../support/machine";
import { prepareHostSuite } from "./host/prepare";

async function main() {
  const machine = new TestMachine();
  try {
    const { suite, folder } = await prepareHostSuite(machine);
    const [, data, , extensions] = createProfile(join(machine.root, "editor"));
    await runTests({
      extensionDevelopmentPath: checkout,
      extensionTestsPath: suite,
      extensionTestsEnv: { MILLWRIGHT_HOME: machine.homeRoot },
      launchArgs: [folder, `--user-data-dir=${data}`, `--extensions-dir=${extensions}`],
    });
  } finally {
    machine.remove();
  }
}

main().catch((error: unknown) => {
  console.error(error);
  process.exitCode = 1;
});
