import assert from "node:assert/strict";
import { existsSync, readFileSync, watch } from "node:fs";
import { join } from "node:path";
import { checkout, type TestMachine } from "../support/machine";
import { useEditor } from "./editor";
import { prepareHostSuite } from "./host/prepare";
import type { HostReport } from "./host/suite.main";

const reportIn = (machine: TestMachine) => join(machine.root, "host-report.json");

describe("the in-host suite", function () {
  this.timeout(180_000);
  const rig = useEditor({
    installsVsix: false,
    env: (machine) => ({ MILLWRIGHT_HOST_REPORT: reportIn(machine) }),
  });

  it("passes in code-server", async () => {
    const { suite, folder } = await prepareHostSuite(rig.machine);
    const file = reportIn(rig.machine);
    const watcher = watch(rig.machine.root).unref();
    const reported = new Promise((resolve) =>
      watcher.on("change", () => existsSync(file) && resolve(file)),
    );
    const remote = (path: string) => `vscode-remote://${rig.editor.host}${path}`;
    const payload = [
      ["extensionDevelopmentPath", remote(checkout)],
      ["extensionTestsPath", remote(suite)],
    ];
    await rig.editor.open({ folder, payload: JSON.stringify(payload) });
    await reported;
    watcher.close();

    const { passed, failed }: HostReport = JSON.parse(readFileSync(file, "utf8"));
    for (const title of passed) console.log(`      ✔ ${title}`);
    assert.deepEqual(failed, []);
    assert.ok(passed.length > 0);
  });
});
