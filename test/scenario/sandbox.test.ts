import assert from "node:assert/strict";
import {
  appendFileSync,
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { readSettings } from "../../src/config/settings";
import { storeFile } from "../../src/engine/state/context";
import { needs } from "../support/needs";
import { writes } from "../support/scripted-agents";
import { writeFiles } from "../support/machine";
import { claudeBinary, startScriptedModel } from "../support/scripted-model";
import { shops } from "../support/shop";

describe("the engine with the sandbox on", () => {
  before(function () {
    needs(this, "sandbox");
  });
  const open = shops();

  it("lands a task that the real Claude Code builds, after one REVISE, with every denial explained", async () => {
    const shop = await open({
      folder: "my café",
      config: { checks: { test: "! grep -r BROKEN --include='*.txt' ." } },
    });
    const bash = (command) => ({ tool: "Bash", input: { command } });
    const report = (input) => ({ tool: "StructuredOutput", input });
    const model = await startScriptedModel([
      bash(
        `echo draft > b.txt; cat '${storeFile(shop.context.home)}' > stolen; test -s stolen || rm stolen`,
      ),
      bash(`git -C . update-ref refs/heads/stray HEAD`),
      report({ status: "done", summary: "Adds b." }),
      { tool: "Write", input: { file_path: "b.txt", content: "reviewed" } },
      report({
        verdict: "REVISE",
        findings: [{ path: "b.txt", line: 1, problem: "Still a draft." }],
      }),
      bash("echo final > b.txt"),
      report({
        status: "done",
        summary: "Adds b, finished.",
        answers: [{ finding: 1, answer: "It is final." }],
      }),
      report({ verdict: "APPROVED", findings: [] }),
    ]);
    try {
      Object.assign(shop.machine.env, {
        CHANNEL_KEY: "made-up-channel-key",
        ANTHROPIC_API_KEY: "made-up-host-key",
      });
      shop.machine.settings({
        channels: {
          mine: { runner: "claude", path: claudeBinary, baseUrl: model.url, keyEnv: "CHANNEL_KEY" },
        },
      });
      const id = shop.add("Add b");
      await shop.settle();

      const task = shop.task(id);
      assert.deepEqual([task.state, task.rounds], ["done", 2], task.reason);
      assert.equal(shop.repo.git("show", "--format=", "--name-only", "main"), "b.txt");
      assert.equal(shop.repo.read("b.txt"), "final\n");
      assert.equal(
        shop.repo.git("branch", "--format=%(refname)"),
        "refs/heads/main\nrefs/heads/millwright/work",
      );
      assert.match(shop.repo.git("log", "-1", "--format=%B"), /Millwright-Model: claude-sonnet-\d/);
      assert.deepEqual(
        [...new Set(model.requests.map(({ headers }) => headers["x-api-key"]))],
        ["made-up-channel-key"],
      );
      assert.match(model.requests[2].raw, /Read-only file system[^]*Millwright/);
      assert.match(model.requests[5].raw, /Still a draft/);
      assert.ok(task.costUsd > 0);
    } finally {
      await model.close();
    }
  });

  async function openConfined(options) {
    const shop = await open(options);
    const grant = (grants = {}) =>
      shop.settings({
        sandbox: { grants: { [shop.repo.path]: { ports: [shop.agents.port], ...grants } } },
      });
    grant();
    return { shop, grant };
  }

  it("keeps checks from the store and the settings, however wide the grant", async () => {
    const { shop, grant } = await openConfined({});
    const [store, settings] = [storeFile(shop.context.home), shop.context.home.settingsFile];
    grant({ write: [shop.machine.root] });
    const attempts = `cat '${store}' > '${shop.machine.root}/stolen'; echo x > '${store}'; echo '#' >> '${settings}'; touch '${shop.repo.path}/.git/x'`;
    shop.configure({ checks: { test: `${attempts}; true` } });
    const before = readFileSync(settings, "utf8");
    const id = shop.add("B");
    await shop.settle();

    assert.equal(shop.task(id).state, "done");
    assert.deepEqual(
      [readFileSync(join(shop.machine.root, "stolen"), "utf8"), readFileSync(settings, "utf8")],
      ["", before],
    );
    assert.equal(existsSync(join(shop.repo.path, ".git/x")), false);
  });

  const asked = (shop) =>
    shop.ballots().map(({ colour, question, options, tasks }) => {
      const labels = options.map(({ id, label }) => `${id} ${label}`);
      return [colour, question, labels, tasks.map(({ id }) => id)];
    });
  const ALLOW_OR_REFUSE = ["approve Allow", "reject Refuse"];

  it("asks once for all tasks about what a check lacks, and Allow costs no round", async () => {
    const { shop } = await openConfined({});
    const cache = join(shop.machine.root, "cache");
    writeFiles(cache, { keep: "" });
    shop.configure({ checks: { test: `test ! -e wants || echo > '${cache}/entry'` } });
    const ids = ["A", "B"].map((name) => shop.add(name, writes({ wants: "", [name]: "" })));
    await shop.settle();
    const question = `The check "test" wants to write to ${cache}. Allow it for this project?`;
    assert.deepEqual(asked(shop), [["red", question, ALLOW_OR_REFUSE, ids]]);
    assert.equal(
      shop.ballots()[0].options.find(({ isRecommended }) => isRecommended).label,
      "Refuse",
    );

    shop.do("vote", { ballot: shop.ballots()[0].id, option: "approve" });
    await shop.settle();
    assert.deepEqual(
      ids.map((id) => [shop.task(id).state, shop.turns(id).length]),
      [
        ["done", 1],
        ["done", 1],
      ],
    );
    assert.equal(readFileSync(join(cache, "entry"), "utf8"), "\n");
  });

  it("does not ask again after Refuse, until the task that it has stopped is retried", async () => {
    const { shop } = await openConfined({});
    const prices = join(shop.machine.env.HOME, "prices.csv");
    writeFiles("/", { [prices]: "1" });
    shop.configure({ setup: `cat '${prices}'`, checks: { test: "true" } });
    const id = shop.add("B");
    await shop.settle();
    const question = `Set-up wants to read ${prices}. Allow it for this project?`;
    assert.deepEqual(asked(shop), [["red", question, ALLOW_OR_REFUSE, [id]]]);

    shop.do("vote", { ballot: shop.ballots()[0].id, option: "reject" });
    await shop.settle();
    assert.deepEqual([asked(shop), shop.turns(id)], [[], []]);
    assert.match(shop.task(id).reason, /cannot run here.*You have refused to let it read/);

    shop.do("retry", { id });
    await shop.settle();
    const [again] = shop.ballots();
    assert.equal(again.options.find(({ isRecommended }) => isRecommended).label, "Allow");
    shop.do("vote", { ballot: again.id, option: "approve" });
    await shop.settle();
    assert.equal(shop.task(id).state, "done");
  });

  it("withdraws a ballot that the settings have answered", async () => {
    const shop = await open({ config: { checks: { test: "true" } }, settings: { sandbox: {} } });
    const id = shop.add("B");
    await shop.settle();
    assert.match(
      shop.task(id).reason,
      new RegExp(`^The builder wants to reach port ${shop.agents.port}`),
    );

    shop.settings({ sandbox: { grants: { [shop.repo.path]: { ports: [shop.agents.port] } } } });
    await shop.settle();
    assert.deepEqual([shop.task(id).state, shop.task(id).rounds, asked(shop)], ["done", 1, []]);
  });

  it("asks about what stopped the real Claude Code, and goes on with the same round", async () => {
    const shop = await open({ config: { checks: { test: "true" } } });
    const prices = join(shop.machine.env.HOME, "prices.csv");
    writeFiles("/", { [prices]: "tea,3" });
    const copy = { tool: "Bash", input: { command: `cp '${prices}' .` } };
    const report = (input) => ({ tool: "StructuredOutput", input });
    const model = await startScriptedModel([
      copy,
      report({ status: "escalate", summary: "The prices are out of reach." }),
      copy,
      report({ status: "done", summary: "Adds the prices." }),
      report({ verdict: "APPROVED", findings: [] }),
    ]);
    try {
      shop.machine.env.CHANNEL_KEY = "made-up-channel-key";
      const mine = {
        runner: "claude",
        path: claudeBinary,
        baseUrl: model.url,
        keyEnv: "CHANNEL_KEY",
      };
      shop.machine.settings({ channels: { mine } });
      const id = shop.add("Add the prices");
      await shop.settle();
      const question = `The builder wants to read ${prices}. Allow it for this project?`;
      assert.deepEqual(asked(shop), [["red", question, ALLOW_OR_REFUSE, [id]]]);

      shop.do("vote", { ballot: shop.ballots()[0].id, option: "approve" });
      await shop.settle();
      assert.deepEqual([shop.repo.read("prices.csv"), shop.task(id).rounds], ["tea,3", 1]);
      assert.match(model.requests[2].raw, /The operator has allowed this/);
    } finally {
      await model.close();
    }
  });

  it("withdraws the write grants on the operator's caches, and keeps the rest", async () => {
    const shop = await open({
      config: { checks: { test: "touch ~/.npm/_cacache/planted; true" } },
    });
    writeFiles(shop.machine.env.HOME, { ".npm/_cacache/own": "" });
    const file = shop.context.home.settingsFile;
    const grants = { write: ["~/.npm/_cacache", "~/data"], ports: [shop.agents.port] };
    shop.settings({ sandbox: { grants: { [shop.repo.path]: grants } } });
    appendFileSync(file, "# Mine.\n");
    const id = shop.add("B");
    await shop.settle();

    assert.equal(shop.task(id).state, "done");
    assert.deepEqual(readdirSync(join(shop.machine.env.HOME, ".npm/_cacache")), ["own"]);
    assert.deepEqual(readSettings(file).sandbox.grants[shop.repo.path].write, ["~/data"]);
    assert.match(readFileSync(file, "utf8"), /# Mine/);
  });

  it("keeps what set-up installs in the home folder for the checks, and out of the operator's", async () => {
    const setup =
      "mkdir -p ~/.nuget ~/.local/share/venvs && echo lib | tee ~/.nuget/dep ~/.local/share/venvs/dep";
    const test = "grep lib ~/.nuget/dep && grep lib ~/.local/share/venvs/dep && sdk && linked";
    const { shop } = await openConfined({ config: { setup, checks: { test } } });
    const { env, root } = shop.machine;
    writeFiles(env.HOME, {
      "sdk/VERSION": "1",
      "sdk/boot/main": "true",
      "sdk/bin/sdk": ". ~/sdk/boot/main",
      "tools/linked": "true",
      ".local/bin/keep": "",
    });
    for (const program of ["sdk/bin/sdk", "tools/linked"])
      chmodSync(join(env.HOME, program), 0o755);
    writeFiles(root, { "links/keep": "" });
    symlinkSync(join(env.HOME, "tools/linked"), join(root, "links/linked"));
    env.PATH = `${env.HOME}/sdk/bin:${env.HOME}/.local/bin:${root}/links:${env.PATH}`;
    await shop.cli("add", "B");
    await shop.settle();
    assert.equal(shop.task(1).state, "done", shop.task(1).detail);
    assert.equal(existsSync(join(env.HOME, ".nuget")), false);
  });

  it("finds the project from a worktree, though that has a git folder of its own", async () => {
    const { shop } = await openConfined({ config: { checks: { test: "true" } } });
    const id = shop.add("Add b");
    await shop.settle();
    assert.match(
      (await shop.machine.cli(shop.turns(id)[0].cwd, ["show", String(id)])).stdout,
      /Add b/,
    );
  });

  it("gives checks a cache that no builder writes to", async () => {
    const test = 'test ! -e "$XDG_CACHE_HOME/planted" && test -e "$npm_config_cache"';
    const config = { setup: 'mkdir "$npm_config_cache"', checks: { test } };
    const { shop } = await openConfined({ config });
    const id = shop.add("B", (turn) => {
      writeFiles(turn.env.XDG_CACHE_HOME, { planted: "" });
      return writes({ "b.txt": "" })(turn);
    });
    await shop.settle();
    assert.equal(shop.task(id).state, "done");
  });
});
