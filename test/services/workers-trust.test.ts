// What an engine and its workers require of each other, and of the way between them.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { startGitHub } from "../support/forges/github";
import { teams } from "../support/forges/team";
import { needs } from "../support/needs";
import { done, inTurn, writes } from "../support/scripted-agents";
import { writeFiles } from "../support/machine";
import { startGateway } from "../support/tls-gateway";
import { clusters } from "./cluster";

const API_KEY = "made-up-temporal-key";

describe("trust between an engine and its workers", function () {
  this.timeout(180_000);
  const open = clusters();
  const openTeam = teams((test) => startGitHub(needs(test, "github-openapi")));

  it("reaches Temporal over TLS with a certificate and an API key, which no session or file gets", async () => {
    const cluster = await open();
    const { shop } = cluster;
    const gateway = await startGateway(shop.machine.root, cluster.server.address, API_KEY);
    try {
      const { address, tls } = gateway;
      Object.assign(cluster.executor, { address, tls, apiKeyEnv: "TEMPORAL_KEY" });
      shop.settings({ executor: cluster.executor });
      assert.match((await shop.cli("workers")).stdout, /does not have Temporal's API key/);
      shop.machine.env.TEMPORAL_KEY = "made-up-wrong-key";
      assert.match((await shop.cli("workers")).stdout, /cannot be used: .*Wrong API key/);

      const worker = cluster.worker("north");
      worker.machine.env.TEMPORAL_KEY = shop.machine.env.TEMPORAL_KEY = API_KEY;
      await worker.start();
      const id = shop.add("Add b");
      await shop.settle();
      assert.equal(shop.task(id).state, "done", shop.task(id).reason);
      assert.doesNotMatch(JSON.stringify(shop.agents.turns), new RegExp(API_KEY));
      const homes = [shop.machine.homeRoot, worker.machine.homeRoot];
      assert.throws(() => execFileSync("grep", ["-r", API_KEY, ...homes]), { status: 1 });
    } finally {
      gateway.close();
    }
  });

  it("lands a worker's work through a pull request, and keeps the forge's token to itself", async () => {
    const [cluster, team] = [await open(), await openTeam()];
    const { shop, front } = team;
    const forge = { kind: "github", url: front.url, tokenEnv: "FORGE_TOKEN" };
    shop.settings({ executor: cluster.executor, forges: { [new URL(front.url).host]: forge } });
    const channels = { puppet: { runner: "command", command: shop.agents.command } };
    const worker = await cluster.worker("north", { channels }).start();
    const id = shop.add("Paint the lighthouse");
    await team.lands(id);
    assert.match(team.trunk()[0], /^Paint the lighthouse \(#\d+\)$/);
    assert.ok(shop.agents.turns.every(({ cwd }) => worker.holds(cwd)));

    const grep = (text: string, folder: string) => spawnSync("grep", ["-rq", text, folder]).status;
    for (const folder of [cluster.server.folder, worker.machine.homeRoot]) {
      assert.equal(grep("Paint the lighthouse", folder), 0);
      assert.equal(grep(shop.machine.env.FORGE_TOKEN, folder), 1);
    }
  });

  it("keeps a worker's secret on the worker, and sends no work that holds one of the engine's", async () => {
    const cluster = await open();
    const { shop } = cluster;
    const [ours, theirs] = ["plum-walnut-teapot", "quince-hazel-kettle"];
    shop.configure({ copy: [".env"] });
    writeFiles(shop.repo.path, { ".env": `PHRASE=${ours}\n` });
    const worker = await cluster.worker("north").start();
    writeFiles(join(worker.machine.homeRoot, "projects", "shop-1"), {
      ".env": `PHRASE=${theirs}\n`,
    });
    const rounds = inTurn(
      writes({ "b.txt": theirs, "c.txt": "kept\n" }, done(`Used ${theirs}.`)),
      writes({ "d.txt": ours }, done(`Used ${ours}.`)),
      writes({ "d.txt": "clean\n" }),
    );
    const id = shop.add("Add b", rounds);
    await shop.settle();

    const task = shop.task(id);
    assert.equal(task.state, "done", task.reason);
    assert.equal(shop.repo.git("ls-tree", "--name-only", "main"), "a.txt\nc.txt\nd.txt");
    assert.match(JSON.stringify(task), /PHRASE in \.env at b\.txt:1\. Its edits to those files/);
    assert.doesNotMatch(JSON.stringify(task), new RegExp(`${ours}|${theirs}`));
    const places = shop.turns(id).map(({ cwd }) => worker.holds(cwd));
    assert.deepEqual(places, [true, true, false]);
  });

  it("has the doctor refuse the project's own remote, however it is spelt", async () => {
    const cluster = await open();
    const { shop } = cluster;
    await cluster.worker("north").start();
    shop.repo.git("remote", "add", "origin", "https://127.0.0.1:1/Acme/Shop");
    shop.settings({
      executor: { ...cluster.executor, remote: "http://127.0.0.1:1/acme/shop.git" },
    });
    assert.match((await shop.cli("doctor")).stdout, /where a worker could move trunk/);
  });

  it("promise 1: puts a worker's edits through the gates, and takes none of its commits", async () => {
    const cluster = await open({ config: { protect: { frozen: ["a.txt"] } } });
    const { shop } = cluster;
    await cluster.worker("north").start();
    const id = shop.add(
      "Add b",
      inTurn(writes({ "a.txt": "changed\n" }), writes({ "a.txt": "one\n", "b.txt": "two\n" })),
    );
    await shop.settle();
    const failed = shop.task(id).gates.filter(({ passed }) => !passed);
    assert.deepEqual(
      failed.map(({ gate }) => gate),
      ["protected-paths"],
    );
    assert.deepEqual(shop.repo.subjects(), ["Add b", "Start"]);
    assert.equal(shop.repo.git("diff", "--name-only", "main~", "main"), "b.txt");
  });

  it("sends nothing through the project's own remote, nor to a worker whose sandbox is off", async function () {
    needs(this, "sandbox");
    const cluster = await open({ settings: { sandbox: { mode: "required" } } });
    const { shop } = cluster;
    await cluster.worker("north").start();
    shop.repo.git("remote", "add", "origin", `file://${cluster.exchange.path}`);
    const id = shop.add("Add b");
    await shop.settle();
    assert.match(shop.task(id).reason, /where a worker could move trunk/);
    assert.equal(cluster.exchange.git("for-each-ref"), "");

    shop.repo.git("remote", "remove", "origin");
    shop.do("retry", { id });
    await shop.settle();
    assert.match(shop.task(id).reason, /^On the worker north: Its sandbox is off/);
    assert.deepEqual([shop.checkRuns(), shop.agents.turns], [[], []]);
  });

  it("promise 8: a worker that cannot do the work does not start, and says what it lacks", async () => {
    const cluster = await open();
    const { root } = cluster.shop.machine;
    const keyed = { puppet: { runner: "command", command: ["true"], keyEnv: "MODEL_KEY" } };
    const cases: [object, RegExp][] = [
      [{ executor: undefined }, /name no task queue[^]*Next: Add "executor"/],
      [{ channels: keyed }, /needs the key in MODEL_KEY[^]*Next: /],
      [
        { executor: { ...cluster.executor, remote: join(root, "none") } },
        /Next: .*git init --bare/,
      ],
      [
        { executor: { ...cluster.executor, tls: true } },
        /Temporal at \S+ cannot be used[^]*Next: /,
      ],
    ];
    for (const [settings, complaint] of cases) {
      const program = cluster.worker("north", settings).launch();
      assert.notEqual(await program.ended, 0);
      assert.match(program.output, complaint);
    }
    const { code, stderr } = await cluster.shop.cli("worker");
    assert.equal(code, 1);
    assert.match(stderr, /Next: npm install --prefix \S+ --ignore-scripts @temporalio\/worker@/);
  });
});
