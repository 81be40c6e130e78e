import assert from "node:assert/strict";
import { cpSync, existsSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { readSettings } from "../../src/config/settings";
import { DAY_MS } from "../../src/core/time";
import { projectAt } from "../../src/engine/api/commands/projects";
import { changesOf } from "../../src/engine/api/views/changes";
import { Git } from "../../src/git/git";
import { keepWork } from "../../src/git/work-refs";
import {
  approveLandings,
  ASKS_TO_LAND,
  cloneAgain,
  collectGarbage,
  filesOnTrunk,
  moveRepository,
  rebaseOnNews,
  whileClosed,
} from "../support/mishaps";
import {
  approve,
  done,
  escalate,
  held,
  inTurn,
  type Script,
  writes,
} from "../support/scripted-agents";
import { type Shop, shops } from "../support/shop";

const open = shops();

const historyOf = (shop: Shop, id: number) =>
  shop
    .task(id)
    .history.map(({ text }) => text)
    .join("\n");

/** A task whose builder has written a file, and is still at it. */
async function halfBuilt(shop: Shop) {
  const builder = held(() => done(), writes({ "half.txt": "half" }));
  const id = shop.add("Half", inTurn(builder, writes({})));
  await shop.start();
  await builder.reached;
  return { id, release: builder.release };
}

async function undo(shop: Shop, id: number) {
  shop.do("undo", { id, reason: "Not wanted.", rework: false });
  await shop.settle();
}

describe("a second home on one repository", () => {
  it("overwrites neither the first's work nor its pages, and sweeps only its own", async () => {
    const first = await open({ config: ASKS_TO_LAND });
    const second = await open({ settings: { retention: "1d" } });
    second.repo = first.repo;
    second.projectId = (await projectAt(second.context, first.repo.path)).id;
    first.add("First", writes({ "first.txt": "precious" }));
    await first.settle();
    second.add("Second", writes({ "second.txt": "other" }));
    await second.settle();

    const { repo } = first;
    assert.equal(first.task(1).ref, "refs/millwright/tasks/1");
    assert.equal(repo.git("show", `${second.task(1).ref}:second.txt`), "other");
    assert.match(repo.git("show", "millwright/work:tasks/1/contract-1.md"), /First/);
    const theirs = `homes/${second.context.store.projects.homeUid()}/tasks/1/contract-1.md`;
    assert.match(repo.git("show", `millwright/work:${theirs}`), /Second/);

    second.do("cancel", { id: 1 });
    second.clockOffsetMs = 2 * DAY_MS;
    await second.until(() => second.context.store.tasks.isSwept(1));
    collectGarbage(repo);
    assert.equal(repo.git("show", "refs/millwright/tasks/1:first.txt"), "precious");
    assert.doesNotMatch(repo.git("config", "--local", "--list"), /millwright/i);
  });
});

describe("a store that is lost", () => {
  it("leaves a new task 1 its own sessions, worktrees and commit", async () => {
    const shop = await open();
    const base = shop.repo.git("rev-parse", "main");
    shop.add("Same title", writes({ "old.txt": "x" }));
    await shop.settle();
    await whileClosed(shop, () => rmSync(shop.context.home.state, { recursive: true }));
    const id = shop.add("Same title", writes({ "new.txt": "x" }));
    await shop.settle();
    assert.deepEqual([id, shop.task(id).state, shop.task(id).rounds], [1, "done", 1]);
    const [before, after] = shop.turns(1);
    assert.notEqual(before.cwd, after.cwd);

    rebaseOnNews(shop.repo, base);
    await undo(shop, id);
    assert.deepEqual(filesOnTrunk(shop), ["a.txt", "old.txt", "theirs.txt"]);
  });
});

describe("a repository that moves", () => {
  it("keeps a builder's edits and the project's grants, with nothing landed yet", async () => {
    const shop = await open();
    const grants = { [shop.repo.path]: { hosts: ["example.invalid"] } };
    shop.settings({ sandbox: { mode: "off", grants } });
    const { id, release } = await halfBuilt(shop);
    await shop.stop();
    moveRepository(shop, "renamed");
    release();
    assert.equal((await projectAt(shop.context, shop.repo.path)).id, shop.projectId);
    await shop.settle();
    assert.deepEqual([filesOnTrunk(shop), shop.turns(id).length], [["a.txt", "half.txt"], 1]);
    const { sandbox } = readSettings(shop.context.home.settingsFile);
    assert.deepEqual(sandbox.grants[shop.repo.path].hosts, ["example.invalid"]);
  });

  it("takes its submodules along, so that a builder's edits are still snapshotted", async () => {
    const shop = await open();
    const kit = shop.machine.repo("kit", { "k.txt": "one\n" });
    shop.repo.git("-c", "protocol.file.allow=always", "submodule", "add", kit.path, "kit");
    shop.repo.git("commit", "--message", "Add the kit");
    const { id, release } = await halfBuilt(shop);
    await shop.stop();
    moveRepository(shop, "renamed");
    release();
    await projectAt(shop.context, shop.repo.path);
    await shop.settle();
    assert.deepEqual([filesOnTrunk(shop).includes("half.txt"), shop.turns(id).length], [true, 1]);
  });

  it("holds the edits of a builder that ends before the repository is found", async () => {
    const shop = await open();
    const { id, release } = await halfBuilt(shop);
    moveRepository(shop, "renamed");
    release();
    await shop.settle();
    assert.match(shop.task(id).reason, /repository is no longer at .*shop\./);
    await projectAt(shop.context, shop.repo.path);
    await shop.settle();
    assert.deepEqual(filesOnTrunk(shop), ["a.txt", "half.txt"]);
  });

  it("is the same project where a link has been left in its place", async () => {
    const shop = await open();
    const { path } = shop.repo;
    moveRepository(shop, "on-another-disk");
    symlinkSync(shop.repo.path, path);
    const { id, root } = await projectAt(shop.context, path);
    assert.deepEqual([id, root], [shop.projectId, shop.repo.path]);
  });

  it("is not mistaken for its copy, nor for another repository in its place", async () => {
    const shop = await open();
    const id = shop.add("B");
    const copy = join(shop.machine.root, "copy");
    cpSync(shop.repo.path, copy, { recursive: true });
    assert.notEqual((await projectAt(shop.context, copy)).id, shop.projectId);

    moveRepository(shop, "aside");
    const stranger = shop.machine.repo("shop", { "other.txt": "x" });
    stranger.configure({ checks: "none" });
    await shop.settle();
    assert.equal(shop.task(id).state, "waiting");
    assert.notEqual((await projectAt(shop.context, stranger.path)).id, shop.projectId);
    assert.equal(stranger.git("for-each-ref", "--format=%(refname)"), "refs/heads/main");

    await projectAt(shop.context, shop.repo.path);
    await shop.settle();
    assert.deepEqual(shop.repo.subjects(), ["B", "Start"]);
  });

  it("is seen by a command that only reads, which changes nothing", async () => {
    const shop = await open();
    shop.add("B");
    const before = shop.context.store.projects.all();
    const other = shop.machine.repo("other", { "other.txt": "x" });
    moveRepository(shop, "renamed");
    assert.match((await shop.cli("list")).stdout, /\bB\b/);
    assert.match((await shop.cli("doctor")).stdout, /ok +config +Lands on main/);
    assert.equal((await shop.machine.cli(other.path, ["list", "--json"])).stdout.trim(), "[]");
    assert.equal((await shop.machine.cli(other.path, ["scorecard"])).code, 0);
    assert.deepEqual(shop.context.store.projects.all(), before);
    assert.equal(existsSync(join(other.path, ".git", "millwright")), false);
  });
});

describe("a repository that is cloned again", () => {
  it("gets back the work that waited, a builder's edits and the work branch", async () => {
    const shop = await open({ config: ASKS_TO_LAND });
    const waiting = shop.add("Waiting", writes({ "waiting.txt": "x" }));
    await shop.settle();
    const { id, release } = await halfBuilt(shop);
    await shop.stop();
    cloneAgain(shop);
    assert.equal(shop.task(waiting).ref, null);
    release();
    await shop.settle();
    assert.equal(shop.task(waiting).ref, "refs/millwright/tasks/1");
    await approveLandings(shop);
    assert.deepEqual(filesOnTrunk(shop), ["a.txt", "half.txt", "waiting.txt"]);
    assert.deepEqual([shop.turns(waiting).length, shop.turns(id).length], [1, 1]);
    assert.match(shop.repo.git("show", "millwright/work:tasks/1/verdicts-1.md"), /passed/);
  });

  it("says that work is kept only while git has it, and builds again what is gone", async () => {
    const shop = await open();
    const id = shop.add(
      "B",
      inTurn(writes({ "b.txt": "b" }, escalate("Which?")), writes({ "c.txt": "c" })),
    );
    await shop.settle();
    assert.match(shop.task(id).next, /Its work is kept\./);
    await shop.stop();
    cloneAgain(shop, join(shop.machine.root, "elsewhere"));
    rmSync(join(shop.context.home.state, "work"), { recursive: true });
    assert.doesNotMatch(shop.task(id).next, /kept/);
    assert.equal((await projectAt(shop.context, shop.repo.path)).id, shop.projectId);
    await shop.settle();
    assert.match(historyOf(shop, id), /Git no longer has its work/);
    assert.deepEqual(filesOnTrunk(shop), ["a.txt", "c.txt"]);
  });
});

describe("a rebase and a gc", () => {
  for (const whose of ["its own", "another home's"]) {
    it(`leave a task its recorded work, if a kill came just after its ref moved and its number is ${whose}`, async () => {
      const shop = await open();
      const { repo } = shop;
      if (whose !== "its own") repo.git("update-ref", "refs/millwright/tasks/1", "main");
      const id = shop.add(
        "B",
        inTurn(writes({ "b.txt": "b" }, escalate("Which?")), writes({ "c.txt": "c" })),
      );
      await shop.settle();
      const task = shop.context.store.tasks.get(id);
      await whileClosed(shop, async () => {
        // Two tries at a rebase, each of which has dropped the task's side.
        for (const news of ["x", "y"]) {
          const rebased = repo.commit("News", { "news.txt": news });
          await keepWork(new Git(repo.path, shop.machine.env), task, rebased);
        }
        rmSync(join(shop.context.home.state, "work"), { recursive: true });
        collectGarbage(repo);
      });
      await shop.start();
      await shop.settle();
      assert.doesNotMatch(historyOf(shop, id), /Git no longer has its work/);
      assert.equal(repo.git("show", `${shop.task(id).ref}:b.txt`), "b");
      shop.do("retry", { id });
      await shop.settle();
      assert.deepEqual(filesOnTrunk(shop), ["a.txt", "b.txt", "c.txt", "news.txt"]);
    });
  }

  it("leave a landed task its diff and its undo", async () => {
    const shop = await open({ settings: { retention: "1d" } });
    const base = shop.repo.git("rev-parse", "main");
    const id = shop.add("B", writes({ "b.txt": "b" }));
    await shop.settle();
    shop.clockOffsetMs = 2 * DAY_MS;
    await shop.until(() => shop.context.store.tasks.isSwept(id));
    await shop.stop();
    rmSync(shop.context.home.worktrees, { recursive: true });
    shop.repo.git("worktree", "prune");
    rebaseOnNews(shop.repo, base);
    collectGarbage(shop.repo);
    assert.throws(() => shop.repo.git("cat-file", "-e", shop.task(id).commit));
    const rebased = shop.repo.git("rev-parse", "main");

    assert.deepEqual(
      (await changesOf(shop.context, id)).files.map(({ path }) => path),
      ["b.txt"],
    );
    await undo(shop, id);
    assert.deepEqual(filesOnTrunk(shop), ["a.txt", "theirs.txt"]);
    assert.match(
      shop.repo.git("log", "-1", "--format=%b"),
      new RegExp(`reverts commit ${rebased}`),
    );
  });

  it("take back only the task's part of a commit that was squashed with other work", async () => {
    const shop = await open();
    const id = shop.add("B", writes({ "b.txt": "b" }));
    await shop.settle();
    shop.repo.write({ "mine.txt": "x" });
    shop.repo.git("add", "mine.txt");
    shop.repo.git("commit", "--quiet", "--amend", "--no-edit");
    collectGarbage(shop.repo);
    await undo(shop, id);
    assert.deepEqual(filesOnTrunk(shop), ["a.txt", "mine.txt"]);
  });

  it("cost nothing to a task whose candidate is collected", async () => {
    const shop = await open();
    const overtaken: Script = (turn) => {
      shop.repo.commit("Theirs", { "theirs.txt": "x" });
      return writes({ "b.txt": "b" })(turn);
    };
    const review = held(approve);
    const id = shop.add("B", overtaken, { review });
    await shop.start();
    await review.reached;
    shop.do("pause");
    review.release();
    await shop.settle();
    await shop.stop();
    const { candidate } = shop.context.store.tasks.get(id).build;
    rmSync(shop.context.home.worktrees, { recursive: true });
    shop.repo.git("worktree", "prune");
    collectGarbage(shop.repo);
    assert.throws(() => shop.repo.git("cat-file", "-e", candidate.commit));
    shop.do("resume");
    await shop.settle();
    assert.deepEqual([shop.task(id).state, shop.turns(id).length], ["done", 1]);
    assert.doesNotMatch(historyOf(shop, id), /Trying again/);
  });
});
