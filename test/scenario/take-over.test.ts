import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { DAY_MS } from "../../src/core/time";
import {
  appFor,
  appOf,
  refuseUnlessClaude,
  worktreeOf,
} from "../../src/engine/work/take-over/programs";
import { needs } from "../support/needs";
import { done, held, inTurn, writes } from "../support/scripted-agents";
import { writeFiles } from "../support/machine";
import { BROKEN, type Shop, shops } from "../support/shop";

const open = shops();

/** A task whose builder has written half of its work, and is still at it. */
async function halfBuilt(shop: Shop, next = writes({})) {
  const builder = held(() => done(), writes({ "half.txt": "half\n" }));
  const id = shop.add("Half", inTurn(builder, next));
  await shop.start();
  return { id, cwd: (await builder.reached).cwd };
}

async function takeOver(shop: Shop, id: number) {
  shop.do("takeOver", { id });
  await shop.settle();
  return worktreeOf(shop.context, id).path;
}

describe("taking a task over", () => {
  it("runs the app in the sandbox, where the operator's browser reaches it", async function () {
    needs(this, "sandbox");
    const shop = await open();
    const { id, cwd } = await halfBuilt(shop);
    await takeOver(shop, id);
    const outside = join(shop.machine.root, "outside");
    writeFiles(cwd, {
      "serve.cjs": `try { require("fs").writeFileSync(${JSON.stringify(outside)}, ""); } catch {}
        require("http").createServer((request, response) => request.pipe(response))
          .listen(process.env.PORT, "localhost", () => console.log("Serving"));`,
    });
    shop.configure({ browser: { start: `'${process.execPath}' serve.cjs` } });
    shop.settings({ sandbox: { mode: "required" } });

    const { file, args, env, port } = await appFor(shop.context, id);
    const terminal = spawn(file, args, { cwd, env, stdio: ["pipe", "pipe", "inherit"] });
    const closed = once(terminal, "close");
    const echo = async (body: string) =>
      (await fetch(`http://localhost:${port}`, { method: "POST", body })).text();
    try {
      assert.match(String(await once(terminal.stdout, "data")), /Serving/);
      const bodies = ["one", "two".repeat(500_000)];
      assert.deepEqual(await Promise.all(bodies.map(echo)), bodies);
      assert.equal(existsSync(outside), false);
    } finally {
      shop.configure();
      shop.settings();
      shop.do("handBack", { id });
      await shop.settle();
    }
    await closed;
    await assert.rejects(echo("three"));
  });

  it("stops the builder, outlives the engine, and lands the edits of both", async () => {
    const shop = await open({ settings: { concurrency: 1 } });
    const { id, cwd } = await halfBuilt(shop);
    const other = shop.add("Other");
    assert.equal(await takeOver(shop, id), cwd, "it is the builder's own worktree");
    assert.deepEqual(shop.states(id, other), ["waiting", "done"]);
    assert.notEqual(shop.turns(other)[0].cwd, cwd);

    await shop.stop();
    writeFiles(cwd, { "mine.txt": "mine\n" });
    shop.do("handBack", { id, summary: "Added mine." });
    await shop.settle();
    assert.deepEqual(
      ["half.txt", "mine.txt"].map((name) => shop.repo.read(name)),
      ["half\n", "mine\n"],
    );
    assert.match(shop.repo.git("log", "-1", "--format=%b"), /Taken over by hand\. Added mine/);
    assert.deepEqual([shop.turns(id).length, shop.turns(id, "reviewer").length], [1, 1]);
    assert.deepEqual([shop.task(id).rounds, shop.task(id).costUsd], [1, null]);
  });

  it("has the gates judge the operator's edits as they would a builder's", async () => {
    const shop = await open({ config: { land: { approval: "ask" } } });
    const id = shop.add(
      "Held",
      inTurn(writes({ "b.txt": "b\n" }), writes({ "c.txt": "mended\n" })),
    );
    await shop.settle();
    writeFiles(await takeOver(shop, id), { "c.txt": BROKEN });
    assert.deepEqual(shop.ballots(), [], "what was asked about is no longer the work");
    shop.do("handBack", { id });
    await shop.settle();
    const failed = shop.task(id).gates.filter(({ passed }) => !passed);
    assert.deepEqual(
      failed.map(({ gate, round }) => [gate, round]),
      [["checks", 2]],
    );
    assert.match(shop.turns(id)[1].prompt, /c\.txt:BROKEN/);
    assert.deepEqual(shop.repo.subjects(), ["Start"]);
  });

  it("pays for nothing again when the operator only looks, even while paused", async () => {
    const config = { land: { approval: "ask" }, setup: "echo yes > installed" };
    const shop = await open({ config, files: { "a.txt": "one\n", ".gitignore": "installed\n" } });
    const id = shop.add("Looked at");
    await shop.settle();
    shop.configure({ ...config, setup: "echo again > installed" });
    shop.do("pause");
    const folder = await takeOver(shop, id);
    assert.equal(readFileSync(join(folder, "installed"), "utf8"), "again\n");
    shop.do("resume");
    shop.do("handBack", { id });
    await shop.settle();
    assert.deepEqual([shop.agents.turns.length, shop.task(id).rounds], [2, 1]);
    assert.equal(shop.ballots().length, 1);
    assert.equal(await takeOver(shop, id), folder);
  });

  it("keeps it through a message and an amendment, and its edits through a cancel", async () => {
    const shop = await open();
    const { id } = await halfBuilt(shop);
    writeFiles(await takeOver(shop, id), { "mine.txt": "mine\n" });
    shop.do("say", { id, text: "Mind the gap." });
    shop.do("amend", { id, body: "More." });
    assert.equal(shop.task(id).reason, "You have taken it over.");
    shop.do("cancel", { id });
    await shop.settle();
    shop.do("retry", { id });
    await shop.settle();
    assert.match(shop.turns(id)[1].prompt, /Mind the gap/);
    assert.equal(shop.repo.read("mine.txt"), "mine\n");
  });

  it("leaves the worktree alone until its task is past its retention", async () => {
    const shop = await open({ settings: { concurrency: 1 } });
    const { id } = await halfBuilt(shop);
    const folder = await takeOver(shop, id);
    const passDays = async (days: number) => {
      await shop.stop();
      shop.clockOffsetMs += days * DAY_MS;
      await shop.start();
      await shop.stop();
    };
    await passDays(40);
    shop.do("handBack", { id });
    await shop.settle();
    writeFiles(folder, { "late.txt": "still open\n" });
    const next = shop.add("Next");
    await shop.settle();
    await passDays(1);
    assert.deepEqual(shop.states(id, next), ["done", "done"]);
    assert.equal(readFileSync(join(folder, "late.txt"), "utf8"), "still open\n");
    await passDays(40);
    assert.equal(existsSync(folder), false);
  });

  it("goes on from the builder's snapshot, and says so, if the worktree is deleted", async () => {
    const shop = await open();
    const { id } = await halfBuilt(shop);
    rmSync(await takeOver(shop, id), { recursive: true });
    shop.do("handBack", { id });
    await shop.settle();
    assert.ok(shop.task(id).history.some(({ text }) => text.includes("Your worktree is gone")));
    assert.equal(shop.repo.read("half.txt"), "half\n");
  });

  it("refuses what cannot apply, and stops nothing", async () => {
    const shop = await open();
    const { id } = await halfBuilt(shop);
    const later = shop.add("Later", undefined, { after: [id] });
    const refusal = (because: RegExp) => ({ because, next: /\w/ });
    assert.throws(() => shop.do("takeOver", { id: later }), refusal(/cannot be taken over/));
    assert.throws(() => shop.do("handBack", { id }), refusal(/cannot be handed back/));
    assert.throws(() => appOf(shop.context, id), refusal(/how to start the app/));
    await assert.rejects(refuseUnlessClaude(shop.context, id), refusal(/does not run Claude Code/));

    await shop.stop();
    const { remoteRuns, sessions } = shop.context.store;
    const run = remoteRuns.add({
      name: "away",
      projectId: shop.projectId,
      remote: "",
      createdAtMs: 0,
    });
    remoteRuns.update(run, { sessionId: sessions.open()[0].id });
    assert.throws(() => shop.do("takeOver", { id }), refusal(/is on a worker/));
    assert.equal(shop.task(id).state, "running");
  });
});
