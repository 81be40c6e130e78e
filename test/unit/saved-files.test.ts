import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { remove } from "../../src/system/remove";
import { SavedFiles } from "../../src/system/saved-files";

describe("saved files", () => {
  let folder: string;
  let saved: SavedFiles;
  const sh = (script: string) =>
    execFileSync("sh", ["-ec", script], { cwd: join(folder, "root"), encoding: "latin1" });
  const contents = () =>
    sh("find . | sort; find . -type f -exec cksum {} + | sort; ls -ld api/deps/* | cut -c1-10");

  beforeEach(async () => {
    folder = mkdtempSync(join(tmpdir(), "saved-"));
    mkdirSync(join(folder, "root"));
    sh(`mkdir -p api/deps/lib api/deps/empty ../outside; cd api/deps
      echo one > lib/a.js; echo two > run; chmod +x run; ln -s lib/a.js link; touch -t 200001010000 run`);
    saved = new SavedFiles(join(folder, "root"), join(folder, "saved"));
    await saved.save(["api/deps"]);
  });
  afterEach(() => remove(folder));

  const mishaps = {
    "an edit that keeps the size and the time": "echo 2wo > run; touch -t 200001010000 run",
    "a replaced file": "echo new > next; mv next run",
    "a change of mode": "chmod -x run; chmod 500 lib",
    "new files": "mkdir -p .cache/x; echo x > .cache/x/y; echo x > lib/b.js; mkfifo pipe",
    "a file for a folder, and the other way": "rm -r lib run; echo x > lib; mkdir run; touch run/x",
    "a link for a folder": "rm -r lib; ln -s ../../../outside lib",
    "the loss of everything": "cd ../..; rm -r api",
  };
  for (const [name, script] of Object.entries(mishaps)) {
    it(`are put back after ${name}`, async () => {
      const before = contents();
      const { mtimeMs } = statSync(join(folder, "root/api/deps/run"));
      sh(`cd api/deps; ${script}`);
      await saved.restore({});
      assert.equal(contents(), before);
      assert.equal(statSync(join(folder, "root/api/deps/run")).mtimeMs, mtimeMs);
      assert.equal(sh("ls ../outside"), "");
    });
  }

  it("are not copied again unless they were altered", async () => {
    sh("echo new > api/deps/run");
    await saved.restore({});
    const times = () =>
      ["run", "lib/a.js"].map((name) => statSync(join(folder, "root/api/deps", name)).ctimeMs);
    const before = times();
    await remove(join(folder, "saved/files"));
    await saved.restore({});
    assert.deepEqual(times(), before);
  });

  it("leave a commit's own files alone, and write nothing through its links", async () => {
    sh(
      "cd api/deps; echo mine > run; rm -r lib; ln -s ../../../outside lib; touch empty/x empty/y",
    );
    await saved.restore({ except: ["api/deps/run", "api/deps/lib", "api/deps/empty/x"] });
    assert.equal(sh("cat api/deps/run; ls api/deps/empty"), "mine\nx\n");
    sh("rm -r api; ln -s ../outside api");
    await saved.restore({});
    assert.equal(sh("ls ../outside"), "");
  });

  it("are put back inside a folder that holds a commit's own files too", async () => {
    sh("echo own > api/package.json; echo spoilt > api/deps/run");
    await saved.restore({ except: ["api/package.json"] });
    assert.equal(sh("cat api/deps/run api/package.json"), "two\nown\n");
  });

  it("can keep what was added, and save that too", async () => {
    sh("cd api/deps; echo spoilt > run; echo fetched > lib/b.js");
    await saved.restore({ keepsNew: true });
    await saved.save(["api/deps"]);
    sh("rm -r api");
    await saved.restore({});
    assert.equal(sh("cat api/deps/run api/deps/lib/b.js"), "two\nfetched\n");
  });
});
