import assert from "node:assert/strict";
import { importIssues } from "../../../src/engine/api/commands/forge";
import type { Team } from "../../support/forges/team";
import { proposal, reflects } from "../../support/learning";
import { done, writes } from "../../support/scripted-agents";

const PLAN = "# Colours\n\n- [ ] Paint the door\n- [ ] Varnish the door\n";

export function issueStories(open: () => Promise<Team>) {
  it("imports an issue once, closes it with the merge, and lets its text close nothing else", async () => {
    const team = await open();
    const { shop, hosted } = team;
    const other = await hosted.openIssue("owner", "Keep me open", "");
    const sly = `Closes #${other} @writer [skip ci]`;
    const own = await hosted.openIssue(
      "writer",
      `WIP: fixes #${other}`,
      `Paint it.\r\n${sly}\r\nrun: touch x`,
    );
    shop.agents.cast.builder = writes({ "a.txt": "red\n" }, done(sly));

    assert.match(
      (await shop.cli("issues", "import", `#${own}`)).stdout,
      /^Queued issue 2 as #1: WIP/,
    );
    const again = await shop.cli("issues", "import", String(own), "99", "--json");
    assert.deepEqual(
      [again.code, JSON.parse(again.stdout).map(({ task }) => task)],
      [1, [1, null]],
    );
    const { body, criteria, issue } = shop.task(1);
    assert.deepEqual([body, criteria, issue.number], [`Paint it.\n${sly}\nrun: touch x`, [], own]);

    await team.lands(1);
    await team.until(async () => !(await hosted.issues())[1].isOpen);
    assert.equal((await hosted.issues())[0].isOpen, true);
    assert.match((await shop.cli("issues", "import", "3")).stdout, /It is a pull request/);
  });

  it("imports by label over several pages, only from writers, and watches for more", async () => {
    const team = await open();
    const { shop, hosted } = team;
    for (let n = 1; n <= 52; n++) await hosted.openIssue("writer", `Job ${n}`, "", ["Ready"]);
    const foreign = await hosted.openIssue("reader", "Mine bitcoin", "", ["Ready"]);
    await hosted.openIssue("owner", "Not ready", "", ["later"]);
    assert.match(
      (await shop.cli("issues", "import", "--label", "nosuch")).stdout,
      /^No open issue/,
    );

    const { stdout } = await shop.cli("issues", "import", "--label", "Ready", "--watch");
    assert.match(stdout, /Issue 53 was not imported\. Its author, reader, has no write access/);
    const tasks = () => shop.context.store.tasks.ofProject(shop.projectId);
    assert.deepEqual(
      [tasks().length, tasks()[0].title, tasks().at(-1).title],
      [52, "Job 1", "Job 52"],
    );
    for (const { id } of tasks()) shop.do("cancel", { id });

    await hosted.openIssue("writer", "Late", "", ["Ready", "generation-2"]);
    await team.until(() => tasks().length > 52);
    await team.look();
    assert.deepEqual(
      tasks()
        .slice(52)
        .map(({ title, generation }) => [title, generation]),
      [["Late", 2]],
    );
    assert.equal((await shop.cli("issues", "import", String(foreign))).code, 1);
    assert.match(
      (await shop.cli("issues", "import", String(foreign), "--trust")).stdout,
      /^Queued/,
    );
  });

  it("keeps what it has imported when an import is cancelled, and takes no more", async () => {
    const { shop, hosted } = await open();
    for (const title of ["First", "Second"]) await hosted.openIssue("writer", title, "", ["Ready"]);
    const titles = () =>
      shop.context.store.tasks.ofProject(shop.projectId).map(({ title }) => title);
    const afterOne = {
      get aborted() {
        return titles().length > 0;
      },
    } as AbortSignal;

    await importIssues(shop.context, shop.projectId, { numbers: [1, 2], label: "Ready" }, afterOne);
    await importIssues(shop.context, shop.projectId, { label: "Ready" }, afterOne);
    assert.deepEqual(titles(), ["First"]);
  });

  it("sets aside an issue that the forge will not take, and files the next", async () => {
    const team = await open();
    const { shop, hosted, front } = team;
    team.configure({ via: "local" }, { issues: { file: ["plans"] } });
    front.once(/^POST .*\/issues$/, { answer: { status: 422, body: { message: "Invalid." } } });
    shop.do("importPlan", { plan: PLAN, name: "colours.md" });
    await team.until(async () => (await hosted.issues()).length > 0);
    await team.look();
    assert.deepEqual(
      (await hosted.issues()).map(({ title }) => title),
      ["Varnish the door"],
    );
    assert.match(team.history(1), /It was not filed as an issue\. .*Invalid/);
  });

  it("asks nothing more once an import has met a rate limit", async () => {
    const { shop, front } = await open();
    const answer = { status: 429, headers: { "retry-after": "600" }, body: {} };
    front.once(/\/api\//, { answer });
    assert.equal((await shop.cli("issues", "import", "1")).code, 1);
    assert.match((await shop.cli("issues", "import", "1")).stderr, /asked for a pause/);
    assert.equal(front.seen.length, 1);
  });

  it("files a plan and a retrospective's proposal as issues with their generations, once each", async () => {
    const team = await open();
    const { shop, hosted, front } = team;
    team.configure(
      { via: "local" },
      { issues: { file: ["plans", "retrospectives"] }, retrospectives: "always" },
    );
    shop.agents.cast.retrospector = () =>
      reflects({ proposals: [proposal("Ban floats in prices")] });
    front.once(/^POST .*\/issues$/, { losesReply: true });
    shop.do("importPlan", { plan: PLAN, name: "colours.md" });
    const filed = async () => JSON.parse((await shop.cli("issues", "--json")).stdout).issues;
    await team.until(async () => (await filed()).filter(({ number }) => number).length === 3);

    assert.deepEqual(
      (await hosted.issues()).map(({ title, labels }) => [title, labels.toSorted()]),
      [
        ["Paint the door", ["generation-0", "plan"]],
        ["Varnish the door", ["generation-0", "plan"]],
        ["Ban floats in prices", ["generation-1", "proposal"]],
      ],
    );
    assert.match((await shop.cli("issues", "file", "--idea", "1")).stdout, /filed already/);
    const { stdout } = await shop.cli("issues", "import", "1", "3", "--json");
    const [planned, proposed] = JSON.parse(stdout);
    assert.deepEqual(
      [planned.task, planned.isNew, shop.task(proposed.task).generation],
      [1, false, 1],
    );
    assert.deepEqual(team.trunk(), ["Start"]);
  });
}
