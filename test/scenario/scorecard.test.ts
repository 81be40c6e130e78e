import assert from "node:assert/strict";
import { scorecardMarkdown } from "../../src/core/scorecard/markdown";
import { scorecardSchema } from "../../src/core/scorecard/shape";
import { sheetOf } from "../../src/core/scorecard/sheet";
import { forOperator } from "../../src/core/tasks/wait";
import { DAY_MS } from "../../src/core/time";
import { dateOf } from "../../src/engine/state/dates";
import { periodNamed, scorecardOf } from "../../src/engine/api/views/scorecard";
import { addPastBallot, addPastLanding, tally } from "../support/past-landings";
import { addPastProject, addPastTask } from "../support/past-work";
import { gives, writes } from "../support/scripted-agents";
import { type Shop, shops } from "../support/shop";

const cardOf = ({ context, projectId }: Shop, since = "all", stream: string | null = null) =>
  scorecardOf(context, projectId, periodNamed(since, context.now()), stream);
const tile = (card, name: string) => sheetOf(card).tiles.find(({ label }) => label === name);
const wordsOn = (card, name: string) =>
  [tile(card, name).value, ...tile(card, name).notes].join(", ");
const landing = ({ context, projectId }: Shop, past) => addPastLanding(context, projectId, past);

const testFile = (...names: string[]) =>
  `const { test } = require("node:test");\n${names.map((name) => `test("${name}", () => {});\n`).join("")}`;

