// What stays on the engine's machine although there are workers.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { executorFor } from "../../src/engine/runs/executors";
import { lease, worktreePath } from "../../src/engine/worktrees/pool";
import { openProject } from "../../src/engine/state/project-context";
import { SHOP, shopPage } from "../../src/gates/drills/browser-sample";
import { needs } from "../support/needs";
import { Phone } from "../support/phone";
import { approve, held, inTurn, type Script, writes } from "../support/scripted-agents";
import { frontPage, ONE_LOOK, TEA_BROWSER } from "../support/tea-shop";
import { clusters } from "./cluster";

const LENSES = ["visual-lens", "animation-lens", "craft-lens"];

describe("an engine with workers", function () {
  this.timeout(300_000);
  const open = clusters();

  it("drives the browser and runs the lenses itself", async function () {
    const cluster = await open({
      files: SHOP,
      config: { browser: { ...TEA_BROWSER, ...ONE_LOOK, lenses: true, qa: false } },
      settings: { browserPath: needs(this, "chromium") },
    });
    const { shop } = cluster;
    const worker = await cluster.worker("north").start();
    const lens: Script = ({ env }) => {
      assert.notDeepEqual(readdirSync(env.MILLWRIGHT_IMAGES), []);
      return approve();
    };
    const roles = Object.fromEntries(LENSES.map((name) => [name, lens]));
    const id = shop.add("Mention postage", frontPage(shopPage("<p>Free postage.</p>")), { roles });
    await shop.settle();

    assert.equal(shop.task(id).state, "done", shop.task(id).reason);
    assert.deepEqual(
      shop.agents.turns.map(({ role, cwd }) => [role, worker.holds(cwd)]),
      [["builder", true], ...LENSES.map((role) => [role, false]), ["reviewer", true]],
    );
  });

  it("keeps a file from the phone for a round that can read it", async () => {
    const phone = new Phone();
    const cluster = await open({ phone });
    const { shop } = cluster;
    const worker = await cluster.worker("north").start();
    const first = held(writes({ "door.txt": "plain\n" }));
    const paint: Script = (turn) => {
      const [, path] = /which you can read: (.*)/.exec(turn.prompt);
      return writes({ "door.txt": readFileSync(path) })(turn);
    };
    const id = shop.add("Paint the door", inTurn(first, paint));
    await shop.start();
    await first.reached;

    const document = phone.upload("colour.txt", "teal\n");
    const receipt = await phone.send({ document, caption: "#1 Use this colour" });
    assert.match(receipt.text, /Kept for the next round of #1, since its worker cannot read/);
    first.release();
    await phone.sees(/Delivered\. A new round began/);
    await shop.settle();
    assert.equal(shop.repo.git("show", "main:door.txt"), "teal");
    assert.deepEqual(
      shop.turns(id).map(({ cwd }) => worker.holds(cwd)),
      [true, false],
    );

    // Words alone travel, though the project has an inbox.
    shop.do("pause");
    const other = shop.add("Oil the hinges");
    const words = await phone.send("#2 Go easy");
    shop.do("resume");
    await phone.until(() => /Delivered\. A new round began/.test(words.text));
    assert.ok(worker.holds(shop.turns(other)[0].cwd));
  });

  it("runs every session of a shallow clone, whose history git will not push", async () => {
    const cluster = await open();
    const { shop } = cluster;
    const worker = await cluster.worker("north").start();
    const tip = shop.repo.commit("Second", { "a.txt": "two\n" });
    shop.repo.write({ ".git/shallow": `${tip}\n` });
    const id = shop.add("Add b");
    await shop.settle();
    assert.equal(shop.task(id).state, "done", shop.task(id).reason);
    assert.doesNotMatch(worker.program.output, /began/);
    assert.match((await shop.cli("doctor")).stdout, /run here, since it has a shallow history/);
  });

  it("stops only the task whose agent cannot run here, and not the workers' channel", async () => {
    const channels = { puppet: { runner: "command", command: ["no-such-agent"] } };
    const cluster = await open({ settings: { channels } });
    const { shop } = cluster;
    await cluster.worker("north").start();
    const tip = shop.repo.commit("Second", { "a.txt": "two\n" });
    shop.repo.write({ ".git/shallow": `${tip}\n` });
    const stuck = shop.add("Add b");
    await shop.settle();
    assert.match(shop.task(stuck).reason, /cannot run on the engine's machine.*no-such-agent/);

    shop.repo.write({ ".git/shallow": null });
    const other = shop.add("Add c");
    await shop.settle();
    assert.equal(shop.task(other).state, "done", shop.task(other).reason);
  });

  it("has the doctor examine its own channels only if some agent runs here", async () => {
    const channels = { puppet: { runner: "command", command: ["true"], keyEnv: "MODEL_KEY" } };
    const cluster = await open({ settings: { channels } });
    const { shop } = cluster;
    await cluster.worker("north").start();
    assert.equal((await shop.cli("doctor")).code, 0);
    shop.configure({ browser: TEA_BROWSER });
    assert.match(
      (await shop.cli("doctor")).stdout,
      /does not have the key in MODEL_KEY\. This machine runs the browser gate's lenses/,
    );
  });

  it("runs a session whose prompt is too large for Temporal, and a generator whose diff is read", async () => {
    const cluster = await open();
    const { shop } = cluster;
    const worker = await cluster.worker("north").start();
    const context = openProject(shop.context, shop.projectId);
    const commit = shop.repo.git("rev-parse", "main");
    const step = async () => {
      const worktree = lease(context, null, "agents", "a long read");
      const contents = { commit, trunk: commit, head: commit, needsSetup: false };
      const job = { context, task: null, worktree, contents };
      const { value: executor } = await executorFor(job);
      assert.equal((await executor.prepare(job)).kind, "ready");
      const cwd = worktreePath(context, context.project, worktree);
      const work = {
        runner: "command" as const,
        command: ["cp", "a.txt", "seen.txt"],
        instructions: "",
        prompt: "x".repeat(2 ** 21),
        access: "edit" as const,
        model: "m",
        outputSchema: {},
        allowance: { usd: null, price: null, stopAtUse: null, overage: false },
      };
      const limits = { timeMs: 60_000, silenceMs: null };
      await executor.startAgent(job, {
        record: {
          key: "k",
          worktreeId: worktree.id,
          activity: "",
          channel: "puppet",
          edits: false,
        },
        round: 0,
        secrets: {},
        spec: { cwd, env: { PATH: "/usr/bin:/bin" }, work, limits, sandbox: null },
      });
      return cwd;
    };
    await step();
    const folder = await step();
    await shop.settle();
    assert.ok(existsSync(join(folder, "seen.txt")));
    assert.doesNotMatch(worker.program.output, /began/);

    const log = join(shop.machine.root, "generator.log");
    shop.configure({ generators: { docs: `pwd > '${log}'` } });
    const id = shop.add("Add b");
    await shop.settle();
    assert.equal(shop.task(id).state, "done");
    assert.ok(shop.repo.read("../generator.log").startsWith(shop.machine.homeRoot));
    assert.ok(worker.holds(shop.turns(id)[0].cwd));
  });
});
