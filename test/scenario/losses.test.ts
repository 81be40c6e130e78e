import assert from "node:assert/strict";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { done, gives, inTurn, type Script, writes } from "../support/scripted-agents";
import { type Files, Repo, writeFiles } from "../support/machine";
import { type Shop, shops } from "../support/shop";

function addSubmodule(shop: Shop) {
  const kit = shop.machine.repo("kit", { "k.txt": "one\n" });
  shop.repo.git("-c", "protocol.file.allow=always", "submodule", "add", kit.path, "kit");
  shop.repo.git("commit", "--message", "Add the kit");
}

const links =
  (path: string, target: string): Script =>
  (turn) => (symlinkSync(target, join(turn.cwd, path)), done());

describe("what a builder did", () => {
  const open = shops();

  it("promise 6: all that a builder did lands, or the task names what did not", async () => {
    const shop = await open({
      files: { ".gitignore": "lib/\ndist/\n.env\n" },
      config: { copy: [".env"] },
    });
    addSubmodule(shop);
    shop.repo.write({ ".env": "MODE=a\n" });
    const lost = { "kit/k.txt": "two\n", "lib/sum.sh": "", ".env": "MODE=b\n" };
    const deaf = shop.add(
      "Deaf",
      inTurn(writes({ ...lost, "a.txt": "" }), () => done()),
    );
    const built = shop.add("Built", (turn) => {
      writeFileSync(
        Buffer.concat([Buffer.from(turn.cwd), Buffer.from("/caf\xe9\n", "latin1")]),
        "x",
      );
      return writes({ "dist/app.js": "" })(turn);
    });
    await shop.settle();

    assert.deepEqual(shop.states(deaf, built), ["waiting", "done"]);
    assert.match(shop.task(deaf).reason, /lib\/sum\.sh.*\.env.*kit\/k\.txt/);
    assert.equal(shop.task(built).rounds, 1);
    assert.equal(shop.repo.git("show", "--format=", "--name-only", "main"), '"caf\\351\\n"');
    assert.equal(shop.repo.git("status", "--short", "--untracked-files=no"), "");

    shop.do("amend", { id: deaf, allow: ["loss:kit", "loss:lib", "loss:.env", "package:lib"] });
    shop.do("retry", { id: deaf });
    await shop.settle();
    assert.equal(shop.repo.git("show", "--format=", "--name-only", "main"), "a.txt\nlib/sum.sh");
    assert.match(shop.task(deaf).notVerified.join(), /kit\/k\.txt cannot land.*You allowed/);
  });

  it("goes back to the builder, which mends it or says why it may go", async () => {
    const shop = await open({ files: { ".gitignore": "lib/\n*.sh\n" } });
    addSubmodule(shop);
    shop.repo.write({ ".git/info/exclude": "*.sql\n" });
    const first = writes({
      "kit/k.txt": "debug\n",
      "lib/a.sql": "a",
      "try.sh": "",
      "mine.sql": "",
    });
    const unchanged = [{ path: "kit/k.txt", reason: "It was only for debugging." }];
    const second = writes(
      { ".gitignore": "*.sh\n", "try.sh": null },
      gives({ status: "done", summary: "Mended.", unchanged }),
    );
    const id = shop.add("Mend", inTurn(first, second), { allow: ["package:lib"] });
    await shop.settle();

    assert.match(shop.turns(id)[1].prompt, /hides lib\/a\.sql, try\.sh, which/);
    assert.equal(
      shop.repo.git("show", "--format=", "--name-only", "main"),
      ".gitignore\nlib/a.sql\nmine.sql",
    );
    assert.match(shop.task(id).notVerified.join(), /kit\/k\.txt cannot land.*only for debugging/);
  });

  it("goes back if it adds a submodule, and lands as plain files only when that is meant", async () => {
    const shop = await open();
    const kit = shop.machine.repo("kit", { "k.txt": "one\n" });
    const adds =
      (path: string): Script =>
      (turn) => {
        const own = new Repo(turn.cwd, shop.machine.env);
        own.git("-c", "protocol.file.allow=always", "submodule", "add", kit.path, path);
        return done();
      };
    const unchanged = [{ path: "one", reason: "It is fine." }];
    const insists = () => gives({ status: "done", summary: "Did it.", unchanged });
    const allow = ["package:*", "auto-run:*"];
    const deaf = shop.add("Deaf", inTurn(adds("one"), insists), { allow });
    await shop.settle();
    const heeds = shop.add("Heeds", inTurn(adds("two"), writes({ ".gitmodules": null })), {
      allow,
    });
    await shop.settle();

    assert.deepEqual(shop.states(deaf, heeds), ["waiting", "done"]);
    assert.match(shop.task(deaf).reason, /new submodule one cannot land/);
    assert.match(shop.turns(heeds)[1].prompt, /new submodule two cannot land.*\.gitmodules/);
    assert.equal(shop.repo.git("show", "--format=", "--name-only", "main"), "two/k.txt");
  });

  it("is named if it is left in the stash, unlike the operator's own or one that is taken back", async () => {
    const shop = await open({
      files: { "a.txt": "one\n", "z.txt": "" },
      settings: { concurrency: 1 },
    });
    const stashes =
      (files: Files): Script =>
      (turn) => {
        shop.repo.write({ "z.txt": "the operator's" });
        shop.repo.git("stash");
        writeFiles(turn.cwd, files);
        new Repo(turn.cwd, shop.machine.env).git("stash", "--include-untracked");
        return done();
      };
    const pops: Script = (turn) => (
      new Repo(turn.cwd, shop.machine.env).git("stash", "pop"),
      done()
    );
    const left = shop.add("Left", async (turn) => {
      await stashes({ "a.txt": "two\n", "new.txt": "" })(turn);
      return writes({ "b.txt": "" })(turn);
    });
    await shop.settle();
    const popped = shop.add("Popped", inTurn(stashes({ "c.txt": "" }), pops));
    await shop.settle();

    const said = shop.task(left).notVerified.join();
    const [, command] = /edit to a\.txt, new\.txt was left in git's stash.*"git (.+?)"/.exec(said);
    assert.match(shop.repo.git(...command.split(" ")), /^\+two$/m);
    assert.doesNotMatch(said, /z\.txt/);
    assert.deepEqual(shop.states(left, popped), ["done", "done"]);
    assert.doesNotMatch(shop.task(popped).notVerified.join(), /stash/);
  });

  it("is made again after a conflict with no markers, or the task stops", async () => {
    const files = { ".gitattributes": "*.lock -merge\n", "a.lock": "base\n", "b.lock": "base\n" };
    const shop = await open({ files });
    const clashes =
      (path: string): Script =>
      (turn) => {
        shop.repo.commit("By hand", { [path]: "base\ntrunk\n" });
        return writes({ [path]: "base\ntask\n", [`${path}.txt`]: "" })(turn);
      };
    const redoes: Script = (turn) =>
      writes({ "a.lock": `${readFileSync(join(turn.cwd, "a.lock"), "utf8")}task\n` })(turn);
    const heeds = shop.add("Heeds", inTurn(clashes("a.lock"), redoes));
    const deaf = shop.add(
      "Deaf",
      inTurn(clashes("b.lock"), () => done()),
      { after: [heeds] },
    );
    await shop.settle();

    const { prompt } = shop.turns(heeds)[1];
    assert.match(
      prompt,
      /no conflict markers: the worktree holds trunk's version\. Make your change again/,
    );
    assert.match(prompt, /from a\.lock:\n@@.*\n base\n\+task/);
    assert.doesNotMatch(prompt, /delete the markers/);
    assert.equal(shop.repo.read("a.lock"), "base\ntrunk\ntask\n");
    assert.deepEqual(shop.states(heeds, deaf), ["done", "waiting"]);
    assert.match(shop.task(deaf).reason, /dropped the task's change to b\.lock/);
  });

  // Trunk takes each of these texts during a round, and the builder always writes its own.
  const own = "base\ntask\n";
  for (const [what, onTrunk, state] of [
    ["has taken its change back", ["base\ntrunk\n", "base\n"], "done"],
    ["has added the same line elsewhere", ["task\nbase\n"], "waiting"],
    ["keeps its change", ["base\ntrunk\n"], "waiting"],
    ["has taken back only a part", ["base\ntrunk\nmore\n", "base\ntrunk\n"], "waiting"],
  ] as const) {
    it(`is ${state} if it writes its old text back, and trunk ${what}`, async () => {
      const files = { ".gitattributes": "*.lock -merge\n", "a.lock": "base\n" };
      const shop = await open({ files });
      const id = shop.add("Lock", (turn) => {
        const text = onTrunk[turn.round - 1];
        if (text) shop.repo.commit("By hand", { "a.lock": text });
        return writes({ "a.lock": own, "b.txt": "" })(turn);
      });
      await shop.settle();

      assert.equal(shop.task(id).state, state, shop.task(id).reason);
      assert.equal(shop.repo.read("a.lock"), state === "done" ? own : onTrunk.at(-1));
      if (state === "waiting") assert.match(shop.task(id).reason, /dropped the task's change/);
    });
  }

  it("counts for the operator's own edits too, when they take a task over", async () => {
    const shop = await open({
      files: { ".gitignore": "lib/\n.env\n" },
      config: { copy: [".env"], land: { approval: "ask" } },
    });
    shop.repo.write({ ".env": "MODE=a\n" });
    const id = shop.add("B", inTurn(writes({ "b.txt": "" }), writes({ ".gitignore": ".env\n" })), {
      allow: ["package:lib"],
    });
    await shop.settle();
    shop.do("takeOver", { id });
    await shop.settle();
    writeFiles(shop.turns(id)[0].cwd, { "lib/mine.sh": "mine", ".env": "MODE=b\n" });
    shop.do("handBack", { id });
    await shop.settle();
    shop.do("vote", { ballot: shop.ballots()[0].id, option: "approve" });
    await shop.settle();

    assert.equal(shop.repo.read("lib/mine.sh"), "mine");
    assert.match(
      shop.task(id).notVerified.join(),
      /\.env cannot land.*when you took the task over/,
    );
  });

  it("lands a link that leads out only by a vote, whatever gates the workflow lists", async () => {
    const shop = await open();
    const phases = "phases:\n  build: { role: builder, gates: [], then: land }\n";
    shop.repo.write({ ".millwright/workflows/bare.yaml": `description: Bare\n${phases}` });
    const inside = shop.add("Inside", links("near", "a.txt"), { workflow: "bare" });
    const outside = shop.add("Outside", links("far", "../notes"), { workflow: "bare" });
    await shop.settle();
    assert.deepEqual(shop.states(inside, outside), ["done", "waiting"]);
    assert.match(shop.task(outside).reason, /far a link that leads out.*to \.\.\/notes/);

    shop.do("vote", { ballot: shop.ballots()[0].id, option: "approve" });
    await shop.settle();
    assert.equal(shop.repo.git("show", "main:far"), "../notes");
  });
});
