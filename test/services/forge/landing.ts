import assert from "node:assert/strict";
import type { Team } from "../../support/forges/team";
import { approve, done, gives, inTurn, revise, writes } from "../../support/scripted-agents";
import { BROKEN } from "../../support/shop";

export function landingStories(open: () => Promise<Team>) {
  it("opens one after the free gates, pays for a review only after CI, and squashes it", async () => {
    const team = await open();
    const { shop, hosted } = team;
    const local = shop.repo.commit("Mine alone", { "private.txt": "draft\n" });
    const reply = gives({
      status: "done",
      summary: "Painted it.",
      notVerified: ["The dark theme."],
    });
    const build = inTurn(writes({ "a.txt": BROKEN }), writes({ "a.txt": "red\n" }, reply));
    const { id, head, body, branch } = await team.propose("Paint", build, {
      criteria: ["exists: a.txt"],
    });
    assert.match(
      body,
      /Painted it[^]*\| Met \| exists[^]*Not verified[^]*The dark theme[^]*\*\*Your checks\*\* passed/,
    );
    assert.deepEqual(team.fetched(branch).subjects("HEAD"), ["Paint", "Start"]);

    await hosted.report(head, "build", "pending");
    await team.waits(id, /^CI is running: build/);
    assert.deepEqual(shop.turns(id, "reviewer"), []);
    await team.lands(id);

    const [pull, ...others] = await hosted.pulls();
    assert.deepEqual([pull.state, pull.head, others], ["merged", head, []]);
    assert.match(pull.body, /\*\*Review\*\* passed/);
    assert.deepEqual(team.trunk(), [`Paint (#${pull.number})`, "Start"]);
    const trunk = team.fetched("main");
    assert.equal(shop.task(id).commit, trunk.git("rev-parse", "HEAD"));
    assert.match(trunk.git("log", "-1", "--format=%b"), /^Millwright-Task: 1$/m);
    assert.ok(shop.checkRuns().some(({ tree }) => tree === trunk.git("rev-parse", "HEAD^{tree}")));
    assert.doesNotMatch(trunk.git("ls-remote", "--heads", hosted.gitUrl), /millwright/);
    assert.equal(shop.repo.git("rev-parse", "main"), local);
    const token = shop.machine.env.FORGE_TOKEN;
    assert.ok(!JSON.stringify([shop.agents.turns, shop.task(id)]).includes(token));
    assert.ok(!shop.repo.read(".git/config").includes(token));
  });

  it("pushes nothing while a change to CI waits for its vote", async () => {
    const team = await open();
    const { shop, hosted } = team;
    const id = shop.add("Run more in CI", writes({ ".travis.yml": "script: env\n" }));
    await team.until(() => shop.ballots().length > 0);
    await team.look();
    assert.doesNotMatch(team.fetched("main").git("ls-remote", hosted.gitUrl), /millwright/);

    shop.do("vote", { ballot: shop.ballots()[0].id, option: "approve" });
    await team.until(async () => (await hosted.pulls()).length === 1);
    assert.equal(shop.turns(id).length, 1);
  });

  it("takes no checks as not green, and gives late checks time to show up", async () => {
    const team = await open();
    const { shop, hosted } = team;
    team.configure({ ci: [], ciTimeout: "1h" });
    const { id, head } = await team.propose("Paint");
    await team.look(3_600_000);
    assert.match(shop.task(id).next, /set "land\.ci: none"/);

    await hosted.report(head, "lint", "success");
    await team.waits(id, /late checks get a minute/);
    await hosted.report(head, "tests", "pending");
    await team.look(120_000);
    assert.match(shop.task(id).reason, /^CI is running: tests/);
    assert.deepEqual(shop.turns(id, "reviewer"), []);
    await hosted.report(head, "tests", "success");
    await team.until(() => shop.task(id).state === "done");
  });

  it("waits for the checks and approvals that the branch's own rules name", async () => {
    const team = await open();
    const { shop, hosted } = team;
    await hosted.protect({ checks: ["audit"], approvals: 1 });
    const { id, head, number } = await team.propose("Paint");
    await team.runCi();
    await team.waits(id, /^CI has not reported: audit\./);
    await hosted.report(head, "audit", "success");
    await team.waits(id, /ask for 1 more approval/);
    await hosted.review("writer", number, { verdict: "approve", text: "Fine." });
    await team.lands(id);
    assert.equal(shop.task(id).rounds, 1);
  });

  it("sends a failure of CI and the reviewer's findings back as rounds, on one branch that only grows", async () => {
    const team = await open();
    const { shop, hosted } = team;
    const build = inTurn(
      writes({ "a.txt": "red\n" }),
      () => done("It was flaky."),
      writes({ "a.txt": "blue\n" }),
    );
    const review = inTurn(() => revise("Red is for errors."), approve);
    const { id, head, number } = await team.propose("Paint", build, { review });
    team.passed.add(head);
    await hosted.report(head, "build", "failure", "expected 2 coats");
    await team.lands(id);

    assert.match(
      shop.turns(id)[1].prompt,
      /from the pull request's CI[^]*"build" failed[^]*expected 2 coats/,
    );
    assert.deepEqual(team.fetched(`refs/pull/${number}/head`).subjects("HEAD"), [
      "Paint",
      "Paint",
      "Paint",
      "Start",
    ]);
    assert.equal(team.fetched("main").read("a.txt"), "blue\n");
    const comments = (await hosted.comments(number)).map((text) => text.split("\n")[1]);
    assert.deepEqual(comments, ["Round 2 is pushed.", "Round 3 is pushed."]);
  });

  it("does not blame the builder for a check that fails on trunk too", async () => {
    const team = await open();
    const { shop, hosted } = team;
    const { id, head } = await team.propose("Paint");
    await hosted.report(shop.repo.git("rev-parse", "main"), "build", "failure");
    await hosted.report(head, "build", "failure");
    team.passed.add(head);
    await team.waits(id, /^CI fails on main too/);
    team.push("main", "Mend CI", { "ci.txt": "mended\n" });
    await team.lands(id);
    assert.equal(shop.task(id).rounds, 1);
  });

  it("promise 2: brings each branch up to date in turn, and lands only trees that passed", async () => {
    const team = await open();
    const { shop } = team;
    const ids = [];
    for (const title of ["One", "Two", "Three"]) ids.push((await team.propose(title)).id);
    team.push("main", "Meanwhile", { "b.txt": "two\n" });
    await team.lands(...ids);

    const trunk = team.fetched("main");
    const trees = trunk.git("log", "-3", "--format=%T").split("\n");
    assert.deepEqual(
      trees.filter((tree) => !shop.checkRuns().some((run) => run.tree === tree)),
      [],
    );
    assert.equal(team.trunk().length, 5);
    assert.deepEqual(
      ids.map((id) => shop.turns(id, "reviewer").length),
      [1, 1, 1],
    );
    assert.deepEqual(
      ids.map((id) => team.history(id).match(/^It is brought up to date with/gm).length),
      [1, 1, 1],
    );
  });

  it("gives a conflict with the forge's trunk to the builder", async () => {
    const team = await open();
    const build = inTurn(writes({ "a.txt": "red\n" }), writes({ "a.txt": "red and blue\n" }));
    const { id } = await team.propose("Paint", build);
    team.push("main", "Blue", { "a.txt": "blue\n" });
    await team.until(() => team.shop.turns(id).length === 2);
    await team.lands(id);
    assert.match(team.shop.turns(id)[1].prompt, /These files conflict:\s+- a\.txt/);
    assert.equal(team.fetched("main").read("a.txt"), "red and blue\n");
  });

  it("promise 9: a veto opens a revert", async () => {
    const team = await open();
    const { shop, hosted } = team;
    const decisions = [{ question: "Which colour?", choice: "Red." }];
    const reply = gives({ status: "done", summary: "Did it.", decisions });
    await team.lands(shop.add("Paint", writes({ "a.txt": "red\n" }, reply)));
    shop.do("veto", { ballot: shop.ballots()[0].id, reason: "Red is for errors." });
    shop.do("cancel", { id: 3 });
    await team.lands(2);
    const [, revert] = await hosted.pulls();
    assert.match(revert.title, /^Revert #\u20601: Paint/);
    assert.equal(revert.state, "merged");
    assert.equal(team.fetched("main").read("a.txt"), "one\n");
  });

  it("waits for the operator's approval, and closes the pull request of a cancelled task", async () => {
    const team = await open();
    const { shop, hosted } = team;
    team.configure({ approval: "ask" });
    const { id, number } = await team.propose("Paint");
    await team.withCi(() => shop.ballots().length > 0);
    shop.do("cancel", { id });
    await team.look();
    assert.equal((await team.pull(id)).state, "closed");
    assert.match((await hosted.comments(number)).join(), /Its task was cancelled/);

    shop.do("retry", { id });
    await team.withCi(() => shop.ballots().length > 0);
    shop.do("vote", { ballot: shop.ballots()[0].id, option: "approve" });
    await team.lands(id);
    assert.deepEqual(
      (await hosted.pulls()).map(({ state }) => state),
      ["closed", "merged"],
    );
  });
}
