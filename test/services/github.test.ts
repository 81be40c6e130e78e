// What only GitHub has. The contract that it shares with Gitea is in forge-contract.test.ts.
import assert from "node:assert/strict";
import { startGitHub } from "../support/forges/github";
import { Spec } from "../support/forges/github-spec";
import { teams } from "../support/forges/team";
import { needs } from "../support/needs";
import { inTurn, writes } from "../support/scripted-agents";

describe("GitHub's own ways", function () {
  this.timeout(240_000);
  const open = teams((test) => startGitHub(needs(test, "github-openapi")));

  it("has a stand-in that GitHub's description can prove wrong", function () {
    const spec = new Spec(needs(this, "github-openapi"));
    const route = "GET /repos/{owner}/{repo}/pulls/{pull_number}";
    assert.throws(() => spec.reply(route, 200, { mergeable: "yes" }), /mergeable must be boolean/);
    assert.throws(() => spec.reply(route, 200, { merge_state: "clean" }), /no field "merge_state"/);
    const merge = "PUT /repos/{owner}/{repo}/pulls/{pull_number}/merge";
    assert.throws(
      () => spec.checkRequest(merge, new URLSearchParams(), { head: "a" }),
      /no field "head"/,
    );
  });

  it("asks conditionally, and reads both systems of CI", async () => {
    const team = await open();
    const { hosted, front } = team;
    const { id, head } = await team.propose("Paint");
    hosted.statuses.push({ commit: head, context: "deploy", state: "pending" });
    await team.runCi();
    await team.waits(id, /^CI is running: deploy/);
    await team.look();
    front.seen.length = 0;
    await team.look();
    const asked = front.seen.filter(({ line }) => line.includes("/api/"));
    assert.deepEqual([...new Set(asked.map(({ status }) => status))], [304]);
  });

  it("does not take a refusal to list check runs for no checks", async () => {
    const team = await open();
    team.configure({ ci: "none" });
    const body = { message: "Resource not accessible by personal access token" };
    team.front.once(/check-runs/, { answer: { status: 403, body } });
    const id = team.shop.add("Paint");
    await team.waits(id, /refused GET .*check-runs \(403\)/);
    assert.deepEqual(team.shop.turns(id, "reviewer"), []);
    await team.until(() => team.shop.task(id).state === "done");
  });

  it("waits for the reset of the hourly limit by the forge's own clock", async () => {
    const team = await open();
    const { id } = await team.propose("Paint");
    const headers = {
      date: new Date(1_000_000_000_000).toUTCString(),
      "x-ratelimit-remaining": "0",
      "x-ratelimit-reset": "1000001800",
    };
    team.front.once(/\/api\//, { answer: { status: 403, headers, body: { message: "Used up." } } });
    await team.waits(id, /asked for a pause/);
    const asked = team.front.seen.length;
    await team.look(1_700_000);
    assert.equal(team.front.seen.length, asked);
    await team.look(100_000);
    assert.match(team.shop.task(id).reason, /^CI has not reported/);
  });

  it("hands it to the merge queue, and does not fight when that lets go of it", async () => {
    const team = await open();
    const { shop, hosted, front } = team;
    await hosted.protect({ hasMergeQueue: true });
    const { id, number, head } = await team.propose("Paint");
    team.push("main", "Meanwhile", { "b.txt": "two\n" });
    const isQueued = () => hosted.thread(number).pull.isQueued;
    await team.withCi(isQueued);
    await team.look();
    hosted.thread(number).pull.isQueued = false;
    await team.waits(id, /^The merge queue has let go/);
    await team.look();
    assert.equal(front.count(/^PUT/), 1);

    shop.do("retry", { id });
    await team.until(isQueued);
    await hosted.merge(number, "squash");
    await team.lands(id);
    assert.equal((await team.pull(id)).head, head);
    assert.match(shop.task(id).notVerified.join(), /merged onto a trunk that had moved/);
  });

  it("finds a merge queue under classic protection, and never tries to pass it", async () => {
    const team = await open();
    await team.hosted.protect({ hasMergeQueue: true, isClassic: true });
    const { number } = await team.propose("Paint");
    await team.withCi(() => team.hosted.thread(number).pull.isQueued);
    assert.equal(team.front.count(/^PUT .*\/merge$/), 0);
  });

  it("takes the next way of merging when a rule that it cannot read forbids one", async () => {
    const team = await open();
    await team.hosted.protect({ isClassic: true, isLinear: true, methods: ["merge", "rebase"] });
    await team.lands((await team.propose("Paint")).id);
    assert.deepEqual(team.trunk(), ["Paint", "Start"]);
  });

  it("counts only the latest run of a check, and each workflow's own", async () => {
    const team = await open();
    const { shop, hosted } = team;
    const { id, head } = await team.propose("Paint");
    const run = (name: string, state: string, suite: number, workflow: number) =>
      hosted.runs.push({
        id: hosted.nextId(),
        commit: head,
        name,
        state,
        text: "",
        suite,
        workflow,
      });
    run("build", "failure", 1, 1);
    run("test (${{ matrix.os }})", "cancelled", 1, 1);
    run("build", "pending", 2, 2);
    run("build", "success", 3, 1);
    await team.waits(id, /^CI is running: build\.$/);
    run("build", "success", 4, 2);
    await team.until(() => shop.task(id).state === "done");
    assert.equal(shop.task(id).rounds, 1);
  });

  it("asks the merge queue again when the request never arrived", async () => {
    const team = await open();
    await team.hosted.protect({ hasMergeQueue: true });
    team.front.once(/^PUT .*merge-async$/, { answer: { status: 502, body: {} } });
    const { id, number } = await team.propose("Paint");
    await team.withCi(() => team.hosted.thread(number).pull.isQueued);
    assert.deepEqual(team.front.unmet(), []);
    assert.doesNotMatch(team.history(id), /let go/);
  });

  it("gives one branch at a time its turn where they must be up to date", async () => {
    const team = await open();
    await team.hosted.protect({ isStrict: true });
    const ids = [(await team.propose("One")).id, (await team.propose("Two")).id];
    team.push("main", "Meanwhile", { "b.txt": "two\n" });
    await team.lands(...ids);
    assert.deepEqual(
      ids.map((id) => team.history(id).match(/^It is brought up to date with/gm).length),
      [1, 1],
    );
  });

  it("takes a change out of the merge queue when the operator amends its task", async () => {
    const team = await open();
    const { shop, hosted } = team;
    await hosted.protect({ hasMergeQueue: true });
    const build = inTurn(writes({ "a.txt": "red\n" }), writes({ "a.txt": "blue\n" }));
    const { id } = await team.propose("Paint", build);
    await team.withCi(() => hosted.thread(1).pull.isQueued);
    shop.do("amend", { id, body: "Make it blue." });
    await team.withCi(() => hosted.thread(2)?.pull.isQueued);
    assert.deepEqual([hosted.thread(1).isOpen, hosted.thread(1).pull.isQueued], [false, false]);
    assert.equal(shop.task(id).rounds, 2);
  });

  it("does not import what somebody with no write access has labelled", async () => {
    const { shop, hosted } = await open();
    hosted
      .thread(await hosted.openIssue("writer", "Paint", ""))
      .labels.push({ name: "go", by: "reader" });
    assert.match(
      (await shop.cli("issues", "import", "--label", "go")).stdout,
      /labelled by reader/,
    );
    assert.deepEqual(shop.context.store.tasks.open(), []);
  });
});
