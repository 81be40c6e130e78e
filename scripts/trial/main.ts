// Tries Millwright on a folder of real clones, and prints a table. See docs/contributing/trials.md.
import { existsSync, mkdtempSync, readdirSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Command } from "commander";
import { oneLine } from "../../src/core/text";
import { remove } from "../../src/system/remove";
import { tryRepository } from "./trial";

const COMMITS = 5;

async function tryAll(clones: string, only: string[]): Promise<void> {
  const isClone = (name: string): boolean => existsSync(join(clones, name, ".git"));
  const names = only.length > 0 ? only : readdirSync(clones).filter(isClone).toSorted();
  console.log("| Repository | Up to | Checks | Landed | Ballots | Seconds |");
  console.log("| --- | --- | --- | --- | --- | --- |");
  let whole = 0;
  for (const name of names) {
    const folder = realpathSync(mkdtempSync(join(tmpdir(), "trial-")));
    const trial = tryRepository(resolve(clones, name), folder, COMMITS);
    const { commit, checks, landed, ballots, seconds, because } = trial;
    const cells = [name, commit.slice(0, 8), checks.join(", "), landed, ballots, seconds];
    console.log(`| ${cells.join(" | ")} |`);
    if (because !== null)
      console.error(`${name}: ${oneLine(because)}\nIts files are in ${folder}.`);
    else {
      whole += 1;
      await remove(folder);
    }
  }
  console.log(`\nAll ${COMMITS} commits landed in ${whole} of ${names.length} repositories.`);
}

void new Command("npm run trial --")
  .argument("<clones>", "a folder of clones, which are only read")
  .argument("[names...]", "try only these")
  .action(tryAll)
  .parseAsync();