describe("the scorecard", () => {
  const open = shops();

  it("tells of real landings and a revert, and goes to the work branch", async () => {
    // The count is far above the end of the output, which is all that the store keeps.
    const test = `'${process.execPath}' --test; seq 5000`;
    const files = { "a.test.js": testFile("one") };
    const shop = await open({ files, config: { checks: { test } } });
    const report = { status: "done", summary: "Sums add up.", notVerified: ["Very large sums."] };
    const sums = shop.add("Sums", writes({ "b.test.js": testFile("two", "three") }, gives(report)));
    const tax = shop.add("Tax", writes({ "c.test.js": testFile("four") }));
    await shop.settle();

    const card = scorecardSchema.parse(cardOf(shop));
    assert.equal(card.verdict, "2 changes landed; nothing needs you.");
    assert.deepEqual([card.tests.before, card.tests.after, card.tests.added], [1, 4, 3]);
    assert.deepEqual([card.lines.added, card.dependencies.added, card.cost.usd], [5, 0, 0.4]);
    assert.deepEqual(
      card.notVerified.map(({ text, tasks }) => [text, tasks]),
      [
        ["Ran outside the sandbox", [tax, sums]],
        ["The builder left things unchecked", [sums]],
        ["Reviewed by the builder's own model family", [tax, sums]],
      ],
    );

    shop.do("undo", { id: tax, reason: "Not yet.", rework: false });
    assert.match(cardOf(shop).verdict, /^1 change landed and 1 is being taken back;/);
    await shop.settle();
    const later = cardOf(shop);
    assert.match(later.verdict, /^1 change landed and 1 was taken back;/);
    assert.deepEqual([later.tests.after, later.tests.added, later.lines.added], [3, 2, 3]);
    const page = shop.repo.git(
      "show",
      `millwright/work:scorecards/${dateOf(shop.context.now())}.md`,
    );
    assert.match(page, /^# 1 change landed and 1 was taken back/);
    assert.match(page, /↶ #2 Tax \(taken back\)/);
  });

  it("moves the last look only when a person reads all of it", async () => {
    const shop = await open();
    landing(shop, { title: "Old \u001b[31m", changedAtMs: shop.context.now() - 2 * DAY_MS });
    for (const flags of [["--json"], ["--markdown"], ["--since", "7D"], []]) {
      const { stdout } = await shop.cli("scorecard", ...flags);
      assert.match(stdout, /1 change landed/);
      assert.ok(!stdout.includes("\u001b"));
    }
    const { stdout } = await shop.cli("scorecard");
    assert.match(stdout, /^Nothing new; nothing needs you\.\nshop · Since you last looked/);
    assert.match(stdout, /Next: millwright scorecard --since 7d/);

    const { lookedAtMs } = shop.context.store.projects.get(shop.projectId);
    shop.do("markRead", { until: new Date(0).toISOString() });
    assert.equal(shop.context.store.projects.get(shop.projectId).lookedAtMs, lookedAtMs);
    const wrong = await shop.cli("scorecard", "--since", "2026-02-30");
    assert.equal(wrong.code, 2);
    assert.match(wrong.stderr, /is not a period\.\nNext: /);
  });

  it("gives a command for the full lists that still works after this look", async () => {
    const shop = await open();
    const nowMs = shop.context.now();
    landing(shop, { title: "Seen before", changedAtMs: nowMs - 2 * DAY_MS });
    shop.do("markRead", { until: new Date(nowMs - DAY_MS).toISOString() });
    const ids = [1, 2, 3, 4, 5, 6, 7].map((at) =>
      landing(shop, { title: `Task ${at}`, notVerified: [`Case ${at} was not tried.`] }),
    );
    const glance = await shop.cli("scorecard");
    const [, command] = /^Full lists: millwright (.*)$/m.exec(glance.stdout);
    const { stdout } = await shop.cli(...command.split(" "));
    assert.match(stdout, /^# 7 changes landed/);
    for (const [at, id] of ids.entries()) {
      assert.ok(stdout.includes(`#${id} Task ${at + 1}`));
      assert.ok(stdout.includes(`\n  - Case ${at + 1} was not tried. (#${id})`));
    }
  });

  it("makes one line of a gap that 200 tasks share, and puts real gaps first", async () => {
    const shop = await open();
    shop.context.store.transaction(() => {
      for (let at = 0; at < 200; at++) {
        const gap = `Boundaries were not checked in ${at}.rb: the language is not covered.`;
        const gates = {
          boundaries: { notes: { ...tally("surface", "added"), notVerified: [gap] } },
        };
        landing(shop, { title: `Task ${at}`, stream: at % 2 ? "odd" : null, gates });
      }
    });
    const checks = { outcome: "skipped", summary: 'The config says "checks: none".' };
    landing(shop, { title: "Rash", gates: { checks, review: { outcome: "waived" } } });

    const { verdict, gaps, landed } = sheetOf(cardOf(shop));
    assert.equal(verdict, "201 changes landed (1 with no checks); nothing needs you.");
    assert.deepEqual(
      gaps.rows.map(({ text, aside }) => `${text}, ${aside}`),
      [
        "No checks ran, #201",
        "Landed over a reviewer's objections, #201",
        "In a language that the gates cannot read, 200 tasks",
      ],
    );
    assert.equal(gaps.more, undefined);
    assert.equal(cardOf(shop).gatesNotUsed.length, 3);
    assert.doesNotMatch(scorecardMarkdown(cardOf(shop)), /"Generated files current"/);
    assert.deepEqual([landed.rows.length, landed.rows[0].aside], [5, "100 changes"]);
    assert.equal(tile(cardOf(shop, "all", "odd"), "Public surface").value, "Unknown");
  });

  it("says unknown where nothing was recorded, and never zero", async () => {
    const shop = await open();
    addPastTask(shop.context, shop.projectId, { title: "Bare", sessions: [{ costUsd: null }] });
    shop.machine.settings({ concurrency: "many" });
    for (const name of ["Tests", "Lines", "Dependencies", "Public surface", "Cost", "Quota now"])
      assert.equal(tile(cardOf(shop), name).value, "Unknown", name);

    const boundaries = { notes: tally("dependencies", "added", "zod") };
    landing(shop, { title: "Known", gates: { boundaries }, sessions: [{ costUsd: 2 }] });
    const said = (name: string) => wordsOn(cardOf(shop), name);
    assert.equal(said("Dependencies"), "1 added, zod, 1 task not measured");
    assert.equal(said("Cost"), "$2.00, + an unknown amount");
  });

  it("keeps to its project, stream and period, and to the last round", async () => {
    const shop = await open();
    const { context, projectId } = shop;
    const sessions = [{ costUsd: 1 }];
    const paid = landing(shop, { title: "Paid", stream: "pay", sessions });
    const stale = {
      ...context.store.gateResults.ofTask(paid)[0],
      notes: { notVerified: ["Stale."] },
    };
    context.store.gateResults.record(paid, { ...stale, round: 0 });
    landing(shop, {
      title: "Old",
      stream: "pay",
      sessions,
      changedAtMs: context.now() - 2 * DAY_MS,
    });
    landing(shop, { title: "Lone", sessions });
    addPastLanding(context, addPastProject(context, "/other"), {
      title: "Far",
      stream: "pay",
      sessions,
    });

    const scopes = [cardOf(shop), cardOf(shop, "24h"), cardOf(shop, "24h", "pay")];
    assert.deepEqual(
      scopes.map(({ landed }) => landed.length),
      [3, 2, 1],
    );
    assert.deepEqual(
      scopes.map(({ cost }) => cost.usd),
      [3, 2, 1],
    );
    assert.deepEqual(scopes[0].notVerified, []);
    assert.throws(() => scorecardOf(context, projectId, { name: "", sinceMs: null }, "pya"), {
      next: "Choose one of: pay.",
    });
  });

  it("counts decisions by colour, and says what waits for the operator", async () => {
    const shop = await open();
    const { context, projectId } = shop;
    const wait = forOperator({ because: "It ran out of rounds.", next: "Retry it." });
    const tasks = ["A", "B"].map((title) =>
      addPastTask(context, projectId, { title, state: "failed", wait }),
    );
    const yellow = { colour: "yellow", state: "open" };
    for (const ballot of [
      {},
      { colour: "red", state: "open", question: "Use <b>[zod](x)</b>?" },
      { colour: "red", state: "replaced" },
      { colour: "red", state: "withdrawn" },
      { ...yellow, closesAtMs: context.now() + DAY_MS },
      { ...yellow, closesAtMs: context.now() - 1 },
    ])
      addPastBallot(context, projectId, { tasks, ...ballot });

    const card = cardOf(shop);
    assert.equal(card.verdict, "Nothing landed; 3 things need you.");
    assert.equal(wordsOn(card, "Decisions"), "4 raised, ◆ 1 red ▲ 2 yellow ● 1 green, 2 open");
    assert.deepEqual(
      sheetOf(card).needs.rows.map(({ mark }) => mark),
      ["red", "stopped", "yellow"],
    );
    assert.ok(scorecardMarkdown(card).includes(String.raw`Use \<b\>\[zod\](x)\</b\>?`));
  });
});
