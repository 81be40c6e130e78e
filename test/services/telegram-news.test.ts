// What the bot says unasked, and what its buttons do.
import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { DAY_MS } from "../../src/core/time";
import { post, revise } from "../../src/engine/api/chat/outbox";
import { labels, type Phone, phones, pressOf } from "../support/phone";
import { done, gives, held, writes } from "../support/scripted-agents";
import { writeFiles } from "../support/machine";

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const ASKS = { land: { approval: "ask" } };

const paintsRed = writes(
  { "paint.txt": "red\n" },
  gives({
    status: "done",
    summary: "Did it.",
    decisions: [{ question: "Which colour?", choice: "Red." }],
  }),
);

/** Resolves once the bot has looked at how things stand, and has sent what it then had to say. */
async function caughtUp(phone: Phone) {
  phone.pass(5000);
  await phone.send("/project");
}

describe("Telegram: ballots", () => {
  const open = phones();

  it("promise 9: a button vetoes a change that has landed", async () => {
    const phone = await open();
    const { shop } = phone;
    const id = shop.add("Paint", paintsRed);
    shop.agents.scripts.set("Rework #1: Paint", { build: writes({ "blue.txt": "blue\n" }) });
    await shop.settle();
    const card = await phone.sees(/A veto reverts #1 on trunk/);
    assert.match(card.text, /^🟡 shop #1 · Went ahead[^]*Which colour\?[^]*You have until/);
    assert.deepEqual([card.rang, shop.repo.read("paint.txt")], [false, "red\n"]);

    const press = pressOf(card, /Veto/);
    await phone.deliver(press, press);
    assert.equal(phone.matching(/#2 reverts #1/).length, 1);
    await shop.settle();
    assert.equal(shop.repo.subjects().join(), "Rework #1: Paint,Revert #1: Paint,Paint,Start");
    assert.equal(existsSync(join(shop.repo.path, "paint.txt")), false);
    assert.equal(shop.task(id).undoneBy, 2);
    await phone.until(() => card.buttons.length === 0);
    assert.match(card.text, /is closed[^]*Vetoed/);
  });

  it("takes a reply to a veto window as the veto's reason, once a button says so", async () => {
    const phone = await open();
    const { shop } = phone;
    shop.add("Paint", paintsRed);
    await shop.settle();
    const question = await phone.send("3 of us hate red", await phone.sees(/A veto reverts/));
    assert.equal(shop.ballots().length, 1);
    await phone.press(question, /Veto, with this as the reason/);
    await shop.settle();
    assert.match(shop.turns(3)[0].prompt, /3 of us hate red/);
  });

  it("asks before a reply takes the place of a vote", async () => {
    const phone = await open({ config: ASKS });
    const { shop } = phone;
    const id = shop.add("Paint");
    const question = await phone.send("Make it blue", await phone.sees(/^🔴 shop #1/));
    assert.deepEqual([shop.ballots().length, shop.task(id).state], [1, "waiting"]);
    await phone.press(question, /Send it to the builder/);
    await shop.settle();
    assert.match(shop.turns(id)[1].prompt, /Make it blue/);
  });

  it("rings for a red ballot, applies its button, and closes a card that was answered elsewhere", async () => {
    const phone = await open({ config: ASKS });
    const { shop } = phone;
    const [first, second] = [shop.add("Paint"), shop.add("Varnish")];
    const cards = [await phone.sees(/^🔴 shop #1/), await phone.sees(/^🔴 shop #2/)];
    assert.ok(cards.every(({ rang }) => rang));
    const tooLate = pressOf(cards[1], /Land/);

    await phone.press(cards[0], /Land/);
    const { id: ballot } = shop.ballots().find(({ task }) => task === second);
    shop.do("pause");
    shop.do("vote", { ballot, option: "reject" });
    await phone.until(() => cards.every(({ buttons }) => buttons.length === 0));
    await phone.deliver(tooLate);
    const answer = phone.api.calls.findLast(({ method }) => method === "answerCallbackQuery");
    assert.equal(answer.body.text, "That has been dealt with.");
    shop.do("resume");
    await shop.until(() => shop.task(first).state === "done");
    assert.notEqual(shop.task(second).state, "done");
  });
});

describe("Telegram: summaries", () => {
  const open = phones();

  it("gathers finished and blocked work into one message, and tells it once", async () => {
    const phone = await open({ telegram: { batch: "30m" } });
    const { shop } = phone;
    const slow = held(writes({ "slow.txt": "x\n" }));
    shop.add("Slow", slow);
    const painted = shop.add("Paint", writes({ "p.txt": "x\n" }, done("Painted the door.")));
    const stuck = shop.add("Varnish", undefined, { budgetUsd: 0 });
    await shop.until(() => shop.states(painted, stuck).join() === "done,waiting");
    await caughtUp(phone);
    assert.deepEqual(phone.matching(/✅|⛔/), []);

    phone.pass(30 * MINUTE_MS);
    const summary = await phone.sees(/✅/);
    const commit = shop.task(painted).commit.slice(0, 7);
    assert.match(summary.text, /^1 waiting for you · 1 finished\n\n⛔ shop #3 · Varnish\n.*budget/);
    assert.ok(summary.text.includes(`✅ shop #2 · Paint\nPainted the door.\nLanded · ${commit}`));
    assert.match((await phone.press(summary, /Show #3/)).text, /^shop #3 · Varnish/);

    await shop.stop();
    slow.release();
    await shop.settle();
    // An idle line has nothing to add, so this one does not wait.
    await phone.sees(/^✅ shop #1 · Slow/);
    assert.deepEqual([phone.matching(/✅ shop #2/), phone.matching(/⛔/)], [[summary], [summary]]);
  });

  it("rings for nothing in the quiet hours, and sums the night up when they end", async () => {
    const telegram = { quietHours: "22:00-07:00", timezone: "Asia/Tokyo" };
    const phone = await open({ telegram, config: ASKS });
    const { shop, api } = phone;
    // 14:00 UTC is 23:00 in Tokyo.
    phone.pass(DAY_MS - (shop.context.now() % DAY_MS) + 14 * HOUR_MS);
    shop.add("Paint");
    await phone.press(await phone.sees(/^🔴 shop #1/), /Land/);
    shop.add("Varnish");
    await phone.sees(/^🔴 shop #2/);
    await shop.settle();
    phone.pass(7.5 * HOUR_MS);
    await caughtUp(phone);
    assert.equal(shop.task(1).state, "done");
    assert.deepEqual(phone.matching(/✅/), []);
    const unasked = api.shown
      .slice(1)
      .filter(({ text }) => /Ballot \d+( is closed|: .*\?)/.test(text));
    assert.deepEqual(
      unasked.map(({ rang }) => rang),
      [false, false],
    );

    phone.pass(HOUR_MS / 2);
    const morning = await phone.sees(/✅ shop #1/);
    assert.match(morning.text, /🔴 shop #2 · Varnish\nIt waits for your answer/);
    assert.ok(morning.rang);
  });

  it("goes on while a config or the settings are broken, or a checkout is gone", async () => {
    const phone = await open();
    const { shop } = phone;
    shop.add("Paint");
    shop.repo.write({ ".millwright/config.yaml": "chekcs: none\n" });
    await phone.sees(/⛔ shop #1 · Paint\n.*config\.yaml/);

    shop.configure();
    writeFiles(shop.machine.homeRoot, { "settings.yaml": "concurency: 2\n" });
    await phone.sees(/⛔ shop #1 · Paint\n.*settings\.yaml/);
    assert.match((await phone.send("/status")).text, /#1 Paint/);
    assert.match((await phone.send("/quota")).text, /concurency/);

    rmSync(shop.repo.path, { recursive: true });
    phone.settings();
    await phone.until(() => phone.matching(/⛔ shop #1/).length === 3);
    assert.match((await phone.send("/cancel 1")).text, /Cancelled #1/);
    assert.deepEqual(phone.log, []);
  });

  it("offers Retry on work that has stopped, for that stop alone", async () => {
    const phone = await open();
    const { shop } = phone;
    const id = shop.add("Paint", () => ({ exitCode: 1 }));
    await shop.settle();
    const summary = await phone.sees(/⛔ shop #1/);
    await phone.press(summary, /Retry #1/);
    await shop.settle();
    shop.agents.scripts.delete("Paint");
    await phone.press(summary, /Retry #1/);
    await phone.sees(/^#1 has moved on since/);
    await phone.press(await phone.send("/show 1"), /Retry #1/);
    await shop.settle();
    assert.equal(shop.task(id).state, "done");
  });
});

describe("Telegram: commands", () => {
  const open = phones();

  it("does not guess which task a reply means when its text starts with a number", async () => {
    const phone = await open();
    const { shop } = phone;
    for (const title of ["Paint", "Varnish"]) shop.add(title);
    await shop.settle();
    const card = await phone.send("/show 1");
    assert.match((await phone.send("/undo 2 coats lack", card)).text, /task 1 or task 2\?/);
    assert.match((await phone.send("/undo #1 2 coats lack", card)).text, /#3 reverts #1/);

    shop.do("pause");
    const id = shop.add("Sand");
    await phone.send("/budget 20", await phone.send(`/show ${id}`));
    assert.equal(shop.context.store.tasks.get(id).budgetUsd, 20);
  });

  it("passes on no secret that an agent has quoted", async () => {
    const phone = await open();
    const secret = ["ghp", "wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx"].join("_");
    phone.shop.add("Paint", writes({ "a.txt": "red\n" }, done(`I found ${secret} there.`)));
    await phone.shop.settle();
    assert.match((await phone.send("/show 1")).text, /I found \[secret\] there/);
    assert.deepEqual(phone.matching(new RegExp(secret)), []);
  });

  it("sends a long card anew when it changes, so that no button stands under stale text", async () => {
    const phone = await open();
    const { context } = phone.shop;
    const buttons = [[{ label: "Go", command: "status" }]];
    const card = (fact: string) => ({ text: `${fact}\n${"A line.\n".repeat(700)}`, buttons });
    const id = post(context, card("One fact"));
    assert.equal(revise(context, id, card("One fact")), id);
    revise(context, id, card("Two facts"));
    await phone.deliver();
    const shown = phone.api.shown.slice(-4);
    assert.deepEqual(shown.map(labels), [[], [], [], ["Go"]]);
    assert.match(shown[2].text, /^Two facts/);
  });

  it("shows the scorecard and the quota, and pauses and resumes", async () => {
    const phone = await open();
    const { shop } = phone;
    shop.add("Paint");
    await phone.sees(/✅/);
    assert.match((await phone.send("/scorecard")).text, /Paint[^]*\$0\.30/);
    assert.doesNotMatch((await phone.send("/scorecard")).text, /Paint/);
    assert.match((await phone.send("/scorecard shop 24h")).text, /Paint/);
    assert.match((await phone.send("/quota")).text, /puppet[^]*Today in all: \$0\.30/);

    const paused = await phone.send("/pause@mill_bot");
    const id = shop.add("Varnish");
    await shop.settle();
    const status = await phone.send("/status");
    assert.match(status.text, /^shop · Paused[^]*#2 Varnish/);
    assert.deepEqual([labels(status), shop.task(id).state], [["#2", "Resume"], "queued"]);
    assert.match((await phone.send("/puase")).text, /Did you mean \/pause/);
    assert.match((await phone.send("/cancel")).text, /Which task\?\nPut its number/);
    assert.match((await phone.send("/cancel 99")).text, /no task #99/);
    await phone.press(paused, /Resume shop/);
    await phone.sees(/✅ shop #2/);
  });

  it("sends text as text, and splits what is too long", async () => {
    const phone = await open();
    const { shop, api } = phone;
    const title = "<b>Bold</b> *star* [link](https://example.invalid) `tick` _x_ &amp;";
    const words = Array.from({ length: 1200 }, (_, at) => `😀word${at}`);
    shop.add(title, writes({ "p.txt": "x\n" }, done(words.join(" "))));
    await phone.sees(/✅/);
    const before = api.shown.length;
    await phone.send("/show 1");
    const parts = api.shown.slice(before);
    assert.ok(parts[0].text.startsWith(`shop #1 · ${title}\n`));
    assert.ok(parts.length > 2);
    assert.deepEqual(
      parts.flatMap(({ text }) => text.match(/😀word\d+/gu) ?? []),
      words,
    );
    const sent = api.calls.filter(({ method }) => method === "sendMessage");
    for (const { body, status } of sent) {
      assert.deepEqual([body.parse_mode, body.link_preview_options.is_disabled], [undefined, true]);
      assert.notEqual(status, 400);
    }

    const forwarded = { text: "/pause", forward_origin: { type: "hidden_user" } };
    assert.match((await phone.send(forwarded)).text, /What should become of your message/);
    assert.equal(shop.context.store.projects.pausedIds().size, 0);
  });
});
