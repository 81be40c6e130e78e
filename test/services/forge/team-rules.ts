import assert from "node:assert/strict";
import type { Team } from "../../support/forges/team";
import { gives, inTurn, writes } from "../../support/scripted-agents";

const TEMPLATE =
  "## What and why\r\n\r\nFixes # (issue)\r\n\r\n## Risks\r\n\r\n- [ ] Tests pass\r\n";

const paintsTwice = () => inTurn(writes({ "a.txt": "red\n" }), writes({ "a.txt": "blue\n" }));

export function teamStories(open: () => Promise<Team>) {
  it("fills in the template, reviews first and leaves the merge to people, which closes the operator's issue", async () => {
    const team = await open();
    const { shop, hosted } = team;
    team.configure({ merge: "people" });
    team.push("main", "Add a template", { ".github/PULL_REQUEST_TEMPLATE.md": TEMPLATE });
    const issue = await hosted.openIssue("writer", "It is grey", "");
    const template = { sections: [{ heading: "Risks", text: "None." }], ticked: ["Tests pass"] };
    const build = writes(
      { "a.txt": "red\n" },
      gives({ status: "done", summary: "Red.", template }),
    );
    const { id, number, body } = await team.propose("Paint", build, { body: `Closes #${issue}.` });
    assert.match(shop.turns(id)[0].prompt, /## Risks/);
    assert.match(
      body,
      /## What and why\n\nCloses #1\n[^]*Red\.[^]*## Risks\n\n- \[x\] Tests pass[^]*None\./,
    );

    await hosted.askForReview(number, "writer");
    await team.withCi(() => /left for people to merge/.test(shop.task(id).reason));
    assert.equal(shop.turns(id, "reviewer").length, 1);
    shop.do("amend", { id, title: "Paint it red" });
    await team.until(async () => (await team.pull(id)).title === "Paint it red");
    await team.waits(id, /left for people to merge/);
    assert.equal((await team.pull(id)).state, "open");

    await hosted.merge(number, "squash");
    await team.lands(id);
    assert.doesNotMatch(shop.task(id).notVerified.join(), /merged/);
    await team.until(async () => !(await hosted.issues())[0].isOpen);
  });

  it("pushes to a fork when the token cannot write, and hears the maintainers", async () => {
    const team = await open();
    const { shop, hosted, front } = team;
    const fork = await hosted.fork();
    shop.machine.env.FORGE_TOKEN = fork.token;
    shop.repo.git("remote", "rename", "origin", "upstream");
    shop.repo.git("remote", "add", "origin", `${front.url}/${fork.path}.git`);
    team.configure({ remote: "upstream" });
    assert.match((await shop.cli("doctor")).stdout, /reader\/shop-\d+, for pull requests to/);
    front.once(/^POST .*\/pulls$/, { losesReply: true });
    const { id, number } = await team.propose("Paint", paintsTwice());
    const branchesAt = (url: string) => shop.repo.git("ls-remote", "--heads", url);
    assert.match(branchesAt(fork.gitUrl), /millwright/);
    assert.doesNotMatch(branchesAt(hosted.gitUrl), /millwright/);

    await hosted.say("writer", number, "/millwright Make it blue.");
    await team.withCi(
      () => shop.task(id).rounds === 2 && /left for people/.test(shop.task(id).reason),
    );
    await hosted.merge(number, "squash");
    await team.lands(id);
    assert.deepEqual(
      [team.fetched("main").read("a.txt"), (await hosted.pulls()).length],
      ["blue\n", 1],
    );
    assert.doesNotMatch(branchesAt(fork.gitUrl), /millwright/);
  });

  it("makes a merge commit where squashing is forbidden, and can undo it", async () => {
    const team = await open();
    const { shop, hosted } = team;
    await hosted.allowOnly("merge");
    const { id } = await team.propose("Paint", writes({ "a.txt": "red\n" }));
    await team.lands(id);
    assert.equal(team.fetched("main").git("log", "-1", "--format=%p").split(" ").length, 2);
    shop.do("undo", { id, reason: "Not wanted.", rework: false });
    await team.lands(id + 1);
    assert.equal(team.fetched("main").read("a.txt"), "one\n");
  });

  it("keeps the branch to one commit where only a rebase is allowed", async () => {
    const team = await open();
    const { shop, hosted } = team;
    const { id, head } = await team.propose("Paint", paintsTwice());
    await hosted.report(head, "build", "failure");
    await team.until(async () => (await team.pull(id)).head !== head);
    await hosted.allowOnly("rebase");
    await team.lands(id);
    assert.deepEqual(team.trunk(), ["Paint", "Start"]);
    assert.equal(team.fetched("main").read("a.txt"), "blue\n");
    assert.doesNotMatch(shop.task(id).notVerified.join(), /merged/);
  });
}
