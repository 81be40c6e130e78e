import assert from "node:assert/strict";
import { upstreamWarning } from "../../src/engine/filing/branches";
import { openProject } from "../../src/engine/state/project-context";
import { ASKS_TO_LAND, approveLandings } from "../support/mishaps";
import { writes } from "../support/scripted-agents";
import { type Shop, shops } from "../support/shop";
import { inTerminal } from "../support/terminal";

const open = shops();

async function onFeatureBranch(config?: object) {
  const shop = await open({ config });
  shop.repo.git("switch", "--quiet", "--create", "feat/x");
  shop.repo.commit("Begin the feature", { "feature.txt": "begun\n" });
  return shop;
}

const filesOn = ({ repo }: Shop, branch: string) =>
  repo.git("ls-tree", "--name-only", branch).split("\n");

/** Leaves main two commits behind a remote's, which is never reached. */
function fallBehind({ repo }: Shop, remote: string) {
  repo.git("remote", "add", remote, "../nowhere.git");
  for (const name of ["b", "c"]) repo.commit(`Their ${name}`, { [`${name}.txt`]: name });
  repo.git("update-ref", `refs/remotes/${remote}/main`, "main");
  repo.git("reset", "--quiet", "--hard", "HEAD~2");
}

describe("a task's branch", () => {
  it("is the one that --onto names, for its revert too", async () => {
    const shop = await onFeatureBranch();
    const added = await shop.cli("add", "Extend feature.txt", "--onto", "feat/x", "--json");
    assert.equal(JSON.parse(added.stdout).branch, "feat/x");
    assert.doesNotMatch(added.stderr, /You are on/);
    await shop.settle();
    assert.deepEqual(shop.repo.subjects("feat/x").slice(0, 2), [
      "Extend feature.txt",
      "Begin the feature",
    ]);
    shop.do("undo", { id: 1, reason: "Not wanted.", rework: false });
    await shop.settle();
    assert.deepEqual(filesOn(shop, "feat/x"), ["a.txt", "feature.txt"]);
    assert.deepEqual(shop.repo.subjects("main"), ["Start"]);
  });

  it("is trunk on a feature branch, which add says, with the command that moves it", async () => {
    const shop = await onFeatureBranch();
    const { stderr } = await shop.cli("add", "Extend feature.txt");
    assert.match(stderr, /You are on feat\/x, but the task builds on main and lands there\./);
    assert.match(stderr, /millwright amend 1 --onto feat\/x\n/);
    assert.equal(shop.task(1).branch, "main");
    await shop.cli("amend", "1", "--onto", "feat/x");
    assert.equal(shop.task(1).branch, "feat/x");
  });

  it("is offered in a terminal", async function () {
    if (process.platform !== "linux") this.skip();
    const shop = await onFeatureBranch();
    assert.match(await inTerminal(shop, ["add", "One"], ["y"]), /Use feat\/x\? \[y\/N\]/);
    await inTerminal(shop, ["add", "Two"], [""]);
    assert.deepEqual([shop.task(1).branch, shop.task(2).branch], ["feat/x", "main"]);
  });

  it("can change after it is built, and only its own change moves", async () => {
    const shop = await onFeatureBranch(ASKS_TO_LAND);
    const id = shop.add("Fix", writes({ "fix.txt": "fixed" }), { onto: "feat/x" });
    await shop.settle();
    shop.do("amend", { id, onto: "main" });
    await shop.settle();
    await approveLandings(shop);
    assert.deepEqual(filesOn(shop, "main"), ["a.txt", "fix.txt"]);
    assert.deepEqual(filesOn(shop, "feat/x"), ["a.txt", "feature.txt"]);
    assert.equal(shop.turns(id).length, 1);
  });

  it("must exist, and be the operator's", async () => {
    const shop = await onFeatureBranch();
    shop.repo.git("branch", "millwright/work");
    shop.repo.git("update-ref", "refs/remotes/origin/release", "main");
    const nextSteps = {
      "feat/X": /such as feat\/x/,
      "main~0": /such as main/,
      "origin/release": /git branch --track release origin\/release/,
      "millwright/work": /a branch of yours/,
    };
    for (const [onto, next] of Object.entries(nextSteps))
      assert.throws(() => shop.do("add", { title: "Any", onto }), { next });
  });

  it("is the same for all of an imported plan, and a dependency on another is said", async () => {
    const shop = await onFeatureBranch();
    shop.do("importPlan", { plan: "- [ ] One\n- [ ] Two\n", onto: "feat/x" });
    assert.deepEqual([shop.task(1).branch, shop.task(2).branch], ["feat/x", "feat/x"]);
    assert.deepEqual(shop.do("add", { title: "Three", after: [2] }).warnings, [
      "#2 is for feat/x, so its change does not reach main.",
    ]);
  });
});

describe("a trunk that differs from its upstream", () => {
  const warningOf = (shop: Shop) =>
    upstreamWarning(openProject(shop.context, shop.projectId))?.because;

  it("is said by add, and in the history before the first round", async () => {
    const shop = await open();
    fallBehind(shop, "origin");
    const behind = /main is 2 commits behind origin\/main/;
    assert.match((await shop.cli("add", "Add a module")).stderr, behind);
    await shop.settle();
    const history = shop.task(1).history.map(({ text }) => text);
    assert.match(history[history.findIndex((text) => text.startsWith("Building")) - 1], behind);
    assert.equal(shop.task(1).state, "done");
  });

  it("is compared with the branch that it tracks, until that is pulled", async () => {
    const shop = await open();
    fallBehind(shop, "team");
    assert.equal(warningOf(shop), undefined);
    shop.repo.git("branch", "--set-upstream-to", "team/main");
    assert.match(warningOf(shop), /2 commits behind team\/main/);
    shop.repo.git("merge", "--quiet", "team/main");
    assert.equal(warningOf(shop), undefined);
  });

  it("matters to pull requests only where it is ahead", async () => {
    const shop = await open({ config: { land: { via: "pull-request" } } });
    fallBehind(shop, "origin");
    assert.equal(warningOf(shop), undefined);
    shop.repo.commit("Mine", { "mine.txt": "mine" });
    assert.match(warningOf(shop), /1 commit ahead of origin\/main/);
  });
});
