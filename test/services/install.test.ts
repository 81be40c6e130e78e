import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { listFiles, PackageManager } from "@vscode/vsce";
import { checkout, TestMachine, writeFiles } from "../support/machine";

/** The optimiser takes most of the time that SQLite needs to compile, and the demo gains nothing from it. */
const UNOPTIMISED = { CFLAGS: "-O0", CXXFLAGS: "-O0" };

describe("Millwright installed outside its checkout", function () {
  // On Node 20, each install compiles SQLite.
  this.timeout(20 * 60_000);
  let machine: TestMachine;
  beforeEach(() => (machine = new TestMachine()));
  afterEach(() => machine.remove());

  /** npm keeps the machine's own settings, since it needs the registry. */
  const env = { ...process.env, ...UNOPTIMISED };
  const npm = (cwd: string, ...args: string[]) =>
    execFileSync("npm", args, { cwd, env, encoding: "utf8", stdio: "pipe" });

  function assertDemoLands(source: string) {
    writeFiles(machine.root, { "app/package.json": "{}" });
    npm(join(machine.root, "app"), "install", source);
    const program = join(machine.root, "app", "node_modules", ".bin", "millwright");
    const printed = execFileSync(program, ["demo"], {
      cwd: machine.root,
      env: machine.env,
      encoding: "utf8",
    });
    assert.equal(printed.match(/Landed on main/g).length, 6);
  }

  it("carries the licence notices, in the VSIX and in the tarball", async () => {
    const notices = "dist/THIRD-PARTY-NOTICES.txt";
    const inVsix = await listFiles({ cwd: checkout, packageManager: PackageManager.None });
    assert.ok(inVsix.includes(notices));
    const [{ files }] = JSON.parse(npm(checkout, "pack", "--dry-run", "--json"));
    assert.ok(files.some(({ path }) => path === notices));
  });

  it("lands the demo's tasks, from npm pack", () => {
    const tarball = npm(checkout, "pack", "--silent", "--pack-destination", machine.root).trim();
    assertDemoLands(join(machine.root, tarball));
  });

  it("lands the demo's tasks, from a git URL", () => {
    assertDemoLands(`git+${pathToFileURL(checkout).href}`);
  });
});
