// Who the bot listens to, and how it bears with Telegram, restarts and other engines.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { CODE_LIFE_MS, offerCode } from "../../src/engine/api/chat/pairing";
import { DAY_MS } from "../../src/core/time";
import { TOKEN } from "../support/bot-api";
import { messageFrom, OWNER, type Phone, phones, STRANGER } from "../support/phone";
import { checkout } from "../support/machine";

const titles = ({ shop }: Phone) => shop.context.store.tasks.open().map(({ title }) => title);
const statuses = ({ api }: Phone, method: string) =>
  api.calls.filter((call) => call.method === method).map(({ status }) => status);

function filesHolding(folder: string, text: string) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true });
  // Closing a file drops this process's SQLite locks on it, so call this when the engine has stopped.
  return files
    .filter((file) => file.isFile())
    .map((file) => join(file.parentPath, file.name))
    .filter((path) => readFileSync(path).includes(text));
}

describe("Telegram: pairing", () => {
  const open = phones();

  it("pairs the one user who sends the code, and answers nobody else", async () => {
    const phone = await open({ isPaired: false });
    const { shop, api } = phone;
    assert.equal(await phone.send("/status"), undefined);
    const { code, link } = JSON.parse((await shop.cli("telegram", "pair", "--json")).stdout);
    assert.equal(link, `https://t.me/mill_bot?start=${code}`);
    assert.equal(await phone.send("/start AAAAA-AAAAA", undefined, STRANGER), undefined);
    assert.equal(await phone.send({ text: code, chat: { id: -5, type: "group" } }), undefined);

    assert.match((await phone.send(` ${code.toLowerCase().replace("-", " ")}`)).text, /^Paired/);
    const paused = await phone.send("/pause");
    for (const text of [code, "/resume", "/add Mine"]) await phone.send(text, undefined, STRANGER);
    await phone.send({ document: phone.upload("a.txt", "x") }, undefined, STRANGER);
    await phone.press(paused, /Resume/, STRANGER);
    await phone.send({ text: "/resume", chat: { id: -5, type: "group" } });

    assert.deepEqual([titles(phone), shop.context.store.projects.pausedIds().size], [[], 1]);
    assert.deepEqual(
      api.shown.map(({ chatId }) => chatId),
      [OWNER.id, OWNER.id],
    );
    assert.deepEqual([statuses(phone, "getFile"), statuses(phone, "setMyCommands")], [[], [200]]);
    assert.equal(
      (await shop.cli("telegram")).stdout,
      "@mill_bot is paired with @owner. The engine is listening.\n",
    );
    assert.match((await shop.cli("telegram", "pair")).stderr, /already paired[^]*Next: .*unpair/);
  });

  it("takes no code that has run out or been replaced, and forgets a user who is unpaired", async () => {
    const phone = await open();
    const { shop } = phone;
    const paused = await phone.send("/pause");
    assert.match((await shop.cli("telegram", "unpair")).stdout, /Unpaired @owner/);
    assert.equal(await phone.send("/status"), undefined);

    const [replaced, expired] = [offerCode(shop.context), offerCode(shop.context)];
    assert.equal(await phone.send(replaced.code), undefined);
    phone.pass(CODE_LIFE_MS);
    assert.equal(await phone.send(expired.code), undefined);
    const welcome = await phone.send(offerCode(shop.context).code, undefined, STRANGER);
    assert.equal(welcome.chatId, STRANGER.id);
    await phone.press(paused, /Resume/);
    assert.equal(shop.context.store.projects.pausedIds().size, 1);
  });

  it("calls nobody and says what to do while it is not set up", async () => {
    const phone = await open({ isPaired: false });
    const { shop, api } = phone;
    shop.settings();
    await shop.until(() => !api.isPolled);
    api.calls.length = 0;
    shop.add("Paint");
    await shop.settle();
    const { code, stderr } = await shop.cli("telegram", "pair");
    assert.deepEqual([code, api.calls, phone.log], [2, [], []]);
    assert.match(stderr, /not set up[^]*Next: .*BotFather/);
    assert.doesNotMatch((await shop.cli("doctor")).stdout, /telegram/i);
    const bin = join(checkout, "dist", "bin");
    assert.deepEqual(filesHolding(bin, "getUpdates"), [join(bin, "telegram.js")]);
  });
});

