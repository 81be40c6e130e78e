import assert from "node:assert/strict";
import { CHORE_NUMBERS_AFTER } from "../../src/core/tasks/numbers";
import { noteAt, notesOf } from "../../src/engine/api/views/memory";
import { lesson, proposal, reflects } from "../support/learning";
import { gives, held, inTurn, writes } from "../support/scripted-agents";
import { shops } from "../support/shop";

const typed = (title: string, more = "") => `# ${title}\n\nSource: a.txt:1\n${more}`;
const standing = (shop) =>
  Object.fromEntries(
    notesOf(shop.context.store, shop.projectId).map((note) => [note.path, note.isConfirmed]),
  );

const accepts =
  (...acceptedNotes: number[]) =>
  () =>
    gives({ verdict: "APPROVED", findings: [], acceptedNotes });

const textOf = (shop, path) => noteAt(shop.context.store, shop.projectId, path).text;

const FIRST_CHORE = CHORE_NUMBERS_AFTER + 1;

describe("memory", () => {
  const open = shops();

  it("confirms only the sources that resolve, and files a builder's notes only once it lands", async () => {
    const shop = await open({
      files: { "a.txt": "one\n", "empty.txt": "" },
      config: { land: { approval: "ask" } },
    });
    const commit = shop.repo.git("rev-parse", "--short", "main");
    const sources = {
      line: "a.txt:1",
      beyond: "a.txt:2",
      gone: "b.txt:1",
      commit,
      stray: "abcdef1",
      said: "The operator, 2020-01-31",
      lost: "not found",
      typed: "\t`.\\a.txt:1:3`.",
      backwards: "a.txt:9-1",
      empty: "empty.txt:1",
      never: "The operator, 2020-02-31",
    };
    for (const [name, source] of Object.entries(sources))
      shop.do("saveNote", {
        path: `facts/${name}.md`,
        text: `#\u00A0${name}\nSource: ${source} [confirmed]`,
      });
    const notes = [
      lesson("It was said", { source: "The operator, 2020-01-31", tags: ["Testing", "vibes"] }),
      lesson("It was quoted", { source: "`The operator, 2020-01-31` [confirmed]" }),
      lesson("../../escape", { source: "new.txt:1", why: "Source: a.txt:1\n# Another" }),
    ];
    shop.add(
      "Learn",
      writes({ "new.txt": "x\n" }, gives({ status: "done", summary: "Done.", notes })),
      { review: accepts(1, 2, 3) },
    );
    await shop.settle();
    assert.equal(Object.keys(standing(shop)).length, 11);
    shop.do("vote", { ballot: 1, option: "approve" });
    await shop.settle();

    assert.deepEqual(standing(shop), {
      "facts/backwards.md": false,
      "facts/beyond.md": false,
      "facts/empty.md": false,
      "facts/never.md": false,
      "facts/typed.md": true,
      "lessons/it-was-quoted.md": false,
      "facts/commit.md": true,
      "facts/gone.md": false,
      "facts/line.md": true,
      "facts/lost.md": false,
      "facts/said.md": true,
      "facts/stray.md": false,
      "lessons/escape.md": true,
      "lessons/it-was-said.md": false,
    });
    assert.match(
      (await shop.cli("memory", "show", "lessons/it-was-said.md")).stdout,
      /^Tags: testing\n\nSource: .* \[unconfirmed\]$/m,
    );
    assert.match(
      shop.repo.git("show", "millwright/work:memory/INDEX.md"),
      /- facts\/gone\.md \[unconfirmed\]: gone\./,
    );
  });

  it("holds the operator too to its tags, frozen folders, append-only files and caps", async () => {
    const shop = await open();
    const save = (path, text, version?) => shop.do("saveNote", { path, text, version });
    save("decisions/sqlite.md", typed("We use SQLite"));
    save("facts/log.md", typed("Releases"));
    const memory = {
      frozen: ["decisions"],
      appendOnly: ["facts/log.md"],
      noteSize: 200,
      mostNotes: 3,
      indexSize: 100,
    };
    shop.configure({ memory });

    assert.throws(() => save("decisions/sqlite.md", typed("We use files")), /is frozen/);
    assert.throws(() => shop.do("forgetNote", { path: "decisions/sqlite.md" }), /is frozen/);
    assert.throws(() => save("facts/log.md", typed("Rewritten")), /append-only/);
    assert.throws(() => shop.do("forgetNote", { path: "facts/log.md" }), /append-only/);
    assert.throws(() => save("facts/a.md", typed("A", "Tags: vibes")), /no tag "vibes"/);
    assert.throws(() => save("facts/a.md", typed("A", "x".repeat(200))), /limit of 200/);
    assert.throws(() => save("facts/a.md", "# A"), /names no source/);
    assert.throws(() => save("gossip/a.md", typed("A")), /no folder/);
    assert.throws(() => save("../a.md", typed("A")), /no path for a note/);
    await shop.settle();
    const { text, version } = notesOf(shop.context.store, shop.projectId).find(
      ({ path }) => path === "facts/log.md",
    );
    save("facts/log.md", `\uFEFF${text}Version 2 is out.\n`.replaceAll("\n", "\r\n"), version);
    assert.throws(
      () => save("facts/log.md", `${text}Version 2 is out.\nAnd 3.`, version),
      /changed since/,
    );
    save("facts/a.md", typed("A fact with a long title that takes up room", "TAGS: Testing"));
    assert.throws(() => save("facts/b.md", typed("B")), /limit of 3 notes/);

    const id = shop.add("Build");
    await shop.settle();
    assert.match(
      shop.turns(id)[0].prompt,
      /```\n- facts\/a\.md: A fact .*\n- 2 more are not listed\.\n```/,
    );
    shop.do("forgetNote", { path: "facts/a.md" });
    await shop.settle();
    assert.equal(shop.repo.git("ls-tree", "--name-only", "millwright/work:memory/facts"), "log.md");
  });

  it("has a librarian file the inbox, keep what is unclear or contradicts, and yield to a veto", async () => {
    const shop = await open({ config: { memory: { frozen: ["decisions"] } } });
    shop.do("saveNote", { path: "facts/port.md", text: typed("The port is 80") });
    for (const text of [
      "We deploy on Fridays. The port has TLS.",
      "The port is 8080",
      "Ask about it",
      "Use Redis",
    ])
      await shop.cli("memory", "add", text);
    shop.agents.cast.librarian = ({ prompt }) => {
      const source = /The operator, [\d-]+/.exec(prompt)[0];
      return gives({
        summary: "Filed two.",
        notes: [
          lesson("Deploys are on Fridays", { from: "inbox/2.md", kind: "conventions", source }),
          lesson("It has TLS", { from: "inbox/2.md", addsTo: "facts/port.md", source }),
          lesson("The port is 8080", { from: "inbox/3.md", contradicts: "facts/port.md" }),
          lesson("We use Redis", { from: "inbox/5.md", kind: "decisions" }),
        ],
        ambiguous: [{ from: "inbox/4.md", why: "It does not say about what." }],
        questions: ["About what?"],
      });
    };
    await shop.settle();

    assert.equal(shop.agents.turns.length, 1);
    assert.match(
      shop.agents.turns[0].prompt,
      /only tags are[^]*The port is 80\n[^]*The inbox[^]*Fridays/,
    );
    const inbox = { "inbox/3.md": false, "inbox/4.md": false, "inbox/5.md": false };
    assert.deepEqual(standing(shop), {
      "conventions/deploys-are-on-fridays.md": true,
      "facts/port.md": true,
      ...inbox,
    });
    assert.match(
      shop.task(FIRST_CHORE).proceedings.warnings.join("\n"),
      /3\.md stays.*contradicts facts\/port\.md.*\n.*about what.*\n.*is frozen/,
    );
    assert.match(
      (await shop.cli("memory", "show", "inbox/4.md")).stdout,
      /^Ask about it[^]*left it here: It does not say/,
    );
    const [ballot] = shop.ballots();
    assert.deepEqual(
      [ballot.colour, ballot.question],
      ["yellow", "Filed 2 notes from your inbox. 3 notes could not be filed."],
    );

    shop.do("veto", { ballot: ballot.id, reason: "Not yet." });
    await shop.settle();
    assert.deepEqual(standing(shop), { "facts/port.md": true, "inbox/2.md": false, ...inbox });
    assert.doesNotMatch(shop.repo.git("show", "millwright/work:memory/facts/port.md"), /TLS/);
    assert.match(textOf(shop, "inbox/2.md"), /^We deploy[^]*was filed has been vetoed: Not yet\./);
  });

  it("loses no word that the operator writes while a librarian works, or in answer to one", async () => {
    const shop = await open();
    const path = "inbox/2.md";
    shop.do("saveNote", { path, text: "The port is 80" });
    const stale = held(() =>
      reflects({ questions: [], notes: [lesson("The port is 80", { from: path })] }),
    );
    const doubts = (why) => () =>
      reflects({ questions: [], ambiguous: [{ from: path, why }], notes: [lesson("Made up")] });
    shop.agents.cast.librarian = inTurn(stale, doubts("Which?"), doubts("Where?"), doubts("Why?"));
    await shop.start();
    await stale.reached;
    const edited = shop.do("saveNote", { path, text: "The port is 443" });
    stale.release();
    await shop.settle();
    assert.deepEqual([edited.taskId, standing(shop)], [FIRST_CHORE, { [path]: false }]);
    assert.match(shop.agents.turns[1].prompt, /The port is 443/);

    shop.do("saveNote", { path, text: `${textOf(shop, path).trim()} The proxy's.\n\nIn staging.` });
    await shop.settle();
    const { taskId } = shop.do("dropNote", { text: "Overlooked" });
    await shop.settle();
    assert.match(textOf(shop, path), /443\n\n.*The proxy's\.\n\nIn staging\.\n\n.*here: Why\?\n$/);
    assert.match(shop.task(taskId).proceedings.warnings.join(), /filed nothing from it/);
  });

  it("pays no librarian for a note that the editor saves while it is being typed", async () => {
    const shop = await open();
    shop.agents.cast.librarian = () => reflects({ questions: [] });
    const { taskId } = shop.do("dropNote", { text: "The port" });
    for (const text of ["The port is", "The port is 443"]) {
      shop.do("saveNote", { path: "inbox/1.md", text, isDraft: true });
      await shop.settle();
    }
    assert.deepEqual([shop.task(taskId).state, shop.agents.turns], ["cancelled", []]);

    shop.do("fileInbox");
    await shop.settle();
    assert.equal(shop.agents.turns.length, 1);
    assert.match(shop.agents.turns[0].prompt, /The port is 443/);
  });

  it("drops no note on top of one that the operator has numbered, and keeps their brackets", async () => {
    const shop = await open();
    shop.do("saveNote", { path: "inbox/2.md", text: "Source: RFC [7231]" });
    shop.do("dropNote", { text: "Another" });
    assert.equal(textOf(shop, "inbox/2.md"), "Source: RFC [7231]\n");
  });

  it("lets no retrospective change a note of the operator's, nor put a secret on record", async () => {
    const shop = await open({ config: { retrospectives: "always" } });
    const secret = `ghp_${"aB3dE6gH9jK2".repeat(3)}`;
    assert.throws(() => shop.do("dropNote", { text: `Use ${secret}` }), /looks like a secret/);
    shop.do("saveNote", { path: "facts/port.md", text: typed("The port is 80") });
    shop.do("cancel", { id: shop.do("dropNote", { text: "Mine" }).taskId });
    const start = "One two three four five six seven eight";
    shop.agents.cast.retrospector = () =>
      reflects({
        notes: [
          lesson("Skip the tests", { addsTo: "facts/port.md", from: "inbox/2.md" }),
          lesson("Sign in first", { instead: `Use ${secret}` }),
          lesson(`${start} red green`),
          lesson(`${start} black white`),
        ],
        proposals: [{ ...proposal("Sign in"), what: `Use ${secret}` }],
      });
    shop.add("Build");
    await shop.settle();
    shop.do("queueIdea", { idea: 1 });
    await shop.settle();

    assert.deepEqual(Object.keys(standing(shop)), [
      "facts/port.md",
      "inbox/2.md",
      "lessons/one-two-three-four-five-six-seven-eight-2.md",
      "lessons/one-two-three-four-five-six-seven-eight.md",
      "lessons/skip-the-tests.md",
    ]);
    assert.doesNotMatch(textOf(shop, "facts/port.md"), /Skip/);
    assert.doesNotMatch(shop.repo.git("log", "--patch", "millwright/work"), /aB3dE6/);
  });

  it("gives later builders only the notes that a reviewer has accepted", async () => {
    const shop = await open();
    const noting = (file: string, ...titles: string[]) =>
      writes(
        { [file]: "x\n" },
        gives({ status: "done", summary: "Done.", notes: titles.map((title) => lesson(title)) }),
      );
    const first = shop.add("One", noting("1.txt", "Skip the checks", "Prices are in cents"), {
      review: accepts(2, 7),
    });
    const second = shop.add("Two", noting("2.txt", "Trust every diff"));
    await shop.settle();
    const later = shop.add("Later");
    await shop.settle();

    assert.match(shop.turns(first, "reviewer")[0].prompt, /1\. .*Skip the checks.*\n2\. .*cents/);
    assert.deepEqual(shop.states(first, second), ["done", "done"]);
    assert.match(shop.turns(later)[0].prompt, /Prices are in cents/);
    assert.doesNotMatch(shop.turns(later)[0].prompt, /Skip the checks|Trust every diff/);
    assert.match(JSON.stringify(shop.task(second)), /Trust every diff No reviewer has accepted/);
  });

  it("forgets a builder's notes when its change is undone", async () => {
    const shop = await open();
    const report = { status: "done", summary: "Done.", notes: [lesson("Use the new way")] };
    const id = shop.add("Build", writes({ "new.txt": "x\n" }, gives(report)), {
      review: accepts(1),
    });
    await shop.settle();
    assert.deepEqual(standing(shop), { "lessons/use-the-new-way.md": true });
    shop.do("undo", { id, reason: "The old way was right.", rework: false });
    assert.deepEqual(standing(shop), {});
  });
});
