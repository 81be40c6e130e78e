// Sessions and checks on real workers, through a real Temporal server.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { needs } from "../support/needs";
import { isAlive } from "../support/processes";
import { done, held, inTurn, writes } from "../support/scripted-agents";
import { Repo, writeFiles } from "../support/machine";
import { CONFIG, replays, SHIPPING, START } from "../support/past-commits";
import { claudeBinary, startScriptedModel } from "../support/scripted-model";
import { bash, isBuilder, work } from "../support/scripted-work";
import { BROKEN } from "../support/shop";
import { clusters } from "./cluster";

describe("workers", function () {
  this.timeout(180_000);
  const open = clusters();

  it("sets up, builds, checks and reviews on a worker, whose red check goes back to the builder", async () => {
    const cluster = await open({
      files: { "a.txt": "one\n", ".gitignore": "installed\n.env\n" },
      config: { setup: "echo yes > installed", copy: [".env"] },
    });
    const { shop } = cluster;
    const worker = await cluster.worker("north").start();
    writeFiles(worker.machine.homeRoot, { "projects/shop-1/.env": "the worker's own\n" });
    // Larger than any payload, even when packed.
    const picture = randomBytes(3 * 2 ** 20);
    const id = shop.add(
      "Add b",
      inTurn(writes({ "b.txt": BROKEN, "picture.bin": picture }), (turn) => {
        for (const file of ["installed", ".env", "picture.bin"])
          assert.ok(existsSync(join(turn.cwd, file)), file);
        return writes({ "b.txt": "two\n" })(turn);
      }),
    );
    await shop.settle();

    assert.equal(shop.task(id).state, "done", shop.task(id).reason);
    assert.match(shop.turns(id)[1].prompt, /b\.txt:BROKEN/);
    assert.match(shop.turns(id)[1].prompt, /exited with code 1\. It ran on the worker north\./);
    assert.equal(shop.task(id).costUsd, 0.55);
    assert.equal(shop.repo.git("show", "main:b.txt"), "two");
    assert.equal(shop.repo.git("cat-file", "-s", "main:picture.bin"), String(picture.length));
    assert.doesNotMatch(shop.repo.git("ls-tree", "main"), /installed|\.env/);

    const checks = shop.checkRuns();
    const agentFolders = shop.agents.turns.map(({ cwd }) => cwd);
    assert.equal(checks.at(-1).tree, shop.repo.git("rev-parse", "main^{tree}"));
    assert.ok(checks.every(({ folder }) => worker.holds(folder) && !agentFolders.includes(folder)));
    assert.ok(agentFolders.every((folder) => worker.holds(folder)));
    assert.doesNotMatch(shop.repo.git("worktree", "list"), /agents-|checks-/);

    await shop.until(() => cluster.runRefs() === "");
    assert.equal(cluster.exchange.git("branch", "--list"), "");
  });

  it("proves and evaluates on a worker, which shows the builder nothing that it has had for other tasks", async () => {
    const cluster = await open({ files: START, config: { ...CONFIG, copy: [".env"] } });
    const { shop } = cluster;
    const worker = await cluster.worker("north").start();
    writeFiles(worker.machine.homeRoot, { "projects/shop-1/.env": "the worker's own\n" });
    const id = shop.add(SHIPPING, replays);
    await shop.settle();
    assert.equal(shop.task(id).proof.verdict, "proven");

    shop.agents.scripts.set(SHIPPING, {
      build(turn) {
        const objects = new Repo(turn.cwd, shop.machine.env).git(
          "cat-file",
          "--batch-all-objects",
          "--batch",
        );
        assert.doesNotMatch(objects, /cents >= 5000/);
        assert.ok(worker.holds(turn.cwd) && existsSync(join(turn.cwd, ".env")));
        return replays(turn);
      },
    });
    const { stdout, stderr } = await shop.cli("evaluate", "--yes", "--json");
    assert.deepEqual(shop.agents.faults, []);
    const { builders, reviewers } = JSON.parse(stdout || assert.fail(stderr));
    assert.deepEqual([builders[0].solved, reviewers[0].faulty], [1, 1]);
    await shop.until(() => cluster.runRefs() === "");
  });

  it("sends back what a builder on a worker did that would not land", async () => {
    const cluster = await open({
      files: { ".gitignore": "lib/\n.env\n" },
      config: { copy: [".env"] },
    });
    const { shop } = cluster;
    const worker = await cluster.worker("north").start();
    writeFiles(worker.machine.homeRoot, { "projects/shop-1/.env": "MODE=a\n" });
    const first = writes({ "lib/sum.sh": "sum\n", ".env": "MODE=b\n" });
    const id = shop.add("Add", inTurn(first, writes({ ".gitignore": ".env\n" })));
    await shop.settle();

    assert.match(shop.turns(id)[1].prompt, /hides lib\/sum\.sh/);
    assert.match(shop.task(id).reason, /rounds\. The edit to \.env cannot land/);
    assert.equal(shop.repo.git("show", `refs/millwright/tasks/${id}:lib/sum.sh`), "sum");
  });

  it("promise 8: waits with the reason while no worker polls, and goes on when one does", async () => {
    const cluster = await open();
    const { shop } = cluster;
    const build = held(writes({ "b.txt": "two\n" }));
    const id = shop.add("Add b", build);
    await shop.settle();
    assert.equal(shop.task(id).state, "waiting");
    assert.match(shop.task(id).reason, /^No worker is polling the task queue "test-/);
    assert.match(shop.task(id).next, /millwright worker/);
    assert.match((await shop.cli("doctor")).stdout, /No worker is polling/);

    const first = await cluster.worker("north").start(2);
    await build.reached;
    await shop.until(() => shop.task(id).activity === "Building on north");
    const { workers, stopped } = JSON.parse((await shop.cli("workers", "--json")).stdout);
    assert.deepEqual(workers, [{ name: "north", host: workers[0].host, slots: 2, running: 1 }]);
    assert.equal(stopped, null);

    // Told to stop, a worker finishes what it has and takes no more.
    first.program.signal("SIGTERM");
    await first.program.prints(/Taking no more work/);
    build.release();
    assert.equal(await first.program.ended, 0);
    await shop.until(() => shop.task(id).state === "waiting");
    assert.match(shop.task(id).reason, /^No worker is polling/);

    await cluster.worker("south").start();
    await shop.until(() => shop.task(id).state === "done");
    assert.equal(shop.turns(id).length, 1);
    assert.equal(cluster.workerOf(shop.turns(id, "reviewer")[0]).name, "south");
  });

  it("stops a cancelled task's agent on its worker, and keeps the edits for a retry", async () => {
    const cluster = await open();
    const { shop } = cluster;
    await cluster.worker("north").start();
    const first = held(() => done(), writes({ "half.txt": "begun\n" }));
    const id = shop.add("Add b", inTurn(first, writes({ "b.txt": "two\n" })));
    await shop.start();
    const { pid } = await first.reached;

    assert.equal((await shop.cli("cancel", String(id))).code, 0);
    await shop.settle();
    assert.equal(isAlive(pid), false);
    assert.equal(shop.repo.git("show", `${shop.task(id).ref}:half.txt`), "begun");

    shop.do("retry", { id });
    await shop.settle();
    assert.equal(shop.repo.git("show", "main:half.txt", "main:b.txt"), "begun\ntwo");
  });

  it("runs Claude Code in a worker's sandbox with the worker's key, shown live and told a message", async function () {
    needs(this, "sandbox");
    let hear = () => {};
    const told = new Promise<void>((resolve) => (hear = resolve));
    let secrets: string[];
    const model = await startScriptedModel(async (request) => {
      if (!isBuilder(request)) return work(request);
      if (request.turn === 0) {
        const command = `echo two > b.txt; cat ${secrets.join(" ")}; echo "key=$ANTHROPIC_API_KEY"`;
        return { ...bash(command), text: "Looking at the lighthouse." };
      }
      await told;
      return request.raw.includes("Use teal.") ? work(request) : bash("true");
    });
    try {
      const claude = { runner: "claude", keyEnv: "MODEL_KEY" };
      const models = { sonnet: { channel: "claude", id: "sonnet" } };
      const sandbox = { mode: "required" };
      const cluster = await open({
        config: { checks: { test: "test -f a.txt && ! touch ~/../outside" } },
        settings: { sandbox, models, channels: { claude: { ...claude, path: "/nowhere" } } },
      });
      const { shop } = cluster;
      const channels = { claude: { ...claude, path: claudeBinary, baseUrl: model.url } };
      const worker = cluster.worker("north", { sandbox, models, channels });
      worker.machine.env.MODEL_KEY = "made-up-worker-key";
      writeFiles(worker.machine.root, { "user/.git-credentials": "made-up-git-token\n" });
      secrets = [join(worker.machine.root, "user", ".git-credentials")];
      await worker.start();

      const id = shop.add("Add b");
      await shop.start();
      const terminal = cluster.cli("attach", String(id));
      await terminal.prints(/Running on the worker north\.\s+[^]*Looking at the lighthouse/);
      assert.equal((await shop.cli("say", String(id), "Use teal.")).code, 0);
      await terminal.prints(/You: Use teal\./);
      hear();
      await shop.settle();

      const task = shop.task(id);
      assert.equal(task.state, "done", task.reason);
      assert.equal(task.rounds, 1);
      assert.ok(task.costUsd > 0);
      // The phone's "Delivered" goes by these.
      const { store, executor } = shop.context;
      const { heard, tokens } = executor.meter(store.sessions.ofTask(id).find((s) => s.edits).id);
      assert.deepEqual(heard, [store.messages.ofTask(id)[0].id]);
      assert.ok(tokens.output > 0);
      assert.equal(shop.repo.git("show", "main:b.txt"), "two");
      assert.ok(model.requests.some(({ raw }) => raw.includes("Use teal.")));
      for (const { headers, raw } of model.requests) {
        assert.equal(headers["x-api-key"], "made-up-worker-key");
        assert.doesNotMatch(raw, /made-up-(git-token|worker-key)/);
      }
    } finally {
      await model.close();
    }
  });
});