describe("Telegram: the connection", () => {
  const open = phones();

  it("promise 6: applies an update once, though the engine stops before it can confirm it", async () => {
    const phone = await open();
    const { shop, api } = phone;
    shop.do("pause");
    api.interfere = (method, { offset }) => (method === "getUpdates" && offset ? "cut" : undefined);
    api.push(messageFrom(api, { text: "/add Paint" }));
    await phone.sees(/Queued #1/);
    await shop.stop();
    assert.equal(api.waiting.length, 1, "Telegram still offers it");

    api.interfere = () => {};
    api.push(messageFrom(api, { text: "/add Sent while no engine ran" }));
    await shop.start();
    await phone.deliver();
    assert.deepEqual(titles(phone), ["Paint", "Sent while no engine ran"]);
    assert.equal(phone.matching(/Queued #1/).length, 1);
  });

  it("takes updates whose numbers start afresh after an idle week", async () => {
    const phone = await open();
    const { shop, api } = phone;
    shop.do("pause");
    const { nextUpdateId } = api;
    await phone.send("/add Before");
    await shop.stop();
    phone.pass(8 * DAY_MS);
    await shop.start();
    api.nextUpdateId = nextUpdateId;
    await phone.send("/add After");
    assert.deepEqual(titles(phone), ["Before", "After"]);
  });

  it("polls only from the engine that leads, and hands the chat over with the seat", async () => {
    const phone = await open();
    const { shop } = phone;
    const follower = shop.machine.startCli(shop.repo.path, ["run"]);
    try {
      await new Promise((resolve) => follower.child.stdout.once("data", resolve));
      await phone.send("/pause");
      assert.equal(statuses(phone, "getMe").length, 1);
      await shop.stop();
      // That process keeps the true time.
      shop.clockOffsetMs = 0;
      phone.api.flood(0);
      assert.match((await phone.send("/resume")).text, /Resumed/);
    } finally {
      follower.child.kill();
    }
    assert.match((await follower.ended).stdout, /Following it[^]*Taking over/);
    assert.equal(statuses(phone, "getMe").length, 2);
    assert.ok(!statuses(phone, "getUpdates").includes(409));
  });

  it("sends its last news before a run until idle ends", async () => {
    const phone = await open();
    const { shop } = phone;
    await shop.stop();
    phone.api.flood(0);
    shop.add("Paint");
    assert.equal((await shop.cli("run", "--until-idle")).code, 0);
    assert.equal(phone.matching(/^✅ shop #1/).length, 1);
  });

  it("names a rival reader of the same bot, and goes on when that has gone", async () => {
    const phone = await open();
    const { api } = phone;
    await phone.until(() => api.isPolled);
    await fetch(`${api.url}/bot${TOKEN}/getUpdates`, { method: "POST" });
    await phone.until(() => phone.log.length > 0);
    assert.match(phone.log[0], /Conflict.*Stop the other program/);
    assert.equal(phone.status.listening, false);
    assert.match((await phone.send("/pause")).text, /Paused/);
    await phone.until(() => phone.status.listening);
  });

  it("waits as long as a 429 says, and then sends everything in order", async () => {
    const phone = await open();
    const { api } = phone;
    api.calls.length = 0;
    api.flood(3600);
    for (const text of ["/pause", "/resume"]) api.push(messageFrom(api, { text }));
    await phone.until(() => statuses(phone, "sendMessage").includes(429));
    // Time for the longest back-off, and a whole update, to pass.
    for (const text of ["/ballots", "/status"]) {
      api.push(messageFrom(api, { text }));
      await phone.until(() => api.waiting.length === 0);
      phone.pass(120_000);
    }
    phone.pass(3_600_000);
    const answers = await phone.deliver();
    assert.match(answers.map(({ text }) => text).join("|"), /Paused.*\|.*Resumed.*\|.*decide.*\|/);
    assert.deepEqual(statuses(phone, "sendMessage"), [429, 200, 200, 200, 200]);
  });

  it("lets no message that Telegram will never take hold up the rest", async () => {
    const phone = await open();
    phone.api.interfere = (_, { text }) =>
      /Paused/.test(text) ? { status: 400, text: "Bad Request: no reason" } : undefined;
    assert.match((await phone.send("/pause")).text, /could not be shown.*no reason/);
    assert.match((await phone.send("/resume")).text, /Resumed/);
  });

  it("keeps the token out of every log, file, message and agent", async () => {
    const phone = await open();
    const { shop, api } = phone;
    await phone.send(`/add Paint\nMy token is ${TOKEN}`);
    await phone.sees(/Landed/);

    const echo = { status: 502, text: `No route to /bot${TOKEN}/x` };
    for (const failure of ["cut", echo] as const) {
      api.interfere = (method) => (method === "download" ? failure : undefined);
      const answer = await phone.send({ document: phone.upload("a.txt", "x") });
      assert.match(answer.text, /did not arrive/);
    }
    api.interfere = (method) => (method === "sendMessage" ? echo : undefined);
    api.push(messageFrom(api, { text: "/quota" }));
    await phone.until(() => phone.log.length > 0);
    assert.match(phone.log[0], /No route to \/bot\[secret\]/);
    const told = [await shop.cli("telegram", "--json"), await shop.cli("doctor")];
    assert.match(told[1].stdout, /Telegram refused sendMessage/);

    await shop.stop();
    api.interfere = () => "cut";
    const engine = shop.machine.startCli(shop.repo.path, ["run"]);
    await new Promise((resolve) => engine.child.stderr.once("data", resolve));
    engine.child.kill();
    told.push(await engine.ended);
    assert.match(told[2].stderr, /Telegram cannot be reached \(ECONNRESET\)/);

    const secret = TOKEN.split(":")[1];
    assert.match(shop.turns(1)[0].prompt, /My token is \[secret\]/);
    assert.ok(!JSON.stringify([told, phone.log, api.shown, shop.agents.turns]).includes(secret));
    assert.deepEqual(filesHolding(shop.machine.root, secret), []);
  });

  it("says which token is wrong without quoting it", async () => {
    const { shop } = await open({ isPaired: false });
    await shop.stop();
    shop.machine.env.BOT_TOKEN = "7000001:revoked";
    const revoked = await shop.cli("telegram", "pair");
    assert.match(revoked.stderr, /Unauthorized[^]*Next: .*BotFather/);
    shop.machine.env.BOT_TOKEN = "bot 7000001:mistyped";
    const mistyped = await shop.cli("telegram", "pair");
    assert.match(mistyped.stderr, /BOT_TOKEN does not hold a bot's token/);
    assert.doesNotMatch(revoked.stderr + mistyped.stderr, /revoked|mistyped/);
  });
});
