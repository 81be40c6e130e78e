import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { build } from "esbuild";
import { mendSimpleGit } from "../../scripts/build/simple-git.mjs";
import { checkout } from "../support/machine";
import { scratchFolders } from "../support/scratch";

const COMMANDS = 40;

const PROGRAM = `
  import { queryObjects } from "node:v8";
  import { Git } from "./src/git/git";

  async function promisesAfter(commands) {
    const git = new Git(process.cwd(), process.env);
    for (let done = 0; done < commands; done++) await git.run(["version"]);
    return queryObjects(Promise, { format: "count" });
  }

  promisesAfter(1).then(async (before) => console.log((await promisesAfter(${COMMANDS})) - before));
`;

describe("git, as it is bundled", () => {
  const folderOf = scratchFolders();

  it("keeps nothing of a command that has ended", async () => {
    const cwd = folderOf({});
    const outfile = join(cwd, "program.js");
    const stdin = { contents: PROGRAM, resolveDir: checkout };
    await build({ stdin, outfile, bundle: true, platform: "node", plugins: [mendSimpleGit] });
    const kept = execFileSync(process.execPath, ["--no-warnings", outfile], { cwd });
    assert.ok(Number.parseInt(String(kept), 10) < COMMANDS / 2, `Promises kept: ${String(kept)}`);
  });
});
