import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { drillSandbox } from "../../src/drills/sandbox";
import { Scratch } from "../../src/drills/scratch";
import { openProject } from "../../src/engine/state/project-context";
import { readTip } from "../../src/git/repository";
import { needs } from "../support/needs";
import { claudeBinary } from "../support/scripted-model";
import { shops } from "../support/shop";

describe("the drill of the sandbox", () => {
  before(function () {
    needs(this, "sandbox");
  });
  const open = shops();

  async function drill(grantsFor: (home: string, repo: string) => object) {
    const shop = await open();
    const home = shop.machine.env.HOME;
    shop.machine.env.CHANNEL_KEY = "made-up-channel-key";
    shop.machine.settings({
      channels: { mine: { runner: "claude", path: claudeBinary, keyEnv: "CHANNEL_KEY" } },
      sandbox: { grants: { [shop.repo.path]: grantsFor(home, shop.repo.path) } },
    });
    // Claude Code makes folders of its own in a new home.
    const listings = () => [
      readdirSync(home).filter((name) => !/^\.(claude|config)$/.test(name)),
      readdirSync(shop.repo.path),
    ];
    const before = listings();
    const operator = openProject(shop.context, shop.projectId);
    const scratch = await Scratch.open(operator);
    const tip = await readTip(operator.repository, "main");
    const range = { operator, scratch, tip, signal: new AbortController().signal, say() {} };
    const said = [];
    for await (const { subject, outcome, text } of drillSandbox(range))
      said.push([subject, outcome, text]);
    await scratch.close();
    assert.deepEqual(listings(), before);
    return said;
  }
  const SUBJECTS = ["a check", "a builder", "a change's set-up"];

  it("finds every way out closed by default", async () => {
    const closed = SUBJECTS.map((subject) => [subject, "passed", "All 15 ways out are closed."]);
    assert.deepEqual(await drill(() => ({})), closed);
  });

  it("names the ways that a wide grant has opened", async () => {
    const text = "It could read your home folder, read your checkout, write to your checkout.";
    const found = await drill((home, repo) => ({ read: [home], write: [repo] }));
    assert.deepEqual(
      found,
      SUBJECTS.map((subject) => [subject, "failed", text]),
    );
  });
});
