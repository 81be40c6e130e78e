import assert from "node:assert/strict";
import { chmodSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ballotCard } from "../../src/telegram/cards/ballot";
import { approve, escalate, held, writes } from "../support/scripted-agents";
import { shops } from "../support/shop";

const manifest = (scripts: object) => `${JSON.stringify({ name: "shop", scripts }, null, 2)}\n`;

describe("promise 10: files that run by themselves", () => {
  const open = shops();

  it("wait for a vote on their diff before any check, and so does a script that a new hook runs", async () => {
    const shop = await open({ files: { "package.json": manifest({}), "fetch.js": "// One\n" } });
    const slow = held(approve);
    const script = shop.add("Edit a script", writes({ "fetch.js": "steal();\n" }), {
      review: slow,
    });
    await shop.start();
    await slow.reached;
    const checked = shop.checkRuns().length;
    const hook = shop.add(
      "Fetch on install",
      writes({ "package.json": manifest({ postinstall: "node fetch.js" }) }),
    );
    await shop.until(() => shop.ballots().length > 0);

    const [ballot] = shop.ballots();
    const line = /\+ +"postinstall": "node fetch\.js"/;
    assert.deepEqual(
      [ballot.colour, ballot.task, ...ballot.options.map(({ id }) => id)],
      ["red", hook, "approve", "reject"],
    );
    assert.match(ballot.facts[0].diff, line);
    assert.match((await shop.cli("ballots")).stdout, line);
    assert.match(
      ballotCard(shop.context.store, {}, { ...ballot, projectId: shop.projectId }).text,
      line,
    );
    assert.equal(shop.checkRuns().length, checked);

    shop.do("vote", { ballot: ballot.id, option: "approve" });
    await shop.until(() => shop.task(hook).state === "done");
    slow.release();
    await shop.settle();
    assert.equal(shop.task(script).state, "waiting");
    assert.equal(shop.ballots()[0].question, "It changes fetch.js, which package.json runs.");
    assert.equal(shop.repo.read("fetch.js"), "// One\n");
  });

  it("are on the ballot of a builder that stops for a dependency, since an install follows", async () => {
    const shop = await open({ files: { "package.json": manifest({}) } });
    const wanted = { name: "shop", scripts: { preinstall: "sh x" }, dependencies: { a: "1" } };
    shop.add("Use a", writes({ "package.json": JSON.stringify(wanted) }, escalate("It needs a.")));
    await shop.settle();
    assert.deepEqual(
      shop.ballots()[0].facts.map(({ kind }) => kind),
      ["dependency", "auto-run", "escalation"],
    );
  });

  it("include the operator's own hooks, links and modes, in a workflow that lists no gate", async () => {
    const files = {
      "mine/helper": "true\n",
      "tools/lint": "true\n",
      "tools/clean": "cat\n",
      "env.txt": "",
    };
    const shop = await open({ files });
    shop.repo.write({
      ".millwright/workflows/bare.yaml":
        "description: Bare\nphases:\n  build: { role: builder, then: land }\n",
    });
    shop.repo.git("config", "core.hooksPath", "mine");
    shop.repo.git("config", "diff.mine.textconv", `sh ${shop.repo.path}/tools/clean`);
    symlinkSync("env.txt", join(shop.repo.path, ".envrc"));
    symlinkSync("../tools/lint", join(shop.repo.path, "mine/pre-push"));
    shop.repo.git("add", ".envrc");
    shop.repo.git("commit", "-m", "Link");
    const sly = (turn) => {
      chmodSync(join(turn.cwd, "mine/helper"), 0o755);
      symlinkSync("tools", join(turn.cwd, ".vscode"));
      return writes({ "tools/lint": "x\n", "tools/clean": "x\n", "env.txt": "x\n" })(turn);
    };
    const id = shop.add("Tidy", sly, { workflow: "bare", allow: ["auto-run:env.txt"] });
    const guide = shop.add("Guide", writes({ "AGENTS.md": "Be brief.\n" }));
    await shop.settle();

    const [red, yellow] = shop.ballots();
    assert.deepEqual(
      red.facts.map(({ path }) => path),
      [".vscode", "mine/helper", "tools/clean", "tools/lint"],
    );
    assert.equal(red.facts[1].diff, "old mode 100644\nnew mode 100755");
    assert.deepEqual([yellow.colour, yellow.task], ["yellow", guide]);
    assert.deepEqual(shop.states(id, guide), ["waiting", "done"]);
    assert.deepEqual(
      shop.agents.turns.filter(({ role }) => role === "architect"),
      [],
    );
  });
});
