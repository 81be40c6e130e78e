import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { needsOperator } from "../../../src/core/tasks/wait";
import { workRef } from "../../../src/git/work-refs";
import type { Team } from "../../support/forges/team";
import { collectGarbage } from "../../support/mishaps";
import { done, held, inTurn, writes } from "../../support/scripted-agents";
import { BROKEN } from "../../support/shop";

const MERGE = /^(PUT|POST) .*\/merge$/;

export function mishapStories(open: () => Promise<Team>) {
  it("promise 2: merges nothing when the head moves just before the merge", async () => {
    const team = await open();
    const { front } = team;
    const build = inTurn(writes({ "a.txt": "red\n" }), writes({ "b.txt": "mended\n" }));
    const { id, branch } = await team.propose("Paint", build);
    front.once(MERGE, {
      async before() {
        const head = team.push(branch, "Slipped in", { "b.txt": BROKEN });
        await team.hosted.report(head, "build", "success");
        // Gitea refuses any merge until it has examined the new head, which would hide a lost pin.
        await team.hosted.examined(1, head);
      },
    });
    await team.lands(id);

    const merges = front.seen.filter(({ line }) => MERGE.test(line));
    assert.equal(merges[0].status, 409);
    assert.match(team.history(id), /Somebody pushed [^]*Sent back/);
    assert.equal(team.fetched("main").read("b.txt"), "mended\n");
    assert.equal(team.trunk().length, 2);
  });

  it("promise 6: keeps a task's work at its ref when it is cancelled during the poll that sees a push", async () => {
    const team = await open();
    const { shop, front } = team;
    const { id, number, branch } = await team.propose("Paint", writes({ "a.txt": "red\n" }));
    await shop.stop();
    await team.hosted.examined(number, team.push(branch, "Varnish", { "b.txt": "gloss\n" }));
    front.once(/^GET .*\/pulls\/\d+$/, { before: () => shop.do("cancel", { id }) });
    await team.until(() => shop.task(id).state === "cancelled");

    const task = shop.context.store.tasks.get(id);
    assert.equal(shop.repo.git("rev-parse", workRef(task)), task.build.work.commit);
  });

  it("promise 6: after a lost reply, and a new engine, it pushes, opens, comments and merges once", async () => {
    const team = await open();
    const { shop, front, hosted } = team;
    const writesOf = [
      /^POST .*git-receive-pack$/,
      /^POST .*\/pulls$/,
      /^POST .*\/comments$/,
      MERGE,
    ];
    for (const pattern of writesOf) front.once(pattern, { losesReply: true });
    const id = shop.add(
      "Paint",
      inTurn(writes({ "a.txt": "red\n" }), writes({ "a.txt": "blue\n" })),
    );
    const restarting = async (condition: () => unknown) => (await shop.stop(), condition());
    await team.until(() => restarting(() => shop.task(id).pullRequest));
    shop.do("say", { id, text: "Make it blue." });
    await team.until(() => restarting(() => shop.task(id).rounds === 2));
    await team.withCi(() => restarting(() => shop.task(id).state === "done"));

    assert.deepEqual(front.unmet(), []);
    const taken = (pattern: RegExp) =>
      front.seen.filter(({ line, status }) => pattern.test(line) && status < 400);
    assert.deepEqual(
      writesOf.slice(1).map((pattern) => taken(pattern).length),
      [1, 1, 1],
    );
    assert.deepEqual([(await hosted.pulls()).length, (await hosted.comments(1)).length], [1, 1]);
    assert.deepEqual(team.fetched("refs/pull/1/head").subjects("HEAD"), [
      "Paint",
      "Paint",
      "Start",
    ]);
    assert.deepEqual(team.trunk(), ["Paint (#1)", "Start"]);
    assert.doesNotMatch(team.history(id), /Somebody pushed|merged by/);
  });

  it("reverts a task that is cancelled while the forge merges it", async () => {
    const team = await open();
    const { shop } = team;
    const { id } = await team.propose("Paint", writes({ "a.txt": "red\n" }));
    await team.hosted.examined(1);
    team.front.once(MERGE, { before: () => shop.do("cancel", { id }) });
    await team.lands(id);
    await team.lands(shop.task(id).undoneBy);
    assert.equal(team.fetched("main").read("a.txt"), "one\n");
  });

  it("sits out a secondary rate limit, even against a retry or a new engine", async () => {
    const team = await open();
    const { shop, front } = team;
    const body = { message: "You have exceeded a secondary rate limit." };
    front.once(/^POST .*\/pulls$/, {
      answer: { status: 403, headers: { "retry-after": "600" }, body },
    });
    const id = shop.add("Paint");
    await team.waits(id, /has asked for a pause in requests/);
    const asked = front.seen.length;
    shop.do("retry", { id });
    await shop.stop();
    await team.look(400_000);
    assert.match(shop.task(id).reason, /has asked for a pause/);
    assert.equal(front.seen.length, asked);

    await team.look(200_000);
    assert.ok(front.seen.length > asked);
    await team.lands(id);
  });

  it("waits with a reason while offline, builds meanwhile, and goes on by itself", async () => {
    const team = await open();
    const { shop, front } = team;
    front.isDown = true;
    const first = shop.add("Paint");
    await team.waits(first, /cannot be reached/);
    assert.deepEqual(shop.turns(first), []);
    front.isDown = false;
    await team.waits(first, /^CI has not reported/);

    front.isDown = true;
    const second = shop.add("Varnish");
    await team.waits(second, /cannot be reached/);
    assert.deepEqual(
      [shop.turns(second).length, shop.task(first).reason],
      [1, shop.task(second).reason],
    );
    front.isDown = false;
    await team.lands(first, second);
  });

  it("makes a change again that git collects before it could be pushed", async () => {
    const team = await open();
    const { shop, front } = team;
    const first = await team.propose("Paint");
    const builder = held(() => done(), writes({ "b.txt": "b\n" }));
    const id = shop.add("Varnish", builder);
    await builder.reached;
    const landing = team.push("main", "Theirs", { "theirs.txt": "x" });
    shop.clockOffsetMs += 10_000;
    await shop.until(() => shop.repo.git("rev-parse", "refs/millwright/upstream/main") === landing);
    front.isDown = true;
    builder.release();
    await team.waits(id, /cannot be reached/);
    await shop.stop();
    rmSync(shop.context.home.worktrees, { recursive: true });
    shop.repo.git("worktree", "prune");
    collectGarbage(shop.repo);
    const { tree } = shop.context.store.pullRequests.liveOf(id).change;
    assert.throws(() => shop.repo.git("cat-file", "-e", tree));
    front.isDown = false;
    await team.lands(first.id, id);
    assert.equal(shop.turns(id).length, 1);
  });

  it("lets no pull request that the forge fails on hold up another, and calls the operator in the end", async () => {
    const team = await open();
    const { shop, front } = team;
    team.configure({ ciTimeout: "2h" });
    const stuck = await team.propose("Paint");
    const failure = { answer: { status: 500, body: {} } };
    for (let n = 0; n < 500; n++) front.once(/^GET .*\/pulls\/1$/, failure);
    await team.lands(shop.add("Varnish"));
    assert.match(shop.task(stuck.id).reason, /error 500/);
    const needsYou = () => needsOperator(shop.context.store.tasks.get(stuck.id).wait);
    assert.equal(needsYou(), false);
    await team.look(2 * 3_600_000);
    await team.look();
    assert.equal(needsYou(), true);
    assert.match(shop.task(stuck.id).next, /has been so for over 2h/);
  });

  it("closes what is cancelled during a pause, and merges nothing", async () => {
    const team = await open();
    const { shop, hosted } = team;
    const [kept, dropped] = [await team.propose("Paint"), await team.propose("Varnish")];
    shop.do("pause");
    shop.do("cancel", { id: dropped.id });
    await team.runCi();
    await team.look();
    await team.look();
    assert.deepEqual(
      (await hosted.pulls()).map(({ state }) => state),
      ["open", "closed"],
    );
    shop.do("resume");
    await team.lands(kept.id);
  });

  it("sends nothing to a forge that the machine has not allowed, and pays for nothing with a bad token", async () => {
    const team = await open();
    const { shop, front } = team;
    const settings = shop.context.home.settingsFile;
    const allowed = readFileSync(settings);
    shop.settings();
    const id = shop.add("Paint");
    await team.waits(id, /is not among your forges/);
    assert.deepEqual(front.seen, []);

    writeFileSync(settings, allowed);
    const token = shop.machine.env.FORGE_TOKEN;
    shop.machine.env.FORGE_TOKEN = "0".repeat(40);
    await team.waits(id, /does not accept the token/);
    assert.deepEqual(shop.turns(id), []);
    assert.match((await shop.cli("doctor")).stdout, /forge +.*does not accept the token/);
    shop.machine.env.FORGE_TOKEN = token;
    assert.match((await shop.cli("doctor")).stdout, /Writes to .*owner\/shop-\d+ as owner/);
    shop.do("retry", { id });
    await team.lands(id);
  });

  it("closes its pull requests and lands locally once the project goes back to that", async () => {
    const team = await open();
    const { id } = await team.propose("Paint");
    team.configure({ via: "local" });
    await team.until(async () => (await team.pull(id)).state === "closed");
    await team.shop.settle();
    assert.deepEqual([team.shop.repo.subjects(), team.trunk()], [["Paint", "Start"], ["Start"]]);
  });
}
