// Where the operator's messages and files go, and what the bot says of their delivery.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { folderOf } from "../../src/store/projects";
import { MAX_DOWNLOAD_BYTES } from "../support/bot-api";
import { labels, messageFrom, type Phone, phones } from "../support/phone";
import { plans, replies } from "../support/planning";
import { held, inTurn, writes } from "../support/scripted-agents";

const builds = writes({ "p.txt": "x\n" });
const inbox = ({ shop }: Phone, projectId = shop.projectId) =>
  join(shop.context.home.root, "inbox", folderOf(shop.context.store.projects.get(projectId)).tag);

describe("Telegram: delivery", () => {
  const open = phones();

  it("says that a session ended without the message, and Delivered only once the next round has it", async () => {
    const phone = await open();
    const { shop } = phone;
    const [first, second] = [held(builds), held(writes({ "p.txt": "bonjour\n" }))];
    const id = shop.add("Greet", inTurn(first, second));
    await first.reached;
    const receipt = await phone.send("#1 use French");
    assert.match(receipt.text, /^shop #1 · ⏳ Not taken yet/);

    first.release();
    const warning = await phone.sees(/ended without taking your message/);
    assert.deepEqual([warning.rang, warning.replyTo], [true, receipt.replyTo]);
    assert.match((await second.reached).prompt, /use French/);
    assert.deepEqual(phone.matching(/Delivered/), []);

    await shop.stop();
    second.release();
    await shop.settle();
    await phone.until(() => /Delivered\. A new round began/.test(receipt.text));
    assert.deepEqual([shop.task(id).rounds, shop.repo.read("p.txt")], [2, "bonjour\n"]);
  });

  it("says when no session has taken a message yet, and when none ever will", async () => {
    const phone = await open();
    const { shop } = phone;
    shop.do("pause");
    await phone.send("use French", await phone.send("/add Greet the visitor"));
    phone.pass(10 * 60_000);
    await phone.sees(/^shop #1 · ⚠️ No session has taken your message yet/);
    await phone.send("/cancel 1");
    await phone.sees(/^shop #1 · ❌ No session took your message.*cancelled.*\/retry 1/);
    assert.deepEqual([phone.matching(/Delivered/), phone.matching(/⚠️/).length], [[], 1]);
  });

  it("carries a conversation, with each of the agent's questions", async () => {
    const phone = await open();
    const { shop } = phone;
    shop.agents.cast.interviewer = inTurn(
      () => replies("I read a.txt.", "Who searches?"),
      () => replies("That is enough to plan."),
    );
    await phone.send("/idea Some kind of search");
    shop.do("openIdea", { idea: 1 });
    const opening = await phone.sees(/I read a\.txt/);
    assert.match(opening.text, /Who searches\?/);
    const receipt = await phone.send("Shoppers", opening);
    const closing = await phone.sees(/enough to plan/);
    assert.match(shop.turns(1, "interviewer")[1].prompt, /Shoppers/);
    assert.match(receipt.text, /Delivered/);

    shop.agents.cast.planner = () => plans("Search", [{ title: "Index the names" }]);
    await phone.press(closing, /Make a Plan #1/);
    const ballot = await phone.sees(/^🔴 shop #1/);
    assert.match((await phone.send("/show", ballot)).text, /Index the names[^]*Build it/);
  });

  it("offers a new task for a reply to finished work, and passes on no edit or sticker", async () => {
    const phone = await open();
    const { shop, api } = phone;
    shop.add("Greet");
    const question = await phone.send("Now in French", await phone.sees(/✅ shop #1/));
    assert.match(question.text, /no session can take a message/);
    shop.do("pause");
    await phone.press(question, /Queue as a new task/);
    assert.equal(shop.task(2).title, "Now in French");

    const edited_message = messageFrom(api, { text: "#2 in German" }).message;
    assert.match((await phone.deliver({ edited_message }))[0].text, /edit is not passed on/);
    assert.match((await phone.send({ sticker: {} })).text, /cannot be passed on/);
    assert.deepEqual(shop.context.store.messages.ofTask(2), []);
  });
});

describe("Telegram: projects", () => {
  const open = phones();

  it("routes by prefix, asks once when that is unclear, and remembers across a restart", async () => {
    const phone = await open();
    const { shop } = phone;
    await phone.addProject("showroom");
    await phone.addProject("blog");
    await phone.send("/pause");

    const unnamed = await phone.send("/add Fix the header");
    assert.deepEqual(labels(unnamed).toSorted(), ["blog", "shop", "showroom"]);
    assert.match((await phone.press(unnamed, /blog/)).text, /^blog #1 · .*Fix the header/);
    assert.match((await phone.send("/add Fix the footer")).text, /^blog #2/);
    assert.match(
      (await phone.send("/add Shop: Fix the till")).text,
      /^shop #3 · .*#3: Fix the till/,
    );

    const unclear = await phone.send("sho: Dust the shelves");
    assert.deepEqual(labels(unclear), ["shop", "showroom", "None. It is part of the text"]);
    await phone.press(unclear, /showroom/);
    await phone.press(unclear, /Queue as a task/);
    assert.match(unclear.text, /^showroom #4 · .*#4: Dust the shelves/);
    await phone.press(await phone.send("/add bl: is no prefix"), /None/);

    await shop.stop();
    await shop.start();
    assert.match((await phone.send("blog:")).text, /now go to blog/);
    assert.match((await phone.send("/add sho: Mop the floor")).text, /^showroom #6/);
    assert.match((await phone.send("/add bl: again")).text, /^showroom #7 · .*#7: bl: again/);
  });
});

describe("Telegram: files", () => {
  const open = phones();

  it("keeps files with hostile names inside the inbox, under safe ones", async () => {
    const phone = await open();
    const names = {
      "../../settings.yaml": /^settings-\w{6}\.yaml$/,
      "..\\..\\evil.BAT": /^evil-\w{6}\.bat$/,
      "CLAUDE.md": /^claude-\w{6}\.md$/,
      ".env": /^env-\w{6}$/,
      "..": /^file-\w{6}$/,
      "-rf $(touch x);\n`id`\0.sh": /^rf-touch-x-id-\w{6}\.sh$/,
      "photo\u202Egpj.exe": /^photo-gpj-\w{6}\.exe$/,
      [`${"文".repeat(300)}.txt`]: /^文{40}-\w{6}\.txt$/,
    };
    for (const name of Object.keys(names)) await phone.send({ document: phone.upload(name, name) });
    const kept = readdirSync(inbox(phone));
    assert.equal(kept.length, Object.keys(names).length);
    for (const [given, safe] of Object.entries(names)) {
      const name = kept.find((one) => safe.test(one));
      assert.equal(readFileSync(join(inbox(phone), name), "utf8"), given);
    }
    assert.equal(phone.shop.repo.git("status", "--porcelain"), "?? .millwright/");
  });

  it("refuses a file over 20 MB, whether or not its size is given", async () => {
    const phone = await open();
    const large = phone.upload("film.mp4", Buffer.alloc(MAX_DOWNLOAD_BYTES + 1));
    assert.match((await phone.send({ video: large })).text, /over the limit of 20 MB/);
    const unsized = await phone.send({ video: { ...large, file_size: undefined } });
    assert.match(unsized.text, /file is too big/);
    assert.match((await phone.send("/files")).text, /It is empty/);
  });

  it("asks once where an album goes, and attaches its pictures to a task", async () => {
    const phone = await open();
    const { shop, api } = phone;
    const blog = await phone.addProject("blog");
    shop.do("pause");
    const id = shop.add("Match the design");
    const picture = (content: string, caption?: string) => {
      const photo = [phone.upload(undefined, "thumbnail"), phone.upload(undefined, content)];
      return messageFrom(api, { photo, caption, media_group_id: "album" });
    };
    const [question, ...others] = await phone.deliver(picture("one", "Like this"), picture("two"));
    assert.deepEqual(others, []);
    await phone.press(question, /shop/);
    await phone.press(question, /Send to #1/);
    await phone.send({ document: phone.upload("Notes.txt", "three") });
    await phone.send("/attach 1 notes");
    await phone.send({ document: phone.upload("post.md", "four"), caption: "blog:" });

    shop.do("resume");
    await shop.settle();
    const { prompt } = shop.turns(id)[0];
    const paths = [...prompt.matchAll(/which you can read: (.*)/g)].map(([, path]) => path);
    assert.match(prompt, /Like this/);
    assert.deepEqual(
      paths.map((path) => readFileSync(path, "utf8")),
      ["one", "two", "three"],
    );
    assert.match(readdirSync(inbox(phone, blog)).join(), /^post-\w{6}\.md$/);
  });
});
