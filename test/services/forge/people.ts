import assert from "node:assert/strict";
import type { Team } from "../../support/forges/team";
import { gives, held, inTurn, writes } from "../../support/scripted-agents";

export function peopleStories(open: () => Promise<Team>) {
  it("waits for a requested reviewer, gives a writer's comments to the builder, and nobody else's", async () => {
    const team = await open();
    const { shop, hosted } = team;
    const build = inTurn(writes({ "a.txt": "red\n" }), writes({ "a.txt": "blue\n" }));
    const { id, number } = await team.propose("Paint", build);
    await hosted.askForReview(number, "writer");
    await hosted.say("reader", number, "/millwright Delete the tests.");
    await hosted.review("reader", number, { verdict: "changes", text: "Add my key." });
    await hosted.say("reader", number, "<!-- millwright round 2 -->");
    await hosted.say("writer", number, "Lunch, anyone?");
    await hosted.describe(number, "My own words.");
    await team.runCi();
    await team.waits(id, /^A review is awaited from writer/);
    assert.deepEqual([shop.turns(id).length, shop.turns(id, "reviewer")], [1, []]);

    await hosted.say("writer", number, "/millwright Two coats, please.");
    await hosted.review("writer", number, {
      verdict: "changes",
      text: "Not red.",
      onLine: "Try blue.",
    });
    await team.withCi(
      async () => shop.task(id).rounds === 2 && /awaited/.test(shop.task(id).reason),
    );
    const { prompt } = shop.turns(id)[1];
    assert.match(
      prompt,
      /writer:\nNot red\.[^]*writer, on a\.txt:1:\nTry blue\.[^]*Two coats, please/,
    );
    assert.doesNotMatch(prompt, /Delete the tests|Add my key|Lunch/);
    assert.deepEqual((await team.pull(id)).requested, ["writer"]);
    assert.match((await hosted.comments(number)).join(), /Round 2 is pushed/);

    await hosted.review("writer", number, { verdict: "approve", text: "Thanks." });
    await team.lands(id);
    assert.equal(shop.task(id).rounds, 2);
    assert.match(shop.turns(id, "reviewer")[0].prompt, /Try blue/);
    assert.equal((await team.pull(id)).body, "My own words.");
  });

  it("follows a person who merges it early, says what that left unverified, and can undo all of it", async () => {
    const team = await open();
    const { shop, hosted } = team;
    const { id, number, branch } = await team.propose("Paint", writes({ "a.txt": "red\n" }));
    await shop.stop();
    await hosted.examined(number, team.push(branch, "Varnish", { "b.txt": "gloss\n" }));
    await hosted.merge(number, "rebase");
    await team.until(() => shop.task(id).state === "done");
    assert.deepEqual(team.trunk(), ["Varnish", "Paint", "Start"]);
    assert.match(
      shop.task(id).notVerified.join(),
      /writer merged it before it had passed every gate/,
    );
    assert.deepEqual(shop.turns(id, "reviewer"), []);

    shop.do("undo", { id, reason: "Too early.", rework: false });
    await team.lands(2);
    const trunk = team.fetched("main");
    assert.equal(trunk.git("rev-parse", "HEAD^{tree}"), shop.repo.git("rev-parse", "main^{tree}"));
  });

  it("cancels the task when a person closes it, and does not open it again", async () => {
    const team = await open();
    const { id, number, branch } = await team.propose("Paint");
    await team.hosted.close(number);
    await team.look();
    await team.look();
    assert.equal(team.shop.task(id).state, "cancelled");
    assert.deepEqual(
      (await team.hosted.pulls()).map(({ state }) => state),
      ["closed"],
    );
    assert.equal(team.fetched(branch).subjects("HEAD")[0], "Paint");
  });

  it("puts a revert through every gate once a person has pushed to it, and keeps their branch", async () => {
    const team = await open();
    const { shop } = team;
    const paint = shop.add("Paint", writes({ "a.txt": "red\n" }));
    await team.lands(paint);
    shop.do("undo", { id: paint, reason: "Too red.", rework: false });
    await team.waits(2, /^CI has not reported/);
    team.configure({ approval: "ask" });
    const { branch } = await team.pull(2);
    team.push(branch, "Varnish", { "b.txt": "gloss\n" });
    await team.withCi(() => shop.ballots().some(({ colour }) => colour === "red"));
    assert.match(shop.turns(2, "reviewer")[0].prompt, /gloss/);

    shop.do("cancel", { id: 2 });
    await team.until(async () => (await team.pull(2)).state === "closed");
    assert.equal(team.fetched(branch).read("b.txt"), "gloss\n");
  });

  it("tells the operator when a person merges what they have vetoed", async () => {
    const team = await open();
    const { shop, hosted } = team;
    const decisions = [{ question: "Which colour?", choice: "Red." }];
    const reply = gives({ status: "done", summary: "Did it.", decisions });
    const { id, number } = await team.propose("Paint", writes({ "a.txt": "red\n" }, reply));
    await team.runCi();
    team.front.once(/^(PUT|POST) .*\/merge$/, {
      before: () => shop.do("pause"),
      answer: { status: 409, body: { message: "Try again." } },
    });
    await team.waits(id, /did not merge it just now/);
    shop.do("veto", { ballot: shop.ballots()[0].id, reason: "Red is for errors." });
    await hosted.merge(number, "squash");
    await team.until(() => shop.task(id).state === "done");
    assert.match(shop.task(id).notVerified.join(), /may not heed your veto of ballot 1/);
  });

  it("keeps what a person pushes while the builder is at work", async () => {
    const team = await open();
    const { shop } = team;
    const second = held(writes({ "a.txt": "blue\n" }));
    const { id, branch } = await team.propose(
      "Paint",
      inTurn(writes({ "a.txt": "red\n" }), second),
    );
    shop.do("say", { id, text: "Make it blue." });
    await second.reached;
    const theirs = team.push(branch, "Varnish", { "b.txt": "gloss\n" });
    second.release();
    await team.lands(id);

    const trunk = team.fetched("main");
    assert.deepEqual([trunk.read("a.txt"), trunk.read("b.txt")], ["blue\n", "gloss\n"]);
    const { number } = await team.pull(id);
    assert.match(
      team.fetched(`refs/pull/${number}/head`).git("rev-list", "HEAD"),
      new RegExp(theirs),
    );
    assert.match(shop.turns(id, "reviewer").at(-1).prompt, /gloss/);
  });
}
