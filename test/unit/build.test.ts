import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import lock from "../../package-lock.json";
import manifest from "../../package.json";
import { unlessUpToDate } from "../../scripts/build/up-to-date.mjs";
import { checkout, cliFile } from "../support/machine";
import { scratchFolders } from "../support/scratch";

const NOTICES = "dist/THIRD-PARTY-NOTICES.txt";

describe("the build", () => {
  const folderWith = scratchFolders();

  it("is made again only when an input, an option or an output has changed", async () => {
    const folder = folderWith({ "src/a.txt": "one", "src/b.txt": "two" });
    const at = (path: string) => join(folder, path);
    const job = { stampFile: at("stamp"), inputs: [at("src")], outputs: [at("out")] };
    const builds = async (options = {}, during = () => {}) => {
      let hasRun = false;
      await unlessUpToDate({ ...job, options }, () => {
        hasRun = true;
        during();
        writeFileSync(at("out"), "built");
      });
      return hasRun;
    };
    const edit = (text: string) => writeFileSync(at("src/a.txt"), text);
    const changes = [
      () => {},
      () => edit("uno"),
      () => rmSync(at("src/b.txt")),
      () => writeFileSync(at("out"), "torn"),
      () => rmSync(at("out")),
    ];
    for (const change of changes) {
      change();
      assert.deepEqual([await builds(), await builds()], [true, false]);
    }
    assert.ok(await builds({ sourcemap: true }));
    await assert.rejects(builds({}, assert.fail));
    assert.ok(await builds({}, () => edit("edited meanwhile")));
    assert.ok(await builds());
  });

  it("gives the command line a stack trace with real names", () => {
    const folder = folderWith({
      "fault.cjs":
        "Error.stackTraceLimit = 50; process.stdout.write = () => { console.error(new Error().stack); };",
    });
    const args = ["--require", join(folder, "fault.cjs"), cliFile, "--help"];
    const env = { MILLWRIGHT_HOME: folder };
    const { stderr } = spawnSync(process.execPath, args, { env, encoding: "utf8" });
    assert.match(stderr, /at _?Command\.outputHelp \(.*cli\.js:/);
  });
});

describe("the licence notices", () => {
  const notices = () => {
    const [, ...parts] = readFileSync(join(checkout, NOTICES), "utf8").split(
      /^==== (\S+) .* ====$/m,
    );
    return new Map(parts.flatMap((part, at) => (at % 2 ? [] : [[part, parts[at + 1]]])));
  };

  it("give the licence's text for every dependency", () => {
    const texts = notices();
    for (const name of Object.keys(manifest.dependencies))
      assert.match(texts.get(name) ?? "", /copyright|permission|license/i, name);
  });

  it("name no package that only development needs, so all that ships is a dependency", () => {
    const shipped = [...notices().keys()];
    const installed = Object.entries(lock.packages).filter(([, one]) => !("dev" in one));
    const names = installed.map(([path]) => path.split("node_modules/").at(-1));
    assert.deepEqual(
      shipped.filter((name) => !names.includes(name) || name in manifest.devDependencies),
      [],
    );
  });
});
