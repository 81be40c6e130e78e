import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { gives, writes } from "../support/scripted-agents";
import { claudeBinary } from "../support/scripted-model";
import { TestMachine, writeFiles } from "../support/machine";
import { shops } from "../support/shop";

function assertRefused(result, code: number, cause: RegExp) {
  assert.equal(result.code, code, result.stderr);
  assert.match(result.stderr, cause);
  assert.match(result.stderr, /^Next: \S/m);
}

describe("millwright init", () => {
  let machine: TestMachine;
  beforeEach(() => (machine = new TestMachine()));
  afterEach(() => machine.remove());

  const manifest = JSON.stringify({ scripts: { test: "node --test", lint: "true" } });

  it("writes what it detects from any folder of the project, and never overwrites or copies .env", async () => {
    writeFiles(machine.env.HOME, { ".npmrc": "registry=https://packages.example.com/npm/\n" });
    const repo = machine.repo(
      "né w",
      {
        "package.json": manifest,
        "package-lock.json": "{}",
        ".gitignore": ".env\n",
        "src/a.js": "",
      },
      "master",
    );
    repo.write({ ".env": "TOKEN=made-up" });
    repo.git("switch", "--detach");
    writeFiles(machine.homeRoot, { "settings.yaml": "# Mine.\nconcurrency: 2\n" });
    assert.equal((await machine.cli(join(repo.path, "src"), ["init", "--yes"])).code, 0);

    assert.deepEqual(parse(repo.read(".millwright/config.yaml")), {
      trunk: "master",
      setup: "npm ci",
      checks: { lint: "npm run lint", test: "npm test" },
      land: { approval: "auto" },
    });
    const settings = readFileSync(join(machine.homeRoot, "settings.yaml"), "utf8");
    assert.match(settings, /^# Mine\.\nconcurrency: 2\n/);
    assert.deepEqual(parse(settings).sandbox.grants[repo.path], {
      hosts: ["packages.example.com"],
    });

    repo.write({ ".millwright/config.yaml": "checks: none\n" });
    assert.match((await machine.cli(repo.path, ["init"])).stdout, /Kept/);
    assert.equal(repo.read(".millwright/config.yaml"), "checks: none\n");
  });

  it("grants nothing when nobody says yes", async () => {
    const repo = machine.repo("shop", { "package.json": manifest });
    assert.match((await machine.cli(repo.path, ["init"])).stdout, /Not granted/);
    assert.equal(existsSync(join(machine.homeRoot, "settings.yaml")), false);
  });

  it("refuses a folder that is no repository, and a repository with no commits", async () => {
    mkdirSync(join(machine.root, "plain"));
    assertRefused(
      await machine.cli(join(machine.root, "plain"), ["init"]),
      1,
      /not in a git checkout/,
    );
    assertRefused(await machine.cli(machine.repo("empty").path, ["init"]), 1, /no commits/);
  });

  it("refuses tasks until the project is set up and its config names checks", async () => {
    const repo = machine.repo("shop", { "notes.txt": "" });
    assertRefused(await machine.cli(repo.path, ["add", "B"]), 2, /not set up[^]*millwright init/);
    assert.match((await machine.cli(repo.path, ["init"])).stdout, /No checks were found/);
    assertRefused(
      await machine.cli(repo.path, ["add", "B"]),
      2,
      /config\.yaml:\d+: checks: name at least one check/,
    );
  });

  it("runs the demo through a red ballot and a veto, apart from the operator's queue, and cleans up", async () => {
    const { code, stdout } = await machine.cli(machine.root, ["demo"]);
    assert.equal(code, 0, stdout);
    for (const shown of [/scripted/, /The reviewer asked for changes/, /"test" exited with code 1/])
      assert.match(stdout, shown);
    assert.match(stdout, /red: work waits[^]*millwright vote[^]*left to veto[^]*millwright veto/);
    assert.match(stdout, /done +Revert #1: Show prices[^]*done +Rework #1: Show prices/);
    assert.match(stdout, /4 changes landed \(4 proven\) and 1 was taken back; nothing needs you/);
    assert.equal(stdout.match(/Landed on main/g).length, 6);
    assert.deepEqual(
      [readdirSync(machine.homeRoot), readdirSync(join(machine.homeRoot, "demos"))],
      [["demos"], []],
    );
  }).timeout(180_000);
});

describe("the command line", () => {
  const open = shops();

  it("adds, runs, lists and shows in the JSON of the contract", async () => {
    const shop = await open();
    const flags = [
      "--workflow",
      "bugfix",
      "--allow",
      "regression-test:none",
      "--priority",
      "-2",
      "--size",
      "small",
      "--stream",
      "s",
      "--criterion",
      "exists: task-1.txt",
      "--criterion",
      "present: B in *.txt",
      "--allow",
      "dependency:zod",
    ];
    const added = await shop.machine.cli(
      shop.repo.path,
      ["add", "B", "--body-file", "-", "--json", ...flags],
      "\uFEFFOne\r\nTwo\r\n",
    );
    const { id, title, workflow, state, reason, next, rounds, commit, costUsd } = JSON.parse(
      added.stdout,
    );
    assert.deepEqual(
      [id, title, workflow, state, reason, next, rounds, commit, costUsd],
      [1, "B", "bugfix", "queued", null, null, 0, null, 0],
    );

    assert.equal((await shop.cli("run", "--until-idle")).code, 0);
    assert.match(
      shop.turns(1)[0].prompt,
      /# Task 1: B\n\nOne\nTwo\n\n## Acceptance criteria\n\n1\. exists: task-1\.txt\n2\. present: B in \*\.txt[^]*dependency:zod/,
    );
    const shown = JSON.parse((await shop.cli("show", "1", "--json")).stdout);
    const [session] = shown.sessions;
    assert.deepEqual(
      [session.role, session.model, session.channel, session.costUsd],
      ["builder", "puppet-1", "puppet", 0.25],
    );
    const named = ["changed", "conflict-markers", "criteria", "checks", "review"];
    assert.deepEqual(
      shown.gates.flatMap(({ gate, round, passed }) =>
        named.includes(gate) ? [[gate, round, passed]] : [],
      ),
      named.map((gate) => [gate, 1, true]),
    );
    assert.match((await shop.cli("list")).stdout, /^#1 +done +B +\w{7} · 1 round · \$0\.30$/m);
    const { stdout: page } = await shop.cli("show", "#1");
    assert.match(page, /1\. met +exists: task-1\.txt\n +task-1\.txt exists/);
    assert.match(
      page,
      /Not verified\n[^]*2 gates did not run\. A test for the bug: [^]*Proof:\s+It/,
    );
    assert.doesNotMatch(page, /jury|Quick\s+reviews/);
    assert.match(page, /Gates\n[^]*History\n[^]*Landed on main/);
    assert.match((await shop.cli("attach", "1")).stdout, /Reviewing with puppet-1[^]*done/);
  });

  it("shows what a veto or an undo would affect, then takes the work back", async () => {
    const shop = await open();
    const decisions = [{ question: "Which \u001B[31mway?", choice: "Left." }];
    const report = gives({ status: "done", summary: "Did it.", decisions });
    const first = shop.add("First", writes({ "b.txt": "left\n" }, report));
    shop.add("Second", undefined, { after: [first] });
    await shop.settle();
    await shop.stop();

    assert.match((await shop.cli("list")).stderr, /millwright ballots/);
    const { stdout } = await shop.cli("ballots");
    assert.match(stdout, /^Ballot 1 +yellow: went ahead, (1d|23h 59m) left to veto/);
    assert.match(stdout, /approve +Keep it as built +\(went ahead, recommended, reversible\)/);
    assert.match(
      stdout,
      /A veto reverts #1 on trunk.*\n +#2 "Second" has landed\. It depends on #1/,
    );
    assert.ok(!stdout.includes("\u001B"));
    const [{ id, task, colour, options }] = JSON.parse(
      (await shop.cli("ballots", "--json")).stdout,
    );
    assert.deepEqual([id, task, colour, options[1].id], [1, 1, "yellow", "reject"]);

    const dry = await shop.cli("undo", "1", "--dry-run", "--reason", "Only looking.");
    assert.match(dry.stdout, /^Later work depends on #1:\n +#2 "Second"/);
    assertRefused(await shop.cli("undo", "1"), 2, /needs a reason/);
    assert.equal(shop.task(1).undoneBy, null);

    const undone = await shop.cli("undo", "2", "--reason", "Not needed.", "--no-rework");
    assert.match(undone.stdout, /^#3 reverts #2 through the merge queue\.\nNo later work/);
    assert.match(
      (await shop.cli("veto", "1", "--reason", "Go right.")).stdout,
      /#4 reverts #1.*#5/,
    );
    assertRefused(await shop.cli("vote", "1", "approve"), 1, /Vetoed: Go right/);
    assert.match((await shop.cli("show", "1")).stdout, /revert is #4[^]*yellow:.*Vetoed: Go right/);
  });

  it("amends a contract, and queues or drops the debts that its task leaves", async () => {
    const shop = await open();
    const findings = ["Name it better.", "Say why."].map((problem) => {
      return { path: "task-1.txt", line: 1, problem, severity: "style" };
    });
    const review = () => gives({ verdict: "APPROVED", findings });
    shop.add("B", undefined, { body: "Old.", criteria: ["exists: nowhere"], review });
    const flags = ["--criterion", "exists: task-1.txt", "--allow", "tests:*"];
    assert.match((await shop.cli("amend", "1", ...flags)).stdout, /version 2/);
    assertRefused(await shop.cli("amend", "1"), 2, /changes nothing/);
    await shop.settle();
    await shop.stop();
    const page = /done[^]*version 2[^]*Old\.[^]*tests:\*[^]*Left to fix\n.*Name it better/;
    assert.match((await shop.cli("show", "1")).stdout, page);

    assert.match((await shop.cli("debts")).stdout, /^2 +task-1\.txt:1: Say why\. \(left by #1\)$/m);
    assert.match((await shop.cli("debts", "queue", "1")).stdout, /Queued #2: .*Name it better/);
    assert.equal((await shop.cli("debts", "drop", "2")).code, 0);
    assert.deepEqual(JSON.parse((await shop.cli("debts", "--json")).stdout), []);
  });

  it("takes a 200 KB description whole, and refuses one past the limit at once", async () => {
    const shop = await open();
    writeFiles(shop.machine.root, {
      "long.md": `${"A line of the description.\n".repeat(7600)}The end.`,
    });
    assert.equal(
      (await shop.cli("add", "Long", "--body-file", join(shop.machine.root, "long.md"))).code,
      0,
    );
    assertRefused(
      await shop.cli("add", "Endless", "--body-file", "/dev/zero"),
      2,
      /over the limit of 256 KB/,
    );
    assertRefused(
      await shop.cli("add", "x".repeat(301)),
      2,
      /The title is over the limit of 300 characters/,
    );
    await shop.settle();
    assert.equal(shop.turns(1)[0].prompt.match(/A line of the description/g).length, 7600);
    assert.equal(shop.task(1).state, "done");
  });

  it("exits 2 for bad usage or config and 1 for a refusal, always with a next step", async () => {
    const shop = await open();
    const refusals = [
      [["frobnicate"], 2, /unknown command/],
      [["add", " "], 2, /The title is empty/],
      [
        ["add", "B", "--workflow", "nope"],
        2,
        /no workflow "nope"[^]*bugfix, conversation, errand, feature/,
      ],
      [["add", "B", "--priority", "high"], 2, /whole number/],
      [["add", "B", "--body-file", "absent.md"], 2, /cannot be read/],
      [["add", "B", "--after", "7"], 1, /There is no task #7/],
      [["show", "7", "--json"], 1, /no task #7/],
      [["vote", "7", "approve"], 1, /no ballot 7/],
      [["veto", "7"], 2, /--reason/],
      [["undo", "7", "--dry-run"], 1, /no task #7/],
      [["debts", "drop", "7"], 1, /left to fix has the number 7/],
      [["add", "B", "--criterion", "present: x"], 2, /must say where/],
    ] as const;
    for (const [args, code, cause] of refusals) assertRefused(await shop.cli(...args), code, cause);

    shop.repo.write({ ".millwright/config.yaml": "trunk: main\n\nchekcs:\n  test: npm test\n" });
    for (const args of [
      ["add", "B"],
      ["run", "--until-idle"],
    ]) {
      assertRefused(
        await shop.cli(...args),
        2,
        /config\.yaml:3: unknown key "chekcs"\. Did you mean "checks"\?/,
      );
    }
  });

  it("says that Claude Code is missing or signed out, in doctor and on the task, and fails nothing", async () => {
    const shop = await open();
    const withClaudeAt = (path) =>
      shop.machine.settings({
        sandbox: { mode: "off" },
        channels: { mine: { runner: "claude", path, baseUrl: "http://127.0.0.1:9" } },
      });
    const id = shop.add("B");
    for (const [path, cause] of [
      [join(shop.machine.root, "claude"), /not found|not installed/],
      [claudeBinary, /signed out|Not logged in/],
    ] as const) {
      withClaudeAt(path);
      assertRefused(await shop.cli("doctor"), 1, cause);
      await shop.settle();
      assert.equal(shop.task(id).state, "waiting");
      assert.match(shop.task(id).reason, cause);
    }
    shop.settings();
    assert.match(
      (await shop.cli("doctor")).stdout,
      /^ok +git[^]*^ok +config +Lands on main[^]*^ok +channel puppet/m,
    );
    await shop.settle();
    assert.deepEqual([shop.task(id).state, shop.task(id).rounds], ["done", 1]);
  });
});
