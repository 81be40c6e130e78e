import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { approve, done, escalate, held, inTurn, revise, writes } from "../support/scripted-agents";
import { BROKEN, shops } from "../support/shop";

describe("a task's rounds", () => {
  const open = shops();

  it("lands a task that passes first time as one commit, after two sessions", async () => {
    const shop = await open();
    const output = { status: "done", summary: "Adds b.", notVerified: ["Windows"] };
    const id = shop.add(
      "Add b",
      writes({ "b.txt": "b\n" }, { result: { output, model: "puppet-1.5", costUsd: 0.25 } }),
    );
    await shop.settle();

    const task = shop.task(id);
    assert.deepEqual([task.state, task.rounds, task.costUsd], ["done", 1, 0.3]);
    assert.deepEqual(
      task.sessions.map(({ role }) => role),
      ["builder", "reviewer"],
    );
    assert.equal(task.commit, shop.repo.git("rev-parse", "main"));
    assert.equal(
      shop.repo.git("log", "-1", "--format=%an%n%B"),
      `Operator\nAdd b\n\nAdds b.\n\nNot verified:\n- Windows\n\nMillwright-Task: 1\nMillwright-Model: puppet-1.5\nMillwright-Id: ${shop.context.store.tasks.get(1).uid}`,
    );
    assert.deepEqual(shop.repo.subjects(), ["Add b", "Start"]);
    assert.equal(shop.checkRuns().length, 2, "trunk once, the candidate once, and landing is free");
  });

  it("sends a reviewer's findings back with the work kept", async () => {
    const shop = await open();
    const second = (turn) => {
      assert.equal(readFileSync(join(turn.cwd, "b.txt"), "utf8"), "draft\n");
      return writes({ "c.txt": "c\n" })(turn);
    };
    const review = inTurn(() => revise("It needs a c."), approve);
    const id = shop.add("Add b", inTurn(writes({ "b.txt": "draft\n" }), second), { review });
    await shop.settle();

    assert.deepEqual([shop.task(id).state, shop.task(id).rounds], ["done", 2]);
    assert.match(shop.turns(id)[1].prompt, /a\.txt:1: It needs a c\./);
    assert.equal(shop.repo.git("show", "--format=", "--name-only", "main"), "b.txt\nc.txt");
  });

  it("promise 4, cheap before dear: no reviewer is paid to read a red or empty change", async () => {
    const shop = await open();
    const id = shop.add(
      "Add b",
      inTurn(() => done(), writes({ "b.txt": BROKEN }), writes({ "b.txt": "b\n" })),
    );
    await shop.settle();

    assert.equal(shop.task(id).state, "done");
    assert.deepEqual(
      shop.turns(id, "reviewer").map(({ round }) => round),
      [3],
    );
    assert.match(shop.turns(id)[1].prompt, /does not differ from trunk/);
    assert.match(shop.turns(id)[2].prompt, /b\.txt:BROKEN/);
  });

  it("promise 7, every loop has a bound: waits after three rounds, and a retry grants three more", async () => {
    const shop = await open();
    const build = (turn) => writes({ "b.txt": `try ${turn.round}\n` })(turn);
    const id = shop.add("Add b", build, {
      review: (turn) => (turn.round < 5 ? revise("Still wrong.") : approve()),
    });
    await shop.settle();

    const task = shop.task(id);
    assert.deepEqual([task.state, task.rounds], ["waiting", 3]);
    assert.match(task.reason, /after 3 rounds.*Still wrong/);
    assert.equal(shop.repo.git("show", `${task.ref}:b.txt`), "try 3");

    shop.do("retry", { id });
    await shop.settle();
    assert.deepEqual([shop.task(id).state, shop.task(id).rounds], ["done", 5]);
  });

  const approval = { verdict: "APPROVED", findings: [] };
  const nonVerdicts = {
    "writes no result": {},
    "says APPROVED in prose": { result: { output: "APPROVED" } },
    "approves and then crashes": { result: { output: approval }, exitCode: 1 },
  };
  for (const [behaviour, reply] of Object.entries(nonVerdicts)) {
    it(`promise 3, no evidence, no pass: a reviewer that ${behaviour} approves nothing`, async () => {
      const shop = await open();
      const id = shop.add("Add b", undefined, { review: () => reply });
      await shop.settle();

      assert.equal(shop.task(id).state, "failed");
      assert.match(shop.task(id).reason, /The reviewer .* 3 tries in a row/);
      assert.deepEqual([shop.turns(id).length, shop.turns(id, "reviewer").length], [1, 3]);
      assert.deepEqual(shop.repo.subjects(), ["Start"]);
    });
  }

  it("counts a builder that exits 0 with no result as done, at unknown cost", async () => {
    const shop = await open();
    const id = shop.add("Add b", writes({ "b.txt": "b\n" }, {}));
    await shop.settle();
    assert.deepEqual([shop.task(id).state, shop.task(id).costUsd], ["done", null]);
  });

  it("parks an escalation with its report, goes on with the queue, and resumes on an answer", async () => {
    const shop = await open({ settings: { concurrency: 1 } });
    const asks = writes(
      { "b.txt": "half\n" },
      escalate("The task says to store dates as colours."),
    );
    const stuck = shop.add(
      "Store dates",
      inTurn(asks, () => done()),
    );
    const other = shop.add("Something else");
    await shop.settle();

    assert.deepEqual(shop.states(stuck, other), ["waiting", "done"]);
    assert.match(shop.task(stuck).reason, /dates as colours/);
    assert.equal(shop.turns(stuck, "reviewer").length, 0);

    shop.do("say", { id: stuck, text: "I meant ISO strings." });
    await shop.settle();
    assert.match(shop.turns(stuck)[1].prompt, /I meant ISO strings/);
    assert.match(shop.turns(stuck, "reviewer")[0].prompt, /I meant ISO strings/);
    assert.equal(shop.repo.read("b.txt"), "half\n");
  });

  it("gives a builder one more round for a message that came too late for it", async () => {
    const shop = await open();
    const review = held(approve);
    const id = shop.add("Add b", (turn) => writes({ "b.txt": `round ${turn.round}\n` })(turn), {
      review,
    });
    await shop.start();
    await review.reached;
    shop.do("say", { id, text: "Make it round 2." });
    review.release();
    await shop.settle();

    assert.match(shop.turns(id)[1].prompt, /Make it round 2/);
    assert.equal(shop.repo.read("b.txt"), "round 2\n");
  });

  it("waits out a rate limit with the work kept, at no round's cost and with no gate run", async () => {
    const shop = await open();
    const until = new Date(Date.now() + 3_600_000).toISOString();
    const limited = writes(
      { "b.txt": "nearly\n" },
      { result: { rateLimitedUntil: until, costUsd: 0.1 } },
    );
    const id = shop.add(
      "Add b",
      inTurn(limited, () => done()),
    );
    await shop.settle();
    assert.deepEqual([shop.task(id).state, shop.task(id).gates], ["waiting", []]);
    assert.equal(shop.task(id).resumesAt, until);

    shop.clockOffsetMs = 3_600_001;
    await shop.settle();
    assert.deepEqual(
      [shop.task(id).state, shop.task(id).rounds, shop.turns(id).length],
      ["done", 1, 2],
    );
    assert.equal(shop.repo.read("b.txt"), "nearly\n");
  });

  it("promise 5, nobody judges their own work: the reviewer is of another lineage where there is one", async () => {
    const models = {
      ours: { channel: "puppet", id: "ours-1", lineage: "ours" },
      theirs: { channel: "puppet", id: "theirs-1", lineage: "theirs" },
    };
    const shop = await open({
      settings: { models, routing: { medium: ["ours"], review: ["ours", "theirs"] } },
    });
    const id = shop.add("Add b");
    await shop.settle();
    assert.deepEqual(
      shop.task(id).sessions.map(({ model }) => model),
      ["ours-1", "theirs-1"],
    );
  });

  it("judges the builder's files, never what a reviewer does to them", async () => {
    const shop = await open();
    const review = inTurn(
      writes({ "smuggled.txt": "x" }, revise("Again.")),
      writes({ "smuggled.txt": "x" }, approve()),
    );
    shop.add("Add b", (turn) => writes({ "b.txt": `${turn.round}\n` })(turn), { review });
    await shop.settle();
    assert.equal(shop.repo.read("b.txt"), "2\n");
    assert.ok(!existsSync(join(shop.repo.path, "smuggled.txt")));
  });

  it("runs the workflow that its file describes, a project's own included", async () => {
    const shop = await open();
    shop.repo.write({
      ".millwright/workflows/two-step.yaml": `description: Draft, then finish
phases:
  draft: { role: builder, brief: Draft it., gates: [changed], retry: { to: draft, rounds: 1 }, then: finish }
  finish:
    role: builder
    brief: Finish it.
    gates: [changed, conflict-markers, checks]
    retry: { to: finish, rounds: 1 }
    then: land
`,
    });
    const own = shop.add("Own", undefined, { workflow: "two-step" });
    const [feature, bugfix] = ["feature", "bugfix"].map((workflow) =>
      shop.add(workflow, undefined, { workflow, allow: ["regression-test:none"] }),
    );
    await shop.settle();

    assert.deepEqual(shop.states(own, feature, bugfix), ["done", "done", "done"]);
    assert.deepEqual(
      shop.turns(own).map(({ prompt }) => /(Draft|Finish) it/.exec(prompt)[1]),
      ["Draft", "Finish"],
    );
    assert.equal(shop.turns(own, "reviewer").length, 0);
    assert.match(shop.turns(feature)[0].prompt, /Blueprint/);
    assert.match(shop.turns(bugfix)[0].prompt, /Diagnose/);
    assert.doesNotMatch(shop.turns(bugfix)[0].prompt, /blueprint/i);
  });

  it("gives agents and checks an allow-listed environment, and a key only to the channel that asks", async () => {
    const shop = await open();
    Object.assign(shop.machine.env, {
      ANTHROPIC_API_KEY: "made-up-host-key",
      PUPPET_KEY: "made-up-puppet-key",
    });
    const channels = {
      puppet: { runner: "command", command: shop.agents.command, keyEnv: "PUPPET_KEY" },
    };
    shop.settings({ channels });
    const env = {
      FLAVOUR: "mint",
      ANTHROPIC_BASE_URL: "http://127.0.0.1:1",
      HTTPS_PROXY: "http://127.0.0.1:1",
    };
    const test =
      'test "$FLAVOUR" = mint && test -n "$PORT" && git cat-file -e "$MILLWRIGHT_BASE" && ! env | grep made-up';
    shop.configure({ env, checks: { test } });
    const id = shop.add("Add b");
    await shop.settle();

    assert.equal(shop.task(id).state, "done");
    const seen = shop.turns(id)[0].env;
    assert.deepEqual(
      [seen.PUPPET_KEY, seen.FLAVOUR, seen.MILLWRIGHT_MODEL],
      ["made-up-puppet-key", "mint", "puppet-1"],
    );
    for (const name of [
      "ANTHROPIC_API_KEY",
      "ANTHROPIC_BASE_URL",
      "HTTPS_PROXY",
      "MILLWRIGHT_HOME",
    ]) {
      assert.equal(seen[name], undefined, name);
    }
  });

  it("refuses a reviewer's role that may edit", async () => {
    const shop = await open();
    shop.repo.write({
      ".millwright/roles/reviewer.md": "---\nactivity: R\naccess: edit\noutput: review\n---\n",
    });
    const id = shop.add("B");
    await shop.settle();
    assert.match(shop.task(id).reason, /"reviewer" must not edit/);
  });
});
